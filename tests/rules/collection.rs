//! Golly's collection and the files that we write, against `bgolly`.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use sparselife::{
    Pattern,
    format::{Format, ReadOptions, RuleFinder},
};
use tempfile::tempdir;
use zip::ZipArchive;

use crate::{advanced, at_origin, common::golly_patterns, keeping_states};

const GENERATIONS: u64 = 8;

/// The first that opens a file runs it. Only those that write macrocell tell the position.
const ALGORITHMS: [(&str, &str); 6] = [
    ("HashLife", "out.mc"),
    ("QuickLife", "out.rle"),
    ("Generations", "out.mc"),
    ("Larger than Life", "out.rle"),
    ("JvN", "out.mc"),
    ("RuleLoader", "out.mc"),
];

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| !path.ends_with("__MACOSX"));
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// Whether `bgolly`, that many generations after `file`, has the cells and states of `ours`.
fn agrees(file: &Path, rules: &Path, generations: u64, ours: &Pattern) -> bool {
    let folder = tempdir().unwrap();
    let (last, step) = (
        ours.generation().to_string(),
        generations.max(1).to_string(),
    );
    // Range 1 in Larger than Life's notation, and tables of two states, are not for the first two.
    let skipped = if ours.rule().to_string().starts_with(['B', 'M', 'W']) {
        0
    } else {
        2
    };
    let theirs = ALGORITHMS[skipped..].iter().find_map(|&(algorithm, name)| {
        let result = folder.path().join(name);
        let mut bgolly = Command::new("bgolly");
        bgolly.args(["-q", "-q", "-a", algorithm, "-m", &last, "-i", &step]);
        bgolly.arg("-s").arg(rules.join("")).arg("-o").arg(&result);
        let is_done = bgolly.arg(file).output().unwrap().status.success();
        let options = keeping_states().rule(ours.rule().clone());
        is_done.then(|| options.load(result).ok()).flatten()
    });
    theirs.is_some_and(|theirs| {
        let cells = theirs.pattern.with_generation(ours.generation().clone());
        match theirs.format {
            Format::Macrocell if !has_late_position(file) => cells == *ours,
            _ => at_origin(cells) == at_origin(ours.clone()),
        }
    })
}

/// Whether a `#CXRLE` line comes under other comments, where Golly does not look for it.
fn has_late_position(file: &Path) -> bool {
    let text = fs::read(file).unwrap();
    !text.starts_with(b"#CXRLE") && text.windows(7).any(|start| start == b"\n#CXRLE")
}

fn runs_as_in_golly(file: &Path, rules: &Path) -> bool {
    ReadOptions::new()
        .rules(RuleFinder::new().keep_states(true).folder(rules))
        .load(file)
        .is_ok_and(|loaded| {
            let start = loaded.pattern;
            agrees(file, rules, 0, &start)
                && agrees(file, rules, GENERATIONS, &advanced(&start, GENERATIONS))
        })
}

#[test]
#[ignore = "needs bgolly and Golly's patterns, in $GOLLY_PATTERNS or /usr/share/golly/Patterns"]
fn every_pattern_of_gollys_has_its_cells_and_states_before_and_after_a_run() {
    let has_extension =
        |file: &Path, wanted: &str| file.extension().is_some_and(|own| own == wanted);
    let is_pattern = |file: &PathBuf| Format::from_path(file).is_some();
    let supplied = golly_patterns().join("../Rules");
    let (mut compared, mut wrong) = (0, Vec::new());
    for file in files_under(&golly_patterns()) {
        let folder = tempdir().unwrap();
        let (mut members, mut rules) = (vec![file.clone()], supplied.as_path());
        // `bgolly` opens no zip.
        if has_extension(&file, "zip") {
            let mut zip = ZipArchive::new(File::open(&file).unwrap()).unwrap();
            zip.extract(folder.path()).unwrap();
            members = files_under(folder.path());
            if members.iter().any(|member| has_extension(member, "rule")) {
                rules = folder.path();
            }
            let count = members.iter().filter(|member| is_pattern(member)).count();
            if (1..=count).any(|index| keeping_states().index(index).load(&file).is_err()) {
                wrong.push(file);
            }
        }
        for member in members.into_iter().filter(is_pattern) {
            compared += 1;
            if !runs_as_in_golly(&member, rules) {
                wrong.push(member);
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    println!("{compared} patterns agree");
    assert!(compared >= 340, "only {compared} patterns");
}
