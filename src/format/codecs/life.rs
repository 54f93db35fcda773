//! Life 1.05, with placed blocks of `.` and `*`, and Life 1.06, with an `x y` pair for each cell.

use std::{
    io::{self, Write},
    mem,
};

use super::{
    metadata::{self, Metadata, Note},
    plaintext,
};
use crate::{
    base::{error::Error, geometry::Cell},
    format::{
        Format, Loaded, ReadError, ReadOptions, WriteError,
        error::ReadResult,
        input::{
            limits::Sink,
            text::{self, Line, Text},
        },
        paste::drawn_rows,
        runs::live_runs::LiveCells,
    },
    pattern::{Block, Blocks, BlocksBuilder, Pattern},
    rule::Rule,
};

/// Whether a `#` line gives the place or the rule of some rows, as only Life 1.05's do.
pub(crate) fn is_105_line(line: &[u8]) -> bool {
    match line {
        [b'#', b'P' | b'p', place @ ..] => {
            text::words(place)
                .next()
                .is_none_or(|x| text::number::<i128>(x).is_some())
                || pair(place).is_some()
        }
        [b'#', b'R' | b'r', b' ', ..] => true,
        _ => false,
    }
}

pub(crate) fn read_105(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut metadata = Metadata::new(options);
    let mut cells = BlocksBuilder::within(options.memory);
    let (mut corner, mut row) = (Cell::default(), 0);
    text.for_each_line(|line| {
        match line.text {
            // Golly's own collection has blocks without a place; they carry on where the last one ended.
            [b'#', b'P', place @ ..] if place.trim_ascii().is_empty() => {}
            [b'#', b'P', place @ ..] => (corner, row) = (expect_pair(place)?, 0),
            [b'#', b'p', place @ ..] if is_105_line(line.text) => {
                (corner, row) = (expect_pair(place)?, 0)
            }
            [b'#', ..] => read_hash_line(line, &mut metadata)?,
            // Some programs list cells under this first line too. As in Golly, `#P` does not move them.
            [b'0'..=b'9' | b'-' | b'+', ..] => cells.add_cell(expect_pair(line.text)?)?,
            _ => {
                let states = line.text.trim_ascii_end();
                if let Some(at) = states.iter().position(|state| !b".*".contains(state)) {
                    let context = "in a Life 1.05 row, which holds only '.' and '*'";
                    return Err(ReadError::unexpected(&states[at..], context));
                }
                for column in memchr::memchr_iter(b'*', states) {
                    let cell = corner.offset(column as i64, row);
                    cells.add_cell(cell.ok_or(Error::CoordinateRange)?)?;
                }
                row += 1;
            }
        }
        Ok(())
    })?;
    metadata.finish(Format::Life105, cells.finish())
}

pub(crate) fn read_106(
    text: &mut Text<'_>,
    is_y_first: bool,
    options: &ReadOptions,
) -> ReadResult<Loaded> {
    let mut metadata = Metadata::new(options);
    let mut cells = BlocksBuilder::within(options.memory);
    text.for_each_line(|line| match line.text {
        [b'#', ..] => read_hash_line(line, &mut metadata),
        _ if drawn_rows::is_blank(line.text) => Ok(()),
        _ => {
            let cell = expect_pair(line.text)?;
            Ok(cells.add_cell(if is_y_first {
                Cell::new(cell.y, cell.x)
            } else {
                cell
            })?)
        }
    })?;
    metadata.finish(Format::Life106, cells.finish())
}

fn read_hash_line(line: Line<'_>, metadata: &mut Metadata) -> ReadResult<()> {
    let (number, line) = (Some(line.number), line.text);
    match line {
        _ if text::starts_like(line, b"#Life1.0") => Ok(()),
        // In Xlife it says that the coordinates are relative.
        [_, b'R' | b'r', rest @ ..] if rest.trim_ascii().is_empty() => Ok(()),
        [_, b'r', b' ', rule @ ..] => metadata.set_rule(rule, number),
        [_, b'N' | b'n', rest @ ..] if rest.trim_ascii().is_empty() => {
            metadata.set_rule(b"B3/S23", number)
        }
        [_, b'R', rule @ ..] => metadata.set_rule(rule, number),
        [_, b'D', comment @ ..] => metadata.add_titled(comment, b" "),
        _ => metadata.add_hash_line(line),
    }
}

