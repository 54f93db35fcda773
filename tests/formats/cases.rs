//! Every input in `tests/cases`, against its right reading.

use std::fs;

use serde::Deserialize;
use sparselife::{
    Engine, Pattern,
    format::{self, ReadOptions},
};

use crate::{Trickle, advanced, cells, common::fixture, gzipped, read};

#[derive(Deserialize)]
pub struct Case {
    file: String,
    rule: Option<String>,
    generation: Option<u64>,
    cells: Option<Vec<(i64, i64)>>,
    after: Option<After>,
    error: Option<Refusal>,
    /// Only the shape counts.
    #[serde(default)]
    anywhere: bool,
    #[serde(default)]
    flags: Vec<String>,
}

#[derive(Deserialize)]
struct After {
    generations: u64,
    cells: Vec<(i64, i64)>,
}

#[derive(Deserialize)]
struct Refusal {
    line: Option<u64>,
}

impl Case {
    pub fn bytes(&self) -> Vec<u8> {
        fs::read(fixture("cases").join(&self.file)).unwrap()
    }

    fn pattern(&self) -> Pattern {
        let options = match &self.flags[..] {
            [] => ReadOptions::new(),
            [flag, index] if flag == "--index" => ReadOptions::new().index(index.parse().unwrap()),
            flags => panic!("unknown flags {flags:?}"),
        };
        options
            .load(fixture("cases").join(&self.file))
            .unwrap()
            .pattern
    }

    #[track_caller]
    fn assert_cells(&self, pattern: &Pattern, expected: &[(i64, i64)]) {
        let placed = |cells: &[(i64, i64)]| -> Vec<_> {
            let (left, top) = cells
                .first()
                .copied()
                .filter(|_| self.anywhere)
                .unwrap_or_default();
            cells.iter().map(|(x, y)| (x - left, y - top)).collect()
        };
        assert_eq!(placed(&cells(pattern)), placed(expected), "{}", self.file);
    }
}

fn all() -> Vec<Case> {
    let cases: Vec<Case> =
        serde_json::from_slice(&fs::read(fixture("cases/expected.json")).unwrap()).unwrap();
    assert_eq!(cases.len(), 82);
    cases
}

pub fn valid() -> impl Iterator<Item = Case> {
    all().into_iter().filter(|case| case.error.is_none())
}

#[test]
fn valid_files_give_their_rule_generation_and_cells() {
    for case in valid() {
        let (file, pattern) = (&case.file, case.pattern());
        if let Some(rule) = &case.rule {
            assert_eq!(pattern.rule().to_string(), *rule, "{file}");
        }
        assert_eq!(
            pattern.generation().try_into().ok(),
            case.generation,
            "{file}"
        );
        case.assert_cells(&pattern, case.cells.as_ref().unwrap());
    }
}

#[test]
fn valid_files_advance_to_their_later_cells() {
    for case in valid() {
        let Some(after) = &case.after else { continue };
        for engine in [Engine::Set, Engine::Tiles, Engine::Auto] {
            let later = advanced(&case.pattern(), engine, after.generations);
            case.assert_cells(&later, &after.cells);
        }
    }
}

#[test]
fn gzip_and_slow_pipes_change_nothing() {
    for case in valid() {
        let bytes = case.bytes();
        assert_eq!(format::read(Trickle(&bytes)).unwrap(), read(&bytes));
        if !case.file.ends_with(".gz") {
            assert_eq!(read(gzipped(&bytes)), read(&bytes), "{}", case.file);
        }
    }
}

#[test]
fn bad_files_are_refused_with_their_name_line_and_cause() {
    let causes = [
        ("bad-prose.txt", "not a recognised pattern format"),
        ("bad-zero-bytes.rle", "empty"),
        ("bad-cut-off.rle", "row 3 of 6"),
        ("bad-unknown-rule.rle", "unknown rule 'Marmalade'"),
        (
            "bad-header-word.rle",
            "unexpected text 'soup' in the header",
        ),
        ("bad-pairs-or-grid.txt", "ambiguous"),
        ("bad-b9.rle", "'B39/S23': neighbour count 9"),
        ("bad-count-overflow.rle", "run count is too large"),
        ("bad-truncated-gzip.rle.gz", "gzip data is truncated"),
        ("bad-mc-forward-reference.mc", "node 3 is used before"),
        ("bad-life106-pair.lif", "expected two integers"),
    ];
    for Case { file, error, .. } in all() {
        let Some(Refusal { line }) = error else {
            continue;
        };
        let message = format::load(fixture("cases").join(&file))
            .unwrap_err()
            .to_string();
        let place = line.map_or(format!("{file}:"), |line| format!("{file}:{line}: "));
        let (_, cause) = causes.iter().find(|(name, _)| *name == file).unwrap();
        assert!(
            message.contains(&place) && message.contains(cause),
            "{message}"
        );
    }
}
