//! HashLife's part of the engines' [tuning](crate::engine::tuning).

#[derive(Debug)]
pub(crate) struct Tuning {
    /// The most nodes of one level that a worker advances together.
    pub batch: usize,
    /// Among several workers, each leaves some nodes to the others once it has this many.
    pub shared_batch: usize,
    /// The work in all before threads are started, and in each step before they are woken.
    pub work_before_threads: u64,
    pub work_before_waking: u64,
    /// The work of each worker between reviews of sharing.
    pub period: u64,
    /// Several workers that do less than this times what one did are short of cores.
    pub least_speed_up: f64,
    /// Rounds of more work than this may be worth sharing.
    pub round_to_share: u64,
    /// Sharing slows every look-up, so it must do the work of this many workers without repeats.
    pub least_useful_workers: f64,
    /// The memory limit allows one worker for each this many bytes.
    pub memory_a_worker: usize,
    /// The fewest entries that a thread is woken to index.
    pub entries_a_thread: usize,
    /// The work before the pattern is first searched for glider streams.
    pub work_before_streams: u64,
}

impl Tuning {
    pub const SHIPPED: Self = Self {
        batch: 256,
        shared_batch: 16,
        work_before_threads: 12_000_000,
        work_before_waking: 100_000,
        period: 4_000_000,
        least_speed_up: 0.7,
        round_to_share: 600,
        least_useful_workers: 1.4,
        memory_a_worker: 8 << 20,
        entries_a_thread: 1 << 17,
        work_before_streams: 40_000_000,
    };

    #[cfg(test)]
    pub const TINY: Self = Self {
        batch: 4,
        shared_batch: 1,
        work_before_threads: 0,
        work_before_waking: 0,
        period: 5_000,
        least_speed_up: 0.0,
        round_to_share: 0,
        least_useful_workers: 1.2,
        memory_a_worker: 0,
        entries_a_thread: 256,
        work_before_streams: 400_000,
    };
}
