//! Life 1.05, with placed blocks of `.` and `*`, and Life 1.06, with an `x y` pair for each cell.

use std::io::Write;

use super::{
    Format, Loaded, ReadError, WriteError,
    error::ReadResult,
    limits::Sink,
    live_runs::for_each_run,
    live_runs::{check_listable, placed_blocks},
    metadata::{self, Metadata, Note},
    plaintext,
    text::{self, Text},
};
use crate::{
    error::Error,
    geometry::Cell,
    pattern::{Blocks, BlocksBuilder, Pattern},
    rule::Rule,
};

pub(super) fn read_105(text: &mut Text<'_>, mut metadata: Metadata) -> ReadResult<Loaded> {
    let mut cells = BlocksBuilder::default();
    let (mut corner, mut row) = (Cell::default(), 0);
    text.line()?;
    text.for_each_line(|line| {
        match line.text {
            // Golly's own collection has blocks without a place; they carry on where the last one ended.
            [b'#', b'P', place @ ..] if place.trim_ascii().is_empty() => {}
            [b'#', b'P', place @ ..] => (corner, row) = (pair(place)?, 0),
            [b'#', ..] => read_hash_line(line.text, &mut metadata)?,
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
    Ok(metadata.finish(Format::Life105, cells.finish()))
}

pub(super) fn read_106(text: &mut Text<'_>, mut metadata: Metadata) -> ReadResult<Loaded> {
    let mut cells = BlocksBuilder::default();
    text.line()?;
    text.for_each_line(|line| match line.text {
        [b'#', ..] => read_hash_line(line.text, &mut metadata),
        _ => Ok(cells.add_cell(pair(line.text)?)?),
    })?;
    Ok(metadata.finish(Format::Life106, cells.finish()))
}

fn read_hash_line(line: &[u8], metadata: &mut Metadata) -> ReadResult<()> {
    match line {
        [_, b'N', rest @ ..] if rest.trim_ascii().is_empty() => {
            metadata.rule = Rule::LIFE;
            Ok(())
        }
        [_, b'R', rule @ ..] => metadata.set_rule(rule),
        [_, b'D', comment @ ..] => metadata.add_titled(comment, b" "),
        _ => metadata.add_hash_line(line),
    }
}

fn pair(text: &[u8]) -> ReadResult<Cell> {
    let mut numbers = text::words(text).map(text::number);
    match [numbers.next(), numbers.next(), numbers.next()] {
        [Some(Some(x)), Some(Some(y)), None] => Ok(Cell::new(x, y)),
        _ => Err(ReadError::expected(
            "two integers, x and y, of at most 64 bits",
            text.trim_ascii(),
        )),
    }
}

pub(super) fn write_105(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let blocks = placed_blocks(pattern)?;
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
    // The format allows 80 characters a line, so each part is at most 64 cells wide.
    let parts = blocks
        .as_slice()
        .chunk_by(|a, b| (a.y, a.x >> 3) == (b.y, b.x >> 3));
    for part in parts.map(|part| Blocks::new(part.to_vec())) {
        if let Some(extent) = part.extent() {
            writeln!(to, "#P {} {}", extent.left, extent.top)?;
            for_each_run(&part, |run| plaintext::write_run(run, b'*', to))?;
            writeln!(to)?;
        }
    }
    Ok(())
}

/// `23/36`, which is all that the format's own programs read, for a rule that can be spelled so.
fn survival_first(rule: &Rule) -> String {
    let canonical = rule.to_string();
    let is_list = |list: &str| list.bytes().all(|byte| byte.is_ascii_digit());
    match canonical[1..].split_once("/S") {
        Some((birth, survival)) if is_list(birth) && is_list(survival) => {
            format!("{survival}/{birth}")
        }
        _ => canonical,
    }
}

pub(super) fn write_106(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    check_listable(pattern)?;
    let blocks = placed_blocks(pattern)?;
    writeln!(to, "#Life 1.06")?;
    Ok(blocks
        .cells()
        .try_for_each(|Cell { x, y }| writeln!(to, "{x} {y}"))?)
}
