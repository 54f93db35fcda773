//! Reads one of the patterns in an RLE file.

use memchr::{memchr, memchr2};

use super::header::{self, Header, Preamble};
use crate::format::{
    Format, Loaded, ReadError, ReadErrorKind, ReadOptions, Warning,
    error::ReadResult,
    metadata::Metadata,
    run_reader::RunReader,
    text::{NO_BREAK_SPACE, Text},
    triplet::Alphabet,
};

/// Without a header nothing else marks the text as a pattern, so less is allowed.
static BARE: Alphabet = Alphabet::new(b"b", b"o").counted();
static TWO_STATE: Alphabet = Alphabet::new(b"b.B", b"oAO").counted();
/// Odd states are live. `F` is left out so that it is noticed.
static HISTORY: Alphabet = Alphabet::new(b"b.BDHJLNPRTVX", b"oACEGIKMOQSUW").counted();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Bare,
    TwoState,
    History,
}

pub(in crate::format) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut preamble = Preamble::new(options.metadata());
    while text.skip_space()? == Some(b'#') {
        preamble.add(text.line()?)?;
    }
    let index = options.index.unwrap_or(1);
    for seen in 1..index {
        skip_data(text)?;
        preamble = next_preamble(text, options)?
            .ok_or_else(|| ReadError::no_such_pattern(index, seen))??;
    }
    let mut loaded = read_pattern(text, preamble)?;

    // Reading to the end also checks a gzip stream's length and sum.
    let mut count = index;
    while next_preamble(text, options)?.is_some() {
        skip_data(text)?;
        count += 1;
    }
    if count > 1 && options.index.is_none() {
        loaded.warnings.push(Warning::MorePatterns { count });
    }
    Ok(loaded)
}

fn read_pattern(text: &mut Text<'_>, preamble: Preamble) -> ReadResult<Loaded> {
    let Preamble {
        mut metadata,
        position,
        mut rule,
    } = preamble;
    let line_number = text.line_number();
    let line = &text.peek_line()?;
    let mut size = None;
    if Header::starts(line) {
        let header = Header::parse(line).ok_or_else(|| {
            let expected = "a header such as 'x = 3, y = 2, rule = B3/S23' with 64-bit sizes";
            ReadError::expected(expected, line).at(line_number)
        })?;
        size = Some(header.size);
        rule = header.rule.map(|rule| (rule.into(), line_number)).or(rule);
        text.consume(header.length);
    }
    if let Some((rule, line)) = &rule {
        metadata.set_rule(rule).map_err(|error| error.at(*line))?;
    }
    let dialect = match rule {
        _ if size.is_none() => Dialect::Bare,
        Some((rule, _)) if has_history(&rule) => Dialect::History,
        _ => Dialect::TwoState,
    };
    let corner = position
        .unwrap_or_else(|| header::default_corner(&metadata.rule, size.unwrap_or_default()));

    let mut runs = RunReader::new(corner)?;
    let is_ended = read_data(text, dialect, &mut runs, &mut metadata);
    if !is_ended.map_err(|error| locate(error, text))? {
        let last_line = text.line_number() - u64::from(text.is_at_line_start());
        check_complete(&runs, size).map_err(|error| match error.kind() {
            ReadErrorKind::CutOff => error.at(last_line),
            _ => error,
        })?;
    }
    let cells = runs.finish().map_err(|error| locate(error, text))?;
    Ok(metadata.finish(Format::Rle, cells))
}

fn locate(error: ReadError, text: &mut Text<'_>) -> ReadError {
    match error.kind() {
        ReadErrorKind::Malformed | ReadErrorKind::TooLarge => error.at(text.line_number()),
        _ => error,
    }
}

fn has_history(rule: &[u8]) -> bool {
    let rule = String::from_utf8_lossy(rule).to_ascii_lowercase();
    !rule.starts_with("map") && (rule.contains("history") || rule.contains("super"))
}

