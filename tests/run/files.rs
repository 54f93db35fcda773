//! One file under two names.

use std::{fs, os::unix::fs::symlink};

use crate::{common::Ran, scratch::Scratch};

#[test]
fn no_output_reaches_the_checkpoint_by_another_path() {
    for exists in [false, true] {
        let here = Scratch::new();
        fs::create_dir(here.path("d")).unwrap();
        symlink("d", here.path("alias")).unwrap();
        symlink("d/8.mc", here.path("soft.csv")).unwrap();
        symlink("soft.csv", here.path("soft.svg")).unwrap();
        let mut outputs = vec![
            "-o ./d/8.mc",
            "-o d/../d/8.mc",
            "-o alias/8.mc",
            "-o soft.csv --format rle",
            "--series soft.csv",
            "--plot soft.svg",
            "--every 4 -o d/{generation}.mc",
            "--every 4 -o new/../alias/{generation}.mc",
        ];
        if exists {
            here.report("glider -n 2 --checkpoint d/8.mc");
            fs::hard_link(here.path("d/8.mc"), here.path("hard.csv")).unwrap();
            outputs.push("--series hard.csv");
        }
        let before = fs::read(here.path("d/8.mc")).ok();
        for output in outputs {
            let error = here
                .run(&format!("glider -n 20 --checkpoint d/8.mc {output}"))
                .failure(2);
            assert!(error.contains("cannot both be"), "{output}: {error}");
            assert_eq!(fs::read(here.path("d/8.mc")).ok(), before, "{output}");
        }
    }
}

#[test]
fn a_frame_that_is_a_link_to_the_checkpoint_is_refused_in_its_turn() {
    let here = Scratch::new();
    symlink("c.mc", here.path("8.mc")).unwrap();
    let words = "glider -n 20 --every 4 -o {generation}.mc --checkpoint c.mc --checkpoint-every 0s";
    assert!(here.run(words).stderr.contains("cannot both be"));
    fs::remove_file(here.path("8.mc")).unwrap();
    here.report(words);
    assert_eq!(*here.pattern("8.mc").generation(), 8u8.into());
}

#[test]
fn standard_output_may_not_be_the_checkpoint_but_may_be_discarded() {
    let here = Scratch::new();
    here.report("glider -n 2 --checkpoint c.mc");
    let run = |setup, words| Ran::from(here.command(Some(setup), words).output().unwrap());
    run("exec >>c.mc", "glider -n 9 --checkpoint c.mc --series -").failure(2);
    run(
        "exec >/dev/null",
        "glider -n 9 --checkpoint c.mc --series - -o /dev/null",
    )
    .success();
}
