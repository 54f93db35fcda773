//! Finding ships: clusters of touching tiles whose cells the last round merely moved.
//!
//! A tile's width of empty space surrounds a cluster, so nothing else had a part in that round, and
//! the cluster will go on moving for as long as it stays alone.

use super::{
    arena::{Arena, TileId},
    ships::Velocity,
    tile::Tile,
};
use crate::{base::geometry::Cell, pattern::Blocks};

/// Larger clusters are hardly ever ships, and would be slow to compare.
const MOST_TILES: usize = 64;

pub(super) struct MovingCluster {
    pub tiles: Vec<TileId>,
    pub cells: Vec<Cell>,
    pub velocity: Velocity,
}

/// The arena must have just had a full round, and the flags for the next.
pub(super) fn moving_clusters(arena: &Arena) -> Vec<MovingCluster> {
    let mut is_seen = vec![false; arena.len()];
    let (mut found, mut tiles) = (Vec::new(), Vec::new());
    for start in (1..arena.len()).filter(|&id| arena.flags()[id] == 1) {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        tiles.clear();
        tiles.push(start as TileId);
        let mut done = 0;
        while let Some(&id) = tiles.get(done) {
            let unseen = arena
                .neighbours(id)
                .filter(|&id| !std::mem::replace(&mut is_seen[id as usize], true));
            tiles.extend(unseen.filter(|&id| arena.is_needed(id)));
            done += 1;
        }
        if tiles.len() <= MOST_TILES {
            found.extend(as_moving(arena, &tiles));
        }
    }
    found
}

fn as_moving(arena: &Arena, tiles: &[TileId]) -> Option<MovingCluster> {
    let cells = |tile: fn(&Arena, TileId) -> &Tile| -> Vec<Cell> {
        let blocks = tiles
            .iter()
            .flat_map(|&id| tile(arena, id).blocks(arena.place(id)));
        Blocks::new(blocks.collect()).cells().collect()
    };
    let has_changed =
        |&id: &TileId| arena.tile(id).is_empty() || arena.tile(id) != arena.previous(id);
    if !tiles.iter().all(has_changed) {
        return None;
    }
    let (before, after) = (cells(Arena::previous), cells(Arena::tile));
    let mut moves = before
        .iter()
        .zip(&after)
        .map(|(from, to)| (to.x - from.x, to.y - from.y));
    let velocity = moves.next()?;
    let is_ship =
        velocity != (0, 0) && before.len() == after.len() && moves.all(|other| other == velocity);
    is_ship.then(|| MovingCluster {
        tiles: tiles.to_vec(),
        cells: after,
        velocity,
    })
}
