//! Conway's Game of Life and its relatives, fast and exact.
//!
//! A **bounded board** of 0s and 1s is stepped in place, with nothing alive outside it:
//!
//! ```
//! let mut board = vec![vec![0, 1, 0], vec![0, 1, 0], vec![0, 1, 0]];
//! sparselife::board::step(&mut board)?;
//! assert_eq!(board, [[0, 0, 0], [1, 1, 1], [0, 0, 0]]);
//! # Ok::<(), sparselife::board::Error>(())
//! ```
//!
//! The **infinite plane** is a [`Universe`]. It starts from a [`Pattern`], which is a plain value:
//! live cells, a [`Rule`] and a generation number. x grows to the right and y downwards.
//!
//! ```
//! use sparselife::{Cell, Pattern, Rect, Universe};
//!
//! let glider: Pattern = "x = 3, y = 3\nbo$2bo$3o!".parse()?;
//! let mut universe = Universe::new(&glider)?;
//! universe.advance(400)?;
//! assert_eq!(universe.population(), 5u32.into());
//! assert_eq!(universe.cells_in(Rect::new(100, 100, 3, 1))?, [Cell::new(101, 100)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Generations, populations and [`Bounds`] are big integers, since HashLife reaches generation
//! 10^100 at once. A universe picks its own [`Engine`] unless [`Options`] name one.
//!
//! | Module | Job |
//! |---|---|
//! | [`board`] | The bounded board, and its adapter to the plane |
//! | [`format`](mod@format) | Loading and saving pattern files |
//! | [`run`] | Long runs: limits, stop conditions, samples and checkpoints |
//! | [`analysis`] | A pattern's fate and its objects; finding and composing patterns |
//! | [`census`] | Random soups, and the objects that they leave |
//! | [`library`] | The patterns that have names |
//! | `picture` | PNG, SVG and GIF, with the `picture` feature |
//!
//! Of the default features, `cli` builds the command line, and `jit` generates machine code for rules
//! other than Life. The vector engines are over a hundred times
//! slower unoptimised, so a program that uses the library will want:
//!
//! ```toml
//! [dependencies]
//! sparselife = { version = "0.1", default-features = false, features = ["jit"] }
//!
//! [profile.dev.package.sparselife]
//! opt-level = 2
//! ```

pub mod analysis;
mod base;
pub mod board;
pub mod census;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod editor;
mod engine;
pub mod format;
mod kernel;
pub mod library;
mod pattern;
#[cfg(feature = "picture")]
pub mod picture;
mod resolve;
mod rule;
pub mod run;
#[doc(hidden)]
pub mod sys;
mod universe;

pub use base::{
    count::{ParseCountError, parse_count},
    error::Error,
    geometry::{Bounds, Cell, Rect},
    interrupt::CancelToken,
};
pub use engine::{Engine, Options};
pub use kernel::vector_level;
pub use num_bigint::{BigInt, BigUint};
pub use pattern::{Pattern, Summary};
pub use resolve::{Resolved, resolve, resolve_all};
pub use rule::{ParseRuleError, Rule};
pub use universe::Universe;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
