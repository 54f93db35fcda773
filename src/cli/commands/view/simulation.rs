//! The universe, on a thread of its own so that keys are answered during any step.

use std::{
    collections::VecDeque,
    io,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, Sender, TryRecvError},
    thread,
    time::Duration,
};

use anyhow::{Context, bail};
use sparselife::{
    BigUint, CancelToken, Cell, Engine, Options, Pattern, Rect, Summary, Universe, format,
    run::{Run, Stopped},
};

use super::history::History;

/// How often a long step shows how far it has come.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// How far before its goal a journey back leaves a generation to start the next one from.
const RUN_UP: u32 = 256;

/// Jobs are done in the order that they were given.
pub enum Job {
    /// Advance this far, or until the token is cancelled.
    Advance(BigUint, CancelToken),
    /// Go to this generation, which may have passed.
    GoTo(BigUint, CancelToken),
    /// Go back this far, or to the start.
    StepBack(BigUint, CancelToken),
    Toggle(Cell),
    Reset,
    /// Save the cells of the region, or all.
    Save(PathBuf, Option<Rect>),
}

/// One generation, with all that the screen needs.
pub struct Snapshot {
    pub pattern: Pattern,
    pub summary: Summary,
    pub engine: Engine,
}

pub enum Report {
    Snapshot(Box<Snapshot>),
    /// A job has ended, perhaps with something to tell the user.
    Done(anyhow::Result<Option<String>>),
}

pub struct Simulation {
    jobs: Sender<Job>,
    reports: Receiver<Report>,
    /// For each job that has not ended, whether it is a save.
    unfinished: VecDeque<bool>,
}

impl Snapshot {
    pub fn of(universe: &Universe) -> Self {
        Self {
            pattern: universe.snapshot(),
            summary: universe.summary(),
            engine: universe.engine(),
        }
    }
}

impl Simulation {
    /// Nothing joins the thread: it ends with its channels, and quitting never waits for a step.
    pub fn start(universe: Universe, options: Options) -> io::Result<Self> {
        let ((jobs, inbox), (outbox, reports)) = (mpsc::channel(), mpsc::channel());
        let mut worker = Worker {
            history: History::new(universe.snapshot()),
            universe,
            options,
            outbox,
        };
        thread::Builder::new()
            .name("simulation".into())
            .spawn(move || {
                for job in inbox {
                    let outcome = worker.perform(job);
                    let _ = worker.outbox.send(Report::Done(outcome));
                }
            })?;
        Ok(Self {
            jobs,
            reports,
            unfinished: VecDeque::new(),
        })
    }

    pub fn request(&mut self, job: Job) {
        self.unfinished.push_back(matches!(job, Job::Save(..)));
        // If the thread has gone, the next look for a report says so.
        let _ = self.jobs.send(job);
    }

    pub fn is_busy(&self) -> bool {
        !self.unfinished.is_empty()
    }

    /// Waits for the saves that have been asked for, and for nothing after them.
    pub fn finish_saving(&mut self) -> anyhow::Result<()> {
        while self.unfinished.contains(&true) {
            if let Report::Done(outcome) = self.reports.recv()?
                && self.unfinished.pop_front() == Some(true)
            {
                outcome?;
            }
        }
        Ok(())
    }

    /// The next report, if one is waiting.
    pub fn report(&mut self) -> anyhow::Result<Option<Report>> {
        match self.reports.try_recv() {
            Ok(report) => {
                if let Report::Done(_) = report {
                    self.unfinished.pop_front();
                }
                Ok(Some(report))
            }
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => bail!("the simulation stopped unexpectedly"),
        }
    }
}

struct Worker {
    universe: Universe,
    history: History,
    options: Options,
    outbox: Sender<Report>,
}

impl Worker {
    fn perform(&mut self, job: Job) -> anyhow::Result<Option<String>> {
        let now = self.universe.generation();
        let outcome = match job {
            Job::Advance(generations, cancel) => self.advance_to(now + generations, &cancel),
            Job::GoTo(generation, cancel) => self.go_to(generation, &cancel),
            Job::StepBack(generations, cancel) => {
                let age = now - self.history.start().generation();
                self.go_to(now - generations.min(age), &cancel)
            }
            Job::Toggle(cell) => self.toggle(cell),
            Job::Reset => self.reset(),
            Job::Save(path, region) => {
                let pattern = match region {
                    Some(region) => {
                        let cells = self.universe.cells_in(region)?.into_iter();
                        let states = cells.map(|cell| (cell, self.universe.state(cell)));
                        let pattern = Pattern::new().with_rule(self.universe.rule().clone());
                        pattern
                            .with_cell_states(states)
                            .with_generation(now.clone())
                    }
                    None => self.universe.snapshot(),
                };
                return save(&pattern, &path).map(Some);
            }
        };
        // Even a step that failed may have come part of the way.
        show(&self.outbox, &self.universe);
        outcome.map(|()| None)
    }

    fn advance_to(&mut self, generation: BigUint, cancel: &CancelToken) -> anyhow::Result<()> {
        let run = Run::new()
            .to(generation)
            .cancel_on(cancel)
            .pause_every(PROGRESS_INTERVAL);
        let outcome = run.observe(&mut self.universe, |_, universe| {
            show(&self.outbox, universe);
            anyhow::Ok(())
        })?;
        match outcome.stopped {
            Stopped::Memory => bail!("the next step does not fit in the memory limit"),
            _ => Ok(()),
        }
    }

    /// Life cannot be run backwards, so the past is worked out again from an earlier generation.
    fn go_to(&mut self, generation: BigUint, cancel: &CancelToken) -> anyhow::Result<()> {
        if generation < *self.universe.generation() {
            let Some(earlier) = self.history.rewind(&generation) else {
                bail!(
                    "the pattern starts at generation {}",
                    self.history.start().generation()
                );
            };
            self.restart(&earlier)?;
            // A generation just before this one makes the next steps back quick.
            if generation > earlier.generation() + 2 * RUN_UP {
                self.advance_to(&generation - RUN_UP, cancel)?;
                self.history.remember(self.universe.snapshot());
            }
        }
        self.advance_to(generation, cancel)
    }

    fn toggle(&mut self, cell: Cell) -> anyhow::Result<()> {
        self.universe.set(cell, !self.universe.is_alive(cell))?;
        self.history.record_edit(self.universe.snapshot());
        Ok(())
    }

    fn reset(&mut self) -> anyhow::Result<()> {
        self.history = History::new(self.history.start().clone());
        self.restart(&self.history.start().clone())
    }

    fn restart(&mut self, pattern: &Pattern) -> anyhow::Result<()> {
        self.universe = Universe::with_options(pattern, self.options)?;
        Ok(())
    }
}

fn show(outbox: &Sender<Report>, universe: &Universe) {
    let _ = outbox.send(Report::Snapshot(Box::new(Snapshot::of(universe))));
}

fn save(pattern: &Pattern, path: &Path) -> anyhow::Result<String> {
    let name = path.display();
    let warnings = format::save(pattern, path).with_context(|| format!("cannot save {name}"))?;
    let notes = warnings.iter().map(|warning| format!("; {warning}"));
    Ok(format!("saved {name}{}", notes.collect::<String>()))
}
