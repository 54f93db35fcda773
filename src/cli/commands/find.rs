//! `sparselife find`.

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use sparselife::analysis::{Budget, Match, Matches, find_within};

use crate::cli::{
    engine_args::EngineArgs,
    exit::{Status, Usage},
    input::{InputArgs, InputFlags, display_name},
    selection::SelectionArgs,
    terminal::{columns::write_columns, progress::Progress},
    values,
};

/// Locate a part in a pattern, in any orientation and phase
#[derive(Debug, clap::Args)]
#[command(
    after_help = "A match is the part's live cells, with no other live cell touching them.

Examples:
  sparselife find glider synthesis.rle
  sparselife find eater.rle circuit.mc --json
  sparselife find glider gosper-gun -n 1e30 --limit 0"
)]
pub struct Args {
    /// What to look for, given as any PATTERN can be. It is run under the pattern's rule
    part: PathBuf,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    selection: SelectionArgs,

    /// List at most this many matches; all are counted
    #[arg(long, value_name = "N", value_parser = values::small_count, default_value = "1000")]
    limit: u64,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print no warnings and no progress
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    engine: EngineArgs,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    if [&args.part, &args.input.pattern] == [Path::new("-"); 2] {
        bail!(Usage("only one of the two can be standard input".into()));
    }
    let (resources, options) = ((&args.engine).into(), args.engine.options());
    let flags = InputFlags {
        index: None,
        ..args.input.flags.clone()
    };
    let part = flags.load(&args.part, resources, args.quiet)?.pattern;
    let pattern = args.input.load(resources, args.quiet)?;
    let [part_name, name] = [&args.part, &args.input.pattern].map(|source| display_name(source));
    let progress = Progress::start(args.quiet);
    progress.update(None, format!("looking for {part_name} in {name}"));
    let pattern = args.selection.of(pattern, options).context(name.clone())?;
    let limit = args.limit.try_into().unwrap_or(usize::MAX);
    let budget = Budget::new().time_limit(None).options(options);
    let found = find_within(&part, &pattern, limit, &budget)
        .with_context(|| format!("cannot look for {part_name} in {name}"))?;
    drop(progress);

    let mut out = BufWriter::new(io::stdout().lock());
    match args.json {
        true => writeln!(out, "{}", serde_json::to_string(&found)?)?,
        false => write_table(&found, &mut out)?,
    }
    out.flush()?;
    Ok(Status::Done)
}

fn write_table(found: &Matches, out: &mut impl Write) -> io::Result<()> {
    let (count, listed) = (&found.count, found.matches.len());
    let noun = if *count == 1u8.into() {
        "match"
    } else {
        "matches"
    };
    write!(out, "{} {noun}", values::grouped(count))?;
    if listed > 0 && *count > listed.into() {
        write!(out, "; these are the first {listed} (--limit lists more)")?;
    }
    writeln!(out)?;
    let row = |it: &Match| {
        let (x, y) = (it.x.to_string(), it.y.to_string());
        vec![x, y, it.phase.to_string(), it.transform.to_string()]
    };
    let rows = found.matches.iter().map(row).collect();
    write_columns(&["x", "y", "phase", "transform"], rows, out)
}
