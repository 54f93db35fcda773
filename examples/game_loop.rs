//! A game loop: every frame it edits some cells, advances, and reads a window to draw.
//!
//! A gun fires at the player, who keeps a shield up by erasing whatever enters it.
//! Run it with `cargo run --example game_loop`.

use std::{
    error::Error,
    io::{self, Write},
    thread,
    time::Duration,
};

use sparselife::{Cell, Pattern, Rect, Universe};

const SCREEN: Rect = Rect::new(-2, -1, 48, 22);
const SHIELD: Rect = Rect::new(26, 17, 14, 3);
const GUN: &str = "x = 36, y = 9
24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

fn main() -> Result<(), Box<dyn Error>> {
    let mut universe = Universe::new(&GUN.parse::<Pattern>()?)?;
    let mut score = 0;
    for _frame in 0..240 {
        score += universe.cells_in(SHIELD)?.len();
        universe.clear(SHIELD)?;
        universe.advance(1)?;

        let screen = draw(&universe.cells_in(SCREEN)?);
        let generation = universe.generation();
        const CLEAR: &str = "\x1b[H\x1b[J";
        writeln!(
            io::stdout(),
            "{CLEAR}{screen}generation {generation}, score {score}"
        )?;
        thread::sleep(Duration::from_millis(30));
    }
    Ok(())
}

/// `live` is in reading order, as [`Universe::cells_in`] gives it.
fn draw(live: &[Cell]) -> String {
    let mut screen = String::new();
    for y in (SCREEN.y..).take(SCREEN.height as usize) {
        for x in (SCREEN.x..).take(SCREEN.width as usize) {
            screen.push(match live.binary_search(&Cell::new(x, y)) {
                Ok(_) => 'O',
                Err(_) if SHIELD.contains((x, y)) => '=',
                Err(_) => ' ',
            });
        }
        screen.push('\n');
    }
    screen
}
