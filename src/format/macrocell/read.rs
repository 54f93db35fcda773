//! Reads a macrocell file into a quadtree.

use std::mem;

use rayon::{ThreadPool, prelude::*};

use super::root::{check_size, corner};
use crate::{
    error::Error,
    format::{
        Format, Loaded, ReadError, ReadErrorKind, ReadOptions,
        error::ReadResult,
        metadata::Metadata,
        parallel::{self, PIECE_BYTES, Workers},
        text::{self, Text},
    },
    pattern::{LEAF_LEVEL, MAX_LEVEL, NodeId, TreeBuilder},
};

/// Threads gain nothing on less text than this.
const ONE_THREAD_BYTES: u64 = 1 << 19;

/// So little is lost among the memory that any process has.
const SMALL_TREE_BYTES: usize = 2 << 20;

pub(in crate::format) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut metadata = Metadata::new(options);
    let mut nodes = Nodes {
        memory: options.memory,
        ..Nodes::default()
    };
    let mut workers = Workers::new(text, ONE_THREAD_BYTES, options);
    while text.skip_space()?.is_some() {
        if let Some(pool) = workers.pool(text) {
            read_in_parallel(text, &mut nodes, pool)?;
            workers.stand_back(text);
            continue;
        }
        let line = text.line()?;
        match line.text {
            [b'#', b'R' | b'r', rule @ ..] if is_value(line.text[1], rule) => {
                metadata.set_rule(rule)
            }
            [b'#', b'G' | b'g', count @ ..] if is_value(line.text[1], count) => {
                metadata.set_generation(count)
            }
            [b'#', ..] => metadata.add_hash_line(line.text),
            [b'[', ..] if nodes.by_number.is_empty() && text::starts_like(line.text, b"[M2]") => {
                Ok(())
            }
            _ => parse(line.text).and_then(|node| nodes.add(node)),
        }
        .map_err(|error| error.at(line.number))?;
    }
    let (level, root) = nodes.by_number.pop().unwrap_or((LEAF_LEVEL, 0));
    let tree = nodes.tree.finish(level, root, corner(level));
    Ok(metadata.finish(Format::Macrocell, tree))
}

/// Reads up to the first piece with a line that is no node. The lines of one batch are linked, which
/// must be done in order, while the next is parsed.
fn read_in_parallel(text: &mut Text<'_>, nodes: &mut Nodes, pool: &ThreadPool) -> ReadResult<()> {
    let mut line = text.line_number();
    let mut link = |pieces: Vec<Vec<Node>>| {
        pieces.into_iter().flatten().try_for_each(|node| {
            line += 1;
            nodes.add(node).map_err(|error| error.at(line - 1))
        })
    };
    let mut waiting = Vec::new();
    let mut is_plain = true;
    while is_plain {
        let mut rest = parallel::batch(text, pool)?;
        let mut pieces = Vec::new();
        while let Some(end) = memchr::memrchr(b'\n', &rest[..rest.len().min(PIECE_BYTES)]) {
            pieces.push(&rest[..=end]);
            rest = &rest[end + 1..];
        }
        let (linked, parsed): (_, Vec<_>) = pool.join(
            || link(mem::take(&mut waiting)),
            || {
                pieces
                    .par_iter()
                    .with_max_len(1)
                    .map(|piece| parse_lines(piece))
                    .collect()
            },
        );
        linked?;
        waiting.extend(parsed.into_iter().map_while(|nodes| nodes));
        let length = pieces[..waiting.len()]
            .iter()
            .map(|piece| piece.len())
            .sum();
        is_plain = length > 0 && waiting.len() == pieces.len();
        text.consume(length);
    }
    link(waiting)
}

fn parse_lines(text: &[u8]) -> Option<Vec<Node>> {
    let mut start = 0;
    let line = |end: usize| parse(&text[mem::replace(&mut start, end + 1)..end]).ok();
    memchr::memchr_iter(b'\n', text).map(line).collect()
}

/// Whether a one-letter marker ends here, rather than starting a word.
fn is_value(marker: u8, text: &[u8]) -> bool {
    match text.first() {
        Some(next) if marker.is_ascii_lowercase() => *next == b' ',
        next => !next.is_some_and(u8::is_ascii_lowercase),
    }
}

/// A line of the file.
#[derive(Clone, Copy, Debug)]
enum Node {
    Leaf(u64),
    /// Its level, and the numbers of its children.
    Inner(u32, [u32; 4]),
}

