//! Nothing in a path, an argument or a comment can drive the terminal.

use std::process::Command;

use crate::{common::Ran, scratch::Scratch};

/// An escape sequence, a bell, an 8-bit escape, and three kinds of bidirectional control.
const RAW: &str = "\x1b]0;a\x07\u{9b}2J\u{202e}\u{2066}\u{200f}";

#[test]
fn no_command_prints_a_control_from_a_path_an_argument_or_a_comment() {
    let here = Scratch::new();
    let file = format!("#N {RAW}\n#C {RAW}\nx = 3, y = 1\n3o!\n");
    here.write(&format!("{RAW}.rle"), &file);
    here.write(&format!("{RAW}.mc"), "no checkpoint");
    for words in [
        "info %.rle",
        "info %.rle --json",
        "info %/absent",
        "info glider --rule %",
        "info glider --rule-dir %",
        "info glider --%",
        "%",
        "convert %.rle -",
        "convert %.rle - --format json",
        "convert glider %/a.rle",
        "convert glider %.txt",
        "run glider -n %",
        "run glider --checkpoint %.mc",
        "run glider --series %/a.csv",
        "run glider --plot %/a.png",
        "run glider -o %.json --series %.json",
        "render glider -o %.png",
        "analyze %.rle %.rle",
        "analyze %.rle %.rle --json",
        "compose %.rle@0,0 %.rle@0,0",
        "census --seed % --soups 1",
        "census --seed % --soups 1 --json",
        "census --seed a --soups 1 --checkpoint %.mc",
        "board %",
        "man %.mc/a",
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparselife"));
        command.args(words.split(' ').map(|word| word.replace('%', RAW)));
        // As on a terminal, where clap passes escapes on.
        command
            .current_dir(here.path("."))
            .env("CLICOLOR_FORCE", "1");
        let ran = Ran::from(command.output().unwrap());
        let printed = format!("{}{}", ran.stdout, ran.stderr);
        let is_raw = |c: char| RAW.contains(c) && !c.is_ascii_graphic();
        assert!(
            printed.contains("202e") && !printed.contains(is_raw),
            "{words}: {printed:?}"
        );
        if words.ends_with("json") && ran.status == Some(0) {
            let first = ran.stdout.lines().next().unwrap();
            let report: serde_json::Value = serde_json::from_str(first).unwrap();
            assert!(report.to_string().contains('\u{202e}'), "{words}");
        }
    }
}
