//! Patterns: live cells with their rule, generation and comments, as plain values.

mod array;
mod blocks;
mod builder;
mod cells;
mod fold;
#[cfg(feature = "picture")]
mod lattice;
mod marks;
mod rearrange;
mod reshape;
mod rows;
mod states;
#[cfg(feature = "picture")]
pub(crate) mod tally;
mod torus;
mod tree;
mod tree_builder;

use std::{collections::BTreeMap, path::Path, sync::Arc};

use num_bigint::{BigInt, BigUint};
use serde::{Deserialize, Serialize};

pub(crate) use blocks::{Block, Blocks, MAX_LISTED_CELLS, ones};
pub(crate) use builder::{BlocksBuilder, MAX_BLOCKS, too_many_blocks};
pub(crate) use cells::Cells;
pub(crate) use fold::{Finished, fold_squares};
#[cfg(feature = "picture")]
pub(crate) use lattice::Lattice;
pub(crate) use reshape::quarters_at;
pub(crate) use rows::{Corner, Strip, wrapped};
pub(crate) use states::{Square, StateBlock, StateTree, States, for_each_cell};
pub(crate) use tree::{LEAF_LEVEL, MAX_LEVEL, NodeId, Tree};
pub(crate) use tree_builder::TreeBuilder;

use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent, Rect},
    },
    rule::{Family, Rule},
};

/// Live cells with their rule, generation, name and comments.
///
/// A pattern is a value: it is cheap to clone, and it can be shifted, turned and combined. It holds
/// anything from a glider to a quadtree of 10^21 cells. [`advanced`](Self::advanced) gives a later
/// generation, and a [`Universe`](crate::Universe) takes many steps without starting afresh.
///
/// ```
/// use sparselife::{Cell, Pattern};
///
/// let row: Pattern = [(0, 0), (1, 0), (2, 0)].into_iter().collect();
/// let corner = row.clone().union(&row.rotated_clockwise()).shifted(10, 0);
/// assert_eq!(corner.population(), 5u32.into());
/// assert_eq!(corner.cells()?.last(), Some(&Cell::new(10, 2)));
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// Patterns are equal when their cells, rule and generation are; names and comments do not count.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    states: Arc<States>,
    rule: Rule,
    generation: BigUint,
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
    marks_left_in: Option<Arc<Path>>,
}

/// The four facts that every report on a pattern starts with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The rule and its grid.
    pub rule: Rule,
    /// The generation number.
    #[serde(with = "crate::base::json_number")]
    pub generation: BigUint,
    /// The number of live cells.
    #[serde(with = "crate::base::json_number")]
    pub population: BigUint,
    /// The rectangle around them, or `None` if nothing lives.
    pub bounds: Option<Bounds>,
}

impl Pattern {
    /// An empty pattern under Conway's rule, at generation 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The rule and its grid.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The generation number.
    pub fn generation(&self) -> &BigUint {
        &self.generation
    }

    /// The pattern's name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Who found or built it.
    pub fn author(&self) -> Option<&str> {
        self.author.as_deref()
    }

    /// The comments, in order.
    pub fn comments(&self) -> &[String] {
        &self.comments
    }

    /// The same cells under another rule.
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// The same cells with another generation number.
    #[must_use]
    pub fn with_generation(self, generation: BigUint) -> Self {
        Self { generation, ..self }
    }

    /// The same pattern under another name.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    /// The same pattern credited to `author`.
    #[must_use]
    pub fn with_author(self, author: impl Into<String>) -> Self {
        Self {
            author: Some(author.into()),
            ..self
        }
    }

