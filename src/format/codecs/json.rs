//! Our JSON, which is also how a [`Pattern`] goes through serde.

use std::{
    cell::Cell as Shared,
    fmt,
    io::{self, BufReader, Read, Write},
    mem,
};

use hashbrown::HashMap;
use num_bigint::BigUint;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Unexpected::Signed, Visitor},
    ser::{self, SerializeSeq},
};
use serde_json::{error::Category, ser::Formatter, value::RawValue};

use super::{
    json_integer::Whole,
    matrix::Matrix,
    metadata::{self, Metadata},
};
use crate::{
    base::{
        error::{Error, Result},
        geometry::Cell,
    },
    format::{
        Format, Loaded, ReadError, ReadOptions, WriteError,
        error::ReadResult,
        input::{
            limits::{self, CommentBytes, MAX_LINE_BYTES, Sink},
            text::Text,
        },
        printable, printable_json,
        rules::{declared::FileRule, naming::Naming},
        runs::{live_runs::LiveCells, state_runs::StateRuns},
    },
    pattern::{
        Blocks, BlocksBuilder, MAX_BLOCKS, Pattern, Square, StateBlock, States, too_many_blocks,
    },
    rule::Rule,
};

#[derive(Serialize)]
struct Object<'a> {
    rule: &'a Rule,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_file: Option<&'a str>,
    #[serde(serialize_with = "crate::base::json_number::serialize")]
    generation: &'a BigUint,
    #[serde(serialize_with = "list_cells")]
    cells: (LiveCells<'a>, Option<StateRuns>),
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    comments: &'a [String],
}

impl<'a> Object<'a> {
    fn new(pattern: &'a Pattern, naming: &'a Naming) -> Result<Self> {
        Ok(Self {
            rule: pattern.rule(),
            rule_file: naming.embedded(),
            generation: pattern.generation(),
            cells: (
                LiveCells::listed(pattern)?,
                (pattern.rule().states() > 2)
                    .then(|| StateRuns::new(pattern))
                    .transpose()?,
            ),
            name: pattern.name(),
            author: pattern.author(),
            comments: pattern.comments(),
        })
    }
}

fn list_cells<S: Serializer>(
    (cells, states): &(LiveCells<'_>, Option<StateRuns>),
    to: S,
) -> Result<S::Ok, S::Error> {
    let mut list = to.serialize_seq(Some(cells.count()))?;
    match states {
        Some(states) => {
            states.for_each_cell(|Cell { x, y }, state| list.serialize_element(&(x, y, state)))
        }
        None => cells.for_each_cell(|cell| list.serialize_element(&cell)),
    }?;
    list.end()
}

/// As in [`Format::Json`]. It fails for a pattern too large to list.
impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let naming = Naming::of(self.rule(), Format::Json, None);
        Object::new(self, &naming)
            .map_err(ser::Error::custom)?
            .serialize(to)
    }
}

pub(crate) fn write(
    pattern: &Pattern,
    naming: &Naming,
    to: &mut Sink<'_>,
) -> Result<(), WriteError> {
    let mut json = serde_json::Serializer::with_formatter(&mut *to, EveryControlEscaped);
    Object::new(pattern, naming)?
        .serialize(&mut json)
        .map_err(io::Error::from)?;
    Ok(writeln!(to)?)
}

/// JSON demands escapes only below U+0020, but terminals obey more than that.
struct EveryControlEscaped;

