//! Every family, neighbourhood and symmetry through the commands, against answers from Golly.

use std::fs;

use serde_json::{Value, json};
use sparselife::{Pattern, Rule};
use tempfile::tempdir;

use crate::{
    FUSE, at_origin,
    common::{self, run, run_with_stdin},
    pattern,
};

#[test]
fn each_case_gives_gollys_cells_or_is_refused() {
    check_cases("cases/states.json", 60);
}

#[test]
fn each_case_of_the_further_families_gives_its_cells_or_is_refused() {
    check_cases("cases/more-rules.json", 47);
}

fn check_cases(file: &str, count: usize) {
    let cases = fs::read(common::fixture(file)).unwrap();
    let cases: Vec<Value> = serde_json::from_slice(&cases).unwrap();
    assert_eq!(cases.len(), count);
    for case in cases {
        let (folder, name) = (tempdir().unwrap(), &case["name"]);
        let files = case["files"].as_object().unwrap();
        for (file, text) in files {
            fs::write(folder.path().join(file), text.as_str().unwrap()).unwrap();
        }
        let file = files.keys().find(|file| file.starts_with("pattern."));
        let file = folder.path().join(file.unwrap());
        let generations = case["generations"].as_u64().unwrap_or(1).to_string();
        let mut args = vec!["run", file.to_str().unwrap(), "-n", &generations];
        args.extend(["-o", "-", "--format", "json"]);
        args.extend(
            case["flags"]
                .as_array()
                .into_iter()
                .flatten()
                .flat_map(Value::as_str),
        );
        if let Some(cause) = case["error"].as_str() {
            let message = run(&args).failure(1);
            assert!(message.contains(cause), "{name}: {message}");
            continue;
        }
        let cells = run(&args).json()["cells"].take();
        let cells: Vec<Vec<i64>> = serde_json::from_value(cells).unwrap();
        let cells = cells.iter().map(|cell| {
            (
                (cell[0], cell[1]),
                cell.get(2).map_or(1, |&state| state as u8),
            )
        });
        let gollys = pattern(Rule::LIFE, case["after"].as_str().unwrap());
        let [ours, gollys] = [Pattern::new().with_cell_states(cells), gollys].map(at_origin);
        assert_eq!(ours.cell_states(), gollys.cell_states(), "{name}");
    }
}

#[test]
fn run_and_info_count_the_cells_in_each_state() {
    let brain = "x = 3, y = 1, rule = /2/3\n2AB!";
    let report = |args: &[&str]| run_with_stdin(args, brain);
    assert_eq!(
        report(&["info", "-", "--json"]).json()["states"],
        json!({"1": 2, "2": 1})
    );
    assert_eq!(
        report(&["run", "-", "--json"]).json()["states"],
        json!({"1": 4, "2": 2})
    );
    assert!(
        report(&["info", "-"])
            .success()
            .contains("states      1: 2, 2: 1\n")
    );
    assert!(
        report(&["run", "-"])
            .success()
            .contains("states     1: 4, 2: 2\n")
    );
    assert_eq!(
        run(&["info", "glider", "--json"]).json().get("states"),
        None
    );
}

#[test]
fn a_rule_comes_from_a_file_or_a_folder_that_is_given() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("Fuse.rule");
    fs::write(&file, FUSE).unwrap();
    let [folder, file] = [folder.path(), &file].map(|path| path.to_str().unwrap());
    for (rule, flags) in [
        ("Fuse", &["--rule-dir", folder][..]),
        ("Other", &["--rule", file]),
        ("B3/S23", &["--rule", "Fuse", "--rule-dir", folder]),
    ] {
        let args = [&["run", "-", "-o", "-"], flags].concat();
        let burnt = run_with_stdin(&args, format!("x = 4, y = 1, rule = {rule}\nB3A!")).success();
        assert_eq!(burnt, "#CXRLE Gen=1\nx = 4, y = 1, rule = Fuse\n2B2A!\n");
    }
    assert!(
        run(&["info", "glider", "--rule", "Fuse"])
            .failure(2)
            .contains("Looked for Fuse.rule")
    );
}

#[test]
fn walls_stay_under_a_history_rule_that_is_given_and_are_reported_under_a_plain_one() {
    let under = |rule| {
        run_with_stdin(
            &["convert", "-", "-", "--rule", rule],
            "x = 3, y = 1, rule = LifeHistory\nABF!",
        )
    };
    assert_eq!(
        under("B36/S23History").success(),
        "x = 3, y = 1, rule = B36/S23History\nABF!\n"
    );
    let plain = under("B36/S23");
    assert!(plain.stderr.contains("walls"), "{plain:?}");
    assert_eq!(plain.success(), "x = 1, y = 1, rule = B36/S23\no!\n");
}
