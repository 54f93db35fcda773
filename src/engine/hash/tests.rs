//! What the tests of all engines cannot see: threads, collections, stops and StreamLife. Large
//! patterns are checked against the tiles engine, which those tests hold to the set engine.

use proptest::{collection::vec, prelude::*};

use super::{
    store::{leaf, node::Speed, table::Resizable},
    streams::motion,
    *,
};
use crate::{
    base::interrupt::CancelToken,
    engine::{
        Options, Tuning,
        resources::Resources,
        start,
        tests::{config, many_states, pattern, rules, soups, with_states},
    },
    kernel::Kernel,
    pattern::{Cells, Pattern},
};

type Hash = HashLife;

impl Hash {
    fn cells(&self) -> Cells {
        self.states().occupied().clone()
    }
}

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
    let setup = Setup {
        rule: pattern.rule().clone(),
        kernel: Kernel::new(pattern.rule()),
        resources: Resources::new(options, tuning, 0),
    };
    let diagram = (!setup.rule.is_plain()).then(|| setup.rule.diagram().unwrap());
    HashLife::new(pattern.states(), &setup, diagram).unwrap()
}

/// Runs StreamLife under each tuning, and returns the engines.
fn assert_streams_match_tiles(pattern: &Pattern, options: Options, steps: &[u32]) -> [Hash; 2] {
    [&Tuning::SHIPPED, &Tuning::TINY].map(|tuning| {
        let mut hash = hash_of(pattern, options, tuning);
        hash.choice = Choice::Streams {
            cost_to_beat: f64::INFINITY,
            slower_steps: 0,
            interval: 0,
        };
        let mut tiles = start(pattern, Options::new().engine(Engine::Tiles)).unwrap();
        let mut generation = BigUint::ZERO;
        for &step in steps {
            let (target, never) = (&generation + step, Interrupt::default());
            tiles
                .advance(&mut generation.clone(), &target, &never)
                .unwrap();
            hash.advance(&mut generation, &target, &never).unwrap();
            assert!(
                hash.cells() == *tiles.states().occupied(),
                "they differ at generation {generation}"
            );
        }
        assert!(hash.choice.has_streams(), "StreamLife was given up");
        hash
    })
}

