//! Every engine against the set engine, cell for cell. These are unit tests so that they can pick
//! the vector path, and so that small thresholds bring threads and switching to small patterns.

use proptest::{collection::vec, prelude::*};

use super::*;
use crate::kernel::tests::noise;
pub(super) use crate::kernel::tests::rules;

#[derive(Clone, Debug)]
enum Action {
    Advance(u64),
    Set(Cell, u8),
}

pub(super) fn config() -> ProptestConfig {
    crate::kernel::tests::config(96)
}

/// Grids of every kind, from one cell to a few tiles a side, and some large enough to stay tiles.
fn grids() -> impl Strategy<Value = String> {
    let side = || prop_oneof![1..12, 1..70, 250..300];
    (side(), side(), -5..6, 0..13).prop_map(
        |(w, h, shift, kind): (i32, i32, i32, i32)| match kind {
            0 => format!(":P{w},{h}"),
            1 => format!(":T{w},{h}"),
            2 => format!(":T{w}{shift:+},{h}"),
            3 => format!(":T{w},{h}{shift:+}"),
            4 => format!(":T0,{h}"),
            5 => format!(":T{w},0"),
            6 => format!(":P{w},0"),
            7 => format!(":K{w}*,{h}"),
            8 => format!(":K{w},{h}*"),
            9 => format!(":K{w}*+1,{h}"),
            10 => format!(":K{w},{h}*+1"),
            11 => format!(":C{w},{h}"),
            _ => format!(":S{w}"),
        },
    )
}

fn cells_within(reach: i64) -> impl Strategy<Value = Cell> {
    (-reach..=reach, -reach..=reach).prop_map(Cell::from)
}

/// A few clumps around the origin, where tiles and nodes of every size meet.
pub(super) fn soups() -> impl Strategy<Value = Vec<Cell>> {
    let clump = (cells_within(40), vec(cells_within(5), 0..70));
    let place = |(at, cells): (Cell, Vec<Cell>)| {
        cells
            .into_iter()
            .map(move |cell| Cell::new(at.x + cell.x, at.y + cell.y))
    };
    vec(clump, 1..4).prop_map(move |clumps| clumps.into_iter().flat_map(place).collect())
}

/// Gliders, lightweight spaceships and blocks, far apart, with the ships aimed to pass near the origin.
fn fleets() -> impl Strategy<Value = Vec<Cell>> {
    let kinds = vec![
        ("bo$2bo$3o!", 1, 1),
        ("o2bo$4bo$o3bo$b4o!", 2, 0),
        ("2o$2o!", 0, 0),
    ];
    let object = (
        prop::sample::select(kinds),
        30..90i64,
        cells_within(24),
        0..4,
    );
    let place = |((rle, dx, dy), rounds, at, turns): ((&str, i64, i64), i64, Cell, i32)| {
        let cells = rle.parse::<Pattern>().unwrap().cells().unwrap().into_iter();
        cells.map(move |cell| {
            let cell = Cell::new(cell.x + at.x - dx * rounds, cell.y + at.y - dy * rounds);
            (0..turns).fold(cell, |cell, _| Cell::new(-cell.y, cell.x))
        })
    };
    vec(object, 1..6).prop_map(move |objects| objects.into_iter().flat_map(place).collect())
}

fn scripts(longest_step: u64) -> impl Strategy<Value = Vec<Action>> {
    let action = prop_oneof![
        2 => (0..6u64).prop_map(Action::Advance),
        2 => (0..longest_step).prop_map(Action::Advance),
        2 => (cells_within(40), any::<u8>()).prop_map(|(cell, state)| Action::Set(cell, state)),
    ];
    vec(action, 1..10)
}

/// The cell itself on the plane. On a grid, the origin's surroundings land around its corners.
fn onto_grid(cell: Cell, rule: &Rule) -> Cell {
    let Some(grid) = rule.grid() else { return cell };
    let ((width, height), extent) = (grid.size(), grid.extent());
    let wrap = |at: i64, size: u64, first: i64| {
        if size == 0 {
            at
        } else {
            first + at.rem_euclid(size as i64)
        }
    };
    Cell::new(
        wrap(cell.x, width, extent.left),
        wrap(cell.y, height, extent.top),
    )
}

pub(super) fn pattern(rule: &str, cells: &[Cell], generation: u8) -> Pattern {
    let rule: Rule = rule.parse().unwrap();
    let cells: Pattern = cells.iter().map(|&cell| onto_grid(cell, &rule)).collect();
    cells.with_rule(rule).with_generation(generation.into())
}

