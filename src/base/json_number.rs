//! Big integers as plain JSON numbers, for `#[serde(with = "crate::base::json_number")]`.

use std::{fmt::Display, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

pub(crate) fn serialize<S: Serializer>(number: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    let digits = number.to_string();
    if let Ok(small) = digits.parse() {
        to.serialize_i64(small)
    } else {
        let raw = RawValue::from_string(digits).map_err(ser::Error::custom)?;
        raw.serialize(to)
    }
}

pub(crate) fn deserialize<'de, T: FromStr, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let raw = Box::<RawValue>::deserialize(from)?;
    let digits = raw.get();
    let not_whole = |_| de::Error::custom(format!("expected a whole number, found {digits:.40}"));
    digits.parse().map_err(not_whole)
}
