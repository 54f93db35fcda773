//! Rounds on several threads.
//!
//! Moving a cache line between cores can cost more than a whole visit. So each thread keeps one
//! partition of the arena, some adjacent rows of tiles, from round to round, and finds its own awake tiles.

use std::time::{Duration, Instant};

use super::{
    Tuning,
    arena::{Next, TileId, take_flags},
    visit::{Frontier, Round},
};

pub(super) struct Workers {
    partitions: Vec<Partition>,
    tuning: &'static Tuning,
    /// Threads are used from this many awake tiles. It rises wherever they prove slower than one.
    pub threshold: usize,
    /// The least time that a visit has taken on one thread, in seconds.
    single_thread_cost: f64,
}

/// One thread's tiles.
#[derive(Default)]
#[repr(align(128))]
struct Partition {
    first: usize,
    awake: Vec<TileId>,
    frontier: Frontier,
    /// The seconds and the visits since the partitions were cut.
    time: f64,
    visits: f64,
}

impl Workers {
    pub fn new(tuning: &'static Tuning) -> Self {
        Self {
            partitions: Vec::new(),
            tuning,
            threshold: tuning.fewest_tiles_for_threads,
            single_thread_cost: f64::INFINITY,
        }
    }

    /// Takes note of a run of rounds, the last of which had `awake` tiles.
    pub fn review(&mut self, threads: usize, awake: usize, visits: usize, time: Duration) {
        let cost = time.as_secs_f64() / visits as f64;
        if visits < self.tuning.visits_to_time {
            return;
        }
        if threads == 1 {
            self.single_thread_cost = self.single_thread_cost.min(cost);
            self.threshold = self
                .tuning
                .fewest_tiles_for_threads
                .max(self.threshold - self.threshold / 16);
        } else if cost > self.single_thread_cost {
            self.threshold = awake * 3 / 2;
        }
    }

    /// Forgets the partitions, as when the tiles have been renumbered.
    pub fn forget_partitions(&mut self) {
        self.partitions.clear();
    }

    /// Adds the tiles that the last round visited to `awake`.
    pub fn list_awake(&self, awake: &mut Vec<TileId>) {
        for partition in &self.partitions {
            awake.extend_from_slice(&partition.awake);
        }
    }

    /// Cuts the arena into partitions that take equally long, unless the last cut is still fair.
    /// Cores differ in speed, and so do cores that other programs are using.
    pub fn balance(&mut self, threads: usize, flags: &[u8]) {
        let times = self.partitions.iter().map(|partition| partition.time);
        let mean = times.clone().sum::<f64>() / threads as f64;
        let wait = times.fold(0.0, f64::max) - mean;
        if self.partitions.len() == threads && wait < (mean / 32.0).max(self.tuning.longest_wait) {
            return;
        }
        self.partitions.resize_with(threads, Partition::default);
        let measured = self
            .partitions
            .iter()
            .all(|partition| partition.visits > 0.0 && partition.time > 0.0);
        let speed = |partition: &Partition| {
            if measured {
                partition.visits / partition.time
            } else {
                1.0
            }
        };
        let mut quota = 0.0;
        let speeds: f64 = self.partitions.iter().map(speed).sum();
        let raised = |group: &[u8]| group.iter().map(|&flag| usize::from(flag)).sum::<usize>();
        let (total, mut before) = (raised(flags), 0);
        let alignment = self.tuning.partition_alignment;
        let mut groups = flags.chunks(alignment);
        for partition in &mut self.partitions {
            while (before as f64) < quota && groups.len() > 0 {
                before += groups.next().map_or(0, raised);
            }
            quota += total as f64 * speed(partition) / speeds;
            (partition.time, partition.visits) = (0.0, 0.0);
            partition.first = flags
                .len()
                .min((flags.len().div_ceil(alignment) - groups.len()) * alignment);
        }
    }

    /// Visits the tiles whose `flags` are raised, and returns their number.
    pub fn visit(
        &mut self,
        round: &Round,
        flags: &mut [u8],
        next: Next,
        frontier: &mut Frontier,
    ) -> usize {
        visit_partitions(round, &mut self.partitions, flags, next);
        for partition in self
            .partitions
            .iter_mut()
            .filter(|partition| !partition.frontier.is_empty())
        {
            frontier.append(&mut partition.frontier);
        }
        self.partitions
            .iter()
            .map(|partition| partition.awake.len())
            .sum()
    }
}

/// `flags` and `next` start at the first partition's first tile.
fn visit_partitions(round: &Round, partitions: &mut [Partition], flags: &mut [u8], next: Next) {
    if let [partition] = partitions {
        let start = Instant::now();
        partition.awake.clear();
        take_flags(
            round.kernel.level,
            flags,
            partition.first,
            &mut partition.awake,
        );
        round.visit(&partition.awake, next, &mut partition.frontier);
        partition.time += start.elapsed().as_secs_f64();
        partition.visits += partition.awake.len() as f64;
        return;
    }
    let (early, late) = partitions.split_at_mut(partitions.len() / 2);
    let middle = late[0].first - early[0].first;
    let ((early_flags, late_flags), (early_next, late_next)) = (
        flags.split_at_mut(middle),
        next.split_at(late[0].first, round.view.age_planes()),
    );
    rayon::join(
        || visit_partitions(round, early, early_flags, early_next),
        || visit_partitions(round, late, late_flags, late_next),
    );
}
