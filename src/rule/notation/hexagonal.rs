//! The letters of isotropic hexagonal rules: arrangements of six neighbours, up to rotation and reflection.

use crate::rule::transition::Neighbourhood;

/// North-west, north, east, south-east, south and west: the order round the cell.
const RING: [Neighbourhood; 6] = [1 << 8, 1 << 7, 1 << 3, 1 << 0, 1 << 1, 1 << 5];

/// The letter and one arrangement of each class of `count` neighbours: ortho, meta and para.
pub(crate) fn classes(count: u32) -> Vec<(char, Neighbourhood)> {
    let places: &[u8] = match count {
        2 => &[0b000011, 0b000101, 0b001001],
        3 => &[0b000111, 0b001011, 0b010101],
        4 => &[0b111100, 0b111010, 0b110110],
        _ => &[],
    };
    let arrangement = |places: &u8| {
        let live = (0..6).filter(|place| places >> place & 1 == 1);
        live.map(|place| RING[place]).sum()
    };
    "omp".chars().zip(places.iter().map(arrangement)).collect()
}

/// The arrangement's rotations and reflections.
pub(crate) fn orientations(around: Neighbourhood) -> [Neighbourhood; 12] {
    std::array::from_fn(|turn| {
        let live = (0..6).filter(|&place| around & RING[place] != 0);
        let moved = |place: usize| if turn < 6 { turn + place } else { turn - place };
        live.map(|place| RING[moved(place) % 6]).sum()
    })
}