/// Reads up to the `!`, the next header or the end, and says whether it was the `!`.
fn read_data(
    text: &mut Text<'_>,
    dialect: Dialect,
    runs: &mut RunReader,
    metadata: &mut Metadata,
) -> ReadResult<bool> {
    let alphabet = match dialect {
        Dialect::Bare => &BARE,
        Dialect::TwoState => &TWO_STATE,
        Dialect::History => &HISTORY,
    };
    loop {
        let mut ahead = text.peek(1)?;
        let length = ahead.len();
        let outcome = runs.read(&mut ahead, alphabet);
        let (consumed, has_stopped) = (length - ahead.len(), !ahead.is_empty());
        text.consume(consumed);
        outcome?;
        if length > 0 && !has_stopped {
            continue;
        }
        let (byte, next) = match *text.peek(2)? {
            [] => return Ok(false),
            [byte] => (byte, b'\n'),
            [byte, next, ..] => (byte, next),
        };
        // Stands for a cell that the alphabet lacks.
        let mut read_as = |mut cell: &[u8]| runs.read(&mut cell, alphabet);
        match (byte, dialect) {
            (b'$', _) => runs.end_row()?,
            (b'!', _) => {
                text.consume(1);
                return Ok(true);
            }
            _ if [byte, next] == NO_BREAK_SPACE => text.consume(1),
            (_, Dialect::Bare) => return Err(ReadError::unrecognised()),
            (b'#', _) if text.is_at_line_start() => {
                metadata.add_hash_line(text.line()?.text)?;
                continue;
            }
            (b'x', _) if text.is_at_line_start() && Header::starts(&text.peek_line()?) => {
                return Ok(false);
            }
            // A prefix adds a multiple of 24 to the state, which leaves it odd or even.
            (b'p'..=b'y', Dialect::History) if matches!(next, b'A'..=b'X') => {
                read_as(if next % 2 == b'A' % 2 { b"o" } else { b"b" })?;
                text.consume(1);
            }
            (b'F', Dialect::History) => {
                read_as(b"b")?;
                if metadata.warnings.is_empty() {
                    metadata.warnings.push(Warning::Walls);
                }
            }
            (b'p'..=b'y', _) if next != b'A' => read_as(b"o")?,
            (b'p'..=b'y' | b'C'..=b'X', _) => {
                let context = "in the RLE data: it is a cell state that a two-state rule lacks";
                return Err(ReadError::unexpected(&[byte], context));
            }
            _ => return Err(ReadError::unexpected(text.peek(4)?, "in the RLE data")),
        }
        text.consume(1);
    }
}

/// Judges data that has no final `!`.
fn check_complete(runs: &RunReader, size: Option<[u64; 2]>) -> ReadResult<()> {
    let reached = runs.rows_reached();
    match size {
        None if !runs.has_ended_a_row() => Err(ReadError::unrecognised()),
        Some([_, rows]) if reached < rows => Err(ReadError::cut_off(format!(
            "the pattern stops at row {reached} of {rows} and has no final '!'"
        ))),
        _ if runs.is_in_count() => Err(ReadError::cut_off(
            "the pattern stops in a run count and has no final '!'",
        )),
        _ => Ok(()),
    }
}

/// Moves past a pattern without judging it: to its `!`, the next header or the end.
fn skip_data(text: &mut Text<'_>) -> ReadResult<()> {
    while text.skip_to(|bytes| memchr2(b'!', b'\n', bytes))? == Some(b'\n') {
        while text.skip_space()? == Some(b'#') {
            text.skip_to(|bytes| memchr(b'\n', bytes))?;
        }
        if Header::starts(&text.peek_line()?) {
            break;
        }
    }
    Ok(())
}

/// Moves to the next header, past any prose, and returns the `#` lines just before it. A fault in
/// them matters only if that pattern is read.
fn next_preamble(
    text: &mut Text<'_>,
    options: &ReadOptions,
) -> ReadResult<Option<ReadResult<Preamble>>> {
    let fresh = || Ok(Preamble::new(options.metadata()));
    let mut preamble = None;
    while let Some(first) = text.skip_space()? {
        match first {
            b'!' => text.consume(1),
            b'#' => {
                let line = text.line()?;
                let so_far = preamble.unwrap_or_else(fresh);
                preamble = Some(so_far.and_then(|mut so_far| so_far.add(line).map(|()| so_far)));
            }
            b'x' | b'X' if Header::parse(&text.peek_line()?).is_some() => {
                return Ok(Some(preamble.unwrap_or_else(fresh)));
            }
            _ => {
                preamble = None;
                text.skip_to(|bytes| memchr(b'\n', bytes))?;
            }
        }
    }
    Ok(None)
}
