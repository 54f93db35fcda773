//! Reads an RLE pattern.

use memchr::{memchr, memrchr};

use super::{
    header::{Header, is_word, starts_header},
    parallel,
    preamble::{self, Preamble},
};
use crate::{
    format::{
        ReadError, ReadErrorKind, ReadOptions,
        codecs::metadata::Metadata,
        error::ReadResult,
        input::text::{LINE_START, NO_BREAK_SPACE, Text},
        runs::{
            parallel::Workers,
            reader::{Letters, RunReader, StateReader},
            triplet::Alphabet,
        },
    },
    pattern::States,
};

/// Less text than this is read before threads could start.
const ONE_THREAD_BYTES: u64 = 1 << 19;

/// Without a header nothing else marks the text as a pattern, so less is allowed.
static BARE: Alphabet = Alphabet::new(b"bB", b"oO").counted();
static TWO_STATE: Alphabet = Alphabet::new(b"b.B", b"oAO").counted();
/// States 0 and 1. Any other stops it, and so is noticed.
static UNMARKED: Alphabet = Alphabet::new(b"b.", b"oA").counted();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Bare,
    TwoState,
    /// Under a rule with more states, so far with none above 1.
    Unmarked,
}

/// Why the reading of data stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stop {
    AtFinalMark,
    /// At the next header or the end.
    Unended,
    /// At a cell that a two-state reader cannot take.
    AtState,
}

/// Reads as far as the final `!`. The caller finishes the pattern, since its rule may stand below it.
pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<(Metadata, States)> {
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
        metadata
            .set_rule(rule, Some(*line))
            .map_err(|error| error.at(*line))?;
    }
    let dialect = match size {
        None => Dialect::Bare,
        Some(_) if metadata.rule.is_history() || metadata.rule.may_have_states() => {
            Dialect::Unmarked
        }
        Some(_) if metadata.rule.may_follow() => Dialect::Unmarked,
        Some(_) => Dialect::TwoState,
    };
    let corner = position
        .unwrap_or_else(|| preamble::default_corner(metadata.rule.own(), size.unwrap_or_default()));

    let mut runs = RunReader::new(corner, options)?;
    let mut workers = Workers::new(text, ONE_THREAD_BYTES, options);
    let stop = read_data(text, dialect, &mut runs, &mut metadata, &mut workers);
    let mut stop = stop.map_err(|error| locate(error, text))?;
    let mut runs = StateReader::new(runs, options);
    if stop == Stop::AtState {
        stop = read_states(text, &mut runs, &mut metadata).map_err(|error| locate(error, text))?;
    }
    if stop == Stop::Unended {
        let last_line = text.line_number() - u64::from(text.is_at_line_start());
        check_complete(&runs.occupied, size).map_err(|error| match error.kind() {
            ReadErrorKind::CutOff => error.at(last_line),
            _ => error,
        })?;
    }
    let cells = runs.finish().map_err(|error| locate(error, text))?;
    Ok((metadata, cells))
}

fn locate(error: ReadError, text: &mut Text<'_>) -> ReadError {
    match error.kind() {
        ReadErrorKind::Malformed | ReadErrorKind::TooLarge => error.at(text.line_number()),
        _ => error,
    }
}

/// Reads cells in states 0 and 1.
fn read_data(
    text: &mut Text<'_>,
    dialect: Dialect,
    runs: &mut RunReader,
    metadata: &mut Metadata,
    workers: &mut Workers,
) -> ReadResult<Stop> {
    loop {
        let alphabet = match dialect {
            Dialect::Bare => &BARE,
            Dialect::TwoState => &TWO_STATE,
            Dialect::Unmarked => &UNMARKED,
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
            [] => return Ok(Stop::Unended),
            [byte] => (byte, b'\n'),
            [byte, next, ..] => (byte, next),
        };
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
            (_, Dialect::Bare) if byte != b'!' && [byte, next] != NO_BREAK_SPACE => {
                return Err(ReadError::unrecognised());
            }
            (b'B'..=b'X' | b'p'..=b'z', Dialect::Unmarked) => return Ok(Stop::AtState),
            (b'p'..=b'z', _) if next != b'A' && !is_at_next_header(text)? => {
                refuse_a_word(text)?;
                runs.read(&mut &b"o"[..], alphabet)?;
                text.consume(1);
            }
            (b'p'..=b'y' | b'C'..=b'X', _) if !is_at_next_header(text)? => {
                let context = "in the RLE data: it is a cell state that a two-state rule lacks";
                return Err(ReadError::unexpected(&[byte], context));
            }
            _ => {
                if let Some(stop) = read_other(text, metadata)? {
                    return Ok(stop);
                }
            }
        }
    }
}

