//! Macrocell: a quadtree, one node a line, each after its children. It is never expanded.

use std::{borrow::Cow, io::Write};

use num_bigint::{BigInt, BigUint};

use super::{
    Format, Loaded, ReadError, ReadErrorKind, WriteError,
    error::ReadResult,
    limits::Sink,
    metadata::{self, Metadata},
    text::Text,
};
use crate::{
    error::{Error, Result},
    geometry::Bounds,
    pattern::{LEAF_LEVEL, MAX_LEVEL, NodeId, Pattern, Tree, TreeBuilder},
};

const MAX_NODES: usize = 1 << 25;

/// Counting cells takes a number of 2k bits for each node of level k, so the deepest levels hold
/// fewer: their nodes times k is at most this.
const MAX_LEVEL_WEIGHT: usize = 1 << 29;

fn check_size(nodes: usize, level: u32, nodes_of_level: usize) -> Result<()> {
    if level > MAX_LEVEL {
        Err(Error::too_large(format!(
            "its quadtree is more than {MAX_LEVEL} levels deep"
        )))
    } else if nodes > MAX_NODES {
        Err(Error::too_large(format!(
            "its quadtree has more than {MAX_NODES} nodes"
        )))
    } else if nodes_of_level.saturating_mul(level as usize) > MAX_LEVEL_WEIGHT {
        Err(Error::too_large(format!(
            "its quadtree has too many nodes of level {level}"
        )))
    } else {
        Ok(())
    }
}

/// The top-left cell of a root of this level: its south-east child starts at (0, 1).
fn corner(level: u32) -> [BigInt; 2] {
    let half: BigInt = BigInt::from(1) << (level - 1);
    [-&half, 1 - half]
}

pub(super) fn read(text: &mut Text<'_>, mut metadata: Metadata) -> ReadResult<Loaded> {
    let mut nodes = Nodes::default();
    text.line()?;
    text.for_each_line(|line| match line.text {
        [b'#', b'R', rule @ ..] if is_value(rule) => metadata.set_rule(rule),
        [b'#', b'G', generation @ ..] if is_value(generation) => {
            metadata.set_generation(generation)
        }
        [b'#', ..] => metadata.add_hash_line(line.text),
        [b'.' | b'*' | b'$', ..] => nodes.add_leaf(line.text.trim_ascii_end()),
        _ => nodes.add_node(line.text),
    })?;
    let (level, root) = nodes.by_number.pop().unwrap_or((LEAF_LEVEL, 0));
    let tree = nodes.tree.finish(level, root, corner(level));
    Ok(metadata.finish(Format::Macrocell, tree))
}

/// Whether a one-letter marker ends here, rather than starting a word.
fn is_value(text: &[u8]) -> bool {
    !text.first().is_some_and(u8::is_ascii_lowercase)
}

#[derive(Default)]
struct Nodes {
    tree: TreeBuilder,
    /// The level and id of each node in the file.
    by_number: Vec<(u32, NodeId)>,
    count_by_level: Vec<usize>,
}

impl Nodes {
    fn add_leaf(&mut self, line: &[u8]) -> ReadResult<()> {
        let (mut bits, mut row, mut column) = (0, 0, 0);
        for &byte in line {
            let (is_live, ends_row) = (byte == b'*', byte == b'$');
            if !(is_live | ends_row | (byte == b'.')) | (row >= 8) | (column >= 8 && !ends_row) {
                let expected = "a leaf: up to 8 rows of up to 8 '.' and '*', each ending in '$'";
                return Err(ReadError::expected(expected, line));
            }
            bits |= u64::from(is_live) << ((row * 8 + column) % 64);
            row += u32::from(ends_row);
            column = if ends_row { 0 } else { column + 1 };
        }
        let id = self.tree.unshared_leaf(bits);
        self.by_number.push((LEAF_LEVEL, id));
        Ok(check_size(self.by_number.len(), LEAF_LEVEL, 0)?)
    }

