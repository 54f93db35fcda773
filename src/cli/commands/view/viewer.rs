//! What the viewer shows, and what can be done to it.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use sparselife::{
    BigInt, Bounds, Cell, Pattern,
    editor::{Command, Pace, Window},
    format::{self, ReadOptions},
    picture::Viewport,
    sys,
};

use super::{glyphs::Glyphs, link::Link};

/// Fitting never makes a cell larger than this many pixels, which leaves a small pattern room to grow.
const LARGEST_FITTED_CELL: u16 = 2;

/// At most 2^5 frames are shown a second; beyond that, each frame skips generations.
pub const FRAMES_LOG2: u16 = 5;
const FASTEST_LOG2: u16 = 1000;

pub const USUAL_PACE: Pace = Pace {
    per_second: 16,
    step_log2: 0,
};

/// A cell's x and y.
type Position = (BigInt, BigInt);

/// What the keys are talking to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mode {
    Watching,
    Help,
    /// Typing the name of a file to save to.
    Naming(String),
    /// Typing a generation to go to.
    GoingTo(String),
    /// Asking whether to replace a file.
    Replacing(PathBuf),
    /// Asking whether to lose the edits that are not saved.
    Quitting,
}

/// A mouse button that is being held.
pub struct Drag {
    pub at: (u16, u16),
    pub has_moved: bool,
}

pub struct Viewer {
    pub link: Link,
    pub viewport: Viewport,
    pub glyphs: Glyphs,
    pub mode: Mode,
    pub is_following: bool,
    pub has_colour: bool,
    pub drag: Option<Drag>,
    /// The two corners of the region to save. The second follows the cursor until it is set.
    pub corners: Option<(Position, Option<Position>)>,
    /// How pasted text is read.
    pub reading: ReadOptions,
    /// What to fit on the screen, once its size is known.
    pub first_sight: Option<Bounds>,
}

impl Viewer {
    pub fn new(link: Link) -> Self {
        let cells = link.snapshot.drawing.bounds.clone();
        Self {
            link,
            viewport: Viewport::fitting(&around_origin(), 1, 1, 1),
            glyphs: Glyphs::HalfBlocks,
            mode: Mode::Watching,
            is_following: false,
            has_colour: false,
            drag: None,
            corners: None,
            reading: ReadOptions::new(),
            first_sight: Some(cells.unwrap_or_else(around_origin)),
        }
    }

    /// Takes in the editor's news, and says whether there was any.
    pub fn update(&mut self) -> bool {
        let has_changed = self.link.update();
        if has_changed && self.is_following && !self.is_pasting() {
            self.follow();
        }
        has_changed
    }

    /// Doubles the speed that many times, or halves it if `times` is negative.
    pub fn double_speed(&mut self, times: i16) {
        let pace = self.link.snapshot.pace;
        let log2 = pace
            .step_log2
            .saturating_add(pace.per_second.ilog2() as u16);
        let log2 = log2.saturating_add_signed(times).min(FASTEST_LOG2);
        self.link.send(Command::Pace(Pace {
            per_second: 1 << log2.min(FRAMES_LOG2),
            step_log2: log2.saturating_sub(FRAMES_LOG2),
        }));
    }

    /// Sets the first corner of the region at the cursor, or else the second, or else clears both.
    pub fn mark_corner(&mut self) {
        self.corners = match self.corners.take() {
            None => Some((self.cell_at_cursor(), None)),
            Some((first, None)) => Some((first, Some(self.cell_at_cursor()))),
            Some(_) => None,
        };
    }

    /// The marked cells, if any are.
    pub fn region(&self) -> Option<Bounds> {
        let ((x, y), second) = self.corners.clone()?;
        let (far_x, far_y) = second.unwrap_or_else(|| self.cell_at_cursor());
        Some(Bounds {
            width: (&x - &far_x).magnitude() + 1u8,
            height: (&y - &far_y).magnitude() + 1u8,
            x: x.min(far_x),
            y: y.min(far_y),
        })
    }

    /// Saves the region, or else everything.
    pub fn save(&mut self, path: &Path) -> anyhow::Result<()> {
        let (name, snapshot) = (path.display(), self.link.snapshot.clone());
        let (whole, region) = (snapshot.pattern().clone(), self.region());
        let pattern = crate::cli::output::cut(whole, region.as_ref());
        if (pattern.marks_left_in()).is_some_and(|source| sys::is_same_file(source, path)) {
            bail!("not saved, since it would lose its marks: {name}; view it with --keep-states");
        }
        let warnings =
            format::save(&pattern, path).with_context(|| format!("cannot save {name}"))?;
        if region.is_none() {
            self.link.send(Command::Saved(snapshot.edition));
        }
        let notes = warnings.iter().map(|warning| format!("; {warning}"));
        self.link.message = Some(format!("saved {name}{}", notes.collect::<String>()));
        Ok(())
    }

