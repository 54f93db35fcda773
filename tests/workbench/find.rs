//! Locating a part.

use std::collections::BTreeSet;

use proptest::prelude::*;
use sparselife::{
    BigInt, BigUint, Cell, Error, Pattern,
    analysis::{Transform, find},
};

use crate::{
    Cells, after, at, builtin, cells, common::seeded, rle, scatter, transform, turned, under,
};

/// Every set of cells that is one of the shapes with nothing touching it, by trying each live cell.
fn naive(shapes: &[Cells], pattern: &Cells) -> BTreeSet<Cells> {
    let mut found = BTreeSet::new();
    for (shape, cell) in shapes
        .iter()
        .flat_map(|shape| pattern.iter().map(move |cell| (shape, cell)))
    {
        let first = shape.first().unwrap();
        let moved = |at: &Cell| Cell::new(at.x - first.x + cell.x, at.y - first.y + cell.y);
        let placed: Cells = shape.iter().map(moved).collect();
        let around = placed
            .iter()
            .flat_map(|at| (0..9).map(|by| Cell::new(at.x + by % 3 - 1, at.y + by / 3 - 1)));
        if around
            .into_iter()
            .all(|at| pattern.contains(&at) == placed.contains(&at))
        {
            found.insert(placed);
        }
    }
    found
}

fn check(part: &Pattern, period: u64, pattern: &Pattern) {
    let shape = |turn, phase| {
        let turned: Pattern = turned(&cells(part), turn).into_iter().collect();
        cells(&after(&turned.with_rule(pattern.rule().clone()), phase))
    };
    let shapes = Transform::ALL
        .iter()
        .flat_map(|&turn| (0..period).map(move |phase| shape(turn, phase)));
    let expected = naive(&shapes.collect::<Vec<_>>(), &cells(pattern));
    let found = find(part, pattern, usize::MAX).unwrap();
    assert_eq!(
        (&found.count, found.matches.len()),
        (&expected.len().into(), expected.len())
    );
    assert!(found.matches.is_sorted_by_key(|it| (&it.y, &it.x)));
    let placed = found.matches.iter().map(|it| {
        let [x, y] = [&it.x, &it.y].map(|at| i64::try_from(at).unwrap());
        at(&shape(it.transform, it.phase), x, y)
    });
    assert_eq!(placed.collect::<BTreeSet<_>>(), expected);
    let some = find(part, pattern, 3).unwrap();
    assert_eq!(
        (some.count, &some.matches[..]),
        (found.count, &found.matches[..expected.len().min(3)])
    );
}

#[test]
fn a_glider_that_has_only_advanced_is_not_said_to_be_flipped() {
    for phase in 0..4 {
        let found = find(&builtin("glider"), &after(&builtin("glider"), phase), 9).unwrap();
        let [only] = &found.matches[..] else {
            panic!("{found:?}")
        };
        assert_eq!((only.transform, only.phase), (Transform::Identity, phase));
    }
}

#[test]
fn a_part_of_several_objects_may_have_others_between_them() {
    let pair = builtin("block").union(&builtin("boat").shifted(150, 70));
    let pattern = Transform::Ccw.apply_to(pair.clone().union(&builtin("pulsar").shifted(60, 30)));
    assert_eq!(find(&pair, &pattern, 0).unwrap().count, 1u8.into());
    check(&pair, 1, &pattern.shifted(-77, 5));
}

#[test]
fn matches_are_counted_and_ordered_past_64_bits() {
    // 4^40 blinkers, in a square lattice.
    let mut lattice = builtin("blinker");
    for level in 0..40u32 {
        let side = BigInt::from(8) << level;
        lattice = lattice.clone().union(&lattice.shifted(side.clone(), 0));
        lattice = lattice.clone().union(&lattice.shifted(0, side));
    }
    let far = BigInt::from(-1) << 100u8;
    let found = find(&builtin("blinker"), &lattice.shifted(3, far.clone()), 100).unwrap();
    assert_eq!(found.count, BigUint::from(1u8) << 80);
    let places = found.matches.into_iter().map(|it| (it.x, it.y));
    assert!(places.eq((0..100).map(|at| (BigInt::from(3 + 8 * at), far.clone()))));
}

