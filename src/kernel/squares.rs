//! Two-state rules that count the cells of a small square, on a bit a cell.
//!
//! A word is a row of 64 cells, and their sums are several words, one for each binary digit. Adders
//! count along each row, and then add up those counts down the square. A vector holds a row in each lane.

use std::array;

use fearless_simd::{Simd, prelude::*};

use super::{LANES, Level, dispatch};
use crate::rule::LongRange;

/// Up to this range, a row's count has four digits and a square's has eight.
const LONGEST_RANGE: usize = 7;
const DIGITS: usize = 8;

/// With room to end on a whole vector of the widest kind.
const WINDOW_ROWS: usize = (LANES + 2 * LONGEST_RANGE).next_multiple_of(8);

/// Some rows of a 64×64 tile with `range` more cells on every side. Each is split into its first 64
/// cells and the rest, with the leftmost in the lowest bit.
pub(crate) type SquareWindow = [[u64; WINDOW_ROWS]; 2];

/// A bit for each cell of some rows.
type Rows<S> = <S as Simd>::u64s;

/// A rule, prepared for tiles of bits.
#[derive(Debug)]
pub(crate) struct SquareKernel {
    level: Level,
    range: usize,
    /// From even and from odd generations. A cell lives if it reaches an odd number of them.
    thresholds: [Vec<Threshold>; 2],
}

/// The first sum of an interval for birth or survival, or the first sum after one.
#[derive(Debug, PartialEq)]
struct Threshold {
    /// Each digit of the sum, inverted, in every bit.
    complement: [u64; DIGITS],
    /// All ones for birth, and none for survival.
    for_dead: u64,
}

impl Threshold {
    fn new(sum: i64, is_birth: bool) -> Self {
        let all = |holds: bool| u64::from(holds).wrapping_neg();
        Self {
            complement: array::from_fn(|digit| all(sum >> digit & 1 == 0)),
            for_dead: all(is_birth),
        }
    }
}

impl SquareKernel {
    /// `None` unless the rule is of this kind.
    pub fn new(rule: &LongRange, level: Level) -> Option<Self> {
        let (range, centre) = (rule.range as usize, rule.weights.len() / 2);
        let is_square = || (0..rule.weights.len()).all(|at| at == centre || rule.weights[at] == 1);
        // The first sum that is out of reach stands for all larger ones.
        let beyond = rule.weights.len() as i64 + 1;
        let thresholds = |odd| {
            // Here a live cell counts itself once, whatever it does in the rule.
            let moved = [0, 1 - i64::from(rule.weights[centre])];
            let mut thresholds = Vec::new();
            for (state, intervals) in rule.conditions(odd).into_iter().enumerate() {
                for sums in intervals {
                    let ends = [i64::from(*sums.start()), i64::from(*sums.end()) + 1];
                    thresholds.extend(ends.map(|sum| {
                        Threshold::new((sum + moved[state]).clamp(0, beyond), state == 0)
                    }));
                }
            }
            thresholds
        };
        let counts_cells = rule.states == 2 && rule.state_weights.is_none();
        (counts_cells && range <= LONGEST_RANGE && is_square()).then(|| Self {
            level,
            range,
            thresholds: [false, true].map(thresholds),
        })
    }

    /// Whether even and odd generations follow different rules.
    pub fn alternates(&self) -> bool {
        self.thresholds[0] != self.thresholds[1]
    }

    /// Steps the first rows of the window into `next`.
    pub fn step(&self, window: &SquareWindow, next: &mut [u64], odd: bool) {
        let thresholds = &self.thresholds[usize::from(odd)];
        // Small squares have a copy of their own, with fewer digits.
        dispatch!(widest: self.level, simd => match self.range {
            ..=3 => step::<_, 3>(simd, self.range, window, thresholds, next),
            _ => step::<_, 4>(simd, self.range, window, thresholds, next),
        });
    }
}

/// A row's count has `ROW_DIGITS` digits, and a square's twice as many.
#[inline(always)]
fn step<S: Simd, const ROW_DIGITS: usize>(
    simd: S,
    range: usize,
    window: &SquareWindow,
    thresholds: &[Threshold],
    next: &mut [u64],
) {
    assert!(next.len() <= LANES && 2 * range < 1 << ROW_DIGITS);
    let mut counts = [[0; WINDOW_ROWS]; ROW_DIGITS];
    for y in (0..next.len() + 2 * range).step_by(S::u64s::LEN) {
        let digits = count(
            simd,
            range,
            #[inline(always)]
            |x| cells_from(simd, window, x, y),
        );
        for (counts, digit) in counts.iter_mut().zip(digits) {
            digit.store_slice(&mut counts[y..][..S::u64s::LEN]);
        }
    }
    let mut lives = [0; LANES];
    for y in (0..next.len()).step_by(S::u64s::LEN) {
        let mut sums = [S::u64s::splat(simd, 0); DIGITS];
        for (at, counts) in counts.iter().enumerate() {
            let column = &counts[y..][..2 * LONGEST_RANGE + S::u64s::LEN];
            let digits = count(
                simd,
                range,
                #[inline(always)]
                |row| S::u64s::from_slice(simd, &column[row..][..S::u64s::LEN]),
            );
            let mut carry = S::u64s::splat(simd, 0);
            for (sum, digit) in sums[at..][..ROW_DIGITS].iter_mut().zip(digits) {
                [*sum, carry] = full_adder::<S>(*sum, digit, carry);
            }
            // Lower digits cannot have added up to this one.
            sums[at + ROW_DIGITS] = carry;
        }
        let cells = cells_from(simd, window, range, y + range);
        apply(simd, thresholds, &sums[..2 * ROW_DIGITS], cells)
            .store_slice(&mut lives[y..][..S::u64s::LEN]);
    }
    next.copy_from_slice(&lives[..next.len()]);
}

