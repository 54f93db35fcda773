//! A pattern with its selection, its floating paste and its history, and what each command does to them.

use std::{sync::Arc, time::Instant};

use anyhow::{Context, Result, bail};
use num_bigint::{BigInt, BigUint};

use super::{
    Command,
    drawing::Drawing,
    floating::{Floating, Placement},
    history::{Edition, History, Version},
    look,
    plane::{Change, Means, Plane},
    states,
};
use crate::{
    analysis::Transform,
    base::{
        geometry::{Bounds, Cell},
        interrupt::{CancelToken, Interrupt},
    },
    engine::{self, Engine, Options},
    pattern::Pattern,
    rule::Rule,
};

/// The most bytes that are spent on making undo quick.
const HISTORY_BYTES: usize = 64 << 20;

/// A long journey back leaves a copy this many generations before its goal, for the next one.
const RUN_UP: u32 = 256;

/// What is being edited. An [`Editor`](super::Editor) plays it.
#[derive(Debug)]
pub struct Document {
    /// The present version, whatever has become of `plane`.
    drawing: Arc<Drawing>,
    plane: Plane,
    history: History,
    floating: Option<Floating>,
    /// A version, and a later generation of it that is quicker to go back to.
    shortcut: Option<(usize, Pattern)>,
    /// Whether the present version is a run that further running adds to.
    is_running: bool,
    edits: u64,
    /// What was last saved, and its generation.
    saved: (Edition, BigUint),
    options: Options,
}

impl Document {
    /// The memory of `options` is shared among the engine, the history and the copies being shown.
    pub fn new(pattern: Pattern, options: Options) -> Self {
        let first = Version {
            parent: 0,
            change: Change::Open(pattern.clone()),
            cost: Default::default(),
            generation: pattern.generation().clone(),
            notes: Pattern::new().with_notes_of(&pattern),
            selection: None,
            edition: Edition::default(),
            is_joined: false,
        };
        let saved = (first.edition, first.generation.clone());
        let memory = options.memory;
        let budget = memory.map_or(HISTORY_BYTES, |bytes| HISTORY_BYTES.min(bytes / 8));
        Self {
            drawing: Arc::new(Drawing::new(pattern.clone())),
            plane: Plane::new(pattern),
            history: History::new(first, budget),
            floating: None,
            shortcut: None,
            is_running: false,
            edits: 0,
            saved,
            options: memory.map_or(options, |bytes| options.memory(bytes / 2)),
        }
    }

    /// The cells, rule, generation and notes, without what is floating.
    pub fn pattern(&self) -> &Pattern {
        &self.drawing.pattern
    }

    /// The selected rectangle.
    pub fn selection(&self) -> Option<&Bounds> {
        self.history.now().selection.as_ref()
    }

    /// What has yet to be placed.
    pub fn floating(&self) -> Option<&Floating> {
        self.floating.as_ref()
    }

    /// Whether there is anything to undo.
    pub fn can_undo(&self) -> bool {
        self.floating.is_some() || self.history.before_undo().is_some()
    }

    /// Whether there is anything to redo.
    pub fn can_redo(&self) -> bool {
        self.history.after_redo().is_some()
    }

    /// Whether what was saved would not lead to it. Running is no edit, but going back may be.
    pub fn is_modified(&self) -> bool {
        self.edition() != self.saved.0 || *self.pattern().generation() < self.saved.1
    }

    /// The generation of the last edit to the cells, or else the first.
    pub fn edited_at(&self) -> &BigUint {
        let mut versions = self.history.timeline().map(|at| self.history.version(at));
        let edit = versions.find(|it| !matches!(it.change, Change::RunTo(_) | Change::Describe));
        &edit.unwrap_or(self.history.now()).generation
    }

    /// The bytes of the cells that are kept for undo.
    pub fn history_bytes(&self) -> usize {
        self.history.kept_bytes()
    }

    pub(super) fn edition(&self) -> Edition {
        self.history.now().edition
    }

    pub(super) fn drawing(&self) -> &Arc<Drawing> {
        &self.drawing
    }

    pub(super) fn engine(&self) -> Option<Engine> {
        self.plane.engine()
    }

    /// Carries out a command, and returns anything that the user should be told. Those about playing
    /// do nothing here.
    ///
    /// # Errors
    /// The command cannot be carried out, or `cancel` ends it. The cells are then as they were.
    pub fn apply(&mut self, command: Command, cancel: &CancelToken) -> Result<Option<String>> {
        let options = self.options;
        let outcome = self.perform(command, Means { options, cancel });
        if outcome.is_err() {
            self.plane = Plane::new(self.pattern().clone());
        }
        outcome
    }

