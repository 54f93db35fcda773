//! Plaintext: `!` comments, and rows of `.` and `O`. Any other grid of cells is read here too.

use std::io::{self, Write};

use super::metadata::{self, Metadata, Note};
use crate::{
    base::error::Error,
    format::{
        Format, Loaded, ReadError, ReadErrorKind, ReadOptions, WriteError,
        error::ReadResult,
        input::{
            limits::{MAX_FILE_BYTES, MAX_LINE_BYTES, Sink},
            text::{self, Text},
        },
        paste::drawn_rows::{self, Style},
        runs::{
            live_runs::{LiveCells, Run},
            reader::{RunReader, StateReader},
            triplet::Alphabet,
        },
    },
    pattern::Pattern,
};

static CELLS: Alphabet = Alphabet::new(drawn_rows::DEAD, drawn_rows::LIVE);

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut metadata = Metadata::new(options);
    let mut runs = StateReader::new(RunReader::new(Default::default(), options)?, options);
    let (mut rows, mut is_declared) = (None, false);
    // Blank lines are counted without being visited.
    let (mut next_line, mut blank_lines) = (text.line_number(), 0);
    while text.skip_blank_lines()? {
        let number = text.line_number();
        blank_lines += number - next_line;
        next_line = number + 1;
        if rows.is_none() && !drawn_rows::is_comment(&text.peek_line()?) {
            rows =
                Some(RowReader::new(text, is_declared, options).map_err(|error| error.at(number))?);
        }
        let line = text.line()?.text;
        let plain = text::with_plain_spaces(line);
        let indent = plain.len() - plain.trim_ascii_start().len();
        // An empty line under a `#` heading only sets it off, but under a `!` comment it is a row.
        let is_heading = rows.is_none() && line[indent..].starts_with(b"#");
        is_declared |= line[indent..].starts_with(b"!");
        let outcome = match (&mut rows, &line[indent..]) {
            (_, [b'!', comment @ ..]) => metadata.add_titled(comment, b""),
            (Some(rows), _) if !drawn_rows::is_comment(&plain) => {
                rows.read(&plain, std::mem::take(&mut blank_lines), &mut runs)
            }
            (_, comment) => metadata.add_hash_line(comment),
        };
        outcome.map_err(|error| error.at(number))?;
        if is_heading {
            text.skip_blank_lines()?;
            (next_line, blank_lines) = (text.line_number(), 0);
        }
    }
    metadata.finish(Format::Plaintext, runs.finish()?)
}

struct RowReader {
    style: Style,
    /// The first row's, which every row of a drawing must have.
    indent: Option<usize>,
}

impl RowReader {
    fn new(text: &mut Text<'_>, is_declared: bool, options: &ReadOptions) -> ReadResult<Self> {
        let sample = text.sample()?;
        let rows: Vec<_> = sample
            .lines()
            .filter(|line| !drawn_rows::is_comment(line))
            .collect();
        // A stray line must not decide how the sound ones are read.
        let sound = rows
            .iter()
            .copied()
            .filter(|row| drawn_rows::resembles_row(row) || drawn_rows::is_blank(row));
        let style = Style::under(options)
            .of(&sound.collect::<Vec<_>>())
            .map_err(|reason| {
                ReadError::new(
                    ReadErrorKind::Ambiguous,
                    format!("ambiguous grid: {reason}"),
                )
            })?;
        // The last line of a sample may be cut short.
        let lines = sample.bytes.split_inclusive(|&byte| byte == b'\n');
        let lines: Vec<_> = lines
            .filter(|line| {
                !drawn_rows::is_comment(line) && (line.ends_with(b"\n") || !sample.is_cut)
            })
            .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
            .collect();
        Ok(Self {
            style: style.spaced_as(&lines, is_declared),
            indent: None,
        })
    }

    fn read(&mut self, line: &[u8], blank_lines: u64, runs: &mut StateReader) -> ReadResult<()> {
        let style = self.style;
        if style.is_blank(line) && !style.has_blank_rows() {
            return Ok(());
        }
        let mut row = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        let empty_rows = if style.has_blank_rows() {
            blank_lines
        } else {
            0
        };
        runs.move_down(empty_rows + u64::from(self.indent.is_some()))?;
        if *self.indent.get_or_insert(indent) != indent && !style.is_separated() {
            let context = "at the start of a row: all rows must be indented alike";
            return Err(ReadError::unexpected(b" ", context));
        }
        let is_plain = !style.is_separated()
            && style.extra_states == 0
            && row.first().zip(row.last()).is_some_and(|(first, last)| {
                CELLS.single(*first).is_some() && !b",;".contains(last)
            })
            && !drawn_rows::is_one_number(row);
        if !is_plain {
            return style
                .fields(line)
                .try_for_each(|field| match style.state(field) {
                    Some(state) => runs.push(state),
                    None => Err(style.not_a_cell(field)),
                });
        }
        runs.occupied.read(&mut row, &CELLS)?;
        match row {
            [] => Ok(()),
            [b'2'..=b'9', ..] => Err(style.not_a_cell(&row[..1])),
            _ => Err(ReadError::unexpected(
                row,
                "in a row of cells, which holds '.' or 0 for dead, and O, *, X, # or 1 for live",
            )),
        }
    }
}

pub(crate) fn write(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let cells = LiveCells::shape(pattern, pattern.bounds().as_ref())?;
    let (mut file, mut line) = (0, 0);
    cells.for_each_run(|run| {
        let cells = u128::from(run.gap) + u128::from(run.length);
        line = cells + if run.down == 0 { line } else { 0 };
        file += cells + 2 * u128::from(run.down);
        if line > MAX_LINE_BYTES as u128 || file > MAX_FILE_BYTES.into() {
            return Err(Error::too_large(
                "as plaintext it would pass the limits of 64 MiB a row and 1 GiB in all; RLE and macrocell hold more",
            ));
        }
        Ok(())
    })?;

    for (note, text) in metadata::note_lines(pattern) {
        let marker = match note {
            Note::Name => "!Name: ",
            Note::Author => "!Author: ",
            Note::Comment if text.starts_with(' ') || metadata::looks_titled(&text) => "! ",
            Note::Comment => "!",
        };
        writeln!(to, "{marker}{text}")?;
    }
    if pattern.is_empty() {
        to.write_all(b".")?;
    }
    cells.for_each_run(|run| write_run(run, b'O', to))?;
    Ok(writeln!(to)?)
}

/// An empty row is written as one dead cell, since some programs skip blank lines.
pub(crate) fn write_run(run: Run, live: u8, to: &mut Sink<'_>) -> io::Result<()> {
    for _ in 1..run.down {
        to.write_all(b"\n.")?;
    }
    for (byte, count) in [
        (b'\n', run.down.min(1)),
        (b'.', run.gap),
        (live, run.length),
    ] {
        let mut left = count;
        while left > 0 {
            let part = left.min(64);
            to.write_all(&[byte; 64][..part as usize])?;
            left -= part;
        }
    }
    Ok(())
}
