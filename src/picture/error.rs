//! Why a picture could not be made.

use std::io;

use num_bigint::BigUint;

use super::viewport::MAX_PIXELS;

/// Why a picture could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The picture would have too many pixels or frames.
    #[error("the picture is too large: {reason}")]
    #[non_exhaustive]
    TooLarge {
        /// Which limit it passes.
        reason: String,
    },
    /// A setting is out of its range.
    #[error("{reason}")]
    #[non_exhaustive]
    Invalid {
        /// Which one, and its range.
        reason: &'static str,
    },
    /// The animation was cancelled before its last frame.
    #[error("the animation was cancelled")]
    Cancelled,
    /// The pattern could not be advanced.
    #[error(transparent)]
    Universe(#[from] crate::Error),
    /// The picture could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// The width and height, if a picture may be that large.
    pub(super) fn check_size(size: [BigUint; 2]) -> Result<[u16; 2], Self> {
        match size.each_ref().map(u16::try_from) {
            [Ok(width), Ok(height)] if u64::from(width) * u64::from(height) <= MAX_PIXELS => {
                Ok([width, height])
            }
            _ => {
                let [width, height] = size.map(|side| match side.bits() {
                    ..=64 => side.to_string(),
                    bits => format!("about 2^{}", bits - 1),
                });
                let reason = format!(
                    "it would be {width} × {height} pixels, and the limits are 65535 a side and 8192 × 8192 in all"
                );
                Err(Self::TooLarge { reason })
            }
        }
    }
}
