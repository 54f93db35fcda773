//! `sparselife run`: its report, its limits and its output.

use serde_json::{Value, json};

use crate::{
    common::run_with_stdin,
    scratch::{ENGINES, Scratch},
};

#[test]
fn methuselahs_reach_their_published_populations() {
    let here = Scratch::new();
    assert_eq!(here.report("acorn -n 5206")["population"], 633);
    assert_ne!(here.report("diehard -n 129")["population"], 0);
    assert_eq!(here.report("diehard -n 130")["population"], 0);
    for engine in ENGINES {
        let report = here.report(&format!(
            "r-pentomino -n 1,103 --engine {engine} --threads 2"
        ));
        assert_eq!(report["population"], 116);
        assert_eq!(
            [&report["bounds"]["width"], &report["bounds"]["height"]],
            [501, 525]
        );
    }
}

#[test]
fn the_report_has_the_contracts_fields_in_order() {
    let line = Scratch::new()
        .run("glider -n 4 --engine set --json")
        .success();
    let start = r#"{"rule":"B3/S23","generation":4,"population":5,"bounds":{"x":1,"y":1,"width":3,"height":3},"engine":"set","stopped":"generations","seconds":"#;
    assert!(line.starts_with(start) && line.ends_with("}\n"), "{line}");
}

#[test]
fn the_summary_draws_only_a_small_pattern() {
    let here = Scratch::new();
    let small = here.run("glider -n 4").success();
    assert!(small.contains("generation 4\npopulation 5\n"), "{small}");
    assert!(small.ends_with("\n\n.O.\n..O\nOOO\n"), "{small}");
    assert!(!here.run("r-pentomino -n 1103").success().contains("\n\n"));
}

