//! Memory follows the live pattern, and stays within the limit.

use sparselife::{Engine, Error, Options, Universe};

use crate::{builtin, universe};

#[test]
fn tiles_leave_no_trail_behind_a_glider() {
    let mut universe = universe(&builtin("glider"), Engine::Tiles);
    universe.advance(1_000_000).unwrap();
    assert_eq!(universe.bounds().unwrap().x, 250_000.into());
    assert!(
        universe.memory_used() < 100_000,
        "{} bytes",
        universe.memory_used()
    );
}

#[test]
fn an_explosion_stops_at_a_whole_generation_in_every_engine() {
    let explosion = builtin("acorn").with_rule("Seeds".parse().unwrap());
    for engine in [Engine::Set, Engine::Tiles, Engine::Hash, Engine::Auto] {
        let options = Options::new().engine(engine).memory(1 << 20);
        let mut stopped = Universe::with_options(&explosion, options).unwrap();
        assert!(
            matches!(stopped.advance(1 << 40), Err(Error::OutOfMemory { .. })),
            "{engine}"
        );
        assert!(*stopped.generation() > 50u8.into(), "{engine}");
        let mut unlimited = universe(&explosion, Engine::Tiles);
        unlimited.advance_to(stopped.generation()).unwrap();
        assert_eq!(stopped.snapshot(), unlimited.snapshot(), "{engine}");
    }
}
