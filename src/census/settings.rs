//! What two censuses must share to be of one search.

use super::soup::SoupKind;
use crate::{pattern::Pattern, rule::Rule};

/// Few soups of Life last this long without growing for ever.
const LONGEST_QUICK_RUN: u64 = 1 << 15;
/// The most that the quick stages run a soup after they have found it young.
const LONGEST_STAGE: u64 = 240;

/// What decides the soups of a search and what becomes of each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Settings {
    pub rule: Rule,
    pub seed: String,
    pub kind: SoupKind,
    pub max_generations: u64,
    pub max_population: u64,
}

impl Settings {
    /// Whether a soup at this generation may go on in the quick stages, for a count and a proof.
    pub fn is_young(&self, time: u64) -> bool {
        time + LONGEST_STAGE <= LONGEST_QUICK_RUN.min(self.max_generations)
    }

    pub fn soup(&self, soup: u64) -> Pattern {
        self.kind.soup(&self.seed_of(soup), &self.rule)
    }

    pub fn seed_of(&self, soup: u64) -> String {
        format!("{}{soup}", self.seed)
    }
}
