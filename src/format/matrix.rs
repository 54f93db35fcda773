//! A JSON matrix of 0s and 1s, as a board prints. Its cells are packed as they come.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, SeqAccess, Unexpected, Visitor},
};

use crate::geometry::Cell;

/// Hands on each cell of a matrix, and whether it is live. The callee says whether to go on.
pub(super) struct Matrix<'a>(pub &'a mut dyn FnMut(Cell, bool) -> bool);

impl<'de> DeserializeSeed<'de> for Matrix<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Matrix<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        let (mut y, mut width) = (0, None);
        while let Some(length) = rows.next_element_seed(Row(y, self.0))? {
            let width = *width.get_or_insert(length);
            if length != width {
                let fault = format!("row {y} has length {length} and row 0 has length {width}");
                return Err(de::Error::custom(fault));
            }
            y += 1;
        }
        Ok(())
    }
}

/// The row at this y. It gives its length.
struct Row<'a>(i64, &'a mut dyn FnMut(Cell, bool) -> bool);

impl<'de> DeserializeSeed<'de> for Row<'_> {
    type Value = i64;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<i64, D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Row<'_> {
    type Value = i64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a row of 0s and 1s")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<i64, A::Error> {
        let mut x = 0;
        while let Some(State(is_live)) = cells.next_element()? {
            if !self.1(Cell::new(x, self.0), is_live) {
                return Err(de::Error::custom("too many cells"));
            }
            x += 1;
        }
        Ok(x)
    }
}

struct State(bool);

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self(false))
    }
}

impl Visitor<'_> for State {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("0 or 1")
    }

    fn visit_bool<E>(self, is_live: bool) -> Result<Self, E> {
        Ok(Self(is_live))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self, E> {
        let state = (value <= 1).then_some(Self(value == 1));
        state.ok_or_else(|| E::invalid_value(Unexpected::Unsigned(value), &self))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self, E> {
        let state = (value == 0.0 || value == 1.0).then_some(Self(value == 1.0));
        state.ok_or_else(|| E::invalid_value(Unexpected::Float(value), &self))
    }

    fn visit_str<E: de::Error>(self, cell: &str) -> Result<Self, E> {
        let state = super::grid::Style::default().state(cell.as_bytes());
        state
            .map(Self)
            .ok_or_else(|| E::invalid_value(Unexpected::Str(cell), &self))
    }
}
