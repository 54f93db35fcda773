//! Patterns as values.

use std::{
    ffi::OsStr,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
};

use pyo3::{prelude::*, types::PyByteArray};
use sparselife::{BigInt, BigUint, Bounds, Cell, Rect, analysis::Transform};

use crate::{
    convert::SetIf,
    error::{Failure, Result},
    numbers::{self, Count, Int, Rectangle, Region, Resources, bounds_of, rectangle},
    rule::{self, Rule},
    task::{self, detached},
};

/// The most cells in an array: a gibibyte of them.
const MAX_ARRAY_CELLS: u64 = 1 << 30;

/// A pattern with more cells than this is hashed by its population and bounds alone.
const MAX_HASHED_CELLS: u32 = 1 << 16;

type Origin = [BigInt; 2];

#[pyclass(frozen, module = "sparselife._native")]
pub struct Pattern(pub sparselife::Pattern);

/// The window of an array of that size, with its corner at the origin.
pub fn array_window(width: &BigUint, height: &BigUint) -> Result<Rect> {
    let [width, height] = [width, height].map(|side| u64::try_from(side).unwrap_or(u64::MAX));
    if width.max(1).saturating_mul(height.max(1)) > MAX_ARRAY_CELLS {
        return Err(Failure::too_large(
            "the array is too large: the limit is 2**30 cells; take a smaller region",
        ));
    }
    Ok(Rect::new(0, 0, width, height))
}

#[pyfunction]
pub fn check_array_size(width: Count, height: Count) -> Result<()> {
    array_window(&width.0, &height.0).map(drop)
}

/// The state as a byte, if the rule has it.
pub fn check_state(rule: &sparselife::Rule, state: impl Into<BigInt>) -> Result<u8> {
    let state = state.into();
    if let Ok(state) = u8::try_from(&state)
        && u16::from(state) < rule.states()
    {
        return Ok(state);
    }
    let last = rule.states() - 1;
    Err(Failure::new(format!(
        "{rule} has no state {state}; its states are 0 to {last}"
    )))
}

/// Refuses to join the cells of two generations that an alternating rule treats differently.
pub fn check_background(rule: &sparselife::Rule, first: &BigUint, second: &BigUint) -> Result<()> {
    if first.bit(0) == second.bit(0) || !rule.alternates() {
        return Ok(());
    }
    Err(Failure::new(format!(
        "{rule} alternates, so an even generation cannot be joined to an odd one"
    )))
}

/// Refuses a pattern with a state that the rule lacks.
pub fn check_states(rule: &sparselife::Rule, pattern: &sparselife::Pattern) -> Result<()> {
    if rule.states() < pattern.rule().states() {
        check_state(rule, pattern.state_counts().into_keys().max().unwrap_or(0))?;
    }
    Ok(())
}

/// A large pattern's shift goes through a quadtree, which is not worth building for nothing.
fn shifted(pattern: sparselife::Pattern, dx: BigInt, dy: BigInt) -> sparselife::Pattern {
    match dx == BigInt::ZERO && dy == BigInt::ZERO {
        true => pattern,
        false => pattern.shifted(dx, dy),
    }
}

impl Pattern {
    fn changed(
        &self,
        py: Python<'_>,
        change: impl FnOnce(sparselife::Pattern) -> sparselife::Pattern + Send,
    ) -> Result<Self> {
        detached(py, || Ok(Self(change(self.0.clone()))))
    }

    /// A cut or a combination, which keeps the name and credit only if it changes nothing.
    fn edited(
        &self,
        py: Python<'_>,
        edit: impl FnOnce(sparselife::Pattern) -> sparselife::Pattern + Send,
    ) -> Result<Self> {
        self.changed(py, |pattern| pattern.edited(edit))
    }

    /// The cells with their states, counted from an origin that keeps them within 64 bits.
    fn listed(&self) -> Result<(Origin, Vec<(Cell, u8)>)> {
        let far = self.0.bounds().filter(|bounds| bounds.to_rect().is_none());
        let [x, y] = far.map(|bounds| [bounds.x, bounds.y]).unwrap_or_default();
        let cells = match shifted(self.0.clone(), -&x, -&y).cell_states() {
            Err(sparselife::Error::CoordinateRange) => {
                return Err(Failure::too_large(
                    "the cells are over 2**63 apart; crop the pattern first",
                ));
            }
            cells => cells?,
        };
        Ok(([x, y], cells))
    }

    /// Under an alternating rule, the same cells mean something else in an odd generation.
    fn is_at_odd_turn(&self) -> bool {
        self.0.generation().bit(0) && self.0.rule().alternates()
    }
}

