//! The checkpoint format.

use std::{fs, process::Command};

use sparselife::{
    Pattern, Universe,
    format::{self, Format},
    run::{Checkpoint, CheckpointError},
};

use crate::common::fixture;

const SAMPLES: [&str; 2] = ["samples/checkpoint-v1.mc", "samples/checkpoint-v1.rle"];

fn r_pentomino() -> Pattern {
    Pattern::builtin("r-pentomino").unwrap()
}

fn advanced(pattern: &Pattern, generation: u32) -> Pattern {
    let mut universe = Universe::new(pattern).unwrap();
    universe.advance_to(&generation.into()).unwrap();
    universe.snapshot()
}

#[test]
fn version_1_checkpoints_resume() {
    for sample in SAMPLES {
        let saved = Checkpoint::new(fixture(sample), &r_pentomino()).load();
        let pattern = saved.unwrap().unwrap().pattern;
        assert_eq!(*pattern.generation(), 100u8.into());
        assert_eq!(advanced(&pattern, 1103).population(), 116u8.into());
    }
}

#[test]
fn every_kind_of_checkpoint_gives_back_its_pattern_comments_and_note() {
    let directory = tempfile::tempdir().unwrap();
    let start = r_pentomino().with_comments(["sparselife checkpoint 1 of an earlier run"]);
    let later = advanced(&start, 300);
    for name in ["a.mc", "a.rle", "a.mc.gz", "a.rle.gz", "a"] {
        let checkpoint = Checkpoint::new(directory.path().join(name), &start);
        assert_eq!(checkpoint.load().unwrap(), None);
        checkpoint.save(&later, "a note").unwrap();
        let saved = checkpoint.load().unwrap().unwrap();
        assert_eq!((&saved.pattern, &*saved.note), (&later, "a note"));
        assert_eq!(saved.pattern.comments(), start.comments());
        assert_eq!(format::load(checkpoint.path()).unwrap().pattern, later);
    }
}

#[test]
fn a_checkpoint_cut_off_or_changed_at_any_byte_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let checkpoint = Checkpoint::new(file.path(), &r_pentomino());
    for sample in SAMPLES {
        let whole = fs::read(fixture(sample)).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&whole[..at], &changed] {
                fs::write(&file, damaged).unwrap();
                let loaded = checkpoint.load();
                assert!(
                    matches!(loaded, Err(CheckpointError::Damaged)),
                    "{sample}, byte {at}: {loaded:?}"
                );
            }
        }
    }
}

#[test]
fn a_run_is_known_by_its_cells_place_generation_and_rule() {
    let load = |start: Pattern| Checkpoint::new(fixture(SAMPLES[0]), &start).load();
    let mut as_tree = Vec::new();
    format::write(&r_pentomino(), Format::Macrocell, &mut as_tree).unwrap();
    assert!(
        load(
            format::read(&*as_tree)
                .unwrap()
                .pattern
                .with_name("renamed")
        )
        .is_ok()
    );
    for other in [
        r_pentomino().shifted(1, 0),
        r_pentomino().reflected_left_right().shifted(2, 0),
        r_pentomino().with_generation(1u8.into()),
        Pattern::new(),
    ] {
        assert!(matches!(load(other), Err(CheckpointError::OtherPattern)));
    }
    let high_life = r_pentomino().with_rule("B36/S23".parse().unwrap());
    assert!(matches!(
        load(high_life),
        Err(CheckpointError::OtherRule(_))
    ));
}

#[test]
fn a_newer_version_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "#C sparselife checkpoint 2\nx = 1, y = 1\no!\n").unwrap();
    let loaded = Checkpoint::new(file.path(), &r_pentomino()).load();
    assert!(matches!(loaded, Err(CheckpointError::NewerVersion(2))));
}

#[test]
fn a_pattern_that_outgrows_rle_is_kept_as_macrocell() {
    let directory = tempfile::tempdir().unwrap();
    let checkpoint = Checkpoint::new(directory.path().join("wide.rle"), &r_pentomino());
    let wide = r_pentomino().shifted(1u128 << 100, 0).union(&r_pentomino());
    checkpoint.save(&wide, "").unwrap();
    assert_eq!(checkpoint.load().unwrap().unwrap().pattern, wide);
}

#[test]
#[ignore = "needs bgolly"]
fn golly_continues_a_checkpoint() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["a.mc", "a.rle", "a.mc.gz", "a.rle.gz"] {
        let checkpoint = Checkpoint::new(directory.path().join(name), &r_pentomino());
        checkpoint
            .save(&advanced(&r_pentomino(), 1000), &"a note ".repeat(30_000))
            .unwrap();
        let mut bgolly = Command::new("bgolly");
        let ran = bgolly
            .args(["-h", "-m", "1103", "-i", "103"])
            .arg(checkpoint.path());
        let printed = String::from_utf8(ran.output().unwrap().stdout).unwrap();
        assert_eq!(printed.lines().last(), Some("1,103: 116"), "{name}");
    }
}

#[test]
fn a_long_note_comes_back_whole_from_short_lines() {
    let directory = tempfile::tempdir().unwrap();
    let note = "é | a long  note ".repeat(2000);
    for name in ["a.mc", "a.rle"] {
        let checkpoint = Checkpoint::new(directory.path().join(name), &r_pentomino());
        checkpoint
            .save(&advanced(&r_pentomino(), 9), &note)
            .unwrap();
        assert_eq!(checkpoint.load().unwrap().unwrap().note, note);
        let text = fs::read_to_string(checkpoint.path()).unwrap();
        assert!(text.lines().all(|line| line.len() < 2000));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_failure_to_read_is_not_damage() {
    // It opens as an ordinary file, and reading its start fails with EIO.
    let loaded = Checkpoint::new("/proc/self/mem", &r_pentomino()).load();
    assert!(matches!(loaded, Err(CheckpointError::Io(_))), "{loaded:?}");
}
