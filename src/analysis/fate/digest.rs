//! A number that is the same for a pattern wherever it lies, and is cheap on a quadtree.
//!
//! It is the sum of a^x·b^y modulo 2^64 over the cells, with x and y counted from their corner.

use std::array;

use crate::pattern::{Block, Cells, LEAF_LEVEL, Pattern, Tree, ones, wrapped};

/// a and b. Each is 5 modulo 8, so its powers repeat only after 2^62.
const BASES: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4d];

pub(super) fn digest(pattern: &Pattern) -> u64 {
    let corner = pattern.bounds().map(|at| [at.x, at.y]).unwrap_or_default();
    let [left, top] = wrapped(corner.each_ref());
    let in_leaf: [u64; 64] = array::from_fn(|at| weight(at as u64 % 8, at as u64 / 8));
    let of_leaf = |bits: u64| sum(ones(bits).map(|at| in_leaf[at as usize]));
    // Counting from a block before the corner keeps the exponents of blocks small.
    let placed = |value: u64, [x, y]: [u64; 2]| {
        let from = |at: u64, corner| at.wrapping_sub(corner).wrapping_add(8);
        value.wrapping_mul(weight(from(x, left), from(y, top)))
    };
    let of_block =
        |&Block { x, y, bits }: &Block| placed(of_leaf(bits), [x, y].map(|at| (at << 3) as u64));
    let of_layer = |layer: &Cells| match layer {
        Cells::Blocks(blocks) => sum(blocks.as_slice().iter().map(of_block)),
        Cells::Tree(tree) => placed(of_tree(tree, of_leaf), wrapped(tree.corner().each_ref())),
    };
    let layers = pattern.states().layers().map(of_layer);
    layers.fold(0, |digest, layer| digest.rotate_left(21) ^ layer)
}

/// The sum from the tree's own corner.
fn of_tree(tree: &Tree, of_leaf: impl Fn(u64) -> u64) -> u64 {
    let mut sums: Vec<_> = tree.leaves().iter().copied().map(of_leaf).collect();
    for level in LEAF_LEVEL..tree.level() {
        let half = 1u64.checked_shl(level).unwrap_or(0);
        let weights = [1, weight(half, 0), weight(0, half), weight(half, half)];
        let of_node = |children: &[u32; 4]| {
            sum((0..4).map(|at| sums[children[at] as usize].wrapping_mul(weights[at])))
        };
        sums = tree.nodes(level + 1).iter().map(of_node).collect();
    }
    sums[tree.root() as usize]
}

/// a^x·b^y.
fn weight(x: u64, y: u64) -> u64 {
    let bits = (0..u64::BITS - (x | y).leading_zeros()).rev();
    bits.fold(1, |power: u64, bit| {
        let [a, b] =
            [(x, BASES[0]), (y, BASES[1])].map(|(at, base)| 1 + (at >> bit & 1) * (base - 1));
        power.wrapping_mul(power).wrapping_mul(a.wrapping_mul(b))
    })
}

fn sum(terms: impl Iterator<Item = u64>) -> u64 {
    terms.fold(0, u64::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_depends_on_the_shape_and_not_on_the_place_or_the_form() {
        let gun = Pattern::builtin("gosper-gun").unwrap();
        for shift in [-13i128, 5, 1 << 40, -1 << 100] {
            let moved = gun.clone().shifted(shift, 3 - shift);
            let tree = moved.occupied().to_tree().into_owned();
            assert_eq!(digest(&moved), digest(&gun));
            assert_eq!(digest(&moved.with_cells(Cells::Tree(tree))), digest(&gun));
        }
        assert_ne!(digest(&gun.clone().reflected_left_right()), digest(&gun));
    }
}
