//! A byte for each cell of the plane, kept only in the square tiles where some is not 0.

use hashbrown::HashMap;

use crate::{
    geometry::{Cell, Extent},
    pattern::StateBlock,
};

/// A tile's row and column.
pub(super) type Place = (i64, i64);

#[derive(Clone, PartialEq)]
pub(super) struct Bytes {
    /// A tile's side is 2 to this power.
    shift: u32,
    tiles: HashMap<Place, Box<[u8]>>,
}

impl Bytes {
    /// `side` is a power of two.
    pub fn new(side: usize) -> Self {
        Self {
            shift: side.ilog2(),
            tiles: HashMap::new(),
        }
    }

    pub fn side(&self) -> usize {
        1 << self.shift
    }

    pub fn len(&self) -> usize {
        self.tiles.len()
    }

    pub fn get(&self, place: Place) -> Option<&[u8]> {
        self.tiles.get(&place).map(|tile| &**tile)
    }

    pub fn tiles(&self) -> impl Iterator<Item = (Place, &[u8])> {
        self.tiles.iter().map(|(&place, tile)| (place, &**tile))
    }

    /// `None` stands for an empty tile.
    pub fn replace(&mut self, place: Place, tile: Option<Box<[u8]>>) {
        match tile {
            Some(tile) => self.tiles.insert(place, tile),
            None => self.tiles.remove(&place),
        };
    }

    pub fn extent_of(&self, (y, x): Place) -> Extent {
        let (corner, last) = (
            Cell::new(x << self.shift, y << self.shift),
            self.side() as i64 - 1,
        );
        Extent::from(corner).union(Cell::new(corner.x + last, corner.y + last).into())
    }

    /// The places of the tiles that meet `area`.
    pub fn places(&self, area: Extent) -> impl Iterator<Item = Place> + use<> {
        let columns = area.left >> self.shift..=area.right >> self.shift;
        (area.top >> self.shift..=area.bottom >> self.shift)
            .flat_map(move |y| columns.clone().map(move |x| (y, x)))
    }

    fn locate(&self, Cell { x, y }: Cell) -> (Place, usize) {
        let within = |at: i64| at as usize & (self.side() - 1);
        (
            (y >> self.shift, x >> self.shift),
            within(y) << self.shift | within(x),
        )
    }

    pub fn state(&self, cell: Cell) -> u8 {
        let (place, at) = self.locate(cell);
        self.get(place).map_or(0, |tile| tile[at])
    }

    /// Writes cells of one row of one tile, from `first` on.
    pub fn write(&mut self, first: Cell, states: &[u8]) {
        let ((place, at), size) = (self.locate(first), self.side() * self.side());
        let tile = self
            .tiles
            .entry(place)
            .or_insert_with(|| vec![0; size].into());
        tile[at..][..states.len()].copy_from_slice(states);
    }

    /// Copies what there is of `area` to the start of `rows`, which are `pitch` long.
    pub fn copy(&self, area: Extent, rows: &mut [u8], pitch: usize) {
        for place in self.places(area) {
            let Some((tile, part)) = self
                .get(place)
                .zip(area.intersection(self.extent_of(place)))
            else {
                continue;
            };
            let from = &tile[self.locate(Cell::new(part.left, part.top)).1..];
            let to = &mut rows
                [(part.top - area.top) as usize * pitch + (part.left - area.left) as usize..];
            let (width, height) = (
                (part.right - part.left + 1) as usize,
                (part.bottom - part.top + 1) as usize,
            );
            for (from, to) in from
                .chunks(self.side())
                .zip(to.chunks_mut(pitch))
                .take(height)
            {
                to[..width].copy_from_slice(&from[..width]);
            }
        }
    }

    /// The blocks that are not empty, in the tiles that meet `window`.
    pub fn blocks(&self, window: Extent) -> impl Iterator<Item = StateBlock> {
        let (side, across) = (self.side(), self.side() / 8);
        let tiles = self
            .tiles()
            .filter(move |&(place, _)| self.extent_of(place).meets(&window));
        let blocks = tiles.flat_map(move |((y, x), tile)| {
            (0..across * across).map(move |at| {
                let (column, row, mut states) = (at % across, at / across, [0; 64]);
                for (to, from) in states
                    .chunks_mut(8)
                    .zip(tile[8 * (row * side + column)..].chunks(side))
                {
                    to.copy_from_slice(&from[..8]);
                }
                StateBlock {
                    x: x * across as i64 + column as i64,
                    y: y * across as i64 + row as i64,
                    states,
                }
            })
        });
        blocks.filter(|block| block.states != [0; 64])
    }
}
