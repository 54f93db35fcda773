//! Going through the quadtree of some blocks without building it: a row or two of each level at a time.

use std::collections::BTreeMap;

use super::{blocks::Blocks, tree::LEAF_LEVEL};
use crate::base::geometry::Cell;

/// A square that is not empty: a leaf's bits, or a level and the values of those children that are not.
pub(crate) enum Finished<T> {
    Leaf(u64),
    Node(u32, [Option<T>; 4]),
}

/// The unfinished squares of one level, by row and column.
type Squares<T> = BTreeMap<(u64, u64), T>;

impl Blocks {
    /// Works out a value for each square, children first, and returns the root's. The root has that
    /// `level` and top-left `corner`, and must hold every cell. Equal squares are not shared.
    pub fn fold_squares<T: Copy>(
        &self,
        corner: Cell,
        level: u32,
        value: &mut dyn FnMut(Finished<T>) -> T,
    ) -> Option<T> {
        let mut leaves = Squares::new();
        let mut levels = vec![Squares::<[Option<T>; 4]>::new(); (level - LEAF_LEVEL) as usize];
        let mut finish_above = |leaves: &mut Squares<u64>, mut row: u64| {
            let leaves = take_above(leaves, row).into_iter();
            let mut finished: Vec<_> = leaves
                .map(|(place, bits)| (place, value(Finished::Leaf(bits))))
                .collect();
            for (nodes, level) in levels.iter_mut().zip(LEAF_LEVEL + 1..) {
                for ((y, x), child) in finished.drain(..) {
                    nodes.entry((y / 2, x / 2)).or_insert([None; 4])
                        [(y % 2 * 2 + x % 2) as usize] = Some(child);
                }
                row /= 2;
                for (place, children) in take_above(nodes, row) {
                    finished.push((place, value(Finished::Node(level, children))));
                }
            }
            finished.first().map(|&(_, root)| root)
        };
        let mut root = None;
        let (across, down) = ((corner.x & 7) as u32, (corner.y & 7) as u32);
        let eastern = u64::from_le_bytes([u8::MAX << across; 8]);
        for row in self.block_rows() {
            let y = row[0].y.abs_diff(corner.y >> 3);
            for block in row {
                // The leaves start at the corner, so a block falls in up to four.
                let x = block.x.abs_diff(corner.x >> 3);
                let (east, west) = (block.bits & eastern, block.bits & !eastern);
                for (left, bits) in [(0, east >> across), (1, west << (8 - across))] {
                    for (up, bits) in [
                        (0, bits >> (8 * down)),
                        (1, bits.unbounded_shl(64 - 8 * down)),
                    ] {
                        if bits != 0 {
                            *leaves.entry((y - up, x - left)).or_default() |= bits;
                        }
                    }
                }
            }
            root = root.or(finish_above(&mut leaves, y));
        }
        root.or(finish_above(&mut leaves, u64::MAX))
    }
}

/// Removes the squares above `row`, and returns them.
fn take_above<T>(squares: &mut Squares<T>, row: u64) -> Squares<T> {
    let rest = squares.split_off(&(row, 0));
    std::mem::replace(squares, rest)
}
