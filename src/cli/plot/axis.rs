//! An axis for whole numbers of any size, which `f64` alone could not hold.

use std::ops::Range;

use num_traits::ToPrimitive;
use sparselife::BigUint;

use crate::cli::values::grouped;

const MAX_TICKS: usize = 10;

/// Numbers of up to this many digits are written out in a label.
const LABEL_DIGITS: usize = 7;

/// `f64` holds this many digits exactly.
const EXACT_DIGITS: usize = 15;

/// Zero has no logarithm, so it is drawn this far below 1.
const PLACE_OF_ZERO: f64 = -0.5;

#[derive(Clone, Debug)]
pub struct Axis {
    places: Range<f64>,
    scale: Scale,
}

#[derive(Clone, Copy, Debug)]
enum Scale {
    /// A number's place is the number without this many last digits.
    Linear { dropped_digits: usize },
    /// A number's place is its logarithm to base 10.
    Logarithmic,
}

impl Axis {
    /// A linear axis from the least of `numbers` to the greatest.
    pub fn spanning(numbers: &[BigUint]) -> Self {
        let digits = numbers
            .iter()
            .max()
            .map_or(0, |number| number.to_string().len());
        let dropped_digits = digits.saturating_sub(EXACT_DIGITS);
        Self::around(numbers, Scale::Linear { dropped_digits })
    }

    /// A linear axis from 0 to a little above the greatest of `numbers`.
    pub fn from_zero(numbers: &[BigUint]) -> Self {
        let Self { places, scale } = Self::spanning(numbers);
        Self {
            places: 0.0..places.end * 1.05,
            scale,
        }
    }

    /// A logarithmic axis from one power of ten to another.
    pub fn logarithmic(numbers: &[BigUint]) -> Self {
        let Self { places, scale } = Self::around(numbers, Scale::Logarithmic);
        Self {
            places: places.start.floor().max(PLACE_OF_ZERO)..places.end.ceil(),
            scale,
        }
    }

    fn around(numbers: &[BigUint], scale: Scale) -> Self {
        let place = |number: Option<&BigUint>| number.map_or(0.0, |number| scale.place(number));
        let (start, end) = (place(numbers.iter().min()), place(numbers.iter().max()));
        Self {
            places: start..if end > start { end } else { start + 1.0 },
            scale,
        }
    }

    /// How far along the axis a number lies, from 0 to 1.
    pub fn share(&self, number: &BigUint) -> f64 {
        self.share_of_place(self.scale.place(number))
    }

    /// How far along the axis each tick lies, and its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let tick = |place| (self.share_of_place(place), self.label(place));
        self.tick_places().into_iter().map(tick).collect()
    }

    fn share_of_place(&self, place: f64) -> f64 {
        (place - self.places.start) / (self.places.end - self.places.start)
    }

    /// The multiples of 1, 2, 5, 10, 20 or so: the first of those that gives few enough.
    fn tick_places(&self) -> Vec<f64> {
        let Range { start, end } = self.places;
        let mut steps = (0..=EXACT_DIGITS as i32)
            .flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10f64.powi(power)));
        let step = steps
            .find(|step| (end - start) / step <= MAX_TICKS as f64)
            .unwrap_or(end);
        let multiples = (start / step).ceil() as i64..=(end / step).floor() as i64;
        let zero = (start == PLACE_OF_ZERO).then_some(start);
        zero.into_iter()
            .chain(multiples.map(|multiple| multiple as f64 * step))
            .collect()
    }

    fn label(&self, place: f64) -> String {
        let digits = match self.scale {
            Scale::Linear { dropped_digits } if place > 0.0 => {
                format!("{place}{}", "0".repeat(dropped_digits))
            }
            Scale::Logarithmic if place >= 0.0 => format!("1{}", "0".repeat(place as usize)),
            _ => "0".into(),
        };
        if digits.len() <= LABEL_DIGITS {
            return grouped(digits);
        }
        let mantissa = format!("{}.{}", &digits[..1], &digits[1..]);
        format!(
            "{}e{}",
            mantissa.trim_end_matches('0').trim_end_matches('.'),
            digits.len() - 1
        )
    }
}

impl Scale {
    fn place(self, number: &BigUint) -> f64 {
        let float = |number: BigUint| number.to_f64().unwrap_or(f64::MAX);
        match self {
            Self::Linear { dropped_digits } => {
                float(number / BigUint::from(10u8).pow(dropped_digits as u32))
            }
            Self::Logarithmic => {
                let dropped_bits = number.bits().saturating_sub(64);
                let log =
                    float(number >> dropped_bits).log10() + dropped_bits as f64 * 2f64.log10();
                log.max(PLACE_OF_ZERO)
            }
        }
    }
}
