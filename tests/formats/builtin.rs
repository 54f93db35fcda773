//! The built-in patterns behave as the literature says.

use std::{fs, path::Path};

use sparselife::{Engine, Pattern};

use crate::advanced;

fn after(name: &str, generations: u64) -> Pattern {
    let start = Pattern::builtin(name).unwrap();
    advanced(&start, Engine::Tiles, generations).with_generation(0u8.into())
}

fn population(name: &str, generation: u64) -> u64 {
    after(name, generation).population().try_into().unwrap()
}

#[test]
fn every_file_in_patterns_is_built_in_with_a_name_and_a_description() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("patterns")).unwrap();
    assert_eq!(files.count(), Pattern::builtin_names().count());
    for name in Pattern::builtin_names() {
        let pattern = Pattern::builtin(name).unwrap();
        assert!(
            pattern.name().is_some() && !pattern.comments().is_empty(),
            "{name}"
        );
    }
}

#[test]
fn names_ignore_case_and_separators() {
    assert_eq!(
        Pattern::builtin("R_Pentomino").unwrap().name(),
        Some("R-pentomino")
    );
    assert_eq!(Pattern::builtin("gliders"), None);
}

#[test]
fn still_lifes_oscillators_and_ships_have_their_periods_and_speeds() {
    for (name, period, (dx, dy)) in [
        ("block", 1, (0, 0)),
        ("beehive", 1, (0, 0)),
        ("loaf", 1, (0, 0)),
        ("boat", 1, (0, 0)),
        ("eater", 1, (0, 0)),
        ("blinker", 2, (0, 0)),
        ("toad", 2, (0, 0)),
        ("beacon", 2, (0, 0)),
        ("pulsar", 3, (0, 0)),
        ("figure-eight", 8, (0, 0)),
        ("pentadecathlon", 15, (0, 0)),
        ("queen-bee-shuttle", 30, (0, 0)),
        ("glider", 4, (1, 1)),
        ("lwss", 4, (-2, 0)),
        ("mwss", 4, (-2, 0)),
        ("hwss", 4, (-2, 0)),
        ("loafer", 7, (-1, 0)),
        ("copperhead", 10, (0, -1)),
    ] {
        let moved = after(name, 0).shifted(dx, dy);
        let first = (1..=period).find(|&generation| after(name, generation) == moved);
        assert_eq!(first, Some(period), "{name}");
    }
}

#[test]
fn guns_add_a_glider_each_period() {
    for (name, period) in [("gosper-gun", 30), ("simkin-gun", 120)] {
        assert_eq!(
            population(name, 12 * period),
            population(name, 2 * period) + 50
        );
    }
}

#[test]
fn puffers_leave_the_same_debris_each_period() {
    // The pulsars in the train's debris have period 3.
    for (name, period) in [("puffer-train", 3 * 140), ("block-layer", 288)] {
        let [a, b, c] = [0, 1, 2].map(|periods| population(name, 8000 + periods * period));
        assert!(a < b && b - a == c - b, "{name}");
    }
}

#[test]
fn methuselahs_end_with_their_published_populations() {
    for (name, lifespan, cells) in [
        ("r-pentomino", 1103, 116),
        ("acorn", 5206, 633),
        ("rabbits", 17331, 1744),
        ("lidka", 29055, 1625),
        ("diehard", 130, 0),
    ] {
        assert_eq!(population(name, lifespan), cells, "{name}");
    }
    assert_ne!(population("diehard", 129), 0);
}
