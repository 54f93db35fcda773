//! `sparselife compose`.

use std::{
    collections::HashMap,
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use clap::builder::{OsStringValueParser, TypedValueParser};
use serde::Serialize;
use sparselife::{
    BigInt, Bounds, Rule, Summary,
    analysis::{Budget, Composition, Overlap, Placement, Transform, compose_within},
    format::printable,
};

use crate::cli::{
    engine_args::EngineArgs,
    exit::{self, Status},
    input::{CommonFlags, InputFlags, is_same_place},
    output::{FormatName, Output, SavedArgs},
    terminal::progress::Progress,
    values,
};

/// The most overlaps that get a warning each.
const MOST_WARNINGS: usize = 20;

/// Build one pattern from several, each placed, turned, and advanced or rewound
#[derive(Debug, clap::Args)]
#[command(
    after_help = "A pattern is transformed, put with the top-left corner of its bounding box at (X, Y), and then \
advanced or rewound by itself, so a ship stays on its lane. The transforms are identity, cw, half, \
ccw, flip-x (left for right), flip-y, swap-xy and swap-xy-flip.

Examples:
  sparselife compose glider@0,0 glider@20,3,flip-x,+2 eater@-9,40 -o built.rle
  sparselife compose synthesis.rle@0,0,-40 -o earlier.rle
  sparselife compose glider@0,0 block@9,9 | sparselife analyze -"
)]
pub struct Args {
    /// PATTERN@X,Y, then optionally a transform, then +N or -N generations, with commas between
    #[arg(value_name = "PLACEMENT", required = true, value_parser = OsStringValueParser::new().try_map(placement))]
    placements: Vec<Request>,

    /// Save the result: .rle, .cells, .lif, .mc or .json, with .gz to compress; - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// Save in this format, whatever the extension [default for -: rle]
    #[arg(long, ignore_case = true)]
    format: Option<FormatName>,

    #[command(flatten)]
    saved: SavedArgs,

    #[command(flatten)]
    input: CommonFlags,

    /// Describe the result and its overlaps as JSON; on standard error if the pattern goes to standard output
    #[arg(long)]
    json: bool,

    /// Print no warnings and no progress
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    engine: EngineArgs,
}

/// A placement whose pattern has not been read.
#[derive(Clone, Debug)]
struct Request {
    text: String,
    source: PathBuf,
    corner: [BigInt; 2],
    transform: Transform,
    generations: BigInt,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: Summary,
    overlaps: &'a [Overlap],
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let output = Output::new(&args.output, args.format)?;
    let placements = load(args)?;
    let progress = Progress::start(args.quiet);
    progress.update(None, "composing");
    let budget = Budget::new().time_limit(None);
    let built = compose_within(&placements, &budget.options(args.engine.options()));
    drop(progress);
    let Composition {
        pattern, overlaps, ..
    } = built.or_else(|error| {
        let text = &args.placements[error.placement].text;
        Err(error.source).with_context(|| format!("cannot place {text}"))
    })?;
    if !args.quiet {
        warn(&overlaps, &args.placements);
    }
    let pattern = args.saved.apply_to(pattern, args.quiet);
    output.write(&pattern, args.quiet)?;
    if args.json {
        let (summary, overlaps) = (pattern.summary(), &overlaps[..]);
        let report = serde_json::to_string(&Report { summary, overlaps })?;
        match output.is_stdout() {
            true => exit::note(report),
            false => writeln!(io::stdout(), "{report}")?,
        }
    }
    Ok(Status::Done)
}

