//! Two rules that take turns, such as `B3/S23|B36/S23`.

use std::sync::Arc;

use super::{
    birth_survival::{Notation, NotationError},
    invalid,
};
use crate::rule::{Family, LongRange, Rule, Sums};

/// The rule whose halves are written in this order.
pub(super) fn joined(first: Rule, second: Rule) -> Result<Rule, NotationError> {
    if first.states().max(second.states()) > 2 {
        return Err(invalid("only two-state rules can alternate"));
    } else if first.has_b0() || second.has_b0() {
        return Err(invalid("a rule with B0 cannot alternate"));
    } else if first == second {
        return Ok(first);
    }
    // A MAP can spell any neighbourhood.
    let notations = [first.notation, second.notation];
    let is_alike = notations[0] == notations[1] || notations.contains(&Notation::Map);
    let family = match (&first.family, &second.family) {
        (Family::Plain, Family::Plain) if is_alike => Some(Family::Alternating(Arc::new(second))),
        (Family::LongRange(first), Family::LongRange(second)) => {
            of_sums(first, second).map(|both| Family::LongRange(Arc::new(both)))
        }
        _ => None,
    };
    let family = family.ok_or_else(|| {
        invalid("rules that alternate need the same neighbourhood and range, and Larger than Life or HROT notation is for both or neither")
    })?;
    Ok(Rule { family, ..first })
}

/// `None` unless the two differ only in their lists, and in the weight of the cell itself.
fn of_sums(first: &LongRange, second: &LongRange) -> Option<LongRange> {
    let is_long_notation = |rule: &LongRange| rule.text.starts_with('R');
    let around = |rule: &LongRange| {
        let mut weights = rule.weights.clone();
        weights.remove(weights.len() / 2);
        (
            is_long_notation(rule),
            rule.is_triangular,
            weights,
            rule.state_weights.clone(),
        )
    };
    if around(first) != around(second) {
        return None;
    }
    // As in LifeViewer, that notation reverses the order.
    let (even, odd) = match is_long_notation(first) {
        true => (second, first),
        false => (first, second),
    };
    let moved = |sums: &Sums, state| -> Sums {
        let by = (even.weight(0, 0) - odd.weight(0, 0)) * even.state_weight(state);
        (sums.iter().map(|sums| sums.start() + by..=sums.end() + by)).collect()
    };
    Some(LongRange {
        text: format!("{}|{}", first.text, second.text),
        from_odd: Some([moved(&odd.birth, 0), moved(&odd.survival, 1)]),
        ..even.clone()
    })
}
