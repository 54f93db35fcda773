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

use sparselife::{Pattern, Rect, Universe};

const SCREEN: Rect = Rect::new(-2, -1, 48, 22);
const SHIELD: Rect = Rect::new(26, 17, 14, 3);
const GUN: &str = "x = 36, y = 9
24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

fn main() -> Result<(), Box<dyn Error>> {
    let mut universe = Universe::new(&GUN.parse::<Pattern>()?)?;
    let mut bitmap = [0; (SCREEN.width * SCREEN.height) as usize];
    let mut score = 0;
    for _frame in 0..240 {
        score += universe.cells_in(SHIELD)?.len();
        universe.clear(SHIELD)?;
        universe.advance(1)?;

        universe.fill_array(SCREEN, &mut bitmap)?;
        let screen = draw(&bitmap);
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

fn draw(bitmap: &[u8]) -> String {
    let mut screen = String::new();
    for (y, row) in (SCREEN.y..).zip(bitmap.chunks(SCREEN.width as usize)) {
        screen.extend((SCREEN.x..).zip(row).map(|(x, state)| match state {
            0 if SHIELD.contains((x, y)) => '=',
            0 => ' ',
            _ => 'O',
        }));
        screen.push('\n');
    }
    screen
}
