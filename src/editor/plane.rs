//! The cells of a document, and the changes that can be made to them.

use anyhow::{Result, anyhow};
use num_bigint::{BigInt, BigUint};

use super::{floating::Placement, states};
use crate::{
    analysis::Budget,
    base::{
        error::Error,
        geometry::{Bounds, Cell},
        interrupt::{CancelToken, Interrupt},
    },
    census::SoupKind,
    engine::{self, Engine, Options},
    pattern::{Block, Blocks, Pattern},
    rule::Rule,
    sys::memory,
    universe::Universe,
};

/// Up to this many cells are changed inside the engine, which then keeps all that it has worked out.
const FEW_CELLS: u32 = 1 << 12;

/// A random fill is made of soups of this side, and has at most this many of them.
const SOUP_SIDE: u64 = 1024;
const MOST_SOUPS: u64 = 64;

/// A change gives the same cells whenever it is made again, and holds no copy of those it finds.
#[derive(Clone, Debug)]
pub(super) enum Change {
    Open(Pattern),
    RunTo(BigUint),
    StartHere,
    Draw(Pattern),
    Erase(Pattern),
    Clear(Bounds),
    Crop(Bounds),
    Fill(Bounds, f64, String),
    Place(Box<Placement>),
    Rule(Rule),
    /// Only the name or the comments change.
    Describe,
}

/// What slow work may use, and what ends it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Means<'a> {
    pub options: Options,
    pub cancel: &'a CancelToken,
}

impl Means<'_> {
    pub fn budget(&self) -> Budget {
        Budget::new().options(self.options).cancel_on(self.cancel)
    }
}

/// The cells as a pattern, in an engine, or both. After an error, it is fit only to be dropped.
#[derive(Debug)]
pub(super) struct Plane {
    pattern: Pattern,
    universe: Option<Universe>,
    /// Whether the universe has changed since `pattern` was taken from it.
    is_ahead: bool,
}

impl Plane {
    /// No engine is started until one is needed.
    pub fn new(pattern: Pattern) -> Self {
        Self {
            pattern,
            universe: None,
            is_ahead: false,
        }
    }

    pub fn pattern(&mut self) -> &Pattern {
        if let Some(universe) = self.universe.as_ref().filter(|_| self.is_ahead) {
            (self.pattern, self.is_ahead) = (universe.snapshot(), false);
        }
        &self.pattern
    }

    pub fn engine(&self) -> Option<Engine> {
        self.universe.as_ref().map(Universe::engine)
    }

    /// The universe, to be changed.
    pub fn universe(&mut self, options: Options) -> Result<&mut Universe, Error> {
        let universe = match self.universe.take() {
            Some(universe) => universe,
            None => Universe::with_options(&self.pattern, options)?,
        };
        self.is_ahead = true;
        Ok(self.universe.insert(universe))
    }

    pub fn apply(&mut self, change: &Change, means: Means) -> Result<()> {
        let none = Pattern::new();
        let mut inside = |region| self.pattern().clone().cropped(region);
        let (erased, written) = match change {
            Change::Draw(cells) => (none, cells.clone()),
            Change::Erase(cells) => (cells.clone(), none),
            Change::Clear(region) => (inside(region), none),
            Change::Fill(region, density, seed) => (inside(region), soup(region, *density, seed)?),
            Change::Place(placement) => placement.cut_and_placed(self.pattern(), means)?,
            Change::Describe => return Ok(()),
            Change::RunTo(generation) => return self.run_to(generation, means),
            Change::Open(pattern) => return self.replace(pattern.clone(), means),
            Change::Crop(region) => {
                let kept = inside(region);
                return self.replace(kept, means);
            }
            Change::StartHere => {
                let pattern = self.pattern().clone();
                // Where the rule alternates, generation 0 would give odd cells another future.
                let is_odd = pattern.rule().alternates() && pattern.generation().bit(0);
                return self.replace(pattern.with_generation(u8::from(is_odd).into()), means);
            }
            Change::Rule(rule) => {
                let converted = onto_grid(states::under(rule, self.pattern()));
                let converted = pointing_as(self.pattern(), converted);
                return self.replace(converted, means);
            }
        };
        self.write(&erased, written, means)
    }

    fn run_to(&mut self, generation: &BigUint, means: Means) -> Result<()> {
        let interrupt = Interrupt {
            cancel: Some(means.cancel),
            ..Interrupt::default()
        };
        if !self.is_ahead && self.pattern.generation() == generation {
            return Ok(());
        }
        let universe = self.universe(means.options)?;
        universe.advance_towards(generation, &interrupt)?;
        match universe.generation() < generation {
            true => Err(anyhow!("stopped, and nothing was changed")),
            false => Ok(()),
        }
    }