/// The cells of the window from (x, y) on.
#[inline(always)]
fn cells_from<S: Simd>(simd: S, [first, rest]: &SquareWindow, x: usize, y: usize) -> Rows<S> {
    let first = S::u64s::from_slice(simd, &first[y..][..S::u64s::LEN]);
    match x as u32 {
        0 => first,
        x => first >> x | S::u64s::from_slice(simd, &rest[y..][..S::u64s::LEN]) << (64 - x),
    }
}

/// Which `cells` live next, given the digits of their sums.
#[inline(always)]
fn apply<S: Simd>(simd: S, thresholds: &[Threshold], sums: &[Rows<S>], cells: Rows<S>) -> Rows<S> {
    let mut lives = S::u64s::splat(simd, 0);
    for threshold in thresholds {
        // Subtracting adds the complement and one, which carries out if the sum is large enough.
        let mut reaches = S::u64s::splat(simd, u64::MAX);
        for (&sum, &complement) in sums.iter().zip(&threshold.complement) {
            [_, reaches] = full_adder::<S>(sum, S::u64s::splat(simd, complement), reaches);
        }
        lives ^= reaches & (cells ^ threshold.for_dead);
    }
    lives
}

/// How many of the inputs from 0 to 2·`range` are set, from the lowest digit up.
///
/// They are added four at a time. The branches go the same way on every call, so they cost little.
#[inline(always)]
fn count<S: Simd>(simd: S, range: usize, input: impl Fn(usize) -> Rows<S>) -> [Rows<S>; 4] {
    let none = S::u64s::splat(simd, 0);
    let [mut ones, mut twos] = full_adder::<S>(input(0), input(1), input(2));
    let mut fours = [none; 3];
    for (four, first) in fours.iter_mut().zip([3, 7, 11]) {
        if first > 2 * range {
            break;
        }
        let mut carries = [none; 2];
        [ones, carries[0]] = full_adder::<S>(ones, input(first), input(first + 1));
        if first + 2 < 2 * range {
            [ones, carries[1]] = full_adder::<S>(ones, input(first + 2), input(first + 3));
        }
        [twos, *four] = full_adder::<S>(twos, carries[0], carries[1]);
    }
    let [fours, eights] = full_adder::<S>(fours[0], fours[1], fours[2]);
    [ones, twos, fours, eights]
}

#[inline(always)]
fn full_adder<S: Simd>(a: Rows<S>, b: Rows<S>, c: Rows<S>) -> [Rows<S>; 2] {
    // With AVX-512, each output is one instruction if they share nothing.
    let either = if S::u64s::LEN == 8 { a | b } else { a ^ b };
    [a ^ b ^ c, a & b | either & c]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::tests::noise;

    /// The window goes from empty at the top left to full at the bottom right, so all sums occur.
    #[test]
    fn adders_agree_with_counting_one_cell_at_a_time() {
        let noise = noise(1, 128 * WINDOW_ROWS);
        let is_live = |x: usize, y: usize| noise[128 * y + x] as usize % 90 + 32 < x + y;
        let word = |half: usize, y| {
            (0..64)
                .map(|x| u64::from(is_live(64 * half + x, y)) << x)
                .sum()
        };
        let window = array::from_fn(|half| array::from_fn(|y| word(half, y)));
        for range in 1..=LONGEST_RANGE {
            let side = 2 * range + 1;
            let every = |gap: usize| (1..=(side * side) as i32).step_by(gap).map(|sum| sum..=sum);
            let rule = LongRange {
                range: range as u32,
                states: 2,
                weights: vec![1; side * side],
                birth: every(3).collect(),
                survival: every(5).collect(),
                ..LongRange::default()
            };
            let lives = |x: usize, y: usize| {
                let sum = (0..side * side).filter(|at| is_live(x + at % side, y + at / side));
                sum.count() % if is_live(x + range, y + range) { 5 } else { 3 } == 1
            };
            let row = |y| (0..64).map(|x| u64::from(lives(x, y)) << x).sum();
            let expected: [u64; LANES] = array::from_fn(row);
            for level in Level::all() {
                let kernel = SquareKernel::new(&rule, level).unwrap();
                for rows in [1, 8, 13, 64] {
                    let mut next = vec![0; rows];
                    kernel.step(&window, &mut next, false);
                    assert_eq!(next, expected[..rows], "range {range} on {level:?}");
                }
            }
        }
    }
}
