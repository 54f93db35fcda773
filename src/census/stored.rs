//! A census as JSON. Every version ever written must stay readable.

use std::{cmp::Reverse, collections::BTreeMap, mem};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

use super::{
    report::{Census, LongLived, MachineCount, SoupList},
    settings::Settings,
    shard::Shard,
    soup::SoupKind,
    tally::{Count, Tally},
};
use crate::{
    analysis::{objects_of, orbit::ListRule},
    pattern::Pattern,
    rule::Rule,
};

/// Version 2 adds the kind of soup, bounded grids, and one name for a hexagonal object in all its
/// orientations. Version 3 adds machines, and the soups that are strips or have gutters. A census is
/// written as the first version that can hold it.
const VERSION: u32 = 3;

#[derive(Debug, Serialize, Deserialize)]
#[serde(expecting = "a census, as written by `sparselife census --json`")]
struct Stored {
    rule: Rule,
    seed: String,
    #[serde(default = "default_symmetry")]
    symmetry: String,
    #[serde(default = "default_size")]
    size: (u32, u32),
    #[serde(default = "default_density")]
    density: f64,
    soups: u64,
    objects: BTreeMap<String, u64>,
    examples: BTreeMap<String, Vec<String>>,
    /// For the reader's convenience; they are worked out afresh when a census is read.
    #[serde(skip_deserializing)]
    names: BTreeMap<String, String>,
    #[serde(skip_deserializing)]
    shares: BTreeMap<String, f64>,
    #[serde(skip_deserializing)]
    speeds: BTreeMap<String, String>,
    #[serde(default)]
    machines: Vec<MachineCount>,
    longest_lived: Vec<LongLived>,
    growing: SoupList,
    exploded: SoupList,
    undecided: SoupList,
    #[serde(default)]
    unnamed: SoupList,
    planned_soups: u64,
    /// The soups run in each slice.
    shards: BTreeMap<String, u64>,
    max_generations: u64,
    max_population: u64,
    version: u32,
    checksum: String,
}

fn is_hexagonal(rule: &Rule) -> bool {
    ListRule::of(&Pattern::new().with_rule(rule.clone())).is_hexagonal()
}

fn default_symmetry() -> String {
    SoupKind::new().symmetry().to_string()
}

fn default_size() -> (u32, u32) {
    SoupKind::new().size()
}

fn default_density() -> f64 {
    SoupKind::new().density()
}

impl Stored {
    fn kind(&self) -> Option<SoupKind> {
        let kind = SoupKind::new().with_symmetry(self.symmetry.parse().ok()?);
        kind.with_size(self.size.0, self.size.1)
            .ok()?
            .with_density(self.density)
            .ok()
    }

    /// It covers the values, not the text, so a census may be reformatted.
    fn checksum(&self) -> String {
        let list = |list: &SoupList| (list.count, list.seeds.clone());
        let longest: Vec<_> = self
            .longest_lived
            .iter()
            .map(|soup| (&soup.seed, soup.lifespan))
            .collect();
        let values = (
            (
                &self.rule,
                &self.seed,
                self.max_generations,
                self.max_population,
            ),
            (self.soups, self.planned_soups, &self.shards),
            (&self.objects, &self.examples, longest),
            [&self.growing, &self.exploded, &self.undecided].map(list),
        );
        let mut text = serde_json::to_vec(&values).unwrap_or_default();
        if self.kind() != Some(SoupKind::new()) || self.unnamed != SoupList::default() {
            let added = (
                self.kind().map(|kind| kind.to_string()),
                list(&self.unnamed),
            );
            text.extend(serde_json::to_vec(&added).unwrap_or_default());
        }
        if !self.machines.is_empty() {
            text.extend(serde_json::to_vec(&self.machines).unwrap_or_default());
        }
        let digest = Sha256::digest(text);
        format!("{digest:.16x}")
    }

    fn checked(&self) -> Result<Census, String> {
        let version = self.version;
        if version > VERSION {
            return Err(format!(
                "the census is of version {version}, which needs a newer sparselife"
            ));
        }
        let census = self
            .to_census()
            .filter(|_| self.checksum == self.checksum());
        let mut census =
            census.ok_or("the census is damaged: its contents do not match its checksum")?;
        if version == 1 && is_hexagonal(&self.rule) {
            for (code, count) in mem::take(&mut census.tally.objects) {
                for code in objects_of(&code, &self.rule).unwrap_or_else(|| vec![code]) {
                    census.tally.objects.entry(code).or_default().add(&count);
                }
            }
        }
        Ok(census)
    }

