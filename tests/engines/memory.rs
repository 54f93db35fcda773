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

/// Runs the binary under GNU time. Returns the population, and the peak memory in mebibytes.
#[cfg(feature = "cli")]
fn measured(args: &[&str]) -> (u64, u64) {
    let mut time = std::process::Command::new("time");
    time.args([
        "-f",
        "%M",
        env!("CARGO_BIN_EXE_sparselife"),
        "run",
        "--json",
    ]);
    let ran = crate::common::Ran::from(time.args(args).output().unwrap());
    let kibibytes: u64 = ran.stderr.trim().parse().unwrap();
    (ran.json()["population"].as_u64().unwrap(), kibibytes >> 10)
}

#[cfg(feature = "cli")]
#[test]
#[ignore = "slow, and needs GNU time"]
fn a_glider_runs_10_to_the_8_generations_on_tiles_in_under_20_megabytes() {
    let (population, peak) = measured(&["glider", "-n", "1e8", "--engine", "tiles"]);
    assert_eq!(population, 5);
    assert!(peak < 19, "{peak} MiB");
}

#[cfg(feature = "cli")]
#[test]
#[ignore = "slow, and needs GNU time and Golly's patterns"]
fn twin_primes_gives_the_same_answer_in_64_megabytes() {
    let file = crate::common::golly_patterns().join("Life/Miscellaneous/twinprimes.rle");
    let (population, peak) = measured(&[file.to_str().unwrap(), "-n", "2^20", "--memory", "64M"]);
    // bgolly's.
    assert_eq!(population, 3_898_612);
    assert!(peak < 90, "{peak} MiB");
}
