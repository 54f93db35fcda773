//! Taking cells from one rule to another, whose states differ.

use super::look::has_marks;
use crate::{
    pattern::{Pattern, States},
    rule::Rule,
};

/// Each cell with the state that `change` gives for its own. Empty cells stay empty.
pub(super) fn mapped(pattern: &Pattern, change: impl Fn(u8) -> u8) -> Pattern {
    let mut tree = pattern.states().to_tree();
    let states = tree.squares.as_flattened_mut().iter_mut();
    (states.filter(|state| **state != 0)).for_each(|state| *state = change(*state));
    pattern.clone().with_cells(States::from(&tree))
}

/// The name of a rule without its grid, and without History.
pub(super) fn plain_name(rule: &Rule) -> String {
    let empty = Pattern::new().with_rule(rule.clone().unbounded());
    empty.unmarked().rule().to_string()
}

/// The cells under another rule, without the states that it lacks.
pub(super) fn under(rule: &Rule, pattern: &Pattern) -> Pattern {
    let kept = match (has_marks(pattern.rule()), has_marks(rule)) {
        _ if pattern.states().planes().is_empty() => pattern.clone(),
        (true, false) => pattern.unmarked(),
        // Dying cells and wires are no marks.
        (false, true) => mapped(pattern, |state| u8::from(state == 1)),
        _ if pattern.rule().states() <= rule.states() => pattern.clone(),
        // Super's live cells stay live under History.
        (has_marks, _) => mapped(pattern, |state| match u16::from(state) < rule.states() {
            true => state,
            false => state & u8::from(has_marks),
        }),
    };
    kept.with_rule(rule.clone())
}

/// What to tell the user, if [`under`] drops any state.
pub(super) fn loss(rule: &Rule, pattern: &Pattern) -> Option<String> {
    let what = match has_marks(pattern.rule()) {
        true => "the marks",
        false => "some states",
    };
    (under(rule, pattern).states() != pattern.states()).then(|| {
        format!(
            "{rule} lacks {what} of {}, so they were dropped",
            pattern.rule()
        )
    })
}