/// Reads cells in any state.
fn read_states(
    text: &mut Text<'_>,
    runs: &mut StateReader,
    metadata: &mut Metadata,
) -> ReadResult<Stop> {
    loop {
        // `X` is a state too.
        if is_at_next_header(text)? {
            return Ok(Stop::Unended);
        }
        let mut ahead = text.peek(2)?;
        if let Some(header) = memchr(b'=', ahead).and_then(|at| memrchr(b'\n', &ahead[..at])) {
            ahead = &ahead[..=header];
        }
        let length = ahead.len();
        let outcome = runs.read(&mut ahead, Letters::Rle);
        let consumed = length - ahead.len();
        text.consume(consumed);
        let new_state = match (outcome?, text.peek(1)?.first()) {
            (state, _) if consumed > 0 => state,
            (_, None) => return Ok(Stop::Unended),
            // A line may be wrapped after a prefix. Without its letter, a prefix is a live cell.
            (_, Some(&prefix @ b'p'..=b'z')) => {
                refuse_a_word(text)?;
                text.consume(1);
                let next = text.skip_space()?;
                match next.filter(|next| matches!(next, b'A'..=b'X') && prefix != b'z') {
                    Some(letter) => {
                        text.consume(1);
                        runs.read(&mut &[prefix, letter][..], Letters::Rle)?
                    }
                    None => runs.read(&mut &b"o"[..], Letters::Rle)?,
                }
            }
            _ => match read_other(text, metadata)? {
                Some(stop) => return Ok(stop),
                None => None,
            },
        };
        if let Some(state) = new_state {
            metadata.rule.note_state(state, Some(text.line_number()));
        }
    }
}

/// `p` to `z` are live cells, so a remark such as `top row` would add to the pattern. A last line that
/// is drawn in one of them, or in `x` and `y`, is no word.
fn refuse_a_word(text: &mut Text<'_>) -> ReadResult<()> {
    let is_drawn = |word: &[u8]| {
        let is_made_of = |live: &[u8]| {
            word.iter()
                .all(|it| b"b!".contains(it) || live.contains(it))
        };
        word.ends_with(b"!") && (is_made_of(b"oxyz") || word.iter().any(|&it| is_made_of(&[it])))
    };
    match text.word()?.filter(|word| is_word(word) && !is_drawn(word)) {
        Some(word) => Err(ReadError::expected(
            "RLE data, and no words before the final '!'",
            word,
        )),
        None => Ok(()),
    }
}

fn is_at_next_header(text: &mut Text<'_>) -> ReadResult<bool> {
    Ok(matches!(text.peek(1)?, [b'x' | b'X', ..])
        && text.is_at_line_start()
        && starts_header(&text.peek_line()?))
}

/// Takes what stands among the data and is no cell.
fn read_other(text: &mut Text<'_>, metadata: &mut Metadata) -> ReadResult<Option<Stop>> {
    let starts_line = text.is_at_line_start();
    match *text.peek(2)? {
        [b'!', ..] => {
            text.consume(1);
            return Ok(Some(Stop::AtFinalMark));
        }
        [first, second, ..] if [first, second] == NO_BREAK_SPACE => text.consume(2),
        [b'#', ..] if starts_line => metadata.add_hash_line(text.line()?.text)?,
        [b'>', ..] if starts_line => {
            text.skip_to(|bytes| bytes.iter().position(|byte| !b"> ".contains(byte)))?;
        }
        _ => {
            return match is_at_next_header(text)? {
                true => Ok(Some(Stop::Unended)),
                false => Err(ReadError::unexpected(text.peek(4)?, "in the RLE data")),
            };
        }
    }
    Ok(None)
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
