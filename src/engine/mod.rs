//! The engines that advance a pattern. All give the same cells; they differ in speed.

mod auto;
mod hash;
mod resources;
mod set;
#[cfg(test)]
mod tests;
mod tiles;
mod tuning;

use std::{fmt, str::FromStr};

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use serde::{Deserialize, Serialize};

use self::{auto::Auto, hash::Hash, resources::Resources, set::Set, tiles::Tiles, tuning::Tuning};
use crate::{
    error::{Error, Result},
    geometry::{Bounds, Cell, Extent},
    interrupt::Interrupt,
    kernel::Kernel,
    pattern::{Blocks, Cells, Pattern},
};

/// A way of advancing a pattern.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Counts the work as it goes, and moves between `Tiles` and `Hash`.
    #[default]
    Auto,
    /// A hash set of live cells: slow, and simple enough to check by eye.
    Set,
    /// Bit-parallel tiles that sleep when settled: best for chaos.
    Tiles,
    /// HashLife: best for regular patterns and astronomical generations.
    Hash,
}

impl Engine {
    /// The name that the command line uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Set => "set",
            Self::Tiles => "tiles",
            Self::Hash => "hash",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let engines = [Self::Auto, Self::Set, Self::Tiles, Self::Hash];
        engines
            .into_iter()
            .find(|engine| engine.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let reason =
                    format!("unknown engine {name:?}; the engines are auto, set, tiles and hash");
                Error::Unsupported { reason }
            })
    }
}

/// Which engine a [`Universe`](crate::Universe) uses, and how much of the machine.
///
/// ```
/// use sparselife::{Engine, Options};
///
/// let frugal = Options::new().engine(Engine::Tiles).threads(1).memory(64 << 20);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub(crate) engine: Engine,
    pub(crate) threads: usize,
    pub(crate) memory: Option<usize>,
}

impl Options {
    /// The `auto` engine, every core, and a share of the machine's memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this engine.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Uses at most this many threads; 0 means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Uses at most this many bytes.
    #[must_use]
    pub fn memory(self, bytes: usize) -> Self {
        Self {
            memory: Some(bytes),
            ..self
        }
    }
}

/// What every engine does. Between calls, and after any error, it holds one whole generation.
pub(crate) trait Simulator: Send + Sync {
    /// The engine that holds the cells now; never `Auto`.
    fn engine(&self) -> Engine;

    /// Advances until `generation` reaches `target`, or `interrupt` is due. Only an urgent interrupt
    /// can keep it from advancing at all.
    fn advance(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()>;

    /// Sets a cell that is on the grid.
    fn set(&mut self, cell: Cell, alive: bool) -> Result<()>;

    fn is_alive(&self, cell: Cell) -> bool;

    fn population(&self) -> BigUint;

    fn bounds(&self) -> Option<Bounds>;

    fn cropped(&self, window: Extent) -> Result<Blocks>;

    fn cells(&self) -> Cells;

    /// The bytes in use.
    fn memory(&self) -> usize;
}

/// Puts a pattern that lies on its grid in the engine that `options` ask for.
pub(crate) fn start(pattern: &Pattern, options: Options) -> Result<Box<dyn Simulator>> {
    start_with(
        pattern,
        options,
        Kernel::new(pattern.rule()),
        &Tuning::SHIPPED,
    )
}

fn start_with(
    pattern: &Pattern,
    options: Options,
    kernel: Kernel,
    tuning: &'static Tuning,
) -> Result<Box<dyn Simulator>> {
    let resources = Resources::new(options, tuning);
    let (cells, odd, grid) = (
        pattern.live(),
        pattern.generation().bit(0),
        pattern.rule().grid().copied(),
    );
    Ok(match (options.engine, grid) {
        (Engine::Set, _) => Box::new(Set::new(pattern, resources)?),
        (Engine::Tiles, _) | (Engine::Auto, Some(_)) => {
            Box::new(Tiles::new(cells, odd, grid, kernel, resources)?)
        }
        (Engine::Auto, None) => Box::new(Auto::new(cells, odd, kernel, resources)?),
        (Engine::Hash, None) => Box::new(Hash::new(cells, kernel, resources)?),
        (Engine::Hash, Some(grid)) => {
            let reason = format!(
                "the hash engine cannot run the bounded grid :{grid}, since a square's future there depends on where it lies; use auto or tiles"
            );
            return Err(Error::Unsupported { reason });
        }
    })
}

/// A count for working out speeds, which stays finite.
fn approximate(count: &BigUint) -> f64 {
    count.to_f64().unwrap_or(f64::MAX).min(1e200)
}
