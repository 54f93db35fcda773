//! Rules with more states or a longer range, and rule files.

mod alternating;
mod analysis;
#[cfg(feature = "cli")]
mod cases;
mod checkpoints;
mod collection;
#[cfg(feature = "picture")]
mod colours;
#[path = "../common/mod.rs"]
mod common;
mod files;
mod finding;
mod golly;
mod large_tables;
mod names;
mod notations;
mod overlays;
mod patterns;
mod rules_table;
mod saving;
mod triangles;
mod weights;

use sparselife::{
    Pattern, Rule, Universe,
    format::{ReadOptions, RuleFinder},
};

/// A wire that burns: state 2 spreads along state 1.
const FUSE: &str =
    "@RULE Fuse\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:reflect\n1,2,1,2\n";

fn keeping_states() -> ReadOptions {
    ReadOptions::new().rules(RuleFinder::new().keep_states(true))
}

/// Each format gives the pattern back whole, or says that it cannot.
fn assert_saved_or_warned(pattern: &Pattern) {
    use sparselife::format::{Format::*, Warning, write};
    for format in [Rle, Macrocell, Json, MCell, Life105, Life106, Plaintext] {
        let mut file = Vec::new();
        let warnings = write(pattern, format, &mut file).unwrap();
        let back = ReadOptions::new().read(&file[..]).unwrap().pattern;
        let is_lossy = warnings.iter().any(|it| matches!(it, Warning::Lost { .. }));
        assert_eq!(back != *pattern, is_lossy, "{format}: {pattern}");
        assert!(!is_lossy || ![Rle, Macrocell, Json].contains(&format));
        assert!(back.rule() == pattern.rule() || [Life106, Plaintext].contains(&format));
    }
}

fn at_origin(pattern: Pattern) -> Pattern {
    match pattern.bounds() {
        Some(bounds) => pattern.shifted(-bounds.x, -bounds.y),
        None => pattern,
    }
}

fn advanced(pattern: &Pattern, generations: u64) -> Pattern {
    let mut universe = Universe::new(pattern).unwrap();
    universe.advance(generations).unwrap();
    universe.snapshot()
}

/// The pattern that a multi-state RLE body draws from the origin, decoded without the library.
fn pattern(rule: Rule, body: &str) -> Pattern {
    let (mut cells, mut x, mut y, mut count, mut base) = (Vec::new(), 0, 0, 0, 1);
    for byte in body.bytes().take_while(|&byte| byte != b'!') {
        let state = match byte {
            b'0'..=b'9' => {
                count = 10 * count + i64::from(byte - b'0');
                continue;
            }
            b'p'..=b'y' => {
                base = 25 + 24 * (byte - b'p');
                continue;
            }
            b'$' => {
                (x, y, count) = (0, y + count.max(1), 0);
                continue;
            }
            b'A'..=b'X' => base + (byte - b'A'),
            b'.' | b'b' => 0,
            b'o' => 1,
            _ => continue,
        };
        cells.extend((x..x + count.max(1)).map(|x| ((x, y), state)));
        (x, count, base) = (x + count.max(1), 0, 1);
    }
    Pattern::new().with_rule(rule).with_cell_states(cells)
}
