//! What `run` prints when it ends.

use std::{
    io::{self, Write},
    time::Duration,
};

use serde::Serialize;
use sparselife::{Bounds, Cell, Engine, Rect, Summary, Universe, run::Stopped};

use super::Args;
use crate::cli::{state_counts::StateCounts, values::grouped};

/// The largest pattern that is drawn.
const DRAWING_WIDTH: u64 = 78;
const DRAWING_HEIGHT: u64 = 40;

#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<StateCounts>,
    engine: Engine,
    pub stopped: Stopped,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifespan: Option<u64>,
    seconds: f64,
    #[serde(skip)]
    drawing: String,
}

impl Report {
    pub fn new(summary: Summary, engine: Engine, stopped: Stopped, elapsed: Duration) -> Self {
        Self {
            summary,
            states: None,
            engine,
            stopped,
            lifespan: None,
            seconds: elapsed.as_micros() as f64 / 1e6,
            drawing: String::new(),
        }
    }

    /// Adds a drawing, if the pattern is small.
    pub fn draw(&mut self, universe: &Universe) {
        let window = self.summary.bounds.as_ref().and_then(Bounds::to_rect);
        if let Some(window) = window
            && window.width <= DRAWING_WIDTH
            && window.height <= DRAWING_HEIGHT
            && let Ok(cells) = universe.cells_in(window)
        {
            self.drawing = drawing(window, &cells, |cell| match universe.state(cell) {
                _ if universe.rule().states() == 2 => 'O',
                state @ 1..=24 => char::from(b'A' + state - 1),
                _ => '#',
            });
        }
    }

    /// Prints the report. Standard output is left alone if a pattern or a series went there.
    pub fn print(&self, args: &Args, is_stdout_taken: bool) -> anyhow::Result<()> {
        let text = match args.json {
            true => serde_json::to_string(self)? + "\n",
            false => self.for_people(),
        };
        if is_stdout_taken {
            if args.json || self.stopped.is_early() && !args.quiet {
                io::stderr().write_all(text.as_bytes())?;
            }
        } else if args.json || !(args.quiet && args.output.output.is_some()) {
            io::stdout().write_all(text.as_bytes())?;
        }
        Ok(())
    }

    fn for_people(&self) -> String {
        let summary = &self.summary;
        let bounds = summary.bounds.as_ref().map_or("none".into(), |bounds| {
            let [width, height] = [&bounds.width, &bounds.height].map(grouped);
            format!("{width} × {height} at ({}, {})", bounds.x, bounds.y)
        });
        let mut lines = vec![
            ("rule", summary.rule.to_string()),
            ("generation", grouped(&summary.generation)),
            ("population", grouped(&summary.population)),
            ("bounds", bounds),
            ("engine", format!("{}, {:.3} s", self.engine, self.seconds)),
        ];
        if let Some(states) = &self.states {
            lines.insert(3, ("states", states.to_string()));
        }
        lines.extend(reason(self.stopped).map(|reason| ("stopped", reason.into())));
        lines.extend(
            self.lifespan
                .map(|lifespan| ("lifespan", grouped(lifespan))),
        );
        let lines = lines
            .iter()
            .map(|(name, value)| format!("{name:<10} {value}\n"));
        lines.collect::<String>() + &self.drawing
    }
}

fn reason(stopped: Stopped) -> Option<&'static str> {
    match stopped {
        Stopped::Died => Some("the pattern died"),
        Stopped::Settled => Some("the pattern is proved to have settled"),
        Stopped::Population => Some("the population met the condition"),
        Stopped::TimeLimit => Some("early, by the time limit"),
        Stopped::Memory => Some("early, by the memory limit"),
        Stopped::Cancelled => Some("early, by a signal"),
        _ => None,
    }
}

fn drawing(window: Rect, cells: &[Cell], letter: impl Fn(Cell) -> char) -> String {
    let mut rows = vec![vec!['.'; window.width as usize]; window.height as usize];
    for cell in cells {
        rows[(cell.y - window.y) as usize][(cell.x - window.x) as usize] = letter(*cell);
    }
    let lines = rows
        .into_iter()
        .flat_map(|row| row.into_iter().chain(['\n']));
    ['\n'].into_iter().chain(lines).collect()
}
