//! `sparselife analyze`.

use std::{
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

use anyhow::Context;
use serde::Serialize;
use sparselife::analysis::{Budget, Fate, Kind, Limit, analyze_within, common_name};

use super::{
    engine_args::EngineArgs,
    exit::{self, Status},
    input::{InputFlags, display_name},
    progress::Progress,
    signals::Signals,
    values,
};

/// Tell a pattern's fate: lifespan, period, speed, growth, and the objects that it leaves
#[derive(Debug, clap::Args)]
#[command(
    mut_arg("memory", |arg| arg.help("Use at most this much memory, such as 512M [default: 2GiB]")),
    after_help = "The exit status is 3 if a fate is still unknown when a limit is reached.

Examples:
  sparselife analyze r-pentomino
  sparselife analyze xq4_6frc --json
  sparselife analyze soup:abc --rule HighLife
  sparselife analyze collection/*.rle --time-limit 2s"
)]
pub struct Args {
    /// Files, - for standard input, built-in names, apgcodes or soup:SEED; several get a line each
    #[arg(value_name = "PATTERN", required = true)]
    patterns: Vec<PathBuf>,

    #[command(flatten)]
    input: InputFlags,

    /// Give up on a pattern after this many generations
    #[arg(long, value_name = "N", value_parser = values::small_count, default_value = "1e9")]
    max_generations: u64,

    /// Give up on a pattern that passes this many cells
    #[arg(long, value_name = "N", value_parser = values::small_count)]
    max_population: Option<u64>,

    /// Give up on a pattern after this long
    #[arg(long, value_name = "TIME", value_parser = values::time, default_value = "10s")]
    time_limit: Duration,

    /// Print JSON, a line for each pattern
    #[arg(long)]
    json: bool,

    /// Print no warnings and no progress
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    fate: &'a Fate,
    pattern: &'a str,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let budget = Budget::new()
        .max_generations(args.max_generations)
        .max_population(args.max_population.unwrap_or(u64::MAX))
        .time_limit(args.time_limit)
        .options(args.engine.options());
    let (mut signals, mut status) = (None, Status::Done);
    for source in &args.patterns {
        let name = display_name(source);
        let fate = args
            .input
            .load(source, (&args.engine).into(), args.quiet)
            .and_then(|input| {
                // Until there is something to report, Ctrl-C may simply end the program.
                let signals = match &signals {
                    Some(signals) => signals,
                    None => signals.insert(Signals::catch()?),
                };
                let progress = Progress::start(args.quiet);
                progress.update(None, format!("analyzing {name}"));
                let budget = budget.clone().cancel_on(signals.token());
                analyze_within(&input.pattern, &budget).context(name.clone())
            });
        match &fate {
            Ok(fate) => print(args, &source.to_string_lossy(), &name, fate)?,
            Err(error) => exit::report(error),
        }
        match fate.map(|fate| fate.kind) {
            Err(_) => status = Status::Failed,
            Ok(Kind::Unknown) if status == Status::Done => status = Status::Limited,
            Ok(_) => {}
        }
        if let Some(signalled) = signals.as_ref().and_then(Signals::status) {
            return Ok(signalled);
        }
    }
    Ok(status)
}

fn print(args: &Args, pattern: &str, name: &str, fate: &Fate) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&Report { fate, pattern })?)?;
    } else if args.patterns.len() > 1 {
        writeln!(out, "{name}: {fate}")?;
    } else {
        for (label, value) in rows(fate) {
            if let Some(value) = value {
                writeln!(out, "{label:<17} {value}")?;
            }
        }
    }
    Ok(())
}

fn rows(fate: &Fate) -> [(&'static str, Option<String>); 13] {
    let number = |number: Option<u64>| number.map(|number| number.to_string());
    let has_history = matches!(fate.kind, Kind::Dies | Kind::Stabilizes);
    let shift = fate.dx.zip(fate.dy).filter(|&shift| shift != (0, 0));
    let apgcode = |code: &String| match common_name(code) {
        Some(name) => format!("{code} ({name})"),
        None => code.clone(),
    };
    let growth = |period| match fate.growth_per_period {
        Some(gain) => format!("{gain} cells every {period} generations"),
        None => format!("linear, with period {period}; the gain depends on the phase"),
    };
    let objects = match fate.objects_in_words() {
        None if fate.proved && fate.rule.is_bounded() => {
            Some("not named: they depend on the grid, or the cycle is too long".into())
        }
        None if fate.proved => Some("not named: too large to split within the limits".into()),
        words => words.filter(|words| !words.is_empty()),
    };
    [
        ("fate", Some(fate.kind.to_string())),
        ("rule", Some(fate.rule.to_string())),
        ("lifespan", number(fate.lifespan.filter(|_| has_history))),
        (
            if has_history {
                "final population"
            } else {
                "population"
            },
            number(fate.final_population.or(fate.population)),
        ),
        ("period", number(fate.period)),
        (
            "displacement",
            shift.map(|(dx, dy)| format!("({dx}, {dy})")),
        ),
        ("speed", fate.speed.clone()),
        ("apgcode", fate.apgcode.as_ref().map(apgcode)),
        ("objects", objects),
        ("growth", fate.growth_period.map(growth)),
        (
            "growth exponent",
            fate.growth_exponent
                .map(|k| format!("{k} (0 is steady, 1 linear, 2 quadratic)")),
        ),
        ("proved", Some(certainty(fate))),
        ("stopped by", fate.limit.map(|limit| cause(limit).into())),
    ]
}

fn certainty(fate: &Fate) -> String {
    let checked = fate.generations_checked;
    match fate.kind {
        _ if fate.proved => "yes, for every later generation".into(),
        Kind::Grows => format!("no: this is evidence, checked to generation {checked}"),
        _ => format!("no: it was run to generation {checked}"),
    }
}

fn cause(limit: Limit) -> &'static str {
    match limit {
        Limit::Generations => "--max-generations; raise it to go further",
        Limit::Population => "--max-population; raise it to go further",
        Limit::TimeLimit => "--time-limit; raise it to go further",
        Limit::Memory => "--memory; raise it to go further",
        _ => "a signal",
    }
}
