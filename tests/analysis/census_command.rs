//! `sparselife census`: slices, merging, checkpoints and signals.

use std::fs;

use tempfile::TempDir;

use crate::common::{LIFE_AS_A_TABLE, Ran, run};

fn census(soups: &str, more: &[&str]) -> Ran {
    run(&[
        &["census", "--seed", "demo", "--soups", soups, "--json"],
        more,
    ]
    .concat())
}

fn table(soups: &str, more: &[&str]) -> String {
    run(&[&["census", "--seed", "demo", "--soups", soups], more].concat()).success()
}

fn path(directory: &TempDir, name: &str) -> String {
    directory.path().join(name).to_str().unwrap().into()
}

/// The files of the three slices of 90 soups.
fn slices(directory: &TempDir) -> [String; 3] {
    [1, 2, 3].map(|index| {
        let file = path(directory, &format!("part{index}.json"));
        fs::write(
            &file,
            census("90", &["--shard", &format!("{index}/3")]).success(),
        )
        .unwrap();
        file
    })
}

#[test]
fn the_table_names_objects_and_seeds() {
    let table = run(&["census", "--seed", "demo", "--soups", "1"]).success();
    let row = table.lines().find(|line| line.contains("xs4_33")).unwrap();
    assert!(
        row.split_whitespace()
            .eq(["2", "50.0000%", "block", "demo0", "xs4_33"]),
        "{row}"
    );
}

#[test]
fn merged_slices_are_byte_for_byte_the_unsharded_census() {
    let directory = tempfile::tempdir().unwrap();
    let [a, b, c] = slices(&directory);
    assert_eq!(
        run(&["census", "merge", &c, &a, &b, "--json"]).success(),
        census("90", &[]).success()
    );
}

#[test]
fn merging_names_what_is_missing_or_doubled() {
    let directory = tempfile::tempdir().unwrap();
    let [a, b, _] = slices(&directory);
    assert!(
        run(&["census", "merge", &b])
            .failure(1)
            .contains("slices 1/3, 3/3")
    );
    assert!(
        run(&["census", "merge", &a, &b, &a])
            .failure(1)
            .contains("1/3 would be counted twice")
    );
    assert_eq!(
        run(&["census", "merge", &a, &b, "--partial", "--json"]).json()["soups"],
        60
    );
}

#[cfg(unix)]
#[test]
#[ignore = "needs GNU parallel"]
fn gnu_parallel_runs_the_slices_as_the_manual_says() {
    let directory = tempfile::tempdir().unwrap();
    let script = r#"
        parallel "'$0' census --seed demo --soups 90 --shard {}/8 --threads 1 --json > part{}.json" ::: $(seq 8)
        "$0" census merge part*.json --json"#;
    let ran: Ran = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_sparselife")])
        .current_dir(&directory)
        .output()
        .unwrap()
        .into();
    assert_eq!(ran.success(), census("90", &[]).success());
}

#[test]
fn a_checkpoint_is_extended_by_asking_for_more_soups() {
    let directory = tempfile::tempdir().unwrap();
    let file = path(&directory, "census.json");
    census("30", &["--shard", "2/3", "--checkpoint", &file]).success();
    assert_eq!(
        census("90", &["--shard", "2/3", "--checkpoint", &file]).success(),
        census("90", &["--shard", "2/3"]).success()
    );
}

