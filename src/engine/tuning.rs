//! The thresholds that decide how the engines work, and never what they find. `auto`, `tiles`
//! and HashLife each have a part.
//!
//! Tests run with the shipped values, and with tiny ones that bring threads, batches and changes of
//! engine to small patterns.

#[derive(Debug)]
pub(crate) struct Tuning {
    /// Whether to start more threads than there are cores, when asked. They would only queue.
    pub threads_past_cores: bool,
    /// Large tiles use threads from this much work a generation.
    pub least_work_for_threads: u64,
    pub auto: super::auto::Tuning,
    pub tiles: super::tiles::Tuning,
    pub hash: super::hash::Tuning,
}

impl Tuning {
    pub const SHIPPED: Self = Self {
        threads_past_cores: false,
        least_work_for_threads: 40_000,
        auto: super::auto::Tuning::SHIPPED,
        tiles: super::tiles::Tuning::SHIPPED,
        hash: super::hash::Tuning::SHIPPED,
    };

    #[cfg(test)]
    pub const TINY: Self = Self {
        threads_past_cores: true,
        least_work_for_threads: 0,
        auto: super::auto::Tuning::TINY,
        tiles: super::tiles::Tuning::TINY,
        hash: super::hash::Tuning::TINY,
    };
}
