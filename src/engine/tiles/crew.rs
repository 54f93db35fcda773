//! Rounds on several threads.
//!
//! Moving a cache line between cores can cost more than a whole visit. So each thread keeps one
//! range of the arena, a band of the plane, from round to round, and finds its own awake tiles.

use std::{
    mem,
    time::{Duration, Instant},
};

use super::{
    arena::TileId,
    tile::Tile,
    visit::{self, Frontier, Round},
};

/// With fewer tiles awake, handing out the work costs more than it saves on any machine.
pub(super) const FEWEST_TILES: usize = if cfg!(test) { 6 } else { 256 };

/// Ranges start at multiples of this, so that no two share a cache line of flags.
const ALIGNMENT: usize = if cfg!(test) { 1 } else { 64 };

/// Ranges are cut again once one thread has kept the others waiting for this many seconds.
const WORTH_MOVING: f64 = if cfg!(test) { 1e-6 } else { 5e-5 };

pub(super) struct Crew {
    shares: Vec<Share>,
    /// Flags for the round after this one, all lowered between rounds.
    pub next_flags: Vec<u8>,
    /// Threads are used from this many awake tiles. It rises wherever they prove slower than one.
    pub threshold: usize,
    /// The least time that a visit has taken on one thread, in seconds.
    solo_cost: f64,
}

/// One thread's tiles.
#[derive(Default)]
#[repr(align(128))]
struct Share {
    first: usize,
    awake: Vec<TileId>,
    frontier: Frontier,
    /// The seconds and the visits since the ranges were cut.
    time: f64,
    visits: f64,
}

impl Crew {
    pub fn new() -> Self {
        Self {
            shares: Vec::new(),
            next_flags: Vec::new(),
            threshold: FEWEST_TILES,
            solo_cost: f64::INFINITY,
        }
    }

    /// Takes note of a spell of rounds, the last of which had `awake` tiles.
    pub fn review(&mut self, threads: usize, awake: usize, visits: usize, time: Duration) {
        let cost = time.as_secs_f64() / visits as f64;
        if cfg!(test) || visits < 64 * FEWEST_TILES {
        } else if threads == 1 {
            self.solo_cost = self.solo_cost.min(cost);
            self.threshold = FEWEST_TILES.max(self.threshold - self.threshold / 16);
        } else if cost > self.solo_cost {
            self.threshold = awake * 3 / 2;
        }
    }

    /// Forgets the ranges, as when the tiles have been renumbered.
    pub fn disband(&mut self) {
        self.shares.clear();
    }

    /// The tiles that the last round visited.
    pub fn awake(&self) -> impl Iterator<Item = TileId> {
        self.shares
            .iter()
            .flat_map(|share| share.awake.iter().copied())
    }

    /// Cuts the arena into ranges that take equally long, unless the last cut is still fair.
    /// Cores differ in speed, and so do cores that other programs are using.
    pub fn balance(&mut self, threads: usize, flags: &[u8]) {
        if self.shares.len() == threads && {
            let times = self.shares.iter().map(|share| share.time);
            let (longest, mean) = (
                times.clone().fold(0.0, f64::max),
                times.sum::<f64>() / threads as f64,
            );
            longest - mean < (mean / 32.0).max(WORTH_MOVING)
        } {
            return;
        }
        self.shares.resize_with(threads, Share::default);
        let measured = self
            .shares
            .iter()
            .all(|share| share.visits > 0.0 && share.time > 0.0);
        let speed = |share: &Share| {
            if measured {
                share.visits / share.time
            } else {
                1.0
            }
        };
        let mut quota = 0.0;
        let speeds: f64 = self.shares.iter().map(speed).sum();
        let raised = |group: &[u8]| group.iter().map(|&flag| usize::from(flag)).sum::<usize>();
        let (total, mut before) = (raised(flags), 0);
        let mut groups = flags.chunks(ALIGNMENT);
        for share in &mut self.shares {
            while (before as f64) < quota && groups.len() > 0 {
                before += groups.next().map_or(0, raised);
            }
            quota += total as f64 * speed(share) / speeds;
            (share.time, share.visits) = (0.0, 0.0);
            share.first = flags
                .len()
                .min((flags.len().div_ceil(ALIGNMENT) - groups.len()) * ALIGNMENT);
        }
    }

    /// Visits the tiles whose `flags` are raised, and returns their number.
    /// The round's own flags must be the [`next_flags`](Self::next_flags).
    pub fn visit(
        &mut self,
        round: &Round,
        flags: &mut [u8],
        next: &mut [Tile],
        frontier: &mut Frontier,
    ) -> usize {
        visit_shares(round, &mut self.shares, flags, next);
        for share in self
            .shares
            .iter_mut()
            .filter(|share| !share.frontier.is_empty())
        {
            frontier.append(&mut share.frontier);
        }
        self.shares.iter().map(|share| share.awake.len()).sum()
    }

    pub fn take_next_flags(&mut self, len: usize) -> Vec<u8> {
        self.next_flags.resize(len, 0);
        mem::take(&mut self.next_flags)
    }
}

/// `flags` and `next` start at the first share's first tile.
fn visit_shares(round: &Round, shares: &mut [Share], flags: &mut [u8], next: &mut [Tile]) {
    if let [share] = shares {
        let start = Instant::now();
        share.awake.clear();
        visit::take_flags(round.kernel, flags, share.first, &mut share.awake);
        round.visit(&share.awake, next, share.first, &mut share.frontier);
        share.time += start.elapsed().as_secs_f64();
        share.visits += share.awake.len() as f64;
        return;
    }
    let (early, late) = shares.split_at_mut(shares.len() / 2);
    let middle = late[0].first - early[0].first;
    let ((early_flags, late_flags), (early_next, late_next)) =
        (flags.split_at_mut(middle), next.split_at_mut(middle));
    rayon::join(
        || visit_shares(round, early, early_flags, early_next),
        || visit_shares(round, late, late_flags, late_next),
    );
}
