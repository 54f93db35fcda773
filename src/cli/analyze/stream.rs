//! `analyze -`: the patterns on standard input are shared among the cores, and answered in order.
//!
//! No thread is joined: the reader may be waiting for input that never comes when a signal does.

use std::{
    io::Write,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel},
    },
    thread,
    time::Duration,
};

use anyhow::Context;
use sparselife::{
    Pattern,
    analysis::{Fate, analyze_within},
};

use super::{Analyst, Subject};

/// How many patterns may be read and not yet answered.
const READ_AHEAD: usize = 256;
/// How often a wait for input looks for a signal.
const PATIENCE: Duration = Duration::from_millis(100);

type Answer = anyhow::Result<Fate>;

struct Job {
    pattern: anyhow::Result<Pattern>,
    name: String,
    answer: Sender<Answer>,
}

pub(super) fn answer_all(analyst: &mut Analyst) -> anyhow::Result<()> {
    let (jobs, turns) = start_reading(analyst)?;
    // The first pattern may be the only one, so it has the whole machine.
    let Some((first, (subject, _))) = next(&jobs, analyst)?.zip(turns.recv().ok()) else {
        return Ok(());
    };
    let fate = (first.pattern).and_then(|pattern| analyst.fate(&pattern, &first.name));
    // An answer in words looks different in a stream, and must wait to see if this is one.
    let is_printed = analyst.args.json;
    if is_printed {
        analyst.print(&subject, &fate, true)?;
    }
    let mut turn = next(&turns, analyst)?;
    if !is_printed {
        analyst.print(&subject, &fate, turn.is_some())?;
    }
    if turn.is_some() {
        start_workers(jobs, analyst)?;
    }
    while let Some((subject, answer)) = turn {
        let Some(fate) = next(&answer, analyst)? else {
            break;
        };
        analyst.print(&subject, &fate, true)?;
        turn = next(&turns, analyst)?;
    }
    Ok(())
}

/// The next message, unless there are no more or a signal comes. Output is not held back meanwhile.
fn next<T>(from: &Receiver<T>, analyst: &mut Analyst) -> anyhow::Result<Option<T>> {
    let mut patience = Duration::ZERO;
    while analyst.signalled().is_none() {
        match from.recv_timeout(patience) {
            Ok(message) => return Ok(Some(message)),
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => analyst.out.flush()?,
        }
        patience = PATIENCE;
    }
    Ok(None)
}

type Turn = (Subject, Receiver<Answer>);

/// The patterns to analyse and, in the same order, where their answers will come.
fn start_reading(analyst: &Analyst) -> anyhow::Result<(Receiver<Job>, Receiver<Turn>)> {
    let ((to_jobs, jobs), (to_turns, turns)) = (channel(), sync_channel(READ_AHEAD));
    let args = analyst.args;
    let (flags, resources, quiet) = (args.input.clone(), (&args.engine).into(), args.quiet);
    let read = move || {
        for (index, (name, input)) in (1..).zip(flags.load_stream(resources, quiet)) {
            let pattern = input.map(|input| input.pattern);
            let subject = Subject {
                pattern: "-".into(),
                index: Some(index),
                name: (pattern.as_ref().ok()).and_then(|it| it.name().map(String::from)),
            };
            let (answer, answered) = channel();
            let job = Job {
                pattern,
                name,
                answer,
            };
            if to_jobs.send(job).is_err() || to_turns.send((subject, answered)).is_err() {
                break;
            }
        }
    };
    let started = thread::Builder::new().spawn(read);
    started.context("cannot start a thread")?;
    Ok((jobs, turns))
}

fn start_workers(jobs: Receiver<Job>, analyst: &mut Analyst) -> anyhow::Result<()> {
    let (count, budget) = analyst.budget()?.per_thread();
    let jobs = Arc::new(Mutex::new(jobs));
    for _ in 0..count {
        let (budget, jobs) = (budget.clone(), jobs.clone());
        let work = move || {
            while let Some(job) = jobs.lock().ok().and_then(|jobs| jobs.recv().ok()) {
                let fate = |pattern| analyze_within(&pattern, &budget).context(job.name);
                // Nobody waits for the answer once the output has been closed.
                let _ = job.answer.send(job.pattern.and_then(fate));
            }
        };
        let started = thread::Builder::new().spawn(work);
        started.context("cannot start a thread")?;
    }
    Ok(())
}
