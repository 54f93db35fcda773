//! Long work: without the GIL, with a progress bar, and stopped by Ctrl-C.
//!
//! Python runs its signal handlers only on its main thread, and only when asked. So the work goes to
//! a thread of its own, while the caller's waits and asks.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use sparselife::{
    BigUint, CancelToken, Universe,
    run::{Run, Stopped},
};

use crate::{
    error::{Result, out_of_memory},
    numbers::Int,
};

/// Most calls are over sooner than this, and for them a thread would cost more than the work.
pub const SHORT: Duration = Duration::from_millis(20);

/// How often signals are looked for and the progress bar is drawn.
pub const POLL: Duration = Duration::from_millis(50);

/// What the work sees of its caller.
#[derive(Default)]
pub struct Task {
    pub cancel: CancelToken,
    /// The steps done, and those to do in all.
    progress: Mutex<(BigUint, Option<BigUint>)>,
    is_over: Mutex<bool>,
    ended: Condvar,
}

/// Whether to show a progress bar, or `None` to leave that to the terminal, and what it counts.
pub struct Bar(pub Option<bool>, pub &'static str);

impl Task {
    pub fn report(&self, done: BigUint, total: Option<BigUint>) {
        *locked(&self.progress) = (done, total);
    }

    fn has_ended_within(&self, time: Duration) -> bool {
        let waited = self
            .ended
            .wait_timeout_while(locked(&self.is_over), time, |is_over| !*is_over);
        *waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// Waits for the end, unless a signal handler or the progress bar raises first.
    fn watch(&self, py: Python<'_>, Bar(is_wanted, unit): Bar) -> PyResult<()> {
        if py.detach(|| self.has_ended_within(POLL)) {
            return Ok(());
        }
        let bar = py
            .import("sparselife._progress")?
            .call_method1("Bar", (is_wanted, unit))?;
        let show = || {
            let (done, total) = locked(&self.progress).clone();
            bar.call_method1("show", (Int::new(done), total.map(Int::new)))
                .map(drop)
        };
        let mut outcome = Ok(());
        while outcome.is_ok() && !py.detach(|| self.has_ended_within(POLL)) {
            outcome = py.check_signals().and_then(|()| show());
        }
        outcome.and(bar.call_method0("close").map(drop))
    }
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does work that cannot be stopped, or that soon stops by itself, without the GIL.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| guarded(work))
}

/// Does work that heeds [`Task::cancel`]. It has always ended by the time that this returns.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    bar: Bar,
    work: impl FnOnce(&Task) -> Result<T> + Send,
) -> Result<T> {
    let task = Task::default();
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, || {
            let outcome = guarded(|| work(&task));
            *locked(&task.is_over) = true;
            task.ended.notify_one();
            outcome
        });
        let worker = worker.map_err(PyErr::from)?;
        let watched = task.watch(py, bar);
        task.cancel.cancel();
        let outcome = py.detach(|| worker.join()).map_err(bug)?;
        watched?;
        outcome
    })
}

/// Advances to `target`, on the caller's own thread if that is quick.
pub fn advance(
    py: Python<'_>,
    universe: &mut Universe,
    target: &BigUint,
    progress: Option<bool>,
) -> Result<()> {
    let (first, run) = (universe.generation().clone(), Run::new().to(target.clone()));
    let mut stopped = detached(py, || {
        Ok(run.clone().time_limit(SHORT).advance(universe)?.stopped)
    })?;
    if stopped == Stopped::TimeLimit {
        stopped = interruptible(py, Bar(progress, "generations"), |task| {
            let report = |universe: &Universe| {
                task.report(universe.generation() - &first, Some(target - &first))
            };
            report(universe);
            let run = run.cancel_on(&task.cancel).pause_every(2 * POLL);
            let outcome = run.observe(universe, |_, universe| {
                report(universe);
                Result::Ok(())
            })?;
            Ok(outcome.stopped)
        })?;
    }
    match stopped {
        Stopped::Memory => Err(out_of_memory(universe)),
        _ => Ok(()),
    }
}

/// Tries `work` for a [short](SHORT) time, and if that is not enough, does it afresh as a task.
pub fn retried<T: Send>(
    py: Python<'_>,
    bar: Bar,
    work: impl Fn(Option<&Task>) -> Result<T> + Sync,
) -> Result<T> {
    let started = Instant::now();
    let outcome = detached(py, || work(None));
    match started.elapsed() < SHORT {
        true => outcome,
        false => interruptible(py, bar, |task| work(Some(task))),
    }
}

/// PyO3 would raise a panic as an exception that `except Exception` does not catch.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(bug)?
}

fn bug(panic: Box<dyn Any + Send>) -> PyErr {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied());
    PyRuntimeError::new_err(format!(
        "this is a bug in sparselife: {}",
        text.unwrap_or_default()
    ))
}
