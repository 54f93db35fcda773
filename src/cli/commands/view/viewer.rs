//! What the viewer shows, and what can be done to it.

use std::{
    mem,
    path::PathBuf,
    time::{Duration, Instant},
};

use sparselife::{BigUint, Bounds, CancelToken, Cell, Options, Rect, Universe, picture::Viewport};

use super::{
    glyphs::Glyphs,
    painter::Painter,
    simulation::{Job, Report, Simulation, Snapshot},
    speed::Speed,
};

/// Fitting never makes a cell larger than this many pixels, which leaves a small pattern room to grow.
const LARGEST_FITTED_CELL: u16 = 2;

/// How long to wait for a key when a report is expected soon, and when none is.
const BUSY_TIMEOUT: Duration = Duration::from_millis(5);
const IDLE_TIMEOUT: Duration = Duration::from_millis(100);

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
    Confirming(PathBuf),
}

/// A mouse button that is being held.
pub struct Drag {
    pub at: (u16, u16),
    pub has_moved: bool,
}

pub struct Viewer {
    pub snapshot: Snapshot,
    pub viewport: Viewport,
    pub glyphs: Glyphs,
    pub speed: Speed,
    pub mode: Mode,
    pub is_playing: bool,
    pub is_following: bool,
    pub has_colour: bool,
    /// Replaces the status line until the next key.
    pub message: Option<String>,
    pub drag: Option<Drag>,
    /// The two corners of the region to save. The second follows the cursor until it is set.
    pub selection: Option<(Cell, Option<Cell>)>,
    pub painter: Painter,
    simulation: Simulation,
    /// Cancels the steps that have been asked for so far.
    cancel: CancelToken,
    next_frame: Instant,
    /// Whether the screen's size has been known yet.
    has_fitted: bool,
}

impl Viewer {
    pub fn new(universe: Universe, options: Options, glyphs: Glyphs) -> anyhow::Result<Self> {
        Ok(Self {
            snapshot: Snapshot::of(&universe),
            viewport: Viewport::fitting(&around_origin(), 1, 1, 1),
            glyphs,
            speed: Speed::DEFAULT,
            mode: Mode::Watching,
            is_playing: false,
            is_following: false,
            has_colour: false,
            message: None,
            drag: None,
            selection: None,
            painter: Painter::start()?,
            simulation: Simulation::start(universe, options)?,
            cancel: CancelToken::new(),
            next_frame: Instant::now(),
            has_fitted: false,
        })
    }

    /// Takes in the simulation's reports and keeps it playing. Says whether anything changed.
    pub fn update(&mut self) -> anyhow::Result<bool> {
        let mut has_changed = false;
        while let Some(report) = self.simulation.report()? {
            has_changed = true;
            match report {
                Report::Snapshot(snapshot) => {
                    self.snapshot = *snapshot;
                    self.painter.cells_have_changed();
                }
                Report::Done(Ok(message)) => self.message = message.or(self.message.take()),
                Report::Done(Err(error)) => {
                    self.message = Some(format!("error: {error:#}"));
                    self.is_playing = false;
                }
            }
        }
        if has_changed && self.is_following {
            self.follow();
        }
        if self.is_playing && !self.is_busy() && Instant::now() >= self.next_frame {
            self.next_frame = Instant::now() + self.speed.interval();
            self.advance_one_frame();
        }
        Ok(self.painter.collect() || has_changed)
    }

