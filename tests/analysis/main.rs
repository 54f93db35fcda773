//! Fates, object names and soup censuses, in the library and at the command line.

mod apgcodes;
mod budgets;
mod census;
#[cfg(feature = "cli")]
mod census_command;
#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod fates;
mod properties;
mod reference;
mod rules;
mod soups;

use std::collections::BTreeMap;

use sparselife::{
    Pattern,
    analysis::{Budget, Fate, analyze_within},
};

/// A budget that does not depend on how busy the machine is.
fn untimed() -> Budget {
    Budget::new().time_limit(None)
}

fn fate(pattern: &Pattern) -> Fate {
    analyze_within(pattern, &untimed()).unwrap()
}

fn builtin(name: &str) -> Pattern {
    Pattern::builtin(name).unwrap()
}

/// The pattern in the body of an RLE file.
fn rle(body: &str) -> Pattern {
    body.parse().unwrap()
}

fn under(rule: &str, pattern: Pattern) -> Pattern {
    pattern.with_rule(rule.parse().unwrap())
}

fn counts<const N: usize>(objects: [(&str, u64); N]) -> Option<BTreeMap<String, u64>> {
    Some(objects.map(|(code, count)| (code.into(), count)).into())
}
