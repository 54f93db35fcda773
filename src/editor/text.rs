//! Counts, positions and rectangles as people type them. They travel as text too, and so stay exact.

use anyhow::{Result, bail};
use num_bigint::{BigInt, BigUint};
use serde::{Deserialize, Deserializer, de};

use crate::base::{count::parse_count, geometry::Bounds};

/// A count that may have a sign.
pub fn signed(text: &str) -> Result<BigInt> {
    Ok(match text.strip_prefix('-') {
        Some(distance) => -BigInt::from(parse_count(distance)?),
        None => parse_count(text.strip_prefix('+').unwrap_or(text))?.into(),
    })
}

/// A rectangle: `X,Y,W,H`.
pub fn region(text: &str) -> Result<Bounds> {
    let [x, y, width, height] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
        bail!("expected left, top, width and height, such as -10,-10,40,30");
    };
    Ok(Bounds {
        x: signed(x)?,
        y: signed(y)?,
        width: parse_count(width)?,
        height: parse_count(height)?,
    })
}

/// What [`region`] reads.
pub fn of_region(at: &Bounds) -> String {
    format!("{},{},{},{}", at.x, at.y, at.width, at.height)
}

/// A value that is a string in JSON.
pub trait FromText: Sized {
    /// Reads it.
    fn from_text(text: &str) -> Result<Self>;
}

impl FromText for BigUint {
    fn from_text(text: &str) -> Result<Self> {
        Ok(parse_count(text)?)
    }
}

impl FromText for BigInt {
    fn from_text(text: &str) -> Result<Self> {
        signed(text)
    }
}

impl FromText for Bounds {
    fn from_text(text: &str) -> Result<Self> {
        region(text)
    }
}

/// For `#[serde(with = "text")]`.
pub fn deserialize<'de, T: FromText, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    T::from_text(&String::deserialize(from)?).map_err(de::Error::custom)
}
