//! What can go wrong with a pattern that has been read.

use num_bigint::BigUint;

use crate::sys::{AllocError, memory};

/// Why a pattern could not be listed, put in a universe, edited or advanced.
///
/// A universe that returns an error still holds its last whole generation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Live cells lie outside the rule's bounded grid.
    #[error("{count} live {} outside the grid of {rule}", if *count == 1u8.into() { "cell is" } else { "cells are" })]
    #[non_exhaustive]
    OutsideGrid {
        /// How many.
        count: BigUint,
        /// The rule, with its grid.
        rule: String,
    },
    /// The pattern reaches the end of 64-bit coordinates, which only HashLife can pass.
    #[error(
        "the pattern reaches the end of the 64-bit coordinate range; only the hash engine and macrocell files go further"
    )]
    CoordinateRange,
    /// The pattern is past one of the documented size limits.
    #[error("the pattern is too large: {reason}")]
    #[non_exhaustive]
    TooLarge {
        /// Which limit it passes.
        reason: String,
    },
    /// The chosen engine cannot run this rule.
    #[error("{reason}")]
    #[non_exhaustive]
    Unsupported {
        /// Why not, and which engine can.
        reason: String,
    },
    /// The next generation does not fit in the memory allowed.
    #[error("the pattern does not fit in the memory limit of {}", bytesize::ByteSize(*limit as u64))]
    #[non_exhaustive]
    OutOfMemory {
        /// The limit, in bytes.
        limit: usize,
    },
    /// The time of a [`Budget`](crate::analysis::Budget) ran out, or its token was cancelled.
    #[error("the work was cancelled, or ran out of time")]
    Stopped,
}

impl Error {
    pub(crate) fn too_large(reason: impl Into<String>) -> Self {
        Self::TooLarge {
            reason: reason.into(),
        }
    }
}

/// The process is at its limit, or the system has refused it memory.
impl From<AllocError> for Error {
    fn from(_: AllocError) -> Self {
        Self::OutOfMemory {
            limit: memory::limit(),
        }
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
