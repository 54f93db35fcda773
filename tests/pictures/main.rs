//! Pictures are decoded again, and their pixels compared with the cells.

#![cfg(feature = "picture")]

mod animation;
#[cfg(feature = "cli")]
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod decode;
mod still;
#[cfg(all(feature = "cli", unix))]
mod terminal;
mod viewport;

use sparselife::{Bounds, Engine, Options, Pattern, Universe};

fn builtin(name: &str) -> Pattern {
    Pattern::builtin(name).unwrap()
}

/// The pattern that many generations on, by the simplest engine.
fn after(pattern: &Pattern, generations: u64) -> Pattern {
    let mut universe = Universe::with_options(pattern, Options::new().engine(Engine::Set)).unwrap();
    universe.advance(generations).unwrap();
    universe.snapshot()
}

fn region(x: i64, y: i64, width: u64, height: u64) -> Bounds {
    Bounds {
        x: x.into(),
        y: y.into(),
        width: width.into(),
        height: height.into(),
    }
}
