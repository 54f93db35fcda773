//! Fates in Conway's Life. Lifespans, populations and ash are the published ones.

use std::time::Duration;

use sparselife::{
    BigInt, CancelToken, Engine, Options, Pattern, Universe,
    analysis::{Fate, Kind, Limit, analyze_within, from_apgcode, soup},
    run::{Condition, Run, Stopped},
};

use crate::{builtin, counts, fate, rle, under, untimed};

/// A glider, and a block that it meets head on about `distance` cells away.
fn glider_and_block(distance: u64) -> Pattern {
    rle("bo$2bo$3o!").union(&rle("2o$2o!").shifted(distance - 3, distance))
}

#[test]
fn methuselahs_have_their_published_lifespans_and_populations() {
    for (name, lifespan, population) in [
        ("r-pentomino", 1103, 116),
        ("acorn", 5206, 633),
        ("rabbits", 17331, 1744),
        ("lidka", 29055, 1625),
    ] {
        let fate = fate(&builtin(name));
        assert_eq!((fate.kind, fate.proved), (Kind::Stabilizes, true));
        assert_eq!(
            (fate.lifespan, fate.final_population),
            (Some(lifespan), Some(population))
        );
    }
}

#[test]
fn the_r_pentomino_leaves_its_published_ash() {
    assert_eq!(
        fate(&builtin("r-pentomino")).objects_in_words().unwrap(),
        "8 blocks, 6 gliders, 4 blinkers, 4 beehives, 1 boat, 1 ship, 1 loaf"
    );
}

#[test]
fn a_last_step_that_keeps_the_population_still_counts() {
    let thunderbird = rle("3o2$bo$bo$bo!");
    assert_eq!(fate(&thunderbird).lifespan, Some(243));
}

#[test]
fn diehard_dies_at_its_first_empty_generation() {
    let fate = fate(&builtin("diehard"));
    assert_eq!(
        (fate.kind, fate.lifespan, fate.census),
        (Kind::Dies, Some(130), counts([]))
    );
}

#[test]
fn periodic_patterns_have_their_periods_and_speeds() {
    for (name, kind, period, speed) in [
        ("beehive", Kind::StillLife, 1, None),
        ("pulsar", Kind::Oscillator, 3, None),
        ("queen-bee-shuttle", Kind::Oscillator, 30, None),
        ("glider", Kind::Spaceship, 4, Some("c/4 diagonal")),
        ("hwss", Kind::Spaceship, 4, Some("c/2 orthogonal")),
        ("loafer", Kind::Spaceship, 7, Some("c/7 orthogonal")),
    ] {
        let fate = fate(&builtin(name));
        assert_eq!(
            (fate.kind, fate.period, fate.speed.as_deref()),
            (kind, Some(period), speed)
        );
        assert_eq!(
            fate.census.unwrap().into_values().sum::<u64>(),
            1,
            "{name} is one object"
        );
    }
}

#[test]
fn pseudo_objects_count_as_their_parts() {
    let census = |code| fate(&from_apgcode(code).unwrap()).census;
    assert_eq!(census("xs8_rr"), counts([("xs4_33", 2)]));
    assert_eq!(census("xs6_39c"), counts([("xs6_39c", 1)]));
    // No two groups of this one are stable, but three are.
    assert_eq!(
        census("xs32_bd0mk2sgz1785d0mq"),
        counts([("xs4_33", 1), ("xs6_bd", 2), ("xs8_32qk", 2)])
    );
}

#[test]
fn a_steady_population_is_not_taken_for_settling() {
    // Each further cell between them takes the glider four generations.
    let near = fate(&glider_and_block(500));
    let far = fate(&glider_and_block(20_500));
    assert_eq!((near.kind, near.lifespan), (Kind::Dies, Some(2009)));
    assert_eq!((far.kind, far.lifespan), (Kind::Dies, Some(2009 + 80_000)));
}

#[test]
fn a_fast_ship_that_will_catch_a_slow_one_is_waited_for() {
    let [slow, fast] = ["loafer", "lwss"].map(|name| {
        let mut ship = builtin(name);
        while fate(&ship).dx >= Some(0) {
            ship = ship.rotated_clockwise();
        }
        let bounds = ship.bounds().unwrap();
        ship.shifted(-bounds.x, -bounds.y)
    });
    // The gap closes by 1/2 - 1/7 of a cell in a generation.
    let chase = fate(&slow.clone().union(&fast.clone().shifted(1000, 2)));
    assert!(chase.lifespan.unwrap() > 2700, "{chase}");
    assert_eq!(fate(&slow.union(&fast.shifted(1000, 30))).lifespan, Some(0));
}