#[test]
fn only_the_orientations_that_the_rule_keeps_are_sought() {
    let both = under("B2/S34H", rle("o8bo$bo6bo!"));
    assert_eq!(find(&rle("o$bo!"), &both, 0).unwrap().count, 2u8.into());
    let bent = under("B/S012H", rle("2o7b2o$o9bo!"));
    assert_eq!(find(&rle("2o$o!"), &bent, 0).unwrap().count, 1u8.into());
}

#[test]
fn a_part_is_run_under_larger_than_life() {
    // Life on every other cell of every other row, by the weights of its neighbours.
    let rule = "R2,C2,S2-3,B3,NW1010100000100010000010101";
    let spread = |cells: Cells| cells.into_iter().map(|at| (2 * at.x, 2 * at.y));
    let glider = builtin("glider");
    let copies = (0..4).zip(Transform::ALL).flat_map(|(phase, turn)| {
        let copy = turned(&cells(&after(&glider, phase)), turn);
        spread(at(&copy, 20 * phase as i64, 0))
    });
    let (part, pattern) = (
        spread(cells(&glider)).collect(),
        under(rule, copies.collect()),
    );
    assert_eq!(find(&part, &pattern, 0).unwrap().count, 4u8.into());
    check(&part, 4, &pattern);
}

#[test]
fn under_history_the_live_cells_are_searched_whatever_their_marks() {
    // One glider is marked, and both come to have trails.
    let marked = [(21, 0), (22, 1), (20, 2), (21, 2), (22, 2)];
    let plain = marked.map(|(x, y)| ((x - 20, y), 1));
    let cells = plain.into_iter().chain(marked.map(|at| (at, 3)));
    let history = under("LifeHistory", Pattern::new()).with_cell_states(cells);
    for part in [
        builtin("glider"),
        after(&under("LifeHistory", builtin("glider")), 8),
    ] {
        for time in [0, 40] {
            let found = find(&part, &after(&history, time), 9).unwrap().matches;
            let corners = found.into_iter().map(|it| (it.x, it.y));
            let gone = time / 4;
            assert!(corners.eq([0, 20].map(|x| ((x + gone).into(), gone.into()))));
        }
    }
}

#[test]
fn a_rule_with_more_states_is_refused() {
    let error = find(&builtin("block"), &under("23/3/3", builtin("block")), 1).unwrap_err();
    assert!(error.to_string().contains("two-state"), "{error}");
}

#[test]
fn an_empty_or_huge_part_is_refused_and_an_empty_pattern_has_no_match() {
    let block = builtin("block");
    assert!(matches!(
        find(&Pattern::new(), &block, 1),
        Err(Error::Unsupported { .. })
    ));
    let wide = block.clone().union(&block.clone().shifted(1i64 << 40, 0));
    assert!(matches!(
        find(&wide, &block, 1),
        Err(Error::TooLarge { .. })
    ));
    assert_eq!(find(&block, &Pattern::new(), 1).unwrap().count, 0u8.into());
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn what_is_found_is_what_trying_every_place_finds(
        (name, period) in prop::sample::select(&[("glider", 4), ("blinker", 2), ("eater", 1), ("lwss", 4), ("r-pentomino", 1)][..]),
        copies in prop::collection::vec((transform(), 0..4u64, -70..70i64, -70..70i64), 1..30),
        noise in scatter(70, 0..150),
    ) {
        let copy = |&(turn, phase, x, y)| at(&turned(&cells(&after(&builtin(name), phase)), turn), x, y);
        let pattern: Pattern = copies.iter().flat_map(copy).chain(cells(&noise)).collect();
        check(&builtin(name), period, &pattern);
    }

    #[test]
    fn a_part_that_dies_is_found_in_its_one_phase(noise in scatter(40, 100..400)) {
        check(&rle("obo!"), 1, &noise.shifted(-13, -32));
    }
}