#[test]
fn a_pattern_on_standard_output_is_alone_there() {
    let ran = Scratch::new().run("glider -n 0 -o - --format json --json");
    assert!(ran.stderr.contains(r#""stopped":"generations""#));
    assert_eq!(
        ran.json()["cells"],
        json!([[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]])
    );
}

#[test]
fn n_counts_from_the_patterns_generation_and_to_from_zero() {
    let late = |flags: &[&str]| {
        let args = [&["run", "-", "--json"], flags].concat();
        run_with_stdin(&args, "#CXRLE Gen=100\nx = 3, y = 1\n3o!")
    };
    assert_eq!(late(&[]).json()["generation"], 101);
    assert_eq!(late(&["-n", "150"]).json()["generation"], 250);
    assert_eq!(late(&["--to", "150"]).json()["generation"], 150);
    assert!(
        late(&["--to", "99"])
            .failure(2)
            .contains("at generation 100")
    );
}

#[test]
fn a_pattern_that_dies_stops_early_only_if_asked() {
    let ending = |words| {
        let report = Scratch::new().report(words);
        json!([report["generation"], report["stopped"], report["bounds"]])
    };
    assert_eq!(
        ending("diehard -n 1000"),
        json!([1000, "generations", null])
    );
    assert_eq!(ending("diehard --until died"), json!([130, "died", null]));
    assert_eq!(
        ending("diehard --until died --every 100"),
        json!([130, "died", null])
    );
}

#[test]
fn a_population_condition_finds_a_peak_that_lasts_one_generation() {
    // The R-pentomino's population is greatest, 319, at generation 821.
    let here = Scratch::new();
    let peak = here.report("r-pentomino --until population>=319");
    assert_eq!(
        json!([peak["generation"], peak["stopped"]]),
        json!([821, "population"])
    );
    let missed = here.report("r-pentomino --until population>=319 --every 2 -n 2000");
    assert_eq!(missed["stopped"], "generations");
    assert_eq!(
        here.report("diehard --until population<=0")["generation"],
        130
    );
}

#[test]
fn a_time_limit_saves_the_generation_that_it_reached() {
    for engine in ENGINES {
        let here = Scratch::new();
        let ran = here.run(&format!(
            "gosper-gun --time-limit 0.05s --engine {engine} -o end.mc --checkpoint c.mc --json"
        ));
        assert_eq!(ran.status, Some(3), "{ran:?}");
        let end = here.pattern("end.mc");
        assert!(
            ran.stdout
                .contains(&format!(r#""generation":{},"#, end.generation()))
        );
        assert!(ran.stdout.contains(r#""stopped":"time-limit""#));
        assert_eq!(here.pattern("c.mc"), end);
        here.run(&format!(
            "gosper-gun -n {} -o unbroken.mc",
            end.generation()
        ))
        .success();
        assert_eq!(here.pattern("unbroken.mc"), end, "{engine}");
    }
}

#[test]
fn a_pattern_that_outgrows_the_memory_limit_is_saved() {
    let here = Scratch::new();
    let growing = "r-pentomino --rule B12/S012345678 --engine tiles";
    let ran = here.run(&format!(
        "{growing} -n 1e5 --memory 1M -o end.mc --checkpoint c.mc --json"
    ));
    assert_eq!(ran.status, Some(3), "{ran:?}");
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(report["stopped"], "memory");
    here.report(&format!(
        "{growing} -n {} -o unbroken.mc",
        report["generation"]
    ));
    assert_eq!(here.pattern("end.mc"), here.pattern("unbroken.mc"));
    assert_eq!(here.pattern("c.mc"), here.pattern("unbroken.mc"));
}

#[test]
fn a_pattern_too_large_to_start_is_saved_as_it_is() {
    let here = Scratch::new();
    here.write(
        "far.rle",
        &format!("x = 0, y = 0\n{}!", "o200b".repeat(20_000)),
    );
    let ran = here.run("far.rle --engine tiles --memory 64K -o end.mc --json");
    assert!(
        ran.stdout.contains(r#""stopped":"memory""#) && ran.status == Some(3),
        "{ran:?}"
    );
    assert_eq!(here.pattern("end.mc"), here.pattern("far.rle"));
}

#[test]
fn reaching_the_end_of_the_coordinates_saves_the_last_generation() {
    let here = Scratch::new();
    let x = i64::MAX - 20;
    here.write(
        "edge.rle",
        &format!("#CXRLE Pos={x},0\nx = 3, y = 3\nbo$2bo$3o!"),
    );
    let error = here
        .run("edge.rle -n 1000 --engine set -o end.rle")
        .failure(1);
    let end = here.pattern("end.rle");
    assert!(
        error.contains(&format!("stopped at generation {}:", end.generation())),
        "{error}"
    );
    assert_eq!(end.population(), 5u8.into());
    assert!(*end.generation() > 60u8.into());
}

#[test]
fn a_result_that_its_format_cannot_hold_is_rescued() {
    let here = Scratch::new();
    let x = 1u64 << 50;
    here.write("apart.lif", &format!("#Life 1.06\n0 0\n{x} {x}\n"));
    let error = here
        .run("apart.lif -n 0 --engine set -o end.cells")
        .failure(1);
    let [_, rescued] = &here.names(".")[..] else {
        panic!("{error}");
    };
    assert!(error.contains(rescued), "{error}");
    assert_eq!(here.pattern(rescued), here.pattern("apart.lif"));
}

#[test]
fn an_unwritable_file_is_reported_before_an_endless_run() {
    for flag in [
        "-o nowhere/a.rle",
        "--checkpoint nowhere/a.mc",
        "--series nowhere/a.csv",
    ] {
        let error = Scratch::new()
            .run(&format!("blinker --until died {flag}"))
            .failure(1);
        assert!(
            error.contains("cannot write") && error.contains("nowhere"),
            "{error}"
        );
    }
}

#[test]
fn flags_that_make_no_sense_are_bad_usage_and_write_nothing() {
    let here = Scratch::new();
    for flags in [
        "-n -1",
        "-n 1 --to 2",
        "--until population",
        "--every 0",
        "--series a.txt",
        "--series - -o -",
        "--checkpoint -",
        "--checkpoint a.cells",
        "--checkpoint a.mc -o ./a.mc",
        "--checkpoint-every 1s",
    ] {
        here.run(&format!("glider {flags}")).failure(2);
    }
    assert!(here.names(".").is_empty());
}

#[test]
fn a_plot_overwrites_neither_the_checkpoint_nor_the_pattern() {
    let here = Scratch::new();
    here.run("glider --checkpoint q.png --plot q.png")
        .failure(2);
    here.write("block.png", "2o$2o!");
    here.run("block.png --plot block.png").failure(2);
    assert_eq!(here.text("block.png"), "2o$2o!");
}

#[test]
fn waiting_for_a_population_ends_when_the_pattern_dies() {
    let report = Scratch::new().report("diehard --until population>=1000");
    assert_eq!(
        (&report["stopped"], &report["generation"]),
        (&"died".into(), &130.into())
    );
}

#[test]
fn a_time_limit_does_not_wait_for_a_slow_generation() {
    // A checkerboard of this range has a million corners, and one tile of it takes minutes.
    let rule = "R500,C0,M1,S1..9000,B400..9000,NB";
    for engine in ["tiles", "set"] {
        let words = format!("soup:a --rule {rule} --engine {engine} --time-limit 0.5s --json");
        let ran = Scratch::new().run(&words);
        let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!(
            json!([ran.status, report["stopped"], report["generation"]]),
            json!([3, "time-limit", 0])
        );
    }
}
