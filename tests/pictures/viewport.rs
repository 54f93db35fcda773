//! Any window at any zoom, against counting the cells one by one.

use proptest::{collection::btree_set, prelude::*};
use sparselife::{BigInt, Bounds, Pattern, picture::Viewport};

use crate::{common::seeded, region};

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn shades_rank_pixels_by_their_population(
        cells in btree_set((-40..40i64, -40..40i64), 0..600),
        (x, y) in (-60..30i64, -60..30i64),
        (width, height) in (1..20u16, 1..20u16),
        level in 0..8u32,
        remoteness in prop_oneof![Just(0u32), 60..200u32],
    ) {
        let side = 1i64 << level;
        let window = region(x, y, u64::from(width) << level, u64::from(height) << level);
        let mut counts = vec![0; usize::from(width * height)];
        for &cell in cells.iter().filter(|&&cell| window.to_rect().unwrap().contains(cell)) {
            counts[((cell.1 - y) / side * i64::from(width) + (cell.0 - x) / side) as usize] += 1;
        }

        let blocks = Pattern::from_iter(cells);
        let shades = Viewport::fitting(&window, width, height, 1).shades(&blocks)?;
        let mut ranked: Vec<_> = counts.into_iter().zip(shades.iter().copied()).collect();
        prop_assert!(ranked.iter().all(|&(count, shade)| (count, shade) == (0, 0) || count > 0 && shade >= 90));
        ranked.sort_unstable();
        ranked.dedup();
        prop_assert!(ranked.is_sorted_by(|a, b| a.0 < b.0 && a.1 <= b.1));

        // A pattern that has been past 64 bits is a quadtree, which is drawn by other code.
        let far = (BigInt::from(1) << remoteness) - 1u8;
        let window = Bounds { x: &window.x + &far, y: &window.y - &far, ..window };
        let tree = blocks.shifted(1i128 << 70, 0).shifted(&far - (1i128 << 70), -far);
        prop_assert_eq!(Viewport::fitting(&window, width, height, 1).shades(&tree)?, shades);
    }
}

#[test]
fn a_crowded_pixel_is_brighter_than_a_sparse_one() {
    let full = (0..16).flat_map(|y| (0..16).map(move |x| (x, y)));
    let pattern = Pattern::from_iter(full.chain((16..32).map(|x| (x, 0))).chain([(40, 3)]));
    let shades = Viewport::fitting(&region(0, 0, 64, 16), 4, 1, 1).shades(&pattern);
    let [full, row, lone, empty] = shades.unwrap().try_into().unwrap();
    assert!(full == 255 && full > row && row > lone && lone > empty && empty == 0);
}

#[test]
fn zooming_keeps_the_cell_under_the_pointer() {
    let mut viewport = Viewport::fitting(&region(-7, 3, 20, 10), 60, 30, 8);
    let cell = viewport.cell_at(41, 7);
    for zoom in [Viewport::zoom_out, Viewport::zoom_in] {
        for _ in 0..100 {
            zoom(&mut viewport, 41, 7);
            assert_eq!(viewport.cell_at(41, 7), cell);
        }
    }
}

#[test]
fn a_viewport_of_billions_of_pixels_is_refused() {
    let vast = Viewport::fitting(&region(0, 0, 1, 1), u16::MAX, u16::MAX, 1);
    assert!(vast.shades(&Pattern::new()).is_err());
}
