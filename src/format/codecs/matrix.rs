//! A matrix of cells, alone or in a JSON object. Its cells are packed as they come.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, SeqAccess, Unexpected, Visitor},
};

use super::metadata::Metadata;
use crate::{
    base::geometry::Cell,
    format::{
        Format, Loaded, ReadError, ReadOptions,
        error::ReadResult,
        input::text::Text,
        paste::{
            drawn_rows::Style,
            literal::{Fault, Literal},
        },
        runs::reader::{RunReader, StateReader},
    },
};

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut runs = StateReader::new(RunReader::new(Default::default(), options)?, options);
    let style = Style::under(options);
    read_cells(text, style, &mut runs).map_err(|fault| {
        let error = match fault {
            Fault::Expected(_, found) if found.is_empty() => {
                ReadError::cut_off("the matrix is not closed")
            }
            Fault::Expected(expected, found) => ReadError::expected(expected, &found),
            Fault::Cell(word) => style.not_a_cell(&word),
            Fault::Read(error) => return error,
        };
        error.at(text.line_number())
    })?;
    Metadata::new(options).finish(Format::Matrix, runs.finish()?)
}

fn read_cells(text: &mut Text<'_>, style: Style, runs: &mut StateReader) -> Result<(), Fault> {
    let mut literal = Literal::open(text, style)?;
    let (mut y, mut width) = (0, None);
    while literal.next_row()? {
        let (line, mut x) = (literal.line_number(), 0);
        while let Some(state) = literal.next_cell()? {
            runs.push(state)?;
            x += 1;
        }
        check_length(y, x, &mut width).map_err(|fault| ReadError::malformed(fault).at(line))?;
        runs.move_down(1)?;
        y += 1;
    }
    literal.finish()
}

/// Every row is as long as the first, which sets the `width`.
fn check_length(y: i64, length: i64, width: &mut Option<i64>) -> Result<(), String> {
    match *width.get_or_insert(length) {
        width if width == length => Ok(()),
        width => Err(format!(
            "row {y} has length {length} and row 0 has length {width}"
        )),
    }
}

/// Hands on each cell of a matrix, and whether it is live. The callee says whether to go on.
pub(crate) struct Matrix<'a>(pub &'a mut dyn FnMut(Cell, bool) -> bool);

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
            check_length(y, length, &mut width).map_err(de::Error::custom)?;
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
        let state = Style::default().state(cell.as_bytes());
        state
            .map(|state| Self(state == 1))
            .ok_or_else(|| E::invalid_value(Unexpected::Str(cell), &self))
    }
}
