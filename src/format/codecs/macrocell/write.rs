//! Writes a quadtree as a macrocell file.

use std::{borrow::Cow, io::Write};

use num_bigint::{BigInt, BigUint};

use hashbrown::HashMap;

use super::{
    line::{write_leaf, write_node},
    root::{check_size, corner},
    squares::quarters,
    stream,
};
use crate::{
    base::geometry::Bounds,
    format::{WriteError, codecs::metadata, input::limits::Sink},
    pattern::{Blocks, Cells, LEAF_LEVEL, NodeId, Pattern, Tree},
    rule::Family,
};

pub(crate) fn write(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let pattern = &match pattern.rule().states() {
        2 if has_state_nodes(pattern) => pattern.clone().with_cells(pattern.occupied().clone()),
        _ => pattern.clone(),
    };
    let level = pattern.bounds().as_ref().map_or(LEAF_LEVEL + 1, root_level);
    check_size(0, level, 0)?;
    let has_states = has_state_nodes(pattern);
    let is_streamed = match pattern.occupied() {
        Cells::Blocks(blocks) if is_large_chaos(blocks) => true,
        Cells::Tree(tree) if !has_states && surrounds_root(tree, level) => false,
        _ => pattern.states().is_too_large_for_trees(),
    };
    if is_streamed && level <= u64::BITS {
        write_header(pattern, to)?;
        return stream::write_nodes(pattern, level, to);
    }
    let states = has_states.then(|| pattern.states().framed(corner(level), level));
    let mut tree = match &states {
        Some(states) => Cow::Borrowed(&states.tree),
        None => pattern.occupied().to_tree(),
    };
    if !surrounds_root(&tree, level) {
        tree = Cow::Owned(tree.framed(corner(level), level));
    }
    let root = middle_quarters(&tree, level);
    let levels = reachable(&tree, level - 1, root);
    let total = 1 + levels.iter().map(Vec::len).sum::<usize>();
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
    if root != [0; 4] {
        line.clear();
        write_node(level, root.map(|id| numbers_below[id as usize]), &mut line);
        line.push(b'\n');
        to.write_all(&line)?;
    }
    Ok(())
}

/// Whether the file's root, of that `level`, is the middle of the tree. HashLife's trees are mostly so,
/// and can be written without a copy.
fn surrounds_root(tree: &Tree, level: u32) -> bool {
    tree.level() >= level && *tree.corner() == corner(tree.level())
}

/// The quarters of the square of that `level` in the middle of the tree.
fn middle_quarters(tree: &Tree, level: u32) -> [NodeId; 4] {
    let top = tree.nodes(tree.level())[tree.root() as usize];
    (level..tree.level()).rev().fold(top, |quarters, level| {
        std::array::from_fn(|at| tree.nodes(level)[quarters[at] as usize][3 - at])
    })
}

/// Golly runs every rule file as it does those with more states, and then reads no 8×8 leaves.
pub(super) fn has_state_nodes(pattern: &Pattern) -> bool {
    pattern.rule().states() > 2 || matches!(pattern.rule().family(), Family::Table(_))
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

/// The live nodes in some `squares` of level `top`, by level from the leaves up. Each level is in the
/// order of first use, so that equal patterns give equal files.
fn reachable(tree: &Tree, top: u32, squares: [NodeId; 4]) -> Vec<Vec<NodeId>> {
    let is_fresh = |&at: &usize| squares[at] != 0 && !squares[..at].contains(&squares[at]);
    let mut levels = vec![Vec::from_iter(
        (0..4).filter(is_fresh).map(|at| squares[at]),
    )];
    for level in (LEAF_LEVEL + 1..=top).rev() {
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
