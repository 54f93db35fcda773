//! The thresholds of the `tiles` engine.

#[derive(Debug)]
pub(crate) struct Tuning {
    /// A grid whose rows take no more bytes than this is always kept as rows.
    pub small_grid_bytes: usize,
    /// How often a grid that is kept as tiles is compared with an earlier generation.
    pub cycle_interval: u64,
    /// Scanning the flags of this many tiles costs as much as reading those around one.
    pub flags_a_tile: usize,
    /// The visits, for each tile in the arena, between two searches for ships.
    pub visits_between_searches: usize,
    /// With fewer tiles awake, or words in the rows, sharing the work costs more than it saves.
    pub fewest_tiles_for_threads: usize,
    pub fewest_words_for_threads: usize,
    /// Partitions start at multiples of this, so that no two share a cache line of flags.
    pub partition_alignment: usize,
    /// Partitions are cut again once one thread has kept the others waiting this many seconds.
    pub longest_wait: f64,
    /// It takes this many visits to tell whether threads are faster than one.
    pub visits_to_time: usize,
    /// More awake tiles than this overflow the last-level cache.
    pub most_tiles_in_cache: usize,
}

impl Tuning {
    pub const SHIPPED: Self = Self {
        small_grid_bytes: 1 << 18,
        cycle_interval: 1024,
        flags_a_tile: 1024,
        visits_between_searches: 64,
        fewest_tiles_for_threads: 256,
        fewest_words_for_threads: 1 << 15,
        partition_alignment: 64,
        longest_wait: 5e-5,
        visits_to_time: 1 << 14,
        most_tiles_in_cache: 1 << 18,
    };

    #[cfg(test)]
    pub const TINY: Self = Self {
        small_grid_bytes: 1 << 14,
        cycle_interval: 16,
        flags_a_tile: 4,
        visits_between_searches: 0,
        fewest_tiles_for_threads: 6,
        fewest_words_for_threads: 256,
        partition_alignment: 1,
        longest_wait: 1e-6,
        visits_to_time: usize::MAX,
        most_tiles_in_cache: 12,
    };
}
