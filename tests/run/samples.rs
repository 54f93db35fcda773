//! Files that release 0.1.0 wrote: each is the R-pentomino at generation 100.

use std::fs;

use crate::{common::fixture, scratch::Scratch};

fn with_samples() -> Scratch {
    let here = Scratch::new();
    for entry in fs::read_dir(fixture("samples/0.1.0"))
        .unwrap()
        .map(Result::unwrap)
    {
        fs::copy(entry.path(), here.path(".").join(entry.file_name())).unwrap();
    }
    here
}

#[test]
fn stored_patterns_open_with_all_that_their_formats_hold() {
    let here = with_samples();
    let now = here.report("r-pentomino -n 1103");
    for (name, generation, has_position) in [
        ("pattern.rle", 1103, true),
        ("pattern.rle.gz", 1103, true),
        ("pattern.mc", 1103, true),
        ("pattern.mc.gz", 1103, true),
        ("pattern.json", 1103, true),
        ("pattern.lif", 1003, true),
        ("pattern-105.lif", 1003, true),
        ("pattern.cells", 1003, false),
    ] {
        let report = here.report(&format!("{name} -n 1003"));
        assert_eq!(report["population"], 116, "{name}");
        assert_eq!(report["generation"], generation, "{name}");
        assert_eq!(report["bounds"] == now["bounds"], has_position, "{name}");
    }
}

#[test]
fn stored_checkpoints_continue_their_series_and_plot_them() {
    for (checkpoint, series) in [
        ("checkpoint.mc.gz", "series.jsonl"),
        ("checkpoint.rle.gz", "series.csv"),
    ] {
        let (here, unbroken) = (with_samples(), Scratch::new());
        let words = format!("r-pentomino -n 1103 --every 25 --series {series} --plot p.svg");
        let ran = here.run(&format!("{words} --checkpoint {checkpoint}"));
        assert_eq!(
            ran.failure(0),
            format!("resuming from {checkpoint} at generation 100\n")
        );
        unbroken.report(&words);
        for name in [series, "p.svg"] {
            assert_eq!(here.text(name), unbroken.text(name));
        }
    }
}
