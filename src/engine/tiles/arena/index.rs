//! Finds a tile from its place.
//!
//! Tiles are made beside each other, so one entry holds a whole square of places. Most look-ups
//! then read an entry that is already in the cache.

use hashbrown::HashMap;

use super::{Links, TileId};
use crate::engine::tiles::tile::Place;

const SIDE: i64 = 4;

#[derive(Default)]
pub(super) struct Index(HashMap<Place, [TileId; (SIDE * SIDE) as usize]>);

impl Index {
    /// The tile at `place`, or 0.
    #[inline(always)]
    pub fn get(&self, place: Place) -> TileId {
        let (square, within) = split(place);
        self.0.get(&square).map_or(0, |ids| ids[within])
    }

    pub fn around(&self, place: Place) -> Links {
        let home = split(place).0;
        let ids = self.0.get(&home);
        let mut links = Links::default();
        for (direction, link) in links.iter_mut().enumerate() {
            *link = match split(place.neighbour(direction)) {
                (square, within) if square == home => ids.map_or(0, |ids| ids[within]),
                _ => self.get(place.neighbour(direction)),
            };
        }
        links
    }

    pub fn insert(&mut self, place: Place, id: TileId) {
        let (square, within) = split(place);
        self.0.entry(square).or_default()[within] = id;
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn bytes(&self) -> usize {
        self.0.allocation_size()
    }
}

/// The square that holds a place, and the place's number in it.
#[inline(always)]
fn split(Place { y, x }: Place) -> (Place, usize) {
    let square = Place {
        y: y.div_euclid(SIDE),
        x: x.div_euclid(SIDE),
    };
    let within = y.rem_euclid(SIDE) * SIDE + x.rem_euclid(SIDE);
    (square, within as usize)
}
