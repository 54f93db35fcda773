//! Patterns and their fates, in few words.

use sparselife::{
    Pattern,
    analysis::{Budget, Fate, analyze_within},
};

/// A budget that does not depend on how busy the machine is.
pub fn untimed() -> Budget {
    Budget::new().time_limit(None)
}

pub fn fate(pattern: &Pattern) -> Fate {
    analyze_within(pattern, &untimed()).unwrap()
}

pub fn builtin(name: &str) -> Pattern {
    Pattern::builtin(name).unwrap()
}

/// The pattern in the body of an RLE file.
pub fn rle(body: &str) -> Pattern {
    body.parse().unwrap()
}

pub fn under(rule: &str, pattern: Pattern) -> Pattern {
    pattern.with_rule(rule.parse().unwrap())
}
