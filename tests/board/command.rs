//! `sparselife board`, as a user runs it.

use crate::{
    CASES,
    common::{fixture, run, run_with_stdin},
};

const GLIDER: &str = CASES[0].0;

fn output(args: &[&str]) -> String {
    run(&[&["board"], args].concat())
        .success()
        .trim_end()
        .into()
}

fn complaint(args: &[&str]) -> String {
    run(&[&["board"], args].concat()).failure(1)
}

#[test]
fn the_matrix_comes_from_an_argument_a_file_or_a_pipe() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (before, after) in CASES {
        std::fs::write(&file, before).unwrap();
        assert_eq!(output(&[before]), after);
        assert_eq!(output(&[file.path().to_str().unwrap()]), after);
        assert_eq!(
            run_with_stdin(&["board"], before).success(),
            format!("{after}\n")
        );
    }
}

#[test]
fn the_plane_engines_print_what_the_in_place_step_does() {
    for generations in ["0", "1", "2", "7"] {
        let in_place = output(&[GLIDER, "-n", generations]);
        for engine in ["set", "tiles", "hash"] {
            assert_eq!(
                output(&[GLIDER, "-n", generations, "--engine", engine]),
                in_place
            );
        }
    }
}

#[test]
fn a_blinker_keeps_its_phase_for_a_googol_generations() {
    let (upright, flat) = CASES[5];
    assert_eq!(output(&[upright, "-n", "10^100"]), upright);
    assert_eq!(output(&[upright, "-n", "3^100"]), flat);
}

#[test]
fn an_infinite_board_grows_just_enough() {
    assert_eq!(
        output(&["[[1,1,1]]", "--infinite"]),
        r#"{"board":[[0,1,0],[0,1,0],[0,1,0]],"origin":{"row":1,"column":0}}"#
    );
    assert_eq!(
        output(&["[[1],[1],[1]]", "--infinite", "-n", "2"]),
        r#"{"board":[[1],[1],[1]],"origin":{"row":0,"column":0}}"#
    );
    assert_eq!(
        output(&["[[1,0]]", "--infinite"]),
        r#"{"board":[[0,0]],"origin":{"row":0,"column":0}}"#
    );
}

#[test]
fn an_infinite_board_can_be_read_back() {
    let grown = output(&["[[1,1,1]]", "--infinite"]);
    assert_eq!(output(&[&grown]), CASES[5].1);
}

#[test]
fn a_glider_that_outgrows_any_matrix_is_reported() {
    assert!(complaint(&[GLIDER, "--infinite", "-n", "1e30"]).contains("too far for a matrix"));
}

#[test]
fn the_explanation_gives_each_cell_then_the_marks_then_the_result() {
    let text = output(&[GLIDER, "--explain"]);
    let mut lines = text
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    for expected in [
        "0 1 live 1 -1 dies: underpopulation (fewer than 2)",
        "1 0 dead 3 2 is born: reproduction (exactly 3)",
        "1 1 dead 5 0 stays dead (not 3)",
        "1 2 live 3 1 survives (2 or 3)",
        "The marked board:",
        "0 -1 0",
        "2 0 1",
        "-1 1 1",
        "0 2 0",
        "Generation 1:",
        "1 0 1",
        CASES[0].1,
    ] {
        assert!(lines.any(|line| line == expected), "{expected} in:\n{text}");
    }
}

#[test]
fn bad_input_is_named() {
    assert!(complaint(&["[[0,1],[3,0]]"]).contains("row 1, column 0"));
    assert!(complaint(&["no-such-board.txt"]).contains("no-such-board.txt"));
    assert!(complaint(&[]).contains("standard input: the board is empty"));
}

#[test]
fn a_board_past_the_memory_limit_stops_with_status_3() {
    let board = format!("{}\n", "01".repeat(250)).repeat(500);
    let limited = |flags: &[&str]| run_with_stdin(&[&["board"], flags].concat(), &*board);
    assert_eq!(limited(&["--memory=2M"]).success(), limited(&[]).success());
    assert!(limited(&["--memory=1M"]).failure(3).contains("--memory"));
    for flag in ["--infinite", "--engine=set"] {
        assert!(
            limited(&["--memory=2M", flag])
                .failure(3)
                .contains("--memory")
        );
    }
    assert_eq!(
        output(&[GLIDER, "--memory=1K", "--engine=hash"]),
        CASES[0].1
    );
}

#[test]
fn every_case_gives_its_board_or_is_refused() {
    let cases = std::fs::read(fixture("cases/boards.json")).unwrap();
    let cases: Vec<serde_json::Value> = serde_json::from_slice(&cases).unwrap();
    assert_eq!(cases.len(), 12);
    for case in cases {
        let flags = case["flags"].as_array().into_iter().flatten();
        let flags: Vec<_> = flags.map(|flag| flag.as_str().unwrap()).collect();
        let ran = run_with_stdin(
            &[&["board"], &flags[..]].concat(),
            case["text"].as_str().unwrap(),
        );
        match &case["board"] {
            serde_json::Value::Null => assert!(ran.failure(1).contains("row")),
            board => assert_eq!(ran.json(), *board, "{}", case["name"]),
        }
    }
}

#[test]
fn any_rule_and_joined_edges_agree_with_the_hash_set() {
    let board = "[[0,1,1,0,1],[1,0,0,1,1],[0,1,0,0,0],[1,1,0,1,0]]";
    for rule in ["B3/S23", "B36/S125", "B2-a/S12", "B2/S34H", "W22"] {
        for wrap in [&["--wrap"][..], &[]] {
            let args = [&[board, "-n", "3", "--rule", rule], wrap].concat();
            assert_eq!(
                output(&args),
                output(&[&args[..], &["--engine", "set"]].concat()),
                "{args:?}"
            );
        }
    }
    assert_eq!(output(&["[[0,0]]", "--rule", "B0/S"]), "[[1,1]]");
    run(&["board", "[[0]]", "--rule", "B0/S", "--infinite"]).failure(2);
    run(&["board", "[[0]]", "--rule", "B3/S23:T5"]).failure(2);
}

#[test]
fn an_infinite_oscillator_takes_any_number_of_generations() {
    assert_eq!(
        output(&["[[1,1,1]]", "--infinite", "-n", "10^30"]),
        r#"{"board":[[1,1,1]],"origin":{"row":0,"column":0}}"#
    );
}

#[test]
fn the_output_is_a_pattern_for_the_other_commands() {
    let cells = |args: &[&str]| {
        let run = ["run", "-", "-n", "0", "-o", "-", "--format", "json"];
        run_with_stdin(&run, output(args)).json()["cells"].to_string()
    };
    assert_eq!(cells(&["[[1,1,1]]"]), "[[1,0]]");
    assert_eq!(cells(&["[[1,1,1]]", "--infinite"]), "[[1,-1],[1,0],[1,1]]");
    assert_eq!(cells(&["[]"]), "[]");
}

#[test]
fn an_elementary_rule_on_one_row_says_why_nothing_changes() {
    let under_30 = |board| run(&["board", board, "--rule", "W30"]);
    let one_row = under_30("[[0,1,0]]");
    assert!(one_row.stderr.contains("row below"), "{one_row:?}");
    assert_eq!(one_row.success(), "[[0,1,0]]\n");
    let two_rows = under_30("[[0,1,0],[0,0,0]]");
    assert_eq!(two_rows.stderr, "");
    assert_eq!(two_rows.success(), "[[0,1,0],[1,1,1]]\n");
}
