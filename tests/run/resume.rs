//! `--checkpoint`: runs that are repeated, extended and refused.

use std::fs;

use crate::{common::fixture, scratch::Scratch};

const SAVING: &str = "--checkpoint c.mc --series s.csv --every 25 -o end.rle";

/// Checks the series and the result against those of one run of `words`.
#[track_caller]
fn assert_unbroken(here: &Scratch, words: &str) {
    here.report(&format!(
        "{words} --series unbroken.csv --every 25 -o unbroken.rle"
    ));
    assert_eq!(here.text("s.csv"), here.text("unbroken.csv"));
    assert_eq!(here.text("end.rle"), here.text("unbroken.rle"));
}

#[test]
fn a_larger_n_extends_a_run_and_the_same_n_changes_nothing() {
    let here = Scratch::new();
    for (n, engine) in [
        (0, "auto"),
        (60, "set"),
        (60, "hash"),
        (100, "hash"),
        (100, "set"),
        (333, "tiles"),
    ] {
        let report = here.report(&format!("acorn -n {n} --engine {engine} {SAVING}"));
        assert_eq!(report["generation"], n);
        assert_unbroken(&here, &format!("acorn -n {n}"));
    }
}

#[test]
fn a_run_that_met_its_condition_meets_it_there_again() {
    let here = Scratch::new();
    for _ in 0..2 {
        assert_eq!(
            here.report(&format!("diehard --until died {SAVING}"))["generation"],
            130
        );
        assert_unbroken(&here, "diehard --until died");
    }
}

#[test]
fn a_version_1_checkpoint_continues_its_series() {
    let here = Scratch::new();
    fs::copy(fixture("samples/checkpoint-v1.mc"), here.path("c.mc")).unwrap();
    fs::copy(fixture("samples/checkpoint-v1.csv"), here.path("s.csv")).unwrap();
    let ran = here.run(&format!("r-pentomino -n 1103 --until died {SAVING} --json"));
    assert_eq!(ran.stderr, "resuming from c.mc at generation 100\n");
    assert_eq!(ran.json()["population"], 116);
    assert_unbroken(&here, "r-pentomino -n 1103");
}

#[test]
fn a_run_that_cannot_continue_a_checkpoint_leaves_every_file_as_it_is() {
    let here = Scratch::new();
    here.report(&format!("acorn -n 100 {SAVING}"));
    let whole = here.text("c.mc");
    here.write("cut.mc", &whole[..whole.trim_end().rfind('\n').unwrap()]);
    here.write("other.csv", &"precious\n".repeat(100));
    here.report("acorn -n 100 --checkpoint bare.mc");
    let files = || {
        here.names(".")
            .iter()
            .map(|name| here.text(name))
            .collect::<Vec<_>>()
    };
    let before = files();
    for (words, cause) in [
        (&*format!("glider -n 200 {SAVING}"), "another pattern"),
        (
            &format!("acorn -n 200 --rule B36/S23 {SAVING}"),
            "another rule, B3/S23",
        ),
        (&format!("acorn -n 99 {SAVING}"), "past the 99"),
        ("acorn -n 200 --checkpoint cut.mc --series s.csv", "damaged"),
        ("acorn -n 200 --checkpoint end.rle", "not a checkpoint"),
        (
            "acorn -n 200 --checkpoint c.mc --series s.csv --every 10",
            "--every 25",
        ),
        (
            "acorn -n 200 --checkpoint c.mc --series other.csv --every 25",
            "does not start with",
        ),
        (
            "acorn -n 200 --checkpoint c.mc --series gone.csv --every 25",
            "gone.csv",
        ),
        (
            "acorn -n 200 --checkpoint bare.mc --series s.csv",
            "would be overwritten",
        ),
    ] {
        let error = here.run(words).failure(1);
        assert!(error.contains(cause), "{words}: {error}");
        assert_eq!(files(), before, "{words}");
    }
}

#[test]
fn a_checkpoint_too_large_for_the_memory_limit_is_left_for_a_later_run() {
    let (here, words) = (
        Scratch::new(),
        "acorn --rule B2/S -n 1500 --checkpoint c.rle",
    );
    here.report(words);
    let before = here.text("c.rle");
    let error = here.run(&format!("{words} --memory 256K")).failure(3);
    assert!(error.contains("Give it more with --memory"), "{error}");
    assert!(here.text("c.rle") == before);
}

#[test]
fn a_condition_added_on_resuming_gets_a_warning() {
    let here = Scratch::new();
    here.report("diehard -n 200 --checkpoint c.mc");
    let warning = here
        .run("diehard --until died --checkpoint c.mc")
        .failure(0);
    assert!(
        warning.contains("'died' was not tested before generation 200"),
        "{warning}"
    );
}

#[test]
fn a_resumed_run_plots_its_whole_series() {
    let plot = "--plot p.svg";
    for (first, second) in [
        (plot, plot),
        ("--series s.csv", "--series s.csv --plot p.svg"),
        ("--series s.jsonl", "--series s.jsonl --plot p.svg"),
    ] {
        let (here, unbroken) = (Scratch::new(), Scratch::new());
        // Enough samples for the plot to thin them.
        here.report(&format!(
            "acorn -n 9001 --every 1 --checkpoint c.mc {first}"
        ));
        here.report(&format!(
            "acorn -n 20000 --every 1 --checkpoint c.mc {second}"
        ));
        unbroken.report(&format!("acorn -n 20000 --every 1 {plot}"));
        assert!(here.text("p.svg") == unbroken.text("p.svg"), "{first}");
    }
}

#[cfg(unix)]
mod on_a_full_disk {
    use super::*;
    use crate::common::Ran;

    /// No file can grow past a kilobyte or so.
    fn run(here: &Scratch, words: &str) -> Ran {
        here.command(Some("ulimit -f 1"), words)
            .output()
            .unwrap()
            .into()
    }

    #[test]
    fn the_previous_checkpoint_stays_and_the_run_goes_on() {
        let here = Scratch::new();
        here.report("acorn -n 3000 --checkpoint c.mc");
        let before = here.text("c.mc");
        let ran = run(
            &here,
            "acorn -n 5206 --checkpoint c.mc --checkpoint-every 0s --json",
        );
        assert!(
            ran.stderr
                .contains("warning: cannot write the checkpoint c.mc"),
            "{ran:?}"
        );
        assert_eq!(ran.json()["population"], 633);
        assert_eq!(here.text("c.mc"), before);
        assert_eq!(here.names("."), ["c.mc"]);
    }

    #[test]
    fn a_series_that_was_cut_short_is_mended_on_resuming() {
        let here = Scratch::new();
        here.report(&format!("glider -n 100 {SAVING}"));
        let error = run(&here, &format!("glider -n 1e5 {SAVING}")).failure(1);
        assert!(
            error.contains("error: cannot write the series s.csv"),
            "{error}"
        );
        assert_eq!(*here.pattern("end.rle").generation(), 100_000u32.into());
        here.report(&format!("glider -n 1e5 {SAVING}"));
        assert_unbroken(&here, "glider -n 1e5");
    }
}
