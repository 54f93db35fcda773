//! Adding up the slices of a search, and refusing what does not belong together.

use super::{report::Census, settings::Settings, shard::Shard, soup::SoupKind};
use crate::base::error::Error;

/// Why a search could not be run, resumed or merged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CensusError {
    /// A census comes from a different search.
    #[error("it is from another search: its {setting} is {found}, not {expected}")]
    #[non_exhaustive]
    Mismatch {
        /// What differs, such as `seed`.
        setting: &'static str,
        /// The value in the census that was refused.
        found: String,
        /// The value that it had to have.
        expected: String,
    },
    /// Two censuses hold the same slice.
    #[error("it overlaps another: slice {shard} would be counted twice")]
    #[non_exhaustive]
    Overlap {
        /// The slice.
        shard: Shard,
    },
    /// The soups cannot be run.
    #[error(transparent)]
    Engine(#[from] Error),
}

pub(super) fn expect_same(
    setting: &'static str,
    found: impl ToString,
    expected: impl ToString,
) -> Result<(), CensusError> {
    let (found, expected) = (found.to_string(), expected.to_string());
    match found == expected {
        true => Ok(()),
        false => Err(CensusError::Mismatch {
            setting,
            found,
            expected,
        }),
    }
}

impl Settings {
    pub fn expect(&self, expected: &Self) -> Result<(), CensusError> {
        expect_same("rule", &self.rule, &expected.rule)?;
        expect_same(
            "seed",
            format!("{:?}", self.seed),
            format!("{:?}", expected.seed),
        )?;
        let (kind, its_kind) = (self.kind, expected.kind);
        let size = |kind: SoupKind| format!("{}x{}", kind.size().0, kind.size().1);
        expect_same("symmetry", kind.symmetry(), its_kind.symmetry())?;
        expect_same("soup size", size(kind), size(its_kind))?;
        expect_same("density", kind.density(), its_kind.density())?;
        expect_same(
            "generation limit",
            self.max_generations,
            expected.max_generations,
        )?;
        expect_same(
            "population limit",
            self.max_population,
            expected.max_population,
        )
    }
}

impl Census {
    /// Adds other slices of the same search. Once none is [`missing`](Self::missing), the census
    /// equals that of the search run whole.
    ///
    /// ```
    /// use sparselife::census::{Search, Shard};
    ///
    /// let search = Search::new("demo", 20);
    /// let slice = |index| search.clone().shard(Shard::new(index, 2).unwrap()).run();
    /// let mut census = slice(1)?;
    /// census.merge(&slice(2)?)?;
    /// assert_eq!(census, search.run()?);
    /// # Ok::<(), sparselife::census::CensusError>(())
    /// ```
    ///
    /// # Errors
    /// [`CensusError::Mismatch`] or [`CensusError::Overlap`]. This census is then unchanged.
    pub fn merge(&mut self, other: &Self) -> Result<(), CensusError> {
        other.settings.expect(&self.settings)?;
        expect_same("number of soups", other.planned, self.planned)?;
        let overlap = match (self.shard_count(), other.shard_count()) {
            (1, _) => other.slices.keys().next(),
            (_, 1) => self.slices.keys().next(),
            (ours, theirs) => {
                expect_same("number of slices", theirs, ours)?;
                other
                    .slices
                    .keys()
                    .find(|shard| self.slices.contains_key(shard))
            }
        };
        if let Some(&shard) = overlap {
            return Err(CensusError::Overlap { shard });
        }
        self.slices.extend(&other.slices);
        self.tally.add(&other.tally);
        if self.slices.len() == self.shard_count() as usize && self.missing().is_empty() {
            self.slices = [(Shard::WHOLE, self.planned)].into();
        }
        Ok(())
    }
}
