//! Small bridges between Python's arguments and the library's builders and reports.

use serde::{
    Deserialize, Serialize,
    de::{self, IntoDeserializer},
};

use crate::error::{Failure, Result};

/// Calls a builder's method for a keyword that was given.
pub trait SetIf: Sized {
    fn set_if<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<Builder> SetIf for Builder {}

/// One of the library's enums, by its name in JSON.
pub fn named<'a, T: Deserialize<'a>>(what: &str, name: &'a str) -> Result<T> {
    let refusal =
        |error: de::value::Error| Failure::new(error.to_string().replace("variant", what));
    T::deserialize(name.into_deserializer()).map_err(refusal)
}

pub fn to_json(report: &impl Serialize) -> Result<String> {
    serde_json::to_string(report).map_err(Failure::new)
}
