//! The bounded board.

use pyo3::{prelude::*, types::PyBytes};
use sparselife::{
    BigUint, Engine, Options, Pattern, Rect, Universe,
    board::{Board, Edges},
};

use crate::{
    error::{Failure, Result},
    numbers::Count,
    pattern::array_window,
    rule::{self, Rule},
    task::{self, Bar, Task, detached},
};

/// The rows of a board, that many generations on.
#[pyfunction]
pub fn step_board<'py>(
    py: Python<'py>,
    cells: &[u8],
    width: usize,
    generations: Count,
    wrap: bool,
    rule: Option<&Rule>,
    progress: Option<bool>,
) -> Result<Bound<'py, PyBytes>> {
    let rule = rule::or_life(rule);
    if rule.is_bounded() {
        return Err(Failure::new(format!(
            "{rule} has a grid, but the board is the grid; leave it out, and use wrap=True for a torus"
        )));
    }
    let Some(height) = cells.len().checked_div(width).filter(|&height| height > 0) else {
        return Ok(PyBytes::new(py, &[]));
    };
    let Rect {
        width: columns,
        height: rows,
        ..
    } = array_window(&width.into(), &height.into())?;
    let least = 2 * u64::from(rule.range());
    if rule.range() > 1 && (rule.has_b0() || columns.min(rows) < least) {
        return Err(Failure::new(format!(
            "under {rule} a board must be at least {least}×{least}, and the rule may not have B0"
        )));
    }
    // The engines hold a B0 rule's cells as differences from the background; a board shows them as they are.
    if rule.has_b0() {
        let edges = if wrap { Edges::Wrapped } else { Edges::Dead };
        let work =
            |task: &Task| step_cell_by_cell(cells, width, &generations.0, &rule, edges, task);
        return Ok(PyBytes::new(
            py,
            &task::interruptible(py, Bar(progress, "generations"), work)?,
        ));
    }
    let rule = rule.with_grid(&format!("{}{columns},{rows}", if wrap { 'T' } else { 'P' }))?;
    let window = rule
        .finite_grid()
        .ok_or_else(|| Failure::new("the board is empty"))?;
    let mut universe = detached(py, || {
        let pattern = Pattern::new().with_rule(rule).with_array(window, cells)?;
        Ok(Universe::with_options(
            &pattern,
            Options::new().engine(Engine::Tiles),
        )?)
    })?;
    task::advance(py, &mut universe, &generations.0, progress)?;
    let fill =
        |next: &mut [u8]| detached(py, || Ok(universe.snapshot().fill_array(window, next)?));
    Ok(PyBytes::new_with(py, cells.len(), |next| Ok(fill(next)?))?)
}

fn step_cell_by_cell(
    cells: &[u8],
    width: usize,
    generations: &BigUint,
    rule: &sparselife::Rule,
    edges: Edges,
    task: &Task,
) -> Result<Vec<u8>> {
    let rows = cells
        .chunks(width)
        .map(|row| row.iter().map(|&cell| cell.into()).collect());
    let mut board = Board::new(rows.collect()).map_err(Failure::new)?;
    let mut done = 0u64;
    board.advance_with(generations, |board| {
        if task.cancel.is_cancelled() {
            return Err(sparselife::Error::Stopped.into());
        }
        task.report(done.into(), Some(generations.clone()));
        done += 1;
        board.step_under(rule, edges).map_err(Failure::new)
    })?;
    Ok(board
        .rows()
        .iter()
        .flatten()
        .map(|&cell| cell as u8)
        .collect())
}
