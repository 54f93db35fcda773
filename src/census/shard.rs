//! One slice of a search.

use std::{fmt, str::FromStr};

/// Slice I of N: soups I - 1, I - 1 + N, I - 1 + 2N and so on. It is written `I/N`, with I from 1.
///
/// Taking every Nth soup means that a slice stays the same slice when its search is extended.
///
/// ```
/// use sparselife::census::Shard;
///
/// assert_eq!("3/8".parse().ok(), Shard::new(3, 8));
/// assert_eq!(Shard::new(0, 8), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shard {
    pub(super) index: u32,
    pub(super) count: u32,
}

impl Shard {
    /// The whole search, `1/1`.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    const MAX_COUNT: u32 = 1_000_000;

    /// Slice `index` of `count`, if 1 ≤ `index` ≤ `count` ≤ 1,000,000.
    pub fn new(index: u32, count: u32) -> Option<Self> {
        ((1..=count).contains(&index) && count <= Self::MAX_COUNT).then_some(Self { index, count })
    }

    /// How many of the first `soups` soups are in this slice.
    pub fn share_of(self, soups: u64) -> u64 {
        soups
            .saturating_sub(u64::from(self.index - 1))
            .div_ceil(self.count.into())
    }

    /// The number of this slice's soup at `position`.
    pub(super) fn soup(self, position: u64) -> u64 {
        position * u64::from(self.count) + u64::from(self.index - 1)
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = ParseShardError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok();
        let shard = |(index, count)| Self::new(number(index)?, number(count)?);
        text.split_once('/').and_then(shard).ok_or(ParseShardError)
    }
}

/// Text that was refused as a [`Shard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected I/N, such as 3/8, with I from 1 to N and N at most 1000000")]
#[non_exhaustive]
pub struct ParseShardError;
