//! The line above a table of two columns, which says whether they are coordinates, and in which order.

use super::drawn_rows::separator;
use crate::{
    base::{geometry::Cell, quote::quoted},
    format::{ReadError, ReadErrorKind, codecs::life, input::text::words},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Heading {
    XFirst,
    YFirst,
    /// The columns hold something else, as under `year,count`.
    Other,
}

/// What a line says of the table that starts with `row`. A title says nothing.
pub(super) fn heading(line: &[u8], row: &[u8]) -> Option<Heading> {
    let (is_comment, line) = match line {
        [b'#', b'A'..=b'W', b' ', ..] => return None,
        [b'#', line @ ..] => (true, line.trim_ascii()),
        _ => (false, line),
    };
    let names = fields(line);
    let is_over_columns = names.len() == fields(row).len();
    let axes = axes(line);
    // `y down, x right` speaks of the axes, but does not head the columns.
    let after_label = line.rsplit(|&byte| byte == b':').next().unwrap_or(line);
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let bare = after_label.split(|byte| !is_in_name(byte));
    let is_bare = bare.filter(|name| !name.is_empty()).count() == 2;
    if axes.is_some() && is_bare && fields(row).len() == 2 {
        return axes;
    } else if axes.is_some()
        && is_over_columns
        && (axes == Some(Heading::XFirst) || names.len() > 2)
    {
        // A third column would be taken for a grid's.
        return if names.len() == 2 {
            axes
        } else {
            Some(Heading::Other)
        };
    } else if axes == Some(Heading::YFirst) && !is_comment && fields(row).len() == 2 {
        return Some(Heading::Other);
    }
    let [first, second] = names[..] else {
        return None;
    };
    // Two words may be a title, such as `A glider`, `Generation 0` or `# saved today`.
    let is_title = match separator(line) {
        Some(b' ') => {
            is_comment
                || first[0].is_ascii_uppercase() && second[0].is_ascii_lowercase()
                || second[0].is_ascii_digit()
                || line.ends_with(b":")
        }
        other => other != separator(row) || is_comment && words(line).count() > 1,
    };
    (is_over_columns && !is_title).then_some(Heading::Other)
}

/// Whether pairs are samples and not cells: the first column counts up evenly, as years and
/// generations do, and they make no connected line.
pub(super) fn is_series(rows: &[&[u8]]) -> bool {
    let pairs: Option<Vec<_>> = rows.iter().map(|row| life::pair(row)).collect();
    let steps = |pairs: Vec<Cell>| -> Vec<_> {
        let step = |two: &[Cell]| {
            (
                two[1].x.saturating_sub(two[0].x),
                two[1].y.abs_diff(two[0].y),
            )
        };
        pairs.windows(2).map(step).collect()
    };
    let steps = pairs.map(steps).unwrap_or_default();
    steps.first().is_some_and(|&(first, _)| {
        (first == 1 || first > 1 && steps.len() > 1)
            && steps.iter().all(|&(across, _)| across == first)
            && steps.iter().any(|&(across, down)| across > 1 || down > 1)
    })
}

pub(super) fn refusal(heading: &[u8]) -> ReadError {
    let message = format!(
        "the table under {} is no pattern: coordinates are two columns, headed x and y or not at all\n  If that line is a title, remove it.",
        quoted(heading)
    );
    ReadError::new(ReadErrorKind::Ambiguous, message)
}

pub(super) fn fields(line: &[u8]) -> Vec<&[u8]> {
    let separator = separator(line);
    let fields = line.split(|&byte| Some(byte) == separator);
    fields
        .filter(|field| field.iter().any(u8::is_ascii_alphanumeric))
        .collect()
}

/// The order in which a line names the two axes, if it does so without giving them values.
fn axes(line: &[u8]) -> Option<Heading> {
    let line = line.to_ascii_lowercase();
    let words = line.split(|byte| !byte.is_ascii_alphabetic());
    let is_axis = |word: &&[u8]| matches!(*word, b"x" | b"y" | b"row" | b"col" | b"column");
    match words.filter(is_axis).collect::<Vec<_>>()[..] {
        _ if line.contains(&b'=') => None,
        [b"x", b"y"] | [b"col" | b"column", b"row"] => Some(Heading::XFirst),
        [b"y", b"x"] | [b"row", b"col" | b"column"] => Some(Heading::YFirst),
        _ => None,
    }
}
