//! Answers from far ahead: long periods, growth with no period in sight, and explosions.

use sparselife::{
    Pattern,
    analysis::{Kind, Limit, analyze_within, check_period, soup},
    format::ReadOptions,
    resolve,
};

use crate::{builtin, common, fate, rle, under, untimed};

/// A glider between two pentadecathlons, beside a field of blocks. At c/4, each 15 cells more between
/// them add 120 generations to the period of 60.
fn shuttle(extra: i64) -> Pattern {
    let pentadecathlon = rle("2bo4bo$2ob4ob2o$2bo4bo!");
    let blocks = (0..64 * 64).map(|at: i64| (at % 64, at / 64));
    let blocks = blocks.map(|(x, y)| (x + x / 2 * 6, y + y / 2 * 6 - 300));
    (pentadecathlon.clone().union(&blocks.collect()))
        .union(&rle("o$b2o$2o!").shifted(16, 3))
        .union(&pentadecathlon.shifted(25 + 15 * extra, 4 + 15 * extra))
}

fn shared(path: &str) -> Pattern {
    let path = common::shared(path);
    let opened = resolve(path.to_str().unwrap(), &ReadOptions::new());
    opened.unwrap().pattern
}

#[test]
fn a_period_of_millions_is_found_and_proved() {
    let found = fate(&shuttle(25_000));
    assert_eq!(
        (found.kind, found.period, found.proved),
        (Kind::Oscillator, Some(3_000_060), true)
    );
    assert_eq!(found.apgcode.unwrap(), "ov_p3000060");
    let short = untimed().max_generations(300_000);
    let found = analyze_within(&shuttle(25_000), &short).unwrap();
    assert_eq!(found.limit, Some(Limit::Generations));
}

#[test]
fn a_long_cycle_may_start_late() {
    let found = fate(&shuttle(10_000).union(&builtin("diehard").shifted(-200, 0)));
    assert_eq!(
        (found.kind, found.lifespan, found.period),
        (Kind::Stabilizes, Some(130), Some(1_200_060))
    );
}

#[test]
fn a_claimed_period_is_checked_and_reduced_to_the_least() {
    let check = |pattern: &Pattern, period| {
        let found = check_period(pattern, period, &untimed()).unwrap();
        found.map(|it| (it.period.unwrap(), it.dx.unwrap(), it.dy.unwrap()))
    };
    let (shuttle, glider) = (shuttle(1_000_000), builtin("glider"));
    assert_eq!(check(&shuttle, 120_000_060), Some((120_000_060, 0, 0)));
    assert_eq!(check(&shuttle, 120_000_000), None);
    assert_eq!(check(&glider, 1_000_000), Some((4, 1, 1)));
    assert_eq!(
        check(&under("LifeHistory", glider.clone()), 8),
        Some((4, 1, 1))
    );
    assert_eq!([0, 2, 7].map(|period| check(&glider, period)), [None; 3]);
    assert_eq!(check(&builtin("block"), 97), Some((1, 0, 0)));
    // It settles, but never comes back.
    assert_eq!(check(&rle("2o$o!"), 4), None);
    assert!(check_period(&glider, u64::MAX, &untimed()).is_err());
}

#[test]
fn sierpinskis_triangle_grows_with_its_dimension() {
    let budget = untimed().max_population(400_000);
    let found = analyze_within(&under("W90", rle("o!")), &budget).unwrap();
    // log 3 / log 2 is 1.585.
    assert_eq!((found.kind, found.explodes), (Kind::Grows, false));
    assert!(
        (found.growth_exponent.unwrap() - 1.585).abs() < 0.01,
        "{found}"
    );
    assert!(found.generations_checked > 1 << 20 && !found.proved);
}

#[test]
fn a_soup_that_explodes_is_called_so_with_no_limit_to_stop_it() {
    for rule in ["B2/S", "B3/S012345678", "B1357/S1357", "/2/3"] {
        let found = fate(&under(rule, soup("abc")));
        assert_eq!(
            (found.kind, found.explodes, found.proved),
            (Kind::Grows, true, false),
            "{rule}"
        );
        assert!(found.to_string().contains("explodes"), "{found}");
    }
}

#[test]
fn many_separate_bursts_are_no_explosion() {
    // Each glider turns its block into a pi-heptomino, which ends as 55 cells.
    let collision = |at: i64| {
        let [left, top] = [
            at % 40 * 400 + at * at % 251,
            at / 40 * 400 + at.pow(3) % 241,
        ];
        let glider =
            [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x - at % 4, y - at % 4));
        let cells = glider
            .into_iter()
            .chain([(37, 41), (38, 41), (37, 42), (38, 42)]);
        cells.map(move |(x, y)| (left + x, top + y))
    };
    let found = fate(&(0..1600).flat_map(collision).collect());
    assert_eq!(
        (found.kind, found.final_population),
        (Kind::Stabilizes, Some(1600 * 55))
    );
}

#[test]
#[ignore = "reads other people's patterns from $SPARSELIFE_SHARED"]
fn the_half_baked_knightship_has_its_published_period() {
    let found = fate(&shared("bench/patterns/half-baked-knightship.mc.gz"));
    assert_eq!(
        (found.kind, found.period, found.dx, found.dy),
        (Kind::Spaceship, Some(2_621_440), Some(-3), Some(-6))
    );
}

#[test]
#[ignore = "reads other people's patterns from $SPARSELIFE_SHARED"]
fn the_bricklayer_grows_linearly() {
    let found = fate(&shared("objects/bricklayer.rle"));
    assert_eq!(
        (found.kind, found.growth_exponent),
        (Kind::Grows, Some(1.0))
    );
}
