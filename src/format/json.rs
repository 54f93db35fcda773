//! Our JSON, which is also how a [`Pattern`] goes through serde.

use std::{
    cell::Cell as Shared,
    fmt,
    io::{self, BufReader, Read, Write},
};

use num_bigint::BigUint;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
    ser::{self, SerializeSeq},
};
use serde_json::{error::Category, ser::Formatter, value::RawValue};

use super::{
    Format, Loaded, ReadError, ReadOptions, WriteError,
    error::ReadResult,
    limits::Sink,
    limits::{self, CommentBytes, MAX_LINE_BYTES},
    live_runs::LiveCells,
    matrix::Matrix,
    metadata::{self, Metadata},
    printable,
    text::Text,
};
use crate::{
    error::Result,
    pattern::{Blocks, BlocksBuilder, Pattern},
    rule::Rule,
};

#[derive(Serialize)]
struct Object<'a> {
    rule: &'a Rule,
    #[serde(serialize_with = "crate::big::serialize")]
    generation: &'a BigUint,
    #[serde(serialize_with = "list_cells")]
    cells: LiveCells<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    comments: &'a [String],
}

impl<'a> Object<'a> {
    fn new(pattern: &'a Pattern) -> Result<Self> {
        Ok(Self {
            rule: pattern.rule(),
            generation: pattern.generation(),
            cells: LiveCells::listed(pattern)?,
            name: pattern.name(),
            author: pattern.author(),
            comments: pattern.comments(),
        })
    }
}

fn list_cells<S: Serializer>(cells: &LiveCells<'_>, to: S) -> Result<S::Ok, S::Error> {
    let mut list = to.serialize_seq(Some(cells.count()))?;
    cells.for_each_cell(|cell| list.serialize_element(&cell))?;
    list.end()
}

/// As in [`Format::Json`]. It fails for a pattern too large to list.
impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Object::new(self).map_err(ser::Error::custom)?.serialize(to)
    }
}

pub(super) fn write(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let mut json = serde_json::Serializer::with_formatter(&mut *to, EveryControlEscaped);
    Object::new(pattern)?
        .serialize(&mut json)
        .map_err(io::Error::from)?;
    Ok(writeln!(to)?)
}

/// JSON demands escapes only below U+0020, but terminals also obey U+0080 to U+009F.
struct EveryControlEscaped;

impl Formatter for EveryControlEscaped {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        text.chars().try_for_each(|c| match c.is_control() {
            true => write!(to, "\\u{:04x}", u32::from(c)),
            false => write!(to, "{c}"),
        })
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Fields {
            metadata: Metadata::default(),
            state: &ReadState::default(),
        })
    }
}

/// Reads an object, or a bare matrix if that is the `format`.
pub(super) fn read(
    text: &mut Text<'_>,
    format: Format,
    options: &ReadOptions,
) -> ReadResult<Loaded> {
    let lines_before = text.line_number() - 1;
    let metadata = Metadata::new(options);
    let state = &ReadState {
        memory: options.memory,
        ..ReadState::default()
    };
    let mut json =
        serde_json::Deserializer::from_reader(BufReader::new(LimitedText { text, state }));
    let pattern = match format {
        Format::Matrix => state
            .matrix(|matrix| matrix.deserialize(&mut json))
            .map(|cells| Pattern::new().with_cells(cells)),
        _ => json.deserialize_map(Fields { metadata, state }),
    };
    let pattern = pattern
        .and_then(|pattern| json.end().map(|()| pattern))
        .map_err(|error| {
            let line = lines_before + error.line() as u64;
            let place = format!(" at line {} column {}", error.line(), error.column());
            let message = error.to_string();
            let message = printable(message.strip_suffix(&place).unwrap_or(&message));
            match (state.fault.take(), error.classify()) {
                (Some(fault), _) => fault.at(line),
                (None, Category::Io) => io::Error::from(error).into(),
                (None, Category::Eof) => ReadError::cut_off("the JSON is not closed").at(line),
                (None, _) => ReadError::malformed(format!(
                    "not a JSON pattern: {message:.200} at column {}",
                    error.column()
                ))
                .at(line),
            }
        })?;
    let mut size = CommentBytes::default();
    metadata::notes(&pattern).try_for_each(|(_, text)| size.add(text))?;
    Ok(Loaded {
        pattern,
        format,
        warnings: Vec::new(),
        omissions: Vec::new(),
    })
}

