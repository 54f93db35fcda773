//! `--memory` as a limit on the whole process.

mod families;
mod harness;

use serde_json::Value;

use self::harness::{ends, measured, random, random_square, within};
use crate::{common::golly_patterns, scratch::Scratch};

/// A directory with random squares of cells: `16.rle` and `3000.rle`.
fn with_soups() -> Scratch {
    let here = Scratch::new();
    for side in [16, 3000] {
        here.write(&format!("{side}.rle"), &random_square(side, "B3/S23", 2));
    }
    here
}

#[track_caller]
fn json(status: i32, here: &Scratch, mebibytes: u64, words: &str) -> Value {
    serde_json::from_str(&ends(status, here, mebibytes, &format!("{words} --json"))).unwrap()
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn an_explosion_is_saved_within_the_limit() {
    let here = with_soups();
    for engine in ["tiles", "hash", "auto"] {
        let words = format!(
            "run 16.rle --rule B2/S -n 1e6 --engine {engine} --checkpoint {engine}.mc --checkpoint-every 0.5s -o end.rle"
        );
        ends(3, &here, 24, &words);
        let end = here.pattern("end.rle");
        assert!(*end.generation() > 500u32.into(), "{engine}");
        assert!(end == here.pattern(&format!("{engine}.mc")), "{engine}");
    }
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn work_that_can_be_streamed_finishes_within_the_limit() {
    let here = with_soups();
    for (mebibytes, words) in [
        (
            20,
            "run 3000.rle -n 8 --until died --checkpoint c.mc -o a.rle",
        ),
        (
            20,
            "run 3000.rle -n 16 --until died --checkpoint c.mc -o a.mc",
        ),
        (12, "convert 3000.rle b.mc"),
        (16, "run gosper-gun -n 3e7 -o a.rle"),
        (16, "render glider --size 8000x8000 -o a.png"),
        (16, "render 3000.rle --cell-size 1 -o a.svg"),
        (20, "render 3000.rle --frames 4 -o a.gif"),
    ] {
        ends(0, &here, mebibytes, words);
    }
    assert!(here.pattern("b.mc") == here.pattern("3000.rle"));
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn a_board_finishes_or_stops_within_the_limit() {
    let here = Scratch::new();
    let row = format!("[{}1]", "0,1,1,".repeat(500));
    here.write("wide.json", &format!("[{}]", vec![row; 1500].join(",")));
    here.write("tall.txt", &"011\n".repeat(1_000_000));
    here.write("ragged.txt", &("O".repeat(5000) + &"\nO".repeat(5000)));
    for (mebibytes, words, status) in [
        (24, "board wide.json -n 3", 0),
        (4, "board wide.json", 3),
        (20, "board wide.json --infinite", 3),
        (20, "board wide.json --engine tiles", 3),
        (40, "board wide.json --engine tiles", 0),
        (20, "board tall.txt", 3),
        (76, "board tall.txt", 0),
        (20, "board ragged.txt", 3),
    ] {
        ends(status, &here, mebibytes, words);
    }
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn work_that_cannot_fit_stops_within_the_limit() {
    let here = with_soups();
    for words in [
        "run 3000.rle --until settled",
        "render glider --size 8000x8000 -o a.gif",
    ] {
        ends(3, &here, 32, words);
    }
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn small_limits_hold() {
    let here = Scratch::new();
    for mebibytes in [1, 8, 12, 16] {
        let words = "run soup:1 --rule B2/S -n 1e6 -o z.mc.gz --every 50 --plot p.png";
        ends(3, &here, mebibytes, words);
        ends(0, &here, mebibytes, "render gosper-gun -o a.gif");
        assert_eq!(
            json(0, &here, mebibytes, "analyze r-pentomino")["lifespan"],
            1103
        );
    }
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn a_run_with_dying_cells_is_saved_under_any_kind_of_limit() {
    let here = Scratch::new();
    let words = "run soup:a --rule /2/3 -n 1e7 -o x.rle --json";
    let check = |ran: crate::common::Ran| {
        // The limit may stop it, but HashLife can also get to the end of this soup.
        assert!(matches!(ran.status, Some(0 | 3)), "{ran:?}");
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        // The file can be 200 MB, which a debug build would take minutes to load.
        let saved = here.text("x.rle");
        let first_line = saved.lines().next().unwrap();
        assert!(
            first_line.ends_with(&format!(" Gen={}", report["generation"])),
            "{first_line}"
        );
        assert!(saved.ends_with("!\n"));
    };
    check(within(&here, 24, words));
    check(measured(&here, "ulimit -v 400000", words).0);
    let explosion = words.replace("/2/3", "12/2/3");
    for ulimit in ["ulimit -v 100000", "ulimit -d 60000"] {
        let (ran, _) = measured(&here, ulimit, &explosion);
        assert_eq!(ran.status, Some(3), "{ran:?}");
        check(ran);
    }
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn work_that_the_system_refuses_ends_with_status_3() {
    let here = with_soups();
    let words = "compose 3000.rle@0,0 3000.rle@3001,3,cw 3000.rle@5,3003 -o x.mc --memory 4G";
    let (ran, _) = measured(&here, "ulimit -d 16000", words);
    assert!(ran.failure(3).contains("memory"));
    assert!(!here.path("x.mc").exists());
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn random_wireworld_runs_wherever_tiles_hold_it() {
    let here = Scratch::new();
    here.write("wires.rle", &random_square(4000, "WireWorld", 4));
    let expected = json(0, &here, 512, "run wires.rle -n 70 --engine tiles");
    for mebibytes in [64, 128] {
        let report = json(0, &here, mebibytes, "run wires.rle -n 70 -o end.rle");
        assert_eq!(report["states"], expected["states"]);
    }
    ends(3, &here, 32, "run wires.rle -n 70 -o end.mc");
    assert!(here.pattern("end.mc") == here.pattern("wires.rle"));
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn a_large_soup_is_searched_in_little_memory() {
    let here = Scratch::new();
    let words = "find soup:a/C1/1024x1024/0.5 glider";
    assert_eq!(within(&here, 16, words).status, Some(3));
    let words = "find glider soup:a/C1/1024x1024/0.5";
    assert_eq!(json(0, &here, 16, words), json(0, &here, 1024, words));
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn a_table_too_large_to_compile_runs_or_stops_with_status_3() {
    let here = Scratch::new();
    let transition = |line: u32| {
        let states = (0..10).map(|at| (1 + random((line, at), 15)).to_string());
        Vec::from_iter(states).join(",") + "\n"
    };
    let heading = "@RULE Large\n@TABLE\nn_states:16\nneighborhood:Moore\nsymmetries:rotate4\n";
    here.write(
        "Large.rule",
        &(heading.to_owned() + &String::from_iter((0..100_000).map(transition))),
    );
    within(&here, 48, "run glider --rule Large.rule").success();
    let message = within(&here, 10, "run glider --rule Large.rule").failure(3);
    assert!(
        message.contains("Large.rule") && message.contains("memory"),
        "{message}"
    );
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn the_deepest_trees_keep_to_the_limit() {
    let here = Scratch::new();
    for mebibytes in [32, 200] {
        let ran = within(
            &here,
            mebibytes,
            "run glider -n 2^64999 --time-limit 30s -o end.mc",
        );
        assert!(matches!(ran.status, Some(0 | 3)), "{}", ran.stderr);
        assert_eq!(here.pattern("end.mc").population(), 5u8.into());
    }
    // A gun fills every level with tables, and is too large for this limit.
    let gun = "run gosper-gun -n 2^5000 --time-limit 5s -o end.mc";
    assert!(matches!(within(&here, 40, gun).status, Some(0 | 3)));
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn a_glider_runs_10_to_the_8_generations_on_tiles_in_under_20_megabytes() {
    let words = "run glider -n 1e8 --engine tiles --json";
    let (ran, peak) = measured(&Scratch::new(), ":", words);
    assert_eq!(ran.json()["population"], 5);
    assert!(peak < 19 << 20, "{peak} bytes");
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn twin_primes_gives_the_same_answer_in_64_megabytes() {
    let here = Scratch::new();
    let file = golly_patterns().join("Life/Miscellaneous/twinprimes.rle");
    std::fs::copy(file, here.path("primes.rle")).unwrap();
    // bgolly's.
    assert_eq!(
        json(0, &here, 64, "run primes.rle -n 2^20")["population"],
        3_898_612
    );
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn an_explosion_is_analyzed_until_the_memory_is_full() {
    // On the plane it would be called an explosion first.
    let words = "analyze soup:abc --rule B2/S:T60000,60000 --engine tiles --time-limit 1h";
    assert_eq!(json(3, &Scratch::new(), 4, words)["limit"], "memory");
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn a_quarter_of_a_million_objects_are_counted_in_little_memory() {
    let here = Scratch::new();
    let row = "2o3b".repeat(500);
    here.write(
        "blocks.rle",
        &(format!("{row}${row}4$").repeat(500) + "3o!"),
    );
    let words = "analyze blocks.rle --time-limit 1h --max-generations 0";
    assert_eq!(json(0, &here, 48, words)["census"]["xs4_33"], 250_000);
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn a_soup_that_does_not_fit_stops_the_census_and_is_not_counted() {
    let words = "census --seed s --soups 9 --rule B2/S --max-population 1e9";
    assert_eq!(json(3, &Scratch::new(), 8, words)["soups"], 0);
}

#[test]
#[ignore = "slow, and needs GNU time and a release build"]
fn a_memory_limit_does_not_change_a_census() {
    let (here, words) = (
        Scratch::new(),
        "census --seed demo --soups 300 --threads 64",
    );
    let (unlimited, _) = measured(&here, ":", &format!("{words} --json"));
    assert_eq!(json(0, &here, 8, words), unlimited.json());
}
