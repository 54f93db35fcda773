//! Every budget holds: generations, and the memory of the whole process.

use sparselife::analysis::{Kind, analyze_within};

use crate::{builtin, under, untimed};

#[test]
fn no_pattern_is_run_past_the_last_generation_allowed() {
    let patterns = [
        builtin("gosper-gun"),
        builtin("r-pentomino"),
        under("B3/S23:T40,40", builtin("acorn")),
        under("B017/S1", builtin("glider")),
    ];
    for pattern in patterns {
        for most in (0..9).chain(498..505).chain(1101..1105) {
            let fate = analyze_within(&pattern, &untimed().max_generations(most)).unwrap();
            assert!(fate.generations_checked <= most, "{most}: {fate}");
        }
    }
}

#[test]
fn a_fate_is_found_in_the_very_last_generation_allowed() {
    let kind = |name, most| {
        let fate = analyze_within(&builtin(name), &untimed().max_generations(most));
        fate.unwrap().kind
    };
    assert_eq!(kind("diehard", 129), Kind::Unknown);
    assert_eq!(kind("diehard", 130), Kind::Dies);
    assert_eq!(kind("blinker", 1), Kind::Oscillator);
}

#[cfg(all(target_os = "linux", feature = "cli"))]
mod memory {
    use std::{
        fs,
        io::Read,
        process::{Command, Stdio},
        thread,
        time::Duration,
    };

    use serde_json::Value;

    use crate::common::allowed_bytes;

    /// The status and JSON of a command, which must keep to that many mebibytes.
    fn run_within(mebibytes: u64, args: &[&str]) -> (i32, Value) {
        let mut child = Command::new(env!("CARGO_BIN_EXE_sparselife"))
            .args(args)
            .args(["--json", "--quiet", "--memory", &format!("{mebibytes}MiB")])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdout, path) = (
            child.stdout.take().unwrap(),
            format!("/proc/{}/status", child.id()),
        );
        let reader = thread::spawn(move || {
            let mut text = String::new();
            stdout.read_to_string(&mut text).map(|_| text)
        });
        let high_water_mark = || {
            let status = fs::read_to_string(&path).ok()?;
            let line = status.lines().find(|line| line.starts_with("VmHWM"))?;
            line.split_whitespace().nth(1)?.parse::<u64>().ok()
        };
        while let Some(kibibytes) = high_water_mark() {
            assert!(
                kibibytes << 10 <= allowed_bytes(mebibytes),
                "{kibibytes} KiB for {args:?}"
            );
            thread::sleep(Duration::from_millis(1));
        }
        let json = serde_json::from_str(&reader.join().unwrap().unwrap()).unwrap();
        (child.wait().unwrap().code().unwrap(), json)
    }

    #[test]
    fn an_explosion_is_analyzed_until_the_memory_is_full() {
        let args = [
            "analyze",
            "soup:abc",
            "--rule",
            "B2/S",
            "--engine",
            "tiles",
            "--time-limit",
            "1h",
        ];
        let (status, fate) = run_within(4, &args);
        assert_eq!((status, &fate["limit"]), (3, &"memory".into()));
    }

    #[test]
    fn a_quarter_of_a_million_objects_are_counted_in_little_memory() {
        let directory = tempfile::tempdir().unwrap();
        let file = directory.path().join("blocks.rle");
        let row = "2o3b".repeat(500);
        fs::write(&file, format!("{row}${row}4$").repeat(500) + "3o!").unwrap();
        let (status, fate) = run_within(
            48,
            &[
                "analyze",
                file.to_str().unwrap(),
                "--time-limit",
                "1h",
                "--max-generations",
                "0",
            ],
        );
        assert_eq!((status, &fate["census"]["xs4_33"]), (0, &250_000.into()));
    }

    #[test]
    fn a_soup_that_does_not_fit_stops_the_census_and_is_not_counted() {
        let args = [
            "census",
            "--seed",
            "s",
            "--soups",
            "9",
            "--rule",
            "B2/S",
            "--max-population",
            "1e9",
        ];
        let (status, census) = run_within(8, &args);
        assert_eq!((status, &census["soups"]), (3, &0.into()));
    }

    #[test]
    fn a_memory_limit_does_not_change_a_census() {
        let args = [
            "census",
            "--seed",
            "demo",
            "--soups",
            "300",
            "--threads",
            "64",
        ];
        let unlimited = crate::common::run(&[&args[..], &["--json"]].concat()).json();
        assert_eq!(run_within(8, &args), (0, unlimited));
    }
}
