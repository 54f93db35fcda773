//! Lines: what every circuit reads.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::Window;

/// Something that is worked out for each cell of a line from its neighbour count.
pub(super) trait Outcome<S: Simd> {
    /// The lines above and below are interchangeable; the one that is ready later should be `far`.
    fn of(near: &Line<S>, line: &Line<S>, far: &Line<S>) -> Self;
}

/// a + b + c, low bit first.
#[inline(always)]
pub(super) fn full_adder<S: Simd>(a: u32x8<S>, b: u32x8<S>, c: u32x8<S>) -> [u32x8<S>; 2] {
    [a ^ b ^ c, a & b | (a ^ b) & c]
}

/// A vector of cells, with their left and right neighbours lined up on them and added.
/// What a circuit does not read is never computed.
#[derive(Clone, Copy)]
pub(super) struct Line<S: Simd> {
    pub west: u32x8<S>,
    pub centre: u32x8<S>,
    pub east: u32x8<S>,
    /// West + east, low bit first.
    pub sides: [u32x8<S>; 2],
    /// West + centre + east, low bit first.
    pub all: [u32x8<S>; 2],
}

impl<S: Simd> Line<S> {
    #[inline(always)]
    pub fn new(west: u32x8<S>, centre: u32x8<S>, east: u32x8<S>) -> Self {
        let sides = [west ^ east, west & east];
        Self {
            west,
            centre,
            east,
            sides,
            all: full_adder(west, east, centre),
        }
    }

    #[inline(always)]
    fn of_rows(rows: u32x8<S>) -> Self {
        Self::new(rows + rows, rows, rows >> 1)
    }

    /// The window's four vectors, between the one that holds the rows above and the one below.
    #[inline(always)]
    pub fn of_window([a, b, c, d]: Window<S>) -> [Self; 6] {
        let (a, b, c, d) = (
            Self::of_rows(a),
            Self::of_rows(b),
            Self::of_rows(c),
            Self::of_rows(d),
        );
        [d.rotated::<7>(), a, b, c, d, a.rotated::<1>()]
    }

    /// The outcome for each of the middle four of six lines.
    #[inline(always)]
    pub fn map<T: Outcome<S>>([above, a, b, c, d, below]: &[Self; 6]) -> [T; 4] {
        [
            T::of(b, a, above),
            T::of(a, b, c),
            T::of(b, c, d),
            T::of(c, d, below),
        ]
    }

    /// The same on a window. In this order, the slow rotations start first and few values are held
    /// at once, which on AVX2 is a sixth faster than top to bottom.
    #[inline(always)]
    pub fn map_window<T: Outcome<S>>([a, b, c, d]: Window<S>) -> [T; 4] {
        let a = Self::of_rows(a);
        let below = a.rotated::<1>();
        let d = Self::of_rows(d);
        let above = d.rotated::<7>();
        let c = Self::of_rows(c);
        let next_d = T::of(&c, &d, &below);
        let b = Self::of_rows(b);
        let next_c = T::of(&d, &c, &b);
        let next_a = T::of(&b, &a, &above);
        [next_a, T::of(&c, &b, &a), next_c, next_d]
    }

    /// Lane i takes what lane i + `LANES` held.
    #[inline(always)]
    fn rotated<const LANES: usize>(self) -> Self {
        let centre = self.centre.slide::<LANES>(self.centre);
        let [low, high] = self.all;
        Self {
            all: [low.slide::<LANES>(low), high.slide::<LANES>(high)],
            ..Self::of_rows(centre)
        }
    }
}
