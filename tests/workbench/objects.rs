//! The objects of one generation.

use std::collections::BTreeMap;

use proptest::prelude::*;
use sparselife::{
    CancelToken, Error, Pattern, Rect,
    analysis::{Inventory, Transform, analyze_within, objects, objects_within, parts_within},
};

use crate::{after, builtin, cells, common::seeded, rle, scatter, transform, under, untimed};

fn names(pattern: &Pattern) -> (Vec<String>, usize) {
    let found = objects(pattern).unwrap();
    let names = found
        .objects
        .into_iter()
        .map(|it| it.name.unwrap_or(it.apgcode));
    (names.collect(), found.active.len())
}

#[test]
fn an_object_is_whole_in_each_phase_and_its_phase_counts_up() {
    for (name, period) in [
        ("glider", 4),
        ("mwss", 4),
        ("hwss", 4),
        ("pulsar", 3),
        ("pentadecathlon", 15),
        ("queen-bee-shuttle", 30),
        ("copperhead", 10),
    ] {
        let first = objects(&builtin(name)).unwrap().objects.remove(0);
        for time in 0..=period {
            let now = after(&builtin(name), time);
            let found = objects(&now).unwrap();
            let [object] = &found.objects[..] else {
                panic!("{name} at {time}: {found:?}")
            };
            assert_eq!(Some(object.bounds), now.bounds().unwrap().to_rect());
            assert_eq!(
                (&object.apgcode, object.period, object.lane),
                (&first.apgcode, period, first.lane)
            );
            assert_eq!(object.phase, (first.phase + time) % period);
            assert!(found.active.is_empty());
        }
    }
}

#[test]
fn a_ships_direction_is_the_way_that_it_goes() {
    let turns = [
        Transform::Identity,
        Transform::Cw,
        Transform::Half,
        Transform::Ccw,
    ];
    let heading = |turn: Transform| {
        objects(&turn.apply_to(rle("bo$2bo$3o!")))
            .unwrap()
            .objects
            .remove(0)
            .direction
            .unwrap()
    };
    assert_eq!(turns.map(heading), ["SE", "SW", "NW", "NE"]);
}

#[test]
fn gliders_are_objects_until_they_meet() {
    let (left, right) = (rle("bo$2bo$3o!"), rle("bo$o$3o!").shifted(14, 1));
    let both = left.clone().union(&right);
    let are_apart =
        |&time: &u64| after(&both, time) == after(&left, time).union(&after(&right, time));
    let meeting = (0..).find(|time| !are_apart(time)).unwrap();
    for time in 0..meeting - 1 {
        assert_eq!(
            names(&after(&both, time)),
            (vec!["glider".to_owned(); 2], 0),
            "{time}"
        );
    }
    assert_eq!(names(&after(&both, meeting)).0, [""; 0]);
}

#[test]
fn the_closest_stream_and_a_pseudo_object_are_split() {
    let stream = (0..5).fold(Pattern::new(), |stream, at| {
        stream.union(&after(&builtin("glider"), 14 * at))
    });
    assert_eq!(names(&stream), (vec!["glider".to_owned(); 5], 0));
    assert_eq!(
        names(&rle("2ob2o$2ob2o!")),
        (vec!["block".to_owned(); 2], 0)
    );
}

#[test]
fn a_gun_is_active_and_its_gliders_share_a_lane() {
    let found = objects(&after(&builtin("gosper-gun"), 300)).unwrap();
    let gliders: Vec<_> = found.objects.iter().filter(|it| it.dx != 0).collect();
    assert_eq!(gliders.len(), 10);
    assert!(gliders.iter().all(|it| it.lane == gliders[0].lane) && !found.active.is_empty());
    let json = serde_json::to_string(&found).unwrap();
    assert_eq!(serde_json::from_str::<Inventory>(&json).unwrap(), found);
}

#[test]
fn on_a_grid_only_what_works_there_is_an_object() {
    let blinkers = rle("3o4$3o!").shifted(0, -5);
    assert_eq!(
        names(&under("B3/S23:P10,10", blinkers)),
        (vec!["blinker".to_owned()], 1)
    );
}

#[test]
fn what_cannot_be_listed_is_refused() {
    let far = builtin("block").shifted(1u128 << 70, 0);
    assert!(matches!(objects(&far), Err(Error::TooLarge { .. })));
    assert!(matches!(
        objects(&under("WireWorld", builtin("block"))),
        Err(Error::Unsupported { .. })
    ));
    let cancelled = CancelToken::new();
    cancelled.cancel();
    let stopped = objects_within(
        &after(&builtin("acorn"), 500),
        &untimed().cancel_on(&cancelled),
    );
    assert_eq!(stopped, Err(Error::Stopped));
}

#[test]
fn no_period_over_the_bound_is_sought() {
    let both = builtin("pentadecathlon").union(&builtin("glider").shifted(50, 50));
    let periods = |bound| {
        let found = objects_within(&both, &untimed().max_period(bound)).unwrap();
        Vec::from_iter(found.objects.iter().map(|it| it.period))
    };
    assert_eq!([0, 14, 15].map(periods), [vec![4], vec![4], vec![15, 4]]);
}