proptest! {
    #![proptest_config(config())]

    /// The lanes run from head-on collisions, through grazes, to far apart.
    #[test]
    fn streams_pass_or_collide_as_they_should(
        streams in vec((vec(8..40i64, 1..12), prop_oneof![-14..14i64, -150..150i64]), 2..7),
        mirror in prop_oneof![Just(1), Just(-1)],
        kibibytes in prop_oneof![400..1000usize, Just(1 << 20)],
        threads in 1..4usize,
        steps in vec(1..1500u32, 1..3),
    ) {
        let streams = streams.iter().zip([1, -1].into_iter().cycle());
        let cells: Vec<_> = streams.flat_map(|((gaps, lane), direction)| stream(gaps, *lane, direction, mirror)).collect();
        assert_streams_match_tiles(&pattern("Life", &cells, 0), Options::new().memory(kibibytes << 10).threads(threads), &steps);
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
    let streams = pattern("Life", &cells, 0);
    let mut plain = hash_of(&streams, Options::new().threads(1), &Tuning::SHIPPED);
    plain.choice = Choice::plain(u64::MAX);
    in_slices(&mut plain, 2048, u64::MAX, |_, _| {});
    // Where the streams pass, plain HashLife has a node for every offset between them.
    let [hash, _] = assert_streams_match_tiles(&streams, Options::new().threads(1), &[2048]);
    let (pairs, nodes) = (
        hash.store.level(7).pairs(Speed::Full).unwrap(),
        plain.store.len(7),
    );
    assert!(pairs.len() < nodes, "{} for {nodes}", pairs.len());
}

#[test]
fn streamlife_collects_garbage_inside_its_steps() {
    let gaps = |first: i64| Vec::from_iter((0..60).map(|at| first + at * at % 23));
    let cells = [stream(&gaps(20), 0, 1, 1), stream(&gaps(21), 40, -1, 1)].concat();
    let options = Options::new().threads(3).memory(500 << 10);
    for hash in assert_streams_match_tiles(&pattern("Life", &cells, 0), options, &[3001, 1000]) {
        assert!(hash.store.collections > 0);
    }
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

/// A half-full square.
fn large_soup(side: i64) -> Pattern {
    let cells = (0..side * side).filter(|&at| leaf::mix(leaf::mix(at as u64, 1), 2) >> 63 == 1);
    cells.map(|at| (at % side, at / side)).collect()
}

fn cells_after(pattern: &Pattern, engine: Engine, generations: u32) -> Cells {
    states_after(pattern, engine, generations)
        .occupied()
        .clone()
}

fn states_after(pattern: &Pattern, engine: Engine, generations: u32) -> States {
    let mut engine = start(pattern, Options::new().engine(engine)).unwrap();
    let mut generation = BigUint::ZERO;
    engine
        .advance(&mut generation, &generations.into(), &Interrupt::default())
        .unwrap();
    engine.states()
}

/// Advances in slices of that much work, and calls `look` after each.
fn in_slices(
    hash: &mut Hash,
    generations: u32,
    slice: u64,
    mut look: impl FnMut(&mut Hash, &BigUint),
) {
    let (mut generation, target) = (BigUint::ZERO, generations.into());
    while generation < target {
        let limit = hash.work().saturating_add(slice);
        hash.advance_within(&mut generation, &target, &Interrupt::default(), limit)
            .unwrap();
        look(hash, &generation);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..config() })]

    #[test]
    fn threads_equal_set_through_stops_and_collections(
        cells in soups(),
        threads in 2..6usize,
        kibibytes in prop_oneof![150..300usize, Just(1 << 20)],
        slice in prop_oneof![Just(u64::MAX), 20_000..200_000u64],
        generations in 1..500u32,
    ) {
        let pattern = pattern("Life", &cells, 0);
        let mut hash = hash_of(&pattern, Options::new().threads(threads).memory(kibibytes << 10), &Tuning::TINY);
        in_slices(&mut hash, generations, slice, |_, _| {});
        prop_assert!(hash.cells() == cells_after(&pattern, Engine::Set, generations));
    }

    #[test]
    fn states_equal_the_map_through_threads_stops_and_collections(
        rule in many_states(),
        cells in soups(),
        seed: u64,
        threads in 1..5usize,
        kibibytes in prop_oneof![800..1200usize, Just(1 << 20)],
        slice in prop_oneof![Just(u64::MAX), 20_000..200_000u64],
        generations in 1..40u32,
    ) {
        let pattern = with_states(rule, &cells, seed, 0);
        let mut hash = hash_of(&pattern, Options::new().threads(threads).memory(kibibytes << 10), &Tuning::TINY);
        in_slices(&mut hash, generations, slice, |_, _| {});
        let expected = states_after(&pattern, Engine::Set, generations);
        prop_assert!(hash.states().blocks().unwrap().eq(expected.blocks().unwrap()));
    }

    #[test]
    fn a_window_holds_the_cells_inside_it(cells in soups(), corner in [-70..70i64, -70..70i64], size in [0..90i64, 0..90i64], is_endless in any::<[bool; 4]>()) {
        let edge = |side: usize, near, far| if is_endless[side] { far } else { near };
        let window = Extent {
            left: edge(0, corner[0], i64::MIN),
            top: edge(1, corner[1], i64::MIN),
            right: edge(2, corner[0] + size[0], i64::MAX),
            bottom: edge(3, corner[1] + size[1], i64::MAX),
        };
        let hash = hash_of(&pattern("Life", &cells, 0), Options::new(), &Tuning::SHIPPED);
        let inside: Blocks = cells.into_iter().filter(|&cell| window.contains(cell)).collect();
        prop_assert_eq!(hash.cropped(window).unwrap(), inside);
    }
}

#[test]
fn threads_share_the_work_and_leave_the_very_tree_that_one_does() {
    const EAGER: Tuning = Tuning {
        threads_past_cores: true,
        hash: super::Tuning {
            least_speed_up: 0.0,
            work_before_threads: 0,
            round_to_share: 0,
            ..super::Tuning::SHIPPED
        },
        ..Tuning::SHIPPED
    };
    let soup = large_soup(300);
    let expected = cells_after(&soup, Engine::Tiles, 1500);
    for tuning in [&EAGER, &Tuning::TINY] {
        let run = |threads| {
            let mut hash = hash_of(&soup, Options::new().threads(threads), tuning);
            in_slices(&mut hash, 1500, u64::MAX, |_, _| {});
            assert!(hash.cells() == expected);
            hash
        };
        // On a busy machine, the first worker can finish before another has had a core.
        let shared = (0..100).map(|_| run(4)).find(|it| it.stepper.helped > 0);
        let trees = [run(1), shared.unwrap()].map(|it| format!("{:?}", it.cells()));
        assert!(trees[0] == trees[1]);
    }
}

