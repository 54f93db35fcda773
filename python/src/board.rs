//! The bounded board, and batches of them.

use std::{cell::RefCell, slice, sync::Arc, sync::Mutex};

use pyo3::{intern, prelude::*, types::PyBytes};
use sparselife::{
    BigUint,
    board::{Edges, Stepper},
};

use crate::{
    error::{Failure, Result},
    numbers::Count,
    pattern::array_window,
    rule::Rule,
    task::{self, Bar, detached},
};

/// Up to about this many nanoseconds of work are done without looking for Ctrl-C.
const QUICK: u64 = 100_000_000;

/// The rule, the width, the height, whether the edges wrap, and the threads.
type Settings<'py> = (PyRef<'py, Rule>, usize, usize, bool, Option<Count>);

/// A stepper, and the cells of one of its boards.
struct Prepared(Stepper, usize);

/// A loop makes the same call many times, so the last stepper is kept.
fn prepared((rule, width, height, wrap, threads): Settings) -> Result<Arc<Prepared>> {
    type Key = (sparselife::Rule, usize, usize, bool, usize);
    thread_local!(static LAST: RefCell<Option<(Key, Arc<Prepared>)>> = const { RefCell::new(None) });

    let (rule, threads) = (&rule.0, threads.map_or(0, Count::into_usize));
    let key = (rule.clone(), width, height, wrap, threads);
    LAST.with_borrow_mut(|last| {
        if let Some((_, prepared)) = last.as_ref().filter(|(known, _)| *known == key) {
            return Ok(prepared.clone());
        }
        if rule.is_bounded() {
            return Err(Failure::new(format!(
                "{rule} has a grid, but the board is the grid; leave it out, and use wrap=True for a torus"
            )));
        }
        array_window(&width.into(), &height.into())?;
        // A board without cells is then a batch without boards.
        let (width, height) = (width.max(1), height.max(1));
        let edges = if wrap { Edges::Wrapped } else { Edges::Dead };
        let stepper = Stepper::new(rule, width, height, edges)?.threads(threads);
        let prepared = Arc::new(Prepared(stepper, width * height));
        Ok(last.insert((key, prepared)).1.clone())
    })
}

impl Prepared {
    /// After an error or Ctrl-C the cells are as they were.
    fn advance(
        &self,
        py: Python<'_>,
        cells: &mut [u8],
        by: &BigUint,
        bar: Option<bool>,
    ) -> Result<()> {
        if self.0.work(cells.len(), by) <= QUICK {
            return detached(py, || Ok(self.0.advance(cells, by.clone())?));
        }
        let later = PyBytes::new_with(py, cells.len(), |later| {
            Ok(self.record(py, cells, by, later, bar)?)
        })?;
        cells.copy_from_slice(later.as_bytes());
        Ok(())
    }

    fn record(
        &self,
        py: Python<'_>,
        cells: &[u8],
        every: &BigUint,
        frames: &mut [u8],
        bar: Option<bool>,
    ) -> Result<()> {
        let Self(stepper, board) = self;
        if stepper.work(frames.len(), every) <= QUICK {
            return detached(py, || Ok(stepper.record(cells, every.clone(), frames)?));
        }
        let (boards, total) = (cells.len() / board, every * (frames.len() / cells.len()));
        let done = Mutex::new(BigUint::ZERO);
        task::interruptible(py, Bar(bar, "generations"), |task| {
            let report = |more| {
                let mut done = task::locked(&done);
                *done += more;
                task.report(&*done / boards, Some(total.clone()));
            };
            Ok(stepper.record_watched(cells, every, frames, Some(&task.cancel), &report)?)
        })
    }
}

/// Calls `work` with the memory of a NumPy array: writable, in row order, and a byte an item.
fn with_bytes<T>(array: &Bound<'_, PyAny>, work: impl FnOnce(&mut [u8]) -> Result<T>) -> Result<T> {
    // Python 3.10's stable interface has no buffer protocol.
    let py = array.py();
    let facts = array.getattr(intern!(py, "__array_interface__"))?;
    let (address, is_read_only): (usize, bool) = facts.get_item(intern!(py, "data"))?.extract()?;
    let length: usize = array.getattr(intern!(py, "nbytes"))?.extract()?;
    if is_read_only || !facts.get_item(intern!(py, "strides"))?.is_none() {
        return Err(Failure::new("the array is not one writable run of bytes"));
    }
    // SAFETY: NumPy vouches for that many writable bytes at the address, which is not null, and it
    // neither frees nor moves them while `array` is held. As with NumPy's own functions, it is for
    // the caller to keep other threads from the array meanwhile.
    work(unsafe { slice::from_raw_parts_mut(address as *mut u8, length) })
}

/// The rows of a board, that many generations on. This needs no NumPy.
#[pyfunction]
pub fn step_bytes<'py>(
    py: Python<'py>,
    cells: &[u8],
    settings: Settings,
    generations: Count,
    progress: Option<bool>,
) -> Result<Bound<'py, PyBytes>> {
    let prepared = prepared(settings)?;
    Ok(PyBytes::new_with(py, cells.len(), |later| {
        Ok(prepared.record(py, cells, &generations.0, later, progress)?)
    })?)
}

#[pyfunction]
pub fn step_array(
    array: &Bound<'_, PyAny>,
    settings: Settings,
    generations: Count,
    progress: Option<bool>,
) -> Result<()> {
    let prepared = prepared(settings)?;
    with_bytes(array, |cells| {
        prepared.advance(array.py(), cells, &generations.0, progress)
    })
}

/// Fills an array's frames from its first, which has that many cells.
#[pyfunction]
pub fn fill_frames(
    frames: &Bound<'_, PyAny>,
    cells: usize,
    settings: Settings,
    every: Count,
    progress: Option<bool>,
) -> Result<()> {
    let prepared = prepared(settings)?;
    with_bytes(frames, |bytes| {
        let (first, later) = bytes.split_at_mut(cells.min(bytes.len()));
        prepared.record(frames.py(), first, &every.0, later, progress)
    })
}

/// The frames from generation 0 on, if they fit in memory at that many bytes each.
#[pyfunction]
pub fn count_frames(generations: Count, every: Count, bytes: usize) -> Result<usize> {
    if every.0 == BigUint::ZERO {
        return Err(Failure::new("every must be at least 1"));
    }
    let frames = Count(generations.0 / every.0 + 1u8).into_usize();
    // Each frame also has a place in a list.
    let needed = frames.saturating_mul(bytes.saturating_add(size_of::<&[u8]>()));
    if !sparselife::sys::is_available(needed) {
        return Err(Failure::out_of_memory(
            "the trajectory does not fit in memory; raise every, or take fewer boards at a time",
        ));
    }
    Ok(frames)
}
