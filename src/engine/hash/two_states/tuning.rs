//! HashLife's part of the engines' [tuning](crate::engine::tuning).

#[derive(Debug)]
pub(crate) struct Tuning {
    /// The tasks that a worker takes in one round, and the pairs that StreamLife takes together.
    pub group: usize,
    pub stream_batch: usize,
    /// A worker with this many tasks ready has some to spare, and one with half as many asks for more.
    pub surplus: usize,
    /// No node below this level is worth handing to another worker.
    pub lowest_shared_level: u32,
    /// The work in all before threads are started, and in each step before they are woken.
    pub work_before_threads: u64,
    pub work_before_waking: u64,
    /// The work between reviews of sharing: with one worker, and with several.
    pub period: [u64; 2],
    /// Several workers that do less than this times what one did are short of cores.
    pub least_speed_up: f64,
    /// Rounds of more work than this are worth sharing. Shared ones of less than that are not, since
    /// the workers would mostly wait for each other.
    pub round_to_share: u64,
    pub round_to_stay_shared: u64,
    /// The memory limit allows one worker for each this many bytes.
    pub memory_a_worker: usize,
    /// The fewest entries that a thread is woken to index.
    pub entries_a_thread: usize,
    /// The work before the pattern is first searched for glider streams.
    pub work_before_streams: u64,
}

impl Tuning {
    pub const SHIPPED: Self = Self {
        group: 96,
        surplus: 12,
        stream_batch: 128,
        lowest_shared_level: 7,
        work_before_threads: 40_000_000,
        work_before_waking: 100_000,
        period: [1_000_000, 8_000_000],
        least_speed_up: 0.7,
        round_to_share: 1300,
        round_to_stay_shared: 600,
        memory_a_worker: 8 << 20,
        entries_a_thread: 1 << 17,
        work_before_streams: 40_000_000,
    };

    #[cfg(test)]
    pub const TINY: Self = Self {
        group: 2,
        surplus: 2,
        stream_batch: 4,
        lowest_shared_level: 6,
        work_before_threads: 0,
        work_before_waking: 0,
        period: [500, 200_000],
        least_speed_up: 0.0,
        round_to_share: 0,
        round_to_stay_shared: 215,
        memory_a_worker: 0,
        entries_a_thread: 256,
        work_before_streams: 400_000,
    };
}
