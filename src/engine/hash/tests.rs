//! StreamLife against the tiles engine, which the other tests hold to the set engine.

use proptest::{collection::vec, prelude::*};

use super::*;
use crate::{
    engine::{
        Options, Tuning, start,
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

fn hash_of(pattern: &Pattern, options: Options, tuning: &'static Tuning) -> Hash {
    Hash::new(
        pattern.live(),
        Kernel::new(pattern.rule()),
        Resources::new(options, tuning),
    )
    .unwrap()
}

/// Returns how often two layers were just moved, under each tuning.
fn assert_streams_match_tiles(pattern: &Pattern, options: Options, steps: &[u32]) -> [u64; 2] {
    [&Tuning::SHIPPED, &Tuning::TINY]
        .map(|tuning| shortcuts_taken(hash_of(pattern, options, tuning), pattern, steps))
}

fn shortcuts_taken(mut hash: Hash, pattern: &Pattern, steps: &[u32]) -> u64 {
    hash.streams = Some(Streams::new(f64::INFINITY, &hash.store));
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
    hash.streams.expect("StreamLife was given up").shortcuts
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
fn streams_on_clear_lanes_are_just_moved() {
    let cells = [stream(&[30; 40], 0, 1, 1), stream(&[31; 40], 40, -1, 1)].concat();
    let shortcuts =
        assert_streams_match_tiles(&pattern("Life", &cells, 0), Options::new(), &[2048]);
    assert!(shortcuts.iter().all(|&count| count > 0), "{shortcuts:?}");
}

#[test]
fn a_run_in_slices_of_work_ends_as_an_unbroken_one_and_counts_the_same_each_time() {
    let r_pentomino = [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)].map(Cell::from);
    let run = |slice: u64| {
        let options = Options::new().threads(1);
        let mut hash = hash_of(&pattern("Life", &r_pentomino, 0), options, &Tuning::SHIPPED);
        let (mut generation, target, mut calls) = (BigUint::ZERO, 1103u32.into(), 0);
        while generation < target {
            let limit = hash.work().saturating_add(slice);
            hash.advance_within(&mut generation, &target, &Interrupt::default(), limit)
                .unwrap();
            calls += 1;
        }
        assert_eq!(hash.population(), 116u8.into());
        (calls, hash.work())
    };
    let (calls, work) = run(u64::MAX);
    assert_eq!((calls, work), run(u64::MAX));
    let (calls, sliced_work) = run(work / 20);
    assert!(
        calls >= 15 && sliced_work < 2 * work,
        "{calls} calls, {sliced_work} for {work}"
    );
    assert!(run(1).0 > calls);
}

#[test]
fn only_opposed_streams_are_taken_for_such() {
    let is_taken = |direction| {
        let cells = [
            stream(&[30; 200], 0, 1, 1),
            stream(&[31; 200], 60, direction, 1),
        ]
        .concat();
        let hash = hash_of(
            &pattern("Life", &cells, 0),
            Options::new(),
            &Tuning::SHIPPED,
        );
        motion::has_opposed_streams(&hash.store, hash.root.level, hash.root.id)
    };
    assert!(is_taken(-1));
    assert!(!is_taken(1));
}
