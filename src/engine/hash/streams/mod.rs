//! StreamLife, after Adam P. Goucher: a step for patterns with opposed glider streams.
//!
//! Two streams that pass each other make new squares at every moment, so HashLife meets nothing
//! twice. Here a square is a pair of layers: northbound gliders, and everything else. Where each
//! layer is known to move as a whole, on lanes that never come near the other's, the future of the
//! pair is just the two layers moved. Anywhere else the recursion is HashLife's, and the kernel sees
//! the union. So the way that cells are sorted into layers affects the speed, never the result.
//!
//! The pairs go through the same [workers](super::step) and collections as plain nodes do.

pub(super) mod choice;
mod lanes;
pub(super) mod motion;

use super::{
    quad::Quad,
    store::{
        Store,
        leaf::{self, Leaf},
        node::{Pair, Speed},
        table::{Entry, Id},
        writer::{TableFull, Writer},
    },
    work,
};
use crate::{pattern::quarters_at, sys::AllocError};

/// A square at an offset, as x and y, within a quad of squares of its own size.
type Offset = (Quad, [u8; 2]);

/// Records the results of the pairs whose layers just pass each other, and takes them out of the batch.
pub(super) fn move_those_that_pass(
    store: &Store,
    writer: &mut Writer,
    level: u32,
    batch: &mut Vec<Id>,
) -> Result<(), TableFull> {
    let table = store.level(level).pairs(Speed::Full);
    let table = table.expect("it is StreamLife");
    let pairs = Vec::from_iter(batch.iter().map(|&id| table.entry(id).key()));
    store.prefetch(level, pairs.as_flattened());
    let headings = motion::headings_past(store, writer, level, &pairs)?;
    let mut moving = Vec::new();
    for (pair, heading) in pairs.iter().zip(&headings) {
        if let Some(heading) = *heading {
            let layers = [(pair[0], heading), (pair[1], motion::opposite(heading))];
            let north = usize::from(!motion::is_northbound(heading));
            moving.extend([layers[1 - north], layers[north]]);
        }
    }
    if moving.is_empty() {
        return Ok(());
    }
    let moved = moved(store, writer, level, &moving)?;
    let (mut headings, mut results) = (headings.into_iter(), moved.as_chunks().0.iter());
    batch.retain(|&id| {
        let result = headings.next().flatten().and_then(|_| results.next());
        result
            .inspect(|&&it| table.entry(id).set_result(it))
            .is_none()
    });
    Ok(())
}

/// The results of nodes whose cells all move with one heading, a cell every four generations.
fn moved(
    store: &Store,
    writer: &mut Writer,
    level: u32,
    nodes: &[(Id, usize)],
) -> Result<Vec<Id>, TableFull> {
    let entry = |id| store.level(level).nodes.entry(id);
    let mut new = Vec::from_iter(nodes.iter().filter(|it| entry(it.0).result.id().is_none()));
    new.sort_unstable();
    new.dedup();
    // In sixteenths of the side: the middle starts at 4, and the cells travel 1.
    let offset = |&&(id, heading): &&(Id, usize)| {
        let offset = motion::HEADINGS[heading].map(|step| (4 - step) as u8);
        (entry(id).key(), offset)
    };
    let offsets = Vec::from_iter(new.iter().map(offset));
    let results = squares(store, writer, level - 1, &offsets, level - 4)?;
    for ((id, _), result) in new.into_iter().zip(results) {
        entry(*id).result.set(result);
    }
    Ok(nodes.iter().map(|it| entry(it.0).result.get()).collect())
}

