//! Conway's Game of Life and its two-state relatives, fast and exact.

pub mod analysis;
mod big;
pub mod board;
mod engine;
mod error;
pub mod format;
mod geometry;
mod interrupt;
mod pattern;
#[cfg(feature = "picture")]
pub mod picture;
mod rule;
pub mod run;
mod universe;

pub use engine::{Engine, Options};
pub use error::Error;
pub use geometry::{Bounds, Cell, Rect};
pub use interrupt::CancelToken;
pub use num_bigint::{BigInt, BigUint};
pub use pattern::{Pattern, Summary};
pub use rule::{ParseRuleError, Rule};
pub use universe::Universe;
