//! StreamLife against the tiles engine, which the other tests hold to the set engine.

use proptest::{collection::vec, prelude::*};

use super::*;
use crate::{
    engine::{
        Options, start,
        tests::{config, pattern, rules, soups},
    },
    pattern::Pattern,
};

/// Gliders with these gaps between them, going one way on one lane.
fn stream(gaps: &[i64], lane: i64, direction: i64, mirror: i64) -> Vec<Cell> {
    const SOUTH_EAST: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let places = gaps.iter().scan(-150, |along, gap| {
        Some(std::mem::replace(along, *along + gap))
    });
    let glider = |along| {
        SOUTH_EAST.map(|(x, y)| {
            Cell::new(
                mirror * (along + lane + direction * x),
                along + direction * y,
            )
        })
    };
    places.flat_map(glider).collect()
}

fn hash_of(pattern: &Pattern, options: Options) -> Hash {
    Hash::new(
        pattern.live(),
        Kernel::new(pattern.rule()),
        Resources::new(options, &crate::engine::Tuning::TINY),
    )
    .unwrap()
}

fn assert_streams_match_tiles(pattern: &Pattern, options: Options, steps: &[u32]) {
    let mut hash = hash_of(pattern, options);
    hash.streams = Some(Streams::new(f64::INFINITY));
    let mut tiles = start(pattern, Options::new().engine(Engine::Tiles)).unwrap();
    let mut generation = BigUint::ZERO;
    for &step in steps {
        let (target, never) = (&generation + step, Interrupt::default());
        tiles
            .advance(&mut generation.clone(), &target, &never)
            .unwrap();
        hash.advance(&mut generation, &target, &never).unwrap();
        assert!(
            hash.cells() == tiles.cells(),
            "they differ at generation {generation}"
        );
    }
}

proptest! {
    #![proptest_config(config())]

    /// The lanes run from head-on collisions, through grazes, to far apart.
    #[test]
    fn streams_pass_or_collide_as_they_should(
        streams in vec((vec(8..40i64, 1..12), prop_oneof![-14..14i64, -150..150i64]), 2..7),
        mirror in prop_oneof![Just(1), Just(-1)],
        mebibytes in prop_oneof![Just(2), Just(1000usize)],
        steps in vec(1..1500u32, 1..3),
    ) {
        let streams = streams.iter().zip([1, -1].into_iter().cycle());
        let cells: Vec<_> = streams.flat_map(|((gaps, lane), direction)| stream(gaps, *lane, direction, mirror)).collect();
        assert_streams_match_tiles(&pattern("Life", &cells, 0), Options::new().memory(mebibytes << 20), &steps);
    }

    #[test]
    fn layers_change_nothing_under_any_rule(rule in rules(), cells in soups(), steps in vec(1..70u32, 1..3)) {
        let pattern = pattern(&rule, &cells, 0);
        if !Kernel::new(pattern.rule()).alternates() {
            assert_streams_match_tiles(&pattern, Options::new(), &steps);
        }
    }
}

#[test]
fn only_opposed_streams_are_taken_for_such() {
    let is_taken = |direction| {
        let cells = [
            stream(&[30; 200], 0, 1, 1),
            stream(&[31; 200], 60, direction, 1),
        ]
        .concat();
        let hash = hash_of(&pattern("Life", &cells, 0), Options::new());
        flow::has_opposed_streams(&hash.store, hash.root.level, hash.root.id)
    };
    assert!(is_taken(-1));
    assert!(!is_taken(1));
}