    fn add_node(&mut self, line: &[u8]) -> ReadResult<()> {
        let [level, numbers @ ..] = five_numbers(line)
            .ok_or_else(|| ReadError::expected("a node: its level and four children", line))?;
        if level == 1 {
            let message =
                "unsupported macrocell file: a node of level 1 marks a multi-state pattern";
            return Err(ReadError::new(ReadErrorKind::Rule, message));
        } else if level <= LEAF_LEVEL {
            return Err(ReadError::expected("a node of level 4 or more", line));
        }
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
        self.by_number
            .push((level, self.tree.unshared_node(level, children)));
        Ok(())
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

pub(super) fn write(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let level = pattern.bounds().as_ref().map_or(LEAF_LEVEL + 1, root_level);
    check_size(0, level, 0)?;
    let mut tree = pattern.live().to_tree();
    if tree.level() != level || *tree.corner() != corner(level) {
        tree = Cow::Owned(tree.framed(corner(level), level));
    }
    let levels = reachable(&tree);
    let total = levels.iter().map(Vec::len).sum();
    for (level, ids) in (LEAF_LEVEL..).zip(&levels) {
        check_size(total, level, ids.len())?;
    }

    writeln!(to, "[M2] (sparselife)\n#R {}", pattern.rule())?;
    if *pattern.generation() != BigUint::ZERO {
        writeln!(to, "#G {}", pattern.generation())?;
    }
    metadata::write_hash_lines(pattern, to)?;
    let mut written = 0u32;
    let mut numbers_below: Vec<u32> = Vec::new();
    let mut line = Vec::new();
    for (level, ids) in (LEAF_LEVEL..).zip(&levels) {
        let mut numbers = vec![0; ids.iter().max().map_or(0, |&id| id as usize) + 1];
        for &id in ids {
            line.clear();
            if level == LEAF_LEVEL {
                write_leaf(tree.leaves()[id as usize], &mut line);
            } else {
                let children = tree.nodes(level)[id as usize];
                write_node(
                    level,
                    children.map(|id| numbers_below[id as usize]),
                    &mut line,
                );
            }
            line.push(b'\n');
            to.write_all(&line)?;
            written += 1;
            numbers[id as usize] = written;
        }
        numbers_below = numbers;
    }
    Ok(())
}

/// The lowest level of a root that holds these cells.
fn root_level(bounds: &Bounds) -> u32 {
    let edges = [
        bounds.x.clone(),
        bounds.right(),
        &bounds.y - 1,
        bounds.bottom() - 1,
    ];
    let signed_bits = |edge: BigInt| if edge < BigInt::ZERO { !edge } else { edge }.bits() + 1;
    let bits = edges.into_iter().map(signed_bits).fold(0, u64::max);
    u32::try_from(bits).map_or(u32::MAX, |bits| bits.max(LEAF_LEVEL + 1))
}

/// The live nodes under the root, by level from the leaves up. Each level is in the order of first
/// use, so that equal patterns give equal files.
fn reachable(tree: &Tree) -> Vec<Vec<NodeId>> {
    let mut levels = vec![Vec::from_iter((tree.root() != 0).then_some(tree.root()))];
    for level in (LEAF_LEVEL + 1..=tree.level()).rev() {
        let count_below = match level - 1 {
            LEAF_LEVEL => tree.leaves().len(),
            below => tree.nodes(below).len(),
        };
        let mut is_seen = vec![false; count_below];
        is_seen[0] = true;
        let parents = levels.last().into_iter().flatten();
        let children = parents.flat_map(|&id| tree.nodes(level)[id as usize]);
        let fresh = children.filter(|&id| !std::mem::replace(&mut is_seen[id as usize], true));
        levels.push(fresh.collect());
    }
    levels.reverse();
    levels
}

fn write_leaf(mut bits: u64, line: &mut Vec<u8>) {
    while bits != 0 {
        let row = bits as u8;
        let columns = 0..8 - row.leading_zeros();
        line.extend(columns.map(|column| if row >> column & 1 == 1 { b'*' } else { b'.' }));
        line.push(b'$');
        bits >>= 8;
    }
}

fn write_node(level: u32, children: [u32; 4], line: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    line.extend(digits.format(level).bytes());
    for child in children {
        line.push(b' ');
        line.extend(digits.format(child).bytes());
    }
}
