//! `sparselife analyze`, and the patterns and conditions that analysis adds to other commands.

use serde_json::{Value, json};

use crate::common::run;

#[test]
fn the_json_has_the_documented_fields() {
    let fate = run(&["analyze", "r-pentomino", "--json"]).json();
    assert_eq!(
        json!([
            fate["kind"],
            fate["proved"],
            fate["lifespan"],
            fate["final_population"],
            fate["census"]["xs4_33"]
        ]),
        json!(["stabilizes", true, 1103, 116, 8])
    );
}

#[test]
fn the_report_says_what_is_proved_and_what_is_evidence() {
    let ship = run(&["analyze", "xq4_153"]).success();
    assert!(
        ship.contains("c/4 diagonal") && ship.contains("yes, for every later generation"),
        "{ship}"
    );
    let gun = run(&["analyze", "gosper-gun", "--max-generations", "5000"]).success();
    assert!(gun.contains("5 cells every 30 generations"), "{gun}");
    assert!(gun.contains("yes, for every later generation"), "{gun}");
    let line = run(&["analyze", "o!", "--rule", "W2", "--max-generations", "5000"]).success();
    assert!(
        line.contains("evidence, checked to generation 5000"),
        "{line}"
    );
}

#[test]
fn an_unknown_fate_has_status_3() {
    let ran = run(&["analyze", "acorn", "--max-generations", "1000", "--json"]);
    let fate: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.status, &fate["kind"]), (Some(3), &json!("unknown")));
    assert!(fate["growth_exponent"].is_number() && fate.get("lifespan").is_none());
}

#[test]
fn several_patterns_get_a_line_each_despite_a_bad_one() {
    let ran = run(&["analyze", "diehard", "absent.rle", "xs5_33", "toad"]);
    assert_eq!(
        ran.stdout,
        "diehard: dies at generation 130\ntoad: oscillator, period 2: toad (xp2_7e)\n"
    );
    let errors = ran.failure(1);
    assert!(
        errors.contains("absent.rle") && errors.contains("spells 4 cells"),
        "{errors}"
    );
}

#[test]
fn apgcodes_and_soups_are_patterns_in_any_command() {
    assert_eq!(
        run(&["info", "soup:abc", "--json"]).json()["population"],
        120
    );
    assert_eq!(
        run(&["run", "xq4_6frc", "-n", "0", "--json"]).json()["population"],
        12
    );
}

#[test]
fn a_resumed_run_until_settled_counts_the_lifespan_from_its_start() {
    let directory = tempfile::tempdir().unwrap();
    let checkpoint = directory.path().join("r.rle");
    let common = [
        "run",
        "r-pentomino",
        "--json",
        "--checkpoint",
        checkpoint.to_str().unwrap(),
    ];
    run(&[&common[..], &["-n", "1500"]].concat()).success();
    let report = run(&[&common[..], &["--until", "settled"]].concat()).json();
    assert_eq!(
        json!([report["stopped"], report["lifespan"]]),
        json!(["settled", 1103])
    );
}

#[test]
fn a_run_that_grew_until_it_settled_is_still_seen_to_settle() {
    // The gun's first glider reaches the eater after about 12,000 generations.
    let gun = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o";
    let rle = format!("{gun}2992$3014b2o$3014bobo$3016bo$3016b2o!");
    let lifespan = run(&["analyze", &rle, "--json"]).json()["lifespan"].clone();
    assert!((11_900..12_100).contains(&lifespan.as_u64().unwrap()));
    for last in ["12200", "1e6"] {
        let report = run(&["run", &rle, "--until", "settled", "-n", last, "--json"]).json();
        assert_eq!(
            (&report["stopped"], &report["lifespan"]),
            (&json!("settled"), &lifespan),
            "{last}"
        );
    }
}

#[test]
fn a_claimed_period_is_confirmed_or_is_an_error() {
    let fate = run(&["analyze", "lwss", "--period", "1e3", "--json"]).json();
    assert_eq!((&fate["period"], &fate["dx"]), (&json!(4), &json!(-2)));
    let error = run(&["analyze", "lwss", "--period", "6"]).failure(1);
    assert!(
        error.contains("does not come back to its shape in 6"),
        "{error}"
    );
}