    /// The same pattern with these comments in place of its own.
    #[must_use]
    pub fn with_comments(self, comments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            comments: comments.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// The same pattern with no name, author or comments.
    #[must_use]
    pub fn without_notes(self) -> Self {
        Self {
            name: None,
            author: None,
            comments: Vec::new(),
            ..self
        }
    }

    /// The result of cutting or combining the pattern. If that changes its cells, the name, author
    /// and comments are dropped, since they are about other cells.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// let [glider, block] = ["glider", "block"].map(|name| Pattern::builtin(name).unwrap());
    /// assert_eq!(glider.edited(|it| it.union(&block.shifted(9, 0))).name(), None);
    /// ```
    #[must_use]
    pub fn edited(self, edit: impl FnOnce(Self) -> Self) -> Self {
        let has_notes = self.name.is_some() || self.author.is_some() || !self.comments.is_empty();
        let before = has_notes.then(|| self.states.clone());
        let after = edit(self);
        match before.is_some_and(|before| before != after.states) {
            true => after.without_notes(),
            false => after,
        }
    }

    /// Whether nothing lives.
    pub fn is_empty(&self) -> bool {
        self.occupied().is_empty()
    }

    /// The number of live cells: those whose state is not 0 or, under History and Super, is odd.
    pub fn population(&self) -> BigUint {
        match (self.rule.family(), self.states.planes().first()) {
            (Family::History { .. }, Some(even)) => {
                self.occupied().population() - even.population()
            }
            _ => self.occupied().population(),
        }
    }

    /// The cells whose state is not 0, with their states, sorted by y, then x.
    ///
    /// # Errors
    /// As for [`cells`](Self::cells).
    pub fn cell_states(&self) -> Result<Vec<(Cell, u8)>> {
        self.states.to_vec()
    }

    /// The same pattern with these cells and states in place of its own.
    ///
    /// Under a two-state rule, every state but 0 counts as live.
    #[must_use]
    pub fn with_cell_states<C: Into<Cell>>(self, cells: impl IntoIterator<Item = (C, u8)>) -> Self {
        let cells = cells.into_iter().map(|(cell, state)| (cell.into(), state));
        self.with_cells(cells.collect::<States>())
    }

    /// The number of cells in each state that occurs, but for 0.
    pub fn state_counts(&self) -> BTreeMap<u8, BigUint> {
        let counts = (0..=u8::MAX).zip(self.states.counts());
        counts
            .filter(|(_, count)| *count != BigUint::ZERO)
            .collect()
    }

    /// The rectangle around the live cells, or `None` if nothing lives.
    pub fn bounds(&self) -> Option<Bounds> {
        self.occupied().bounds()
    }

    /// The rule, generation, population and bounds together.
    pub fn summary(&self) -> Summary {
        Summary {
            rule: self.rule.clone(),
            generation: self.generation.clone(),
            population: self.population(),
            bounds: self.bounds(),
        }
    }

    /// The live cells, sorted by y, then x.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past 2^26 cells, and [`Error::CoordinateRange`] beyond 64-bit coordinates.
    pub fn cells(&self) -> Result<Vec<Cell>> {
        self.occupied().to_blocks()?.to_vec()
    }

    /// The live cells inside `window`, sorted by y, then x.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the window holds more than 2^26 cells.
    pub fn cells_in(&self, window: Rect) -> Result<Vec<Cell>> {
        self.occupied().cropped(window.into())?.to_vec()
    }

    /// The pattern moved `dx` cells right and `dy` cells down. [`Rule::check_move`] says whether triangles
    /// then keep their shape.
    #[must_use]
    pub fn shifted(self, dx: impl Into<BigInt>, dy: impl Into<BigInt>) -> Self {
        let (dx, dy) = (dx.into(), dy.into());
        self.reshaped(|cells| cells.shifted(&dx, &dy))
    }

    /// The pattern turned a quarter turn about the cell (0, 0): (x, y) goes to (-y, x).
    #[must_use]
    pub fn rotated_clockwise(self) -> Self {
        self.reshaped(|cells| cells.transposed().mirrored())
    }

    /// The pattern's mirror image: (x, y) goes to (-x, y).
    #[must_use]
    pub fn reflected_left_right(self) -> Self {
        self.reshaped(Cells::mirrored)
    }

    /// The pattern upside down: (x, y) goes to (x, -y).
    #[must_use]
    pub fn reflected_top_bottom(self) -> Self {
        self.reshaped(|cells| cells.transposed().mirrored().transposed())
    }

    /// The cells that live in either pattern, with this one's rule, generation and comments.
    /// A cell of both keeps this one's state.
    #[must_use]
    pub fn union(self, other: &Self) -> Self {
        let both = self.states.union(&other.states);
        self.with_cells(both)
            .with_marks_left_in(other.marks_left_in())
    }

    /// The cells that live in both patterns, with this one's rule, generation and comments.
    #[must_use]
    pub fn intersection(self, other: &Self) -> Self {
        self.reshaped(|cells| cells.combined(other.occupied(), |a, b| a & b))
    }

    /// This pattern without the cells that live in `other`.
    #[must_use]
    pub fn difference(self, other: &Self) -> Self {
        self.reshaped(|cells| cells.combined(other.occupied(), |a, b| a & !b))
    }

    /// The cells whose states differ between the two, all in state 1, with this one's rule and
    /// generation.
    #[must_use]
    pub fn changed_cells(self, other: &Self) -> Self {
        let (both, none) = ([&self.states, &other.states], Cells::default());
        let differences = (0..=both[0].planes().len().max(both[1].planes().len())).map(|at| {
            let [a, b] = both.map(|states| states.layers().nth(at).unwrap_or(&none));
            a.combined(b, |a, b| a ^ b)
        });
        let changed = differences.reduce(|all, more| all.combined(&more, |a, b| a | b));
        self.without_notes().with_cells(changed.unwrap_or_default())
    }

    /// The pattern without the cells that lie outside `region`, which may be of any size.
    #[must_use]
    pub fn cropped(self, region: &Bounds) -> Self {
        let states = self.states.map(|cells| match (cells, region.to_rect()) {
            (Cells::Blocks(blocks), Some(rect)) => blocks.cropped(rect.into()).into(),
            _ => cells.to_tree().within(region).into(),
        });
        self.with_cells(states)
    }

    /// The pattern without the cells that lie outside its rule's grid.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the part on the grid is a quadtree too large to expand.
    pub fn clipped_to_grid(self) -> Result<Self> {
        Ok(match self.overflowed_grid() {
            Some(grid) => {
                let inside = self.states.cropped(grid)?;
                self.with_cells(inside)
            }
            None => self,
        })
    }

    /// Checks that every live cell is on the rule's grid.
    ///
    /// # Errors
    /// [`Error::OutsideGrid`], which says how many are not.
    pub fn check_grid(&self) -> Result<()> {
        let Some(grid) = self.overflowed_grid() else {
            return Ok(());
        };
        let count = self.occupied().population() - self.occupied().cropped(grid)?.population();
        Err(Error::OutsideGrid {
            count,
            rule: self.rule.to_string(),
        })
    }

    /// The grid's extent, if some live cell lies outside it.
    fn overflowed_grid(&self) -> Option<Extent> {
        let grid = self.rule.grid()?.extent();
        let fits = self
            .bounds()?
            .extent()
            .is_some_and(|live| grid.covers(&live));
        (!fits).then_some(grid)
    }

    fn reshaped(self, reshape: impl Fn(&Cells) -> Cells) -> Self {
        let states = self.states.map(reshape);
        self.with_cells(states)
    }

    /// The cells whose state is not 0, dying and marked ones included.
    pub(crate) fn occupied(&self) -> &Cells {
        self.states.occupied()
    }

    pub(crate) fn states(&self) -> &States {
        &self.states
    }

    /// The same pattern with the name, author and comments of `other`.
    #[cfg(feature = "cli")]
    pub(crate) fn with_notes_of(self, other: &Self) -> Self {
        Self {
            states: self.states,
            rule: self.rule,
            generation: self.generation,
            ..other.clone()
        }
    }

    pub(crate) fn with_cells(self, cells: impl Into<States>) -> Self {
        Self {
            states: Arc::new(cells.into()),
            ..self
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.rule == other.rule
            && self.generation == other.generation
            && self.states == other.states
    }
}

impl Eq for Pattern {}

impl<C: Into<Cell>> FromIterator<C> for Pattern {
    fn from_iter<I: IntoIterator<Item = C>>(cells: I) -> Self {
        Self::new().with_cells(cells.into_iter().map(Into::into).collect::<Blocks>())
    }
}
