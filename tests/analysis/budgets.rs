//! No analysis passes its last generation.

use sparselife::analysis::{Kind, analyze_within};

use crate::{builtin, under, untimed};

#[test]
fn no_pattern_is_run_past_the_last_generation_allowed() {
    let patterns = [
        builtin("gosper-gun"),
        builtin("r-pentomino"),
        under("B3/S23:T40,40", builtin("acorn")),
        under("B017/S1", builtin("glider")),
    ];
    for pattern in patterns {
        for most in (0..9).chain(498..505).chain(1101..1105) {
            let fate = analyze_within(&pattern, &untimed().max_generations(most)).unwrap();
            assert!(fate.generations_checked <= most, "{most}: {fate}");
        }
    }
}

#[test]
fn a_fate_is_found_in_the_very_last_generation_allowed() {
    let kind = |name, most| {
        let fate = analyze_within(&builtin(name), &untimed().max_generations(most));
        fate.unwrap().kind
    };
    assert_eq!(kind("diehard", 129), Kind::Unknown);
    assert_eq!(kind("diehard", 130), Kind::Dies);
    assert_eq!(kind("blinker", 1), Kind::Oscillator);
}
