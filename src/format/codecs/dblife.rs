//! David Bell's dbLife: `!` comments, a position such as `2k3h@!`, then rows such as `O.2O`. It is
//! only read.

use super::metadata::Metadata;
use crate::format::{
    Format, Loaded, ReadError, ReadOptions,
    error::ReadResult,
    input::text::Text,
    runs::{reader::RunReader, triplet::Alphabet},
};

static CELLS: Alphabet = Alphabet::new(b".", b"Oo*").counted();

/// The editor's moves to the first cell. As in Golly, they do not place the pattern.
pub(crate) fn is_position(line: &[u8]) -> bool {
    let moves = line.strip_suffix(b"!").unwrap_or(line).strip_suffix(b"@");
    moves.is_some_and(|moves| {
        moves
            .iter()
            .all(|byte| b"0123456789hjklHJKL".contains(byte))
    })
}

/// Whether the lines after the comments are dbLife rather than plaintext.
pub(crate) fn is_recognised(lines: &[&[u8]]) -> bool {
    let has_counts = |line: &[u8]| {
        line.iter().all(|byte| b"0123456789.Oo*".contains(byte))
            && line.iter().any(u8::is_ascii_digit)
            && line.iter().any(|byte| b"Oo*".contains(byte))
    };
    lines
        .iter()
        .any(|line| is_position(line) || has_counts(line))
}

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut metadata = Metadata::new(options);
    let mut runs = RunReader::new(Default::default(), options)?;
    // The number of the line that holds the present row, once there is one.
    let mut row_line = None;
    text.for_each_line(|line| {
        let mut row = line.text.trim_ascii_end();
        if let Some(comment) = row.strip_prefix(b"!") {
            row_line = row_line.map(|number| number + 1);
            return metadata.add_titled(comment, b"");
        }
        match row_line {
            None if is_position(row) => return Ok(()),
            None => {}
            Some(number) => runs.move_down(line.number - number)?,
        }
        row_line = Some(line.number);
        runs.read(&mut row, &CELLS)?;
        match row {
            [] if runs.is_in_count() => {
                Err(ReadError::expected("a cell after the count", line.text))
            }
            [] => Ok(()),
            _ => Err(ReadError::unexpected(
                row,
                "in a dbLife row, which holds counts, '.' and 'O'",
            )),
        }
    })?;
    metadata.finish(Format::DbLife, runs.finish()?)
}
