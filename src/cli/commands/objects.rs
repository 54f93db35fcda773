//! `sparselife objects`.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, anyhow};
use sparselife::{
    Error, Rect,
    analysis::{Budget, Inventory, objects_within, parts_within},
};

use crate::cli::{
    engine_args::EngineArgs,
    exit::Status,
    input::{InputArgs, display_name},
    selection::SelectionArgs,
    terminal::{columns::write_columns, progress::Progress},
    values,
};

/// List a pattern's objects, each with its place, period, direction and phase
#[derive(Debug, clap::Args)]
#[command(after_help = "Cells that are not yet an object are listed as active.

Examples:
  sparselife objects synthesis.rle
  sparselife objects loop.rle --parts
  sparselife objects r-pentomino -n 1103 --json
  sparselife objects gosper-gun -n 1e9 --region 0,0,100,100")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    selection: SelectionArgs,

    /// Take each closed circuit apart, into its ships, its catalysts and what is active. Without -n or --to, move on to the phase with the most ships in flight
    #[arg(long)]
    parts: bool,

    /// List only the active regions
    #[arg(long)]
    active: bool,

    /// Seek no period over N, which is much quicker on an active pattern
    #[arg(long, value_name = "N", value_parser = values::small_count, default_value = "4096")]
    max_period: u64,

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
    let pattern = args.input.load((&args.engine).into(), args.quiet)?;
    let (name, options) = (display_name(&args.input.pattern), args.engine.options());
    let progress = Progress::start(args.quiet);
    progress.update(None, format!("listing the objects of {name}"));
    let pattern = args.selection.of(pattern, options).context(name.clone())?;
    let mut budget = Budget::new().time_limit(None).options(options);
    if args.selection.names_generation() {
        budget = budget.max_generations(0);
    }
    let list = match args.parts {
        true => parts_within,
        false => objects_within,
    };
    let inventory =
        list(&pattern, &budget.max_period(args.max_period)).map_err(|error| match error {
            Error::TooLarge { .. } => {
                anyhow!("{error}\n  Give --region for a part of it, or count one kind with `find`.")
            }
            error => error.into(),
        });
    let mut inventory = inventory.context(name)?;
    drop(progress);
    let objects = inventory.objects.len();
    inventory.objects.retain(|_| !args.active);

    let mut out = BufWriter::new(io::stdout().lock());
    match args.json {
        true => writeln!(out, "{}", serde_json::to_string(&inventory)?)?,
        false => write_table(&inventory, objects, &mut out)?,
    }
    out.flush()?;
    Ok(Status::Done)
}

/// The heading gives the `count` of objects, listed or not.
fn write_table(inventory: &Inventory, count: usize, out: &mut impl Write) -> io::Result<()> {
    let row = |at: Rect, details: [String; 5]| {
        let place = [
            at.x.to_string(),
            at.y.to_string(),
            format!("{}x{}", at.width, at.height),
        ];
        ((at.y, at.x), place.into_iter().chain(details).collect())
    };
    let objects = inventory.objects.iter().map(|object| {
        let phase = (object.period > 1).then(|| object.phase.to_string());
        let details = [
            object.period.to_string(),
            phase.unwrap_or_default(),
            object.direction.clone().unwrap_or_default(),
            object.lane.map(|lane| lane.to_string()).unwrap_or_default(),
            object.name.as_ref().unwrap_or(&object.apgcode).clone(),
        ];
        row(object.bounds, details)
    });
    let active = inventory.active.iter().map(|region| {
        let mut details = <[String; 5]>::default();
        details[4] = format!("active, {}", counted(region.population, "cell"));
        row(region.bounds, details)
    });
    let mut rows: Vec<(_, Vec<String>)> = objects.chain(active).collect();
    rows.sort_by_key(|row| row.0);
    writeln!(
        out,
        "generation {}: {}, {}",
        inventory.generation,
        counted(count as u64, "object"),
        counted(inventory.active.len() as u64, "active region")
    )?;
    let headings = [
        "x", "y", "size", "period", "phase", "heading", "lane", "object",
    ];
    write_columns(&headings, rows.into_iter().map(|row| row.1).collect(), out)
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