/// Reads each source once. Names and apgcodes, which have no rule, take the first that is not Life.
/// A part under a plain rule may join one that keeps History's states on it.
fn load(args: &Args) -> anyhow::Result<Vec<Placement>> {
    let mut flags = InputFlags {
        common: args.input.clone(),
        index: None,
    };
    flags.common.is_overwritten =
        (args.placements.iter()).any(|request| is_same_place(&request.source, &args.output));
    let (mut inputs, mut rule) = (HashMap::new(), Rule::LIFE);
    for Request { source, .. } in &args.placements {
        if !inputs.contains_key(source) {
            let input = flags.load(source, (&args.engine).into(), args.quiet)?;
            if rule == Rule::LIFE || rule == without_states(input.pattern.rule()) {
                rule = input.pattern.rule().clone();
            }
            inputs.insert(source, input);
        }
    }
    let place = |request: &Request| {
        let input = &inputs[&request.source];
        let mut pattern = input.pattern.clone();
        let has_none = input.format.is_none() && *pattern.rule() == Rule::LIFE;
        if has_none || *pattern.rule() == without_states(&rule) {
            pattern = pattern.with_rule(rule.clone());
        }
        let [x, y] = request.corner.clone();
        let placed = Placement::new(pattern, x, y).transformed(request.transform);
        placed.advanced(request.generations.clone())
    };
    Ok(args.placements.iter().map(place).collect())
}

/// The plain rule under History or Super, and any other as it is.
fn without_states(rule: &Rule) -> Rule {
    let is_table = rule.table_fingerprint().is_some();
    let plain = rule.to_string().parse().ok().filter(|_| !is_table);
    plain.unwrap_or_else(|| rule.clone())
}

fn warn(overlaps: &[Overlap], requests: &[Request]) {
    for overlap in overlaps.iter().take(MOST_WARNINGS) {
        let [first, second] = overlap.placements.map(|at| &requests[at].text);
        let how = match u8::try_from(&overlap.shared) {
            Ok(0) => "touch".into(),
            Ok(1) => "overlap in 1 cell".into(),
            _ => format!("overlap in {} cells", values::grouped(&overlap.shared)),
        };
        let Bounds { x, y, .. } = &overlap.bounds;
        exit::warn(format_args!("{first} and {second} {how}, at ({x}, {y})"));
    }
    if let more @ 1.. = overlaps.len().saturating_sub(MOST_WARNINGS) {
        exit::warn(format_args!("and {more} more; --json lists them all"));
    }
}

fn placement(whole: OsString) -> Result<Request, String> {
    const FORM: &str = "expected PATTERN@X,Y[,TRANSFORM][,+N or -N], such as glider@20,3,flip-x,+2";
    let text = whole.to_string_lossy();
    let (source, place) = text.rsplit_once('@').ok_or(FORM)?;
    let fields: Vec<_> = place.split(',').map(str::trim).collect();
    let is_time = |field: &str| field.starts_with(['+', '-']);
    let (x, y, transform, time) = match fields[..] {
        _ if source.is_empty() || fields.contains(&"") => return Err(FORM.into()),
        [x, y] => (x, y, None, None),
        [x, y, time] if is_time(time) => (x, y, None, Some(time)),
        [_, _, last] if last.starts_with(|c: char| c.is_ascii_digit()) => {
            return Err(format!(
                "generations take a sign, such as +{last}; X and Y take no commas"
            ));
        }
        [x, y, transform] => (x, y, Some(transform), None),
        [x, y, transform, time] if is_time(time) => (x, y, Some(transform), Some(time)),
        _ => return Err(FORM.into()),
    };
    let transform = transform.map(str::parse::<Transform>).transpose();
    Ok(Request {
        text: printable(&text).into(),
        source: source_of(&whole, place.len() + 1),
        corner: [values::signed(x)?, values::signed(y)?],
        transform: (transform.map_err(|error| error.to_string())?).unwrap_or_default(),
        generations: time.map(values::signed).transpose()?.unwrap_or_default(),
    })
}

/// The argument without its last so many bytes. A file's name need not be Unicode.
fn source_of(whole: &OsString, tail: usize) -> PathBuf {
    #[cfg(unix)]
    let (bytes, path) = (
        whole.as_encoded_bytes(),
        <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes,
    );
    #[cfg(not(unix))]
    let (bytes, path) = (whole.to_string_lossy(), std::ffi::OsStr::new);
    Path::new(path(&bytes[..bytes.len().saturating_sub(tail)])).into()
}
