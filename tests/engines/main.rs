//! The engines at the extremes: of time, of space and of memory. `src/engine/tests.rs` holds them
//! to the set engine cell for cell.

#[path = "../common/mod.rs"]
mod common;
mod far;
mod memory;

use sparselife::{BigUint, Engine, Options, Pattern, Universe};

fn builtin(name: &str) -> Pattern {
    Pattern::builtin(name).unwrap()
}

fn universe(pattern: &Pattern, engine: Engine) -> Universe {
    Universe::with_options(pattern, Options::new().engine(engine)).unwrap()
}

fn ten_to_the(power: u32) -> BigUint {
    BigUint::from(10u8).pow(power)
}

#[test]
fn every_engine_gives_the_published_populations() {
    let published = [
        ("r-pentomino", 1103, 116u32),
        ("acorn", 5206, 633),
        ("diehard", 129, 2),
        ("diehard", 130, 0),
    ];
    for engine in [Engine::Set, Engine::Tiles, Engine::Hash, Engine::Auto] {
        for (name, generations, population) in published {
            let mut universe = universe(&builtin(name), engine);
            universe.advance(generations).unwrap();
            assert_eq!(
                universe.population(),
                population.into(),
                "{name} on {engine}"
            );
        }
    }
}

#[test]
fn hash_says_why_it_cannot_run_a_bounded_grid() {
    let torus = builtin("glider").with_rule("B3/S23:T16,16".parse().unwrap());
    let error = Universe::with_options(&torus, Options::new().engine(Engine::Hash)).unwrap_err();
    assert!(
        error.to_string().contains("bounded grid :T16,16"),
        "{error}"
    );
    assert_eq!(universe(&torus, Engine::Auto).engine(), Engine::Tiles);
}

#[test]
fn universes_can_be_sent_and_shared_between_threads() {
    let mut universe = universe(&builtin("blinker"), Engine::Auto);
    let universe = std::thread::spawn(move || universe.advance(1).map(|()| universe))
        .join()
        .unwrap()
        .unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(universe.population(), 3u8.into()));
    });
}
