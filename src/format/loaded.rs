//! What reading gives.

use super::{Format, Warning};
use crate::pattern::Pattern;

/// A pattern that has been read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loaded {
    /// The pattern. Its cells may lie outside its grid: see [`Pattern::check_grid`].
    pub pattern: Pattern,
    /// The format that it was in.
    pub format: Format,
    /// What its reader should be told.
    pub warnings: Vec<Warning>,
    /// What the file holds and the pattern does not. It matters only to one who saves the pattern
    /// in the file's place.
    pub omissions: Vec<Warning>,
}
