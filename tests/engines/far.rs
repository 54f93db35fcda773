//! Astronomical generations, and the ends of the coordinate range.

use sparselife::{BigInt, BigUint, Cell, Engine, Error, Pattern, Rect, format};

use crate::{builtin, ten_to_the, universe};

fn after(pattern: &Pattern, engine: Engine, generation: &BigUint) -> Pattern {
    let mut universe = universe(pattern, engine);
    universe.advance_to(generation).unwrap();
    universe.snapshot()
}

fn glider_moved_by(cells: &BigUint) -> Pattern {
    let cells_moved = BigInt::from(cells.clone());
    builtin("glider")
        .shifted(cells_moved.clone(), cells_moved)
        .with_generation(cells * 4u8)
}

#[test]
fn a_glider_moves_10_to_the_30_cells_in_four_times_as_many_generations() {
    let expected = glider_moved_by(&ten_to_the(30));
    for engine in [Engine::Hash, Engine::Auto] {
        let far = after(&builtin("glider"), engine, expected.generation());
        assert_eq!(far, expected);
        assert_eq!(far.bounds().unwrap().x, ten_to_the(30).into());
    }
}

#[test]
fn a_pattern_beyond_64_bits_is_saved_loaded_and_run_on() {
    let far = glider_moved_by(&ten_to_the(30));
    let farther = glider_moved_by(&(ten_to_the(30) + 1u8));
    for kind in [format::Format::Rle, format::Format::Macrocell] {
        let mut file = Vec::new();
        format::write(&far, kind, &mut file).unwrap();
        let loaded = format::read(&file[..]).unwrap().pattern;
        assert_eq!(after(&loaded, Engine::Auto, farther.generation()), farther);
    }
}

#[test]
fn the_gosper_gun_gains_five_cells_every_thirty_generations() {
    let gun = builtin("gosper-gun");
    let population = after(&gun, Engine::Auto, &(ten_to_the(50) * 30u8)).population();
    assert_eq!(population, ten_to_the(50) * 5u8 + 36u8);
}

#[test]
fn a_tree_ten_thousand_levels_deep_needs_little_stack() {
    let run = || {
        let expected = glider_moved_by(&ten_to_the(3000));
        assert_eq!(
            after(&builtin("glider"), Engine::Hash, expected.generation()),
            expected
        );
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_window_on_10_to_the_99_cells_costs_what_it_holds() {
    // A whole number of the gun's periods leaves the gun itself as it was.
    let (gun, window) = (builtin("gosper-gun"), Rect::new(0, 0, 36, 9));
    let mut universe = universe(&gun, Engine::Hash);
    universe.advance_to(&(ten_to_the(99) * 30u8)).unwrap();
    assert_eq!(universe.cells_in(window), gun.cells());
}

#[test]
fn a_glider_on_a_torus_comes_home_at_any_generation() {
    // Going round 16 cells takes 64 generations, which divides 10^100.
    let torus = builtin("glider").with_rule("B3/S23:T16,16".parse().unwrap());
    assert_eq!(
        after(&torus, Engine::Auto, &ten_to_the(100)).cells(),
        torus.cells()
    );
}

#[test]
fn the_end_of_the_range_is_an_error_and_never_a_wrap() {
    let start = builtin("glider").shifted(i64::MAX - 100, 0);
    for engine in [Engine::Set, Engine::Tiles] {
        let mut stopped = universe(&start, engine);
        assert_eq!(stopped.advance(1000), Err(Error::CoordinateRange));
        assert!(*stopped.generation() > 200u8.into());
        assert_eq!(
            stopped.snapshot(),
            after(&start, Engine::Hash, stopped.generation())
        );
    }
    let beyond = start
        .clone()
        .shifted(250, 250)
        .with_generation(1000u32.into());
    assert_eq!(after(&start, Engine::Auto, beyond.generation()), beyond);
}

#[test]
fn auto_takes_an_edit_at_the_very_corner() {
    let mut universe = universe(&Pattern::new(), Engine::Auto);
    let corner = Cell::new(i64::MIN, i64::MAX);
    universe.set(corner, true).unwrap();
    assert_eq!(universe.snapshot().cells().unwrap(), [corner]);
}

#[test]
fn a_large_sparse_grid_skips_its_cycles_too() {
    // Going round 1000 cells takes 4000 generations.
    let torus = builtin("glider").with_rule("B3/S23:T1000,1000".parse().unwrap());
    assert_eq!(
        after(&torus, Engine::Auto, &ten_to_the(100)).cells(),
        torus.cells()
    );
    let on_the_seam = builtin("block")
        .shifted(0, -15)
        .with_rule("B3/S23:T0,30".parse().unwrap());
    assert_eq!(
        after(&on_the_seam, Engine::Auto, &ten_to_the(100)).cells(),
        on_the_seam.cells()
    );
}

#[test]
fn a_long_line_starts_on_hash_and_keeps_every_cell() {
    let line: Pattern = "100000o!".parse().unwrap();
    let universe = universe(&line, Engine::Auto);
    assert_eq!(universe.engine(), Engine::Hash);
    assert_eq!(universe.snapshot().cells(), line.cells());
}
