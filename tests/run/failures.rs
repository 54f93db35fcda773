//! Whichever write fails, resuming gives the files of an unbroken run.

use std::{collections::BTreeMap, fs, process::Command};

use crate::{common::Ran, scratch::Scratch};

const WORDS: &str = "r-pentomino -n 10 --every 4 --engine set -o frames/{generation}.rle \
    --series s.csv --plot p.svg --checkpoint c.mc --checkpoint-every 0s --quiet";

/// Every file that the run left, but for the results that it rescued.
fn files(here: &Scratch) -> BTreeMap<String, String> {
    let frames = here
        .names("frames")
        .into_iter()
        .map(|name| format!("frames/{name}"));
    let names = here.names(".").into_iter().chain(frames);
    let names = names.filter(|name| name != "frames" && !name.starts_with("rescued-"));
    names.map(|name| (name.clone(), here.text(&name))).collect()
}

fn unbroken() -> BTreeMap<String, String> {
    let here = Scratch::new();
    here.run(WORDS).success();
    files(&here)
}

/// Runs with a fault injected into system calls, and says whether it came to that.
fn run_with_fault(here: &Scratch, options: &[&str]) -> (Ran, bool) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut strace = Command::new("strace");
    strace.arg("-o").arg(log.path()).args(options);
    strace
        .args([env!("CARGO_BIN_EXE_sparselife"), "run"])
        .args(WORDS.split_whitespace());
    strace
        .current_dir(here.path("."))
        .env("TMPDIR", here.path("."));
    let ran = strace.output().unwrap().into();
    (ran, fs::read_to_string(log).unwrap().contains("(INJECTED)"))
}

#[test]
fn a_frame_that_could_not_be_written_is_written_on_resuming() {
    let expected = unbroken();
    for frame in [0, 4, 8, 10] {
        let here = Scratch::new();
        let obstacle = here.path(&format!("frames/{frame}.rle"));
        fs::create_dir_all(&obstacle).unwrap();
        here.run(WORDS).failure(1);
        fs::remove_dir(obstacle).unwrap();
        here.run(WORDS).success();
        assert_eq!(files(&here), expected, "frame {frame}");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_full_disk_at_any_system_call_loses_nothing() {
    let expected = unbroken();
    for calls in ["write", "fsync", "ftruncate", "/^rename", "/^mkdir"] {
        // The disk is cleared at once, or stays full.
        for lasting in ["", "+"] {
            for nth in 1.. {
                let here = Scratch::new();
                let fault = format!("inject={calls}:error=ENOSPC:when={nth}{lasting}");
                let (ran, was_injected) = run_with_fault(&here, &["-e", &fault]);
                if !was_injected {
                    assert!(nth > 1, "{fault}: {ran:?}");
                    break;
                }
                if ran.status == Some(0) {
                    // Only the checkpoint may fall behind in a run that reports success.
                    let mut written = files(&here);
                    written.insert("c.mc".into(), expected["c.mc"].clone());
                    assert_eq!(written, expected, "{fault}");
                } else {
                    assert_eq!(ran.status, Some(1), "{fault}: {ran:?}");
                }
                here.run(WORDS).success();
                assert_eq!(files(&here), expected, "{fault}");
            }
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_checkpoint_that_cannot_be_read_is_not_called_damaged() {
    let here = Scratch::new();
    here.run(WORDS).success();
    let checkpoint = here.path("c.mc").display().to_string();
    let (ran, _) = run_with_fault(&here, &["-P", &checkpoint, "-e", "inject=read:error=EIO"]);
    let error = ran.failure(1);
    assert!(
        error.contains("Input/output error") && !error.contains("remove"),
        "{error}"
    );
}