    fn perform(&mut self, command: Command, means: Means) -> Result<Option<String>> {
        use Command::*;
        // A floating selection is placed before anything else touches the cells that it came from.
        if matches!(
            command,
            Step(_)
                | Play
                | Back(_)
                | GoTo(_)
                | Reset
                | StartHere
                | Draw { .. }
                | Select(_)
                | SelectAll
                | Crop
                | Fill { .. }
                | Paste(..)
                | Rule(_)
        ) {
            self.place_selection(means)?;
        }
        let now = self.pattern().generation().clone();
        match command {
            Play | Stop | PlaceOrPlay | Pace(_) => self.is_running = false,
            Step(generations) => return self.go_to(now + generations, means),
            Back(generations) => {
                return self.go_to(&now - generations.min(&now - self.start()), means);
            }
            GoTo(generation) => return self.go_to(generation, means),
            Reset => return self.go_to(self.start().clone(), means),
            StartHere => self.edit(Change::StartHere, means)?,
            Undo | Deselect if self.floating.is_some() => self.floating = None,
            Clear if self.floating().is_some_and(|it| it.cut().is_none()) => self.floating = None,
            Undo => self.undo(means)?,
            Redo => self.visit(self.history.after_redo(), means)?,
            Draw {
                x,
                y,
                cells,
                state,
                continues,
            } => self.draw([x, y], cells, state, continues, means)?,
            Select(region) => self.select(Some(region)),
            SelectAll => self.select(self.drawing.bounds.clone()),
            Deselect => self.select(None),
            Clear => {
                self.edit(Change::Clear(self.selected()?), means)?;
                self.floating = None;
            }
            Crop | Fill { .. } if self.floating.is_some() => bail!("place the paste first"),
            Crop => self.edit(Change::Crop(self.selected()?), means)?,
            Fill { density, seed } => {
                self.edit(Change::Fill(self.selected()?, density, seed), means)?
            }
            Paste(pattern, middle) => return self.paste(pattern, middle, means),
            Move(dx, dy) => {
                if self.floating.is_none() {
                    self.float(self.placement()?, means)?;
                }
                self.floating
                    .iter_mut()
                    .for_each(|it| it.shift(dx.clone(), dy.clone()));
            }
            Turn(turn) => return self.turn(turn, means),
            Phase(generations) => self.float(self.placement()?.advanced(generations), means)?,
            Place => (self.floating.clone()).map_or(Ok(()), |it| self.place(it, means))?,
            Open(pattern) => {
                self.open(pattern, means)?;
                self.saved = (self.edition(), self.pattern().generation().clone());
            }
            Restore(pattern) => self.open(pattern, means)?,
            Rule(rule) => return self.change_rule(rule, means),
            Describe {
                name,
                author,
                comments,
            } => self.describe(&name, &author, &comments),
            Saved(edition) => self.saved = (edition, now),
        }
        Ok(None)
    }

    /// Advances to `target`, or less far if `interrupt` falls due or there is an error. All such
    /// advances from one [`Command::Play`] or [`Command::Stop`] to the next are one change.
    pub(super) fn run_towards(&mut self, target: &BigUint, interrupt: &Interrupt) -> Result<()> {
        let options = self.options;
        let cancel = &CancelToken::new();
        self.place_selection(Means { options, cancel })?;
        let started = Instant::now();
        let universe = self.plane.universe(self.options)?;
        let outcome = universe.advance_towards(target, interrupt);
        let generation = universe.generation().clone();
        if generation > *self.pattern().generation() {
            let earlier = self.pattern().clone();
            let mut version = self.next_version(Change::RunTo(generation), started);
            if self.is_running {
                let run = self.history.now();
                (version.parent, version.is_joined) = (run.parent, run.is_joined);
                version.cost += run.cost;
                self.history.present -= 1;
            }
            self.record(version, Some(earlier));
            self.is_running = true;
        }
        if outcome.is_err() {
            self.plane = Plane::new(self.pattern().clone());
        }
        Ok(outcome?)
    }

    /// The version that a change makes of the present one. `plane` has been changed already.
    fn next_version(&mut self, change: Change, started: Instant) -> Version {
        Version {
            parent: self.history.present,
            change,
            cost: started.elapsed(),
            generation: self.plane.pattern().generation().clone(),
            is_joined: false,
            ..self.history.now().clone()
        }
    }

