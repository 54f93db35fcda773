//! The bit-parallel kernel: one bit a cell, 256 or 512 cells an instruction.
//!
//! Every rule has a circuit that is compiled in, written once over portable vectors. A rule other
//! than Life that has run for a while gets [machine code of its own](jit).
//!
//! Everything generic over [`Simd`] is `#[inline(always)]`, so that it takes on the features of the
//! [`dispatch!`] that calls it; a closure does not, so none may hold vector code.

mod adders;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod exceptions;
#[cfg(all(target_arch = "x86_64", feature = "jit"))]
mod jit;
mod level;
mod line;
mod lookup;
mod rows;
mod squares;
mod sums;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use fearless_simd::{Simd, u32x8};

#[cfg(target_arch = "x86_64")]
pub(crate) use self::avx512::Avx512;
pub use self::level::vector_level;
use self::{
    adders::{Counts, Life},
    exceptions::Exceptions,
    line::Line,
    lookup::Lookup,
};
pub(crate) use self::{
    level::{Level, dispatch},
    rows::{RowKernel, STRIP},
    squares::{SquareKernel, SquareWindow},
    sums::{LANES, Parity, SumKernel, SumScratch},
};
use crate::rule::{Rule, Transition};

/// 32×32 cells, leftmost in the lowest bit. Lane i of vector j is row 4i + j, so the rows above and
/// below are simply the adjacent vectors, bar one rotation at each end.
///
/// Nothing outside is known, so each generation spoils one more cell of the rim.
pub(crate) type Window<S> = [u32x8<S>; 4];

/// The window's vectors as plain words, for code that takes them in another width.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn words_of<S: Simd>(window: &mut Window<S>) -> &mut [u32; 32] {
    // SAFETY: `u32x8` is documented to have the layout of `[u32; 8]`, and any bits are valid in both.
    unsafe { &mut *std::ptr::from_mut(window).cast() }
}

/// A visit advances a window this many generations, which leaves a core of [`SIDE`]×`SIDE` cells.
pub(crate) const HALO: u32 = 4;
pub(crate) const SIDE: u32 = 32 - 2 * HALO;
pub(crate) const CORE_COLUMNS: u32 = (u32::MAX >> (2 * HALO)) << HALO;

/// A rule, prepared for this CPU. Clones share the code that is generated for it.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub level: Level,
    /// The steps from even and from odd generations: one and the same, unless the rule alternates.
    steps: [Arc<Step>; 2],
}

#[derive(Debug)]
struct Step {
    circuit: Circuit,
    #[cfg(all(target_arch = "x86_64", feature = "jit"))]
    jit: jit::Jit,
}

#[derive(Debug)]
enum Circuit {
    Life,
    Counts(Counts, Exceptions),
    Lookup(Lookup),
}

impl Circuit {
    /// The fastest that can run the rule.
    fn new(transition: &Transition) -> Self {
        if *transition == Transition::LIFE {
            Self::Life
        } else if let Some((counts, exceptions)) = Exceptions::new(transition) {
            Self::Counts(counts, exceptions)
        } else {
            Self::Lookup(Lookup::new(transition))
        }
    }

    /// Steps the middle four of six lines. Windows and rows share this one copy of each circuit.
    #[inline(never)]
    fn step<S: Simd>(&self, simd: S, lines: &[Line<S>; 6], next: &mut [u32x8<S>; 4]) {
        simd.vectorize(
            #[inline(always)]
            || {
                *next = match self {
                    Self::Life => Life::cells(Line::map(lines)),
                    Self::Counts(counts, exceptions) => {
                        let sums = Line::map(lines);
                        let next = counts.apply(simd, &sums);
                        exceptions.flip(simd, lines, &sums, next)
                    }
                    Self::Lookup(lookup) => lookup.step(simd, lines),
                }
            },
        );
    }
}

impl Kernel {
    pub fn new(rule: &Rule) -> Self {
        let best = || Level::all().pop().unwrap_or(Level::Baseline);
        Self::at_level(rule, Level::chosen().unwrap_or_else(|_| best()))
    }

    fn at_level(rule: &Rule, level: Level) -> Self {
        let step = |transition: &Transition| {
            Arc::new(Step {
                circuit: Circuit::new(transition),
                #[cfg(all(target_arch = "x86_64", feature = "jit"))]
                jit: jit::Jit::new(transition, level),
            })
        };
        let [even, odd] = rule.transitions();
        let first = step(&even);
        let second = if odd == even {
            first.clone()
        } else {
            step(&odd)
        };
        Self {
            level,
            steps: [first, second],
        }
    }

    /// Whether even and odd generations follow different rules, as under most B0 rules.
    pub fn alternates(&self) -> bool {
        !Arc::ptr_eq(&self.steps[0], &self.steps[1])
    }

    /// The proof of AVX-512, if this is Life's kernel for it.
    #[cfg(target_arch = "x86_64")]
    pub fn as_avx512_life(&self) -> Option<(fearless_simd::x86::Avx2, Avx512)> {
        match (&self.steps[0].circuit, self.level) {
            (Circuit::Life, Level::Avx512(simd, cpu)) if !self.alternates() => Some((simd, cpu)),
            _ => None,
        }
    }

    /// About how many more nanoseconds a visit takes now than it would under Life.
    pub fn extra_visit_work(&self) -> u64 {
        let step = &self.steps[0];
        #[cfg(all(target_arch = "x86_64", feature = "jit"))]
        if let Some(gates) = step.jit.gates() {
            return gates as u64 / 2;
        }
        match &step.circuit {
            Circuit::Life => 0,
            Circuit::Counts(_, exceptions) => 30 + 8 * exceptions.count() as u64,
            Circuit::Lookup(_) => 200,
        }
    }

    /// Advances windows some generations from an even or an `odd` one. A batch of 8 to 16 is fastest.
    #[inline(always)]
    pub fn advance<S: Simd>(
        &self,
        simd: S,
        windows: &mut [Window<S>],
        generations: u32,
        odd: bool,
    ) {
        if self.alternates() {
            for done in 0..generations {
                self.steps[usize::from(odd ^ (done % 2 == 1))]
                    .advance(simd, self.level, windows, 1);
            }
        } else {
            self.steps[0].advance(simd, self.level, windows, generations);
        }
    }
}

impl Step {
    /// All take one generation before any takes the next, since a window must wait for its own last.
    #[inline(never)]
    fn advance<S: Simd>(&self, simd: S, level: Level, windows: &mut [Window<S>], generations: u32) {
        match (&self.circuit, level) {
            #[cfg(target_arch = "x86_64")]
            (Circuit::Life, Level::Avx512(_, cpu)) => {
                return cpu.advance_life(simd, windows, generations);
            }
            (Circuit::Life, _) => {}
            #[cfg(all(target_arch = "x86_64", feature = "jit"))]
            _ if self.jit.advance(windows, generations) => return,
            _ => {}
        }
        if let Circuit::Life = self.circuit {
            return simd.vectorize(
                #[inline(always)]
                || {
                    for _ in 0..generations {
                        for window in &mut *windows {
                            *window = Life::cells(Line::map_window(*window));
                        }
                    }
                },
            );
        }
        simd.vectorize(
            #[inline(always)]
            || {
                for _ in 0..generations {
                    for window in &mut *windows {
                        self.circuit.step(simd, &Line::of_window(*window), window);
                    }
                }
            },
        );
    }
}