    /// How long [`update`](Self::update) can wait.
    pub fn timeout(&self) -> Duration {
        match (
            self.is_busy() || self.painter.is_painting(),
            self.is_playing,
        ) {
            (true, _) => BUSY_TIMEOUT,
            (false, true) => IDLE_TIMEOUT.min(self.next_frame - Instant::now()),
            (false, false) => IDLE_TIMEOUT,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.simulation.is_busy()
    }

    /// Advances by one generation, which nothing cancels.
    pub fn single_step(&mut self) {
        self.simulation
            .request(Job::Advance(1u8.into(), CancelToken::new()));
    }

    /// Advances as far as one frame does at this speed.
    pub fn advance_one_frame(&mut self) {
        self.simulation
            .request(Job::Advance(self.speed.step(), self.cancel.clone()));
    }

    /// Gives up every frame's step that has been asked for, however large.
    pub fn interrupt(&mut self) {
        mem::take(&mut self.cancel).cancel();
        self.next_frame = Instant::now();
    }

    /// Stops playing, but finishes steps that were asked for one by one.
    pub fn pause(&mut self) {
        if self.is_playing {
            self.halt();
        }
    }

    /// Stops playing and stepping, so that the next job does not have to wait.
    pub fn halt(&mut self) {
        self.is_playing = false;
        self.interrupt();
    }

    pub fn go_to(&mut self, generation: BigUint) {
        self.halt();
        self.simulation
            .request(Job::GoTo(generation, self.cancel.clone()));
    }

    pub fn step_back(&mut self, generations: BigUint) {
        self.pause();
        self.simulation
            .request(Job::StepBack(generations, self.cancel.clone()));
    }

    /// Sets the first corner of the region at the cursor, or else the second, or else clears both.
    pub fn mark_corner(&mut self) {
        self.selection = match (self.selection, self.cell_at_cursor()) {
            (Some((_, Some(_))), _) => None,
            (selection, None) => {
                self.message = Some("only cells with 64-bit coordinates can be selected".into());
                selection
            }
            (None, Some(cell)) => Some((cell, None)),
            (Some((first, None)), second) => Some((first, second)),
        };
    }

    /// The selected cells, if any are.
    pub fn region(&self) -> Option<Rect> {
        let (first, second) = self.selection?;
        let second = second.or_else(|| self.cell_at_cursor()).unwrap_or(first);
        let side = |from: i64, to: i64| from.abs_diff(to).saturating_add(1);
        Some(Rect::new(
            first.x.min(second.x),
            first.y.min(second.y),
            side(first.x, second.x),
            side(first.y, second.y),
        ))
    }

    fn cell_at_cursor(&self) -> Option<Cell> {
        let (x, y) = self.cursor();
        let (x, y) = self.viewport.cell_at(x, y);
        Some(Cell::new(x.try_into().ok()?, y.try_into().ok()?))
    }

    pub fn reset(&mut self) {
        self.halt();
        self.simulation.request(Job::Reset);
    }

    pub fn save(&mut self, path: PathBuf) {
        self.message = Some("saving…".into());
        self.simulation.request(Job::Save(path, self.region()));
    }

    /// Stops the simulation, but lets it finish any save.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.interrupt();
        self.simulation.finish_saving()
    }

    /// Flips the cell under a pixel.
    pub fn toggle(&mut self, (x, y): (u16, u16)) {
        let (x, y) = self.viewport.cell_at(x, y);
        match (x.try_into(), y.try_into()) {
            _ if self.is_zoomed_out() => {
                self.message = Some("zoom in with + to edit a cell".into())
            }
            (Ok(x), Ok(y)) => {
                self.halt();
                self.simulation.request(Job::Toggle(Cell::new(x, y)));
            }
            _ => self.message = Some("only cells with 64-bit coordinates can be edited".into()),
        }
    }

    pub fn is_zoomed_out(&self) -> bool {
        self.viewport.cells_per_pixel().bits() > 1
    }

    /// The pixel in the middle, where the keys edit and zoom.
    pub fn cursor(&self) -> (u16, u16) {
        (self.viewport.width() / 2, self.viewport.height() / 2)
    }

    pub fn pan(&mut self, right: i64, down: i64) {
        self.is_following = false;
        self.viewport.pan(right, down);
    }

    pub fn fit(&mut self) {
        let subject = self
            .snapshot
            .summary
            .bounds
            .clone()
            .unwrap_or_else(around_origin);
        let (width, height) = (self.viewport.width(), self.viewport.height());
        self.viewport = Viewport::fitting(&subject, width, height, LARGEST_FITTED_CELL);
        // A cell that fills whole characters is easier to click.
        if self.viewport.cell_size() == 2
            && self.viewport.cell_at(0, 0) != self.viewport.cell_at(0, 1)
        {
            self.viewport.pan(0, -1);
        }
    }

    /// Keeps the pattern in the middle, and zooms out when it outgrows the screen.
    pub fn follow(&mut self) {
        let Some(live) = &self.snapshot.summary.bounds else {
            return;
        };
        let in_sight = self.viewport.region();
        if live.width > in_sight.width || live.height > in_sight.height {
            self.fit();
        } else {
            self.viewport.centre_on(live);
        }
    }

    /// Matches the viewport to `field` characters of the present glyphs. The first call fits.
    pub fn resize(&mut self, field: (u16, u16)) {
        let (width, height) = self.glyphs.pixel_at(field);
        self.viewport.resize(width, height);
        if width > 0 && height > 0 && !mem::replace(&mut self.has_fitted, true) {
            self.fit();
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
