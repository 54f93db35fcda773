//! Guns, puffers, rakes and breeders.

use std::{collections::BTreeMap, fs};

use proptest::prelude::*;
use serde_json::{Value, json};
use sparselife::{
    Engine, Pattern, Rect,
    analysis::{Fate, Kind, Machine, MachineKind, analyze_within},
    format,
};

use crate::{
    after, after_in, builtin,
    common::{lifewiki, seeded, shared},
    fate, rle, scatter, transform, under, untimed,
};

fn machine(pattern: &Pattern) -> Value {
    let fate = fate(pattern);
    assert_eq!((fate.kind, fate.proved), (Kind::Grows, true), "{fate}");
    serde_json::to_value(fate.machine).unwrap()
}

fn gun(period: u64, gliders: u64) -> Value {
    json!({"kind": "gun", "period": period, "dx": 0, "dy": 0, "emits": {"xq4_153": gliders}, "leaves": {}})
}

/// Far in the future, the population keeps to its rate.
fn check_growth(pattern: &Pattern, fate: &Fate) {
    let period = fate.growth_period.unwrap();
    let population = |periods: u64| {
        after_in(
            Engine::Hash,
            pattern,
            2 * (fate.generations_checked + periods * period),
        )
        .population()
    };
    let [first, second, far] = [0, 1, 2000].map(population);
    assert!(second > first, "{pattern}");
    assert_eq!(&far - &first, (&second - &first) * 2000u32, "{pattern}");
    if let Some(gain) = fate.growth_per_period {
        assert_eq!(second - first, (2 * gain).into(), "{pattern}");
    }
}

/// The definition: a window that travels with the source repeats with this period and no shorter one.
fn check_period(pattern: &Pattern, machine: &Machine, reach: i64, periods: i64) {
    let window = |now: &Pattern, x: i64, y: i64| {
        let side = 2 * reach as u64;
        let cells = now.cells_in(Rect::new(x - reach, y - reach, side, side));
        Pattern::from_iter(cells.unwrap()).shifted(-x, -y)
    };
    let start = after_in(Engine::Auto, pattern, periods as u64 * machine.period);
    let (x, y) = (periods * machine.dx, periods * machine.dy);
    assert!(!window(&start, x, y).is_empty());
    let period = machine.period as i64;
    for parts in (1..=period).filter(|parts| period % parts == 0) {
        let later = after_in(Engine::Auto, &start, (period / parts) as u64);
        let later = window(&later, x + machine.dx / parts, y + machine.dy / parts);
        assert_eq!(later == window(&start, x, y), parts == 1, "{machine:?}");
    }
}

#[test]
fn guns_and_puffers_have_their_published_periods_and_output() {
    assert_eq!(machine(&builtin("gosper-gun")), gun(30, 1));
    assert_eq!(machine(&builtin("simkin-gun")), gun(120, 1));
    let layer = machine(&builtin("block-layer"));
    assert_eq!(
        (&layer["kind"], &layer["period"], &layer["leaves"]),
        (&json!("puffer"), &json!(288), &json!({"xs4_33": 8}))
    );
    let layer = fate(&builtin("block-layer"));
    assert_eq!(layer.speed.as_deref(), Some("c/12 diagonal"));
    assert_eq!(layer.growth_period, Some(144));
}

#[test]
fn the_period_is_that_of_a_window_that_travels_with_the_source() {
    for (name, periods) in [
        ("gosper-gun", 100),
        ("block-layer", 100),
        ("puffer-train", 100),
    ] {
        let (pattern, fate) = (builtin(name), fate(&builtin(name)));
        check_period(&pattern, fate.machine.as_ref().unwrap(), 300, periods);
        check_growth(&pattern, &fate);
    }
}

#[test]
fn guns_side_by_side_are_one_source() {
    let other = builtin("simkin-gun").shifted(-300, 200);
    assert_eq!(machine(&builtin("gosper-gun").union(&other)), gun(120, 5));
}

#[test]
fn what_was_thrown_out_before_is_no_part_of_the_machine() {
    let mess = builtin("r-pentomino").shifted(900, -330);
    assert_eq!(machine(&builtin("gosper-gun").union(&mess)), gun(30, 1));
}

#[test]
fn sources_of_different_speeds_are_no_machine() {
    let train = builtin("puffer-train").shifted(-2000, 3000);
    let both = fate(&builtin("gosper-gun").union(&train));
    assert_eq!((both.kind, both.proved), (Kind::Grows, false));
    assert_eq!(both.machine, None);
}

