//! Plaintext: `!` comments, and rows of `.` and `O`.

use std::io::{self, Write};

use super::{
    Format, Loaded, ReadError, WriteError,
    error::ReadResult,
    limits::Sink,
    limits::{MAX_FILE_BYTES, MAX_LINE_BYTES},
    live_runs::shape,
    live_runs::{Run, for_each_run},
    metadata::{self, Metadata, Note},
    run_reader::RunReader,
    text::Text,
    triplet::Alphabet,
};
use crate::{error::Error, pattern::Pattern};

static CELLS: Alphabet = Alphabet::new(b".", b"O*");

pub(super) fn is_row(line: &[u8]) -> bool {
    let mut cells = line.trim_ascii_end().iter();
    cells.all(|cell| b".O*".contains(cell))
}

pub(super) fn read(text: &mut Text<'_>, mut metadata: Metadata) -> ReadResult<Loaded> {
    let mut runs = RunReader::new(Default::default())?;
    // Every line but a comment is a row, so blank ones can be counted without being visited.
    let mut current_row = text.line_number();
    while text.skip_space()?.is_some() {
        let is_indented = text.is_indented();
        let line = text.line()?;
        let mut read_line = || {
            if let Some(comment) = line.text.strip_prefix(b"!") {
                current_row += 1;
                return metadata.add_titled(comment, b"");
            }
            if line.number > current_row {
                runs.move_down(line.number - current_row)?;
                current_row = line.number;
            }
            let mut row = line.text.trim_ascii_end();
            runs.read(&mut row, &CELLS)?;
            let context = "in a plaintext row, which holds only '.', 'O' and '*'";
            match row {
                _ if is_indented => Err(ReadError::unexpected(b" ", context)),
                [] => Ok(()),
                _ => Err(ReadError::unexpected(row, context)),
            }
        };
        read_line().map_err(|error| error.at(line.number))?;
    }
    Ok(metadata.finish(Format::Plaintext, runs.finish()?))
}

pub(super) fn write(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let blocks = shape(pattern)?;
    let (mut file, mut line) = (0, 0);
    for_each_run(&blocks, |run| {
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
    for_each_run(&blocks, |run| write_run(run, b'O', to))?;
    Ok(writeln!(to)?)
}

/// An empty row is written as one dead cell, since some programs skip blank lines.
pub(super) fn write_run(run: Run, live: u8, to: &mut Sink<'_>) -> io::Result<()> {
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
