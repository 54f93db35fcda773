//! Hensel's letters: the arrangements of neighbours, up to rotation and reflection.

use crate::rule::transition::{CENTRE, FULL, Neighbourhood};

/// One arrangement of each class, for 1 to 4 neighbours, in alphabetical order.
/// A class of 5 to 7 is the complement of the class of 3 to 1 with the same letter.
const CLASSES: [&[(char, Neighbourhood)]; 4] = [
    &[('c', 0b100_000_000), ('e', 0b010_000_000)],
    &[
        ('a', 0b110_000_000),
        ('c', 0b101_000_000),
        ('e', 0b010_100_000),
        ('i', 0b000_101_000),
        ('k', 0b100_001_000),
        ('n', 0b001_000_100),
    ],
    &[
        ('a', 0b110_100_000),
        ('c', 0b101_000_100),
        ('e', 0b010_101_000),
        ('i', 0b111_000_000),
        ('j', 0b011_100_000),
        ('k', 0b010_001_100),
        ('n', 0b101_100_000),
        ('q', 0b011_000_100),
        ('r', 0b100_101_000),
        ('y', 0b100_001_100),
    ],
    &[
        ('a', 0b111_100_000),
        ('c', 0b101_000_101),
        ('e', 0b010_101_010),
        ('i', 0b101_101_000),
        ('j', 0b010_101_100),
        ('k', 0b110_001_100),
        ('n', 0b111_000_100),
        ('q', 0b011_001_100),
        ('r', 0b110_101_000),
        ('t', 0b100_101_100),
        ('w', 0b011_100_100),
        ('y', 0b101_001_100),
        ('z', 0b001_101_100),
    ],
];

/// The letter and one arrangement of each class of `count` neighbours. Counts 0 and 8 have none.
pub(crate) fn classes(count: u32) -> impl Iterator<Item = (char, Neighbourhood)> {
    let (classes, complement) = match count as usize {
        count @ 1..=4 => (CLASSES[count - 1], 0),
        count @ 5..=7 => (CLASSES[7 - count], FULL & !CENTRE),
        _ => (&[][..], 0),
    };
    classes
        .iter()
        .map(move |&(letter, around)| (letter, around ^ complement))
}

/// The arrangement's rotations and reflections.
pub(crate) fn orientations(around: Neighbourhood) -> [Neighbourhood; 8] {
    let mut next = around;
    // Two mirrors 45° apart, taken in turn, visit all eight.
    std::array::from_fn(|turn| {
        next = if turn % 2 == 0 {
            upside_down(next)
        } else {
            transposed(next)
        };
        next
    })
}

fn upside_down(around: Neighbourhood) -> Neighbourhood {
    around >> 6 | around & 0b000_111_000 | (around & 0b111) << 6
}

fn transposed(around: Neighbourhood) -> Neighbourhood {
    (0..9)
        .map(|bit| (around >> bit & 1) << (bit % 3 * 3 + bit / 3))
        .sum()
}
