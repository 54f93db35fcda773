//! Two rules that take turns.

use proptest::{collection::vec, prelude::*};
use sparselife::{
    Pattern, Rule,
    analysis::{Budget, Kind, Placement, analyze, check_period, compose, objects},
    board::{Board, Edges, Stepper},
    census::Search,
    run::Checkpoint,
};

use crate::{advanced, assert_saved_or_warned, common::seeded};

fn under(rule: &str, pattern: &Pattern) -> Pattern {
    pattern.clone().with_rule(rule.parse().unwrap())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn each_generation_is_stepped_by_its_own_half(
        (even, odd) in prop::sample::select(vec![
            ("B3/S23", "B2-a/S125"),
            ("B2/S34H", "B24/S3H"),
            ("B4/S456L", "B35/S34L"),
            ("R2,C2,S4-9,B5-7", "R2,C0,M1,S6..11,B4..6,NM"),
            ("R2,C0,M1,S3..7,B3..5,NC", "R2,C2,S4-9,B5-7,NC"),
        ]),
        cells in vec((0..9i64, 0..9i64), 20..50),
        start in 0..2u8,
    ) {
        let both = if even.starts_with('R') { [odd, even] } else { [even, odd] }.join("|");
        let soup = under(&both, &Pattern::from_iter(cells).with_generation(start.into()));
        let by_halves = (start..start + 5).fold(soup.clone(), |now, generation| {
            advanced(&under([even, odd][usize::from(generation % 2)], &now), 1)
        });
        prop_assert_eq!(advanced(&soup, 5), under(&both, &by_halves));
        assert_saved_or_warned(&soup);
    }
}

#[test]
fn what_both_halves_share_keeps_its_name_and_period() {
    for (name, code, period) in [
        ("block", "xs4_33", 1),
        ("blinker", "xp2_7", 2),
        ("pulsar", "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", 3),
        ("glider", "xq4_153", 4),
    ] {
        let pattern = under("B3/S23|B3/S238", &Pattern::builtin(name).unwrap());
        for pattern in [
            advanced(&pattern, 1),
            pattern.clone().with_generation(1u8.into()),
            pattern,
        ] {
            let fate = analyze(&pattern).unwrap();
            assert_eq!(
                (fate.apgcode.as_deref(), fate.period),
                (Some(code), Some(period))
            );
            assert_eq!(fate.figures.unwrap().min_rule, None);
            let checked = check_period(&pattern, 3, &Budget::new()).unwrap();
            assert_eq!(checked.is_some(), 3 % period == 0);
            let listed = &objects(&pattern).unwrap().objects[0];
            assert_eq!((&*listed.apgcode, listed.period), (code, period));
        }
    }
}

#[test]
fn a_pattern_that_is_still_under_one_half_is_no_still_life() {
    let block = Pattern::builtin("block").unwrap();
    let fate = analyze(&under("B3/S23|B3/S2", &block)).unwrap();
    assert_eq!((fate.kind, fate.lifespan), (Kind::Dies, Some(2)));
}

#[test]
fn a_checkpoint_in_an_odd_generation_resumes_with_the_second_half() {
    let start = under("B3/S23|B36/S125", &Pattern::builtin("acorn").unwrap());
    let folder = tempfile::tempdir().unwrap();
    let checkpoint = Checkpoint::new(folder.path().join("run.mc"), &start);
    checkpoint.save(&advanced(&start, 3), "").unwrap();
    let resumed = checkpoint.load().unwrap().unwrap().pattern;
    assert_eq!(advanced(&resumed, 4), advanced(&start, 7));
}

#[test]
fn a_census_keeps_both_halves() {
    let rule: Rule = "B3/S23|B3/S23-a".parse().unwrap();
    let census = Search::new("turns", 12).rule(rule.clone()).run().unwrap();
    let mut expected = std::collections::BTreeMap::<String, u64>::new();
    for at in 0..12 {
        let soup = sparselife::census::soup(&format!("turns{at}")).with_rule(rule.clone());
        for (code, count) in analyze(&soup).unwrap().census.unwrap() {
            *expected.entry(code).or_default() += count;
        }
    }
    assert_eq!(
        serde_json::to_value(&census).unwrap()["objects"],
        serde_json::json!(expected)
    );
    assert!(!expected.is_empty());
}

#[test]
fn what_would_lose_the_turn_is_refused() {
    let rule: Rule = "B3/S23|B36/S23".parse().unwrap();
    let glider = Pattern::builtin("glider").unwrap().with_rule(rule.clone());
    let error = compose(&[Placement::new(glider, 0, 0).advanced(1)]).unwrap_err();
    assert!(error.source.to_string().contains("take turns"));
    assert!(Stepper::new(&rule, 9, 9, Edges::Dead).is_err());
    assert!(
        "0".parse::<Board>()
            .unwrap()
            .step_under(&rule, Edges::Dead)
            .is_err()
    );
}
