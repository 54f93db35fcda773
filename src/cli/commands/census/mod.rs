//! `sparselife census`.

mod merge;
mod table;

use std::{
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::Context;
use sparselife::census::{Census, CensusError, Checkpoint, Search, Shard, SoupKind, Symmetry};

use crate::cli::{
    exit::{self, Status, Usage},
    input::{RuleFolders, display_name, rule_flag_error},
    signals::Signals,
    terminal::progress::{Progress, REFRESH},
    values,
};

/// Run random soups, and count the objects that they leave
#[derive(Debug, clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    disable_help_subcommand = true,
    after_help = "Ctrl-C prints the census so far. Replay any find as the pattern soup:SEED, or soup:SEED/SYMMETRY.

Examples:
  sparselife census --seed demo --soups 100000
  sparselife census --seed demo --soups 10000 --symmetry D8_1
  sparselife census --seed night --soups 1e9 --checkpoint night.json
  sparselife census --seed big --soups 1e9 --shard 3/8 --json > part3.json
  sparselife census merge part*.json"
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    /// The root of the seeds: the soups are ROOT0, ROOT1 and so on
    #[arg(long, value_name = "ROOT", required = true)]
    seed: Option<String>,

    /// How many soups the whole search has
    #[arg(long, value_name = "N", required = true, value_parser = values::small_count)]
    soups: Option<u64>,

    /// The rule, such as B36/S23, HighLife, B3/S23:T64,64 or a .rule file
    #[arg(long, default_value = "B3/S23")]
    rule: String,

    #[command(flatten)]
    folders: RuleFolders,

    /// One of Catagolue's symmetries: C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D4_+1, D4_+2, D4_+4, D4_x1, D4_x4, D8_1, D8_4; with a gutter, D2_+1_gO1s0, D2_+1_gO1s1, D2_+1_gO1s2; or a strip, 8x32, 4x64, 2x128, 1x256
    #[arg(long, value_name = "NAME", default_value = "C1")]
    symmetry: Symmetry,

    /// The size of the random rectangle, before the symmetry repeats it
    #[arg(long, value_name = "WxH", value_parser = SoupKind::parse_size, default_value = "16x16")]
    size: (u32, u32),

    /// The chance that a cell of it lives, such as 0.3 or 30%
    #[arg(long, value_name = "P", value_parser = SoupKind::parse_density, default_value = "0.5")]
    density: f64,

    /// Run only slice I of N, with I from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Save the census here as it goes, and resume from here if the file exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    /// How often to write the checkpoint
    #[arg(long, value_name = "TIME", value_parser = values::time, default_value = "1m", requires = "checkpoint")]
    checkpoint_every: Duration,

    /// Stop the search after this long, with the census so far
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time_limit: Option<Duration>,

    /// Call a soup undecided after this many generations
    #[arg(long, value_name = "N", value_parser = values::small_count, default_value = "100000")]
    max_generations: u64,

    /// Call a soup exploded when it passes this many cells [default: 30000, or twice a large soup's area]
    #[arg(long, value_name = "N", value_parser = values::small_count)]
    max_population: Option<u64>,

    /// Use this many threads; the result is the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,

    /// Use at most this much memory, such as 512M, on fewer threads if need be [default: 2GiB a thread]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    memory: Option<usize>,

    /// Print JSON, which `census merge` reads
    #[arg(long)]
    json: bool,

    /// Print no warnings and no progress
    #[arg(short, long)]
    quiet: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Merge(merge::Args),
}

/// The rule is said to explode once over a quarter of at least this many soups have.
const FEWEST_TO_JUDGE: u64 = 8;

