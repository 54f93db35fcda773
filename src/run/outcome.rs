//! How a run ended.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How a [`Run`](super::Run) ended. The universe holds the generation that it reached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// What ended it.
    pub stopped: Stopped,
    /// How long it took.
    pub elapsed: Duration,
    /// If it ended as [`Stopped::Settled`], how many generations the pattern took to settle.
    pub lifespan: Option<u64>,
}

/// What ended a run. In JSON it has the name that the command line gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stopped {
    /// It reached the generation asked for.
    Generations,
    /// [`Condition::Died`](super::Condition::Died) holds.
    Died,
    /// [`Condition::Settled`](super::Condition::Settled) holds.
    Settled,
    /// A condition on the population holds.
    Population,
    /// The time limit passed.
    TimeLimit,
    /// The next generation does not fit in the memory allowed.
    Memory,
    /// Its [`CancelToken`](crate::CancelToken) was cancelled.
    #[serde(rename = "signal")]
    Cancelled,
}

impl Stopped {
    /// Whether the run was cut short, before its last generation or any of its conditions.
    pub const fn is_early(self) -> bool {
        matches!(self, Self::TimeLimit | Self::Memory | Self::Cancelled)
    }
}
