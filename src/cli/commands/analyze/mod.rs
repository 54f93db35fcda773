//! `sparselife analyze`.

mod stream;
pub(super) mod table;

use std::{
    io::{self, BufWriter, StdoutLock, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Context;
use serde::Serialize;
use sparselife::{
    Pattern,
    analysis::{Budget, Fate, Kind, analyze_within, check_period},
};

use crate::cli::{
    engine_args::EngineArgs,
    exit::{self, Status},
    input::{InputFlags, display_name},
    signals::Signals,
    terminal::progress::Progress,
    values,
};

/// Tell a pattern's fate: lifespan, period, speed, growth, and the objects that it leaves
#[derive(Debug, clap::Args)]
#[command(
    mut_arg("memory", |arg| arg.help("Use at most this much memory, such as 512M [default: 2GiB]")),
    after_help = "The exit status is 3 if a fate is still unknown when a limit is reached.

Examples:
  sparselife analyze r-pentomino
  sparselife analyze gosper-gun --json
  sparselife analyze ship.mc --period 2621440
  sparselife analyze soup:abc --rule HighLife
  sparselife analyze collection/*.rle --time-limit 2s
  cat collisions/*.rle | sparselife analyze - --json"
)]
pub struct Args {
    /// Files, built-in names, apgcodes, soup:SEED, or - for all the patterns on standard input; several get a line each
    #[arg(value_name = "PATTERN", required = true)]
    patterns: Vec<PathBuf>,

    #[command(flatten)]
    input: InputFlags,

    #[command(flatten)]
    question: Question,

    /// Give up on a pattern after this many generations
    #[arg(long, value_name = "N", value_parser = values::small_count, default_value = "1e9")]
    max_generations: u64,

    /// Give up on a pattern that passes this many cells
    #[arg(long, value_name = "N", value_parser = values::small_count)]
    max_population: Option<u64>,

    /// Print JSON, a line for each pattern
    #[arg(long)]
    json: bool,

    /// Print no warnings and no progress
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    engine: EngineArgs,
}

// The flags that are applied to each pattern afresh.
#[derive(Clone, Copy, Debug, clap::Args)]
struct Question {
    /// Only check that the pattern comes back to its shape in N generations; it is an error if not
    #[arg(long, value_name = "N", value_parser = values::small_count, conflicts_with_all = ["max_generations", "max_population"])]
    period: Option<u64>,

    /// Give up on a pattern after this long [default: 10s, or 1m if it is over 50,000 cells across]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time_limit: Option<Duration>,
}

/// Which pattern an answer is about.
#[derive(Clone, Debug, Serialize)]
struct Subject {
    /// The argument that named it.
    pattern: String,
    /// Its place on standard input, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<u64>,
    /// The name that it had there.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    fate: Option<&'a Fate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(flatten)]
    subject: &'a Subject,
}

struct Reporter<'a> {
    args: &'a Args,
    out: BufWriter<StdoutLock<'static>>,
    /// Until there is something to report, Ctrl-C may simply end the program.
    signals: Option<Signals>,
    status: Status,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let mut reporter = Reporter {
        args,
        out: BufWriter::new(io::stdout().lock()),
        signals: None,
        status: Status::Done,
    };
    for source in &args.patterns {
        if source == Path::new("-") && args.input.index.is_none() {
            stream::answer_all(&mut reporter)?;
        } else {
            let input = args.input.load(source, (&args.engine).into(), args.quiet);
            let fate = input.and_then(|input| reporter.fate(&input.pattern, &display_name(source)));
            let subject = Subject {
                pattern: source.to_string_lossy().into(),
                index: None,
                name: None,
            };
            reporter.print(&subject, &fate, false)?;
        }
        reporter.out.flush()?;
        if let Some(signalled) = reporter.signalled() {
            return Ok(signalled);
        }
    }
    Ok(reporter.status)
}

impl Question {
    fn fate(self, pattern: &Pattern, budget: &Budget) -> anyhow::Result<Fate> {
        let usual = Budget::usual_time(pattern);
        let budget = budget.clone().time_limit(self.time_limit.unwrap_or(usual));
        let Some(period) = self.period else {
            return Ok(analyze_within(pattern, &budget)?);
        };
        let refuted = || format!("it does not come back to its shape in {period} generations");
        check_period(pattern, period, &budget)?.with_context(refuted)
    }
}

impl Reporter<'_> {
    fn budget(&mut self) -> io::Result<Budget> {
        let (args, signals) = (self.args, self.signals.insert(Signals::catch()?));
        Ok(Budget::new()
            .max_generations(args.max_generations)
            .max_population(args.max_population.unwrap_or(u64::MAX))
            .options(args.engine.options())
            .cancel_on(signals.token()))
    }

    fn signalled(&self) -> Option<Status> {
        self.signals.as_ref().and_then(Signals::status)
    }

    fn fate(&mut self, pattern: &Pattern, name: &str) -> anyhow::Result<Fate> {
        let progress = Progress::start(self.args.quiet);
        progress.update(None, format!("analyzing {name}"));
        let budget = self.budget()?;
        (self.args.question.fate(pattern, &budget)).with_context(|| name.to_owned())
    }

    /// In a stream, a bad pattern gets a line too, so that lines and patterns stay in step.
    fn print(
        &mut self,
        subject: &Subject,
        fate: &anyhow::Result<Fate>,
        is_in_stream: bool,
    ) -> anyhow::Result<()> {
        match fate {
            Err(error) => {
                self.out.flush()?;
                exit::report(error);
                self.status = match exit::is_limit(error) && self.status != Status::Failed {
                    true => Status::Limited,
                    false => Status::Failed,
                };
            }
            Ok(fate) if fate.kind == Kind::Unknown && self.status == Status::Done => {
                self.status = Status::Limited;
            }
            Ok(_) => {}
        }
        let label = || match (&subject.name, subject.index) {
            (Some(name), _) if is_in_stream => sparselife::format::printable(name).into(),
            (None, Some(index)) if is_in_stream => index.to_string(),
            _ => display_name(subject.pattern.as_ref()),
        };
        match fate {
            Err(_) if !is_in_stream => {}
            _ if self.args.json => {
                let report = Report {
                    fate: fate.as_ref().ok(),
                    error: fate.as_ref().err().map(|error| format!("{error:#}")),
                    subject,
                };
                writeln!(self.out, "{}", crate::cli::output::json(&report)?)?;
            }
            Err(_) => writeln!(self.out, "{}: error", label())?,
            Ok(fate) if is_in_stream || self.args.patterns.len() > 1 => {
                writeln!(self.out, "{}: {fate}", label())?;
            }
            Ok(fate) => table::write(fate, &mut self.out)?,
        }
        Ok(())
    }
}