#[pymethods]
impl Pattern {
    #[staticmethod]
    fn from_cells(
        py: Python<'_>,
        cells: Vec<(Int, Int, Int)>,
        rule: Option<&Rule>,
    ) -> Result<Self> {
        let rule = rule::or_life(rule);
        detached(py, || {
            let is_far = |at: &Int| i64::try_from(&at.0).is_err();
            let far = cells.iter().find(|(x, y, _)| is_far(x) || is_far(y));
            let [left, top] = far
                .map(|(x, y, _)| [x.0.clone(), y.0.clone()])
                .unwrap_or_default();
            let near = |at: BigInt| {
                i64::try_from(at).map_err(|_| {
                    Failure::too_large("the cells are over 2**63 apart; join such parts with |")
                })
            };
            let cells = cells.into_iter().map(|(x, y, state)| {
                Ok((
                    Cell::new(near(x.0 - &left)?, near(y.0 - &top)?),
                    check_state(&rule, state.0)?,
                ))
            });
            let cells = cells.collect::<Result<Vec<_>>>()?;
            let pattern = sparselife::Pattern::new()
                .with_rule(rule)
                .with_cell_states(cells);
            Ok(Self(shifted(pattern, left, top)))
        })
    }

    /// Unless it `is_placed`, an array that fills the grid, or overhangs it, is centred on it.
    #[staticmethod]
    fn from_array(
        py: Python<'_>,
        states: &[u8],
        region: Region,
        is_placed: bool,
        rule: Option<&Rule>,
    ) -> Result<Self> {
        let (bounds, rule) = (bounds_of(region), rule::or_life(rule));
        let window @ Rect { width, height, .. } = array_window(&bounds.width, &bounds.height)?;
        let centred = Rect::new(-(width as i64 / 2), -(height as i64 / 2), width, height);
        detached(py, || {
            let fills_grid = rule.finite_grid() == Some(centred);
            let empty = sparselife::Pattern::new().with_rule(rule);
            let put = |window| empty.clone().with_array(window, states);
            Ok(Self(match bounds.to_rect() {
                _ if fills_grid && !is_placed => put(centred)?,
                Some(window) if is_placed => put(window)?.wrapped_to_grid(),
                Some(_) => match put(window)? {
                    pattern if pattern.check_grid().is_ok() => pattern,
                    pattern => Some(put(centred)?)
                        .filter(|it| it.check_grid().is_ok())
                        .unwrap_or(pattern),
                },
                None => put(window)?.shifted(bounds.x, bounds.y).wrapped_to_grid(),
            }))
        })
    }