#[test]
fn a_gun_that_aims_at_an_eater_is_never_proved_however_far_that_is() {
    let eater = rle("2o$obo$2bo$2b2o!");
    for distance in [600i64, 1_000_000, 1 << 50] {
        let both = builtin("gosper-gun").union(&eater.clone().shifted(distance + 14, distance));
        let fate = analyze_within(&both, &untimed().max_generations(20_000)).unwrap();
        assert!(!(fate.kind == Kind::Grows && fate.proved), "{fate}");
    }
}

#[test]
fn growth_that_fills_the_plane_regularly_is_quadratic() {
    // One cell grows into a diamond.
    let diamond = under("B1234/S01234V", rle("o!"));
    assert_eq!(
        after(&diamond, 50).population(),
        (2 * 50 * 51 + 1u32).into()
    );
    let fate = fate(&diamond);
    assert_eq!((fate.kind, fate.growth_exponent), (Kind::Grows, Some(2.0)));
    assert_eq!((fate.proved, fate.machine), (false, None));
}

#[test]
fn a_fractal_is_not_quadratic() {
    let triangle = under("W90", rle("o!"));
    let fate = analyze_within(&triangle, &untimed().max_generations(3000)).unwrap();
    assert_eq!(fate.kind, Kind::Unknown);
}

#[test]
fn a_report_reads_back_from_its_json() {
    for name in ["block-layer", "pulsar", "acorn"] {
        let fate = fate(&builtin(name));
        let json = serde_json::to_string(&fate).unwrap();
        assert_eq!(serde_json::from_str::<Fate>(&json).unwrap(), fate);
    }
}

#[test]
fn machines_under_other_rules_keep_their_word() {
    for (rule, seed, kind) in [
        ("B368/S245", "obo$o2bo$o$o$o2bo$obo!", MachineKind::Puffer),
        ("B026/S1", "b2o$obo$2b2o!", MachineKind::Rake),
    ] {
        for start in 0..2 {
            let pattern = after(&under(rule, rle(seed)), start);
            let fate = fate(&pattern);
            let machine = fate.machine.as_ref().unwrap();
            assert_eq!((machine.kind, fate.proved), (kind, true), "{rule}");
            check_growth(&pattern, &fate);
            check_period(&pattern, machine, 200, 200);
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_machine_that_is_proved_outlives_whatever_lies_around_it(
        name in prop::sample::select(&["gosper-gun", "block-layer"][..]),
        obstacle in prop_oneof![Just(builtin("glider")), Just(builtin("lwss")), scatter(4, 4..10)],
        turn in transform(),
        along in -700..700i64,
        across in -40..40i64,
    ) {
        let obstacle = turn.apply_to(obstacle).shifted(along + across, along);
        let pattern = builtin(name).union(&obstacle);
        let fate = analyze_within(&pattern, &untimed().max_generations(12_000)).unwrap();
        if fate.kind == Kind::Grows && fate.proved {
            check_growth(&pattern, &fate);
        }
    }
}

#[test]
#[ignore = "reads LifeWiki's patterns from $SPARSELIFE_SHARED"]
fn lifewikis_machines_are_proved_to_be_what_lifelib_finds() {
    let text = fs::read_to_string(shared("objects/machines.json")).unwrap();
    let expected: BTreeMap<String, Value> = serde_json::from_str(&text).unwrap();
    assert_eq!(expected.len(), 33);
    let directory = lifewiki();
    for (file, expected) in expected {
        let pattern = format::load(directory.path().join(&file)).unwrap().pattern;
        assert_eq!(machine(&pattern), expected, "{file}");
    }
}

#[test]
#[ignore = "reads LifeWiki's patterns from $SPARSELIFE_SHARED"]
fn lifewikis_guns_of_large_ships_have_the_period_of_a_window_on_them() {
    let directory = lifewiki();
    for file in ["vgun", "p448dartgun", "p960_2c5gun"] {
        let path = directory.path().join(file).with_extension("rle");
        let pattern = format::load(path).unwrap().pattern;
        let fate = fate(&pattern);
        assert!(fate.proved, "{file}");
        check_period(&pattern, fate.machine.as_ref().unwrap(), 2400, 64);
    }
}

#[test]
#[ignore = "reads LifeWiki's patterns from $SPARSELIFE_SHARED"]
fn lifewikis_breeders_and_spacefillers_are_quadratic() {
    let directory = lifewiki();
    for file in [
        "breeder1",
        "rileysbreeder",
        "pufferfishbreeder",
        "max",
        "halfmax",
        "spacefiller1",
    ] {
        let path = directory.path().join(file).with_extension("rle");
        let fate = fate(&format::load(path).unwrap().pattern);
        assert_eq!(
            (fate.kind, fate.growth_exponent),
            (Kind::Grows, Some(2.0)),
            "{file}"
        );
    }
}
