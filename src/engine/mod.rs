//! The engines that advance a pattern. All give the same cells; they differ in speed.

mod auto;
mod hash;
mod resources;
mod set;
mod setup;
#[cfg(test)]
mod tests;
mod tiles;
mod tuning;

use std::{fmt, str::FromStr};

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use serde::{Deserialize, Serialize};

use self::{
    auto::Auto,
    resources::Resources,
    set::{Set, state_map::StateMap},
    setup::Setup,
    tuning::Tuning,
};
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    kernel::Kernel,
    pattern::{Blocks, Pattern, States},
    rule::Rule,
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

    /// Takes note that about this many generations will follow the next advance, with few stops.
    fn expect_more(&mut self, _: &BigUint) {}

    /// Sets a cell that is on the grid to a state that [`check_state`] allows.
    fn set_state(&mut self, cell: Cell, state: u8) -> Result<()>;

    fn state(&self, cell: Cell) -> u8;

    fn population(&self) -> BigUint;

    fn bounds(&self) -> Option<Bounds>;

    fn cropped(&self, window: Extent) -> Result<Blocks>;

    fn states(&self) -> States;

    /// The bytes in use.
    fn memory(&self) -> usize;
}

/// An engine that counts its work, so that `auto` can weigh it against another.
trait Metered: Simulator {
    /// As [`Simulator::advance`], but also stops soon after [`work`](Self::work) reaches `work_limit`.
    fn advance_within(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        work_limit: u64,
    ) -> Result<()>;

    /// The work done so far. A unit is about a nanosecond of one core.
    fn work(&self) -> u64;

    /// About how many 8×8 blocks the cells fill.
    fn block_count(&self) -> u64;

    /// Gives back memory that the engine could do without.
    fn shrink(&mut self) {}

    /// Replaces the cells and keeps all that has been worked out, as only HashLife can.
    fn reload(&mut self, _: &States) -> Result<()> {
        Err(Error::Unsupported {
            reason: "tiles have no cache to keep".into(),
        })
    }
}

/// Checks that the rule has that state.
pub(crate) fn check_state(rule: &Rule, state: usize) -> Result<()> {
    if state < rule.states().into() {
        return Ok(());
    }
    let last = rule.states() - 1;
    let reason = format!("{rule} has no state {state}; its states are 0 to {last}");
    Err(Error::Unsupported { reason })
}

/// Puts a pattern that lies on its grid in the engine that `options` ask for.
pub(crate) fn start(pattern: &Pattern, options: Options) -> Result<Box<dyn Simulator>> {
    start_with_kernel(pattern, options, Kernel::new(pattern.rule()))
}

/// The same with a kernel for the pattern's rule.
pub(crate) fn start_with_kernel(
    pattern: &Pattern,
    options: Options,
    kernel: Kernel,
) -> Result<Box<dyn Simulator>> {
    start_with(pattern, options, kernel, &Tuning::SHIPPED)
}

fn start_with(
    pattern: &Pattern,
    options: Options,
    kernel: Kernel,
    tuning: &'static Tuning,
) -> Result<Box<dyn Simulator>> {
    let resources = Resources::new(options, tuning, pattern.states().bytes());
    let rule = pattern.rule().clone();
    let occupied;
    let pattern = match pattern.states().planes().len() {
        0 => pattern,
        _ if rule.states() == 2 => {
            occupied = pattern.clone().with_cells(pattern.occupied().clone());
            &occupied
        }
        _ => {
            check_state(&rule, pattern.states().counts().len() - 1)?;
            pattern
        }
    };
    let (states, odd) = (pattern.states(), pattern.generation().bit(0));
    let setup = Setup {
        rule,
        kernel,
        resources,
    };
    Ok(match options.engine {
        Engine::Set if setup.rule.is_plain() => Box::new(Set::new(pattern, setup.resources)?),
        Engine::Set => Box::new(StateMap::new(pattern, setup.resources)?),
        Engine::Auto if setup.check_hash().is_ok() => Box::new(Auto::new(states, odd, setup)?),
        Engine::Auto | Engine::Tiles => setup.tiles(states, odd)?,
        Engine::Hash => setup.hash(states)?,
    })
}

/// A count for working out speeds, which stays finite.
fn approximate(count: &BigUint) -> f64 {
    count.to_f64().unwrap_or(f64::MAX).min(1e200)
}