impl Formatter for EveryControlEscaped {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        to.write_all(printable_json(text).as_bytes())
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let loaded = from.deserialize_map(Fields {
            metadata: Metadata::default(),
            state: &ReadState::default(),
            is_value: true,
        });
        loaded.map(|loaded| loaded.pattern)
    }
}

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let lines_before = text.line_number() - 1;
    let metadata = Metadata::new(options);
    let state = &ReadState {
        memory: options.memory,
        ..ReadState::default()
    };
    let mut json =
        serde_json::Deserializer::from_reader(BufReader::new(LimitedText { text, state }));
    let loaded = json.deserialize_map(Fields {
        metadata,
        state,
        is_value: false,
    });
    let loaded = loaded
        .and_then(|loaded| json.end().map(|()| loaded))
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
    metadata::notes(&loaded.pattern).try_for_each(|(_, text)| size.add(text))?;
    Ok(loaded)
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
    /// Whether it is a value that went through serde, which must come back with its states.
    is_value: bool,
}

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = Loaded;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a list of cells")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Loaded, A::Error> {
        let Self {
            mut metadata,
            state,
            is_value,
        } = self;
        let mut has_triples = false;
        let (mut cells, mut board, mut origin) = (None, None, None);
        let mut comments: Option<Vec<String>> = None;
        while let Some(key) = map.next_key::<String>()? {
            match key.to_ascii_lowercase().trim() {
                "cells" if cells.is_some() => return Err(de::Error::duplicate_field("cells")),
                "cells" => {
                    cells = Some(map.next_value_seed(CellList {
                        state,
                        rule: &mut metadata.rule,
                        has_triples: &mut has_triples,
                    })?)
                }
                "board" if cells.is_none() => {
                    board = Some(state.matrix(|matrix| map.next_value_seed(matrix))?)
                }
                "origin" if board.is_some() => origin = Some(map.next_value::<Origin>()?),
                "rule" => {
                    if let Some(rule) = map.next_value::<Option<String>>()? {
                        state.check(metadata.set_rule(rule.as_bytes(), None))?;
                    }
                }
                "rule_file" => {
                    if let Some(text) = map.next_value::<Option<String>>()? {
                        state.check(metadata.rule.look_in(text.as_bytes(), 1))?;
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
            .or(board.map(States::from))
            .ok_or_else(|| de::Error::missing_field("cells"))?;
        if is_value && has_triples {
            state.check(metadata.rule.keep_states())?;
        }
        let mut loaded = state.check(metadata.finish(Format::Json, cells))?;
        if let Some(Origin { row, column }) = origin {
            loaded.pattern = (loaded.pattern).shifted(-i64::from(column), -i64::from(row));
        }
        loaded.pattern = loaded.pattern.with_comments(comments.unwrap_or_default());
        Ok(loaded)
    }
}

/// Packs cells into blocks as they come, so that no list of them is held.
struct CellList<'a> {
    state: &'a ReadState,
    rule: &'a mut FileRule,
    has_triples: &'a mut bool,
}

impl<'de> DeserializeSeed<'de> for CellList<'_> {
    type Value = States;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<States, D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for CellList<'_> {
    type Value = States;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of [x, y] pairs")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<States, A::Error> {
        let Self {
            state: reading,
            rule,
            has_triples,
        } = self;
        let mut occupied = BlocksBuilder::within(reading.memory);
        // Only the cells in states above 1.
        let mut squares = HashMap::<_, Square>::new();
        let mut is_seen = [false; 256];
        let mut add = |cell @ Cell { x, y }, state: Option<u8>| {
            *has_triples |= state.is_some();
            let state = state.unwrap_or(1);
            if state > 0 {
                occupied.add_cell(cell)?;
            }
            if state > 1 {
                if !mem::replace(&mut is_seen[usize::from(state)], true) {
                    rule.check_state(state)?;
                    rule.note_state(state, None);
                }
                squares.entry((x >> 3, y >> 3)).or_insert([0; 64])[StateBlock::index_of(cell)] =
                    state;
                check_room(squares.capacity(), reading.memory)?;
            }
            reading.bytes_since_cell.set(0);
            Ok(())
        };
        while list.next_element_seed(Entry(reading, &mut add))?.is_some() {}
        let higher = squares
            .into_iter()
            .map(|((x, y), states)| StateBlock { x, y, states });
        let planes = higher.collect::<States>().planes().to_vec();
        Ok(States::new(occupied.finish().into(), planes))
    }
}

/// `[x, y]` or `[x, y, state]`. It is handed on before it closes, so that a fault has its line.
struct Entry<'a, F>(&'a ReadState, F);

impl<'de, F: FnOnce(Cell, Option<u8>) -> ReadResult<()>> DeserializeSeed<'de> for Entry<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de, F: FnOnce(Cell, Option<u8>) -> ReadResult<()>> Visitor<'de> for Entry<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[x, y] or [x, y, state]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut numbers: A) -> Result<(), A::Error> {
        let mut coordinate = |index| match numbers.next_element()? {
            Some(Whole(coordinate)) => Ok(coordinate),
            None => Err(de::Error::invalid_length(index, &self)),
        };
        let cell = Cell::new(coordinate(0)?, coordinate(1)?);
        let state = numbers.next_element()?.flatten().map(|Whole(state)| {
            let expected = "a state from 0 to 255";
            u8::try_from(state).map_err(|_| de::Error::invalid_value(Signed(state), &expected))
        });
        let state = state.transpose()?;
        if state.is_some() && numbers.next_element::<IgnoredAny>()?.is_some() {
            return Err(de::Error::invalid_length(4, &self));
        }
        self.0.check(self.1(cell, state))
    }
}

/// A square of states takes the room of four blocks of bits.
fn check_room(squares: usize, memory: Option<usize>) -> Result<()> {
    match memory {
        _ if 4 * squares > MAX_BLOCKS => Err(too_many_blocks()),
        Some(limit) if squares * size_of::<StateBlock>() > limit.max(1 << 20) => {
            Err(Error::OutOfMemory { limit })
        }
        _ => Ok(()),
    }
}
