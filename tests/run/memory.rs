//! `--memory` as a limit on the whole process.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    process::Command,
};

use crate::{
    common::{Ran, allowed_bytes},
    scratch::Scratch,
};

/// A directory with random squares of cells: `16.rle` and `3000.rle`.
fn with_soups() -> Scratch {
    let here = Scratch::new();
    for side in [16, 3000] {
        let cell = |x: u32, y: u32| {
            let mut hasher = DefaultHasher::new();
            (x, y).hash(&mut hasher);
            ['b', 'o'][hasher.finish() as usize % 2]
        };
        let rows = (0..side).flat_map(|y| (0..side).map(move |x| cell(x, y)).chain(['$', '\n']));
        let text = format!("x = {side}, y = {side}\n{}!", String::from_iter(rows));
        here.write(&format!("{side}.rle"), &text);
    }
    here
}

/// Runs the command, checks its peak against the limit, and returns its exit status.
#[track_caller]
fn within(here: &Scratch, mebibytes: u64, words: &str) -> i32 {
    let mut time = Command::new("time");
    time.args([
        "-q",
        "-f",
        "%M",
        "-o",
        "peak",
        env!("CARGO_BIN_EXE_sparselife"),
    ]);
    time.args(words.split(' '))
        .arg(format!("--memory={mebibytes}M"));
    let ran = Ran::from(time.current_dir(here.path(".")).output().unwrap());
    let peak = here.text("peak").trim().parse::<u64>().unwrap() << 10;
    assert!(peak <= allowed_bytes(mebibytes), "{words}: {peak} bytes");
    ran.status.unwrap()
}

#[test]
#[ignore = "slow, and needs GNU time"]
fn an_explosion_is_saved_within_the_limit() {
    let here = with_soups();
    for engine in ["tiles", "hash", "auto"] {
        // A checkpoint in mid-run is a documented exception, and a slow machine would reach one.
        let words = format!(
            "run 16.rle --rule B2/S -n 1e6 --engine {engine} --checkpoint {engine}.mc --checkpoint-every 1h -o end.rle"
        );
        assert_eq!(within(&here, 24, &words), 3);
        let end = here.pattern("end.rle");
        assert!(*end.generation() > 500u32.into(), "{engine}");
        assert!(end == here.pattern(&format!("{engine}.mc")), "{engine}");
    }
}

#[test]
#[ignore = "slow, and needs GNU time"]
fn work_that_can_be_streamed_finishes_within_the_limit() {
    let here = with_soups();
    for (mebibytes, words) in [
        (
            20,
            "run 3000.rle -n 8 --until died --checkpoint c.mc -o a.rle",
        ),
        (
            20,
            "run 3000.rle -n 16 --until died --checkpoint c.mc -o a.mc",
        ),
        (6, "convert 3000.rle b.mc"),
        (16, "run gosper-gun -n 3e7 -o a.rle"),
        (16, "render glider --size 8000x8000 -o a.png"),
        (16, "render 3000.rle --cell-size 1 -o a.svg"),
        (20, "render 3000.rle --frames 4 -o a.gif"),
    ] {
        assert_eq!(within(&here, mebibytes, words), 0, "{words}");
    }
    assert!(here.pattern("b.mc") == here.pattern("3000.rle"));
}

#[test]
#[ignore = "slow, and needs GNU time"]
fn a_board_finishes_or_stops_within_the_limit() {
    let here = Scratch::new();
    let row = format!("[{}1]", "0,1,1,".repeat(500));
    here.write("wide.json", &format!("[{}]", vec![row; 1500].join(",")));
    here.write("tall.txt", &"011\n".repeat(1_000_000));
    here.write("ragged.txt", &("O".repeat(5000) + &"\nO".repeat(5000)));
    for (mebibytes, words, status) in [
        (20, "board wide.json -n 3", 0),
        (4, "board wide.json", 3),
        (20, "board wide.json --infinite", 3),
        (20, "board wide.json --engine tiles", 3),
        (40, "board wide.json --engine tiles", 0),
        (20, "board tall.txt", 3),
        (76, "board tall.txt", 0),
        (20, "board ragged.txt", 3),
    ] {
        assert_eq!(within(&here, mebibytes, words), status, "{words}");
    }
}

#[test]
#[ignore = "slow, and needs GNU time"]
fn work_that_cannot_fit_stops_within_the_limit() {
    let here = with_soups();
    for words in [
        "run 3000.rle --until settled",
        "render glider --size 8000x8000 -o a.gif",
    ] {
        assert_eq!(within(&here, 32, words), 3, "{words}");
    }
}
