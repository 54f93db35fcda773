//! What some soups left. Tallies add up to the same in any order, which is why threads and shards
//! cannot change a result.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::analysis::Machine;

/// How many soups are kept as examples of an object, as the longest-lived, and in each list apart.
pub(super) const EXAMPLES: usize = 3;
pub(super) const LONGEST_LIVED: usize = 10;
pub(super) const LISTED: usize = 100;

/// A count, with the `N` lowest numbers among the soups that added to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Count<const N: usize> {
    pub total: u64,
    pub soups: Vec<u64>,
}

impl<const N: usize> Count<N> {
    /// Counts one more.
    pub fn note(&mut self, soup: u64) {
        self.total += 1;
        if self.soups.get(N - 1).is_none_or(|&last| soup < last)
            && let Err(place) = self.soups.binary_search(&soup)
        {
            self.soups.insert(place, soup);
            self.soups.truncate(N);
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.total = self.total.saturating_add(other.total);
        self.soups.extend(&other.soups);
        self.soups.sort_unstable();
        self.soups.dedup();
        self.soups.truncate(N);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    pub objects: BTreeMap<String, Count<EXAMPLES>>,
    pub machines: BTreeMap<Machine, Count<EXAMPLES>>,
    /// Lifespans and their soups, longest first.
    pub longest_lived: Vec<(Reverse<u64>, u64)>,
    pub growing: Count<LISTED>,
    pub exploded: Count<LISTED>,
    pub undecided: Count<LISTED>,
    pub unnamed: Count<LISTED>,
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        for (code, count) in &other.objects {
            self.objects.entry(code.clone()).or_default().add(count);
        }
        for (machine, count) in &other.machines {
            self.machines.entry(machine.clone()).or_default().add(count);
        }
        for &(Reverse(lifespan), soup) in &other.longest_lived {
            self.note_lifespan(lifespan, soup);
        }
        self.growing.add(&other.growing);
        self.exploded.add(&other.exploded);
        self.undecided.add(&other.undecided);
        self.unnamed.add(&other.unnamed);
    }

    /// Whether a soup with this lifespan would be among the longest-lived.
    pub fn would_rank(&self, lifespan: u64, soup: u64) -> bool {
        let last = self.longest_lived.get(LONGEST_LIVED - 1);
        last.is_none_or(|&last| (Reverse(lifespan), soup) < last)
    }

    /// No shorter lifespan would.
    pub fn least_to_rank(&self) -> u64 {
        (self.longest_lived.get(LONGEST_LIVED - 1)).map_or(0, |&(Reverse(lifespan), _)| lifespan)
    }

    pub fn note_lifespan(&mut self, lifespan: u64, soup: u64) {
        self.longest_lived.push((Reverse(lifespan), soup));
        self.longest_lived.sort_unstable();
        self.longest_lived.truncate(LONGEST_LIVED);
    }
}