    fn record(&mut self, version: Version, earlier: Option<Pattern>) {
        self.shortcut.take_if(|(of, _)| *of > self.history.present);
        self.history.push(version, self.plane.pattern());
        self.show(earlier);
    }

    fn show(&mut self, earlier: Option<Pattern>) {
        let pattern = (self.plane.pattern().clone()).with_notes_of(&self.history.now().notes);
        self.drawing = Arc::new(Drawing::new(pattern).after(earlier));
        self.is_running = false;
    }

    fn edit(&mut self, change: Change, means: Means) -> Result<()> {
        let started = Instant::now();
        self.plane.apply(&change, means)?;
        let mut version = self.next_version(change, started);
        self.edits += 1;
        version.edition.cells = self.edits;
        if let Change::Open(pattern) = &version.change {
            (version.notes, version.selection) = (Pattern::new().with_notes_of(pattern), None);
        }
        self.record(version, None);
        Ok(())
    }

    fn open(&mut self, pattern: Pattern, means: Means) -> Result<()> {
        self.edit(Change::Open(pattern), means)?;
        self.floating = None;
        Ok(())
    }

    fn describe(&mut self, name: &str, author: &str, comments: &str) {
        let mut version = self.next_version(Change::Describe, Instant::now());
        version.notes = Pattern::new().with_comments(comments.lines());
        if !name.trim().is_empty() {
            version.notes = version.notes.with_name(name.trim());
        }
        if !author.trim().is_empty() {
            version.notes = version.notes.with_author(author.trim());
        }
        self.edits += 1;
        version.edition.notes = self.edits;
        self.record(version, None);
    }

    fn change_rule(&mut self, rule: Rule, means: Means) -> Result<Option<String>> {
        if rule == *self.pattern().rule() {
            return Ok(None);
        }
        let loss = states::loss(&rule, self.pattern());
        self.edit(Change::Rule(rule), means)?;
        self.refloat(means);
        Ok(loss)
    }

    fn draw(
        &mut self,
        [x, y]: [BigInt; 2],
        cells: Vec<Cell>,
        state: u8,
        continues: bool,
        means: Means,
    ) -> Result<()> {
        let rule = self.pattern().rule().clone();
        engine::check_state(&rule, state.into())?;
        let cells = cells.into_iter().map(|cell| (cell, state.max(1)));
        let cells = Pattern::new().with_rule(rule).with_cell_states(cells);
        let cells = cells.shifted(x, y).clipped_to_grid()?;
        let was_running = self.is_running;
        let change = match state {
            0 => Change::Erase(cells),
            _ => Change::Draw(cells),
        };
        self.edit(change, means)?;
        if continues {
            self.history.join(1 + usize::from(was_running));
        }
        Ok(())
    }

    fn select(&mut self, region: Option<Bounds>) {
        let has_cells = |at: &Bounds| at.width.bits().min(at.height.bits()) > 0;
        self.history.now_mut().selection = region.filter(has_cells);
    }

    fn selected(&self) -> Result<Bounds> {
        self.selection().cloned().context("select some cells first")
    }

    /// That of what is floating, or else of the selection where it lies.
    fn placement(&self) -> Result<Placement> {
        match &self.floating {
            Some(floating) => Ok(floating.placement.clone()),
            None => self.selected().map(Placement::of_selection),
        }
    }

    fn float(&mut self, placement: Placement, means: Means) -> Result<()> {
        self.floating = Some(Floating::new(placement, self.pattern(), means)?);
        Ok(())
    }

    /// Shows a floating paste under a new rule, or lets go of it if its phase has no meaning there.
    fn refloat(&mut self, means: Means) {
        if let Some(floating) = self.floating.take() {
            self.floating = Floating::new(floating.placement, self.pattern(), means).ok();
        }
    }

