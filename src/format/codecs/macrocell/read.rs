//! Reads a macrocell file into a quadtree.

use std::mem;

use rayon::{ThreadPool, prelude::*};

use super::{
    root::{check_size, corner},
    squares::Squares,
};
use crate::{
    base::error::Error,
    format::{
        Format, Loaded, ReadError, ReadOptions,
        codecs::metadata::Metadata,
        error::ReadResult,
        input::text::{self, Text},
        rules::embedded::RuleSections,
        runs::parallel::{self, PIECE_BYTES, Workers},
    },
    pattern::{LEAF_LEVEL, MAX_LEVEL, NodeId, StateTree, States, TreeBuilder},
};

/// Threads gain nothing on less text than this.
const ONE_THREAD_BYTES: u64 = 1 << 19;

/// So little is lost among the memory that any process has.
const SMALL_TREE_BYTES: usize = 2 << 20;

/// The most that the nodes of a multi-state file may take.
const MAX_STATE_BYTES: usize = 3 << 29;

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut metadata = Metadata::new(options);
    let mut nodes = Nodes {
        memory: options.memory,
        ..Nodes::default()
    };
    let mut workers = Workers::new(text, ONE_THREAD_BYTES, options);
    let mut rules = RuleSections::default();
    while text.skip_space()?.is_some() {
        if !rules.is_open
            && let Some(pool) = workers.pool(text)
        {
            read_in_parallel(text, &mut nodes, pool)?;
            workers.stand_back(text);
            continue;
        }
        let line = text.line()?;
        match line.text {
            text if (rules.is_open || text.starts_with(b"@"))
                && rules.take(line.number, text)? =>
            {
                Ok(())
            }
            [b'#', b'R' | b'r', rule @ ..] if is_value(line.text[1], rule) => {
                metadata.set_rule(rule, Some(line.number))
            }
            [b'#', b'G' | b'g', count @ ..] if is_value(line.text[1], count) => {
                metadata.set_generation(count)
            }
            [b'#', ..] => metadata.add_hash_line(line.text),
            [b'[', ..] if nodes.by_number.is_empty() && text::starts_like(line.text, b"[M2]") => {
                Ok(())
            }
            _ => parse(line.text).and_then(|node| nodes.add(node, line.number)),
        }
        .map_err(|error| error.at(line.number))?;
    }
    if let Some((rules, line)) = rules.found() {
        metadata.rule.look_in(rules, line)?;
    }
    for (&state, &line) in nodes
        .squares
        .iter()
        .flat_map(|squares| &squares.first_lines)
    {
        metadata.rule.note_state(state, Some(line));
    }
    metadata.finish(Format::Macrocell, nodes.finish())
}

/// Reads up to the first piece with a line that is no node. The lines of one batch are linked, which
/// must be done in order, while the next is parsed.
fn read_in_parallel(text: &mut Text<'_>, nodes: &mut Nodes, pool: &ThreadPool) -> ReadResult<()> {
    let mut line = text.line_number();
    let mut link = |pieces: Vec<Vec<Node>>| {
        pieces.into_iter().flatten().try_for_each(|node| {
            line += 1;
            nodes
                .add(node, line - 1)
                .map_err(|error| error.at(line - 1))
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
        Some([0, ..]) => Err(ReadError::expected("a node of level 1 or more", line)),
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
    /// In a multi-state file, what the leaves of the tree number.
    squares: Option<Squares>,
    /// The level and id of each node in the file.
    by_number: Vec<(u32, NodeId)>,
    count_by_level: Vec<usize>,
    /// The bytes that they take, and may take.
    bytes: usize,
    memory: Option<usize>,
}

impl Nodes {
    fn add(&mut self, node: Node, line: u64) -> ReadResult<()> {
        if self.by_number.is_empty() && matches!(node, Node::Inner(1, _)) {
            self.squares = Some(Squares::default());
        }
        let (entry, bytes) = match node {
            Node::Leaf(_) if self.squares.is_some() => {
                return Err(ReadError::malformed(
                    "a multi-state file cannot have 8×8 leaves",
                ));
            }
            Node::Inner(level @ ..=LEAF_LEVEL, numbers) => {
                // A square is held as bytes, and then as planes of bits.
                (
                    (level, self.square(level, numbers, line)?),
                    3 << (2 * level),
                )
            }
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
            _ if self.squares.is_some() && self.bytes > MAX_STATE_BYTES => {
                Err(Error::too_large("its quadtree has too many squares of states").into())
            }
            _ => Ok(()),
        }
    }

    fn square(&mut self, level: u32, numbers: [u32; 4], line: u64) -> ReadResult<NodeId> {
        check_size(self.by_number.len() + 1, level, 0)?;
        let children = (level > 1).then(|| self.children(numbers, level - 1));
        let squares = self.squares.as_mut().ok_or_else(|| {
            ReadError::malformed(format!(
                "expected a node of level 4 or more, found one of level {level}"
            ))
        })?;
        let Some(children) = children else {
            return squares.add_states(numbers, line);
        };
        Ok(match (level, squares.add(level, children?)) {
            (LEAF_LEVEL, id) => self.tree.unshared_leaf(id.into()),
            (_, id) => id,
        })
    }

    fn finish(mut self) -> States {
        let (mut level, mut root) = self.by_number.pop().unwrap_or((LEAF_LEVEL, 0));
        let corner = corner(level);
        let Some(mut squares) = self.squares else {
            return self.tree.finish(level, root, corner).into();
        };
        // A root smaller than a leaf is the top-left part of one.
        if level < LEAF_LEVEL {
            let leaf =
                (level + 1..=LEAF_LEVEL).fold(root, |id, level| squares.add(level, [id, 0, 0, 0]));
            (level, root) = (LEAF_LEVEL, self.tree.unshared_leaf(leaf.into()));
        }
        let tree = self.tree.finish(level, root, corner);
        let squares = squares.of_eight;
        States::from(&StateTree { tree, squares })
    }

    fn link(&mut self, level: u32, numbers: [u32; 4]) -> ReadResult<NodeId> {
        let height = level.min(MAX_LEVEL) as usize;
        if self.count_by_level.len() <= height {
            self.count_by_level.resize(height + 1, 0);
        }
        self.count_by_level[height] += 1;
        check_size(self.by_number.len() + 1, level, self.count_by_level[height])?;

        let children = self.children(numbers, level - 1)?;
        Ok(self.tree.unshared_node(level, children))
    }

    #[inline]
    fn children(&self, mut numbers: [u32; 4], level: u32) -> ReadResult<[NodeId; 4]> {
        for number in &mut numbers {
            *number = self.child(*number, level)?;
        }
        Ok(numbers)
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
