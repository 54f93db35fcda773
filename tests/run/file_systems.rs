//! Saving where a file cannot be synced or replaced. The faults are injected into system calls.

use std::process::Command;

use crate::{common::Ran, scratch::Scratch};

const BLINKER: &str = "#CXRLE Pos=0,0 Gen=2\nx = 3, y = 1, rule = B3/S23\n3o!\n";
const RENAMES: &str = "?rename,?renameat,?renameat2";

fn run_with_faults(here: &Scratch, faults: &[&str], words: &str) -> Ran {
    let mut strace = Command::new("strace");
    strace
        .args(["-f", "-o", "/dev/null"])
        .current_dir(here.path("."));
    strace.args(faults.iter().map(|fault| format!("--inject={fault}")));
    strace.args([env!("CARGO_BIN_EXE_sparselife"), "run", "3o!", "-n", "2"]);
    strace.args(words.split(' ')).env("TMPDIR", here.path("."));
    strace.output().unwrap().into()
}

#[test]
#[ignore = "needs strace"]
fn a_file_system_that_cannot_sync_takes_results_checkpoints_and_series() {
    for error in ["EOPNOTSUPP", "EINVAL", "ENOSYS", "ENOTTY"] {
        let (here, fault) = (Scratch::new(), format!("fsync,fdatasync:error={error}"));
        let words = "-o end.rle --checkpoint run.mc --series rows.csv";
        let ran = run_with_faults(&here, &[&fault], words);
        assert_eq!((ran.status, &*ran.stderr), (Some(0), ""), "{error}");
        assert_eq!(here.names("."), ["end.rle", "rows.csv", "run.mc"]);
        assert_eq!(here.pattern("end.rle"), BLINKER.parse().unwrap());
    }
}

#[test]
#[ignore = "needs strace"]
fn a_sync_that_fails_leaves_the_old_file() {
    let here = Scratch::new();
    here.write("end.rle", "old");
    run_with_faults(&here, &["fsync:error=EIO"], "-o end.rle").failure(1);
    assert_eq!(here.text("end.rle"), "old");
}

#[test]
#[ignore = "needs strace"]
fn a_file_that_cannot_be_replaced_is_written_over() {
    for (error, old) in [
        ("EBUSY", "short"),
        ("EXDEV", ""),
        ("EPERM", &"long".repeat(99)),
    ] {
        let here = Scratch::new();
        here.write("end.rle", old);
        run_with_faults(&here, &[&format!("{RENAMES}:error={error}")], "-o end.rle").success();
        assert_eq!(here.pattern("end.rle"), BLINKER.parse().unwrap());
        assert!(here.text("end.rle").ends_with("3o!\n"));
        assert_eq!(here.names("."), ["end.rle"]);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_full_disk_leaves_such_a_file_as_it_was() {
    let here = Scratch::new();
    here.write("end.rle", "old");
    // The first sync is of the temporary file.
    let faults = [
        &format!("{RENAMES}:error=EBUSY"),
        "fsync:error=ENOSPC:when=2",
    ];
    run_with_faults(&here, &faults, "-o end.rle").failure(1);
    assert_eq!(here.text("end.rle"), "old");
}
