//! When a step must stop short.

use crate::interrupt::Interrupt;

/// Reading the clock is not free, so it waits for this much work.
const WORK_BETWEEN_CHECKS: u64 = 100_000;

pub(super) struct Limits<'a> {
    interrupt: Interrupt<'a>,
    work: u64,
    next_check: u64,
}

impl<'a> Limits<'a> {
    pub fn new(interrupt: &Interrupt<'a>, work: u64) -> Self {
        Self {
            interrupt: *interrupt,
            work,
            next_check: 0,
        }
    }

    /// Whether to stop, now that the count of work has come to `work`.
    #[inline]
    pub fn are_reached(&mut self, work: u64) -> bool {
        if work < self.next_check {
            return false;
        }
        self.next_check = self.work.min(work + WORK_BETWEEN_CHECKS);
        work >= self.work || self.interrupt.is_urgent()
    }
}
