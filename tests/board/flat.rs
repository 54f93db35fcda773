//! The fast step on flat slices, against the plain in-place board and the set engine.

use proptest::prelude::*;
use sparselife::{
    BigUint, CancelToken, Engine, Error, Options, Pattern, Rule, Universe,
    board::{Board, Edges, Stepper},
};

use crate::common::seeded;

fn rule(text: &str) -> Rule {
    Rule::parse_keeping_states(text).unwrap()
}

fn edges() -> impl Strategy<Value = Edges> {
    prop::sample::select(&[Edges::Dead, Edges::Wrapped][..])
}

/// Sides of one cell, and those around the ends of a word, a strip and a tile.
fn sides() -> impl Strategy<Value = usize> {
    prop_oneof![1..4usize, 14..19usize, 29..35usize, 61..67usize, 1..70usize]
}

fn soup(mut seed: u64, cells: usize, states: u16) -> Vec<u8> {
    let next = |_| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        ((seed >> 33) % u64::from(states)) as u8
    };
    (0..cells).map(next).collect()
}

fn in_place(cells: &[u8], width: usize, rule: &Rule, edges: Edges, steps: usize) -> Vec<u8> {
    let row = |row: &[u8]| row.iter().map(|&cell| cell.into()).collect();
    let mut board = Board::new(cells.chunks(width).map(row).collect()).unwrap();
    (0..steps).for_each(|_| board.step_under(rule, edges).unwrap());
    board.rows().concat().iter().map(|&it| it as u8).collect()
}

fn by_set(cells: &[u8], width: usize, rule: &Rule, edges: Edges, steps: u64) -> Vec<u8> {
    let surface = if edges == Edges::Dead { 'P' } else { 'T' };
    let grid = format!("{surface}{width},{}", cells.len() / width);
    let rule = rule.clone().with_grid(&grid).unwrap();
    let window = rule.finite_grid().unwrap();
    let start = Pattern::new().with_rule(rule).with_array(window, cells);
    let mut set =
        Universe::with_options(&start.unwrap(), Options::new().engine(Engine::Set)).unwrap();
    set.advance(steps).unwrap();
    let mut next = vec![0; cells.len()];
    set.snapshot().fill_array(window, &mut next).unwrap();
    next
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn two_states_follow_the_in_place_board(
        text in prop::sample::select(&["B3/S23", "B36/S23", "B2-a3j/S12", "B2/S34H", "W110", "B013/S12", "B03/S238"][..]),
        (width, height, boards) in (prop_oneof![4 => sides(), 1 => 126..131usize], sides(), 1..20usize),
        (edges, seed) in (edges(), any::<u64>()),
    ) {
        let (rule, start) = (rule(text), soup(seed, width * height * boards, 2));
        let stepper = Stepper::new(&rule, width, height, edges).unwrap();
        let (mut cells, mut frames) = (start.clone(), vec![9; 2 * start.len()]);
        stepper.advance(&mut cells, 1u8).unwrap();
        stepper.record(&start, 2u8, &mut frames).unwrap();
        let after = |steps| -> Vec<u8> {
            start.chunks(width * height).flat_map(|it| in_place(it, width, &rule, edges, steps)).collect()
        };
        prop_assert!(cells == after(1));
        prop_assert!(frames == [after(2), after(4)].concat());
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn other_rules_follow_the_map_of_states(
        text in prop::sample::select(&["Star Wars", "B2-a/S12/C5", "LifeHistory", "WireWorld", "R2,C3,M0,S3..7,B4..6,NM", "R3,C0,M1,S9..14,B8..12,NN"][..]),
        (width, height) in prop_oneof![(6..70usize, 6..20usize), (250..270usize, 6..8usize), (6..9usize, 60..70usize)],
        (edges, seed) in (edges(), any::<u64>()),
    ) {
        let rule = rule(text);
        let start = soup(seed, 2 * width * height, rule.states());
        let mut cells = start.clone();
        Stepper::new(&rule, width, height, edges).unwrap().advance(&mut cells, 2u8).unwrap();
        let boards = start.chunks(width * height);
        prop_assert!(cells.into_iter().eq(boards.flat_map(|it| by_set(it, width, &rule, edges, 2))));
    }
}

/// Wide rows, tall and thin boards, and batches that are large enough for threads and machine code.
#[test]
fn extreme_shapes_follow_the_in_place_board() {
    for (width, height, boards) in [(1100, 3, 2), (510, 2, 3), (1, 66_000, 1), (3, 3, 9000)] {
        for (text, edges) in [("B3/S23", Edges::Wrapped), ("B013/S12", Edges::Dead)] {
            let (rule, start) = (rule(text), soup(1, width * height * boards, 2));
            let (stepper, mut cells) = (Stepper::new(&rule, width, height, edges), start.clone());
            stepper.unwrap().advance(&mut cells, 15u8).unwrap();
            let boards = start.chunks(width * height);
            let expected = boards.flat_map(|it| in_place(it, width, &rule, edges, 15));
            assert!(cells.into_iter().eq(expected), "{text} on {width}×{height}");
        }
    }
}

#[test]
fn a_glider_laps_a_torus_in_four_generations_a_cell() {
    // The larger is run by the tile engine.
    for side in [8, 256] {
        let glider_at = |at: usize| {
            let mut cells = vec![0; side * side];
            for (x, y) in [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)] {
                cells[(y + at) % side * side + (x + at) % side] = 1;
            }
            cells
        };
        let stepper = Stepper::new(&Rule::LIFE, side, side, Edges::Wrapped).unwrap();
        // 10^30 generations are a whole number of laps.
        let every = BigUint::from(10u8).pow(30) + 12u8;
        let start = [0, 6].map(glider_at).concat();
        let mut frames = vec![0; 2 * start.len()];
        stepper.record(&start, every, &mut frames).unwrap();
        assert!(frames == [3, 9, 6, 12].map(glider_at).concat());
    }
}

