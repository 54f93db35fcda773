//! No bytes panic the rule-file reader, and a rule that it accepts keeps to its own states.

#![no_main]

use sparselife::{Engine, Options, Pattern, Universe, format};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let rule = match format::read_rule(bytes) {
        Ok(rule) => rule,
        Err(error) => return assert!(!error.to_string().contains('\x1b')),
    };
    let states = rule.states();
    assert!(rule.table_fingerprint().is_some());
    assert!(states == 2 || (1..states).all(|state| rule.colour(state as u8).is_some()));
    // Stepping takes far longer than reading, so only some of the rules are tried.
    if bytes.len() % 16 > 0 {
        return;
    }
    let cell = |(at, &byte): (i64, &u8)| ((at % 4, at / 4), (u16::from(byte) % states) as u8);
    let cells = (0..16).zip(bytes.iter().rev()).map(cell);
    let pattern = Pattern::new().with_rule(rule).with_cell_states(cells);
    let options = Options::new().engine(Engine::Set).threads(1);
    let mut universe = Universe::with_options(&pattern, options).unwrap();
    universe.advance(1).unwrap();
    let counts = universe.snapshot().state_counts();
    assert!(counts.keys().all(|&state| u16::from(state) < states));
});
