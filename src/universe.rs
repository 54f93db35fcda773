//! What callers hold: a pattern in an engine.

use std::fmt;

use num_bigint::BigUint;

use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Rect},
        interrupt::Interrupt,
    },
    engine::{self, Engine, Options, Simulator},
    kernel::Kernel,
    pattern::{Cells, Pattern, Summary},
    rule::Rule,
};

/// A pattern in an engine: advance it, look at it, edit it, take a snapshot.
///
/// ```
/// use sparselife::{Pattern, Universe};
///
/// let r_pentomino: Pattern = [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)].into_iter().collect();
/// let mut universe = Universe::new(&r_pentomino)?;
/// universe.advance(1103)?;
/// assert_eq!(universe.population(), 116u32.into());
/// # Ok::<(), sparselife::Error>(())
/// ```
pub struct Universe {
    simulator: Box<dyn Simulator>,
    generation: BigUint,
    /// The rule, name and comments, without the cells.
    metadata: Pattern,
    options: Options,
}

impl Universe {
    /// Puts the pattern in the `auto` engine.
    ///
    /// # Errors
    /// As for [`with_options`](Self::with_options).
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::with_options(pattern, Options::new())
    }

    /// Puts the pattern in the engine that `options` name.
    ///
    /// # Errors
    /// Cells lie outside the rule's grid, or the engine cannot run the rule or hold the pattern.
    pub fn with_options(pattern: &Pattern, options: Options) -> Result<Self> {
        pattern.check_grid()?;
        Ok(Self::holding(
            pattern,
            options,
            engine::start(pattern, options)?,
        ))
    }

    /// The same with a kernel for the pattern's rule, whose generated code is then shared.
    pub(crate) fn with_kernel(pattern: &Pattern, options: Options, kernel: Kernel) -> Result<Self> {
        pattern.check_grid()?;
        let simulator = engine::start_with_kernel(pattern, options, kernel)?;
        Ok(Self::holding(pattern, options, simulator))
    }

    fn holding(pattern: &Pattern, options: Options, simulator: Box<dyn Simulator>) -> Self {
        Self {
            simulator,
            generation: pattern.generation().clone(),
            metadata: pattern.clone().with_cells(Cells::default()),
            options,
        }
    }

    /// Advances by that many generations.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`], or [`Error::CoordinateRange`] in an engine with 64-bit coordinates.
    /// The universe then holds the last generation that it finished.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_to(&(&self.generation + generations))
    }

    /// Advances by a number of generations of any size: a [`BigUint`], or any kind of integer.
    ///
    /// ```
    /// use sparselife::{Pattern, Universe, parse_count};
    ///
    /// let mut glider = Universe::new(&"bo$2bo$3o!".parse::<Pattern>()?)?;
    /// glider.advance_by(parse_count("4e100")?)?;
    /// assert_eq!(glider.bounds().unwrap().x, parse_count("1e100")?.into());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Unsupported`] for a negative number; otherwise as for [`advance`](Self::advance).
    pub fn advance_by(&mut self, generations: impl TryInto<BigUint>) -> Result<()> {
        let generations = generations.try_into().map_err(|_| Error::Unsupported {
            reason: "a pattern cannot be advanced by a negative number of generations".into(),
        })?;
        self.advance_to(&(&self.generation + generations))
    }

    /// Advances to a generation of any size. One that has already passed changes nothing.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance).
    pub fn advance_to(&mut self, generation: &BigUint) -> Result<()> {
        self.advance_towards(generation, &Interrupt::default())
    }

    /// Advances to `target`, or to an earlier generation if `interrupt` falls due.
    pub(crate) fn advance_towards(
        &mut self,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()> {
        if *target <= self.generation {
            return Ok(());
        }
        self.simulator
            .advance(&mut self.generation, target, interrupt)
    }

    /// Tells the engine that about this many generations will follow the next advance.
    pub(crate) fn expect_more(&mut self, generations: &BigUint) {
        self.simulator.expect_more(generations);
    }

    /// Goes back to an earlier snapshot.
    pub(crate) fn rewind(&mut self, snapshot: &Pattern) -> Result<()> {
        // The old engine goes first, since both might not fit. Should the new one not fit either, it
        // passes the limit rather than lose the cells.
        let options = self.options;
        *self = Self::with_options(&self.metadata, options)?;
        let within_limit = Self::with_options(snapshot, options);
        *self =
            within_limit.or_else(|_| Self::with_options(snapshot, options.memory(usize::MAX)))?;
        self.options = options;
        Ok(())
    }

    pub(crate) fn options(&self) -> Options {
        self.options
    }

    /// The rule and its grid.
    pub fn rule(&self) -> &Rule {
        self.metadata.rule()
    }

    /// The generation number.
    pub fn generation(&self) -> &BigUint {
        &self.generation
    }

    /// The number of live cells.
    pub fn population(&self) -> BigUint {
        self.simulator.population()
    }

    /// The rectangle around the live cells, or `None` if nothing lives.
    pub fn bounds(&self) -> Option<Bounds> {
        self.simulator.bounds()
    }

    /// The rule, generation, population and bounds together.
    pub fn summary(&self) -> Summary {
        Summary {
            rule: self.rule().clone(),
            generation: self.generation.clone(),
            population: self.population(),
            bounds: self.bounds(),
        }
    }

    /// The cell's state: 0 if it is empty, and 1 if it lives under a two-state rule.
    pub fn state(&self, cell: impl Into<Cell>) -> u8 {
        self.simulator.state(cell.into())
    }

    /// Whether the cell is alive, that is, its state is not 0.
    pub fn is_alive(&self, cell: impl Into<Cell>) -> bool {
        self.simulator.state(cell.into()) != 0
    }

    /// Makes the cell live or dead.
    ///
    /// # Errors
    /// [`Error::OutsideGrid`] for a live cell off a bounded grid; otherwise as for
    /// [`advance`](Self::advance).
    pub fn set(&mut self, cell: impl Into<Cell>, alive: bool) -> Result<()> {
        self.set_state(cell, alive.into())
    }

    /// Gives the cell a state.
    ///
    /// ```
    /// use sparselife::{Pattern, Universe};
    ///
    /// let mut brain = Universe::new(&Pattern::new().with_rule("/2/3".parse()?))?;
    /// brain.set_state((0, 0), 1)?;
    /// brain.advance(1)?;
    /// assert_eq!(brain.state((0, 0)), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Unsupported`] for a state that the rule lacks; otherwise as for [`set`](Self::set).
    pub fn set_state(&mut self, cell: impl Into<Cell>, state: u8) -> Result<()> {
        engine::check_state(self.rule(), state.into())?;
        let cell = cell.into();
        match self
            .rule()
            .grid()
            .is_none_or(|grid| grid.extent().contains(cell))
        {
            true => self.simulator.set_state(cell, state),
            false if state != 0 => Err(Error::OutsideGrid {
                count: 1u8.into(),
                rule: self.rule().to_string(),
            }),
            false => Ok(()),
        }
    }

    /// Brings the live cells of `pattern` to life, in their states, and leaves all others as they are.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect, Universe};
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let mut universe = Universe::new(&glider)?;
    /// universe.paste(&glider.shifted(10, 0))?;
    /// assert_eq!(universe.population(), 10u32.into());
    /// universe.clear(Rect::new(0, 0, 3, 3))?;
    /// assert_eq!(universe.bounds().unwrap().x, 10.into());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Pattern::cells`] and [`set`](Self::set). If a cell is off the grid, none is pasted.
    pub fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        pattern
            .clone()
            .with_rule(self.rule().clone())
            .check_grid()?;
        if self.rule().states() == 2 {
            let mut cells = pattern.cells()?.into_iter();
            return cells.try_for_each(|cell| self.set(cell, true));
        }
        let cells = pattern.cell_states()?;
        cells
            .iter()
            .try_for_each(|&(_, state)| engine::check_state(self.rule(), state.into()))?;
        cells
            .into_iter()
            .try_for_each(|(cell, state)| self.set_state(cell, state))
    }

    /// Kills every cell inside `window`.
    ///
    /// # Errors
    /// As for [`cells_in`](Self::cells_in) and [`set`](Self::set).
    pub fn clear(&mut self, window: Rect) -> Result<()> {
        self.cells_in(window)?
            .into_iter()
            .try_for_each(|cell| self.set(cell, false))
    }

    /// The live cells inside `window`, sorted by y, then x.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the window holds more than 2^26 cells.
    pub fn cells_in(&self, window: Rect) -> Result<Vec<Cell>> {
        self.simulator.cropped(window.into())?.to_vec()
    }

    /// Fills `states` with the rows of `window`, from the top, a byte for each cell: a bitmap to draw.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect, Universe};
    ///
    /// let mut blinker = Universe::new(&"3o!".parse::<Pattern>()?)?;
    /// blinker.advance(1)?;
    /// let mut screen = [0; 6];
    /// blinker.fill_array(Rect::new(0, -1, 2, 3), &mut screen)?;
    /// assert_eq!(screen, [0, 1, 0, 1, 0, 1]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Pattern::fill_array`].
    pub fn fill_array(&self, window: Rect, states: &mut [u8]) -> Result<()> {
        let occupied = Pattern::new().with_cells(self.simulator.cropped(window.into())?);
        occupied.fill_array(window, states)?;
        if self.rule().states() > 2 {
            for (at, state) in (0u64..).zip(states).filter(|(_, state)| **state != 0) {
                let (right, down) = (at % window.width, at / window.width);
                *state = self.state((window.x + right as i64, window.y + down as i64));
            }
        }
        Ok(())
    }

    /// The present generation as a pattern, with the name and comments that the universe started with.
    pub fn snapshot(&self) -> Pattern {
        self.metadata
            .clone()
            .with_cells(self.simulator.states())
            .with_generation(self.generation.clone())
    }

    /// The engine that holds the cells now. Under [`Engine::Auto`], it is the one chosen last.
    pub fn engine(&self) -> Engine {
        self.simulator.engine()
    }

    /// The bytes that the engine is using.
    pub fn memory_used(&self) -> usize {
        self.simulator.memory()
    }
}

impl Pattern {
    /// The pattern that many generations later. A [`Universe`] is quicker for many small steps.
    ///
    /// ```
    /// let acorn = sparselife::Pattern::builtin("acorn").unwrap();
    /// assert_eq!(acorn.advanced(5206)?.population(), 633u32.into());
    /// assert!(acorn.advanced(-1).is_err());
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Universe::new`] and [`Universe::advance_by`].
    pub fn advanced(&self, generations: impl TryInto<BigUint>) -> Result<Self> {
        let mut universe = Universe::new(self)?;
        universe.advance_by(generations)?;
        Ok(universe.snapshot())
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Universe")
            .field("rule", self.rule())
            .field("generation", &self.generation)
            .field("engine", &self.engine())
            .finish_non_exhaustive()
    }
}
