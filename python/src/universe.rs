//! A pattern in an engine, with its long runs.

use std::{
    mem,
    path::PathBuf,
    process,
    sync::{Mutex, MutexGuard, TryLockError},
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use sparselife::{
    BigUint, Cell, Options,
    run::{Event, Outcome, Run, Sampling, Stopped},
};

use crate::{
    checkpoint::CheckpointFile,
    convert::{SetIf, to_json},
    error::{Failure, Result, out_of_memory},
    numbers::{self, Count, Int, Rectangle, Region, Resources, Seconds, bounds_of, rectangle},
    pattern::{Pattern, check_background, check_state, check_states},
    rule::Rule,
    task::{self, Bar, POLL, Task, detached},
};

/// Past this many, a run's samples would take gigabytes as Python objects.
const MAX_SAMPLES: usize = 10_000_000;

/// A generation, with its population and bounds.
type Sample = (Int, Int, Option<Rectangle>);

#[pyclass(frozen, module = "sparselife._native")]
pub struct Universe {
    state: Mutex<State>,
    options: Options,
}

struct State {
    universe: sparselife::Universe,
    /// The process that the engine's threads are in.
    process: u32,
    /// The generation that a lifespan counts from, unless cells have been edited since.
    start: Option<sparselife::Pattern>,
    checkpoint: Option<CheckpointFile>,
    /// Those of the last run, however it ended, until they are taken.
    samples: Option<Vec<Sample>>,
}

/// A run's length, last generation, conditions and time limit.
type Limits = (Option<Count>, Option<Count>, Vec<String>, Option<Seconds>);

impl Universe {
    fn state(&self) -> Result<MutexGuard<'_, State>> {
        let mut state = match self.state.try_lock() {
            Ok(state) => state,
            Err(TryLockError::Poisoned(state)) => state.into_inner(),
            Err(TryLockError::WouldBlock) => {
                return Err(PyRuntimeError::new_err("the universe is busy in another call").into());
            }
        };
        // A fork copies no threads, and the old engine would wait for them for ever.
        if state.process != process::id() {
            let universe =
                sparselife::Universe::with_options(&state.universe.snapshot(), self.options)?;
            mem::forget(mem::replace(&mut state.universe, universe));
            state.process = process::id();
        }
        Ok(state)
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut sparselife::Universe) -> Result<T> + Send,
    ) -> Result<T> {
        let universe = &mut self.state()?.universe;
        detached(py, || work(universe))
    }

    fn edit(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&mut sparselife::Universe) -> Result<()> + Send,
    ) -> Result<()> {
        let State {
            universe,
            start,
            checkpoint,
            ..
        } = &mut *self.state()?;
        if checkpoint.is_some() {
            return Err(Failure::new(
                "a checkpoint records the run of one pattern, so its universe cannot be edited; build the Pattern first",
            ));
        }
        *start = None;
        detached(py, || change(universe))
    }
}

impl State {
    /// Runs to the end, saving the checkpoint on the way and there.
    fn observe(&mut self, run: Run, target: Option<&BigUint>, task: &Task) -> Result<Outcome> {
        let Self {
            universe,
            checkpoint,
            samples,
            ..
        } = self;
        let _lock = checkpoint.as_ref().map(CheckpointFile::lock).transpose()?;
        let interval = checkpoint.as_ref().map(|file| file.interval);
        let run = run
            .cancel_on(&task.cancel)
            .pause_every(2 * POLL)
            .set_if(interval, Run::checkpoint_every);
        let mut save = |universe: &_| {
            checkpoint
                .as_mut()
                .map_or(Ok(()), |file| file.save(universe))
        };
        let (first, samples) = (universe.generation().clone(), samples.insert(Vec::new()));
        let total = target.map(|target| target - &first);
        task.report(BigUint::ZERO, total.clone());
        let outcome = run.observe(universe, |event, universe| {
            match event {
                Event::Sample if samples.len() == MAX_SAMPLES => {
                    return Err(Failure::too_large(format!(
                        "a run takes at most {MAX_SAMPLES} samples; give a larger `every`"
                    )));
                }
                Event::Sample => samples.push(sample(universe)),
                Event::Checkpoint => save(universe)?,
                _ => task.report(universe.generation() - &first, total.clone()),
            }
            Ok(())
        });
        let saved = save(universe);
        outcome.and_then(|outcome| saved.map(|()| outcome))
    }
}

fn sample(universe: &sparselife::Universe) -> Sample {
    let generation = Int::new(universe.generation().clone());
    (
        generation,
        Int::new(universe.population()),
        universe.bounds().map(rectangle),
    )
}

fn sampling(every: &Bound<'_, PyAny>) -> Result<Sampling> {
    if every.eq("log")? {
        return Ok(Sampling::doubling());
    }
    match every.extract()? {
        Count(step) if step == BigUint::ZERO => {
            Err(Failure::new("samples are at least 1 generation apart"))
        }
        Count(step) => Ok(Sampling::every(step)),
    }
}

fn cell(x: &Int, y: &Int) -> Result<Cell> {
    match (i64::try_from(&x.0), i64::try_from(&y.0)) {
        (Ok(x), Ok(y)) => Ok(Cell::new(x, y)),
        _ => Err(beyond_64_bits()),
    }
}

fn beyond_64_bits() -> Failure {
    Failure::too_large(
        "a universe is read and edited within 64-bit coordinates; beyond them, use its pattern()",
    )
}