    fn paste(&mut self, pattern: Pattern, at: [BigInt; 2], means: Means) -> Result<Option<String>> {
        let (own, pasted) = (self.pattern().rule().clone(), pattern.rule().clone());
        let placement = Placement::of_paste(pattern.clone(), at)?;
        // Text that names no rule is read as Life, so that is never taken to be a wish.
        let is_alike =
            pasted == Rule::LIFE || states::plain_name(&pasted) == states::plain_name(&own);
        let loss = states::loss(&own, &pattern);
        let adds_marks = loss.is_some() && look::has_marks(&pasted) && pasted.two_state() == own;
        let note = if adds_marks || (!is_alike && self.pattern().is_empty()) {
            self.edit(Change::Rule(pasted.clone()), means)?;
            Some(format!("the rule is now {pasted}, as in the paste"))
        } else {
            let differs = format!("this was made for {pasted}, and will run under {own}");
            loss.or(Some(differs).filter(|_| !is_alike))
        };
        self.float(placement, means)?;
        let is_out_of_step = pasted.takes_turns()
            && pattern.generation().bit(0) != self.pattern().generation().bit(0);
        let turn = "the rules take turns, and this was made for the other turn; step once before placing it";
        Ok(note.or(is_out_of_step.then(|| turn.into())))
    }

    fn turn(&mut self, turn: Transform, means: Means) -> Result<Option<String>> {
        let turned = Floating::new(self.placement()?.turned(turn), self.pattern(), means)?;
        match self.floating {
            Some(_) => self.floating = Some(turned),
            None => self.place(turned, means)?,
        }
        let keeps_hexagons = turn.apply(Cell::new(1, 1)).x == turn.apply(Cell::new(1, 1)).y;
        Ok(
            (!keeps_hexagons && look::is_hexagonal(self.pattern().rule())).then(|| {
                "on a hexagonal grid this changes which cells touch, unlike a half turn".into()
            }),
        )
    }

    fn place(&mut self, floating: Floating, means: Means) -> Result<()> {
        let outline = floating.outline();
        self.edit(Change::Place(floating.placement.into()), means)?;
        self.floating = None;
        self.select(Some(outline));
        Ok(())
    }

    fn place_selection(&mut self, means: Means) -> Result<()> {
        let selection = self.floating.clone().filter(|it| it.cut().is_some());
        selection.map_or(Ok(()), |it| self.place(it, means))
    }

    /// A paste that is taken back floats again, to be tried in another place.
    fn undo(&mut self, means: Means) -> Result<()> {
        let undone = self.history.now().change.clone();
        self.visit(self.history.before_undo(), means)?;
        if let Change::Place(placement) = undone
            && placement.pasted.is_some()
        {
            self.floating = Floating::new(*placement, self.pattern(), means).ok();
        }
        Ok(())
    }

    fn visit(&mut self, version: Option<usize>, means: Means) -> Result<()> {
        if let Some(version) = version {
            // The engine goes first, since two might not fit.
            self.plane = Plane::new(Pattern::new());
            self.plane = self.history.plane_at(version, means)?;
            (self.history.present, self.floating) = (version, None);
            self.show(None);
        }
        Ok(())
    }

    /// The earliest generation that it can go back to.
    fn start(&self) -> &BigUint {
        let first = self.history.timeline().last().unwrap_or(0);
        &self.history.version(first).generation
    }

    /// Life cannot be run backwards, so the past is worked out again from an earlier version.
    fn go_to(&mut self, generation: BigUint, means: Means) -> Result<Option<String>> {
        if generation == *self.pattern().generation() {
            return Ok(None);
        }
        let is_early = |&at: &usize| self.history.version(at).generation <= generation;
        let Some(from) = self.history.timeline().find(is_early) else {
            bail!("the pattern starts at generation {}", self.start());
        };
        let started = Instant::now();
        if from != self.history.present {
            self.plane = Plane::new(Pattern::new());
            self.plane = match &self.shortcut {
                Some((of, cells)) if *of == from && *cells.generation() <= generation => {
                    Plane::new(cells.clone())
                }
                _ => self.history.plane_at(from, means)?,
            };
            if generation > self.plane.pattern().generation() + 2 * RUN_UP {
                (self.plane).apply(&Change::RunTo(&generation - RUN_UP), means)?;
                self.shortcut = Some((from, self.plane.pattern().clone()));
            }
        }
        let change = Change::RunTo(generation);
        self.plane.apply(&change, means)?;
        let mut version = self.next_version(change, started);
        version.parent = from;
        // Leaving edits behind is an edit itself, so that quitting asks first.
        let leaves_edits = self.history.version(from).edition.cells != version.edition.cells;
        let note = leaves_edits.then(|| {
            self.edits += 1;
            version.edition.cells = self.edits;
            format!(
                "the edits of generation {} were left behind; undo brings them back",
                self.edited_at()
            )
        });
        self.record(version, None);
        self.refloat(means);
        Ok(note)
    }
}
