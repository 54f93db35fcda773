//! Every version of a document, for undo and for going back in time.
//!
//! A version is its parent and one change. The cells of only some are kept, within a budget, and
//! those of the others are worked out again. So nothing is forgotten, and yet many edits to a huge
//! pattern take little more memory than a few.

use std::{
    iter,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use num_bigint::BigUint;

use super::plane::{Change, Means, Plane};
use crate::{base::geometry::Bounds, pattern::Pattern};

/// The cells of at most this many versions are kept.
const MOST_KEPT: usize = 64;

/// Tells apart the versions that differ by an edit, and not just by running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edition {
    pub(super) cells: u64,
    pub(super) notes: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Version {
    /// The one before it, unless it was reached by going back.
    pub parent: usize,
    pub change: Change,
    /// How long the change took.
    pub cost: Duration,
    pub generation: BigUint,
    /// A pattern with the name and comments, and no cells.
    pub notes: Pattern,
    pub selection: Option<Bounds>,
    pub edition: Edition,
    /// Whether it is undone and redone together with the one before it.
    pub is_joined: bool,
}

#[derive(Debug)]
pub(super) struct History {
    /// In the order that they were made. Those after `present` have been undone.
    versions: Vec<Version>,
    pub present: usize,
    kept: Vec<Kept>,
    /// The bytes that the kept cells of other versions than the present may take.
    budget: usize,
}

#[derive(Debug)]
struct Kept {
    version: usize,
    cells: Pattern,
}

impl History {
    pub fn new(first: Version, budget: usize) -> Self {
        Self {
            versions: vec![first],
            present: 0,
            kept: Vec::new(),
            budget,
        }
    }

    pub fn version(&self, at: usize) -> &Version {
        &self.versions[at]
    }

    pub fn now(&self) -> &Version {
        self.version(self.present)
    }

    pub fn now_mut(&mut self) -> &mut Version {
        &mut self.versions[self.present]
    }

    /// Adds a version after the present, in place of any that were undone.
    pub fn push(&mut self, version: Version, cells: &Pattern) {
        self.versions.truncate(self.present + 1);
        self.kept.retain(|kept| kept.version <= self.present);
        self.versions.push(version);
        self.present += 1;
        self.keep(self.present, cells);
    }

    /// Makes that many of the last versions part of the change before them.
    pub fn join(&mut self, count: usize) {
        let latest = self.versions[1..].iter_mut().rev().take(count);
        latest.for_each(|version| version.is_joined = true);
    }

    pub fn before_undo(&self) -> Option<usize> {
        let first = (0..=self.present).rfind(|&at| !self.versions[at].is_joined)?;
        first.checked_sub(1)
    }

    pub fn after_redo(&self) -> Option<usize> {
        let later = self.versions[self.present + 1..].split_first()?.1;
        Some(self.present + 1 + later.iter().take_while(|it| it.is_joined).count())
    }

    /// `at`, its parent and so on, back to the pattern that was opened.
    fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(at), |&at| match self.versions[at].change {
            Change::Open(_) => None,
            _ => Some(self.versions[at].parent),
        })
    }

    /// The versions that led to the present, latest first, as far back as generations count.
    pub fn timeline(&self) -> impl Iterator<Item = usize> {
        let mut has_started = false;
        self.ancestors(self.present).take_while(move |&at| {
            let is_start = matches!(self.versions[at].change, Change::StartHere);
            !std::mem::replace(&mut has_started, is_start)
        })
    }

    fn kept(&self, at: usize) -> Option<&Pattern> {
        let kept = self.kept.iter().find(|kept| kept.version == at);
        kept.map(|kept| &kept.cells)
    }

    /// `at` and those of its ancestors whose changes would have to be made again to reach it.
    fn to_replay(&self, at: usize) -> impl Iterator<Item = usize> {
        let ancestors = self.ancestors(at).skip(1);
        iter::once(at).chain(ancestors.take_while(|&at| self.kept(at).is_none()))
    }

    /// The cells of any version.
    pub fn plane_at(&mut self, at: usize, means: Means) -> Result<Plane> {
        if let Some(cells) = self.kept(at) {
            return Ok(Plane::new(cells.clone()));
        }
        let mut pending: Vec<_> = self.to_replay(at).collect();
        let start = pending
            .last()
            .and_then(|&at| self.kept(self.versions[at].parent));
        let mut plane = Plane::new(start.cloned().unwrap_or_default());
        while let Some(next) = pending.pop() {
            ensure!(
                !means.cancel.is_cancelled(),
                "stopped, and nothing was changed"
            );
            let started = Instant::now();
            plane.apply(&self.versions[next].change, means)?;
            self.versions[next].cost = started.elapsed();
            // The next undos find cells close by.
            if (pending.len() + 1).is_power_of_two() {
                self.keep(next, plane.pattern());
            }
        }
        Ok(plane)
    }

    /// Keeps the cells of a version. Those of others may go: first what is quick to work out again,
    /// and far from the present.
    pub fn keep(&mut self, version: usize, cells: &Pattern) {
        self.kept.retain(|kept| kept.version != version);
        while self.kept.len() >= MOST_KEPT || self.kept_bytes() > self.budget {
            let worth = |kept: &Kept| {
                let costs = self
                    .to_replay(kept.version)
                    .map(|at| self.versions[at].cost);
                costs.sum::<Duration>() / (1 + kept.version.abs_diff(self.present) as u32)
            };
            let least = (0..self.kept.len()).min_by_key(|&at| worth(&self.kept[at]));
            self.kept.swap_remove(least.unwrap_or(0));
        }
        let cells = cells.clone();
        self.kept.push(Kept { version, cells });
    }

    pub fn kept_bytes(&self) -> usize {
        self.kept
            .iter()
            .map(|kept| kept.cells.states().bytes())
            .sum()
    }
}
