//! `sparselife census merge`.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use sparselife::census::{Census, Shard};

use super::table;
use crate::cli::{
    exit::{self, Status},
    input::display_name,
};

/// Add up the slices of one search
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  sparselife census merge part*.json
  sparselife census merge part*.json --partial --json > so-far.json")]
pub struct Args {
    /// What the slices printed with --json, or their checkpoints
    #[arg(required = true)]
    files: Vec<PathBuf>,

    /// Add up what there is, even if slices are missing or unfinished
    #[arg(long)]
    partial: bool,

    /// Print JSON, which can be merged again
    #[arg(long)]
    json: bool,

    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let mut census = load(&args.files[0])?;
    for path in &args.files[1..] {
        let merged = census.merge(&load(path)?);
        merged.with_context(|| format!("cannot merge {}", display_name(path)))?;
    }
    let missing = census.missing();
    if !missing.is_empty() {
        let (soups, planned) = (census.soups(), census.planned_soups());
        let gap = format!(
            "only {soups} of {planned} soups are here; missing or unfinished: {}",
            named(&missing)
        );
        if !args.partial {
            bail!("{gap}\n  Run or resume what is missing, or give --partial to add up the rest.");
        } else if !args.quiet {
            exit::warn(gap);
        }
    }
    table::print(&census, args.json, None, None)?;
    Ok(Status::Done)
}

fn load(path: &Path) -> anyhow::Result<Census> {
    let census = match path == Path::new("-") {
        true => Census::read(io::stdin()),
        false => Census::load(path),
    };
    census.with_context(|| display_name(path))
}

fn named(shards: &[Shard]) -> String {
    const MOST: usize = 200;
    let names: Vec<_> = shards.iter().take(MOST).map(Shard::to_string).collect();
    match shards.len() {
        1 => format!("slice {}", names[0]),
        ..=MOST => format!("slices {}", names.join(", ")),
        count => format!("slices {} and {} more", names.join(", "), count - MOST),
    }
}