    /// The region's rows, with its width and height.
    fn to_array<'py>(
        &self,
        py: Python<'py>,
        region: Region,
    ) -> Result<(Bound<'py, PyByteArray>, u64, u64)> {
        let bounds = bounds_of(region);
        let window @ Rect { width, height, .. } = array_window(&bounds.width, &bounds.height)?;
        let fill = |states: &mut [u8]| match bounds.to_rect() {
            Some(window) => self.0.fill_array(window, states),
            None => self
                .0
                .clone()
                .shifted(-&bounds.x, -&bounds.y)
                .fill_array(window, states),
        };
        let array = PyByteArray::new_with(py, (width * height) as usize, |states| {
            Ok(detached(py, || Ok(fill(states)?))?)
        })?;
        Ok((array, width, height))
    }

    /// The origin, and the x, y and state of each cell from there.
    #[expect(clippy::type_complexity)]
    fn cells(&self, py: Python<'_>) -> Result<((Int, Int), Vec<(i64, i64, u8)>)> {
        let ([x, y], cells) = detached(py, || self.listed())?;
        let cells = cells
            .into_iter()
            .map(|(cell, state)| (cell.x, cell.y, state));
        Ok(((Int(x), Int(y)), cells.collect()))
    }

    fn state(&self, x: Int, y: Int) -> u8 {
        let (width, height) = (1u8.into(), 1u8.into());
        let cell = self.0.clone().cropped(&Bounds {
            x: x.0,
            y: y.0,
            width,
            height,
        });
        cell.state_counts().into_keys().next().unwrap_or(0)
    }

    fn state_counts(&self, py: Python<'_>) -> Result<Vec<(u8, Int)>> {
        let counts = detached(py, || Ok(self.0.state_counts()))?;
        Ok(counts
            .into_iter()
            .map(|(state, count)| (state, Int::new(count)))
            .collect())
    }

    fn rule(&self) -> Rule {
        Rule(self.0.rule().clone())
    }

    fn generation(&self) -> Int {
        Int::new(self.0.generation().clone())
    }

    fn population(&self) -> Int {
        Int::new(self.0.population())
    }

    fn bounds(&self) -> Option<Rectangle> {
        self.0.bounds().map(rectangle)
    }

    fn grid(&self) -> Option<(i64, i64, u64, u64)> {
        let grid = self.0.rule().finite_grid()?;
        Some((grid.x, grid.y, grid.width, grid.height))
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn marks_left_in(&self) -> Option<&OsStr> {
        self.0.marks_left_in().map(Path::as_os_str)
    }

    fn with_marks_left_in(&self, file: Option<PathBuf>) -> Self {
        Self(self.0.clone().with_marks_left_in(file.as_deref()))
    }

    fn with_marks_of(&self, py: Python<'_>, marked: &Self) -> Result<Option<Self>> {
        detached(py, || Ok(self.0.with_marks_of(&marked.0).map(Self)))
    }

    /// The name, the author and the comments.
    fn notes(&self) -> (Option<&str>, Option<&str>, Vec<String>) {
        (self.0.name(), self.0.author(), self.0.comments().to_vec())
    }

    /// The same with whichever of these are given.
    fn replaced(
        &self,
        rule: Option<&Rule>,
        generation: Option<Count>,
        name: Option<String>,
        author: Option<String>,
        comments: Option<Vec<String>>,
    ) -> Result<Self> {
        use sparselife::Pattern as Value;
        let mut pattern = self.0.clone();
        if let Some(Rule(rule)) = rule {
            check_states(rule, &pattern)?;
            pattern = pattern.with_rule(rule.clone());
        }
        let pattern = pattern
            .set_if(generation.map(|count| count.0), Value::with_generation)
            .set_if(name, Value::with_name)
            .set_if(author, Value::with_author);
        Ok(Self(pattern.set_if(comments, Value::with_comments)))
    }

    fn advance(
        &self,
        py: Python<'_>,
        generations: Count,
        resources: Resources,
        progress: Option<bool>,
    ) -> Result<Self> {
        let (options, target) = (
            numbers::options(resources)?,
            self.0.generation() + generations.0,
        );
        let mut universe = detached(py, || {
            Ok(sparselife::Universe::with_options(&self.0, options)?)
        })?;
        task::advance(py, &mut universe, &target, progress)?;
        detached(py, move || Ok(Self(universe.snapshot())))
    }

    fn shift(&self, py: Python<'_>, dx: Int, dy: Int) -> Result<Self> {
        if !self.0.is_empty() {
            self.0.rule().check_move(&dx.0, &dy.0)?;
        }
        self.changed(py, |pattern| shifted(pattern, dx.0, dy.0).wrapped_to_grid())
    }

    fn transform(&self, py: Python<'_>, name: &str) -> Result<Self> {
        let transform: Transform = name.parse()?;
        detached(py, || {
            Ok(Self(
                transform.try_apply_to(self.0.clone())?.wrapped_to_grid(),
            ))
        })
    }

    fn crop(&self, py: Python<'_>, region: Region) -> Result<Self> {
        self.edited(py, |pattern| pattern.cropped(&bounds_of(region)))
    }

    fn union(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        let [rule, other_rule] = [self, other].map(|pattern| pattern.0.rule());
        if other.0.is_empty() || self.0.is_empty() {
            let kept = if other.0.is_empty() { self } else { other };
            return Ok(Self(kept.0.clone()));
        }
        if rule != other_rule {
            return Err(Failure::new(format!(
                "cannot join patterns under {rule} and {other_rule}; give them one rule with replace(rule=...)"
            )));
        }
        check_background(rule, self.0.generation(), other.0.generation())?;
        self.edited(py, |pattern| pattern.union(&other.0))
    }

    fn intersection(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        self.edited(py, |pattern| pattern.intersection(&other.0))
    }

    fn difference(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        self.edited(py, |pattern| pattern.difference(&other.0))
    }

    fn changed_cells(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        self.changed(py, |pattern| pattern.changed_cells(&other.0))
    }

    /// Unlike the library's equality, this leaves out the generation number.
    fn equals(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        detached(py, || {
            let renumbered = self.0.clone().with_generation(other.0.generation().clone());
            Ok(self.is_at_odd_turn() == other.is_at_odd_turn() && renumbered == other.0)
        })
    }

    fn digest(&self) -> u64 {
        let population = self.0.population();
        let cells = (population <= MAX_HASHED_CELLS.into()).then(|| self.listed().ok());
        BuildHasherDefault::<DefaultHasher>::new().hash_one((population, self.0.bounds(), cells))
    }
}
