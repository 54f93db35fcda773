//! The cells of the plane, kept only in the square tiles where some is not empty.

use std::{array, ops::Range};

use hashbrown::HashMap;

use super::word::Word;
use crate::{
    base::geometry::{Cell, Extent},
    kernel::LANES,
    pattern::StateBlock,
};

/// A tile's row and column.
pub(super) type Place = (i64, i64);

#[derive(Clone, PartialEq)]
pub(super) struct Tile<W> {
    /// In reading order.
    pub words: Box<[W]>,
    /// Every cell outside this is empty.
    pub occupied: Extent,
}

/// A rectangle of one tile, on its way into a window.
pub(super) struct Part<'a, W> {
    /// Whole rows of the tile, of which it takes `width` cells from `column` on.
    pub rows: &'a [W],
    pub column: usize,
    pub width: usize,
    /// Where its top-left cell goes.
    pub x: usize,
    pub y: usize,
}

#[derive(Clone, PartialEq)]
pub(super) struct Plane<W> {
    /// A tile's side is 2 to this power.
    shift: u32,
    tiles: HashMap<Place, Tile<W>>,
}

impl<W: Word> Plane<W> {
    /// `side` is a power of two.
    pub fn new(side: usize) -> Self {
        Self {
            shift: side.ilog2(),
            tiles: HashMap::new(),
        }
    }

    fn side(&self) -> usize {
        1 << self.shift
    }

    pub fn len(&self) -> usize {
        self.tiles.len()
    }

    /// What a tile takes, with its entries in maps and lists.
    pub fn tile_bytes(&self) -> usize {
        self.side().pow(2) / LANES * size_of::<W>() + 256
    }

    pub fn empty_words(&self) -> Box<[W]> {
        vec![W::zeroed(); self.side().pow(2) / LANES].into()
    }

    #[inline(always)]
    pub fn get(&self, place: Place) -> Option<&Tile<W>> {
        self.tiles.get(&place)
    }

    pub fn tiles(&self) -> impl Iterator<Item = &Tile<W>> {
        self.tiles.values()
    }

    /// Returns the tile that was there. `None` stands for an empty one.
    pub fn replace(&mut self, place: Place, tile: Option<Tile<W>>) -> Option<Tile<W>> {
        match tile {
            Some(tile) => self.tiles.insert(place, tile),
            None => self.tiles.remove(&place),
        }
    }

    pub fn extent_of(&self, (y, x): Place) -> Extent {
        let (corner, last) = (
            Cell::new(x << self.shift, y << self.shift),
            self.side() as i64 - 1,
        );
        Extent::from(corner).union(Cell::new(corner.x + last, corner.y + last).into())
    }

    /// The places of the tiles that meet `area`.
    pub fn places(&self, area: Extent) -> impl Iterator<Item = Place> + use<W> {
        let columns = area.left >> self.shift..=area.right >> self.shift;
        (area.top >> self.shift..=area.bottom >> self.shift)
            .flat_map(move |y| columns.clone().map(move |x| (y, x)))
    }

    /// A coordinate, counted from its tile's corner.
    fn within(&self, at: i64) -> usize {
        at as usize & (self.side() - 1)
    }

    /// The rows of an `area` that lies in one tile.
    pub fn rows_of(&self, area: Extent) -> Range<usize> {
        self.within(area.top)..self.within(area.bottom) + 1
    }

    /// Where some rows of a tile lie on the plane.
    pub fn area_of(&self, place: Place, rows: &Range<usize>) -> Extent {
        let tile = self.extent_of(place);
        Extent {
            top: tile.top + rows.start as i64,
            bottom: tile.top + rows.end as i64 - 1,
            ..tile
        }
    }

    /// Where some rows of a tile lie among its words.
    pub fn words_of(&self, rows: &Range<usize>) -> Range<usize> {
        let across = self.side() / LANES;
        rows.start * across..rows.end * across
    }

    /// A cell's tile, and its number there in reading order.
    fn locate(&self, Cell { x, y }: Cell) -> (Place, usize) {
        (
            (y >> self.shift, x >> self.shift),
            self.within(y) << self.shift | self.within(x),
        )
    }

    pub fn state(&self, cell: Cell) -> u8 {
        let (place, at) = self.locate(cell);
        self.get(place)
            .map_or(0, |tile| tile.words[at / LANES].state(at % LANES))
    }

    /// Writes a rectangle of `states` in reading order, which lies in one column of words of one tile.
    pub fn write(&mut self, corner: Cell, width: usize, states: &[u8]) {
        let ((place, first), side) = (self.locate(corner), self.side());
        let (right, down) = (width as i64 - 1, (states.len() / width) as i64 - 1);
        let occupied =
            Extent::from(corner).union(Cell::new(corner.x + right, corner.y + down).into());
        let tile = self.tiles.entry(place).or_insert_with(|| Tile {
            words: vec![W::zeroed(); side * side / LANES].into(),
            occupied,
        });
        tile.occupied = tile.occupied.union(occupied);
        for (row, at) in states.chunks(width).zip((first..).step_by(side)) {
            let word = &mut tile.words[at / LANES];
            for (&state, x) in row.iter().zip(at % LANES..) {
                word.set(x, state);
            }
        }
    }

    /// Hands over parts that hold all the cells of `area`, whose top-left cell goes to `[x, y]`.
    #[inline(always)]
    pub fn for_parts(&self, area: Extent, [x, y]: [usize; 2], mut take: impl FnMut(Part<W>)) {
        for place in self.places(area) {
            let Some(tile) = self.get(place).filter(|tile| tile.occupied.meets(&area)) else {
                continue;
            };
            // Whole rows are quicker to copy than their occupied columns.
            let whole = self.extent_of(place);
            let part = Extent {
                left: area.left.max(whole.left),
                top: area.top.max(tile.occupied.top),
                right: area.right.min(whole.right),
                bottom: area.bottom.min(tile.occupied.bottom),
            };
            take(Part {
                rows: &tile.words[self.words_of(&self.rows_of(part))],
                column: self.within(part.left),
                width: (part.right - part.left + 1) as usize,
                x: x + (part.left - area.left) as usize,
                y: y + (part.top - area.top) as usize,
            });
        }
    }

    /// The blocks that are not empty, in the tiles that meet `window`.
    pub fn blocks(&self, window: Extent) -> impl Iterator<Item = StateBlock> {
        let tiles = self
            .tiles()
            .filter(move |tile| tile.occupied.meets(&window));
        let blocks = tiles.flat_map(move |tile| {
            let area = tile.occupied;
            (area.top >> 3..=area.bottom >> 3).flat_map(move |y| {
                (area.left >> 3..=area.right >> 3).map(move |x| self.block(tile, x, y))
            })
        });
        blocks.filter(|block| block.states != [0; 64])
    }

    fn block(&self, tile: &Tile<W>, x: i64, y: i64) -> StateBlock {
        let first = self.locate(Cell::new(8 * x, 8 * y)).1;
        let rows: [[u8; 8]; 8] = array::from_fn(|row| {
            let word = &tile.words[(first + (row << self.shift)) / LANES];
            array::from_fn(|column| word.state(first % LANES / 8 * 8 + column))
        });
        let states = bytemuck::cast(rows);
        StateBlock { x, y, states }
    }
}
