//! A board written a row a line, in any style of grid that a pattern file may have.

use super::{Error, rows::Rows};
use crate::format::paste::drawn_rows::{self, Style};

/// Padding is not paid for by text, so a long row and many short ones could fill the memory.
const MAX_PADDED_CELLS: usize = 1 << 26;

/// As many lines as it takes to tell a grid's style.
const SAMPLE: usize = 1 << 12;

/// A text that `is_declared` began with a `!` comment.
pub(super) fn read(text: &[u8], is_declared: bool, rows: &mut Rows) -> Result<(), Error> {
    let is_empty = |line: &[u8]| line.iter().all(|&byte| byte == b' ');
    let lines = text.split(|&byte| byte == b'\n');
    let empty_at_end = lines.clone().rev().take_while(|line| is_empty(line));
    let count = lines.clone().count() - empty_at_end.count();
    let lines = lines
        .take(count)
        .filter(|line| !drawn_rows::is_comment(line));
    let lines = lines.skip_while(|line| is_empty(line));

    let sample = lines.clone().filter(|line| !line.trim_ascii().is_empty());
    let style = Style::default()
        .of(&sample.take(SAMPLE).collect::<Vec<_>>())
        .map_err(|reason| Error::Ambiguous { reason })?
        .spaced_as(&lines.clone().take(SAMPLE).collect::<Vec<_>>(), is_declared);
    let is_spacing = |line: &[u8]| style.is_blank(line) || line.trim_ascii().is_empty();
    let lines = lines.filter(|line| style.has_blank_rows() || !is_spacing(line));

    // A drawing may leave out the dead cells at the ends of its rows.
    let mut width = 0;
    if style.has_blank_rows() {
        let widths = lines.clone().map(|line| style.fields(line).count());
        let height;
        (height, width) = widths.fold((0, 0), |(rows, most), width| (rows + 1, width.max(most)));
        if width.max(8).saturating_mul(height) > MAX_PADDED_CELLS.max(text.len()) {
            let (rows, columns) = (height as u64, width as u64);
            return Err(Error::TooLarge { rows, columns });
        }
    }

    let mut indent = None;
    for line in lines {
        if !is_spacing(line) {
            let spaces = line.len() - line.trim_ascii_start().len();
            if *indent.get_or_insert(spaces) != spaces && style.is_drawing() {
                return Err(rows.wrong_value(b" "));
            }
            for field in style.fields(line) {
                rows.push(style.state(field).ok_or_else(|| rows.wrong_value(field))? == 1)?;
            }
        }
        (rows.place().1..width).try_for_each(|_| rows.push(false))?;
        rows.end_row()?;
    }
    Ok(())
}
