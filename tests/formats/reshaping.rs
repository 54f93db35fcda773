//! Patterns as values, against plain sets of cells.

use std::collections::BTreeSet;

use proptest::prelude::*;
use sparselife::{BigInt, Cell, Pattern, Rect};

use crate::{as_tree, common};

type Set = BTreeSet<Cell>;

/// A few clusters, near the origin or very far from it.
fn cells() -> impl Strategy<Value = Set> {
    let place = || prop_oneof![3 => -20..20i64, 1 => -(1i64 << 60)..1 << 60];
    let cluster = (
        place(),
        place(),
        prop::collection::vec((0..20i64, 0..20i64), 0..60),
    )
        .prop_map(|(left, top, cells)| {
            Vec::from_iter(cells.iter().map(|(x, y)| Cell::new(left + x, top + y)))
        });
    prop::collection::vec(cluster, 0..4)
        .prop_map(|clusters| clusters.into_iter().flatten().collect())
}

/// The cells kept as a list, and as a quadtree whose squares are out of line with the list's blocks.
fn both_forms(cells: &Set) -> [Pattern; 2] {
    let moved = Pattern::from_iter(cells.iter().map(|cell| (cell.x + 3, cell.y - 5)));
    let tree = as_tree(moved).shifted(-3, 5);
    [cells.iter().copied().collect(), tree]
}

#[track_caller]
fn assert_holds(pattern: Pattern, expected: impl IntoIterator<Item = Cell>) {
    let expected = Vec::from_iter(Set::from_iter(expected));
    assert_eq!(pattern.cells().unwrap(), expected);
    assert_eq!(pattern.population(), expected.len().into());
    assert_eq!(pattern.is_empty(), expected.is_empty());
    let span = |of: fn(&Cell) -> i64| {
        let (first, last) = (
            expected.iter().map(of).min()?,
            expected.iter().map(of).max()?,
        );
        Some((first, last.abs_diff(first) + 1))
    };
    let bounds = span(|cell| cell.x).zip(span(|cell| cell.y));
    assert_eq!(
        pattern.bounds().map(|bounds| bounds.to_rect().unwrap()),
        bounds.map(|((x, width), (y, height))| Rect::new(x, y, width, height))
    );
}

proptest! {
    #![proptest_config(common::seeded(100))]

    #[test]
    fn shifts_turns_and_reflections_move_each_cell(cells in cells(), dx in -99..99i64, dy in -(1i64 << 60)..1 << 60) {
        let moved = |to: &dyn Fn(i64, i64) -> (i64, i64)| Vec::from_iter(cells.iter().map(|cell| to(cell.x, cell.y).into()));
        for pattern in both_forms(&cells) {
            assert_holds(pattern.clone().shifted(dx, dy), moved(&|x, y| (x + dx, y + dy)));
            assert_holds(pattern.clone().rotated_clockwise(), moved(&|x, y| (-y, x)));
            assert_holds(pattern.clone().reflected_left_right(), moved(&|x, y| (-x, y)));
            assert_holds(pattern.reflected_top_bottom(), moved(&|x, y| (x, -y)));
        }
    }

    #[test]
    fn patterns_combine_as_sets_do(a in cells(), b in cells()) {
        let (firsts, seconds) = (both_forms(&a), both_forms(&b));
        for (first, second) in [(0, 0), (0, 1), (1, 0)].map(|(i, j)| (firsts[i].clone(), &seconds[j])) {
            assert_holds(first.clone().union(second), &a | &b);
            assert_holds(first.clone().intersection(second), &a & &b);
            assert_holds(first.difference(second), &a - &b);
        }
    }

    #[test]
    fn a_window_shows_the_cells_inside_it(
        cells in cells(),
        (x, y) in (prop_oneof![-30..30i64, Just(i64::MIN)], -30..30i64),
        (width, height) in (prop_oneof![0..50u64, Just(u64::MAX)], prop_oneof![0..50u64, Just(u64::MAX)]),
    ) {
        let within = |at: i64, first: i64, length: u64| at >= first && at.abs_diff(first) < length;
        let inside = cells.iter().filter(|cell| within(cell.x, x, width) && within(cell.y, y, height));
        let inside = Vec::from_iter(inside.copied());
        for pattern in both_forms(&cells) {
            prop_assert_eq!(&pattern.cells_in(Rect::new(x, y, width, height))?, &inside);
        }
    }

    #[test]
    fn patterns_are_equal_exactly_when_their_cells_are(cells in cells(), x in -20..40i64, y in -20..40i64) {
        let toggled = &cells ^ &Set::from([Cell::new(x, y)]);
        for pattern in both_forms(&cells) {
            prop_assert!(both_forms(&cells).iter().all(|same| *same == pattern));
            prop_assert!(both_forms(&toggled).iter().all(|other| *other != pattern));
        }
    }

    #[test]
    fn clipping_keeps_the_cells_on_the_grid(cells in cells()) {
        let on_grid = |cell: &Cell| (-7..8).contains(&cell.y);
        for pattern in both_forms(&cells) {
            let pattern = pattern.with_rule("B3/S23:T0,15".parse()?);
            prop_assert_eq!(pattern.check_grid().is_ok(), cells.iter().all(on_grid));
            assert_holds(pattern.clipped_to_grid()?, cells.iter().copied().filter(on_grid));
        }
    }

    #[test]
    fn a_trip_beyond_64_bits_loses_nothing(cells in cells()) {
        let far = BigInt::from(7).pow(50);
        let [pattern, _] = both_forms(&cells);
        let both = pattern.clone().shifted(far.clone(), -&far).union(&pattern);
        prop_assert_eq!(both.population(), (2 * cells.len()).into());
        assert_holds(both.difference(&pattern).shifted(-&far, far), cells);
    }
}

proptest! {
    #![proptest_config(common::seeded(200))]

    #[test]
    fn an_array_holds_the_states_of_its_window(
        (x, y) in (prop_oneof![-20..20i64, Just(i64::MIN), Just(i64::MAX - 29)], -20..20i64),
        width in 1..=30usize,
        states in prop::collection::vec(any::<u8>(), 0..400),
        mask in prop_oneof![Just(1), Just(255u8)],
    ) {
        let height = states.len() / width;
        let states = Vec::from_iter(states[..width * height].iter().map(|state| state & mask));
        let place = |at: usize| Cell::new(x + (at % width) as i64, y + (at / width) as i64);
        let listed = states.iter().enumerate().map(|(at, &state)| (place(at), state));
        let expected = Pattern::new().with_cell_states(listed);
        let window = Rect::new(x, y, width as u64, height as u64);
        prop_assert_eq!(&Pattern::new().with_array(window, &states).unwrap(), &expected);

        let without_first_column = Rect::new(x + 1, y, width as u64 - 1, height as u64);
        let mut filled = vec![7; (width - 1) * height];
        expected.fill_array(without_first_column, &mut filled).unwrap();
        let rows = states.chunks(width).flat_map(|row| &row[1..]);
        prop_assert_eq!(filled, Vec::from_iter(rows.copied()));
    }
}