#[test]
fn a_foreign_or_damaged_checkpoint_is_refused_and_left_alone() {
    let directory = tempfile::tempdir().unwrap();
    let file = path(&directory, "census.json");
    let good = census("10", &[]).success();
    for (text, flags, cause) in [
        (
            good.clone(),
            &["--rule", "B38/S23"][..],
            "its rule is B3/S23",
        ),
        (good.clone(), &["--shard", "1/2"], "its slice is 1/1"),
        (census("30", &[]).success(), &[], "20 or fewer"),
        (
            good.replacen("\"xs4_33\":", "\"xs4_33\":1", 1),
            &[],
            "damaged",
        ),
        (
            good.replace("\"version\":1", "\"version\":99"),
            &[],
            "newer",
        ),
        (good[..good.len() / 2].into(), &[], "cut off"),
        ("x = 0, y = 0\n!".into(), &[], "not a census"),
        (String::new(), &[], "empty"),
    ] {
        fs::write(&file, &text).unwrap();
        let error = census("20", &[flags, &["--checkpoint", &file]].concat()).failure(1);
        assert!(
            error.contains(cause) && error.contains("census.json"),
            "{error}"
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn life_from_a_rule_file_has_lifes_objects() {
    let directory = TempDir::new().unwrap();
    let (folder, file) = (path(&directory, ""), path(&directory, "Tabled.rule"));
    fs::write(&file, LIFE_AS_A_TABLE).unwrap();
    let life = census("5", &[]).json();
    assert!(!life["objects"].is_null());
    for flags in [
        &["--rule", &file][..],
        &["--rule", "Tabled", "--rule-dir", &folder],
    ] {
        assert_eq!(census("5", flags).json()["objects"], life["objects"]);
    }
    assert!(
        census("5", &["--rule", "Tabled"])
            .failure(2)
            .contains("Tabled")
    );
}

#[test]
fn an_exploding_rule_is_called_so() {
    let ran = census("4", &["--rule", "B2/S", "--max-population", "2000"]);
    assert!(ran.stderr.contains("soups explode under B2/S"), "{ran:?}");
    assert_eq!(ran.json()["exploded"]["count"], 4);
}

#[test]
fn a_time_limit_ends_the_search_with_status_3() {
    assert!(
        census("1e15", &["--time-limit", "0.05s"])
            .failure(3)
            .is_empty()
    );
}

#[test]
fn a_small_grid_and_a_bad_slice_are_refused() {
    assert!(
        census("1", &["--rule", "B3/S23:T8,8"])
            .failure(1)
            .contains("do not fit")
    );
    assert!(
        census("1", &["--shard", "0/4"])
            .failure(2)
            .contains("I from 1")
    );
}

#[cfg(unix)]
#[test]
fn a_search_stopped_by_any_signal_resumes_to_the_unbroken_result() {
    use std::{
        process::{Command, Stdio},
        thread,
        time::Duration,
    };

    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
        let directory = tempfile::tempdir().unwrap();
        let file = path(&directory, "census.json");
        let saved_soups = || {
            let saved: serde_json::Value = serde_json::from_slice(&fs::read(&file).ok()?).unwrap();
            saved["soups"].as_u64().filter(|&soups| soups > 0)
        };
        let mut child = Command::new(env!("CARGO_BIN_EXE_sparselife"))
            .args([
                "census",
                "--seed",
                "demo",
                "--soups",
                "1e12",
                "--json",
                "--time-limit",
                "5m",
            ])
            .args(["--checkpoint", &file, "--checkpoint-every", "0.01s"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        while saved_soups().is_none() {
            assert_eq!(child.try_wait().unwrap(), None);
            thread::sleep(Duration::from_millis(5));
        }
        // SAFETY: `kill` touches no memory, and the child has not been reaped.
        assert_eq!(unsafe { libc::kill(child.id() as _, signal) }, 0);
        let ran = Ran::from(child.wait_with_output().unwrap());
        if signal != libc::SIGKILL {
            assert_eq!(ran.status, Some(128 + signal));
            assert_eq!(ran.stdout, fs::read_to_string(&file).unwrap());
        }
        let soups = (saved_soups().unwrap() + 20).to_string();
        assert_eq!(
            census(&soups, &["--checkpoint", &file]).success(),
            census(&soups, &[]).success()
        );
    }
}

#[test]
fn the_table_shows_speeds_and_how_to_open_a_soup() {
    let args = [
        "census",
        "--seed",
        "demo",
        "--soups",
        "20",
        "--symmetry",
        "c2_4",
        "--size",
        "20X10",
        "--density",
        "40%",
    ];
    let table = run(&args).success();
    assert!(table.contains("soup:SEED/C2_4/20x10/0.4"), "{table}");
    let row = table.lines().find(|line| line.contains("xq4_153")).unwrap();
    assert!(row.contains("c/4 diagonal"), "{row}");
}

#[test]
fn a_bad_kind_of_soup_is_bad_usage() {
    for (flag, value, advice) in [
        ("--symmetry", "D6", "D8_4"),
        ("--size", "2000x3", "from 1 to 1024"),
        ("--density", "nan", "such as 0.3"),
        ("--density", "0", "above 0"),
    ] {
        let error = census("1", &[flag, value]).failure(2);
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn every_vector_level_gives_the_same_census() {
    for rule in ["B3/S23", "B2-ak3ai/S12a"] {
        let at = |level: &str| {
            let mut command = crate::common::sparselife();
            command.env("SPARSELIFE_CPU", level);
            command.args([
                "census", "--seed", "v", "--soups", "100", "--json", "--rule", rule,
            ]);
            Ran::from(command.output().unwrap()).success()
        };
        assert_eq!([at("sse2"), at("avx2")], [at("avx512"), at("avx512")]);
    }
}

#[test]
fn the_columns_line_up_beside_a_long_apgcode() {
    let table = table("220", &["--symmetry", "D8_1"]);
    let rows: Vec<_> = table
        .lines()
        .skip(3)
        .take_while(|row| !row.is_empty())
        .collect();
    assert!(
        rows.iter()
            .any(|row| row.contains("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"))
    );
    let starts = |row: &str| (row.find("demo").or(row.find("examples")), row.rfind(' '));
    assert!(
        rows.iter().all(|row| starts(row) == starts(rows[0])),
        "{table}"
    );
}

#[test]
fn the_table_lists_machines() {
    let table = table("20000", &["--shard", "17824/20000"]);
    let row = table.lines().find(|line| line.contains("puffer")).unwrap();
    assert!(row.contains("c/12 diagonal  demo17823"), "{table}");
}

#[test]
fn a_symmetry_that_the_rule_lacks_gets_a_warning() {
    for (symmetry, warns) in [("D4_+1", true), ("D4_x1", false)] {
        let ran = census("2", &["--rule", "B2/S34H", "--symmetry", symmetry]);
        assert_eq!(
            (ran.status, ran.stderr.contains("lacks the symmetry")),
            (Some(0), warns)
        );
    }
}
