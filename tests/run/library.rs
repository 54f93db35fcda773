//! `sparselife::run`, without the command line.

use std::{thread, time::Duration};

use proptest::prelude::*;
use sparselife::{
    BigUint, CancelToken, Engine, Error, Options, Pattern, Universe,
    run::{Condition, Event, Run, Sampling, Stopped},
};

use crate::common::seeded;

const ENGINES: [Engine; 4] = [Engine::Set, Engine::Tiles, Engine::Hash, Engine::Auto];

fn on(engine: Engine, pattern: &Pattern) -> Universe {
    Universe::with_options(pattern, Options::new().engine(engine)).unwrap()
}

fn builtin(name: &str) -> Pattern {
    Pattern::builtin(name).unwrap()
}

fn generation(universe: &Universe) -> u64 {
    universe.generation().try_into().unwrap()
}

/// The generations that the observer is shown as samples.
fn samples(run: &Run, universe: &mut Universe) -> Vec<u64> {
    let mut seen = Vec::new();
    run.observe(universe, |event, universe| {
        seen.extend((event == Event::Sample).then(|| generation(universe)));
        Ok::<_, Error>(())
    })
    .unwrap();
    seen
}

#[test]
fn diehard_is_first_empty_at_130_on_every_engine() {
    for engine in ENGINES {
        let mut universe = on(engine, &builtin("diehard"));
        let run = Run::new()
            .to(BigUint::from(1u8) << 100u8)
            .until(Condition::Died);
        assert_eq!(run.advance(&mut universe).unwrap().stopped, Stopped::Died);
        assert_eq!(generation(&universe), 130, "{engine}");
    }
}

#[test]
fn samples_count_from_the_first_generation() {
    let late = builtin("glider").with_generation(7u8.into());
    let to_30 = |sampling| {
        samples(
            &Run::new().to(30u8).sample(sampling),
            &mut on(Engine::Auto, &late),
        )
    };
    assert_eq!(to_30(Sampling::every(10u8)), [7, 17, 27]);
    assert_eq!(to_30(Sampling::doubling()), [7, 8, 9, 11, 15, 23]);
}

#[test]
fn a_resumed_run_takes_only_the_samples_still_to_come() {
    for reached in [17u8, 20] {
        let pattern = builtin("glider").with_generation(reached.into());
        let run = Run::new()
            .to(40u8)
            .sample(Sampling::every(10u8))
            .resuming(7u8);
        assert_eq!(samples(&run, &mut on(Engine::Auto, &pattern)), [27, 37]);
    }
}

#[test]
fn another_thread_cancels_an_endless_run_at_a_whole_generation() {
    for engine in ENGINES {
        let token = CancelToken::new();
        let run = Run::new().cancel_on(&token).pause_every(Duration::ZERO);
        let mut universe = on(engine, &builtin("glider"));
        let outcome = run.observe(&mut universe, |_, universe| {
            if *universe.generation() > 1000u32.into() {
                let token = token.clone();
                thread::spawn(move || token.cancel()).join().unwrap();
            }
            Ok::<_, Error>(())
        });
        assert_eq!(outcome.unwrap().stopped, Stopped::Cancelled);

        // A glider moves one cell each way in four generations.
        let cycles: BigUint = universe.generation() / 4u8 + 1u8;
        let end = &cycles * 4u8;
        universe.advance_to(&end).unwrap();
        let moved = builtin("glider").shifted(cycles.clone(), cycles);
        assert_eq!(universe.snapshot(), moved.with_generation(end), "{engine}");
    }
}

#[test]
fn pauses_with_no_time_between_them_still_reach_the_end() {
    for engine in ENGINES {
        let mut universe = on(engine, &builtin("r-pentomino"));
        let run = Run::new().to(1103u32).pause_every(Duration::ZERO);
        assert_eq!(
            run.advance(&mut universe).unwrap().stopped,
            Stopped::Generations
        );
        assert_eq!(universe.population(), 116u8.into(), "{engine}");
    }
}

#[test]
fn a_time_limit_too_long_to_represent_never_comes() {
    let run = Run::new()
        .to(4u8)
        .time_limit(Duration::MAX)
        .pause_every(Duration::MAX);
    let outcome = run.advance(&mut on(Engine::Auto, &builtin("glider")));
    assert_eq!(outcome.unwrap().stopped, Stopped::Generations);
}

#[test]
fn an_observers_error_ends_the_run_where_it_was() {
    let mut universe = on(Engine::Auto, &builtin("glider"));
    let run = Run::new().sample(Sampling::every(5u8));
    let failed = run.observe(&mut universe, |_, universe| match generation(universe) {
        15 => Err(Box::<dyn std::error::Error>::from("enough")),
        _ => Ok(()),
    });
    assert_eq!(failed.unwrap_err().to_string(), "enough");
    assert_eq!(generation(&universe), 15);
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn conditions_stop_where_stepping_by_ones_does(
        cells in prop::collection::vec((0..5i64, 0..5i64), 0..14),
        engine in prop::sample::select(&ENGINES[..]),
        step in prop::option::of(1..20u64),
        least in prop::option::of(8..40u32),
        pauses: bool,
    ) {
        const LAST: u64 = 150;
        let pattern: Pattern = cells.into_iter().collect();
        let is_sample = |generation: u64| step.is_none_or(|step| generation.is_multiple_of(step));
        let mut oracle = on(Engine::Set, &pattern);
        let expected = loop {
            let population = u32::try_from(oracle.population()).unwrap();
            match generation(&oracle) {
                _ if population == 0 => break Stopped::Died,
                now if is_sample(now) && least.is_some_and(|least| population >= least) => break Stopped::Population,
                LAST => break Stopped::Generations,
                _ => oracle.advance(1).unwrap(),
            }
        };

        let mut run = Run::new().to(LAST).until(Condition::Died);
        run = step.map(Sampling::every).into_iter().fold(run, Run::sample);
        run = least.map(|least| Condition::PopulationAtLeast(least.into())).into_iter().fold(run, Run::until);
        run = pauses.then_some(Duration::ZERO).into_iter().fold(run, Run::pause_every);
        let mut universe = on(engine, &pattern);
        prop_assert_eq!(run.advance(&mut universe)?.stopped, expected);
        prop_assert_eq!(universe.snapshot(), oracle.snapshot());
        let wanted = (0..=generation(&oracle)).filter(|&at| step.is_some() && is_sample(at));
        prop_assert_eq!(samples(&run, &mut on(engine, &pattern)), wanted.collect::<Vec<_>>());
    }
}

#[test]
fn checkpoints_that_are_always_due_still_let_every_engine_finish() {
    for engine in [Engine::Tiles, Engine::Hash, Engine::Auto] {
        let (acorn, options) = (Pattern::builtin("acorn").unwrap(), Options::new());
        let mut universe = Universe::with_options(&acorn, options.engine(engine)).unwrap();
        let mut checkpoints = 0;
        let run = Run::new().to(5206u32).checkpoint_every(Duration::ZERO);
        let outcome = run.observe(&mut universe, |event, _| {
            checkpoints += u32::from(event == Event::Checkpoint);
            Ok::<_, Error>(())
        });
        assert_eq!(outcome.unwrap().stopped, Stopped::Generations);
        assert_eq!(universe.population(), 633u32.into());
        assert!(checkpoints > 1, "{engine}");
    }
}
