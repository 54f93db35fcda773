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
    BigUint, CancelToken, Cell, Engine, Options, Pattern, Summary, Universe, format,
    run::{Run, Stopped},
};

/// How often a long step shows how far it has come.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// Jobs are done in the order that they were given.
pub enum Job {
    /// Advance this far, or until the token is cancelled.
    Advance(BigUint, CancelToken),
    Toggle(Cell),
    Reset,
    Save(PathBuf),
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
            start: universe.snapshot(),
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
        self.unfinished.push_back(matches!(job, Job::Save(_)));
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
    start: Pattern,
    options: Options,
    outbox: Sender<Report>,
}

impl Worker {
    fn perform(&mut self, job: Job) -> anyhow::Result<Option<String>> {
        let Self {
            universe, outbox, ..
        } = self;
        let show = |universe: &Universe| {
            let _ = outbox.send(Report::Snapshot(Box::new(Snapshot::of(universe))));
        };
        let outcome = match job {
            Job::Advance(generations, cancel) => {
                let run = Run::new()
                    .to(universe.generation() + generations)
                    .cancel_on(&cancel);
                let outcome =
                    run.pause_every(PROGRESS_INTERVAL)
                        .observe(universe, |_, universe| {
                            show(universe);
                            anyhow::Ok(())
                        });
                outcome.and_then(|outcome| match outcome.stopped {
                    Stopped::Memory => bail!("the next step does not fit in the memory limit"),
                    _ => Ok(()),
                })
            }
            Job::Toggle(cell) => Ok(universe.set(cell, !universe.is_alive(cell))?),
            Job::Reset => {
                *universe = Universe::with_options(&self.start, self.options)?;
                Ok(())
            }
            Job::Save(path) => return save(&universe.snapshot(), &path).map(Some),
        };
        // Even a step that failed may have come part of the way.
        show(universe);
        outcome.map(|()| None)
    }
}

fn save(pattern: &Pattern, path: &Path) -> anyhow::Result<String> {
    let name = path.display();
    let warnings = format::save(pattern, path).with_context(|| format!("cannot save {name}"))?;
    let notes = warnings.iter().map(|warning| format!("; {warning}"));
    Ok(format!("saved {name}{}", notes.collect::<String>()))
}
