//! Building patterns, and cutting them.

use proptest::prelude::*;
use sparselife::{
    BigInt, BigUint, Bounds, Pattern, Rect,
    analysis::{Placement, Transform, compose},
};

use crate::{
    Cells, after, at, builtin, cells, common::seeded, rle, scatter, transform, turned, under,
};

fn alone(placement: Placement) -> Pattern {
    compose(&[placement]).unwrap().pattern
}

fn refusal(placements: &[Placement]) -> (usize, String) {
    let error = compose(placements).unwrap_err();
    (error.placement, error.source.to_string())
}

#[test]
fn a_ship_is_rewound_any_distance_along_its_lane() {
    let far = BigInt::from(10).pow(30);
    let glider = Placement::new(rle("bo$2bo$3o!"), 0, 0);
    assert_eq!(
        alone(glider.advanced(&far * -4)),
        rle("bo$2bo$3o!").shifted(-&far, -&far)
    );
}

#[test]
fn a_synthesis_is_rewound_glider_by_glider_but_not_through_a_meeting() {
    let closing = rle("bo$2bo$3o!").union(&rle("bo$o$3o!").shifted(14, 1));
    let earlier = alone(Placement::new(closing.clone(), 0, 0).advanced(-101));
    assert_eq!(cells(&after(&earlier, 101)), cells(&closing));

    let parting = rle("bo$o$3o!").union(&rle("bo$2bo$3o!").shifted(14, 1));
    let (_, reason) = refusal(&[Placement::new(parting, 0, 0).advanced(-100)]);
    assert!(reason.contains("would have met"), "{reason}");
}

#[test]
fn what_does_not_repeat_cannot_be_rewound() {
    let block = Placement::new(builtin("block"), 0, 0);
    for name in ["r-pentomino", "gosper-gun", "diehard"] {
        let (which, reason) = refusal(&[
            block.clone(),
            Placement::new(builtin(name), 9, 9).advanced(-1),
        ]);
        assert!(which == 1 && reason.contains("does not repeat"), "{reason}");
    }
}

#[test]
fn placements_must_agree_on_the_rule_the_grid_and_the_background() {
    let block = |rule, x| Placement::new(under(rule, builtin("block")), x, 0);
    assert!(
        refusal(&[block("B3/S23", 0), block("B36/S23", 9)])
            .1
            .contains("B36/S23")
    );
    assert!(
        refusal(&[block("B3/S23:T10,10", 4)])
            .1
            .contains("outside the grid")
    );
    assert!(
        refusal(&[block("B026/S1", 0).advanced(3)])
            .1
            .contains("even generations")
    );
}

#[test]
fn cells_that_coincide_or_touch_are_overlaps_and_near_ones_are_not() {
    let blocks = [0, 1, 3, 6].map(|x| Placement::new(builtin("block"), x, 0));
    let overlaps = compose(&blocks).unwrap().overlaps;
    let found: Vec<_> = (overlaps.into_iter())
        .map(|it| (it.placements, it.shared, it.bounds.to_rect().unwrap()))
        .collect();
    assert_eq!(
        found,
        [
            ([0, 1], 2u8.into(), Rect::new(1, 0, 1, 2)),
            ([1, 2], 0u8.into(), Rect::new(3, 0, 1, 2))
        ]
    );
}

#[test]
fn a_region_of_any_size_is_cut_from_a_tree() {
    let far = BigInt::from(1) << 90u8;
    let three = [0u8, 1, 2].map(|at| Placement::new(builtin("block"), &far * at, -&far * at));
    let region = Bounds {
        x: 1.into(),
        y: -&far,
        width: BigUint::from(1u8) << 90u8,
        height: BigUint::from(1u8) << 100u8,
    };
    let expected = rle("o$o!")
        .shifted(1, 0)
        .union(&rle("o$o!").shifted(far.clone(), -&far));
    assert_eq!(compose(&three).unwrap().pattern.cropped(&region), expected);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_pattern_is_turned_then_put_down_then_advanced(
        placements in prop::collection::vec((scatter(6, 1..20), transform(), -30..30i64, -30..30i64, 0..20u64), 1..5),
    ) {
        let (mut expected, mut asked) = (Cells::new(), Vec::new());
        for (pattern, turn, x, y, time) in placements {
            let placed = at(&turned(&cells(&pattern), turn), x, y);
            expected.extend(cells(&after(&placed.into_iter().collect(), time)));
            asked.push(Placement::new(pattern.shifted(3, -8), x, y).transformed(turn).advanced(time));
        }
        prop_assert_eq!(compose(&asked).unwrap().pattern, expected.into_iter().collect());
    }

    #[test]
    fn rewinding_is_undone_by_running(
        name in prop::sample::select(&["glider", "mwss", "loafer", "pulsar", "queen-bee-shuttle", "block"][..]),
        rule in prop::sample::select(&["B3/S23", "B3/S23:T48,48"][..]),
        turn in transform(),
        time in 1..200i64,
    ) {
        let placement = Placement::new(under(rule, builtin(name)), -7, -3).transformed(turn);
        let earlier = alone(placement.clone().advanced(-time));
        prop_assert_eq!(cells(&after(&earlier, time as u64)), cells(&alone(placement)));
    }

    #[test]
    fn cropping_keeps_the_cells_inside(
        pattern in scatter(70, 0..600),
        (x, y, width, height) in (-10..70i64, -10..70i64, 0..80u64, 0..80u64),
    ) {
        let region = Bounds { x: x.into(), y: y.into(), width: width.into(), height: height.into() };
        let mut expected = cells(&pattern);
        expected.retain(|&cell| Rect::new(x, y, width, height).contains(cell));
        // Turning it there and back makes it a quadtree.
        let tree = Transform::Ccw.apply_to(pattern.clone().rotated_clockwise());
        prop_assert_eq!(cells(&pattern.cropped(&region)), expected.clone());
        prop_assert_eq!(cells(&tree.cropped(&region)), expected);
    }
}
