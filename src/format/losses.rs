//! What a file that has been written lacks, and whether Golly can open it.

use num_bigint::{BigInt, BigUint};

use super::{
    Detail, Format, GollyLimit, Warning,
    codecs::{mcell, metadata},
    printable,
};
use crate::{base::geometry::Bounds, pattern::Pattern, rule::Rule};

/// Golly reads a line of this length as two rows.
const GOLLY_LINE_BYTES: u32 = 20_000;

pub(super) fn warnings(pattern: &Pattern, format: Format) -> Vec<Warning> {
    let bounds = pattern.bounds();
    let lacks: &[Detail] = match format {
        Format::Plaintext => &[
            Detail::Position,
            Detail::Generation,
            Detail::Rule,
            Detail::States,
        ],
        Format::Life105 => &[Detail::Generation, Detail::States],
        Format::Life106 => &[
            Detail::Generation,
            Detail::Rule,
            Detail::Comments,
            Detail::States,
        ],
        Format::MCell => &[Detail::Position, Detail::Generation],
        _ => &[],
    };
    let has = |detail: &Detail| match detail {
        // MCell centres a pattern on its board.
        Detail::Position if format == Format::MCell && pattern.rule().is_bounded() => {
            bounds.as_ref().is_some_and(|bounds| {
                mcell::corner_on_board(pattern.rule(), bounds)
                    != [bounds.x.clone(), bounds.y.clone()]
            })
        }
        Detail::States => pattern.rule().states() > 2 && !pattern.states().planes().is_empty(),
        Detail::Position => (bounds.as_ref())
            .is_some_and(|bounds| bounds.x != BigInt::ZERO || bounds.y != BigInt::ZERO),
        Detail::Generation => *pattern.generation() != BigUint::ZERO,
        Detail::Rule => *pattern.rule() != Rule::LIFE,
        Detail::Comments => metadata::notes(pattern).next().is_some(),
    };
    let details: Vec<_> = lacks.iter().copied().filter(has).collect();
    let lost = (!details.is_empty()).then_some(Warning::Lost { format, details });
    let is_escaped = !matches!(format, Format::Json | Format::Life106)
        && metadata::notes(pattern).any(|(_, text)| printable(text) != text);
    let escaped = is_escaped.then_some(Warning::CommentsEscaped);

    let limit = |format| golly_limit(pattern.rule(), bounds.as_ref(), format);
    let beyond_golly = limit(format).map(|passed| Warning::BeyondGolly {
        format,
        limit: passed,
        instead: [Format::Rle, Format::Macrocell]
            .into_iter()
            .find(|&other| limit(other).is_none()),
    });
    [lost, escaped, beyond_golly]
        .into_iter()
        .flatten()
        .collect()
}

fn golly_limit(rule: &Rule, bounds: Option<&Bounds>, format: Format) -> Option<GollyLimit> {
    let fits = |number: &BigInt| i32::try_from(number).is_ok();
    let edges_fit = bounds.is_none_or(|bounds| {
        [&bounds.x, &bounds.y, &bounds.right(), &bounds.bottom()]
            .into_iter()
            .all(fits)
    });
    let size_fits =
        bounds.is_none_or(|bounds| i32::try_from((&bounds.width).max(&bounds.height)).is_ok());
    let is_wide = bounds.is_some_and(|bounds| bounds.width >= GOLLY_LINE_BYTES.into());
    match format {
        Format::Rle if !edges_fit || !size_fits => Some(GollyLimit::Coordinates),
        Format::MCell if !size_fits => Some(GollyLimit::Coordinates),
        Format::Life105 | Format::Life106 if !edges_fit => Some(GollyLimit::Coordinates),
        Format::Plaintext if is_wide => Some(GollyLimit::RowLength),
        Format::Macrocell if rule.alternates() => Some(GollyLimit::AlternatingRule),
        _ => None,
    }
}
