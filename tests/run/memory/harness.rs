//! Measures the peak memory of a release build, and holds it to the promise in `docs/long-runs.md`.

use std::{
    env,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use crate::{common::Ran, scratch::Scratch};

/// `$SPARSELIFE_BINARY`, or else a release build that is made now. Any other has more code in memory.
static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    if let Some(path) = env::var_os("SPARSELIFE_BINARY") {
        return std::path::absolute(path).unwrap();
    }
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--bin", "sparselife"]);
    assert!(build.status().unwrap().success());
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("../release/sparselife")
});

/// Runs the command after the shell command `setup`, and returns its peak in bytes too. The kernel
/// keeps that figure, so no moment is missed.
#[track_caller]
pub fn measured(here: &Scratch, setup: &str, words: &str) -> (Ran, u64) {
    let _ = std::fs::remove_file(here.path("peak"));
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        &format!(r#"ulimit -t 300; {setup}; exec time -q -f %M -o peak "$@""#),
        "sh",
    ]);
    shell.arg(&*BINARY).args(words.split_whitespace());
    shell
        .current_dir(here.path("."))
        .env("TMPDIR", here.path("."));
    let ran = Ran::from(shell.output().unwrap());
    let peak = here.text("peak").trim().parse::<u64>().unwrap() << 10;
    assert!(
        peak > 1 << 20,
        "{words}: no process is as small as {peak} bytes"
    );
    let is_temporary = |name: &String| name.ends_with(".tmp") || name.ends_with(".lock");
    assert!(
        !here.names(".").iter().any(is_temporary),
        "{words} left a file behind"
    );
    (ran, peak)
}

/// Runs the command under a `--memory` of that many mebibytes, which it must keep to.
#[track_caller]
pub fn within(here: &Scratch, mebibytes: u64, words: &str) -> Ran {
    let (ran, peak) = measured(here, ":", &format!("{words} --memory={mebibytes}M"));
    let promised = (mebibytes.max(10) << 20) * 11 / 10 + (8 << 20);
    assert!(peak <= promised, "{words}: {peak} bytes under {mebibytes}M");
    ran
}

/// The same, for a command that must end with that status. Returns its standard output.
#[track_caller]
pub fn ends(status: i32, here: &Scratch, mebibytes: u64, words: &str) -> String {
    let ran = within(here, mebibytes, words);
    assert_eq!(ran.status, Some(status), "{words}: {}", ran.stderr);
    ran.stdout
}

/// A number below `end` that is random, and the same in every run.
pub fn random(key: impl Hash, end: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish() % end
}

/// The RLE of a square whose cells are in random states below `states`, which is at most 25.
pub fn random_square(side: u32, rule: &str, states: u64) -> String {
    let cell = move |x: u32, y: u32| match (random((x, y), states) as u8, states) {
        (state, 2) => ['b', 'o'][usize::from(state)],
        (0, _) => '.',
        (state, _) => char::from(b'A' + state - 1),
    };
    let rows = (0..side).flat_map(|y| (0..side).map(move |x| cell(x, y)).chain(['$', '\n']));
    format!(
        "x = {side}, y = {side}, rule = {rule}\n{}!",
        String::from_iter(rows)
    )
}
