//! `sparselife view`: a full-screen viewer.

mod controls;
mod draw;
mod glyphs;
mod history;
mod painter;
mod simulation;
mod speed;
#[cfg(test)]
mod tests;
mod viewer;

use std::time::Duration;

use sparselife::{BigUint, Universe};

use crate::cli::{
    engine_args::EngineArgs,
    exit::Status,
    input::InputArgs,
    terminal::screen::{self, Input, Screen},
    values,
};
use glyphs::Glyphs;
use speed::Speed;
use viewer::Viewer;

/// Watch a pattern in the terminal
#[derive(Debug, clap::Args)]
#[command(after_help = "Space plays and pauses, ? lists the keys, and q quits.

Examples:
  sparselife view gosper-gun --play
  sparselife view acorn --braille --follow
  sparselife view breeder.mc -n 2^40 --step 2^30")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Advance this many generations first
    #[arg(short = 'n', long, value_name = "N", default_value = "0", value_parser = values::count)]
    generations: BigUint,

    /// Start playing at once
    #[arg(long)]
    play: bool,

    /// Play this many generations a frame, rounded down to a power of two
    #[arg(long, value_name = "N", value_parser = values::count)]
    step: Option<BigUint>,

    /// Keep the pattern in sight as it moves and grows
    #[arg(long)]
    follow: bool,

    /// Draw Braille dots, eight to a character, in place of half blocks
    #[arg(long)]
    braille: bool,

    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    engine: EngineArgs,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let pattern = args.input.load((&args.engine).into(), args.quiet)?;
    Screen::require(
        "view",
        "`sparselife render` draws to a file, and `sparselife run` prints a summary. Over ssh, add -t.",
    )?;
    // Beside the engine, the screen and the history hold copies of the cells.
    let limit = args.engine.memory.limit;
    let options = limit
        .into_iter()
        .fold(args.engine.options(), |options, bytes| {
            options.memory(bytes / 2)
        });
    let mut universe = Universe::with_options(&pattern, options)?;
    universe.advance_to(&(pattern.generation() + &args.generations))?;
    drop(pattern);

    let glyphs = if args.braille {
        Glyphs::Braille
    } else {
        Glyphs::HalfBlocks
    };
    let mut viewer = Viewer::new(universe, options, glyphs)?;
    viewer.speed = args.step.as_ref().map_or(Speed::DEFAULT, Speed::with_step);
    viewer.is_playing = args.play;
    viewer.is_following = args.follow;
    viewer.has_colour = screen::has_colour();

    // An exit for lack of memory would lose the edits.
    let _exemption = sparselife::sys::memory::Exemption::begin();
    let status = watch(&mut viewer, &mut Screen::open()?);
    // The terminal is back by now, so that an error from a last save can be read.
    viewer.finish().and(status)
}

fn watch(viewer: &mut Viewer, screen: &mut Screen) -> anyhow::Result<Status> {
    screen.draw(|frame| viewer.draw(frame))?;
    let mut is_stale = false;
    loop {
        // Keys that are waiting all come before the next picture, which may be slow to draw.
        match screen.input(if is_stale {
            Duration::ZERO
        } else {
            viewer.timeout()
        })? {
            Input::Stop(status) => return Ok(status),
            Input::Event(event) if viewer.handle(&event).is_break() => return Ok(Status::Done),
            Input::Event(_) => is_stale = true,
            Input::Idle => {
                if viewer.update()? || is_stale {
                    screen.draw(|frame| viewer.draw(frame))?;
                }
                is_stale = false;
            }
        }
    }
}
