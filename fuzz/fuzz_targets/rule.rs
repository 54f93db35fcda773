//! No text panics the rule parser, and a rule's canonical spelling means the same rule.

#![no_main]

use sparselife::Rule;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Rule::parse_keeping_states(text) {
        Ok(rule) => assert_eq!(Rule::parse_keeping_states(&rule.to_string()), Ok(rule)),
        Err(error) => assert!(
            !error
                .to_string()
                .contains(|c: char| c.is_control() && c != '\t')
        ),
    }
});