    fn replace(&mut self, pattern: Pattern, means: Means) -> Result<()> {
        pattern.check_grid()?;
        if let Some(limit) =
            (means.options.memory).filter(|&limit| pattern.states().bytes() > limit)
        {
            return Err(Error::OutOfMemory { limit }.into());
        }
        *self = Self::new(pattern);
        Ok(())
    }

    /// Empties the cells of `erased`, and then gives those of `written` their states.
    fn write(&mut self, erased: &Pattern, written: Pattern, means: Means) -> Result<()> {
        let written = written.with_rule(self.pattern.rule().clone());
        written.check_grid()?;
        if let (Some(erased), Some(written)) = (few_cells(erased), few_cells(&written))
            && let Ok(universe) = self.universe(means.options)
        {
            let erased = erased.into_iter().map(|(cell, _)| (cell, 0));
            let mut cells = erased.chain(written);
            return Ok(cells.try_for_each(|(cell, state)| universe.set_state(cell, state))?);
        }
        let before = self.pattern().clone();
        if before.states().is_too_large_for_trees() || written.states().is_too_large_for_trees() {
            let limit = memory::limit();
            return Err(Error::OutOfMemory { limit }.into());
        }
        let kept = match erased.is_empty() {
            true => before,
            false => before.difference(erased),
        };
        let cells = written.states().union(kept.states());
        self.replace(kept.with_cells(cells), means)
    }
}

/// The cells, if they are few, and within every engine's coordinates and states.
fn few_cells(pattern: &Pattern) -> Option<Vec<(Cell, u8)>> {
    let is_plain = |&(cell, state): &(Cell, u8)| {
        (cell.x.unsigned_abs() | cell.y.unsigned_abs()) < 1 << 60
            && (state == 1 || engine::check_state(pattern.rule(), state.into()).is_ok())
    };
    let is_few = pattern.occupied().population() <= FEW_CELLS.into();
    let cells = is_few.then(|| pattern.cell_states().ok())??;
    cells.iter().all(is_plain).then_some(cells)
}

/// The pattern where it is or, if that is off its grid, in the middle.
fn onto_grid(pattern: Pattern) -> Pattern {
    match (pattern.check_grid(), pattern.bounds()) {
        (Err(_), Some(at)) => {
            let middle = |start, side: BigUint| -BigInt::from(side / 2u8) - start;
            pattern.shifted(middle(at.x, at.width), middle(at.y, at.height))
        }
        _ => pattern,
    }
}

/// The same cells, moved by a column if their triangles no longer point as they did.
fn pointing_as(before: &Pattern, after: Pattern) -> Pattern {
    let points_up = |it: &Pattern| {
        let at = it.bounds().filter(|_| it.rule().is_triangular())?;
        Some(it.rule().points_up_at(&at.x, &at.y))
    };
    let is_whole = before.occupied().population() == after.occupied().population();
    match points_up(before).zip(points_up(&after)) {
        Some((was, is)) if was != is && is_whole => {
            let right = after.clone().shifted(1, 0);
            if right.check_grid().is_ok() {
                right
            } else {
                after.shifted(-1, 0)
            }
        }
        _ => after,
    }
}

fn soup(region: &Bounds, density: f64, seed: &str) -> Result<Pattern> {
    let soups = |side: &BigUint| u64::try_from(side).map_or(u64::MAX, |it| it.div_ceil(SOUP_SIDE));
    let (across, down) = (soups(&region.width), soups(&region.height));
    if across.saturating_mul(down) > MOST_SOUPS {
        return Err(anyhow!("too large to fill: select at most 8192×8192 cells"));
    }
    let side = |cells: &BigUint| u32::try_from(cells).map(|it| it.min(SOUP_SIDE as u32));
    let kind = SoupKind::new().with_size(side(&region.width)?, side(&region.height)?)?;
    let kind = kind.with_density(density)?;
    let mut blocks = Vec::new();
    for at in 0..across * down {
        let soup = kind.soup(&format!("{seed}{at}"), &Rule::LIFE);
        let [right, down] = [at % across, at / across].map(|soups| (soups * SOUP_SIDE / 8) as i64);
        let soup = soup.occupied().to_blocks()?;
        blocks.extend(soup.as_slice().iter().map(|&block| Block {
            x: block.x + right,
            y: block.y + down,
            ..block
        }));
    }
    let soups = Pattern::new().with_cells(Blocks::new(blocks));
    Ok((soups.shifted(region.x.clone(), region.y.clone())).cropped(region))
}
