//! `info`, `convert` and `patterns`, and how every command takes a PATTERN.

use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::{
    common::{Ran, run, run_with_stdin, sparselife},
    gzipped, solid_square,
};

#[test]
fn info_gives_the_summary_format_name_and_comments() {
    let file = gzipped("#CXRLE Pos=-1,2 Gen=7\n#N A\n#C b\nx = 2, y = 1, rule = 23/36\n2o!");
    let expected = json!({
        "rule": "B36/S23", "generation": 7, "population": 2,
        "bounds": {"x": -1, "y": 2, "width": 2, "height": 1},
        "format": "rle", "name": "A", "author": null, "comments": ["b"],
    });
    assert_eq!(
        run_with_stdin(&["info", "-", "--json"], file).json(),
        expected
    );
}

#[test]
fn info_counts_10_to_the_21_cells_exactly() {
    let report = run_with_stdin(&["info", "-", "--json"], solid_square(35)).success();
    assert!(
        report.contains(r#""population":1180591620717411303424,"#),
        "{report}"
    );
}

#[test]
fn info_prints_nothing_that_a_terminal_would_obey() {
    let file = r#"{"cells":[],"name":"\u001b[2J\u009b","comments":["a\npopulation  9"]}"#;
    let text = run_with_stdin(&["info", "-"], file).success();
    assert!(
        text.contains(r"\u{1b}[2J\u{9b}") && text.contains(r"a\npopulation"),
        "{text}"
    );
    let json = run_with_stdin(&["info", "-", "--json"], file).success();
    assert!(!json.trim_end().contains(char::is_control), "{json:?}");
}

#[test]
fn a_file_wins_over_a_built_in_name_but_a_directory_does_not() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("glider"), "o!").unwrap();
    fs::create_dir(directory.path().join("acorn")).unwrap();
    for (name, population) in [("glider", 1), ("acorn", 7)] {
        let mut command = sparselife();
        command
            .current_dir(&directory)
            .args(["info", name, "--json"]);
        assert_eq!(
            Ran::from(command.output().unwrap()).json()["population"],
            population
        );
    }
}

#[test]
fn a_mistyped_name_gets_a_suggestion() {
    for (typed, meant) in [
        ("gilder", "glider"),
        ("gosper", "gosper-gun"),
        ("gosper-glidr-gun", "gosper-gun"),
        ("pentomino", "r-pentomino"),
        ("acorn.rle", "acorn"),
    ] {
        let message = run(&["info", typed]).failure(1);
        assert!(
            message.contains(&format!("Did you mean '{meant}'?")),
            "{message}"
        );
    }
    assert!(!run(&["info", "zzzzzz"]).failure(1).contains("Did you mean"));
}

#[test]
fn errors_name_standard_input_and_the_line() {
    let message = run_with_stdin(&["info", "-"], "x = 1, y = 1\n?!").failure(1);
    assert!(
        message.starts_with("error: standard input:2: "),
        "{message}"
    );
}

#[test]
fn cells_off_the_grid_are_counted_or_clipped() {
    let file = "#CXRLE Pos=0,0\nx = 5, y = 1, rule = B3/S23:P4,4\n5o!";
    let message = run_with_stdin(&["info", "-"], file).failure(1);
    assert!(
        message.contains("3 live cells") && message.contains("--clip"),
        "{message}"
    );
    assert_eq!(
        run_with_stdin(&["info", "-", "--clip", "--json"], file).json()["population"],
        2
    );
}

#[test]
fn a_grid_from_the_rule_flag_moves_an_unplaced_pattern_only_to_make_it_fit() {
    let left =
        |rule| run(&["info", "gosper-gun", "--json", "--rule", rule]).json()["bounds"]["x"].take();
    assert_eq!(left("B3/S23:T100"), 0);
    assert_eq!(left("B3/S23:T40"), -18);
    run(&["info", "gosper-gun", "--rule", "B3/S23:T30"]).failure(1);
}

