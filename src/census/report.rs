//! The result of a search, as callers see it.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};

use super::{
    settings::Settings,
    shard::Shard,
    soup::SoupKind,
    tally::{Count, LISTED, Tally},
};
use crate::{
    analysis::{Machine, common_name, speed_of},
    rule::Rule,
};

/// What the soups of a [`Search`](super::Search) left.
///
/// Its JSON is both the report and the checkpoint: it reads back, to be resumed or
/// [merged](Self::merge). It carries a version and a checksum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    pub(super) settings: Settings,
    /// The size of the whole search.
    pub(super) planned: u64,
    /// How many soups of each slice have been run: always its first. There is at least one slice,
    /// and all are of one count.
    pub(super) slices: BTreeMap<Shard, u64>,
    pub(super) tally: Tally,
}

/// One line of a [`Census`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Object {
    /// Its apgcode.
    pub apgcode: String,
    /// Its common name, if it has one.
    pub name: Option<String>,
    /// A spaceship's speed, such as `c/4 diagonal`, unless it is too large to spell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speed: Option<String>,
    /// How many were left.
    pub count: u64,
    /// Its share of all objects, from 0 to 1.
    pub share: f64,
    /// The seeds of the first three soups that left it.
    pub examples: Vec<String>,
}

/// One kind of gun, puffer or rake in a [`Census`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MachineCount {
    /// The machine, turned to go as far right, and then down, as the rule's symmetries allow. In JSON
    /// its fields stand among the others.
    #[serde(flatten)]
    pub machine: Machine,
    /// How many soups made it.
    pub count: u64,
    /// The seeds of the first three.
    pub examples: Vec<String>,
}

/// A soup that was slow to settle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LongLived {
    /// Its seed.
    pub seed: String,
    /// Its exact lifespan.
    pub lifespan: u64,
}

/// Soups that did not end as objects with names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SoupList {
    /// How many there were.
    pub count: u64,
    /// The seeds of the first hundred.
    pub seeds: Vec<String>,
}

impl Census {
    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.settings.rule
    }

    /// The root of the seeds.
    pub fn seed(&self) -> &str {
        &self.settings.seed
    }

    /// The soups' symmetry, size and density.
    pub fn kind(&self) -> SoupKind {
        self.settings.kind
    }

    /// The population at which a soup was called exploded.
    pub fn max_population(&self) -> u64 {
        self.settings.max_population
    }

    /// How many soups have been run.
    pub fn soups(&self) -> u64 {
        self.slices.values().sum()
    }

    /// The size of the whole search, over all its slices.
    pub fn planned_soups(&self) -> u64 {
        self.planned
    }

    /// The slices of the search that are absent from this census, or unfinished in it.
    pub fn missing(&self) -> Vec<Shard> {
        let count = self.shard_count();
        let all = (1..=count).map(|index| Shard { index, count });
        let is_missing =
            |shard: &Shard| self.slices.get(shard) != Some(&shard.share_of(self.planned));
        all.filter(is_missing).collect()
    }

    /// How many of this object were left.
    pub fn count(&self, apgcode: &str) -> u64 {
        self.tally
            .objects
            .get(apgcode)
            .map_or(0, |count| count.total)
    }

    /// Every kind of object, commonest first.
    pub fn objects(&self) -> Vec<Object> {
        let all: f64 = self
            .tally
            .objects
            .values()
            .map(|count| count.total as f64)
            .sum();
        let object = |(code, count): (&String, &Count<_>)| Object {
            apgcode: code.clone(),
            name: common_name(code).map(Into::into),
            speed: speed_of(code, &self.settings.rule),
            count: count.total,
            share: count.total as f64 / all,
            examples: self.seeds(&count.soups),
        };
        let mut objects: Vec<_> = self.tally.objects.iter().map(object).collect();
        objects.sort_by_key(|object| Reverse(object.count));
        objects
    }

    /// Every kind of machine, commonest first. The ash beside them is among the
    /// [`objects`](Self::objects), and what they make in their periods is not.
    pub fn machines(&self) -> Vec<MachineCount> {
        let entry = |(machine, count): (&Machine, &Count<_>)| MachineCount {
            machine: machine.clone(),
            count: count.total,
            examples: self.seeds(&count.soups),
        };
        let mut machines: Vec<_> = self.tally.machines.iter().map(entry).collect();
        machines.sort_by_key(|machine| Reverse(machine.count));
        machines
    }

    /// The ten soups that took longest to settle, longest first.
    pub fn longest_lived(&self) -> Vec<LongLived> {
        let entry = |&(Reverse(lifespan), soup): &(_, u64)| LongLived {
            seed: self.settings.seed_of(soup),
            lifespan,
        };
        self.tally.longest_lived.iter().map(entry).collect()
    }

    /// The soups whose population rose at a steady rate for as long as it was checked. Only those
    /// that made one of the [`machines`](Self::machines) have their objects counted.
    pub fn growing(&self) -> SoupList {
        self.list(&self.tally.growing)
    }

    /// The soups that passed [`Search::max_population`](super::Search::max_population).
    pub fn exploded(&self) -> SoupList {
        self.list(&self.tally.exploded)
    }

    /// The soups that reached [`Search::max_generations`](super::Search::max_generations).
    pub fn undecided(&self) -> SoupList {
        self.list(&self.tally.undecided)
    }

    /// The soups that settled on a bounded grid as something that the unbounded plane does not have.
    pub fn unnamed(&self) -> SoupList {
        self.list(&self.tally.unnamed)
    }

    pub(super) fn shard_count(&self) -> u32 {
        self.slices.keys().next().map_or(1, |shard| shard.count)
    }

    fn list(&self, soups: &Count<LISTED>) -> SoupList {
        SoupList {
            count: soups.total,
            seeds: self.seeds(&soups.soups),
        }
    }

    fn seeds(&self, soups: &[u64]) -> Vec<String> {
        soups
            .iter()
            .map(|&soup| self.settings.seed_of(soup))
            .collect()
    }
}