/// What passes between the file reader and the visitors, on either side of serde.
#[derive(Default)]
struct ReadState {
    /// serde holds a string or a number whole, so text without cells has to be limited.
    bytes_since_cell: Shared<usize>,
    /// serde's errors carry only a message.
    fault: Shared<Option<ReadError>>,
    memory: Option<usize>,
}

impl ReadState {
    /// The live cells of the matrix that `read` goes through.
    fn matrix<E>(&self, read: impl FnOnce(Matrix<'_>) -> Result<(), E>) -> Result<Blocks, E> {
        let mut blocks = BlocksBuilder::within(self.memory);
        read(Matrix(&mut |cell, is_live| {
            self.bytes_since_cell.set(0);
            let outcome = if is_live {
                blocks.add_cell(cell)
            } else {
                Ok(())
            };
            outcome
                .map_err(|fault| self.fault.set(Some(fault.into())))
                .is_ok()
        }))?;
        Ok(blocks.finish())
    }

    fn check<T, E: de::Error>(&self, outcome: Result<T, impl Into<ReadError>>) -> Result<T, E> {
        outcome.map_err(|fault| {
            let fault = fault.into();
            let error = E::custom(&fault);
            self.fault.set(Some(fault));
            error
        })
    }
}

struct LimitedText<'a, 'b> {
    text: &'a mut Text<'b>,
    state: &'a ReadState,
}

impl Read for LimitedText<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.text.peek(1).map_err(io::Error::other)?.read(into)?;
        self.text.consume(count);
        self.state.bytes_since_cell.update(|bytes| bytes + count);
        if self.state.bytes_since_cell.get() > MAX_LINE_BYTES {
            return Err(io::Error::other(ReadError::from(
                limits::too_many_comments(),
            )));
        }
        Ok(count)
    }
}

/// Where the cell (0, 0) is in a board that has grown.
#[derive(Deserialize)]
struct Origin {
    row: u32,
    column: u32,
}

struct Fields<'a> {
    metadata: Metadata,
    state: &'a ReadState,
}

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = Pattern;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a list of cells")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Pattern, A::Error> {
        let Self {
            mut metadata,
            state,
        } = self;
        let (mut cells, mut board, mut origin) = (None, None, None);
        let mut comments: Option<Vec<String>> = None;
        while let Some(key) = map.next_key::<String>()? {
            match key.to_ascii_lowercase().trim() {
                "cells" if cells.is_some() => return Err(de::Error::duplicate_field("cells")),
                "cells" => cells = Some(map.next_value_seed(CellList(state))?),
                "board" if cells.is_none() => {
                    board = Some(state.matrix(|matrix| map.next_value_seed(matrix))?)
                }
                "origin" if board.is_some() => origin = Some(map.next_value::<Origin>()?),
                "rule" => {
                    if let Some(rule) = map.next_value::<Option<String>>()? {
                        state.check(metadata.set_rule(rule.as_bytes()))?;
                    }
                }
                "generation" => {
                    if let Some(digits) = map.next_value::<Option<Box<RawValue>>>()? {
                        let digits = digits.get().trim_matches('"');
                        let digits = digits.strip_suffix(".0").unwrap_or(digits);
                        state.check(metadata.set_generation(digits.as_bytes()))?;
                    }
                }
                "name" => metadata.name = map.next_value()?,
                "author" => metadata.author = map.next_value()?,
                "comments" => comments = map.next_value()?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        let origin = origin.filter(|_| cells.is_none());
        let cells = cells
            .or(board)
            .ok_or_else(|| de::Error::missing_field("cells"))?;
        let mut pattern = metadata.finish(Format::Json, cells).pattern;
        if let Some(Origin { row, column }) = origin {
            pattern = pattern.shifted(-i64::from(column), -i64::from(row));
        }
        Ok(pattern.with_comments(comments.unwrap_or_default()))
    }
}

/// Packs cells into blocks as they come, so that no list of them is held.
struct CellList<'a>(&'a ReadState);

impl<'de> DeserializeSeed<'de> for CellList<'_> {
    type Value = Blocks;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Blocks, D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for CellList<'_> {
    type Value = Blocks;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of [x, y] pairs")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Blocks, A::Error> {
        let mut blocks = BlocksBuilder::within(self.0.memory);
        while let Some(cell) = list.next_element()? {
            self.0.check(blocks.add_cell(cell))?;
            self.0.bytes_since_cell.set(0);
        }
        Ok(blocks.finish())
    }
}
