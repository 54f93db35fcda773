//! Pixels, against the cells that they stand for.

use proptest::{collection::vec, prelude::*, sample::select};
use sparselife::{
    BigInt, Options, Pattern,
    editor::{Drawing, Window},
};

use crate::{common::seeded, rule};

fn window(x: BigInt, level: u32) -> Window {
    Window {
        x,
        y: (-20).into(),
        level,
        width: 40,
        height: 40,
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Far out the cells are a quadtree, whose nodes need not line up with the pixels.
    #[test]
    fn every_cell_is_drawn_and_nothing_else(
        cells in vec(((-90i64..90, -90i64..90), 1u8..4), 0..80),
        level in 0u32..8,
        far in select(vec![0u32, 70, 300]),
        states in select(vec!["B3/S23", "WireWorld"]),
    ) {
        let most = rule(states).states() as u8 - 1;
        let cells = cells.into_iter().map(|(cell, state)| (cell, state.min(most)));
        let near = Pattern::new().with_rule(rule(states)).with_cell_states(cells);
        let offset = BigInt::from(u8::from(far > 0)) << far;
        let drawing = Drawing::new(near.clone().shifted(offset.clone(), 0));
        let layer = drawing.draw(&window((offset >> level) - 20, level));
        let slack = i64::from(far > 0 && level > 0);

        let cells = near.cell_states().unwrap();
        let cells: Vec<_> = cells.iter().map(|(at, state)| ((at.x >> level) + 20, (at.y >> level) + 20, *state)).collect();
        let is_drawn = |x: i64, y: i64| layer.pixel(x as usize, y as usize) != 0;
        for &(x, y, _) in cells.iter().filter(|(x, y, _)| (1..40).contains(x) && (1..40).contains(y)) {
            prop_assert!((0..=slack).any(|dx| (0..=slack).any(|dy| is_drawn(x - dx, y - dy))), "{x}, {y}");
        }
        for (x, y) in (0..1600).map(|at| (at % 40, at / 40)).filter(|&(x, y)| is_drawn(x, y)) {
            let value = layer.pixel(x as usize, y as usize);
            let stands_for = |&(cx, cy, state): &(i64, i64, u8)| {
                (0..=slack).contains(&(cx - x)) && (0..=slack).contains(&(cy - y)) && (most == 1 || state == value)
            };
            prop_assert!(cells.iter().any(stands_for), "{x}, {y}");
        }
    }
}

#[test]
fn zoomed_out_a_pixel_has_the_commonest_state_but_under_history_a_live_one() {
    let cells = (0..64).map(|at| ((at % 8, at / 8), if at == 9 { 1 } else { 2 }));
    for (name, state) in [("WireWorld", 2), ("LifeHistory", 1)] {
        let pattern = Pattern::new()
            .with_rule(rule(name))
            .with_cell_states(cells.clone());
        assert_eq!(
            Drawing::new(pattern)
                .draw(&window(0.into(), 5))
                .pixel(0, 20),
            state
        );
    }
}

#[test]
fn the_activity_of_a_blinker_beside_a_block_is_its_rotor() {
    let drawing = Drawing::new("$3o5b2o$8b2o!".parse().unwrap());
    let rotor: Pattern = "bo$obo$bo!".parse().unwrap();
    assert_eq!(drawing.activity(Options::new()).pattern, rotor);
}