pub fn main(args: &Args) -> anyhow::Result<Status> {
    if let Some(Command::Merge(args)) = &args.command {
        return merge::main(args);
    }
    let rule = args.folders.finder().find_or_load(&args.rule);
    let rule = rule.map_err(rule_flag_error)?;
    if let Some(warning) = rule.file_warning().filter(|_| !args.quiet) {
        exit::warn(warning);
    }
    if !args.symmetry.is_kept_by(&rule) && !args.quiet {
        let symmetry = args.symmetry;
        exit::warn(format_args!(
            "{rule} lacks the symmetry {symmetry}, so the soups lose it as they run"
        ));
    }
    let (shard, soups) = (args.shard.unwrap_or_default(), args.soups.unwrap_or(0));
    let (kind, (width, height)) = (SoupKind::new().with_symmetry(args.symmetry), args.size);
    let kind = (kind.with_size(width, height)).map_err(|error| Usage(error.to_string()))?;
    let mut search = Search::new(args.seed.clone().unwrap_or_default(), soups)
        .rule(rule)
        .shard(shard)
        .max_generations(args.max_generations)
        .kind(kind.with_density(args.density)?)
        .threads(args.threads.map_or(0, usize::from));
    if let Some(cells) = args.max_population {
        search = search.max_population(cells);
    }
    if let Some(bytes) = args.memory {
        search = search.memory(bytes);
    }
    let mut checkpoint = None;
    if let Some(path) = &args.checkpoint {
        if path == Path::new("-") || (path.exists() && !path.is_file()) {
            return Err(Usage("--checkpoint needs a file that can be read back".into()).into());
        }
        let locked =
            Checkpoint::lock(path, args.checkpoint_every).with_context(|| args.cannot_write())?;
        search = locked.resume(search).with_context(|| display_name(path))?;
        checkpoint = Some(locked);
    }

    let signals = Signals::catch()?;
    let search = search.cancel_on(signals.token());
    let mut monitor = Monitor::new(args, shard.share_of(soups));
    let interval = monitor.interval();
    let mut observer = |census: &Census, failure| {
        if (args.time_limit).is_some_and(|limit| monitor.started.elapsed() >= limit) {
            signals.token().cancel();
        }
        monitor.show(census, failure);
    };
    let outcome = match &checkpoint {
        Some(checkpoint) => checkpoint.observe(&search, interval, observer),
        None => (search.observe(interval, |census| observer(census, None))).map(|it| (it, Ok(()))),
    };
    let (census, saved) = outcome.map_err(|error| match (&error, &args.checkpoint) {
        (CensusError::Mismatch { .. }, Some(path)) => {
            anyhow::anyhow!("cannot resume from {}: {error}\n  Name another checkpoint, or delete this one to start afresh.", path.display())
        }
        _ => error.into(),
    })?;
    monitor.warn_of_explosions(&census, 1);
    let rate = monitor.rate(&census);
    drop(monitor);
    let is_unfinished = census.soups() < shard.share_of(soups);
    if is_unfinished && !signals.token().is_cancelled() && !args.quiet {
        exit::warn("the search stopped at --memory; raise it to go further");
    }

    // The census is printed even if it was not saved, so that the work is not lost.
    let printed = table::print(&census, args.json, args.shard, Some(rate));
    saved.with_context(|| args.cannot_write()).and(printed)?;
    Ok(match signals.status() {
        Some(signalled) => signalled,
        None if is_unfinished => Status::Limited,
        None => Status::Done,
    })
}

impl Args {
    fn cannot_write(&self) -> String {
        let path = self.checkpoint.as_deref().map(display_name);
        format!("cannot write the checkpoint {}", path.unwrap_or_default())
    }
}

/// What happens while the search runs: the bar and the warnings.
struct Monitor<'a> {
    args: &'a Args,
    progress: Progress,
    started: Instant,
    /// How many soups had been run at the start, and will have been at the end.
    first: Option<u64>,
    last: u64,
    has_warned: bool,
}

impl<'a> Monitor<'a> {
    fn new(args: &'a Args, last: u64) -> Self {
        Self {
            args,
            progress: Progress::start(args.quiet),
            started: Instant::now(),
            first: None,
            last,
            has_warned: args.quiet,
        }
    }

    /// Each look brings the longest-lived soups up to date, which a short search would feel.
    fn interval(&self) -> Duration {
        let wishes = [
            self.progress.is_wanted().then_some(REFRESH),
            self.args.time_limit.map(|limit| limit / 20),
        ];
        wishes
            .into_iter()
            .flatten()
            .fold(Duration::from_secs(3), Duration::min)
    }

    fn show(&mut self, census: &Census, failure: Option<io::Error>) {
        let (soups, last) = (census.soups(), self.last);
        let first = *self.first.get_or_insert(soups);
        let done = (soups - first) as f64 / (last - first).max(1) as f64;
        self.progress.update(
            Some(done),
            format!("{soups} of {last} soups, {:.0} a second", self.rate(census)),
        );
        self.warn_of_explosions(census, FEWEST_TO_JUDGE);
        if let Some(error) = failure {
            let message = format!("{}: {error}; the search goes on", self.args.cannot_write());
            self.progress.suspend(|| exit::warn(message));
        }
    }

    /// Soups a second.
    fn rate(&self, census: &Census) -> f64 {
        let soups = census.soups() - self.first.unwrap_or(0);
        soups as f64 / self.started.elapsed().as_secs_f64().max(1e-9)
    }

    fn warn_of_explosions(&mut self, census: &Census, fewest: u64) {
        let (exploded, soups) = (census.exploded().count, census.soups());
        if !self.has_warned && soups >= fewest && exploded > soups / 4 {
            self.has_warned = true;
            let (rule, cells) = (census.rule(), census.max_population());
            self.progress.suspend(|| {
                exit::warn(format_args!(
                    "soups explode under {rule}: {exploded} of the first {soups} passed {cells} cells, and left nothing to count"
                ));
            });
        }
    }
}
