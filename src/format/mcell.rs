//! MCell's format, for its Life game. It is only read.

use num_bigint::BigInt;
use num_integer::Integer;

use super::{
    Format, Loaded, ReadError, ReadErrorKind, ReadOptions,
    error::ReadResult,
    metadata::{Metadata, Note},
    run_reader::RunReader,
    text::{self, Text},
    triplet::Alphabet,
};
use crate::{pattern::Pattern, quote::quoted, rule::Rule};

/// Every state but 0 is live, so the prefixes of the higher ones say nothing.
static STATES: Alphabet = Alphabet::new(b".", b"ABCDEFGHIJKLMNOPQRSTUVWX")
    .counted()
    .ignoring(b"abcdefghij");

pub(super) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut metadata = Metadata::new(options);
    let mut runs = RunReader::new(Default::default(), options)?;
    let (mut board, mut wraps) = (None, false);
    let mut has_rule = false;
    text.for_each_line(|line| {
        let plain = text::with_plain_spaces(line.text);
        let key = text::words(&plain).next().unwrap_or_default();
        let rest = &plain[key.len()..];
        let value = rest.trim_ascii();
        match &key.to_ascii_uppercase()[..] {
            b"#GAME" => check_game(value)?,
            b"#RULE" | b"#GOLLY" if !has_rule => {
                metadata.set_rule(value)?;
                has_rule = true;
            }
            b"#BOARD" => board = Some((board_size(value)?, line.number)),
            b"#WRAP" => wraps = value == b"1",
            b"#D" => metadata.add(Note::Comment, rest)?,
            b"#L" => read_data(value, &mut runs)?,
            [b'#', ..] => {}
            _ => {
                return Err(ReadError::expected(
                    "a line that starts with '#'",
                    line.text,
                ));
            }
        }
        Ok(())
    })?;
    if runs.is_in_count() {
        return Err(ReadError::cut_off("the pattern stops in a run count"));
    }
    let mut loaded = metadata.finish(Format::MCell, runs.finish()?);
    if let Some((size, line)) = board {
        loaded.pattern = on_board(loaded.pattern, size, wraps).map_err(|error| error.at(line))?;
    }
    Ok(loaded)
}

fn check_game(game: &[u8]) -> ReadResult<()> {
    if game.eq_ignore_ascii_case(b"Life") {
        return Ok(());
    }
    let message = format!("unsupported MCell game {}: only Life is read", quoted(game));
    Err(ReadError::new(ReadErrorKind::Rule, message))
}

fn board_size(text: &[u8]) -> ReadResult<[u64; 2]> {
    let mut sides = text
        .split(|&byte| byte.eq_ignore_ascii_case(&b'x'))
        .map(|side| text::number(side.trim_ascii()));
    match [sides.next(), sides.next(), sides.next()] {
        [Some(Some(width)), Some(Some(height)), None] => Ok([width, height]),
        _ => Err(ReadError::expected("a board size such as 100x80", text)),
    }
}

fn read_data(mut data: &[u8], runs: &mut RunReader) -> ReadResult<()> {
    loop {
        runs.read(&mut data, &STATES)?;
        match data {
            [] => return Ok(()),
            [b'$', rest @ ..] => data = rest,
            _ => return Err(ReadError::unexpected(data, "in the MCell data")),
        }
        runs.end_row()?;
    }
}

/// Gives the pattern the board as its grid, and centres it there, less any blank rows and columns
/// that lead it.
fn on_board(pattern: Pattern, [width, height]: [u64; 2], wraps: bool) -> ReadResult<Pattern> {
    let surface = if wraps { 'T' } else { 'P' };
    let rule: Rule = match pattern.rule() {
        // As in Golly, a grid that the rule names wins.
        rule if rule.is_bounded() => rule.clone(),
        rule => format!("{rule}:{surface}{width},{height}").parse()?,
    };
    let pattern = pattern.with_rule(rule);
    let Some(bounds) = pattern.bounds() else {
        return Ok(pattern);
    };
    let shift = |side: u64, length| {
        let spare: BigInt = BigInt::from(side) + 1 - BigInt::from(length);
        spare.div_floor(&2.into()) - side / 2
    };
    Ok(pattern.shifted(shift(width, bounds.width), shift(height, bounds.height)))
}