#[test]
fn the_tables_and_a_snapshot_fit_the_limit_at_every_stop() {
    let (soup, limit) = (large_soup(200), 400 << 10);
    let expected = cells_after(&soup, Engine::Tiles, 700);
    for (tuning, threads) in [(&Tuning::SHIPPED, 1), (&Tuning::TINY, 3)] {
        let mut hash = hash_of(&soup, Options::new().threads(threads).memory(limit), tuning);
        in_slices(&mut hash, 700, 300_000, |hash, _| {
            assert!(hash.memory() + hash.cells().to_tree().bytes() <= limit);
            assert_eq!(hash.store.quota.tables, hash.store.bytes());
        });
        assert!(hash.store.collections > 2);
        assert!(hash.cells() == expected);
    }
}

/// With little memory the cache alone would not do: the frames keep the step's progress.
#[test]
fn stopping_inside_steps_costs_no_work() {
    let [unbroken, stopped] = [u64::MAX, 10_000].map(|slice| {
        let options = Options::new().threads(1).memory(400 << 10);
        let mut hash = hash_of(&large_soup(200), options, &Tuning::SHIPPED);
        in_slices(&mut hash, 700, slice, |_, _| {});
        assert!(hash.store.collections > 0);
        hash.work()
    });
    assert!(stopped < unbroken * 11 / 10, "{stopped} for {unbroken}");
}

/// The other phases of a gun cannot be reached from the pattern, but are met again and again.
#[test]
fn a_collection_keeps_the_results_that_were_reused() {
    let gun = crate::resolve("gosper-gun", &Default::default())
        .unwrap()
        .pattern;
    let mut hash = hash_of(&gun, Options::new().threads(1), &Tuning::SHIPPED);
    hash.store.quota.is_tight = true;
    let work_of_periods = |hash: &mut Hash, count| {
        let before = hash.work();
        (0..count * 30).for_each(|_| in_slices(hash, 16, u64::MAX, |_, _| {}));
        hash.work() - before
    };
    work_of_periods(&mut hash, 3);
    let warm = work_of_periods(&mut hash, 1);
    hash.stepper
        .collect(&mut hash.store, &mut hash.root, &mut [])
        .unwrap();
    let collected = work_of_periods(&mut hash, 1);
    hash.keep_only().unwrap();
    let cold = work_of_periods(&mut hash, 1);
    assert!(
        collected < warm + (cold - warm) / 3,
        "{warm} {collected} {cold}"
    );
}

#[test]
fn a_stopped_step_can_be_dropped_for_an_edit_or_another_target() {
    let (soup, far) = (large_soup(64), Cell::new(-30, 5));
    for (edit, generations) in [(false, 3u32), (true, 16)] {
        let mut hash = hash_of(&soup, Options::new().threads(3), &Tuning::TINY);
        let (mut generation, never) = (BigUint::ZERO, Interrupt::default());
        hash.advance_within(&mut generation, &16u8.into(), &never, hash.work() + 5_000)
            .unwrap();
        assert!(generation == BigUint::ZERO && hash.cells() == *soup.occupied());
        let block = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| Cell::new(far.x + x, far.y + y));
        let block = if edit { &block[..] } else { &[] };
        block
            .iter()
            .for_each(|&cell| hash.set_state(cell, 1).unwrap());
        hash.advance(&mut generation, &generations.into(), &never)
            .unwrap();
        let start = soup.clone().union(&block.iter().copied().collect());
        assert!(hash.cells() == cells_after(&start, Engine::Set, generations));
    }
}

#[test]
fn cancelling_stops_every_thread_inside_a_step() {
    let soup = large_soup(64).with_rule("Seeds".parse().unwrap());
    let mut hash = hash_of(&soup, Options::new().threads(3), &Tuning::TINY);
    let (mut generation, cancel) = (BigUint::ZERO, CancelToken::new());
    let interrupt = Interrupt {
        cancel: Some(&cancel),
        ..Interrupt::default()
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(30));
            cancel.cancel();
        });
        hash.advance(&mut generation, &u64::MAX.into(), &interrupt)
            .unwrap();
    });
    assert!(hash.cells() == cells_after(&soup, Engine::Tiles, generation.try_into().unwrap()));
}

#[test]
fn steps_keep_doubling_towards_an_odd_target_under_an_alternating_rule() {
    // A lone cell has period 2 there.
    let cell = pattern("B0/S", &[Cell::new(0, 0)], 0);
    let mut hash = hash_of(&cell, Options::new(), &Tuning::SHIPPED);
    assert!(hash.store.kernel.alternates());
    let (mut generation, target) = (BigUint::ZERO, BigUint::from(10u8).pow(15) + 7u8);
    hash.advance_within(&mut generation, &target, &Interrupt::default(), 1_000_000)
        .unwrap();
    assert_eq!(generation, target);
    assert!(hash.cells() == cells_after(&cell, Engine::Set, 1));
}
