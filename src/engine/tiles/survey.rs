//! Quick looks at a plane, for searches that run many small patterns and must see each one settle.

use std::{array, ops::BitOr};

use fearless_simd::dispatch;

use super::{
    Layout, Plane,
    arena::TileId,
    tile::{HALO, Place, SIDE, Tile},
    visit,
};
use crate::geometry::Cell;

/// A few cells that fit in a 3×3 block, and have a tile to themselves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Speck {
    tile: TileId,
    /// The block's top-left cell.
    pub corner: Cell,
    /// Bit 3·row + column is a cell.
    pub shape: u16,
}

impl Plane {
    /// The number of live cells.
    pub fn count(&self) -> u64 {
        self.population()
    }

    /// Adds the specks of that many cells that are in awake tiles.
    pub fn find_specks(&self, population: u32, specks: &mut Vec<Speck>) {
        let (tiles, places) = (&self.arena.now[..], &self.arena.places[..]);
        dispatch!(self.kernel.level, _ => {
            for &id in &self.awake {
                if tiles[id as usize].population() == population {
                    specks.extend(speck(id, &tiles[id as usize], places[id as usize]));
                }
            }
        });
    }

    /// Whether some live cell outside the speck has `dx`·x + `dy`·y > `limit`. Each of `dx` and `dy`
    /// is 1 or -1.
    pub fn reaches_past(&self, (dx, dy): (i64, i64), limit: i64, except: &Speck) -> bool {
        let mut tiles = (1..).zip(self.arena.tiles());
        tiles.any(|(id, (tile, place))| {
            let first = first_cell(place);
            let passes = |column: u32, row: usize| {
                dx * (first.x + i64::from(column)) + dy * (first.y + row as i64) > limit
            };
            let furthest = |step: i64| if step > 0 { SIDE - 1 } else { 0 };
            let row_passes = |(row, bits): (usize, u32)| {
                bits != 0
                    && passes(
                        if dx > 0 {
                            bits.ilog2()
                        } else {
                            bits.trailing_zeros()
                        },
                        row,
                    )
            };
            passes(furthest(dx), furthest(dy) as usize)
                && id != except.tile
                && !tile.is_empty()
                && rows(tile).into_iter().enumerate().any(row_passes)
        })
    }

    /// Removes a speck that was found since the last round.
    pub fn erase(&mut self, speck: &Speck) {
        let erased = std::mem::take(&mut self.arena.now[speck.tile as usize]);
        self.frontier
            .push((speck.tile, visit::changes_from_empty(&erased)));
    }

    /// After a step of one generation, lists in reading order the cells that lived `before` it, and
    /// those that live on `either` side of it.
    pub fn list_last_step(&self, before: &mut Vec<Cell>, either: &mut Vec<Cell>) {
        let pairs = self.arena.tiles().zip(self.arena.next.iter().skip(1));
        let mut tiles: Vec<_> = pairs
            .filter(|((now, _), then)| !now.is_empty() || !then.is_empty())
            .map(|((now, place), then)| (place, then, now))
            .collect();
        tiles.sort_unstable_by_key(|&(place, ..)| place);
        for band in tiles.chunk_by(|a, b| a.0.y == b.0.y) {
            for y in 0..SIDE as usize {
                for &(place, then, now) in band {
                    let (first, earlier) = (first_cell(place), row(then, y));
                    let mut bits = earlier | row(now, y);
                    while bits != 0 {
                        let x = bits.trailing_zeros();
                        let cell = Cell::new(first.x + i64::from(x), first.y + y as i64);
                        either.push(cell);
                        if earlier >> x & 1 == 1 {
                            before.push(cell);
                        }
                        bits &= bits - 1;
                    }
                }
            }
        }
    }
}

fn speck(id: TileId, tile: &Tile, place: Place) -> Option<Speck> {
    let rows = rows(tile);
    let columns = rows.into_iter().fold(0, BitOr::bitor);
    let occupied = (0..SIDE).fold(0, |occupied, y| {
        occupied | u32::from(rows[y as usize] != 0) << y
    });
    let [left, top] = [columns, occupied].map(|bits: u32| bits.trailing_zeros().min(SIDE - 3));
    let first = first_cell(place);
    (columns >> left < 8 && occupied >> top < 8).then(|| Speck {
        tile: id,
        corner: Cell::new(first.x + i64::from(left), first.y + i64::from(top)),
        shape: (0..3)
            .map(|y| ((rows[top as usize + y] >> left) as u16) << (3 * y))
            .sum(),
    })
}

/// The cells of one row, leftmost in the lowest bit.
fn row(tile: &Tile, y: usize) -> u32 {
    tile.0[y % 4][1 + y / 4] >> HALO
}

fn rows(tile: &Tile) -> [u32; SIDE as usize] {
    array::from_fn(|y| row(tile, y))
}

fn first_cell(place: Place) -> Cell {
    Cell::new(place.x * i64::from(SIDE), place.y * i64::from(SIDE))
}
