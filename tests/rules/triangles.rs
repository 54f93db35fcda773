//! Triangular grids, against the geometry of the triangles themselves.

use std::collections::BTreeSet;

use proptest::{collection::vec, prelude::*};
use sparselife::{
    BigInt, Cell, Pattern, Rule,
    analysis::{
        Budget, Kind, Placement, Transform, analyze, analyze_within, compose, find, from_apgcode,
        objects,
    },
    board::{Edges, Stepper},
    format::{ReadOptions, Warning},
};

use crate::{advanced, assert_saved_or_warned, common::seeded};

/// Each cell is born beside one to its left, so a pattern runs to the right.
const DRIFT: &str = "R1,C2,S,B1,N@10L";

fn under(rule: &str, cells: impl IntoIterator<Item = (i64, i64)>) -> Pattern {
    Pattern::from_iter(cells).with_rule(rule.parse().unwrap())
}

/// A triangle's corners, in half sides across and in rows down.
fn corners((x, y): (i64, i64)) -> BTreeSet<(i64, i64)> {
    let (base, tip) = if (x + y) % 2 == 0 {
        (y, y + 1)
    } else {
        (y + 1, y)
    };
    [(x, base), (x + 2, base), (x + 1, tip)].into()
}

/// The pattern turned by a sixth of a circle about the corner (0, 0).
fn turned(pattern: &Pattern) -> Pattern {
    let turn = |cell: Cell| {
        let image = corners(cell.into())
            .into_iter()
            .map(|(x, y)| ((x - 3 * y) / 2, (x + y) / 2));
        image.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap()
    };
    let cells = pattern.cell_states().unwrap().into_iter();
    (pattern.clone()).with_cell_states(cells.map(|(cell, state)| (turn(cell), state)))
}

fn soups() -> impl Strategy<Value = Vec<(i64, i64)>> {
    vec((-4..5i64, -3..3i64), 8..40)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn neighbours_share_an_edge_or_a_corner(cell in (-70..70i64, -70..70i64)) {
        for (suffix, shared) in [("L", 1..=2), ("LE", 2..=2), ("LV", 1..=1)] {
            let near = (-3..4).flat_map(|y| (-3..4).map(move |x| (cell.0 + x, cell.1 + y)));
            let touching = near.filter(|&it| shared.contains(&corners(it).intersection(&corners(cell)).count()));
            let next = advanced(&under(&format!("B1/S{suffix}"), [cell]), 1);
            prop_assert_eq!(next.cells(), Pattern::from_iter(touching).cells());
        }
    }

    #[test]
    fn turns_and_flips_commute_with_a_step(rule in "B2/S12L[EVIOR]?|23/2/4L|R[23],C2,S4-9,B5-9,NL", cells in soups()) {
        let soup = under(&rule, cells);
        prop_assert_eq!(advanced(&turned(&soup), 3), turned(&advanced(&soup, 3)));
        for flip in [Transform::FlipX, Transform::FlipY, Transform::Half] {
            let flipped = |it| flip.try_apply_to(it).unwrap();
            prop_assert_eq!(advanced(&flipped(soup.clone()), 3), flipped(advanced(&soup, 3)));
        }
    }

    #[test]
    fn no_format_moves_a_cell_without_saying_so(rule in "(B4/S456L|45/4/3LV|R2,C2,S9,B8,NL)(:T10,8|:P12,12)?", cells in soups()) {
        assert_saved_or_warned(&under(&rule, cells));
    }

    #[test]
    fn what_a_soup_leaves_has_the_same_names_however_it_is_turned(rule in "B4/S456L|B46/S34L|B45/S34L|B2/S12LE", cells in soups()) {
        let (soup, budget) = (under(&rule, cells), Budget::new().max_generations(400));
        let fate = analyze_within(&soup, &budget).unwrap();
        prop_assume!(fate.proved);
        for other in [turned(&soup), turned(&turned(&soup)).reflected_left_right().shifted((BigInt::from(1) << 70) + 1, 1)] {
            let same = analyze_within(&other, &budget).unwrap();
            prop_assert_eq!((same.lifespan, same.period, &same.census), (fate.lifespan, fate.period, &fate.census));
        }
        for code in fate.census.unwrap().into_keys() {
            let spelt = from_apgcode(&code).unwrap().with_rule(soup.rule().clone());
            prop_assert_eq!(&objects(&turned(&spelt)).unwrap().objects[0].apgcode, &code);
            prop_assert_eq!(analyze(&spelt).unwrap().apgcode, Some(code));
        }
    }

    #[test]
    fn a_board_is_a_grid_whose_first_cell_is_even(width in 4..80usize, height in 4..80usize, wraps: bool, seed: u32) {
        let rule: Rule = "B34/S345L".parse().unwrap();
        let (edges, surface) = if wraps { (Edges::Wrapped, 'T') } else { (Edges::Dead, 'P') };
        let bounded = rule.clone().with_grid(&format!("{surface}{width},{height}")).unwrap();
        let window = bounded.finite_grid().unwrap();
        let noise = |at: u32| (((at * at) ^ seed).wrapping_mul(0x9e37_79b9) >> 30 == 0).into();
        let mut board: Vec<u8> = (0..(width * height) as u32).map(noise).collect();
        let start = Pattern::new().with_rule(bounded).with_array(window, &board).unwrap();
        Stepper::new(&rule, width, height, edges).unwrap().advance(&mut board, 2u8).unwrap();
        prop_assert_eq!(advanced(&start, 2).cells(), start.with_array(window, &board).unwrap().cells());
    }
}

#[test]
fn a_ship_has_come_back_only_when_its_triangles_point_as_they_did() {
    let fate = analyze(&under(DRIFT, [(0, 0)])).unwrap();
    assert_eq!(
        (fate.kind, fate.period, fate.dx),
        (Kind::Spaceship, Some(2), Some(2))
    );
    let apart = analyze(&under(DRIFT, [(0, 0), (0, 41)])).unwrap();
    assert_eq!(apart.census, Some([("xq2_1".into(), 2)].into()));
}

#[test]
fn what_would_turn_triangles_over_is_refused() {
    let cell = under("B4/S456L", [(0, 0)]);
    let place = |x, turn| {
        let built = compose(&[Placement::new(cell.clone(), x, 0).transformed(turn)]);
        built
            .map(|it| it.pattern.cells().unwrap())
            .map_err(|it| it.source.to_string())
    };
    assert_eq!(place(2, Transform::FlipX), Ok(vec![Cell::new(2, 0)]));
    assert_eq!(place(1, Transform::FlipY), Ok(vec![Cell::new(1, 0)]));
    assert!(
        place(1, Transform::Identity)
            .unwrap_err()
            .contains("point the other way")
    );
    assert!(
        place(0, Transform::Cw)
            .unwrap_err()
            .contains("cannot take cw")
    );
    assert!(
        find(&cell, &cell, 1)
            .unwrap_err()
            .to_string()
            .contains("triangles")
    );
}

#[test]
fn a_grid_whose_corner_is_odd_moves_an_apgcode_and_warns_of_a_file() {
    let options = ReadOptions::new().rule("B4/S456L:T10,8".parse().unwrap());
    let loaded = options
        .read(&b"x = 1, y = 1, rule = B4/S456L\no!"[..])
        .unwrap();
    assert_eq!(loaded.warnings, [Warning::Triangles]);
    let spelt = sparselife::resolve("xs1_1", &options).unwrap().pattern;
    assert_eq!(spelt.cells().unwrap(), [Cell::new(1, 0)]);
}
