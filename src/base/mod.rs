//! What everything uses: geometry, counts, big numbers, errors, quoting and interrupts.

pub(crate) mod count;
pub(crate) mod cycle;
pub(crate) mod error;
pub(crate) mod geometry;
pub(crate) mod interrupt;
pub(crate) mod json_number;
pub(crate) mod quote;
