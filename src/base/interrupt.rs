//! Stopping an engine before it reaches the generation asked for.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

/// A switch that stops a run from another thread. Its clones share the switch.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not yet cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks every run that holds this token to stop. It is safe in a signal handler.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// When an engine must hand control back. It always does so at a whole generation.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interrupt<'a> {
    /// Stop at once when this is cancelled, giving up the step in hand.
    pub cancel: Option<&'a CancelToken>,
    /// Stop at once at this time, giving up the step in hand.
    pub deadline: Option<Instant>,
    /// Stop after this time, but finish the step in hand: pauses never hold a run back.
    pub pause: Option<Instant>,
}

impl Interrupt<'_> {
    /// Whether to give up the step in hand.
    pub fn is_urgent(&self) -> bool {
        self.cancel.is_some_and(CancelToken::is_cancelled) || has_passed(self.deadline)
    }

    /// Whether to stop, between two steps.
    pub fn is_due(&self) -> bool {
        self.is_urgent() || has_passed(self.pause)
    }
}

pub(crate) fn has_passed(time: Option<Instant>) -> bool {
    time.is_some_and(|time| Instant::now() >= time)
}
