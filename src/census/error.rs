//! Why a soup's description was refused.

use crate::base::quote::quoted;

/// A symmetry, size or density that was refused. Its message quotes the value and says what would do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SoupError(String);

impl SoupError {
    pub(super) fn new(setting: &str, value: &str, advice: impl AsRef<str>) -> Self {
        Self(format!(
            "{} is not a soup's {setting}: {}",
            quoted(value),
            advice.as_ref()
        ))
    }
}