fn parse(line: &[u8]) -> ReadResult<Node> {
    if let [b'.' | b'*' | b'$', ..] = line {
        let expected = "a leaf: up to 8 rows of up to 8 '.' and '*', each ending in '$'";
        let bits = leaf_bits(line.trim_ascii_end());
        return bits
            .map(Node::Leaf)
            .ok_or_else(|| ReadError::expected(expected, line));
    }
    match five_numbers(line) {
        None => Err(ReadError::expected(
            "a node: its level and four children",
            line,
        )),
        Some([1, ..]) => {
            let message =
                "unsupported macrocell file: a node of level 1 marks a multi-state pattern";
            Err(ReadError::new(ReadErrorKind::Rule, message))
        }
        Some([..=LEAF_LEVEL, ..]) => Err(ReadError::expected("a node of level 4 or more", line)),
        Some([level, children @ ..]) => Ok(Node::Inner(level, children)),
    }
}

/// The bytes of a leaf cannot be predicted, so none of them causes a branch.
fn leaf_bits(line: &[u8]) -> Option<u64> {
    let (mut bits, mut row, mut column, mut is_wrong) = (0, 0u32, 0, false);
    for &byte in line {
        let (is_live, ends_row) = (byte == b'*', byte == b'$');
        is_wrong |= !(is_live | ends_row | (byte == b'.')) | (row >= 8) | (column >= 8) & !ends_row;
        bits |= u64::from(is_live) << ((row * 8 + column) % 64);
        row += u32::from(ends_row);
        column = (column + 1) * u32::from(!ends_row);
    }
    (!is_wrong).then_some(bits)
}

#[derive(Default)]
struct Nodes {
    tree: TreeBuilder,
    /// The level and id of each node in the file.
    by_number: Vec<(u32, NodeId)>,
    count_by_level: Vec<usize>,
    /// The bytes that they take, and may take.
    bytes: usize,
    memory: Option<usize>,
}

impl Nodes {
    fn add(&mut self, node: Node) -> ReadResult<()> {
        let (entry, bytes) = match node {
            Node::Leaf(bits) => {
                check_size(self.by_number.len() + 1, LEAF_LEVEL, 0)?;
                (
                    (LEAF_LEVEL, self.tree.unshared_leaf(bits)),
                    size_of_val(&bits),
                )
            }
            Node::Inner(level, children) => {
                ((level, self.link(level, children)?), size_of_val(&children))
            }
        };
        self.by_number.push(entry);
        self.bytes += bytes + size_of_val(&entry);
        match self.memory {
            Some(limit) if self.bytes > limit.max(SMALL_TREE_BYTES) => {
                Err(Error::OutOfMemory { limit }.into())
            }
            _ => Ok(()),
        }
    }

    fn link(&mut self, level: u32, numbers: [u32; 4]) -> ReadResult<NodeId> {
        let height = level.min(MAX_LEVEL) as usize;
        if self.count_by_level.len() <= height {
            self.count_by_level.resize(height + 1, 0);
        }
        self.count_by_level[height] += 1;
        check_size(self.by_number.len() + 1, level, self.count_by_level[height])?;

        let mut children = [0; 4];
        for (child, number) in children.iter_mut().zip(numbers) {
            *child = self.child(number, level - 1)?;
        }
        Ok(self.tree.unshared_node(level, children))
    }

    fn child(&self, number: u32, level: u32) -> ReadResult<NodeId> {
        let Some(index) = number.checked_sub(1) else {
            return Ok(0);
        };
        match self.by_number.get(index as usize) {
            Some(&(found, id)) if found == level => Ok(id),
            Some((found, _)) => Err(ReadError::malformed(format!(
                "node {number} is of level {found}, but is used as a child of level {level}"
            ))),
            None => Err(ReadError::malformed(format!(
                "node {number} is used before it is defined"
            ))),
        }
    }
}

/// A number too large for 32 bits comes out as the largest, which is past every limit.
fn five_numbers(mut line: &[u8]) -> Option<[u32; 5]> {
    let mut numbers = [0u32; 5];
    for number in &mut numbers {
        line.first().filter(|byte| byte.is_ascii_digit())?;
        while let [digit @ b'0'..=b'9', rest @ ..] = line {
            let digit = u32::from(digit - b'0');
            *number = number.saturating_mul(10).saturating_add(digit);
            line = rest;
        }
        line = line.trim_ascii_start();
    }
    line.is_empty().then_some(numbers)
}
