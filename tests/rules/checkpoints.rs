//! Checkpoints under rules with more states.

use std::fs;

use sparselife::{
    Pattern, Rule,
    format::read_rule,
    run::{Checkpoint, CheckpointError},
};
use tempfile::tempdir;

use crate::{FUSE, advanced, common::fixture, pattern};

fn wire(rule_file: &str, body: &str) -> Pattern {
    pattern(read_rule(rule_file.as_bytes()).unwrap(), body)
}

#[test]
fn a_checkpoint_keeps_states_and_tells_patterns_by_them() {
    let history = Rule::parse_keeping_states("LifeHistory").unwrap();
    for start in [pattern(history, "B4A!"), wire(FUSE, "B4A!")] {
        for name in ["run.mc", "run.rle"] {
            let folder = tempdir().unwrap();
            let path = folder.path().join(name);
            let (checkpoint, later) = (Checkpoint::new(&path, &start), advanced(&start, 2));
            checkpoint.save(&later, "").unwrap();
            assert_eq!(checkpoint.load().unwrap().unwrap().pattern, later);
            let other = Checkpoint::new(&path, &pattern(start.rule().clone(), "4AB!")).load();
            assert!(
                matches!(other, Err(CheckpointError::OtherPattern)),
                "{other:?}"
            );
        }
    }
}

#[test]
fn the_stored_checkpoint_resumes_until_its_rule_file_changes() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("run.mc");
    fs::copy(fixture("samples/checkpoint-v1-table.mc"), &path).unwrap();
    let load = |rule_file: &str| Checkpoint::new(&path, &wire(rule_file, "B4A!")).load();

    let burnt = wire(FUSE, "3B2A!").with_generation(2u8.into());
    assert_eq!(load(FUSE).unwrap().unwrap().pattern, burnt);
    assert!(load(&format!("{FUSE}# A comment\n@COLORS\n1 9 9 9\n")).is_ok());
    let changed = load(&format!("{FUSE}2,2,2,0\n"));
    assert!(
        matches!(changed, Err(CheckpointError::RuleChanged(_))),
        "{changed:?}"
    );
    let renamed = load(&FUSE.replace("Fuse", "Wick"));
    assert!(
        matches!(renamed, Err(CheckpointError::OtherRule(_))),
        "{renamed:?}"
    );
}
