//! Every input in `tests/cases`, against its right reading.

use std::fs;

use serde::Deserialize;
use sparselife::{Engine, format};

use crate::{Trickle, advanced, cells, common::fixture, gzipped, read};

#[derive(Deserialize)]
pub struct Case {
    file: String,
    rule: Option<String>,
    generation: Option<u64>,
    cells: Option<Vec<(i64, i64)>>,
    after: Option<After>,
    error: Option<Refusal>,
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
}

fn all() -> Vec<Case> {
    let cases: Vec<Case> =
        serde_json::from_slice(&fs::read(fixture("cases/expected.json")).unwrap()).unwrap();
    assert_eq!(cases.len(), 53);
    cases
}

pub fn valid() -> impl Iterator<Item = Case> {
    all().into_iter().filter(|case| case.error.is_none())
}

#[test]
fn valid_files_give_their_rule_generation_and_cells() {
    for case in valid() {
        let (file, pattern) = (&case.file, read(case.bytes()).pattern);
        assert_eq!(Some(pattern.rule().to_string()), case.rule, "{file}");
        assert_eq!(
            pattern.generation().try_into().ok(),
            case.generation,
            "{file}"
        );
        assert_eq!(Some(cells(&pattern)), case.cells, "{file}");
    }
}

#[test]
fn valid_files_advance_to_their_later_cells() {
    for case in valid() {
        let Some(after) = &case.after else { continue };
        for engine in [Engine::Set, Engine::Tiles, Engine::Auto] {
            let later = advanced(&read(case.bytes()).pattern, engine, after.generations);
            assert_eq!(cells(&later), after.cells, "{} on {engine:?}", case.file);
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