/// `3 -4`, `3,-4`, `(3, -4)`, or as a spreadsheet saves them: `"3","-4"` or `3.0,-4.0`.
pub(crate) fn pair(text: &[u8]) -> Option<Cell> {
    let is_separator = |byte: &u8| byte.is_ascii_whitespace() || b",;()\"\xc2\xa0".contains(byte);
    let words = text.split(is_separator).filter(|word| !word.is_empty());
    let mut numbers = words.map(|word| {
        text::number(word).or_else(|| {
            let is_exact = |value: &f64| value.fract() == 0.0 && value.abs() < 2f64.powi(53);
            text::number(word)
                .filter(is_exact)
                .map(|value| value as i64)
        })
    });
    match [numbers.next(), numbers.next(), numbers.next()] {
        [Some(x), Some(y), None] => Some(Cell::new(x?, y?)),
        _ => None,
    }
}

fn expect_pair(text: &[u8]) -> ReadResult<Cell> {
    let expected = "two integers, x and y, of at most 64 bits";
    pair(text).ok_or_else(|| ReadError::expected(expected, text.trim_ascii()))
}

pub(crate) fn write_105(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let cells = LiveCells::placed(pattern)?;
    writeln!(to, "#Life 1.05")?;
    for (note, text) in metadata::note_lines(pattern) {
        let marker = match note {
            Note::Name => "#D Name:",
            Note::Author => "#D Author:",
            Note::Comment if metadata::looks_titled(&text) => "#C",
            Note::Comment => "#D",
        };
        writeln!(to, "{marker} {text}")?;
    }
    match pattern.rule() {
        rule if *rule == Rule::LIFE => writeln!(to, "#N")?,
        rule => writeln!(to, "#R {}", survival_first(rule))?,
    }
    let mut row = Vec::<Block>::new();
    cells.for_each_cell(|cell| {
        let block = Block::of(cell);
        match row.last_mut() {
            Some(last) if (last.x, last.y) == (block.x, block.y) => last.bits |= block.bits,
            Some(last) if last.y != block.y => {
                write_parts(mem::replace(&mut row, vec![block]), to)?
            }
            _ => row.push(block),
        }
        io::Result::Ok(())
    })?;
    Ok(write_parts(row, to)?)
}

/// Writes a row of blocks. The format allows 80 characters a line, so a part is at most 64 wide.
fn write_parts(row: Vec<Block>, to: &mut Sink<'_>) -> io::Result<()> {
    for part in Blocks::new(row)
        .as_slice()
        .chunk_by(|a, b| a.x >> 3 == b.x >> 3)
    {
        let part = Blocks::new(part.to_vec());
        if let Some(extent) = part.extent() {
            writeln!(to, "#P {} {}", extent.left, extent.top)?;
            LiveCells::within(&part.into(), extent)
                .for_each_run(|run| plaintext::write_run(run, b'*', to))?;
            writeln!(to)?;
        }
    }
    Ok(())
}

/// `23/36`, which is all that the format's own programs read, for a rule that can be spelled so.
fn survival_first(rule: &Rule) -> String {
    let canonical = rule.to_string();
    let is_list = |list: &str| list.bytes().all(|byte| byte.is_ascii_digit());
    match canonical
        .strip_prefix('B')
        .and_then(|rest| rest.split_once("/S"))
    {
        Some((birth, survival)) if is_list(birth) && is_list(survival) => {
            format!("{survival}/{birth}")
        }
        _ => canonical,
    }
}

pub(crate) fn write_106(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let cells = LiveCells::listed(pattern)?;
    writeln!(to, "#Life 1.06")?;
    Ok(cells.for_each_cell(|Cell { x, y }| writeln!(to, "{x} {y}"))?)
}
