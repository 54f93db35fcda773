//! Ships in free flight, which are kept out of the tiles and moved by arithmetic.
//!
//! What must stay true: no ship here will ever come near another, or near a tile that exists. So the
//! plane asks about each tile that it makes, and takes back the ships that are heading for it.

use std::ops::RangeInclusive;

use super::tile::HALO;
use crate::base::{
    error::{Error, Result},
    geometry::{Cell, Extent},
};

/// The cells that a ship moves in a round, to the right and down.
pub(super) type Velocity = (i64, i64);

/// Cells further apart than this have no effect on any one cell within a round.
const REACH: i128 = 2 * HALO as i128;

/// Ships set off within this distance of the origin and fly this many rounds, so nothing overflows.
const RANGE: i64 = 1 << 58;

#[derive(Default)]
pub(super) struct Ships {
    fleets: Vec<Fleet>,
    /// The rounds since there were no ships.
    round: i64,
    count: usize,
    population: usize,
}

/// The ships of one velocity, which can never meet.
struct Fleet {
    velocity: Velocity,
    /// Sorted by their first lanes.
    ships: Vec<Ship>,
    /// No ship covers more lanes than this.
    widest: i128,
}

/// A ship, as it would have been in round 0.
struct Ship {
    cells: Box<[Cell]>,
    extent: Extent,
    first_lane: i128,
}

/// Where a ship is listed, until one is added or removed.
#[derive(Clone, Copy)]
pub(super) struct ShipId(usize, usize);

impl Ships {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn population(&self) -> u64 {
        self.population as u64
    }

    /// The bytes that the ships take, with room for a snapshot.
    pub fn bytes(&self) -> usize {
        2 * self.count * size_of::<Ship>() + 4 * self.population * size_of::<Cell>()
    }

    /// The rounds that the ships can still fly.
    pub fn rounds_left(&self) -> Result<u64> {
        match RANGE - self.round {
            0 => Err(Error::CoordinateRange),
            rounds => Ok(rounds as u64),
        }
    }

    /// Moves every ship on, by at most [`rounds_left`](Self::rounds_left).
    pub fn advance(&mut self, rounds: u64) {
        self.round = if self.count == 0 {
            0
        } else {
            self.round + rounds as i64
        };
    }

    /// Takes a ship, unless it could meet another. The caller must then check it against the tiles.
    pub fn add(&mut self, cells: &[Cell], velocity: Velocity) -> bool {
        let range = -RANGE..RANGE;
        let Some(extent) = cells
            .iter()
            .map(|&cell| Extent::from(cell))
            .reduce(Extent::union)
        else {
            return false;
        };
        if !(range.contains(&extent.left) && range.contains(&extent.top)) {
            return false;
        }
        for fleet in self
            .fleets
            .iter()
            .filter(|fleet| fleet.velocity != velocity)
        {
            let extent = moved(extent, fleet.velocity, -self.round);
            let relative = (velocity.0 - fleet.velocity.0, velocity.1 - fleet.velocity.1);
            if fleet
                .ships
                .iter()
                .any(|ship| will_meet(extent, relative, ship.extent))
            {
                return false;
            }
        }
        let known = self
            .fleets
            .iter()
            .position(|fleet| fleet.velocity == velocity);
        let at = known.unwrap_or_else(|| {
            self.fleets.push(Fleet {
                velocity,
                ships: Vec::new(),
                widest: 0,
            });
            self.fleets.len() - 1
        });
        let (fleet, (first_lane, last_lane)) = (
            &mut self.fleets[at],
            lanes(extent, velocity, 0).into_inner(),
        );
        let ship = Ship {
            cells: cells
                .iter()
                .map(|&cell| flown(cell, velocity, -self.round))
                .collect(),
            extent: moved(extent, velocity, -self.round),
            first_lane,
        };
        fleet.widest = fleet.widest.max(last_lane - first_lane);
        let at = fleet
            .ships
            .partition_point(|ship| ship.first_lane <= first_lane);
        fleet.ships.insert(at, ship);
        self.count += 1;
        self.population += cells.len();
        true
    }

