//! Fates, objects and censuses under rules that are not plain.

use proptest::prelude::*;
use sparselife::{
    Pattern, Rule, Universe,
    analysis::{Budget, Fate, Kind, analyze, analyze_within, objects},
    board::{Board, Edges},
    census::{Census, Search, soup},
    format::{ReadOptions, read_rule},
    resolve,
    run::{Condition, Run},
};

use crate::{common::seeded, pattern};

const GLIDER: &str = ".A$2.A$3A";
const R_PENTOMINO: &str = ".2A$2A$.A";

fn rule(text: &str) -> Rule {
    Rule::parse_keeping_states(text).unwrap()
}

fn fate(text: &str, body: &str) -> Fate {
    analyze(&pattern(rule(text), body)).unwrap()
}

#[test]
fn a_generations_oscillator_has_lifelibs_code() {
    let code = "xp32_ss2gzw11_wsfm76cg_x86668_wke2024_ws6i1_x1";
    let found = fate("23/3/11", "4.B$2.2AEC$.2A3ED$ABCHJHE$.2AB.2HF$2.AJ2.G$7.J");
    assert_eq!((found.kind, found.period), (Kind::Oscillator, Some(32)));
    assert_eq!(found.apgcode.as_deref(), Some(code));
    assert_eq!(found.census, Some([(code.into(), 1)].into()));
    let spelt = resolve(format!("{code}/g11b3s23"), &ReadOptions::new()).unwrap();
    assert_eq!(analyze(&spelt.pattern).unwrap().apgcode, found.apgcode);
}

#[test]
fn ships_of_brians_brain_that_part_are_counted() {
    let one = fate("/2/3", "AB$AB");
    assert_eq!(
        (one.kind, one.period, one.dx),
        (Kind::Spaceship, Some(1), Some(-1))
    );
    let two = fate("/2/3", "AB3.BA$AB3.BA");
    assert_eq!((two.kind, two.lifespan), (Kind::Stabilizes, Some(0)));
    assert_eq!(two.census, Some([(one.apgcode.unwrap(), 2)].into()));
}

#[test]
fn a_cell_lives_through_all_its_dying_states() {
    let found = fate("/2/40", "A");
    assert_eq!((found.kind, found.lifespan), (Kind::Dies, Some(39)));
}

#[test]
fn an_electron_goes_round_its_loop() {
    // The cells are the same in every generation; only their states tell the period.
    for grid in ["", ":T20,20", ":P0,20"] {
        let found = fate(&format!("WireWorld{grid}"), ".BA2C$C4.C$.4C");
        assert_eq!((found.kind, found.period), (Kind::Oscillator, Some(10)));
        assert_eq!((found.apgcode, found.census), (None, None));
    }
    // The head leaves the wire at generation 4, and its tail at 5.
    let found = fate("WireWorld", "BA3C");
    assert_eq!((found.kind, found.lifespan), (Kind::Stabilizes, Some(5)));
}

#[test]
fn history_has_the_fate_of_its_live_cells() {
    assert_eq!(fate("LifeHistory", GLIDER).speed.unwrap(), "c/4 diagonal");
    let found = fate("LifeSuper", R_PENTOMINO);
    assert_eq!(
        (found.lifespan, found.final_population),
        (Some(1103), Some(116))
    );
    assert_eq!(found.rule, rule("LifeSuper"));
    // The wall kills two cells of the block, and the other two cannot last.
    let found = fate("LifeHistory", "2AF$2A");
    assert_eq!((found.kind, found.lifespan), (Kind::Dies, Some(2)));
}

#[test]
fn a_fate_under_history_reads_back_with_its_states() {
    let stored = serde_json::to_string(&fate("LifeHistory", GLIDER)).unwrap();
    let read: Fate = serde_json::from_str(&stored).unwrap();
    assert_eq!(
        (&*read.rule.to_string(), read.rule.states()),
        ("LifeHistory", 7)
    );
}

#[test]
fn life_with_a_range_of_one_has_lifes_census() {
    let census = |text| {
        Search::new("range", 6)
            .rule(rule(text))
            .threads(1)
            .run()
            .unwrap()
    };
    let [ours, plain] = ["R1,C2,S2-3,B3", "B3/S23"].map(census);
    assert_eq!(ours.objects(), plain.objects());
    assert_eq!(ours.longest_lived(), plain.longest_lived());
}

