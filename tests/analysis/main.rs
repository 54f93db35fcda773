//! Fates, object names and soup censuses, in the library and at the command line.

mod apgcodes;
mod budgets;
mod census;
#[cfg(feature = "cli")]
mod census_command;
mod census_machines;
#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod far;
mod fates;
mod lifespans;
mod properties;
mod reference;
mod rules;
mod soups;

use std::collections::BTreeMap;

use self::common::shorthand::{builtin, fate, rle, under, untimed};

fn counts<const N: usize>(objects: [(&str, u64); N]) -> Option<BTreeMap<String, u64>> {
    Some(objects.map(|(code, count)| (code.into(), count)).into())
}
