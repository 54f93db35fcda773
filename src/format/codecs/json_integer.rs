//! A whole number in JSON, which a data frame writes as `3.0` and a spreadsheet as `"3"`.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{Error, Unexpected, Visitor},
};

/// From here on, a floating-point number may be a neighbour of the one that was meant.
const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub(crate) struct Whole(pub i64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self(0))
    }
}

impl Visitor<'_> for Whole {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an exact whole number within 64 bits")
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self, E> {
        Ok(Self(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Self, E> {
        let whole = value.try_into().map(Self);
        whole.map_err(|_| E::invalid_value(Unexpected::Unsigned(value), &self))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Self, E> {
        match value.fract() == 0.0 && value.abs() < FIRST_INEXACT {
            true => Ok(Self(value as i64)),
            false => Err(E::invalid_value(Unexpected::Float(value), &self)),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        let whole = text.trim().parse().map(Self);
        whole.map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}
