//! HashLife's part of the engines' [tuning](crate::engine::tuning).

#[derive(Debug)]
pub(crate) struct Tuning {
    /// The nodes of one level that are advanced together.
    pub batch: usize,
}

impl Tuning {
    pub const SHIPPED: Self = Self { batch: 256 };

    #[cfg(test)]
    pub const TINY: Self = Self { batch: 4 };
}
