//! Every case in `tests/cases/misreads.json`, through the command line.

use std::{collections::BTreeMap, fs};

use serde::Deserialize;
use tempfile::tempdir;

use crate::common::{Ran, fixture, sparselife};

#[derive(Deserialize)]
struct Case {
    name: String,
    files: BTreeMap<String, String>,
    #[serde(default)]
    flags: Vec<String>,
    #[serde(default)]
    generations: u64,
    /// The RLE data of the result, wherever it lies.
    after: Option<String>,
    /// What a refusal must name.
    error: Option<String>,
    #[serde(default)]
    may_refuse: bool,
}

/// Whether the case gives its result or its refusal.
fn passes(case: &Case) -> Result<(), Ran> {
    let folder = tempdir().unwrap();
    for (name, text) in &case.files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let file = case
        .files
        .keys()
        .find(|name| name.starts_with("p."))
        .unwrap();
    let mut command = sparselife();
    command
        .current_dir(&folder)
        .args(["run", file, "-o", "-", "-n"]);
    command.arg(case.generations.to_string()).args(&case.flags);
    let ran = Ran::from(command.output().unwrap());
    let is_right = match (ran.status, &case.after, &case.error) {
        (Some(0), Some(after), _) => {
            let lines = ran
                .stdout
                .lines()
                .skip_while(|line| !line.starts_with("x ="));
            let data: String = lines.skip(1).collect();
            data.split_inclusive('!').next() == Some(after)
        }
        (Some(1), _, Some(cause)) => ran.stderr.contains(file) && ran.stderr.contains(cause),
        (Some(1), ..) => case.may_refuse && ran.stderr.contains(&format!("{file}:")),
        _ => false,
    };
    is_right.then_some(()).ok_or(ran)
}

#[test]
fn every_misread_is_now_read_rightly_or_refused() {
    let cases = fs::read(fixture("cases/misreads.json")).unwrap();
    let cases: Vec<Case> = serde_json::from_slice(&cases).unwrap();
    assert_eq!(cases.len(), 18);
    let failures = cases
        .iter()
        .filter_map(|case| Some((&case.name, passes(case).err()?)));
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{failures:#?}");
}