/// The ids of squares of this level, whose offsets are in units of 2^`unit` cells.
fn squares(
    store: &Store,
    writer: &mut Writer,
    level: u32,
    offsets: &[Offset],
    unit: u32,
) -> Result<Vec<Id>, TableFull> {
    let is_cut = |&(quad, offset): &Offset| offset != [0; 2] && quad != [0; 4];
    let (cut, mut ids) = (
        Vec::from_iter(offsets.iter().copied().filter(is_cut)),
        Vec::new(),
    );
    cut.iter().for_each(|(quad, _)| store.prefetch(level, quad));
    if level == leaf::LEVEL {
        let leaf = |&(quad, offset): &Offset| {
            Leaf::within(
                &store.four_leaves(quad),
                offset.map(|at| usize::from(at) << unit),
            )
        };
        writer.leaves(store, &Vec::from_iter(cut.iter().map(leaf)), &mut ids)?;
    } else if !cut.is_empty() {
        let half = level - 1 - unit;
        let quarters = |&(quad, offset): &Offset| {
            let quads = quarters_at(
                quad.map(|id| store.children(level, id)),
                offset.map(|at| (at >> half).into()),
            );
            quads.map(|quad| (quad, offset.map(|at| at % (1 << half))))
        };
        let quarters = Vec::from_iter(cut.iter().map(quarters));
        let quarters = squares(store, writer, level - 1, quarters.as_flattened(), unit)?;
        writer.nodes(store, level, quarters.as_chunks().0, &mut ids)?;
    }
    let mut ids = ids.into_iter();
    let id = |square: &Offset| {
        is_cut(square)
            .then(|| ids.next())
            .flatten()
            .unwrap_or(square.0[0])
    };
    Ok(offsets.iter().map(id).collect())
}

/// Advances the union of the two layers of some `squares`. Fills `ids` with the layers of the results.
pub(super) fn advance_leaves(
    store: &Store,
    writer: &mut Writer,
    squares: &mut [[Leaf; 4]],
    generations: u32,
    ids: &mut Vec<Id>,
) -> Result<(), TableFull> {
    let (squares, seconds) = squares.split_at_mut(squares.len() / 2);
    for (first, second) in squares
        .as_flattened_mut()
        .iter_mut()
        .zip(seconds.as_flattened())
    {
        *first = first.union(second);
    }
    let (mut middles, mut are_northbound) = Default::default();
    match generations == 2 * motion::PERIOD {
        true => (middles, are_northbound) = motion::advance_and_sort(&store.kernel, squares),
        false => leaf::advance(&store.kernel, squares, generations, false, &mut middles),
    }
    writer.work += 2 * work::WINDOW * squares.len() as u64;
    writer.leaves(store, &middles, ids)?;
    ids.resize(2 * squares.len(), 0);
    for (at, _) in are_northbound.iter().enumerate().filter(|(_, it)| **it) {
        ids.swap(at, squares.len() + at);
    }
    Ok(())
}

/// The square that has the cells of both layers.
pub(super) fn unite(store: &mut Store, top: u32, layers: Pair) -> Result<Id, AllocError> {
    let is_mixed = |pair: &Pair| pair[0] != 0 && pair[1] != 0;
    if !is_mixed(&layers) {
        return Ok(layers[0] | layers[1]);
    }
    let children = |store: &Store, level, [first, second]: Pair| -> [Pair; 4] {
        let [first, second] = [first, second].map(|id| store.children(level, id));
        [0, 1, 2, 3].map(|at| [first[at], second[at]])
    };
    // From the top down: the distinct pairs that have cells in both layers, in order.
    let mut mixed = vec![vec![layers]];
    for level in (leaf::LOWEST..=top).rev() {
        let above = mixed.last().into_iter().flatten();
        let mut below = Vec::from_iter(
            above
                .flat_map(|&it| children(store, level, it))
                .filter(is_mixed),
        );
        below.sort_unstable();
        below.dedup();
        mixed.push(below);
    }
    let mut below = mixed.pop().unwrap_or_default();
    let leaves = below
        .iter()
        .map(|&[a, b]| store.leaf(a).union(&store.leaf(b)));
    let mut ids = store.intern_leaves(&Vec::from_iter(leaves))?;
    for (level, pairs) in (leaf::LOWEST..).zip(mixed.into_iter().rev()) {
        let id = |pair: Pair| {
            below
                .binary_search(&pair)
                .map_or(pair[0] | pair[1], |at| ids[at])
        };
        let quads = Vec::from_iter(pairs.iter().map(|&it| children(store, level, it).map(id)));
        (ids, below) = (store.intern_nodes(level, &quads)?, pairs);
    }
    Ok(ids[0])
}
