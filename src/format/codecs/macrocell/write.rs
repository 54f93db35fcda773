//! Writes a quadtree as a macrocell file.

use std::{borrow::Cow, io::Write};

use num_bigint::{BigInt, BigUint};

use hashbrown::HashMap;

use super::{
    root::{check_size, corner},
    squares::quarters,
};
use crate::{
    base::geometry::{Bounds, Cell},
    format::{WriteError, codecs::metadata, input::limits::Sink},
    pattern::{Blocks, Cells, Finished, LEAF_LEVEL, NodeId, Pattern, Tree},
};

pub(crate) fn write(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let level = pattern.bounds().as_ref().map_or(LEAF_LEVEL + 1, root_level);
    check_size(0, level, 0)?;
    let has_states = pattern.rule().states() > 2;
    if let Cells::Blocks(blocks) = pattern.occupied()
        && !has_states
        && level < i64::BITS
        && is_large_chaos(blocks)
    {
        write_header(pattern, to)?;
        return write_unshared(blocks, level, to);
    }
    let states = has_states.then(|| pattern.states().framed(corner(level), level));
    let mut tree = match &states {
        Some(states) => Cow::Borrowed(&states.tree),
        None => pattern.occupied().to_tree(),
    };
    if tree.level() != level || *tree.corner() != corner(level) {
        tree = Cow::Owned(tree.framed(corner(level), level));
    }
    let levels = reachable(&tree);
    let total = levels.iter().map(Vec::len).sum();
    for (level, ids) in (LEAF_LEVEL..).zip(&levels) {
        check_size(total, level, ids.len())?;
    }

    write_header(pattern, to)?;
    let mut written = 0u32;
    let mut numbers_below: Vec<u32> = Vec::new();
    let mut line = Vec::new();
    let mut small_squares = HashMap::new();
    for (level, ids) in (LEAF_LEVEL..).zip(&levels) {
        let mut numbers = vec![0; ids.iter().max().map_or(0, |&id| id as usize) + 1];
        for &id in ids {
            line.clear();
            if let (Some(states), LEAF_LEVEL) = (&states, level) {
                let square = &states.squares[tree.leaves()[id as usize] as usize];
                let children = quarters(square, level, [0, 0], &mut |level, numbers| {
                    *small_squares.entry((level, numbers)).or_insert_with(|| {
                        write_node(level, numbers, &mut line);
                        line.push(b'\n');
                        written += 1;
                        written
                    })
                });
                check_size(total + small_squares.len(), level, 0)?;
                write_node(level, children, &mut line);
            } else if level == LEAF_LEVEL {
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

fn write_header(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    writeln!(to, "[M2] (sparselife)\n#R {}", pattern.rule())?;
    if *pattern.generation() != BigUint::ZERO {
        writeln!(to, "#G {}", pattern.generation())?;
    }
    metadata::write_hash_lines(pattern, to)?;
    Ok(())
}

/// Whether a tree would take much memory and share next to nothing, going by a sample of the blocks.
fn is_large_chaos(blocks: &Blocks) -> bool {
    const SAMPLES: usize = 4096;
    let step = blocks.as_slice().len() / SAMPLES;
    step >= 32 && {
        let sample = blocks.as_slice().iter().step_by(step);
        sample
            .map(|block| block.bits)
            .collect::<hashbrown::HashSet<_>>()
            .len()
            > SAMPLES * 9 / 10
    }
}

/// Writes each square as soon as it is complete, so that no tree is built.
fn write_unshared(blocks: &Blocks, level: u32, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let (half, mut written, mut line) = (1i64 << (level - 1), 0u32, Vec::new());
    let mut outcome: Result<(), WriteError> = Ok(());
    blocks.fold_squares(Cell::new(-half, 1 - half), level, &mut |square| {
        line.clear();
        match square {
            Finished::Leaf(bits) => write_leaf(bits, &mut line),
            Finished::Node(level, children) => {
                write_node(level, children.map(|child| child.unwrap_or(0)), &mut line)
            }
        }
        line.push(b'\n');
        if outcome.is_ok() {
            written += 1;
            outcome = (|| {
                check_size(written as usize, level, 0)?;
                Ok(to.write_all(&line)?)
            })();
        }
        written
    });
    outcome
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