    /// Flips the cell under a pixel.
    pub fn toggle(&mut self, (x, y): (u16, u16)) -> anyhow::Result<()> {
        if self.is_zoomed_out() {
            self.link.message = Some("zoom in with + to edit a cell".into());
            return Ok(());
        }
        let (x, y) = self.viewport.cell_at(x, y);
        self.link.stop_and_wait();
        let drawing = &self.link.snapshot.drawing;
        let cell = Pattern::from_iter([(0, 0)]).shifted(x.clone(), y.clone());
        cell.with_rule(drawing.pattern.rule().clone())
            .check_grid()?;
        let window = Window {
            x,
            y,
            level: 0,
            width: 1,
            height: 1,
        };
        self.link.send(Command::Draw {
            state: (drawing.draw(&window).pixel(0, 0) == 0).into(),
            x: window.x,
            y: window.y,
            cells: vec![Cell::new(0, 0)],
            continues: false,
        });
        Ok(())
    }

    /// Floats the pattern in some text over the cursor.
    pub fn paste(&mut self, text: &str) -> anyhow::Result<()> {
        let loaded = self.reading.read(text.as_bytes()).context("cannot paste")?;
        self.link.send(Command::Stop);
        self.link
            .send(Command::Paste(loaded.pattern, self.cell_at_cursor().into()));
        self.link.message = loaded.warnings.first().map(ToString::to_string);
        Ok(())
    }

    pub fn is_pasting(&self) -> bool {
        self.link.snapshot.floating.is_some()
    }

    pub fn is_zoomed_out(&self) -> bool {
        self.viewport.cells_per_pixel().bits() > 1
    }

    /// The pixel in the middle, where the keys edit and zoom.
    pub fn cursor(&self) -> (u16, u16) {
        (self.viewport.width() / 2, self.viewport.height() / 2)
    }

    pub fn cell_at_cursor(&self) -> Position {
        let (x, y) = self.cursor();
        self.viewport.cell_at(x, y)
    }

    /// Moves by that many pixels. A floating paste comes along.
    pub fn pan(&mut self, right: i64, down: i64) {
        let (from_x, from_y) = self.cell_at_cursor();
        self.is_following = false;
        self.viewport.pan(right, down);
        if self.is_pasting() {
            let (x, y) = self.cell_at_cursor();
            self.link.send(Command::Move(x - from_x, y - from_y));
        }
    }

    /// Fits a floating paste on the screen, or else the pattern.
    pub fn fit(&mut self) {
        let snapshot = &self.link.snapshot;
        let paste = snapshot.floating.as_ref().map(|it| it.outline());
        let cells = paste.or_else(|| snapshot.drawing.bounds.clone());
        self.show(&cells.unwrap_or_else(around_origin));
    }

    fn show(&mut self, subject: &Bounds) {
        let (width, height) = (self.viewport.width(), self.viewport.height());
        self.viewport = Viewport::fitting(subject, width, height, LARGEST_FITTED_CELL);
        // A cell that fills whole characters is easier to click.
        if self.viewport.cell_size() == 2
            && self.viewport.cell_at(0, 0) != self.viewport.cell_at(0, 1)
        {
            self.viewport.pan(0, -1);
        }
    }

    /// Keeps the pattern in the middle, and zooms out when it outgrows the screen.
    pub fn follow(&mut self) {
        let Some(live) = &self.link.snapshot.drawing.bounds else {
            return;
        };
        let in_sight = self.viewport.region();
        if live.width > in_sight.width || live.height > in_sight.height {
            self.fit();
        } else {
            self.viewport.centre_on(live);
        }
    }

    /// Matches the viewport to `field` characters of the present glyphs.
    pub fn resize(&mut self, field: (u16, u16)) {
        let (width, height) = self.glyphs.pixel_at(field);
        self.viewport.resize(width, height);
        if let Some(subject) = self.first_sight.take_if(|_| width > 0 && height > 0) {
            self.show(&subject);
        }
    }
}

fn around_origin() -> Bounds {
    Bounds {
        x: 0.into(),
        y: 0.into(),
        width: 1u8.into(),
        height: 1u8.into(),
    }
}
