//! Reads one of the patterns in an RLE file.

use memchr::{memchr, memchr2};

use super::{
    header::{self, Header, starts_header},
    parallel,
    preamble::{self, Preamble},
};
use crate::format::{
    Format, Loaded, ReadError, ReadErrorKind, ReadOptions, Warning,
    error::ReadResult,
    markup,
    metadata::Metadata,
    parallel::Workers,
    run_reader::RunReader,
    text::{self, LINE_START, NO_BREAK_SPACE, Text},
    triplet::Alphabet,
};

/// Less text than this is read before threads could start.
const ONE_THREAD_BYTES: u64 = 1 << 19;

/// Without a header nothing else marks the text as a pattern, so less is allowed.
static BARE: Alphabet = Alphabet::new(b"bB", b"oO").counted();
static TWO_STATE: Alphabet = Alphabet::new(b"b.B", b"oAO").counted();
/// History without markings. Any other state stops it, and so is noticed.
static UNMARKED: Alphabet = Alphabet::new(b"b.", b"oA").counted();
/// Odd states are live. `F` is left out so that it is noticed.
static HISTORY: Alphabet = Alphabet::new(b"b.BDHJLNPRTVX", b"oACEGIKMOQSUW").counted();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Bare,
    TwoState,
    /// History or Super, so far with no state above 1.
    Unmarked,
    History,
}

pub(in crate::format) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut preamble = Preamble::new(Metadata::new(options));
    while let Some(first @ (b'#' | b'!')) = text.skip_space()? {
        // A `!` alone is an empty pattern, and with more on its line it is a comment.
        if first == b'!' && text.peek(2)?.get(1).is_none_or(|&next| next == b'\n') {
            break;
        }
        let line = text.line()?;
        match line.text.strip_prefix(b"!") {
            Some(comment) => preamble.metadata.add_titled(comment, b"")?,
            None => preamble.add(line)?,
        }
    }
    let index = options.index.unwrap_or(1);
    let mut has_prose = false;
    for seen in 1..index {
        skip_data(text)?;
        let next = next_preamble(text, options, &mut has_prose)?;
        preamble = next.ok_or_else(|| ReadError::no_such_pattern(index, seen))??;
    }
    let mut loaded = read_pattern(text, preamble, options)?;

    // Reading to the end also checks a gzip stream's length and sum.
    let mut count = index;
    while next_preamble(text, options, &mut has_prose)?.is_some() {
        skip_data(text)?;
        count += 1;
    }
    if has_prose {
        loaded.omissions.push(Warning::TextAround);
    }
    if count > 1 && options.index.is_none() {
        loaded.warnings.push(Warning::MorePatterns { count });
    }
    Ok(loaded)
}

fn read_pattern(
    text: &mut Text<'_>,
    preamble: Preamble,
    options: &ReadOptions,
) -> ReadResult<Loaded> {
    let Preamble {
        mut metadata,
        position,
        mut rule,
    } = preamble;
    let line_number = text.line_number();
    let line = &text.peek_line()?;
    let mut size = None;
    if starts_header(line) {
        let header =
            Header::parse(line, line.len() == LINE_START).map_err(|error| error.at(line_number))?;
        size = Some(header.size);
        rule = header.rule.map(|rule| (rule.into(), line_number)).or(rule);
        text.consume(header.length);
    }
    if let Some((rule, line)) = &rule {
        metadata.set_rule(rule).map_err(|error| error.at(*line))?;
    }
    let dialect = match rule {
        _ if size.is_none() => Dialect::Bare,
        Some((rule, _)) if has_history(&rule) => Dialect::Unmarked,
        _ => Dialect::TwoState,
    };
    let corner = position
        .unwrap_or_else(|| preamble::default_corner(&metadata.rule, size.unwrap_or_default()));

    let mut runs = RunReader::new(corner, options)?;
    let mut workers = Workers::new(text, ONE_THREAD_BYTES, options);
    let is_ended = read_data(text, dialect, &mut runs, &mut metadata, &mut workers);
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
    mut dialect: Dialect,
    runs: &mut RunReader,
    metadata: &mut Metadata,
    workers: &mut Workers,
) -> ReadResult<bool> {
    loop {
        let alphabet = match dialect {
            Dialect::Bare => &BARE,
            Dialect::TwoState => &TWO_STATE,
            Dialect::Unmarked => &UNMARKED,
            Dialect::History => &HISTORY,
        };
        // Threads can take over only at a `$`.
        let stops_at_rows = workers.are_due(text);
        let mut ahead = text.peek(1)?;
        let length = ahead.len();
        let outcome = match stops_at_rows {
            true => runs.read(&mut ahead, alphabet),
            false => runs.read_rows(&mut ahead, alphabet),
        };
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
            (b'$', _) => {
                runs.end_row()?;
                text.consume(1);
                if let Some(pool) = workers.pool(text)
                    && let Some(start) = runs.row_start()
                {
                    parallel::read(text, start, runs, alphabet, pool)?;
                    workers.stand_back(text);
                }
                continue;
            }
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
            (b'>', _) if text.is_at_line_start() => {
                text.skip_to(|bytes| bytes.iter().position(|byte| !b"> ".contains(byte)))?;
                continue;
            }
            (b'x' | b'X', _) if text.is_at_line_start() && starts_header(&text.peek_line()?) => {
                return Ok(false);
            }
            (b'B'..=b'X' | b'p'..=b'y', Dialect::Unmarked)
                if byte <= b'X' || next.is_ascii_uppercase() =>
            {
                metadata.omissions.push(Warning::Markings);
                dialect = Dialect::History;
                continue;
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
            (b'p'..=b'z', _) if next != b'A' => read_as(b"o")?,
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
        if starts_header(&text.peek_line()?) {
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
    has_prose: &mut bool,
) -> ReadResult<Option<ReadResult<Preamble>>> {
    let fresh = || Ok(Preamble::new(Metadata::new(options)));
    let mut preamble = None;
    while let Some(first) = text.skip_space()? {
        if first == b'#' {
            let line = text.line()?;
            let so_far = preamble.unwrap_or_else(fresh);
            preamble = Some(so_far.and_then(|mut so_far| so_far.add(line).map(|()| so_far)));
            continue;
        }
        // Old editors end a file with Ctrl-Z.
        if matches!(first, b'!' | b'>' | 0x1a) {
            text.consume(1);
            continue;
        }
        let line = text.peek_line()?;
        if let Some((_, length)) = markup::tag(&line) {
            text.consume(length);
            continue;
        }
        let is_mark =
            |&at: &usize| header::has_sizes_at(&line, at) || markup::tag(&line[at..]).is_some();
        match (0..line.len()).find(is_mark) {
            Some(0) if is_at_header(text)? => return Ok(Some(preamble.unwrap_or_else(fresh))),
            Some(at) => text.consume(at.max(1)),
            None => text.consume(line.len()),
        }
        (preamble, *has_prose) = (None, true);
    }
    *has_prose |= preamble.is_some();
    Ok(None)
}

fn is_at_header(text: &mut Text<'_>) -> ReadResult<bool> {
    const ENOUGH: usize = 256;
    let ahead = text.peek(ENOUGH)?;
    let ahead = text::with_plain_spaces(&ahead[..ahead.len().min(ENOUGH)]);
    let lines: Vec<_> = ahead
        .split(|&byte| byte == b'\n')
        .map(markup::bare)
        .collect();
    Ok(header::is_header(&lines))
}
