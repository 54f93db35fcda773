//! HashLife's part of the engines' [tuning](crate::engine::tuning).

#[derive(Debug)]
pub(crate) struct Tuning {
    /// The nodes that a worker starts in one round, and the pairs that StreamLife takes together.
    pub group: usize,
    pub stream_batch: usize,
    /// A worker with this many nodes yet to start has some to spare.
    pub surplus: usize,
    /// No node below this level is worth handing to another worker.
    pub lowest_shared_level: u32,
    /// The work in all before threads are started, and in a step before they are woken.
    pub work_before_threads: u64,
    pub work_before_sharing: u64,
    /// The memory limit allows one worker for each this many bytes.
    pub memory_a_worker: usize,
    /// The fewest entries that a thread is woken to index.
    pub entries_a_thread: usize,
    /// The work before the pattern is first searched for glider streams.
    pub work_before_streams: u64,
}

impl Tuning {
    pub const SHIPPED: Self = Self {
        group: 16,
        stream_batch: 128,
        surplus: 8,
        lowest_shared_level: 7,
        work_before_threads: 4_000_000,
        work_before_sharing: 200_000,
        memory_a_worker: 8 << 20,
        entries_a_thread: 1 << 15,
        work_before_streams: 40_000_000,
    };

    #[cfg(test)]
    pub const TINY: Self = Self {
        group: 2,
        stream_batch: 4,
        surplus: 1,
        lowest_shared_level: 6,
        work_before_threads: 0,
        work_before_sharing: 0,
        memory_a_worker: 0,
        entries_a_thread: 256,
        work_before_streams: 400_000,
    };
}
