//! The in-place board against the hash-set plane. They share no code, so each checks the other.

use proptest::{collection::vec, prelude::*};
use sparselife::{
    Cell, Engine, Options, Pattern, Rect, Universe,
    board::{Board, Error},
};

use crate::common::seeded;

/// Boards from 1×1 to 25×25, from nearly empty to nearly full.
fn boards() -> impl Strategy<Value = Board> {
    (1..=25usize, 1..=25usize, 0.05..0.95).prop_flat_map(|(height, width, density)| {
        let cell = prop::bool::weighted(density).prop_map(i32::from);
        vec(vec(cell, width), height).prop_map(|rows| Board::new(rows).unwrap())
    })
}

fn corners() -> impl Strategy<Value = (i64, i64)> {
    let coordinate = || prop_oneof![-30..30i64, i64::MIN + 100..i64::MAX - 100];
    (coordinate(), coordinate())
}

/// A board that has been put on the plane.
struct Plane {
    universe: Universe,
    window: Rect,
}

impl Plane {
    fn new(board: &Board, (x, y): (i64, i64)) -> Self {
        Self::under("B3/S23", board, (x, y))
    }

    fn under(rule: &str, board: &Board, (x, y): (i64, i64)) -> Self {
        let pattern = board.placed_at((x, y)).with_rule(rule.parse().unwrap());
        Self {
            universe: Universe::with_options(&pattern, Options::new().engine(Engine::Set)).unwrap(),
            window: Rect::new(x, y, board.width() as u64, board.height() as u64),
        }
    }

    fn step_and_clip(&mut self) -> Board {
        self.universe.advance(1).unwrap();
        Board::clipped(&self.universe.snapshot(), self.window).unwrap()
    }

    fn has_life_outside(&self) -> bool {
        let live = self.universe.snapshot().cells().unwrap();
        live.into_iter().any(|cell| !self.window.contains(cell))
    }
}

fn stepped(mut board: Board) -> Board {
    board.step();
    board
}

#[test]
fn one_step_agrees_on_every_board_up_to_4_by_4() {
    for (height, width) in (1..=4).flat_map(|height| (1..=4).map(move |width| (height, width))) {
        for bits in 0..1 << (height * width) {
            let row = |y| (0..width).map(|x| bits >> (y * width + x) & 1).collect();
            let board = Board::new((0..height).map(row).collect()).unwrap();
            assert_eq!(Plane::new(&board, (-2, -1)).step_and_clip(), stepped(board));
        }
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_adapter_loses_nothing(board in boards(), corner in corners()) {
        let window = Plane::new(&board, corner).window;
        prop_assert_eq!(Board::clipped(&board.placed_at(corner), window), Ok(board));
    }

    #[test]
    fn one_step_agrees_at_any_offset(board in boards(), corner in corners()) {
        prop_assert_eq!(Plane::new(&board, corner).step_and_clip(), stepped(board));
    }

    #[test]
    fn many_steps_agree_when_the_plane_is_clipped_after_each(mut board in boards(), corner in corners()) {
        let mut clipped = board.clone();
        for _ in 0..30 {
            board.step();
            clipped = Plane::new(&clipped, corner).step_and_clip();
            prop_assert_eq!(&clipped, &board);
        }
    }

    #[test]
    fn they_agree_unclipped_exactly_until_a_birth_outside(soup in boards(), margin in 0..8i64) {
        let [width, height] = [soup.width(), soup.height()].map(|side| side as u64 + 2 * margin as u64);
        let mut board = Board::clipped(&soup.placed_at((margin, margin)), Rect::new(0, 0, width, height))?;
        let mut plane = Plane::new(&board, (0, 0));
        for _ in 0..60 {
            board.step();
            prop_assert_eq!(&plane.step_and_clip(), &board);
            let same_cells = plane.universe.snapshot().cells()? == board.placed_at((0, 0)).cells()?;
            prop_assert_eq!(same_cells, !plane.has_life_outside());
            if !same_cells {
                break;
            }
        }
    }

    #[test]
    fn a_plane_grid_is_the_same_as_a_board(mut board in boards()) {
        // Golly's convention centres a grid on the origin.
        let (width, height) = (board.width() as i64, board.height() as i64);
        let rule = format!("B3/S23:P{width},{height}");
        let mut grid = Plane::under(&rule, &board, (-(width / 2), -(height / 2)));
        for _ in 0..30 {
            board.step();
            prop_assert_eq!(&grid.step_and_clip(), &board);
            prop_assert!(!grid.has_life_outside());
        }
    }
}

#[test]
fn glider_leaves_on_the_plane_and_becomes_a_block_in_the_corner() {
    let glider = Pattern::from_iter([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]);
    for side in 4..=25 {
        let mut board = Board::clipped(&glider, Rect::new(0, 0, side as u64, side as u64)).unwrap();
        let mut plane = Plane::new(&board, (0, 0));
        // At a cell every four generations, it takes this long to touch the far corner.
        let arrival = 4 * (side - 3);
        for generation in 1..=arrival + 40 {
            board.step();
            plane.step_and_clip();
            let same_cells = plane.universe.snapshot().cells() == board.placed_at((0, 0)).cells();
            assert_eq!(same_cells, generation <= arrival);
            assert_eq!(plane.has_life_outside(), generation > arrival);
        }

        let block = [(2, 2), (1, 2), (2, 1), (1, 1)].map(|(x, y)| Cell::new(side - x, side - y));
        assert_eq!(board.placed_at((0, 0)).cells().unwrap(), block);
        let flown = glider.clone().shifted(side + 7, side + 7);
        assert_eq!(plane.universe.snapshot().cells(), flown.cells());
    }
}

#[test]
fn a_window_that_is_empty_or_vast_is_refused() {
    let clip = |width, height| Board::clipped(&Pattern::new(), Rect::new(0, 0, width, height));
    assert_eq!(clip(0, u64::MAX), Err(Error::Empty));
    assert!(matches!(
        clip(u64::MAX, u64::MAX),
        Err(Error::TooLarge { .. })
    ));
}
