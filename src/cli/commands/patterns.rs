//! `sparselife patterns`.

use std::io::{self, Write};

use serde::Serialize;
use sparselife::{Pattern, Summary};

use crate::cli::exit::Status;

/// List the built-in patterns
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  sparselife patterns
  sparselife patterns --json | jq -r '.[].name'")]
pub struct Args {
    /// Print a JSON list
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    title: Option<String>,
    author: Option<String>,
    description: String,
    #[serde(flatten)]
    summary: Summary,
}

impl Entry {
    fn new(name: &'static str) -> Option<Self> {
        let pattern = Pattern::builtin(name)?;
        Some(Self {
            name,
            title: pattern.name().map(String::from),
            author: pattern.author().map(String::from),
            description: pattern.comments().first()?.clone(),
            summary: pattern.summary(),
        })
    }
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let entries: Vec<_> = Pattern::builtin_names().filter_map(Entry::new).collect();
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&entries)?)?;
        return Ok(Status::Done);
    }
    let mut row = |name: &str, cells: &str, kind: &str, author: &str| {
        writeln!(out, "{name:<17} {cells:>5}  {kind:<29} {author}")
    };
    row("NAME", "CELLS", "WHAT IT IS", "FOUND BY")?;
    for entry in &entries {
        let cells = entry.summary.population.to_string();
        let author = entry.author.as_deref().unwrap_or("unknown");
        row(entry.name, &cells, &entry.description, author)?;
    }
    Ok(Status::Done)
}
