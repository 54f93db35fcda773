//! Whether to take steps by StreamLife: when the pattern is largely opposed streams, and it pays.

use super::motion;
use crate::engine::hash::{root::Root, store::Store};

/// It is given up after this many steps in a row that are slower than HashLife's last.
const STEPS_TO_WARM_UP: u32 = 6;

pub(crate) enum Choice {
    /// The pattern is searched for streams after `left` more work. Each search lengthens the `interval`.
    Plain { left: u64, interval: u64 },
    Streams {
        /// The work that plain HashLife took for a generation.
        cost_to_beat: f64,
        slower_steps: u32,
        interval: u64,
    },
}

impl Choice {
    /// Plain HashLife, for at least that much work.
    pub fn plain(interval: u64) -> Self {
        let left = interval;
        Self::Plain { left, interval }
    }

    pub fn has_streams(&self) -> bool {
        matches!(self, Self::Streams { .. })
    }

    /// Goes back to plain HashLife. False if it was there already.
    pub fn give_up(&mut self) -> bool {
        let Self::Streams { interval, .. } = *self else {
            return false;
        };
        *self = Self::plain(interval);
        true
    }

    /// Takes note of the `work` of a whole step, which was that `cost` for a generation.
    pub fn review(&mut self, store: &Store, root: &Root, work: u64, cost: f64) {
        match self {
            Self::Plain { left, .. } if work < *left => *left -= work,
            Self::Plain { interval, .. } => {
                let interval = interval.saturating_mul(4);
                let is_possible = store.diagram.is_none() && !store.alternates();
                *self = match is_possible && motion::has_opposed_streams(store, root.level, root.id)
                {
                    true => Self::Streams {
                        cost_to_beat: cost,
                        slower_steps: 0,
                        interval,
                    },
                    false => Self::plain(interval),
                };
            }
            Self::Streams {
                cost_to_beat,
                slower_steps,
                ..
            } => {
                *slower_steps = if cost > *cost_to_beat {
                    *slower_steps + 1
                } else {
                    0
                };
                if *slower_steps == STEPS_TO_WARM_UP {
                    self.give_up();
                }
            }
        }
    }
}
