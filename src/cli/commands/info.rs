//! `sparselife info`.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use sparselife::{
    Summary,
    format::{Format, printable},
};

use crate::cli::{
    exit::Status,
    input::{Input, InputArgs, ResourceArgs},
    state_counts::StateCounts,
};

/// Describe a pattern: its rule, size, format, name and comments
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  sparselife info gosper-gun
  sparselife info gemini.mc.gz --json")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    resources: ResourceArgs,

    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<StateCounts>,
    format: Option<Format>,
    name: Option<&'a str>,
    author: Option<&'a str>,
    comments: &'a [String],
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let Input {
        pattern, format, ..
    } = args
        .input
        .load_described((&args.resources).into(), args.quiet)?;
    let report = Report {
        summary: pattern.summary(),
        states: StateCounts::under(pattern.rule(), || pattern.clone()),
        format,
        name: pattern.name(),
        author: pattern.author(),
        comments: pattern.comments(),
    };
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        writeln!(out, "{}", crate::cli::output::json(&report)?)?;
    } else {
        describe(&report, &mut out)?;
    }
    out.flush()?;
    Ok(Status::Done)
}

fn describe(report: &Report<'_>, out: &mut impl Write) -> io::Result<()> {
    let summary = &report.summary;
    let bounds = summary.bounds.as_ref().map(|bounds| {
        let (width, height) = (&bounds.width, &bounds.height);
        format!("{width} × {height} at ({}, {})", bounds.x, bounds.y)
    });
    let facts = [
        ("name", report.name.map(String::from)),
        ("author", report.author.map(String::from)),
        ("format", report.format.map(|format| format.to_string())),
        ("rule", Some(summary.rule.to_string())),
        ("generation", Some(summary.generation.to_string())),
        ("population", Some(summary.population.to_string())),
        ("states", report.states.as_ref().map(StateCounts::to_string)),
        ("bounds", bounds),
    ];
    let mut row = |title: &str, text: &str| {
        let line = format!("{title:<12}{}", printable(text));
        writeln!(out, "{}", line.trim_end())
    };
    for (title, text) in facts {
        text.map_or(Ok(()), |text| row(title, &text))?;
    }
    for (at, comment) in report.comments.iter().enumerate() {
        row(if at == 0 { "comments" } else { "" }, comment)?;
    }
    Ok(())
}
