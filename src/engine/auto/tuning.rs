//! The thresholds of the `auto` engine. Work is in the units of `tiles`, each about a nanosecond.

#[derive(Debug)]
pub(crate) struct Tuning {
    /// The work that tiles do before they are first reviewed, and at least between two reviews.
    pub shortest_epoch: f64,
    /// A run with less work left than this is not worth a trial.
    pub least_forecast: f64,
    /// HashLife may fall behind tiles by this share of what they would need for the whole run.
    pub share: f64,
    /// A trial must be able to pay for this many generations of tiles, since HashLife starts cold.
    pub warm_up_generations: f64,
    /// The work of moving one 8×8 block to the other engine.
    pub block_work: f64,
    /// What a unit of HashLife's work is worth.
    pub hash_weight: f64,
}

impl Tuning {
    pub const SHIPPED: Self = Self {
        shortest_epoch: 1.5e5,
        least_forecast: 3e6,
        share: 0.25,
        warm_up_generations: 1500.0,
        block_work: 150.0,
        hash_weight: 0.8,
    };

    #[cfg(test)]
    pub const TINY: Self = Self {
        shortest_epoch: 300.0,
        least_forecast: 0.0,
        share: 30.0,
        warm_up_generations: 0.0,
        block_work: 0.0,
        hash_weight: 4.0,
    };
}
