//! How fast the viewer plays.

use std::{fmt, time::Duration};

use sparselife::BigUint;

/// At most 2^5 frames are shown a second; beyond that, each frame skips generations.
const FRAMES_LOG2: u32 = 5;

const FASTEST_LOG2: u32 = 1000;

/// A power of two generations a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speed {
    log2: u32,
}

impl Speed {
    pub const DEFAULT: Self = Self { log2: 4 };

    /// The speed at which each frame advances by `step`, rounded down to a power of two.
    pub fn with_step(step: &BigUint) -> Self {
        let log2 = step.bits().saturating_sub(1).min(FASTEST_LOG2.into()) as u32;
        Self { log2: FRAMES_LOG2 }.doubled(log2 as i32)
    }

    /// The speed doubled that many times, or halved if `times` is negative.
    pub fn doubled(self, times: i32) -> Self {
        Self {
            log2: self.log2.saturating_add_signed(times).min(FASTEST_LOG2),
        }
    }

    /// The generations from one frame to the next.
    pub fn step(self) -> BigUint {
        BigUint::from(1u8) << self.log2.saturating_sub(FRAMES_LOG2)
    }

    /// The time from one frame to the next.
    pub fn interval(self) -> Duration {
        Duration::from_secs(1) / (1 << self.log2.min(FRAMES_LOG2))
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.log2.checked_sub(FRAMES_LOG2) {
            None | Some(0) => write!(f, "{} gen/s", 1 << self.log2),
            Some(log2) => write!(f, "step 2^{log2}"),
        }
    }
}
