//! `objects`, `find`, `compose`, `--region` and `analyze -`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::common::{LIFE_AS_A_TABLE, run, run_with_stdin};

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn what_is_composed_is_listed_and_found() {
    let built = run(&words(
        "compose glider@0,0 glider@20,3,flip-x,+2 eater@-9,40",
    ))
    .success();
    let listed = run_with_stdin(&words("objects - -n 8 --json"), built.clone()).json();
    assert_eq!(
        (&listed["generation"], &listed["active"]),
        (&json!(8), &json!([]))
    );
    let expected = json!({"apgcode": "xq4_153", "name": "glider", "x": 2, "y": 2, "width": 3, "height": 3, "period": 4, "dx": 1, "dy": 1});
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&listed["objects"][0][field], value, "{field}");
    }
    assert_eq!(listed["objects"][2]["name"], "eater 1");
    assert_eq!(
        run_with_stdin(&words("find glider - --json --limit 1"), built).json(),
        json!({"count": 2, "matches": [{"x": 0, "y": 0, "transform": "identity", "phase": 0}]})
    );
}

#[test]
fn a_count_is_exact_at_any_size() {
    let found = run(&words("find glider gosper-gun -n 3e30 --limit 0 --json")).success();
    assert_eq!(
        found,
        format!("{{\"count\":1{},\"matches\":[]}}\n", "0".repeat(29))
    );
}

#[test]
fn an_overlap_is_a_warning_that_names_both_placements() {
    let ran = run(&words("compose block@0,0 block@1,1"));
    assert_eq!(
        ran.stderr,
        "warning: block@0,0 and block@1,1 overlap in 1 cell, at (1, 1)\n"
    );
    assert!(ran.success().ends_with("2o$3o$b2o!\n"));
    assert_eq!(run(&words("compose block@0,0 block@1,1 -q")).stderr, "");
}

#[test]
fn a_bad_placement_is_refused_and_nothing_is_written() {
    let directory = tempfile::tempdir().unwrap();
    let out = directory.path().join("out.rle");
    for (placement, status, cause) in [
        ("glider", 2, "PATTERN@X,Y"),
        ("glider@1", 2, "PATTERN@X,Y"),
        ("glider@1,2,flip", 2, "flip-x"),
        ("glider@1,2,3", 2, "+3"),
        ("glider@1,2,+3,cw", 2, "PATTERN@X,Y"),
        ("glidr@1,2", 1, "glider"),
        ("acorn@0,0,-1", 1, "cannot place acorn@0,0,-1"),
    ] {
        let error = run(&[
            "compose",
            "block@50,50",
            placement,
            "-o",
            out.to_str().unwrap(),
        ])
        .failure(status);
        assert!(error.contains(cause) && !out.exists(), "{error}");
    }
}

#[test]
fn a_name_takes_the_rule_of_the_files_and_a_file_may_have_any_name() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("a@b,c.rle");
    fs::write(&file, "x = 3, y = 1, rule = B36/S23\n3o!").unwrap();
    let built = run(&["compose", "block@0,0", &format!("{}@ 4, 0", file.display())]).success();
    assert!(
        built.ends_with("x = 7, y = 2, rule = B36/S23\n2o2b3o$2o!\n"),
        "{built}"
    );
}

#[test]
fn parts_are_read_with_the_flags_of_other_commands() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("Tabled.rule"), LIFE_AS_A_TABLE).unwrap();
    let folder = directory.path().to_str().unwrap();
    for (part, flags, ending) in [
        (
            "x = 3, y = 1, rule = Tabled\n3o!",
            &["--rule-dir", folder][..],
            "Tabled\n3o!\n",
        ),
        (
            "x = 3, y = 1, rule = LifeHistory\nABC!",
            &["--keep-states"],
            "LifeHistory\nABC!\n",
        ),
        (
            "#CXRLE Pos=0,0\nx = 5, y = 1, rule = B3/S23:P4,4\n5o!",
            &["--clip"],
            "P4,4\n2o!\n",
        ),
    ] {
        let built =
            run_with_stdin(&[&["compose"], flags, &["--", "-@0,0"]].concat(), part).success();
        assert!(built.ends_with(ending), "{built}");
    }
}

#[test]
fn a_region_crops_whatever_is_written() {
    for command in ["convert block -", "run block -o -", "compose block@0,0"] {
        let written = run(&words(&format!(
            "{command} --format json --region -5,1,100,100"
        )))
        .json();
        assert_eq!(written["cells"], json!([[0, 1], [1, 1]]), "{command}");
    }
    assert!(
        run(&words("run block --region 0,0,1,1"))
            .failure(2)
            .contains("--output")
    );
}

#[test]
fn a_stream_is_answered_in_order_with_a_line_for_a_bad_pattern_too() {
    let round = "#N R\nb2o$2o$bo!\nxs4_33\nx = 1, y = 1\n?!\no!\n";
    let ran = run_with_stdin(&words("analyze - --json"), round.repeat(20));
    assert_eq!((ran.status, ran.stdout.lines().count()), (Some(1), 80));
    assert!(
        ran.stderr.starts_with("error: standard input:5:"),
        "{}",
        ran.stderr
    );
    for (at, line) in ran.stdout.lines().enumerate() {
        let answer: Value = serde_json::from_str(line).unwrap();
        let kinds = [
            json!("stabilizes"),
            json!("still-life"),
            Value::Null,
            json!("dies"),
        ];
        assert_eq!(
            (&answer["index"], &answer["kind"]),
            (&json!(at + 1), &kinds[at % 4])
        );
        assert_eq!(answer["error"].is_string(), at % 4 == 2);
    }
    assert_eq!(
        run_with_stdin(&words("analyze -"), "#N lone\no!\n2o!\n").success(),
        "lone: dies at generation 1\n2: dies at generation 1\n"
    );
    assert!(
        run_with_stdin(&words("analyze -"), "o!\n")
            .success()
            .starts_with("fate ")
    );
}

#[test]
fn each_answer_comes_before_the_next_pattern_is_sent() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_sparselife"))
        .args(words("analyze - --json"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (pattern, kind) in [
        ("x = 1, y = 1\n?!", "error"),
        ("bo$2bo$3o!", "spaceship"),
        ("2o$2o!", "still-life"),
        ("3o!", "oscillator"),
    ] {
        writeln!(input, "{pattern}").unwrap();
        assert!(answers.next().unwrap().unwrap().contains(kind));
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_bad_pattern_gets_its_line_even_if_it_is_the_only_one() {
    let ran = run_with_stdin(&words("analyze - --json"), "x = 1, y = 1\n?!\n");
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.status, &answer["index"]), (Some(1), &json!(1)));
    assert!(answer["error"].is_string());
}

#[test]
fn a_long_list_of_objects_is_wrapped_in_a_table_and_cut_in_a_line() {
    let table = run(&words("analyze puffer-train lidka")).success();
    assert!(
        table.lines().nth(1).unwrap().ends_with("more kinds"),
        "{table}"
    );
    let table = run(&words("analyze lidka")).success();
    assert!(
        table.lines().all(|line| line.chars().count() <= 100),
        "{table}"
    );
    assert!(table.contains(",\n                  "), "{table}");
}
