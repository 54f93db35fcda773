//! `sparselife patterns`.

use std::io::{self, IsTerminal, Write};

use anyhow::bail;
use serde::Serialize;
use sparselife::{
    Pattern, Summary,
    format::printable,
    library::{self, Entry},
};

use crate::cli::exit::Status;

/// List or search the patterns that have names
#[derive(Debug, clap::Args)]
#[command(
    after_help = "With no words, it lists the classics. A search also covers the common objects, the files in the folders of SPARSELIFE_PATH, and those of an installed Golly.

Examples:
  sparselife patterns
  sparselife patterns eater
  sparselife patterns spaceship holzwart
  sparselife patterns --all --json | jq -r '.[].name'"
)]
pub struct Args {
    /// List only those with each of these words in their name, description or discoverer
    words: Vec<String>,

    /// List them all, not only the classics
    #[arg(long)]
    all: bool,

    /// Print a JSON list
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    title: &'a str,
    author: Option<&'a str>,
    description: &'a str,
    kind: &'a str,
    /// A file has a path and no summary, since it is not opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(flatten)]
    summary: Option<Summary>,
}

impl<'a> Row<'a> {
    fn new(entry: &'a Entry) -> Self {
        let path = entry.path().map(|path| path.display().to_string());
        let pattern = path.is_none().then(|| entry.load().ok()).flatten();
        Self {
            name: entry.name(),
            title: entry.title(),
            author: entry.discoverer(),
            description: entry.description(),
            kind: entry.kind(),
            path,
            summary: pattern.map(|pattern| pattern.summary()),
        }
    }
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let (entries, query) = (library::entries(), args.words.join(" "));
    let listed = match args.all || !args.words.is_empty() {
        true => entries.len(),
        false => Pattern::builtin_names().count(),
    };
    let found = entries[..listed].iter().filter(|it| it.matches(&query));
    let rows: Vec<_> = found.map(Row::new).collect();
    if args.json {
        writeln!(io::stdout(), "{}", serde_json::to_string(&rows)?)?;
    } else if rows.is_empty() {
        let query = printable(&query);
        bail!("no pattern matches '{query}'\n  `sparselife patterns --all` lists them all.");
    } else {
        print_table(&rows)?;
        if listed < entries.len() && io::stdout().is_terminal() {
            let more = entries.len() - listed;
            println!("\nThere are {more} more. Search them with `sparselife patterns WORD`.");
        }
    }
    Ok(Status::Done)
}

fn print_table(rows: &[Row]) -> io::Result<()> {
    let longest = rows.iter().map(|row| row.name.chars().count()).max();
    let width = longest.unwrap_or(0).clamp(17, 40);
    let mut out = io::stdout().lock();
    let mut print = |name: &str, cells: &str, kind: &str, author: &str| {
        let line = format!("{name:<width$} {cells:>5}  {kind:<29} {author}");
        writeln!(out, "{}", printable(line.trim_end()))
    };
    print("NAME", "CELLS", "WHAT IT IS", "FOUND BY")?;
    for row in rows {
        let (cells, author) = match &row.summary {
            Some(it) => (it.population.to_string(), row.author.unwrap_or("unknown")),
            None => (String::new(), ""),
        };
        print(row.name, &cells, row.description, author)?;
    }
    Ok(())
}
