//! A byte for each cell of the plane, kept only in the square tiles where some is not 0.

use hashbrown::HashMap;

use crate::{
    geometry::{Cell, Extent},
    pattern::StateBlock,
};

/// A tile's row and column.
pub(super) type Place = (i64, i64);

#[derive(Clone, PartialEq)]
pub(super) struct Tile {
    pub cells: Box<[u8]>,
    /// Every cell outside this is empty.
    pub occupied: Extent,
}

#[derive(Clone, PartialEq)]
pub(super) struct Bytes {
    /// A tile's side is 2 to this power.
    shift: u32,
    tiles: HashMap<Place, Tile>,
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
        self.tiles.get(&place).map(|tile| &*tile.cells)
    }

    pub fn tiles(&self) -> impl Iterator<Item = (Place, &[u8])> {
        self.tiles
            .iter()
            .map(|(&place, tile)| (place, &*tile.cells))
    }

    /// `None` stands for an empty tile.
    pub fn replace(&mut self, place: Place, tile: Option<Tile>) {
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
        let occupied = self.extent_of(place);
        let tile = self.tiles.entry(place).or_insert_with(|| Tile {
            cells: vec![0; size].into(),
            occupied,
        });
        tile.occupied = occupied;
        tile.cells[at..][..states.len()].copy_from_slice(states);
    }

    /// Copies `area` into empty `rows` of that `pitch`, with its top-left cell at `start`. Returns the
    /// first and last place at which it wrote a row.
    pub fn copy(
        &self,
        area: Extent,
        rows: &mut [u8],
        start: usize,
        pitch: usize,
    ) -> Option<(usize, usize)> {
        let mut written = None;
        for tile in self.places(area).filter_map(|place| self.tiles.get(&place)) {
            let Some(part) = area.intersection(tile.occupied) else {
                continue;
            };
            let from = self.locate(Cell::new(part.left, part.top)).1;
            let to =
                start + (part.top - area.top) as usize * pitch + (part.left - area.left) as usize;
            let (width, last) = (
                (part.right - part.left + 1) as usize,
                (part.bottom - part.top) as usize,
            );
            for row in 0..=last {
                rows[to + row * pitch..][..width]
                    .copy_from_slice(&tile.cells[from + (row << self.shift)..][..width]);
            }
            written = widened(written, Some((to, to + last * pitch)));
        }
        written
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

/// The range around two others.
pub(super) fn widened(
    a: Option<(usize, usize)>,
    b: Option<(usize, usize)>,
) -> Option<(usize, usize)> {
    a.into_iter()
        .chain(b)
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