#[test]
fn guns_and_puffers_grow_at_their_published_rates() {
    for (name, period, gain) in [
        ("gosper-gun", 30, 5),
        ("simkin-gun", 120, 5),
        ("block-layer", 144, 16),
    ] {
        let fate = fate(&builtin(name));
        assert_eq!((fate.kind, fate.proved), (Kind::Grows, true));
        assert_eq!(
            (fate.growth_period, fate.growth_per_period),
            (Some(period), Some(gain))
        );
    }
}

#[test]
fn growth_that_ends_at_a_far_eater_is_not_reported() {
    let gun = rle(
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",
    );
    let fate = fate(&gun.union(&rle("2o$obo$2bo$2b2o!").shifted(614, 600)));
    assert_eq!((fate.kind, fate.period), (Kind::Stabilizes, Some(30)));
}

#[test]
fn each_limit_ends_in_an_unknown_fate() {
    let exploding = under("B2/S", soup("abc"));
    let cancelled = CancelToken::new();
    cancelled.cancel();
    let tight = Options::new().engine(Engine::Tiles).memory(1 << 18);
    for (budget, limit) in [
        (untimed().max_generations(300), Limit::Generations),
        (untimed().max_population(5000), Limit::Population),
        (untimed().time_limit(Duration::ZERO), Limit::TimeLimit),
        (untimed().options(tight), Limit::Memory),
        (untimed().cancel_on(&cancelled), Limit::Cancelled),
    ] {
        let fate = analyze_within(&exploding, &budget).unwrap();
        assert_eq!(
            (fate.kind, fate.proved, fate.limit),
            (Kind::Unknown, false, Some(limit))
        );
    }
}

#[test]
fn a_pattern_that_fills_the_plane_shows_quadratic_growth() {
    let exploding = under("B2/S", soup("abc"));
    let fate = analyze_within(&exploding, &untimed().max_generations(1000)).unwrap();
    assert!(
        (1.7..2.3).contains(&fate.growth_exponent.unwrap()),
        "{fate}"
    );
}

#[test]
fn a_fate_is_the_same_in_every_engine_and_beyond_64_bits() {
    let pi = rle("3o$obo$obo!");
    let expected = fate(&pi);
    assert_eq!(expected.lifespan, Some(173));
    for engine in [Engine::Set, Engine::Tiles, Engine::Hash] {
        let budget = untimed().options(Options::new().engine(engine));
        assert_eq!(analyze_within(&pi, &budget).unwrap(), expected);
    }
    assert_eq!(fate(&pi.clone().shifted(i64::MAX - 3, 0)), expected);
    assert_eq!(fate(&pi.shifted(0, BigInt::from(-1) << 200)), expected);
}

#[test]
fn a_fate_reads_back_from_its_json() {
    for name in ["r-pentomino", "glider", "diehard"] {
        let fate = fate(&builtin(name));
        assert_eq!(
            serde_json::from_str::<Fate>(&serde_json::to_string(&fate).unwrap()).unwrap(),
            fate
        );
    }
}

#[test]
fn a_run_until_settled_stops_after_the_lifespan_and_reports_it() {
    for (pattern, lifespan) in [
        (builtin("r-pentomino"), 1103),
        (builtin("pentadecathlon"), 0),
        (builtin("acorn").with_generation(7u8.into()), 5206),
        (glider_and_block(1_000_000_500), 4_000_002_009),
    ] {
        let mut universe = Universe::new(&pattern).unwrap();
        let outcome = Run::new()
            .until(Condition::Settled)
            .advance(&mut universe)
            .unwrap();
        assert_eq!(
            (outcome.stopped, outcome.lifespan),
            (Stopped::Settled, Some(lifespan))
        );
        assert!(*universe.generation() >= pattern.generation() + lifespan);
    }
}

#[test]
fn a_run_is_settled_at_its_lifespan_and_not_before() {
    for (last, stopped) in [(1102u32, Stopped::Generations), (1103, Stopped::Settled)] {
        let mut universe = Universe::new(&builtin("r-pentomino")).unwrap();
        let run = Run::new().to(last).until(Condition::Settled);
        assert_eq!(run.advance(&mut universe).unwrap().stopped, stopped);
    }
}

#[test]
fn the_last_generation_of_the_budget_is_looked_at() {
    let budget = sparselife::analysis::Budget::new().max_generations(130);
    let diehard = builtin("diehard");
    assert_eq!(
        analyze_within(&diehard, &budget).unwrap().lifespan,
        Some(130)
    );
}
