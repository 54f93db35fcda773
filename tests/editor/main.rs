//! The editor's core, with no screen. The page and its server are tested in `web/tests`.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod drawing;
mod editing;
mod history;
mod playing;

use sparselife::{
    Bounds, CancelToken, Cell, Engine, Options, Pattern, Rule, Universe,
    editor::{Command, Document, text},
};

const GLIDER: &str = "bo$2bo$3o!";

fn document(pattern: &str) -> Document {
    Document::new(pattern.parse().unwrap(), Options::new().threads(1))
}

fn rule(text: &str) -> Rule {
    Rule::parse_keeping_states(text).unwrap()
}

fn region(text: &str) -> Bounds {
    text::region(text).unwrap()
}

fn apply(document: &mut Document, commands: impl IntoIterator<Item = Command>) {
    for command in commands {
        document.apply(command, &CancelToken::new()).unwrap();
    }
}

fn draw(cells: &[(i64, i64)], state: u8) -> Command {
    Command::Draw {
        x: 0.into(),
        y: 0.into(),
        cells: cells.iter().map(|&cell| cell.into()).collect(),
        state,
        continues: false,
    }
}

fn cells(document: &Document) -> Vec<(i64, i64)> {
    let cells = document.pattern().cells().unwrap();
    cells.into_iter().map(Cell::into).collect()
}

/// By the set engine.
fn later(pattern: &Pattern, generations: u64) -> Pattern {
    let mut universe = Universe::with_options(pattern, Options::new().engine(Engine::Set)).unwrap();
    universe.advance(generations).unwrap();
    universe.snapshot()
}