/// Follows the script as shipped, and with tiny thresholds on every vector path. Compares all that
/// can be seen after each action.
fn assert_matches_set(pattern: &Pattern, options: Options, script: &[Action]) {
    let kernels = Kernel::on_every_path(pattern.rule()).into_iter();
    let mut engines = vec![start(pattern, Options::new().engine(Engine::Set)).unwrap()];
    engines
        .extend(kernels.map(|kernel| start_with(pattern, options, kernel, &Tuning::TINY).unwrap()));
    engines.push(start(pattern, options).unwrap());
    let mut generation = pattern.generation().clone();
    for action in script {
        let before = generation.clone();
        for engine in &mut engines {
            match *action {
                Action::Set(cell, state) => {
                    let rule = pattern.rule();
                    engine
                        .set_state(
                            onto_grid(cell, rule),
                            (u16::from(state) % rule.states()) as u8,
                        )
                        .unwrap()
                }
                Action::Advance(generations) => {
                    generation = before.clone();
                    engine
                        .advance(
                            &mut generation,
                            &(&before + generations),
                            &Interrupt::default(),
                        )
                        .unwrap();
                    assert_eq!(generation, &before + generations);
                }
            }
        }
        let view = |engine: &dyn Simulator| {
            let window = Extent {
                left: -13,
                top: -27,
                right: 30,
                bottom: 4,
            };
            let diagonal: Vec<_> = (-40..40)
                .map(|at| engine.state(Cell::new(at, at)))
                .collect();
            let cells = Vec::from_iter(engine.states().blocks().unwrap());
            (
                cells,
                engine.population(),
                engine.bounds(),
                engine.cropped(window).unwrap(),
                diagonal,
            )
        };
        let expected = view(&*engines[0]);
        for engine in &engines[1..] {
            assert!(
                view(&**engine) == expected,
                "they differ at generation {generation}, after {action:?}"
            );
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn tiles_equal_set_under_any_rule(rule in rules(), cells in soups(), start in 0..2u8, threads in 1..5usize, script in scripts(24)) {
        assert_matches_set(&pattern(&rule, &cells, start), Options::new().engine(Engine::Tiles).threads(threads), &script);
    }

    #[test]
    fn tiles_equal_set_as_life_settles(cells in soups(), threads in 1..5usize, script in scripts(400)) {
        assert_matches_set(&pattern("Life", &cells, 0), Options::new().engine(Engine::Tiles).threads(threads), &script);
    }

    #[test]
    fn tiles_equal_set_as_ships_fly_and_collide(cells in fleets(), threads in 1..3usize, script in scripts(100)) {
        let whole_rounds = |action| match action {
            Action::Advance(rounds @ 6..) => Action::Advance(4 * rounds),
            other => other,
        };
        let script: Vec<_> = script.into_iter().map(whole_rounds).collect();
        assert_matches_set(&pattern("Life", &cells, 0), Options::new().engine(Engine::Tiles).threads(threads), &script);
    }

    #[test]
    fn tiles_equal_set_on_any_grid(rule in rules(), grid in grids(), cells in soups(), start in 0..2u8, threads in 1..4usize, script in scripts(24)) {
        assert_matches_set(&pattern(&(rule + &grid), &cells, start), Options::new().engine(Engine::Tiles).threads(threads), &script);
    }

    #[test]
    fn tiles_equal_set_as_a_grid_falls_into_its_cycle(grid in grids(), cells in soups(), script in scripts(700)) {
        assert_matches_set(&pattern(&format!("Life{grid}"), &cells, 0), Options::new().engine(Engine::Tiles), &script);
    }

    #[test]
    fn hash_and_auto_equal_set_under_any_rule(engine in trees(), rule in rules(), cells in soups(), start in 0..2u8, threads in 1..4usize, script in scripts(40)) {
        assert_matches_set(&pattern(&rule, &cells, start), Options::new().engine(engine).threads(threads), &script);
    }

    #[test]
    fn hash_and_auto_equal_set_while_collecting_garbage(engine in trees(), cells in soups(), kibibytes in 90..200usize, script in scripts(600)) {
        assert_matches_set(&pattern("Life", &cells, 0), Options::new().engine(engine).memory(kibibytes << 10), &script);
    }
}

/// The cells in random states of the rule, most of them 1.
pub(super) fn with_states(rule: Rule, cells: &[Cell], seed: u64, generation: u8) -> Pattern {
    let state = |noise: u32| if noise & 3 == 0 { (noise >> 2) % u32::from(rule.states()) } else { 1 } as u8;
    let states = noise(seed, cells.len()).into_iter().map(state);
    let cells = cells.iter().map(|&cell| onto_grid(cell, &rule)).zip(states);
    Pattern::new()
        .with_cell_states(cells)
        .with_rule(rule)
        .with_generation(generation.into())
}

fn generations() -> impl Strategy<Value = String> {
    "B(1c)?(2|2-a)?3?4?(5q)?6?/S0?1?2?(3|3-i)?4?5?8?/(3|4|5|9|17|256)|[1-4]?5?/[2-4]/[3-6]H"
}

fn long_ranges() -> impl Strategy<Value = String> {
    let lists = "R[1-4],C(0|3|7),S(0,)?[1-2]-[2-3](,4)?,B[2-4],N[MNC2BD+X*#HA]|R[2-3],C0,S(2-4|1-24),B0(,3-5)?,NM";
    prop_oneof![3 => lists, 1 => "R1,C[03],S[0-3],[4-5],B[1-2],[3-5],NW[0-3][0-39a]{3}[0-3][0-39a]{3}5", 1 => "R5,C0,M1,S9\\.\\.28,B12\\.\\.19,NM"]
}

/// Triangles, Gaussian weights, state weights, and two rules of sums that alternate.
fn further_sums() -> impl Strategy<Value = String> {
    prop_oneof![
        "R[1-3],C[03],S[1-4]-[5-9],B[2-4],NL|R2,C0,S2-5,B[0-3],N@f[0-9a-f]{4}eL|R1,C[03],S[0-4],B[1-3],NW1[0-3a]{7}3L",
        "B[12]3?/S0?1?2?3?L[EVIOBR]?|B0?4/S45?6x?z?L|2?3/[23]/[3-5]L[VI]?",
        "R[1-4],C[03],M[01],S[2-9]\\.\\.1[0-6],B[2-7]\\.\\.1[0-4],NG",
        "R1,C3,S[0-9]-1[0-9],B[4-9],NW3[0-39a]{7}4,0[0-3][3-9]L?|R1,C3,S[0-9]-2[0-9],B1[3-9],NW11212[12]111,1[0-4]f",
        "R2,C2,S[2-5]-9,B[3-5]\\|R2,C0,M[01],S[1-6]\\.\\.8,B[2-4]\\.\\.6,NM|B3/S[2-4]5L\\|B[24]/S3[4-6]L",
    ]
}

fn alternating() -> impl Strategy<Value = String> {
    "B(2[ce])?3?6?/S1?2?3?(4[qz])?\\|B2?3?/S0?2?3?4?|B3/S23\\|B36?/S238?"
}

/// Two-state squares of every range that is kept as bits, and of the first that is not.
fn squares() -> impl Strategy<Value = String> {
    let interval = || (0..70u32, 0..50u32);
    (1..=8u32, 0..2, interval(), interval()).prop_map(|(range, centre, survival, birth)| {
        let neighbours = (2 * range + 1).pow(2) - 1;
        let [survival, birth] = [survival, birth].map(|(first, more)| {
            let [first, last] =
                [first, first + more].map(|share| neighbours * share.min(100) / 100);
            format!("{first}..{last}")
        });
        format!("R{range},C0,M{centre},S{survival},B{birth},NM")
    })
}

/// Rules of range 1 with more than two states.
pub(super) fn many_states() -> impl Strategy<Value = Rule> {
    prop_oneof![
        3 => generations().prop_map(|rule| rule.parse().unwrap()),
        1 => Just("WireWorld".parse().unwrap()),
        1 => "WeightedGen,C4,SW[01];1;[0-2];-?1,PW([0-2];){7}1,RS[0-3];[4-6],RB[0-4];5".prop_map(|rule| rule.parse().unwrap()),
        1 => overlays(Just(String::new())),
    ]
}

/// History, Super and Investigator on any two-state rule that takes them.
fn overlays(grids: impl Strategy<Value = String>) -> impl Strategy<Value = Rule> {
    let plain = prop_oneof![4 => rules(), 1 => "MAP([A-Za-z0-9+/]{22}|[A-Za-z0-9+/]{6})"];
    let parse = |(plain, suffix, grid): (String, String, String)| {
        Rule::parse_keeping_states(&(plain + &suffix + &grid)).ok()
    };
    (plain, "History|Super|Investigator", grids).prop_filter_map("B0 without S8", parse)
}

proptest! {
    #![proptest_config(crate::kernel::tests::config(48))]

    #[test]
    fn every_engine_equals_the_map_of_states(engine in prop_oneof![Just(Engine::Tiles), trees()], rule in many_states(), cells in soups(), seed: u64, threads in 1..4usize, script in scripts(20)) {
        assert_matches_set(&with_states(rule, &cells, seed, 0), Options::new().engine(engine).threads(threads), &script);
    }

    #[test]
    fn overlays_equal_the_map(engine in prop_oneof![Just(Engine::Tiles), trees()], rule in overlays(prop_oneof![2 => Just(String::new()), 1 => grids()]), cells in soups(), seed: u64, threads in 1..3usize, script in scripts(10)) {
        let options = match (engine, rule.is_bounded()) {
            (Engine::Hash, false) => Options::new().engine(engine).memory(600 << 10),
            (Engine::Tiles, _) => Options::new().engine(engine),
            _ => Options::new(),
        };
        assert_matches_set(&with_states(rule, &cells, seed, 0), options.threads(threads), &script[..script.len().min(4)]);
    }

    #[test]
    fn states_equal_the_map_on_any_grid(rule in generations(), grid in grids(), cells in soups(), seed: u64, script in scripts(20)) {
        assert_matches_set(&with_states((rule + &grid).parse().unwrap(), &cells, seed, 0), Options::new(), &script);
    }

    #[test]
    fn long_ranges_equal_the_map(rule in long_ranges(), grid in "(:[PT](1[0-9]|[67][0-9]),(1[0-9]|[67][0-9]))?", cells in soups(), seed: u64, start in 0..2u8, threads in 1..3usize, script in scripts(3)) {
        let pattern = with_states((rule + &grid).parse().unwrap(), &cells, seed, start);
        assert_matches_set(&pattern, Options::new().threads(threads), &script[..script.len().min(3)]);
    }

    #[test]
    fn triangles_and_weights_equal_the_map(rule in further_sums(), grid in "(:[PT](1?[0-9]|[67][0-9]),(1?[0-9]|[67][0-9]))?", cells in soups(), seed: u64, start in 0..2u8, threads in 1..3usize, script in scripts(3)) {
        let pattern = with_states((rule + &grid).parse().unwrap(), &cells, seed, start);
        assert_matches_set(&pattern, Options::new().threads(threads), &script[..script.len().min(3)]);
    }

    #[test]
    fn rules_that_alternate_equal_set(engine in prop_oneof![Just(Engine::Tiles), trees()], rule in alternating(), grid in prop::option::of(grids()), cells in prop_oneof![soups(), fleets()], start in 0..2u8, script in scripts(24)) {
        let grid = grid.filter(|_| engine != Engine::Hash).unwrap_or_default();
        assert_matches_set(&pattern(&(rule + &grid), &cells, start), Options::new().engine(engine), &script);
    }

    #[test]
    fn squares_equal_the_map(rule in squares(), grid in "(:[PT](1[6-9]|[67][0-9]),(1[6-9]|[67][0-9]))?", cells in soups(), start in 0..2u8, threads in 1..3usize, script in scripts(6)) {
        assert_matches_set(&pattern(&(rule + &grid), &cells, start), Options::new().threads(threads), &script[..script.len().min(3)]);
    }
}

/// Bosco's rule leaves still lifes beside moving bugs, so rows sleep and wake, also across a seam.
#[test]
fn a_soup_that_settles_equals_the_map_as_bits_and_as_bytes() {
    let cell = |noise: u32| Cell::new(i64::from(noise % 44) - 22, i64::from(noise / 44 % 44) - 22);
    let cells: Vec<_> = noise(3, 1200).into_iter().map(cell).collect();
    let script = [
        Action::Advance(25),
        Action::Set(Cell::new(0, 0), 1),
        Action::Advance(15),
    ];
    for rule in [
        "R5,C0,M1,S34..58,B34..45,NM",
        "R5,C0,M1,S34..58,B34..45,NM:T70,67",
        "R4,C0,M1,S41..81,B41..81,NM",
        "R5,C3,M1,S34..58,B34..45,NM",
        "R8,C0,M1,S110..289,B135..289,NM:T70,67",
    ] {
        assert_matches_set(&pattern(rule, &cells, 0), Options::new(), &script);
    }
}

#[test]
fn hashlife_with_states_collects_garbage_and_loses_no_cell() {
    let cell = |noise: u32| Cell::new((noise % 32).into(), (noise / 32 % 32).into());
    let cells: Vec<_> = noise(7, 600).into_iter().map(cell).collect();
    let soup = with_states("345/2/4".parse().unwrap(), &cells, 1, 0);
    let run = |options: Options| {
        let mut engine = start(&soup, options).unwrap();
        advance(&mut *engine, &mut BigUint::ZERO.clone(), 300);
        (
            Vec::from_iter(engine.states().blocks().unwrap()),
            engine.memory(),
        )
    };
    let (hash, cap) = (Options::new().engine(Engine::Hash), 200 << 10);
    let [tiles, free, capped] =
        [Options::new().engine(Engine::Tiles), hash, hash.memory(cap)].map(run);
    assert!(free.1 > 2 * cap, "{} bytes", free.1);
    assert!(capped.1 <= cap);
    assert!(tiles.0 == free.0 && tiles.0 == capped.0);
}

/// Past 65,535 neighbours, sums take 32 bits. In a lone cell's range, every cell has just it.
#[test]
fn a_cell_fills_its_whole_range_under_b1() {
    for range in [40u32, 130] {
        let rule = format!("R{range},C0,S,B1,NM").parse().unwrap();
        let mut engine = start(
            &Pattern::from_iter([(3, -5)]).with_rule(rule),
            Options::new(),
        )
        .unwrap();
        advance(&mut *engine, &mut BigUint::ZERO.clone(), 1);
        assert_eq!(engine.population(), ((2 * range + 1).pow(2) - 1).into());
    }
}

fn trees() -> impl Strategy<Value = Engine> {
    prop_oneof![Just(Engine::Hash), Just(Engine::Auto)]
}

#[test]
fn every_circuit_gets_all_512_neighbourhoods_right() {
    let block = |around: i64| {
        (0..9)
            .filter(move |bit| around >> bit & 1 == 1)
            .map(move |bit| Cell::new(around % 23 * 5 + bit % 3, around / 23 * 5 + bit / 3))
    };
    let cells: Vec<_> = (0..512).flat_map(block).collect();
    for rule in ["Life", "Day & Night", "tlife", "B2/S34H"] {
        assert_matches_set(
            &pattern(rule, &cells, 0),
            Options::new().engine(Engine::Tiles),
            &[Action::Advance(1)],
        );
    }
}

fn r_pentomino() -> Pattern {
    [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)]
        .into_iter()
        .collect()
}

fn advance(engine: &mut dyn Simulator, generation: &mut BigUint, by: u32) {
    engine
        .advance(generation, &(&*generation + by), &Interrupt::default())
        .unwrap();
}

/// The caps in the property test are only worth something if they do force collections.
#[test]
fn a_cap_far_below_the_cache_changes_nothing() {
    let run = |options: Options| {
        let mut engine = start_with(
            &r_pentomino(),
            options.engine(Engine::Hash),
            Kernel::new(&Rule::LIFE),
            &Tuning::TINY,
        )
        .unwrap();
        advance(&mut *engine, &mut BigUint::ZERO.clone(), 1103);
        assert_eq!(engine.population(), 116u8.into());
        engine.memory()
    };
    let cap = 100 << 10;
    assert!(run(Options::new()) > 2 * cap);
    assert!(run(Options::new().memory(cap)) <= cap);
}

/// No stepping could get this far.
#[test]
fn tiles_move_escaped_gliders_by_arithmetic() {
    let [tiles, hash] = [Engine::Tiles, Engine::Hash].map(|engine| {
        let mut engine = start(&r_pentomino(), Options::new().engine(engine)).unwrap();
        let target = BigUint::from(10u64.pow(15) + 3);
        engine
            .advance(&mut BigUint::ZERO.clone(), &target, &Interrupt::default())
            .unwrap();
        engine.cropped(Extent::EVERYWHERE).unwrap()
    });
    assert_eq!(tiles.population(), 116);
    assert_eq!(tiles, hash);
}

#[test]
fn auto_moves_both_ways_at_the_same_generations_every_time() {
    let switches = || {
        let [mut auto, mut set] = [Engine::Auto, Engine::Set].map(|engine| {
            let (options, kernel) = (
                Options::new().engine(engine).threads(1),
                Kernel::new(&Rule::LIFE),
            );
            start_with(&r_pentomino(), options, kernel, &Tuning::TINY).unwrap()
        });
        let (mut generation, mut engines) = (BigUint::ZERO, vec![]);
        for step in 0..150 {
            advance(&mut *set, &mut generation.clone(), 7);
            advance(&mut *auto, &mut generation, 7);
            engines.push((auto.engine(), step));
        }
        assert_eq!(
            Vec::from_iter(auto.states().blocks().unwrap()),
            Vec::from_iter(set.states().blocks().unwrap())
        );
        engines.dedup_by_key(|(engine, _)| *engine);
        engines
    };
    assert!(switches().len() >= 3);
    assert_eq!(switches(), switches());
}
