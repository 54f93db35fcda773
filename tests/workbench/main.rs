//! Machines, figures, objects, finding and composing, in the library and at the command line.

#[cfg(feature = "cli")]
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod compose;
mod figures;
mod find;
mod library;
mod machines;
#[cfg(feature = "cli")]
mod notes;
mod objects;
#[cfg(all(feature = "cli", unix))]
mod page;
mod stream;

use std::{collections::BTreeSet, ops::Range};

use proptest::prelude::*;
use sparselife::{Cell, Engine, Options, Pattern, Universe, analysis::Transform};

use self::common::shorthand::{builtin, fate, rle, under, untimed};

type Cells = BTreeSet<Cell>;

fn after_in(engine: Engine, pattern: &Pattern, generations: u64) -> Pattern {
    let mut universe = Universe::with_options(pattern, Options::new().engine(engine)).unwrap();
    universe.advance(generations).unwrap();
    universe.snapshot()
}

/// The pattern that many generations on, by the simplest engine.
fn after(pattern: &Pattern, generations: u64) -> Pattern {
    after_in(Engine::Set, pattern, generations)
}

fn cells(pattern: &Pattern) -> Cells {
    pattern.cells().unwrap().into_iter().collect()
}

/// The cells with the corner of their bounding box at (x, y).
fn at(cells: &Cells, x: i64, y: i64) -> Cells {
    let left = cells.iter().map(|cell| cell.x).min().unwrap_or(0);
    let top = cells.iter().map(|cell| cell.y).min().unwrap_or(0);
    let moved = |cell: &Cell| Cell::new(cell.x - left + x, cell.y - top + y);
    cells.iter().map(moved).collect()
}

/// What each transform's name means, written out.
fn turned(cells: &Cells, transform: Transform) -> Cells {
    let image = |&Cell { x, y }: &Cell| match transform.name() {
        "identity" => (x, y),
        "cw" => (-y, x),
        "half" => (-x, -y),
        "ccw" => (y, -x),
        "flip-x" => (-x, y),
        "flip-y" => (x, -y),
        "swap-xy" => (y, x),
        "swap-xy-flip" => (-y, -x),
        other => panic!("{other}"),
    };
    cells.iter().map(image).map(Cell::from).collect()
}

fn transform() -> impl Strategy<Value = Transform> {
    prop::sample::select(&Transform::ALL[..])
}

/// Some cells in a square of that side.
fn scatter(side: i64, count: Range<usize>) -> impl Strategy<Value = Pattern> {
    prop::collection::vec((0..side, 0..side), count).prop_map(Pattern::from_iter)
}
