//! Which of the files that we write Golly 3.3 would refuse or misread.

use num_bigint::{BigInt, BigUint};

use super::{
    Format, GollyLimit, Warning,
    codecs::{mcell::RulesTable, metadata},
    rules::naming::Naming,
};
use crate::{
    base::geometry::Bounds,
    pattern::Pattern,
    rule::{Family, Grid, Rule},
};

/// Golly reads a line of this length as two; in macrocell, one of half the length.
const LINE_BYTES: usize = 20_000;
/// The most that a comment's marker, such as `#D Author: `, adds to its line.
const MARKER_BYTES: usize = 12;
/// Golly holds Larger than Life in one array of at most this many cells.
const MAX_ARRAY_CELLS: u32 = 100_000_000;

pub(super) fn warning(
    pattern: &Pattern,
    bounds: Option<&Bounds>,
    format: Format,
    naming: &Naming,
) -> Option<Warning> {
    let limit = |format| limit(pattern, bounds, format, naming);
    Some(Warning::BeyondGolly {
        format,
        limit: limit(format)?,
        instead: [Format::Rle, Format::Macrocell]
            .into_iter()
            .find(|&other| limit(other).is_none()),
    })
}

fn limit(
    pattern: &Pattern,
    bounds: Option<&Bounds>,
    format: Format,
    naming: &Naming,
) -> Option<GollyLimit> {
    let rule = pattern.rule();
    let fits = |number: &BigInt| i32::try_from(number).is_ok();
    let edges_fit = bounds.is_none_or(|bounds| {
        [&bounds.x, &bounds.y, &bounds.right(), &bounds.bottom()]
            .into_iter()
            .all(fits)
    });
    let size_fits =
        bounds.is_none_or(|bounds| i32::try_from((&bounds.width).max(&bounds.height)).is_ok());
    let is_wide = bounds.is_some_and(|bounds| bounds.width >= LINE_BYTES.into());
    let has_line_of =
        |bytes| metadata::note_lines(pattern).any(|(_, text)| MARKER_BYTES + text.len() >= bytes);
    let has_rule = !matches!(format, Format::Plaintext | Format::Life106);
    let is_ranged = has_rule && matches!(rule.family(), Family::LongRange(_));
    let is_board = |grid: &Grid| grid.is_plane() || grid.is_plain_torus();
    Some(match format {
        Format::Json => return None,
        _ if has_rule && !rule.is_in_golly() => GollyLimit::Rule,
        Format::MCell if RulesTable::for_file(rule).is_some() => GollyLimit::Rule,
        _ if naming.embedded().is_some() => GollyLimit::EmbeddedRule,
        _ if is_ranged && array_cells(rule, bounds) > MAX_ARRAY_CELLS.into() => GollyLimit::Area,
        Format::Rle if !edges_fit || !size_fits => GollyLimit::Coordinates,
        Format::MCell if !size_fits => GollyLimit::Coordinates,
        Format::MCell if !rule.grid().is_none_or(is_board) => GollyLimit::Grid,
        Format::Life105 | Format::Life106 if !edges_fit => GollyLimit::Coordinates,
        Format::Plaintext if is_wide => GollyLimit::RowLength,
        Format::Macrocell if is_ranged => GollyLimit::LongRange,
        Format::Macrocell if rule.alternates() => GollyLimit::AlternatingRule,
        Format::Macrocell if has_line_of(LINE_BYTES / 2) => GollyLimit::CommentLength,
        _ if format != Format::Life106 && has_line_of(LINE_BYTES) => GollyLimit::CommentLength,
        _ => return None,
    })
}

fn array_cells(rule: &Rule, bounds: Option<&Bounds>) -> BigUint {
    match (rule.finite_grid(), bounds) {
        (Some(grid), _) => BigUint::from(grid.width) * grid.height,
        // The array starts 400 cells wide, and only grows.
        (None, Some(bounds)) => (&bounds.width + 400u16) * (&bounds.height + 400u16),
        (None, None) => BigUint::ZERO,
    }
}
