//! The bit-parallel kernel: one bit a cell, 256 cells an instruction.
//!
//! It is written once over portable vectors and compiled for each instruction set, and the CPU's
//! best is picked at run time. Under AVX-512 the compiler fuses the logic into ternary operations.
//! Everything generic over [`Simd`] is `#[inline(always)]`, so that it takes on the features of the
//! `dispatch!` that calls it.

mod adders;
mod diagram;

use fearless_simd::{Level, Simd, prelude::*, u32x8};

use self::{adders::Counts, diagram::Diagram};
use crate::rule::{Rule, Transition};

/// 32×32 cells, leftmost in the lowest bit. Lane i of vector j is row 4i + j, so the rows above and
/// below are simply the adjacent vectors, bar one rotation at each end.
///
/// Nothing outside is known, so each generation spoils one more cell of the rim.
pub(super) type Window<S> = [u32x8<S>; 4];

/// A rule, prepared for this CPU.
#[derive(Clone, Debug)]
pub(super) struct Kernel {
    pub level: Level,
    /// The circuits to apply from even and from odd generations.
    circuits: [Circuit; 2],
    alternates: bool,
}

#[derive(Clone, Debug)]
enum Circuit {
    Life,
    Counts(Counts),
    Diagram(Diagram),
}

impl Kernel {
    pub fn new(rule: &Rule) -> Self {
        let transitions = rule.transitions();
        let circuit = |transition: Transition| match transition == Transition::LIFE {
            true => Circuit::Life,
            false => match transition.counts() {
                Some(counts) => Circuit::Counts(Counts::new(counts)),
                None => Circuit::Diagram(Diagram::new(&transition)),
            },
        };
        let alternates = transitions[0] != transitions[1];
        let even = circuit(transitions[0]);
        let odd = if alternates {
            circuit(transitions[1])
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

    #[inline(always)]
    pub fn stepper<S: Simd>(&self, simd: S) -> Stepper<'_, S> {
        Stepper {
            simd,
            kernel: self,
            scratch: Vec::new(),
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

/// A kernel at work on one thread.
pub(super) struct Stepper<'a, S: Simd> {
    simd: S,
    kernel: &'a Kernel,
    scratch: Vec<Window<S>>,
}

impl<S: Simd> Stepper<'_, S> {
    /// The window some generations after an even or an `odd` one.
    #[inline(always)]
    pub fn advance(&mut self, mut window: Window<S>, generations: u32, odd: bool) -> Window<S> {
        // Life has a loop to itself, so that no other circuit competes for its registers.
        if let [Circuit::Life, Circuit::Life] = self.kernel.circuits {
            for _ in 0..generations {
                window = adders::life(&Line::of_window(window));
            }
        } else {
            for done in 0..generations {
                window = self.step(&Line::of_window(window), odd ^ (done % 2 == 1));
            }
        }
        window
    }

    /// The next generation of the middle four of six lines.
    #[inline(always)]
    pub fn step(&mut self, lines: &[Line<S>; 6], odd: bool) -> [u32x8<S>; 4] {
        match &self.kernel.circuits[usize::from(odd)] {
            Circuit::Life => adders::life(lines),
            Circuit::Counts(counts) => counts.step(self.simd, lines),
            Circuit::Diagram(diagram) => diagram.step(self.simd, lines, &mut self.scratch),
        }
    }
}

/// A vector of cells, with their left and right neighbours lined up on them and added.
/// What a circuit does not read is never computed.
#[derive(Clone, Copy)]
pub(super) struct Line<S: Simd> {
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
