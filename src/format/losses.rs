//! What a file that has been written lacks.

use num_bigint::{BigInt, BigUint};

use super::{
    Detail, Format, Warning,
    codecs::{mcell, metadata},
    golly, printable,
    rules::naming::Naming,
};
use crate::{pattern::Pattern, rule::Rule};

pub(super) fn warnings(pattern: &Pattern, format: Format, naming: Naming) -> Vec<Warning> {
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

    let marks = pattern.marks_left_in().map(|_| Warning::Markings);
    let beyond_golly = golly::warning(pattern, bounds.as_ref(), format, &naming);
    let rule = match naming {
        Naming::Lacking(warning) => Some(warning),
        _ => None,
    };
    let warnings = [marks, lost, rule, escaped, beyond_golly];
    warnings.into_iter().flatten().collect()
}
