//! Pattern files, rule strings and patterns as values.

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod builtin;
mod cases;
#[cfg(feature = "cli")]
mod commands;
mod corpus;
mod golly;
mod large;
#[cfg(feature = "cli")]
mod misreads;
mod pasted;
mod reading;
mod resaved;
mod reshaping;
mod resolving;
mod round_trip;
mod rules;
mod saving;
mod words;

use std::io::{self, Read, Write};

use flate2::{Compression, write::GzEncoder};
use sparselife::{
    Engine, Options, Pattern, Universe,
    format::{self, Format, Loaded},
};

const WRITABLE: [Format; 6] = [
    Format::Rle,
    Format::Plaintext,
    Format::Life105,
    Format::Life106,
    Format::Macrocell,
    Format::Json,
];

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Loaded {
    format::read(bytes.as_ref()).unwrap()
}

#[track_caller]
fn written(pattern: &Pattern, format: Format) -> String {
    let mut text = Vec::new();
    format::write(pattern, format, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[track_caller]
fn cells(pattern: &Pattern) -> Vec<(i64, i64)> {
    let cells = pattern.cells().unwrap();
    cells.into_iter().map(Into::into).collect()
}

#[track_caller]
fn advanced(pattern: &Pattern, engine: Engine, generations: u64) -> Pattern {
    let mut universe = Universe::with_options(pattern, Options::new().engine(engine)).unwrap();
    universe.advance(generations).unwrap();
    universe.snapshot()
}

fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(bytes.as_ref()).unwrap();
    gzip.finish().unwrap()
}

/// The same cells as a quadtree, which alone can go past 64 bits and back.
fn as_tree(pattern: Pattern) -> Pattern {
    pattern.shifted(1i128 << 70, 0).shifted(-1i128 << 70, 0)
}

/// A macrocell file of a solid square of side 2^`level`.
fn solid_square(level: u32) -> String {
    let node = |level| format!("{level}{}\n", format!(" {}", level - 3).repeat(4));
    let nodes: String = (4..=level).map(node).collect();
    format!("[M2]\n{}\n{nodes}", "********$".repeat(8))
}

/// A slow pipe: it gives one byte at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(1).read(into)
    }
}
