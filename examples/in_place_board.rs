//! The classic exercise: given an m×n board of 0s and 1s, find its next state in place.
//!
//! Run it with `cargo run --example in_place_board`.

use std::error::Error;

use sparselife::{
    Rect, Universe,
    board::{self, Board},
};

fn main() -> Result<(), Box<dyn Error>> {
    let mut rows = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
    println!("given:        {rows:?}");
    board::step(&mut rows)?;
    println!("next:         {rows:?}");

    // The follow-up: what if life reaches the border? On the board, this glider hits the wall.
    let mut board = Board::new(rows)?;
    let mut plane = Universe::new(&board.placed_at((0, 0)))?;
    for _ in 0..40 {
        board.step();
    }
    println!("40 later:     {:?}", board.rows());

    // On the plane only live cells are stored, so it flies on: ten cells right and ten down.
    plane.advance(40)?;
    let far_away = Board::clipped(&plane.snapshot(), Rect::new(10, 10, 3, 4))?;
    println!("on the plane: {:?} at (10, 10)", far_away.rows());
    Ok(())
}
