//! Counts, sizes and times, as people type them.

use std::{fmt::Display, time::Duration};

use num_traits::Pow;
use sparselife::BigUint;

/// A count has at most this many bits, so that HashLife's deepest tree can take the step.
const MAX_COUNT_BITS: u64 = 65_000;

/// An exact count: `1000000`, `1_000_000`, `1,000,000`, `1e6`, `2.5e9`, `2^40` or `4*10^30`.
pub fn count(text: &str) -> Result<BigUint, String> {
    let mut product = BigUint::from(1u8);
    for factor in text.split(['*', '·', '×']).map(str::trim) {
        product *= match (factor.split_once('^'), factor.split_once(['e', 'E'])) {
            (Some((base, exponent)), _) => power(digits(base)?, &digits(exponent)?)?,
            (None, Some((mantissa, exponent))) => {
                let exponent = digits(exponent.strip_prefix('+').unwrap_or(exponent))?;
                scaled(mantissa, &power(10u8.into(), &exponent)?)?
            }
            (None, None) => digits(factor)?,
        };
        if product.bits() > MAX_COUNT_BITS {
            return Err(too_large());
        }
    }
    Ok(product)
}

/// A [`count`] that fits in 64 bits.
pub fn small_count(text: &str) -> Result<u64, String> {
    count(text)?
        .try_into()
        .map_err(|_| "too large: the limit is 2^64 - 1".into())
}

fn too_large() -> String {
    format!("too large: a count must be below 2^{MAX_COUNT_BITS}")
}

/// Digits, with underscores anywhere between them or commas before every three.
fn digits(text: &str) -> Result<BigUint, String> {
    let grouped = !text.contains(',') || text.split(',').skip(1).all(|group| group.len() == 3);
    let well_formed = grouped
        && text.starts_with(|c: char| c.is_ascii_digit())
        && text
            .chars()
            .all(|c| c.is_ascii_digit() || c == '_' || c == ',');
    let number = well_formed
        .then(|| text.replace([',', '_'], "").parse().ok())
        .flatten();
    number.ok_or_else(|| "expected a whole number such as 1000, 1_000, 1e6 or 2^40".into())
}

fn power(base: BigUint, exponent: &BigUint) -> Result<BigUint, String> {
    if exponent * base.bits().saturating_sub(1) > MAX_COUNT_BITS.into() {
        return Err(too_large());
    }
    Ok(base.pow(exponent))
}

/// A decimal fraction times `scale`, which must come out whole.
fn scaled(decimal: &str, scale: &BigUint) -> Result<BigUint, String> {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    let product = digits(&format!("{whole}{fraction}"))? * scale;
    let divisor = BigUint::from(10u8).pow(fraction.matches(char::is_numeric).count());
    match &product % &divisor == BigUint::ZERO {
        true => Ok(product / divisor),
        false => Err("not a whole number".into()),
    }
}

/// Bytes: `512M`, `4GiB` or `1.5G`. Every unit is a power of 1024.
pub fn size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.to_ascii_lowercase();
    let prefix = unit
        .strip_suffix("ib")
        .or(unit.strip_suffix('b'))
        .unwrap_or(&unit);
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|&known| known == prefix);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => {
            Ok((number * 1024f64.powi(power as i32)) as usize)
        }
        _ => Err("expected a size such as 512M or 4GiB".into()),
    }
}

/// A time: `90s`, `5m`, `1h 30m`, `0.25s`, or a bare number of seconds.
pub fn time(text: &str) -> Result<Duration, String> {
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    time.ok_or_else(|| "expected a time such as 90s, 5m or 2h".into())
}

/// A whole number for people to read: `1103`, but `16,384`.
pub fn grouped(number: impl Display) -> String {
    let mut digits = number.to_string();
    if digits.len() > 4 {
        for at in (1..digits.len() - 2).rev().step_by(3) {
            digits.insert(at, ',');
        }
    }
    digits
}

/// A whole number in full if it is short, and otherwise as in `1.234e56`.
pub fn brief(number: impl Display) -> String {
    let number = number.to_string();
    let (sign, digits) = number.split_at(usize::from(number.starts_with('-')));
    match digits.len() {
        ..=10 => format!("{sign}{}", grouped(digits)),
        length => format!("{sign}{}.{}e{}", &digits[..1], &digits[1..4], length - 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_million_is_exact() {
        for text in [
            "1000000",
            "1_000_000",
            "1,000,000",
            "1e6",
            "1E+6",
            "0.1e7",
            "10^6",
            "4*500^2",
        ] {
            assert_eq!(count(text), Ok(1_000_000u32.into()), "{text}");
        }
        assert_eq!(
            count("10^100").unwrap().to_string(),
            format!("1{}", "0".repeat(100))
        );
    }

    #[test]
    fn counts_that_are_not_whole_or_not_sane_are_refused() {
        for text in [
            "",
            "-1",
            "1.5",
            "1,5",
            "1.25e1",
            "2^",
            "e5",
            "1e-3",
            "10^10^10",
            "2^99999999999",
        ] {
            assert!(count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn long_numbers_are_grouped_in_threes() {
        let shown = [0, 1103, 16384, 123456, 1234567].map(grouped);
        assert_eq!(shown, ["0", "1103", "16,384", "123,456", "1,234,567"]);
    }

    #[test]
    fn sizes_are_binary() {
        assert_eq!(size("512M"), Ok(512 << 20));
        assert_eq!(size("4GiB"), Ok(4 << 30));
        assert_eq!(size("1.5 kb"), Ok(1536));
        assert!(size("0").is_err() && size("4X").is_err() && size("M").is_err());
    }

    #[test]
    fn times_take_units_and_fractions() {
        assert_eq!(time("5m"), Ok(Duration::from_secs(300)));
        assert_eq!(time("0.25s"), Ok(Duration::from_millis(250)));
        assert_eq!(time("90"), Ok(Duration::from_secs(90)));
        assert!(time("-1").is_err() && time("soon").is_err());
    }
}
