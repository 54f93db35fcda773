//! Machine code for one rule, generated while the program runs.
//!
//! The rule's truth table becomes a small [circuit]. Copies of that are wired to the rows of a
//! window or a strip, as a [program], which is [assembled](registers) for AVX2 or AVX-512. Until the rule has
//! run for long enough to repay that, and wherever the system refuses executable memory, the circuit
//! that is compiled in does the work.

mod circuit;
mod encoding;
mod instruction;
mod program;
mod registers;
mod search;
mod ternary;
#[cfg(test)]
mod tests;

use std::{
    mem::{self, MaybeUninit},
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use fearless_simd::Simd;
use memmap2::{Mmap, MmapMut};

use self::{circuit::Circuit, program::Program};
use super::{
    Level, STRIP, Window,
    avx512::{FROM_ABOVE, FROM_BELOW},
};
use crate::rule::Transition;

/// Stepping this many windows once takes about half as long as generating the code.
const WARM_UP: usize = 1 << 16;

/// With more gates, and no ternary logic, reading the truth table by byte shuffles is faster.
const MOST_GATES: usize = 170;

/// Vectors that the code may keep in memory. The first two are the lane permutations.
const SLOTS: usize = 256;

#[repr(C, align(64))]
struct Slots([MaybeUninit<[u32; 16]>; SLOTS]);

#[derive(Debug)]
pub(super) struct Jit {
    transition: Transition,
    level: Level,
    /// The windows stepped so far, until there is a circuit.
    work: AtomicUsize,
    circuit: OnceLock<Option<Circuit>>,
    window_code: OnceLock<Option<Code>>,
}

/// The code for strips of one pitch, once there is any.
#[derive(Debug, Default)]
pub(super) struct RowCode(OnceLock<Option<(usize, Code)>>);

impl Jit {
    pub fn new(transition: &Transition, level: Level) -> Self {
        Self {
            transition: *transition,
            level,
            work: AtomicUsize::new(0),
            circuit: OnceLock::new(),
            window_code: OnceLock::new(),
        }
    }

    /// Makes the next call generate the code.
    #[cfg(test)]
    pub fn skip_warm_up(&self) {
        self.work.store(WARM_UP, Ordering::Relaxed);
    }

    /// The size of the circuit, once windows are stepped by its code.
    pub fn gates(&self) -> Option<usize> {
        self.window_code.get()?.as_ref()?;
        Some(self.circuit.get()?.as_ref()?.gates().len())
    }

    /// Counts some work, and returns the circuit once there has been enough.
    fn circuit(&self, windows: usize) -> Option<&Circuit> {
        if self.circuit.get().is_none() && self.work.fetch_add(windows, Ordering::Relaxed) < WARM_UP
        {
            return None;
        }
        let search = || match self.level {
            Level::Baseline => None,
            Level::Avx2(_) => Some(search::smallest(&self.transition))
                .filter(|circuit| circuit.gates().len() <= MOST_GATES),
            Level::Avx512(..) => Some(search::smallest(&self.transition)),
        };
        self.circuit.get_or_init(search).as_ref()
    }

    /// Advances the windows, or returns false if there is no code.
    pub fn advance<S: Simd>(&self, windows: &mut [Window<S>], generations: u32) -> bool {
        const { assert!(size_of::<Window<S>>() == program::WINDOW_BYTES) };
        let lanes = self.level.lanes();
        let Some(circuit) = self.circuit(windows.len() * generations as usize) else {
            return false;
        };
        let generate = || Code::new(&Program::for_windows(circuit, lanes));
        let Some(code) = self.window_code.get_or_init(generate) else {
            return false;
        };
        // Wide code steps a window of each half at once, and an odd one out is paired with itself.
        let pairs = if lanes == 8 { 0 } else { windows.len() / 2 };
        let (first, singles) = (windows.as_mut_ptr(), windows.len() - 2 * pairs);
        let [first, second, rest] = [0, pairs, 2 * pairs].map(|at| first.wrapping_add(at).cast());
        for _ in 0..generations {
            // SAFETY: `level` proves the instructions. The code reads and writes that many windows
            // from each pointer, all of which lie in `windows`.
            unsafe {
                code.run([first, second, first], pairs);
                code.run([rest; 3], singles);
            }
        }
        true
    }

    /// Steps a strip as [`RowKernel::step`](super::RowKernel::step) does, or returns false if there is no code.
    pub fn step_strip(
        &self,
        code: &RowCode,
        now: &[u32],
        next: &mut [u32],
        columns: &[u32],
    ) -> bool {
        let (pitch, lanes) = (columns.len(), self.level.lanes());
        let Some(circuit) = self.circuit(STRIP * pitch / 32) else {
            return false;
        };
        let generate = || {
            Some((
                pitch,
                Code::new(&Program::for_strip(circuit, lanes, pitch)?)?,
            ))
        };
        let Some((its_pitch, code)) = code.0.get_or_init(generate) else {
            return false;
        };
        assert!(pitch >= 2, "a row has a word of margin at each end");
        assert!(
            *its_pitch == pitch && now.len() == (STRIP + 2) * pitch && next.len() == STRIP * pitch
        );
        let pointers = [
            now.as_ptr().cast_mut(),
            next.as_mut_ptr(),
            columns.as_ptr().cast_mut(),
        ];
        // SAFETY: `level` proves the instructions. The code stays within a row of `columns` and the
        // rows that were just counted, and it writes to `next` alone.
        unsafe { code.run(pointers, (pitch - 2) / lanes) };
        true
    }
}

/// A program in executable memory.
#[derive(Debug)]
struct Code(Mmap);

impl Code {
    fn new(program: &Program) -> Option<Self> {
        let bytes = registers::assemble(program, SLOTS)?;
        let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
        memory.copy_from_slice(&bytes);
        memory.make_exec().ok().map(Self)
    }

    /// Runs the program `count` times, moving the pointers on by its stride.
    ///
    /// # Safety
    /// The CPU must have the program's instructions, and all that it loads and stores must be valid.
    unsafe fn run(&self, [a, b, c]: [*mut u32; 3], count: usize) {
        type Function = unsafe extern "sysv64" fn(*mut u32, *mut u32, *mut u32, *mut Slots, usize);
        if count == 0 {
            return;
        }
        let mut slots = Slots([const { MaybeUninit::uninit() }; SLOTS]);
        slots.0[0].write(FROM_ABOVE);
        slots.0[1].write(FROM_BELOW);
        // SAFETY: the memory holds a function of this type, which reads no other slot before it has
        // written it. The caller vouches for the rest.
        unsafe {
            mem::transmute::<*const u8, Function>(self.0.as_ptr())(a, b, c, &raw mut slots, count);
        }
    }
}
