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
use sparselife::{Pattern, analysis::Fate};

use super::{Reporter, Subject};

/// How many patterns may be read and not yet answered.
const READ_AHEAD: usize = 256;
/// How often a wait for input looks for a signal.
const SIGNAL_POLL: Duration = Duration::from_millis(100);

type Answer = anyhow::Result<Fate>;

struct Job {
    pattern: anyhow::Result<Pattern>,
    name: String,
    answer: Sender<Answer>,
}

pub(super) fn answer_all(reporter: &mut Reporter) -> anyhow::Result<()> {
    let (jobs, pending) = start_reading(reporter)?;
    // The first pattern may be the only one, so it has the whole machine.
    let Some((first, (subject, _))) = next(&jobs, reporter)?.zip(pending.recv().ok()) else {
        return Ok(());
    };
    let fate = (first.pattern).and_then(|pattern| reporter.fate(&pattern, &first.name));
    // An answer in words looks different in a stream, and must wait to see if this is one.
    let is_printed = reporter.args.json;
    if is_printed {
        reporter.print(&subject, &fate, true)?;
    }
    let mut oldest = next(&pending, reporter)?;
    if !is_printed {
        reporter.print(&subject, &fate, oldest.is_some())?;
    }
    if oldest.is_some() {
        start_workers(jobs, reporter)?;
    }
    while let Some((subject, answer)) = oldest {
        let Some(fate) = next(&answer, reporter)? else {
            break;
        };
        reporter.print(&subject, &fate, true)?;
        oldest = next(&pending, reporter)?;
    }
    Ok(())
}

/// The next message, unless there are no more or a signal comes. Output is not held back meanwhile.
fn next<T>(from: &Receiver<T>, reporter: &mut Reporter) -> anyhow::Result<Option<T>> {
    let mut timeout = Duration::ZERO;
    while reporter.signalled().is_none() {
        match from.recv_timeout(timeout) {
            Ok(message) => return Ok(Some(message)),
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => reporter.out.flush()?,
        }
        timeout = SIGNAL_POLL;
    }
    Ok(None)
}

type PendingAnswer = (Subject, Receiver<Answer>);

/// The patterns to analyse and, in the same order, where their answers will come.
fn start_reading(reporter: &Reporter) -> anyhow::Result<(Receiver<Job>, Receiver<PendingAnswer>)> {
    let ((to_jobs, jobs), (to_pending, pending)) = (channel(), sync_channel(READ_AHEAD));
    let args = reporter.args;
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
            if to_jobs.send(job).is_err() || to_pending.send((subject, answered)).is_err() {
                break;
            }
        }
    };
    let started = thread::Builder::new().spawn(read);
    started.context("cannot start a thread")?;
    Ok((jobs, pending))
}

fn start_workers(jobs: Receiver<Job>, reporter: &mut Reporter) -> anyhow::Result<()> {
    let (count, budget) = reporter.budget()?.per_thread();
    let question = reporter.args.question;
    let jobs = Arc::new(Mutex::new(jobs));
    for _ in 0..count {
        let (budget, jobs) = (budget.clone(), jobs.clone());
        let work = move || {
            while let Some(job) = jobs.lock().ok().and_then(|jobs| jobs.recv().ok()) {
                let fate = |pattern| question.fate(&pattern, &budget).context(job.name);
                // Nobody waits for the answer once the output has been closed.
                let _ = job.answer.send(job.pattern.and_then(fate));
            }
        };
        let started = thread::Builder::new().spawn(work);
        started.context("cannot start a thread")?;
    }
    Ok(())
}
