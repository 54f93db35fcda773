//! What holds for every pattern, checked on random ones against plain running.

use num_integer::Integer;
use proptest::prelude::*;
use sparselife::{
    Engine, Options, Pattern, Universe,
    analysis::{Fate, analyze_within, from_apgcode},
};

use crate::{common::seeded, fate, under, untimed};

/// Rules under which small patterns mostly settle: isotropic or not, with B0 or without.
const RULES: [&str; 12] = [
    "B36/S23",
    "B36/S125",
    "B368/S245",
    "B3678/S34678",
    "B3/S2-i34q",
    "B2-a/S12",
    "B2/S34H",
    "B245/S3H",
    "B23/S2V",
    "B01245/S0125",
    "B0124/S0",
    "B0123478/S01234678",
];

const GRIDS: [&str; 9] = [
    "", "", "", ":T12,10", ":P14,12", ":K12*,12", ":S12", ":T0,12", ":P12,0",
];

fn small_pattern() -> impl Strategy<Value = Pattern> {
    prop::collection::vec((-4i64..4, -4i64..4), 5..40).prop_map(Pattern::from_iter)
}

fn after(pattern: &Pattern, generations: u64) -> Pattern {
    let mut universe =
        Universe::with_options(pattern, Options::new().engine(Engine::Tiles)).unwrap();
    universe.advance(generations).unwrap();
    universe.snapshot()
}

fn repeats(pattern: &Pattern, period: u64, fate: &Fate) -> bool {
    let moved = pattern.clone().shifted(fate.dx.unwrap(), fate.dy.unwrap());
    after(pattern, period).cells() == moved.cells()
}

/// Checks each claim of a proved fate by running the pattern.
fn check(pattern: &Pattern, fate: &Fate) {
    let lifespan = fate.lifespan.unwrap();
    let ash = after(pattern, lifespan);
    assert_eq!(ash.population(), fate.final_population.unwrap().into());
    if let Some(period) = fate.period {
        assert!(repeats(&ash, period, fate));
        assert!(lifespan == 0 || !repeats(&after(pattern, lifespan - 1), period, fate));
    }
    let mut common_period = fate.period.unwrap_or(1);
    for code in fate
        .census
        .iter()
        .flatten()
        .map(|(code, _)| code)
        .filter(|code| code.starts_with('x'))
    {
        let rule = pattern.rule().to_string();
        let alone = crate::fate(&under(
            rule.split(':').next().unwrap(),
            from_apgcode(code).unwrap(),
        ));
        assert_eq!(alone.apgcode.as_ref(), Some(code));
        assert_eq!(alone.census, Some([(code.clone(), 1)].into()));
        common_period = common_period.lcm(&alone.period.unwrap());
    }
    if fate.census.is_some() {
        assert_eq!(
            after(&ash, 3000u64.next_multiple_of(common_period)).population(),
            ash.population()
        );
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn turning_reflecting_and_shifting_change_nothing_in_life(
        pattern in small_pattern(),
        turns in 0..4,
        reflects in any::<bool>(),
        (dx, dy) in any::<(i32, i32)>(),
    ) {
        let mut moved = (0..turns).fold(pattern.clone(), |moved, _| moved.rotated_clockwise());
        if reflects {
            moved = moved.reflected_left_right();
        }
        let [mut expected, mut found] = [pattern, moved.shifted(dx, dy)].map(|pattern| fate(&pattern));
        for fate in [&mut expected, &mut found] {
            (fate.dx, fate.dy, fate.generations_checked) = (None, None, 0);
        }
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_lifespan_counts_down_as_the_pattern_runs(pattern in small_pattern(), head_start in 1..200u64) {
        let (early, late) = (fate(&pattern), fate(&after(&pattern, head_start)));
        prop_assert_eq!(late.lifespan, early.lifespan.map(|lifespan| lifespan.saturating_sub(head_start)));
        prop_assert_eq!(late.census, early.census);
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn what_is_proved_under_any_rule_and_grid_comes_true(
        pattern in small_pattern(),
        rule in prop::sample::select(&RULES),
        grid in prop::sample::select(&GRIDS),
        generation in 0..2u8,
    ) {
        let pattern = under(&format!("{rule}{grid}"), pattern).with_generation(generation.into());
        let fate = analyze_within(&pattern, &untimed().max_generations(2000).max_population(1000)).unwrap();
        prop_assume!(fate.lifespan.is_some());
        check(&pattern, &fate);
    }
}