    fn to_census(&self) -> Option<Census> {
        let number = |seed: &String| seed.strip_prefix(&self.seed)?.parse().ok();
        let numbers = |seeds: &[String]| seeds.iter().map(number).collect::<Option<Vec<u64>>>();
        let list = |list: &SoupList| {
            Some(Count {
                total: list.count,
                soups: numbers(&list.seeds)?,
            })
        };
        let object = |(code, &total): (&String, &u64)| {
            Some((
                code.clone(),
                Count {
                    total,
                    soups: numbers(self.examples.get(code)?)?,
                },
            ))
        };
        let machine = |found: &MachineCount| {
            let (total, soups) = (found.count, numbers(&found.examples)?);
            Some((found.machine.clone(), Count { total, soups }))
        };
        let long_lived = |soup: &LongLived| Some((Reverse(soup.lifespan), number(&soup.seed)?));
        let slice = |(shard, &done): (&String, &u64)| {
            let shard: Shard = shard.parse().ok()?;
            (done <= shard.share_of(self.planned_soups)).then_some((shard, done))
        };
        let census = Census {
            settings: Settings {
                rule: self.rule.clone(),
                seed: self.seed.clone(),
                kind: self.kind()?,
                max_generations: self.max_generations,
                max_population: self.max_population,
            },
            planned: self.planned_soups,
            slices: self.shards.iter().map(slice).collect::<Option<_>>()?,
            tally: Tally {
                objects: self.objects.iter().map(object).collect::<Option<_>>()?,
                machines: self.machines.iter().map(machine).collect::<Option<_>>()?,
                longest_lived: self
                    .longest_lived
                    .iter()
                    .map(long_lived)
                    .collect::<Option<_>>()?,
                growing: list(&self.growing)?,
                exploded: list(&self.exploded)?,
                undecided: list(&self.undecided)?,
                unnamed: list(&self.unnamed)?,
            },
        };
        let count = census.slices.keys().next()?.count;
        let is_one_cut = census.slices.keys().all(|shard| shard.count == count);
        (is_one_cut && census.soups() == self.soups).then_some(census)
    }
}

impl From<&Census> for Stored {
    fn from(census: &Census) -> Self {
        let objects = census.objects();
        let each = || {
            objects
                .iter()
                .map(|object| (object.apgcode.clone(), object))
        };
        let Settings { rule, kind, .. } = &census.settings;
        let needs_version_2 = *kind != SoupKind::new() || rule.is_bounded() || is_hexagonal(rule);
        let needs_version_3 = !census.tally.machines.is_empty() || kind.symmetry().is_pseudo();
        let mut stored = Self {
            symmetry: kind.symmetry().to_string(),
            size: kind.size(),
            density: kind.density(),
            speeds: each()
                .filter_map(|(code, object)| Some((code, object.speed.clone()?)))
                .collect(),
            unnamed: census.unnamed(),
            rule: census.settings.rule.clone(),
            seed: census.settings.seed.clone(),
            soups: census.soups(),
            objects: each().map(|(code, object)| (code, object.count)).collect(),
            examples: each()
                .map(|(code, object)| (code, object.examples.clone()))
                .collect(),
            names: each()
                .filter_map(|(code, object)| Some((code, object.name.clone()?)))
                .collect(),
            shares: each().map(|(code, object)| (code, object.share)).collect(),
            machines: census.machines(),
            longest_lived: census.longest_lived(),
            growing: census.growing(),
            exploded: census.exploded(),
            undecided: census.undecided(),
            planned_soups: census.planned,
            shards: census
                .slices
                .iter()
                .map(|(shard, &done)| (shard.to_string(), done))
                .collect(),
            max_generations: census.settings.max_generations,
            max_population: census.settings.max_population,
            version: if needs_version_3 {
                3
            } else {
                1 + u32::from(needs_version_2)
            },
            checksum: String::new(),
        };
        stored.checksum = stored.checksum();
        stored
    }
}

impl Serialize for Census {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Census {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?
            .checked()
            .map_err(de::Error::custom)
    }
}