    pub fn remove(&mut self, ShipId(fleet, at): ShipId) {
        self.count -= 1;
        self.population -= self.fleets[fleet].ships.remove(at).cells.len();
        self.fleets.retain(|fleet| !fleet.ships.is_empty());
        self.advance(0);
    }

    /// The ship that is quickest to remove.
    pub fn last(&self) -> Option<ShipId> {
        let ships = &self.fleets.last()?.ships;
        Some(ShipId(self.fleets.len() - 1, ships.len() - 1))
    }

    /// The ships that are near `target`, or ever will be.
    pub fn heading_for(&self, target: Extent) -> impl Iterator<Item = ShipId> {
        self.fleets.iter().enumerate().flat_map(move |(id, fleet)| {
            let lanes = lanes(target, fleet.velocity, REACH);
            let first = fleet
                .ships
                .partition_point(|ship| ship.first_lane + fleet.widest < *lanes.start());
            let ships = fleet.ships[first..].iter().zip(first..);
            ships
                .take_while(move |(ship, _)| ship.first_lane <= *lanes.end())
                .filter(move |(ship, _)| {
                    will_meet(
                        moved(ship.extent, fleet.velocity, self.round),
                        fleet.velocity,
                        target,
                    )
                })
                .map(move |(_, at)| ShipId(id, at))
        })
    }

    /// Every ship, and its extent now.
    pub fn extents(&self) -> impl Iterator<Item = (ShipId, Extent)> {
        self.fleets.iter().enumerate().flat_map(move |(id, fleet)| {
            let ships = fleet.ships.iter().enumerate();
            ships.map(move |(at, ship)| {
                (
                    ShipId(id, at),
                    moved(ship.extent, fleet.velocity, self.round),
                )
            })
        })
    }

    /// A ship's cells now.
    pub fn cells(&self, ShipId(fleet, at): ShipId) -> impl Iterator<Item = Cell> {
        let fleet = &self.fleets[fleet];
        fleet.ships[at]
            .cells
            .iter()
            .map(|&cell| flown(cell, fleet.velocity, self.round))
    }
}

fn flown(cell: Cell, (dx, dy): Velocity, rounds: i64) -> Cell {
    Cell::new(cell.x + dx * rounds, cell.y + dy * rounds)
}

fn moved(extent: Extent, velocity: Velocity, rounds: i64) -> Extent {
    let corner = |x, y| Extent::from(flown(Cell::new(x, y), velocity, rounds));
    corner(extent.left, extent.top).union(corner(extent.right, extent.bottom))
}

/// The lanes within `margin` cells of an extent. A cell's lane, dy·x − dx·y, stays the same as it flies.
fn lanes(extent: Extent, (dx, dy): Velocity, margin: i128) -> RangeInclusive<i128> {
    let term = |factor: i64, first: i64, last: i64| {
        let ends = [i128::from(first) - margin, i128::from(last) + margin]
            .map(|end| end * i128::from(factor));
        if factor < 0 { [ends[1], ends[0]] } else { ends }
    };
    let (x, y) = (
        term(dy, extent.left, extent.right),
        term(-dx, extent.top, extent.bottom),
    );
    x[0] + y[0]..=x[1] + y[1]
}

/// Whether something that moves will ever be within reach of something that does not.
fn will_meet(moving: Extent, (dx, dy): Velocity, still: Extent) -> bool {
    // Times are counted in 840ths of a round, which every speed up to 8 divides.
    let times = |speed: i64, [first, last]: [i64; 2], [still_first, still_last]: [i64; 2]| {
        let least = i128::from(still_first) - i128::from(last) - REACH;
        let most = i128::from(still_last) - i128::from(first) + REACH;
        match speed {
            0 if least <= 0 && 0 <= most => (0, i128::MAX),
            0 => (0, -1),
            1.. => (
                least * i128::from(840 / speed),
                most * i128::from(840 / speed),
            ),
            _ => (
                most * i128::from(840 / speed),
                least * i128::from(840 / speed),
            ),
        }
    };
    let across = times(dx, [moving.left, moving.right], [still.left, still.right]);
    let down = times(dy, [moving.top, moving.bottom], [still.top, still.bottom]);
    across.0.max(down.0).max(0) <= across.1.min(down.1)
}