#[test]
fn further_patterns_are_mentioned_and_the_index_picks_one() {
    let file = "x = 1, y = 1\no!\nx = 2, y = 1\n2o!\n";
    let first = run_with_stdin(&["info", "-", "--json"], file);
    assert!(first.stderr.contains("2 patterns") && first.stderr.contains("--index"));
    assert_eq!(first.json()["population"], 1);
    assert_eq!(
        run_with_stdin(&["info", "-", "--json", "--index", "2"], file).json()["population"],
        2
    );
    run_with_stdin(&["info", "-", "--index", "3"], file).failure(1);
    run_with_stdin(&["info", "-", "--index", "0"], file).failure(2);
}

#[test]
fn convert_warns_of_losses_unless_quiet() {
    let file = "#CXRLE Pos=4,4 Gen=3\nx = 2, y = 1\n2o!";
    let ran = run_with_stdin(&["convert", "-", "-", "--format", "cells"], file);
    assert!(ran.stderr.contains("position or generation"), "{ran:?}");
    assert_eq!(ran.success(), "OO\n");
    assert_eq!(
        run_with_stdin(&["convert", "-", "-", "--format", "cells", "--quiet"], file).stderr,
        ""
    );
}

#[test]
fn convert_but_not_info_warns_of_markings_and_of_comments_after_the_end() {
    let file = "x = 2, y = 1, rule = LifeHistory\nCD!\n#C Found in 1970.";
    let stderr = run_with_stdin(&["convert", "-", "-"], file).stderr;
    assert!(
        stderr.contains("markings") && stderr.contains("after '!'"),
        "{stderr}"
    );
    assert_eq!(run_with_stdin(&["info", "-"], file).stderr, "");
}

#[test]
fn every_command_says_once_that_it_skipped_words() {
    let file = "Glider\n010\n001\n111\n\nSeen today";
    for command in [
        "info -",
        "run -",
        "convert - -",
        "analyze -",
        "objects -",
        "find glider -",
        "board",
    ] {
        let ran = run_with_stdin(&command.split(' ').collect::<Vec<_>>(), file);
        assert_eq!(
            ran.stderr.matches("warning").count(),
            1,
            "{command}: {ran:?}"
        );
        assert!(
            ran.stderr.contains("'Glider' on line 1, and 1 more line"),
            "{command}: {ran:?}"
        );
        ran.success();
    }
}

#[test]
fn a_file_that_cannot_fit_in_the_memory_limit_stops_with_status_3() {
    let message = run(&["info", "9999999o!", "--memory", "8M"]).failure(3);
    assert!(message.contains("memory limit"), "{message}");
}

#[test]
fn convert_may_overwrite_its_input() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("a.rle");
    fs::write(&path, "OO\n").unwrap();
    run(&["convert", path.to_str().unwrap(), path.to_str().unwrap()]).success();
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        "x = 2, y = 1, rule = B3/S23\n2o!\n"
    );
}

#[test]
fn a_bad_output_is_reported_before_the_input_is_read() {
    let directory = tempdir().unwrap();
    let to = |name| {
        run(&[
            "convert",
            "absent.rle",
            directory.path().join(name).to_str().unwrap(),
        ])
    };
    assert!(to("missing/a.rle").failure(1).contains("cannot write"));
    assert!(to("a.txt").failure(2).contains("--format"));
}

#[test]
fn patterns_lists_the_classics_with_their_discoverers() {
    let table = run(&["patterns"]).success();
    assert!(
        table
            .lines()
            .any(|row| row.starts_with("acorn ") && row.ends_with("Charles Corderman"))
    );
    let list = run(&["patterns", "--json"]).json();
    assert_eq!(list.as_array().unwrap().len(), table.lines().count() - 1);
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_the_limits_is_refused_within_2_gb() {
    let filler = |text: &str| gzipped(text.repeat((1 << 20) / text.len())).repeat(1100);
    let bomb = |start: &str, text| [gzipped(start), filler(text)].concat();
    for file in [
        b"999999999999o!".to_vec(),
        "200000000o8$".repeat(5000).into(),
        bomb("o!", "a"),
        bomb("#Life 1.06\n", "0 0\n"),
        bomb("x = 1, y = 1\n", "#C comment\n"),
        solid_square(70_000).into(),
    ] {
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", r#"ulimit -v 2000000; exec "$0" info -"#]);
        shell
            .arg(env!("CARGO_BIN_EXE_sparselife"))
            .write_stdin(file);
        let message = Ran::from(shell.output().unwrap()).failure(1);
        assert!(message.contains("too large"), "{message}");
    }
}