#[test]
fn a_circuit_falls_into_its_glider_and_its_reflectors_at_any_phase() {
    // Two pentadecathlons pass a glider back and forth, in 60 generations and 120 more for 15 cells.
    let reflector = rle("2bo4bo$2ob4ob2o$2bo4bo!");
    let circuit = (reflector.clone().union(&reflector.shifted(40, 19)))
        .union(&rle("o$b2o$2o!").shifted(16, 3));
    let mut has_moved_on = false;
    for time in (0..180).step_by(9) {
        let now = after(&circuit, time);
        let parts = parts_within(&now, &untimed()).unwrap();
        has_moved_on |= parts.generation != *now.generation();
        let gliders: Vec<_> = parts
            .objects
            .iter()
            .filter(|it| it.lane.is_some())
            .collect();
        let then = circuit.advanced(parts.generation).unwrap();
        let [glider] = gliders[..] else {
            panic!("{time}: {gliders:?}")
        };
        assert_eq!(then.cells_in(glider.bounds).unwrap().len(), 5);
        let exact = parts_within(&now, &untimed().max_generations(0)).unwrap();
        assert_eq!(exact.generation, *now.generation());
    }
    assert!(has_moved_on);
    let parts = parts_within(&after(&circuit, 20), &untimed()).unwrap();
    let names = parts.objects.iter().flat_map(|it| &it.name);
    assert!(names.eq(["pentadecathlon", "glider", "pentadecathlon"]));
    let pulsar = builtin("pulsar");
    assert_eq!(parts_within(&pulsar, &untimed()), objects(&pulsar));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_cell_is_listed_once_and_each_object_starts_as_it_would_alone(
        soup in scatter(14, 30..90),
        rule in prop::sample::select(&["B3/S23", "B36/S125", "B2/S34H", "B026/S1", "B3/S23:T30,30"][..]),
        time in 0..60u64,
    ) {
        let now = after(&under(rule, soup), time);
        let found = objects(&now).unwrap();
        let listed = found.objects.iter().map(|it| it.population).chain(found.active.iter().map(|it| it.population));
        prop_assert_eq!(listed.sum::<u64>(), cells(&now).len() as u64);
        prop_assert!(found.objects.is_sorted_by_key(|it| (it.bounds.y, it.bounds.x)));
        for object in found.objects {
            let own = now.cells_in(object.bounds).unwrap();
            // Others may reach into its rectangle.
            if own.len() as u64 == object.population {
                let alone = now.clone().intersection(&own.into_iter().collect());
                let back = after(&alone, object.period).shifted(-object.dx, -object.dy);
                prop_assert_eq!(cells(&back), cells(&alone));
                let time = if object.apgcode.starts_with("xp") { object.period } else { 1 };
                prop_assert!(cells(&after(&alone, time)).is_subset(&cells(&after(&now, time))));
            }
        }
    }

    #[test]
    fn the_objects_of_ash_are_its_census(soup in scatter(10, 30..60), turn in transform()) {
        let soup = turn.apply_to(soup);
        let fate = analyze_within(&soup, &untimed().max_generations(1000)).unwrap();
        prop_assume!(fate.census.is_some());
        let ash = after(&soup, fate.lifespan.unwrap() + 200);
        let found = objects(&ash).unwrap();
        let mut counts = BTreeMap::new();
        for object in found.objects {
            let Rect { x, y, .. } = object.bounds;
            prop_assert!(cells(&ash).iter().any(|cell| cell.y == y && cell.x >= x));
            *counts.entry(object.apgcode).or_insert(0) += 1;
        }
        prop_assert_eq!((Some(counts), found.active), (fate.census, Vec::new()));
    }
}

#[test]
fn a_velocity_has_its_speed_and_its_point_of_the_compass() {
    use sparselife::analysis::Velocity;

    // Clockwise from the north, with y growing to the south.
    let mut quadrant = [(0, -1), (1, -2), (1, -1), (2, -1)];
    let mut points = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split(' ');
    for _ in 0..4 {
        for ((dx, dy), point) in quadrant.into_iter().zip(&mut points) {
            assert_eq!(
                Velocity::new(dx, dy, 6).unwrap().direction().to_string(),
                point
            );
        }
        quadrant = quadrant.map(|(dx, dy)| (-dy, dx));
    }
    for (dx, dy, period, speed) in [
        (0, -2, 7, "2c/7 orthogonal"),
        (-24, -24, 288, "c/12 diagonal"),
        (-1, 2, 6, "(2,1)c/6 oblique"),
        (3, 0, 3, "c orthogonal"),
    ] {
        assert_eq!(Velocity::new(dx, dy, period).unwrap().to_string(), speed);
    }
    assert_eq!(Velocity::new(0, 0, 2), None);
    let glider = objects(&builtin("glider")).unwrap().objects[0].velocity();
    assert_eq!(glider, Velocity::new(1, 1, 4));
    let layer = crate::fate(&builtin("block-layer")).velocity();
    assert_eq!(layer, Velocity::new(-1, -1, 12));
}