#[test]
fn bad_cells_are_refused_and_left_as_they_are() {
    let stepper = |text| Stepper::new(&rule(text), 3, 1, Edges::Dead).unwrap();
    for (text, start, cause) in [
        ("B3/S23", &[1, 1, 1, 1][..], "whole boards of 3×1"),
        ("B3/S23", &[1, 1, 1, 0, 0, 2], "no state 2"),
        ("LifeSuper", &[1, 1, 26], "no state 26"),
    ] {
        let mut cells = start.to_vec();
        let error = stepper(text).advance(&mut cells, 1u8).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(cells, start);
    }
    for (width, bad) in [(40, 0), (40, 79), (200, 70), (200, 199), (200, 399)] {
        let mut cells = vec![1; 2 * width];
        cells[bad] = 128;
        let (lone, start) = (
            Stepper::new(&Rule::LIFE, width, 2, Edges::Dead),
            cells.clone(),
        );
        assert!(lone.unwrap().advance(&mut cells, 1u8).is_err());
        assert_eq!(cells, start);
    }
    assert!(stepper("B3/S23").record(&[0; 6], 1u8, &mut [0; 9]).is_err());
    assert_eq!(stepper("B3/S23").advance(&mut [], 1u8), Ok(()));
    assert!(Stepper::new(&Rule::LIFE, 0, 3, Edges::Dead).is_err());
}

#[test]
fn a_run_stops_once_it_is_cancelled() {
    for (text, side) in [("B2/S", 100), ("B2/S", 256), ("Star Wars", 100)] {
        let stepper = Stepper::new(&rule(text), side, side, Edges::Wrapped).unwrap();
        let (start, token) = (soup(1, 2 * side * side, 2), CancelToken::new());
        let (every, mut frame) = (u64::MAX.into(), start.clone());
        let cancel = |_| token.cancel();
        let outcome = stepper.record_watched(&start, &every, &mut frame, Some(&token), &cancel);
        assert_eq!(outcome, Err(Error::Stopped));
    }
}
