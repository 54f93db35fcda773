//! `sparselife view`: a full-screen viewer, on the [editor](sparselife::editor)'s core.

mod controls;
mod draw;
mod glyphs;
mod link;
#[cfg(test)]
mod tests;
mod viewer;

use std::time::Duration;

use sparselife::{Pattern, Universe, format::ReadOptions};

use self::{
    glyphs::Glyphs,
    link::Link,
    viewer::{FRAMES_LOG2, USUAL_PACE, Viewer},
};
use crate::cli::{
    document_args::DocumentArgs,
    exit::Status,
    terminal::screen::{self, Input, Screen},
};

/// Watch and edit a pattern in the terminal
#[derive(Debug, clap::Args)]
#[command(after_help = "Space plays and pauses, ? lists the keys, and q quits.

Examples:
  sparselife view gosper-gun --play
  sparselife view acorn --braille --follow
  sparselife view gemini.mc.gz --region 0,0,400,200
  sparselife view breeder.mc -n 2^40 --step 2^30")]
pub struct Args {
    #[command(flatten)]
    document: DocumentArgs,

    /// Draw Braille dots, eight to a character, in place of half blocks
    #[arg(long)]
    braille: bool,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let document = &args.document;
    let input = document.load(document.pattern.as_deref(), false)?;
    Screen::require(
        "view",
        "`sparselife render` draws to a file, and `sparselife run` prints a summary. Over ssh, add -t.",
    )?;
    // An engine that cannot run the rule says so before the screen is taken.
    let empty = Pattern::new().with_rule(input.pattern.rule().clone());
    Universe::with_options(&empty, document.engine.options())?;

    let editor = document.start(input, USUAL_PACE, 1 << FRAMES_LOG2)?;
    let mut viewer = Viewer::new(Link::new(editor));
    viewer.is_following = document.follow;
    viewer.has_colour = screen::has_colour();
    viewer.first_sight = document.region.clone().or(viewer.first_sight);
    let rules = document.flags.common.folders.finder().keep_states(true);
    let memory = document.engine.memory.limit.iter().map(|bytes| bytes / 4);
    viewer.reading = memory.fold(ReadOptions::new().rules(rules), ReadOptions::memory);
    if args.braille {
        viewer.glyphs = Glyphs::Braille;
    }
    watch(&mut viewer, &mut Screen::open()?)
}

fn watch(viewer: &mut Viewer, screen: &mut Screen) -> anyhow::Result<Status> {
    screen.draw(|frame| viewer.draw(frame))?;
    let mut is_stale = false;
    loop {
        // Keys that are waiting all come before the next picture, which may be slow to draw.
        match screen.input(if is_stale {
            Duration::ZERO
        } else {
            viewer.link.timeout()
        })? {
            Input::Stop(status) => return Ok(status),
            Input::Event(event) if viewer.handle(&event).is_break() => return Ok(Status::Done),
            Input::Event(_) => is_stale = true,
            Input::Idle => {
                if viewer.update() || is_stale {
                    screen.draw(|frame| viewer.draw(frame))?;
                }
                is_stale = false;
            }
        }
    }
}
