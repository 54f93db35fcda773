//! The number of cells in each state, for the reports of `run` and `info`.

use std::{collections::BTreeMap, fmt};

use serde::{
    Serialize, Serializer,
    ser::{Error, SerializeMap},
};
use serde_json::value::RawValue;
use sparselife::{BigUint, Pattern, Rule};

#[derive(Debug)]
pub struct StateCounts(BTreeMap<u8, BigUint>);

impl StateCounts {
    /// Under a two-state rule there are none, and `pattern` is not called.
    pub fn under(rule: &Rule, pattern: impl FnOnce() -> Pattern) -> Option<Self> {
        (rule.states() > 2).then(|| Self(pattern().state_counts()))
    }
}

/// `{"1":40,"2":12}`, with numbers of any size.
impl Serialize for StateCounts {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(Some(self.0.len()))?;
        for (state, count) in &self.0 {
            let count = RawValue::from_string(count.to_string()).map_err(Error::custom)?;
            map.serialize_entry(state, &count)?;
        }
        map.end()
    }
}

/// `1: 40, 2: 12`.
impl fmt::Display for StateCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self
            .0
            .iter()
            .map(|(state, count)| format!("{state}: {count}"));
        match counts.collect::<Vec<_>>().join(", ") {
            text if text.is_empty() => f.write_str("none"),
            text => f.write_str(&text),
        }
    }
}
