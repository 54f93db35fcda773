//! Fates under other rules and on bounded grids.

use sparselife::analysis::Kind;

use crate::{builtin, counts, fate, rle, under};

#[test]
fn a_glider_on_a_torus_comes_back_after_four_generations_a_cell() {
    for (grid, period) in [("T8,8", 32), ("T10,15", 120)] {
        // It starts across the seam's corner.
        let fate = fate(&under(
            &format!("Life:{grid}"),
            builtin("glider").shifted(1, 1),
        ));
        assert_eq!((fate.kind, fate.period), (Kind::Oscillator, Some(period)));
        assert_eq!(fate.census, counts([("xq4_153", 1)]));
    }
}

#[test]
fn a_block_across_a_seam_is_one_block() {
    let corners = [(-5, -5), (4, -5), (-5, 4), (4, 4)].into_iter().collect();
    let fate = fate(&under("Life:T10,10", corners));
    assert_eq!(
        (fate.kind, fate.census),
        (Kind::StillLife, counts([("xs4_33", 1)]))
    );
}

#[test]
fn a_glider_becomes_a_block_in_the_corner() {
    let fate = fate(&under("Life:P20,20", rle("bo$2bo$3o!")));
    assert_eq!((fate.kind, fate.period), (Kind::Stabilizes, Some(1)));
    assert_eq!(fate.census, counts([("xs4_33", 1)]));
}

#[test]
fn what_lives_only_on_its_grid_is_not_named() {
    let stripe = (-5..5).flat_map(|x| [(x, -2), (x, 0)]).collect();
    let fate = fate(&under("Life:T10,4", stripe));
    assert_eq!(
        (fate.kind, fate.census, fate.apgcode),
        (Kind::StillLife, None, None)
    );
}

#[test]
fn a_glider_spirals_along_a_tube() {
    let fate = fate(&under("Life:T0,12", rle("bo$2bo$3o!")));
    assert_eq!((fate.kind, fate.period), (Kind::Spaceship, Some(48)));
    assert_eq!((fate.dx, fate.dy), (Some(12), Some(0)));
}

#[test]
fn a_glider_that_would_miss_a_block_on_the_plane_hits_it_round_a_tube() {
    let pair = rle("bo$2bo$3o!").union(&rle("2o$2o!").shifted(497, 0));
    assert_eq!(fate(&pair).lifespan, Some(0));
    // 500 cells down is 0 cells down, so this is the collision 500 cells away on the plane.
    let fate = fate(&under("Life:T0,20", pair));
    assert_eq!((fate.kind, fate.lifespan), (Kind::Dies, Some(2009)));
}

#[test]
fn gliders_leave_in_both_directions_along_a_tube() {
    let glider = rle("bo$2bo$3o!").shifted(10, 0);
    let fate = fate(&under(
        "Life:T0,16",
        glider.clone().union(&glider.reflected_left_right()),
    ));
    assert_eq!((fate.kind, fate.lifespan), (Kind::Stabilizes, Some(0)));
    assert_eq!(fate.census, counts([("xq4_153", 2)]));
}

#[test]
fn the_inverse_of_life_has_the_fates_of_life() {
    let fate = fate(&under("B0123478/S01234678", builtin("r-pentomino")));
    assert_eq!(
        (fate.lifespan, fate.final_population),
        (Some(1103), Some(116))
    );
}

#[test]
fn a_flashing_background_makes_every_period_even() {
    // A lone cell and its background both flip in every generation.
    let fate = fate(&under("B012345678/S3", rle("o!")));
    assert_eq!(
        (fate.kind, fate.apgcode.as_deref()),
        (Kind::Oscillator, Some("xp2_1"))
    );
}

#[test]
fn a_hexagonal_rule_tells_neighbours_from_other_pairs() {
    // The first two pairs are neighbours on the hexagonal grid, and the third is not.
    let census = |body| fate(&under("B/S01H", rle(body))).census;
    assert_eq!(census("o$bo!"), counts([("xs2_3", 1)]));
    assert_eq!(census("2o!"), counts([("xs2_3", 1)]));
    assert_eq!(census("bo$o!"), counts([("xs1_1", 2)]));
}

#[test]
fn a_hexagonal_soup_leaves_the_same_names_in_all_twelve_orientations() {
    for (rule, seed) in ["B2/S34H", "B245/S3H"]
        .into_iter()
        .flat_map(|rule| (0..6).map(move |seed| (rule, seed)))
    {
        let mut cells = sparselife::census::soup(&format!("h{seed}"))
            .cells()
            .unwrap();
        let mut censuses = Vec::new();
        for turn in 0..12 {
            for cell in &mut cells {
                // A sixth of a turn, or once a reflection.
                (cell.x, cell.y) = if turn == 6 {
                    (cell.y, cell.x)
                } else {
                    (cell.x - cell.y, cell.x)
                };
            }
            censuses.push(
                fate(&under(rule, cells.iter().copied().collect()))
                    .census
                    .unwrap(),
            );
        }
        assert!(
            censuses.iter().all(|census| *census == censuses[0]),
            "{censuses:?}"
        );
    }
}

#[test]
fn seeds_has_a_ship_at_the_speed_of_light() {
    let moon = fate(&under("B2/S", rle("bo$o$o$bo!")));
    assert_eq!(
        (moon.period, moon.speed.as_deref()),
        (Some(1), Some("c orthogonal"))
    );
}