#[pymethods]
impl Universe {
    #[new]
    fn new(
        py: Python<'_>,
        pattern: &Pattern,
        resources: Resources,
        checkpoint: Option<(PathBuf, Seconds)>,
    ) -> Result<Self> {
        let options = numbers::options(resources)?;
        detached(py, || {
            let open = |(path, interval): (PathBuf, Seconds)| {
                CheckpointFile::open(&path, interval.0, &pattern.0, options)
            };
            let (checkpoint, latest) = checkpoint.map(open).transpose()?.unzip();
            let state = Mutex::new(State {
                universe: sparselife::Universe::with_options(
                    latest.as_ref().unwrap_or(&pattern.0),
                    options,
                )?,
                process: process::id(),
                start: Some(pattern.0.clone()),
                checkpoint,
                samples: None,
            });
            Ok(Self { state, options })
        })
    }

    fn advance(&self, py: Python<'_>, generations: Count, progress: Option<bool>) -> Result<()> {
        let state = &mut *self.state()?;
        let target = state.universe.generation() + generations.0;
        if state.checkpoint.is_none() {
            return task::advance(py, &mut state.universe, &target, progress);
        }
        let work = |task: &Task| state.observe(Run::new().to(target.clone()), Some(&target), task);
        let outcome = task::interruptible(py, Bar(progress, "generations"), work);
        state.samples = None;
        match outcome?.stopped {
            Stopped::Memory => Err(out_of_memory(&state.universe)),
            _ => Ok(()),
        }
    }

    /// What ended it, as JSON, then its seconds and the lifespan.
    fn run(
        &self,
        py: Python<'_>,
        limits: Limits,
        every: Option<&Bound<'_, PyAny>>,
        progress: Option<bool>,
    ) -> Result<(String, f64, Option<u64>)> {
        let (generations, to, conditions, time_limit) = limits;
        let state = &mut *self.state()?;
        let now = state.universe.generation();
        let target = to.map(|to| to.0).or(generations.map(|count| now + count.0));
        if let Some(target) = target.as_ref().filter(|&target| target < now) {
            return Err(Failure::new(format!(
                "the universe is at generation {now}, past the {target} asked for"
            )));
        }
        let mut run = Run::new()
            .set_if(target.clone(), Run::to)
            .set_if(time_limit.map(|limit| limit.0), Run::time_limit)
            .set_if(every.map(sampling).transpose()?, Run::sample)
            .set_if(state.start.as_ref(), Run::lifespan_from);
        for text in conditions {
            let refusal = |error| Failure::new(format!("until={text:?}: {error}"));
            run = run.until(text.parse().map_err(refusal)?);
        }
        let work = |task: &Task| state.observe(run, target.as_ref(), task);
        let outcome = task::interruptible(py, Bar(progress, "generations"), work)?;
        Ok((
            to_json(&outcome.stopped)?,
            outcome.elapsed.as_secs_f64(),
            outcome.lifespan,
        ))
    }

    fn take_samples(&self) -> Result<Option<Vec<Sample>>> {
        Ok(self.state()?.samples.take())
    }

    fn pattern(&self, py: Python<'_>) -> Result<Pattern> {
        let snapshot = self.with(py, |universe| Ok(universe.snapshot()))?;
        let is_edited = self.state()?.start.is_none();
        Ok(Pattern(match is_edited {
            true => snapshot.without_notes(),
            false => snapshot,
        }))
    }

    fn rule(&self) -> Result<Rule> {
        Ok(Rule(self.state()?.universe.rule().clone()))
    }

    fn generation(&self) -> Result<Int> {
        Ok(Int::new(self.state()?.universe.generation().clone()))
    }

    fn population(&self, py: Python<'_>) -> Result<Int> {
        self.with(py, |universe| Ok(Int::new(universe.population())))
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<Rectangle>> {
        self.with(py, |universe| Ok(universe.bounds().map(rectangle)))
    }

    fn engine(&self) -> Result<&'static str> {
        Ok(self.state()?.universe.engine().name())
    }

    fn memory_used(&self) -> Result<usize> {
        Ok(self.state()?.universe.memory_used())
    }

    fn get(&self, x: Int, y: Int) -> Result<u8> {
        Ok(self.state()?.universe.state(cell(&x, &y)?))
    }

    fn set(&self, py: Python<'_>, x: Int, y: Int, state: Int) -> Result<()> {
        self.edit(py, |universe| {
            Ok(universe.set_state(cell(&x, &y)?, check_state(universe.rule(), state.0)?)?)
        })
    }

    fn paste(&self, py: Python<'_>, pattern: &Pattern) -> Result<()> {
        self.edit(py, |universe| {
            check_states(universe.rule(), &pattern.0)?;
            check_background(
                universe.rule(),
                universe.generation(),
                pattern.0.generation(),
            )?;
            Ok(universe.paste(&pattern.0)?)
        })
    }

    fn clear(&self, py: Python<'_>, region: Region) -> Result<()> {
        let bounds = bounds_of(region);
        if bounds.width == BigUint::ZERO || bounds.height == BigUint::ZERO {
            return Ok(());
        }
        let window = bounds.to_rect().ok_or_else(beyond_64_bits)?;
        self.edit(py, |universe| Ok(universe.clear(window)?))
    }
}
