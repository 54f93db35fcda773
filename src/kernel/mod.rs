//! The bit-parallel kernel: one bit a cell, 256 cells an instruction.
//!
//! It is written once over portable vectors and compiled for each instruction set, and the CPU's
//! best is picked at run time. Under AVX-512 the compiler fuses the logic into ternary operations.
//! Everything generic over [`Simd`] is `#[inline(always)]`, so that it takes on the features of the
//! `dispatch!` that calls it; a closure does not, so none may hold vector code.

mod adders;
mod exceptions;
mod lookup;

pub(crate) use fearless_simd::dispatch;
use fearless_simd::{Level, Simd, prelude::*, u32x8};

use self::{
    adders::{Counts, Life, Outcome},
    exceptions::Exceptions,
    lookup::Lookup,
};
use crate::rule::{Rule, Transition};

/// 32×32 cells, leftmost in the lowest bit. Lane i of vector j is row 4i + j, so the rows above and
/// below are simply the adjacent vectors, bar one rotation at each end.
///
/// Nothing outside is known, so each generation spoils one more cell of the rim.
pub(crate) type Window<S> = [u32x8<S>; 4];

/// A visit advances a window this many generations, which leaves a core of [`SIDE`]×`SIDE` cells.
pub(crate) const HALO: u32 = 4;
pub(crate) const SIDE: u32 = 32 - 2 * HALO;
pub(crate) const CORE_COLUMNS: u32 = (u32::MAX >> (2 * HALO)) << HALO;

/// A rule, prepared for this CPU.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub level: Level,
    /// The circuits to apply from even and from odd generations.
    circuits: [Circuit; 2],
    alternates: bool,
}

#[derive(Clone, Debug)]
enum Circuit {
    Life,
    Counts(Counts),
    Exceptions(Exceptions),
    Lookup(Lookup),
}

impl Circuit {
    /// The fastest that can run the rule.
    fn new(transition: &Transition) -> Self {
        if *transition == Transition::LIFE {
            Self::Life
        } else if let Some(counts) = transition.counts() {
            Self::Counts(Counts::new(counts))
        } else if let Some(exceptions) = Exceptions::new(transition) {
            Self::Exceptions(exceptions)
        } else {
            Self::Lookup(Lookup::new(transition))
        }
    }
}

impl Kernel {
    pub fn new(rule: &Rule) -> Self {
        let transitions = rule.transitions();
        let alternates = transitions[0] != transitions[1];
        let even = Circuit::new(&transitions[0]);
        let odd = if alternates {
            Circuit::new(&transitions[1])
        } else {
            even.clone()
        };
        Self {
            level: Level::new(),
            circuits: [even, odd],
            alternates,
        }
    }

    /// Whether even and odd generations follow different rules, as under most B0 rules.
    pub fn alternates(&self) -> bool {
        self.alternates
    }

    /// Advances windows some generations from an even or an `odd` one.
    ///
    /// All take one generation before any takes the next, since a window must wait for its own last.
    #[inline(never)]
    pub fn advance<S: Simd>(
        &self,
        simd: S,
        windows: &mut [Window<S>],
        generations: u32,
        odd: bool,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                for done in 0..generations {
                    match &self.circuits[usize::from(odd ^ (done % 2 == 1))] {
                        Circuit::Life => {
                            for window in &mut *windows {
                                *window = Life::cells(Line::map_window(*window));
                            }
                        }
                        Circuit::Counts(counts) => {
                            for window in &mut *windows {
                                *window = counts.apply(simd, &Line::map_window(*window));
                            }
                        }
                        Circuit::Exceptions(exceptions) => {
                            for window in &mut *windows {
                                *window = exceptions.step(simd, &Line::of_window(*window));
                            }
                        }
                        Circuit::Lookup(lookup) => {
                            for window in &mut *windows {
                                *window = lookup.step(simd, &Line::of_window(*window));
                            }
                        }
                    }
                }
            },
        );
    }

    /// Steps a column of vectors from an even or an `odd` generation.
    #[inline(always)]
    pub fn step_column<S: Simd>(&self, simd: S, column: &mut impl Column<S>, odd: bool) {
        // Each circuit has a loop to itself, so that no other competes for its registers.
        macro_rules! down_the_column {
            ($lines:ident => $step:expr) => {{
                let mut $lines = [column.line(0); 6];
                $lines[5] = column.line(1);
                for row in (0..column.rows()).step_by(4) {
                    [$lines[0], $lines[1]] = [$lines[4], $lines[5]];
                    for at in 2..6 {
                        $lines[at] = column.line(row + at);
                    }
                    for (at, cells) in $step.into_iter().enumerate() {
                        column.store(row + at, cells);
                    }
                }
            }};
        }
        match &self.circuits[usize::from(odd)] {
            Circuit::Life => down_the_column!(lines => Life::cells(Line::map(&lines))),
            Circuit::Counts(counts) => {
                down_the_column!(lines => counts.apply(simd, &Line::map(&lines)))
            }
            Circuit::Exceptions(exceptions) => {
                down_the_column!(lines => exceptions.step(simd, &lines))
            }
            Circuit::Lookup(lookup) => down_the_column!(lines => lookup.step(simd, &lines)),
        }
    }

    /// The same kernel on each vector path that this CPU can run.
    #[cfg(test)]
    pub fn on_every_path(&self) -> Vec<Self> {
        let mut levels = vec![self.level, Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        {
            levels.extend(self.level.as_avx2().map(Level::Avx2));
            levels.extend(self.level.as_sse4_2().map(Level::Sse4_2));
        }
        levels
            .into_iter()
            .map(|level| Self {
                level,
                ..self.clone()
            })
            .collect()
    }
}

/// Vectors of cells, one above another, where the lines come from and the results go.
pub(crate) trait Column<S: Simd> {
    /// How many rows are stepped: a multiple of four.
    fn rows(&self) -> usize;

    /// Line 0 is above the first row, and the last line below the last row.
    fn line(&self, line: usize) -> Line<S>;

    fn store(&mut self, row: usize, cells: u32x8<S>);
}

/// A vector of cells, with their left and right neighbours lined up on them and added.
/// What a circuit does not read is never computed.
#[derive(Clone, Copy)]
pub(crate) struct Line<S: Simd> {
    west: u32x8<S>,
    centre: u32x8<S>,
    east: u32x8<S>,
    /// West + east, low bit first.
    sides: [u32x8<S>; 2],
    /// West + centre + east, low bit first.
    all: [u32x8<S>; 2],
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
            all: adders::full_adder(west, east, centre),
        }
    }

    #[inline(always)]
    fn of_rows(rows: u32x8<S>) -> Self {
        Self::new(rows + rows, rows, rows >> 1)
    }

    /// The window's four vectors, between the one that holds the rows above and the one below.
    #[inline(always)]
    fn of_window([a, b, c, d]: Window<S>) -> [Self; 6] {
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
    fn map<T: Outcome<S>>([above, a, b, c, d, below]: &[Self; 6]) -> [T; 4] {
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
    fn map_window<T: Outcome<S>>([a, b, c, d]: Window<S>) -> [T; 4] {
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
