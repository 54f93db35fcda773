//! A board written a row a line, in any style of grid that a pattern file may have.

use super::{
    Error,
    check::found,
    marks::{DEAD, LIVE},
};
use crate::format::grid::{self, Style};

/// Padding is not paid for by text, so a long row and many short ones could fill the memory.
const MAX_PADDED_CELLS: usize = 1 << 26;

pub(super) fn read(text: &str) -> Result<Vec<Vec<i32>>, Error> {
    let lines = || {
        text.lines()
            .map(str::as_bytes)
            .filter(|line| !grid::is_comment(line))
    };
    let sample = lines()
        .filter(|line| !line.trim_ascii().is_empty())
        .take(1 << 12);
    let style =
        Style::of(&sample.collect::<Vec<_>>()).map_err(|reason| Error::Ambiguous { reason })?;

    let mut rows = Vec::new();
    // Each row's place if the empty lines count too.
    let mut places = Vec::new();
    let mut indent = None;
    for (place, line) in lines().enumerate() {
        if style.is_blank(line) || line.is_empty() {
            continue;
        }
        let row = rows.len();
        let spaces = line.len() - line.trim_ascii_start().len();
        if *indent.get_or_insert(spaces) != spaces && style.is_drawing() {
            let (column, value) = (0, found(" "));
            return Err(Error::Value { row, column, value });
        }
        let cell = |(column, field)| match style.state(field) {
            Some(is_live) => Ok(if is_live { LIVE } else { DEAD }),
            None => Err(Error::Value {
                row,
                column,
                value: found(&String::from_utf8_lossy(field)),
            }),
        };
        rows.push(
            style
                .fields(line)
                .enumerate()
                .map(cell)
                .collect::<Result<Vec<_>, _>>()?,
        );
        places.push(place);
    }
    let is_ragged = rows.iter().any(|row| row.len() != rows[0].len());
    match is_ragged && style.is_drawing() {
        true => padded(rows, &places),
        false => Ok(rows),
    }
}

/// A drawing that leaves out the dead cells at the ends of its rows leaves a dead row empty, too.
fn padded(rows: Vec<Vec<i32>>, places: &[usize]) -> Result<Vec<Vec<i32>>, Error> {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let height = places.last().map_or(0, |last| last + 1);
    if width.max(8).saturating_mul(height) > MAX_PADDED_CELLS {
        let (rows, columns) = (height as u64, width as u64);
        return Err(Error::TooLarge { rows, columns });
    }
    let mut board = vec![vec![DEAD; width]; height];
    for (row, &place) in rows.iter().zip(places) {
        board[place][..row.len()].copy_from_slice(row);
    }
    Ok(board)
}
