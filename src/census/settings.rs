//! What two censuses must share to be of one search.

use crate::rule::Rule;

/// What decides the soups of a search and what becomes of each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Settings {
    pub rule: Rule,
    pub seed: String,
    pub max_generations: u64,
    pub max_population: u64,
}

impl Settings {
    pub fn seed_of(&self, soup: u64) -> String {
        format!("{}{soup}", self.seed)
    }
}
