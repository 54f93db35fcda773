//! Writes an MCell file, with `#GOLLY` for a rule that MCell's games lack.

use std::io::Write;

use super::RulesTable;
use crate::{
    format::{
        WriteError,
        codecs::metadata::{self, Note},
        input::limits::Sink,
        runs::{reader::Letters, state_runs::StateRuns, writer::RunWriter},
    },
    pattern::Pattern,
    rule::{Family, Grid},
};

pub(crate) fn write(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let rule = pattern.rule();
    let cells = match rule.states() {
        2 => StateRuns::new(&pattern.clone().with_cells(pattern.occupied().clone()))?,
        _ => StateRuns::new(pattern)?,
    };
    let whole = rule.to_string();
    let has_board = |grid: &Grid| grid.is_plane() || grid.is_plain_torus();
    let text = match whole.split_once(':') {
        Some((body, _)) if rule.grid().is_some_and(has_board) => body,
        _ => &whole,
    };
    let counts = text
        .strip_prefix('B')
        .and_then(|rest| rest.split_once("/S"));
    let is_counts = |text: &str| {
        text.bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'/')
    };
    writeln!(to, "#MCell 4.20")?;
    match (rule.family(), counts) {
        (Family::Plain, Some((birth, survival))) if is_counts(birth) && is_counts(survival) => {
            writeln!(to, "#GAME Life\n#RULE {survival}/{birth}")
        }
        (Family::Generations { .. }, _) if is_counts(text) => {
            writeln!(to, "#GAME Generations\n#RULE {text}")
        }
        (Family::WeightedGenerations(_), _) => {
            writeln!(to, "#GAME Weighted Generations\n#RULE {text}")
        }
        // Under this game Golly always makes a board, and one that is not given is tiny.
        (Family::LongRange(_), _)
            if rule.is_bounded() && !rule.is_triangular() && !rule.takes_turns() =>
        {
            writeln!(to, "#GAME Larger than Life\n#RULE {text}")
        }
        _ => match RulesTable::for_file(rule) {
            Some(table) => writeln!(to, "#GAME Rules table\n{}", table.lines()),
            None => writeln!(to, "#GAME Rules table\n#GOLLY {text}"),
        },
    }?;
    if let Some(grid) = rule.grid() {
        let (width, height) = grid.size();
        writeln!(
            to,
            "#BOARD {width}x{height}\n#WRAP {}",
            u8::from(!grid.is_plane())
        )?;
    }
    for (note, text) in metadata::note_lines(pattern) {
        let title = match note {
            Note::Name => "Name: ",
            Note::Author => "Author: ",
            Note::Comment => "",
        };
        writeln!(to, "{}", format!("#D {title}{text}").trim_end())?;
    }
    to.write_all(b"#L ")?;
    RunWriter::new(to, b"\n#L ").states(&cells, Letters::MCell)?;
    Ok(writeln!(to)?)
}
