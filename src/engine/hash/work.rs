//! Counted work, which stands in for the clock wherever the engine chooses or stops a step.
//!
//! A unit is about a nanosecond of one core. With one thread, the count is the same on every run.

use crate::{
    base::{error::Error, interrupt::Interrupt},
    sys::AllocError,
};

const LOOK_UP: u64 = 9;
/// With its share of new pages, and of indexing its table again.
const NEW_ENTRY: u64 = 30;
/// Running the kernel on one window.
pub(crate) const WINDOW: u64 = 25;
/// Running a decision diagram on four leaves.
pub(crate) const DIAGRAM: u64 = 80;
/// The wait for memory that a group of look-ups shares.
pub(crate) const ROUND: u64 = 150;
/// Finding how a square moves, besides the look-ups.
pub(crate) const MOTION: u64 = 60;
/// Marking, moving and indexing a square that a collection keeps.
pub(crate) const KEPT_ENTRY: u64 = 25;

/// The work of that many look-ups at once, some of which make a new entry.
#[inline(always)]
pub(crate) fn of_round(look_ups: usize, added: u64) -> u64 {
    ROUND + LOOK_UP * look_ups as u64 + NEW_ENTRY * added
}

/// Why a step stopped short. The results that it found are kept.
#[derive(Debug)]
pub(crate) enum Halt {
    Interrupted,
    OutOfMemory,
    Failed(Error),
}

impl From<AllocError> for Halt {
    fn from(_: AllocError) -> Self {
        Self::OutOfMemory
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// When a step must stop short.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub interrupt: &'a Interrupt<'a>,
    pub work: u64,
}

impl Limits<'_> {
    /// Whether to stop, now that the count has come to `work`.
    pub fn are_reached(&self, work: u64) -> bool {
        work >= self.work || self.interrupt.is_urgent()
    }

    /// How much more to do before asking again, since reading the clock is not free.
    pub fn until_next_check(&self, work: u64) -> u64 {
        self.work.saturating_sub(work).min(50_000)
    }
}
