//! The flags of `run`, and the run that they describe.

use std::{path::PathBuf, time::Duration};

use sparselife::{
    BigUint,
    run::{Condition, Run, Sampling},
};

use crate::cli::{
    engine_args::EngineArgs, exit::Usage, input::InputArgs, output::OutputArgs, values,
};

/// Advance a pattern, and report on it or save it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  sparselife run acorn -n 5206
  sparselife run gosper-gun -n 10^100 --json
  sparselife run diehard --until died
  sparselife run acorn -n 5000 --series acorn.csv --every 10
  sparselife run glider -n 8 --every 1 -o 'frames/{generation}.rle'
  sparselife run big.rle -n 2^40 --time-limit 8h --checkpoint night.mc -o end.mc")]
pub struct Args {
    /// Advance this many generations, such as 1000, 1e6 or 2^40 [default: 1, or no limit with
    /// --until or --time-limit]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    generations: Option<BigUint>,

    /// Advance to this generation, counted from 0 rather than from the pattern's own
    #[arg(long, value_name = "G", value_parser = values::count, conflicts_with = "generations")]
    to: Option<BigUint>,

    #[command(flatten)]
    pub input: InputArgs,

    #[command(flatten)]
    pub output: OutputArgs,

    /// Report as one line of JSON
    #[arg(long)]
    pub json: bool,

    /// Print no progress or notes, and no summary if the result goes to -o
    #[arg(short, long)]
    pub quiet: bool,

    /// Stop as soon as this holds: died, settled, 'population>=N' or 'population<=N'; may be repeated
    #[arg(long, value_name = "CONDITION", value_parser = condition, help_heading = LONG_RUNS)]
    pub until: Vec<Condition>,

    /// Stop and save after this long, such as 90s, 5m or 2h
    #[arg(long, value_name = "TIME", value_parser = values::time, help_heading = LONG_RUNS)]
    pub time_limit: Option<Duration>,

    /// Keep the latest generation in this .mc or .rle file, and resume from it if it exists
    #[arg(long, value_name = "FILE", help_heading = LONG_RUNS)]
    pub checkpoint: Option<PathBuf>,

    /// How often to write the checkpoint
    #[arg(long, value_name = "TIME", value_parser = values::time, default_value = "1m", requires = "checkpoint", help_heading = LONG_RUNS)]
    checkpoint_every: Duration,

    /// Write each sample's generation, population and bounds: .csv, .jsonl, or - for standard output
    #[arg(long, value_name = "FILE", help_heading = LONG_RUNS)]
    pub series: Option<PathBuf>,

    /// Draw population against generation: .png or .svg; logarithmic with `--every log`
    #[arg(long, value_name = "FILE", help_heading = LONG_RUNS)]
    pub plot: Option<PathBuf>,

    /// Take a sample every N generations, or at doubling steps with `log`. Each is saved if the name
    /// after -o contains {generation} [default for --series: 1]
    #[arg(long, value_name = "N|log", value_parser = sampling, help_heading = LONG_RUNS)]
    pub every: Option<Sampling>,

    #[command(flatten)]
    pub engine: EngineArgs,
}

const LONG_RUNS: &str = "Long runs";

impl Args {
    /// The last generation of a run that begins at `origin`, if it has one.
    pub fn target(&self, origin: &BigUint) -> Result<Option<BigUint>, Usage> {
        let is_open_ended = !self.until.is_empty() || self.time_limit.is_some();
        match (&self.to, &self.generations) {
            (Some(to), _) if to < origin => Err(Usage(format!(
                "cannot run back to generation {to}: the pattern is at generation {origin}"
            ))),
            (Some(to), _) => Ok(Some(to.clone())),
            (None, Some(count)) => Ok(Some(origin + count)),
            (None, None) => Ok((!is_open_ended).then(|| origin + 1u8)),
        }
    }

    pub fn sampling(&self) -> Option<Sampling> {
        let default = || self.series.as_ref().map(|_| Sampling::every(1u8));
        self.every.clone().or_else(default)
    }

    /// The run's limits, conditions and samples.
    pub fn run(&self, target: Option<BigUint>) -> Run {
        let mut run = self.until.iter().cloned().fold(Run::new(), Run::until);
        run = target.into_iter().fold(run, Run::to);
        run = self.time_limit.into_iter().fold(run, Run::time_limit);
        let interval = self.checkpoint.as_ref().map(|_| self.checkpoint_every);
        run = interval.into_iter().fold(run, Run::checkpoint_every);
        self.sampling().into_iter().fold(run, Run::sample)
    }
}

fn condition(text: &str) -> Result<Condition, String> {
    text.parse().map_err(|error| match error {
        // An unquoted `>` or `<` is the shell's, and leaves only the word before it.
        sparselife::Error::Unsupported { .. } if !text.contains('=') => {
            format!("{error}, with the quotes")
        }
        error => error.to_string(),
    })
}

fn sampling(text: &str) -> Result<Sampling, String> {
    if text.eq_ignore_ascii_case("log") {
        return Ok(Sampling::doubling());
    }
    match values::count(text).map_err(|error| format!("{error}, or log"))? {
        step if step == BigUint::ZERO => Err("samples are at least 1 generation apart".into()),
        step => Ok(Sampling::every(step)),
    }
}