#[test]
fn a_census_of_generations_or_of_a_long_range_is_stored_whole() {
    for (text, soups) in [("23/3/3", 20), ("Bosco's Rule", 1)] {
        let census = Search::new("a", soups)
            .max_generations(2000)
            .rule(rule(text))
            .run()
            .unwrap();
        assert!(!census.objects().is_empty(), "{text}");
        for object in census.objects() {
            let spelt = resolve(&object.apgcode, &ReadOptions::new().rule(rule(text))).unwrap();
            let found = analyze(&spelt.pattern).unwrap();
            assert_eq!(
                (found.apgcode, found.speed),
                (Some(object.apgcode), object.speed)
            );
        }
        let stored = serde_json::to_string(&census).unwrap();
        assert_eq!(serde_json::from_str::<Census>(&stored).unwrap(), census);
    }
}

#[test]
fn life_with_a_range_of_one_has_lifes_objects() {
    let mut start =
        after(&soup("abc"), 150).union(&pattern(Rule::LIFE, R_PENTOMINO).shifted(900, 0));
    for phase in 0..4 {
        let glider = after(&pattern(Rule::LIFE, GLIDER), phase);
        start = start.union(&glider.shifted(-500, 20 * phase));
    }
    let plain = objects(&start).unwrap();
    assert!(plain.objects.len() > 4 && plain.active.len() == 1);
    for text in ["R1,C2,S2-3,B3", "LifeHistory"] {
        assert_eq!(
            objects(&start.clone().with_rule(rule(text))).unwrap(),
            plain
        );
    }
}

#[test]
fn a_generations_ship_is_listed_beside_what_is_still_dying() {
    let found = objects(&pattern(rule("/2/3"), "AB9.B$AB")).unwrap();
    let ship = &found.objects[0];
    assert_eq!(
        (&*ship.apgcode, ship.direction.as_deref()),
        ("xq1_03_3", Some("W"))
    );
    assert_eq!((found.objects.len(), found.active[0].bounds.x), (1, 11));
    assert!(objects(&pattern(rule("WireWorld"), "C")).is_err());
}

#[test]
fn a_run_under_history_or_generations_stops_when_it_has_settled() {
    for (text, body, lifespan) in [("LifeHistory", R_PENTOMINO, 1103), ("/2/3", "AB9.B$AB", 1)] {
        let mut universe = Universe::new(&pattern(rule(text), body)).unwrap();
        let outcome = Run::new()
            .to(100_000u32)
            .until(Condition::Settled)
            .advance(&mut universe)
            .unwrap();
        assert_eq!(outcome.lifespan, Some(lifespan));
    }
}

#[test]
fn what_cannot_be_named_or_held_is_refused() {
    for text in ["WireWorld", "LifeHistory", "23/3/3:T64"] {
        let error = Search::new("no", 1).rule(rule(text)).run().unwrap_err();
        assert!(error.to_string().contains("cannot name"), "{error}");
    }
    let mut board = Board::new(vec![vec![1]]).unwrap();
    assert!(board.step_under(&rule("Bugs"), Edges::Dead).is_err());
    assert!(board.step_under(&rule("/2/3"), Edges::Dead).is_err());
}

#[test]
fn the_census_of_a_two_state_table_needs_no_rule_file() {
    let text = "@RULE Still\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:permute\n1,0,0,0,0,0,0,0,0,0";
    let table = read_rule(text.as_bytes()).unwrap();
    let census = Search::new("table", 1).rule(table).run().unwrap();
    assert_eq!(
        census.rule().to_string().parse().as_ref(),
        Ok(census.rule())
    );
}

fn after(pattern: &Pattern, generations: u64) -> Pattern {
    let mut universe = Universe::new(pattern).unwrap();
    universe.advance(generations).unwrap();
    universe.snapshot()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_proved_cycle_starts_at_the_lifespan_and_no_sooner(
        text in prop::sample::select(vec![
            "23/3/3", "345/34/6", "2345/34/4H", "Bugs", "R2,C3,S5-9,B6-8", "R2,C2,S3-6,B4-5,NN",
            "R2,C2,S7-11,B0-16,23", "R2,C2,S5-9,B7-8:T40,40",
        ]),
        seed in 0..1000u32,
    ) {
        let start = soup(&seed.to_string()).with_rule(rule(text));
        let budget = Budget::new().max_generations(2000).max_population(3000);
        let found = analyze_within(&start, &budget).unwrap();
        if let (Some(lifespan), Some(period), Some(dx), Some(dy)) = (found.lifespan, found.period, found.dx, found.dy) {
            let recurs = |time| {
                let then = after(&start, time);
                after(&then, period).cell_states() == then.shifted(dx, dy).cell_states()
            };
            prop_assert!(recurs(lifespan));
            prop_assert!(lifespan == 0 || !recurs(lifespan - 1));
        }
    }
}
