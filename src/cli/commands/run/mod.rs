//! `sparselife run`.
//!
//! Whatever can be refused is refused before the first step, and however the run then ends, its last
//! whole generation is saved.

mod args;
mod destination;
mod files;
mod progress;
mod recorder;
mod report;
mod resume;
mod series;

use std::{mem, time::Duration};

use anyhow::Context;
use sparselife::{
    BigUint, Error, Pattern, Universe,
    run::{Condition, Outcome, Run, Stopped},
    sys::memory::Exemption,
};

pub use args::Args;
use destination::Destination;
use files::OtherFiles;
use progress::RunProgress;
use recorder::Recorder;
use report::Report;
use resume::Checkpointer;
use series::{RowFormat, Series};

use crate::cli::{
    exit::{self, Status},
    plot::Plot,
    signals::Signals,
    state_counts::StateCounts,
};

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let others = OtherFiles::of(args)?;
    let series = args.series.as_deref();
    let format = series
        .map(|path| RowFormat::of(path, args.json))
        .transpose()?;
    let mut recorder = Recorder {
        destination: Destination::prepare(&args.output, others, args.quiet)?,
        series: None,
        plot: args
            .plot
            .as_deref()
            .map(|path| Plot::new(path, args.every.as_ref()))
            .transpose()?,
        checkpointer: None,
        is_sample_unfinished: false,
    };

    let takes_frames = recorder
        .destination
        .as_ref()
        .is_some_and(Destination::takes_frames);
    let keeps_samples = series.is_some() || args.plot.is_some();
    if args.every.is_some() && !keeps_samples && !takes_frames && args.until.is_empty() {
        exit::warn("nothing uses the samples of --every; --series - prints them");
    }

    let input = (recorder.destination.as_ref()).map(|output| output.input(&args.input));
    let mut pattern = input
        .as_ref()
        .unwrap_or(&args.input)
        .load((&args.engine).into(), args.quiet)?;
    let origin = pattern.generation().clone();
    let target = args.target(&origin)?;
    let mut run = args.run(target.clone());
    if args.plot.is_some() && args.sampling().is_none() {
        // A population is tested only at samples, so a condition needs every generation.
        let length = target.as_ref().filter(|_| args.until.is_empty());
        run = run.sample(Plot::sampling(length.map(|target| target - &origin)));
    }
    let (mut prefix, mut curve) = (None, None);
    if let Some(path) = &args.checkpoint {
        let checkpointer = recorder
            .checkpointer
            .insert(Checkpointer::new(path, &pattern, args)?);
        if let Some(resumed) = checkpointer.resume(&origin, args)? {
            if args.until.contains(&Condition::Settled) {
                run = run.lifespan_from(&pattern);
            }
            (pattern, prefix, curve) = (resumed.pattern, resumed.series, resumed.curve);
            run = run.resuming(origin.clone());
        }
    }

    let is_resumed = *pattern.generation() != origin;
    let universe = match Universe::with_options(&pattern, args.engine.options()) {
        Err(Error::OutOfMemory { .. }) => None,
        universe => Some(universe?),
    };
    if let Some((path, format)) = series.zip(format) {
        recorder.series = Some(Series::open(
            path,
            format,
            prefix,
            args.engine.memory.limit,
        )?);
    }
    if let Some(plot) = recorder.plot.as_mut().filter(|_| is_resumed) {
        match (curve, recorder.series.as_ref().filter(|_| prefix.is_some())) {
            (Some(curve), _) => plot.curve = curve,
            (None, Some(series)) => {
                plot.curve = series.read_curve().context("cannot read the series")?
            }
            (None, None) => {
                exit::warn("the checkpoint has no plot or series, so this plot starts after it")
            }
        }
    }
    let signals = Signals::catch()?;
    // The engine stops itself at the limit, and an exit in its place would lose the result.
    let _exemption = recorder.saves_the_result().then(Exemption::begin);
    let report = match universe {
        Some(mut universe) => {
            drop(pattern);
            let progress = RunProgress::start(args.quiet, &universe, target, args.time_limit);
            let outcome = advance(
                run.cancel_on(signals.token()),
                &mut universe,
                &mut recorder,
                progress,
            );
            finish(outcome, universe, &origin, &mut recorder, args)?
        }
        None => finish_unstarted(&pattern, &mut recorder, args)?,
    };
    let printed = report.print(args, recorder.is_stdout_taken());
    // That a run was cut short matters more than that nobody read its summary.
    match report.stopped {
        Stopped::Cancelled => Ok(signals.status().unwrap_or(Status::Limited)),
        stopped if stopped.is_early() => Ok(Status::Limited),
        _ => printed.map(|()| Status::Done),
    }
}

fn advance(
    run: Run,
    universe: &mut Universe,
    recorder: &mut Recorder,
    mut progress: RunProgress,
) -> anyhow::Result<Outcome> {
    let run = recorder
        .pause_interval(&progress)
        .into_iter()
        .fold(run, Run::pause_every);
    run.observe(universe, |event, universe| {
        recorder.observe(event, universe, &mut progress)
    })
}

/// Saves the last generation, also after an error.
fn finish(
    outcome: anyhow::Result<Outcome>,
    universe: Universe,
    origin: &BigUint,
    recorder: &mut Recorder,
    args: &Args,
) -> anyhow::Result<Report> {
    let (summary, engine) = (universe.summary(), universe.engine());
    let outcome = outcome.with_context(|| format!("stopped at generation {}", summary.generation));
    let report = outcome.map(|outcome| {
        let mut report = Report::new(summary.clone(), engine, outcome.stopped, outcome.elapsed);
        report.lifespan = outcome.lifespan;
        report.states = StateCounts::under(universe.rule(), || universe.snapshot());
        if !args.json && !args.quiet {
            report.draw(&universe);
        }
        report
    });
    let is_complete = report
        .as_ref()
        .is_ok_and(|report| !report.stopped.is_early());
    let saved = if recorder.saves_the_result() {
        let pattern = universe.snapshot();
        // The writers need memory too.
        drop(universe);
        recorder.save(&pattern, is_complete)
    } else {
        // The system takes back a large universe faster than its destructor would.
        mem::forget(universe);
        Ok(())
    };
    let is_sample = args
        .sampling()
        .is_some_and(|every| every.includes(&(&summary.generation - origin)));
    let closed = recorder.close_series((is_complete && !is_sample).then_some(&summary));
    let plotted = recorder
        .plot
        .take()
        .map_or(Ok(()), |plot| plot.save(&args.input.pattern, &summary));
    both(both(both(report, saved), closed), plotted)
}

/// The value, if nothing failed. Of two errors one is reported here, unless it is only a closed pipe.
fn both<T>(first: anyhow::Result<T>, second: anyhow::Result<()>) -> anyhow::Result<T> {
    match (first, second) {
        (first, Ok(())) => first,
        (Err(error), Err(next)) if !exit::is_closed_pipe(&error) => {
            if exit::is_closed_pipe(&next) {
                return Err(error);
            }
            exit::report(&error);
            Err(next)
        }
        (_, Err(error)) => Err(error),
    }
}

/// Saves a pattern that is too large for the memory limit as it is.
fn finish_unstarted(
    pattern: &Pattern,
    recorder: &mut Recorder,
    args: &Args,
) -> anyhow::Result<Report> {
    recorder.save(pattern, false)?;
    let engine = args.engine.engine;
    let mut report = Report::new(pattern.summary(), engine, Stopped::Memory, Duration::ZERO);
    report.states = StateCounts::under(pattern.rule(), || pattern.clone());
    Ok(report)
}
