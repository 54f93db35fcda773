//! Gaussian weights, state weights and MCell's weighted games.

use proptest::{collection::vec, prelude::*};
use sparselife::{Pattern, Rule, analysis::analyze, format::ReadOptions};

use crate::{advanced, assert_saved_or_warned, common::seeded, pattern};

fn mcell(game: &str, lines: &str) -> Result<Pattern, String> {
    let text = format!("#MCell 4.00\n#GAME {game}\n{lines}\n");
    let loaded = ReadOptions::new().read(text.as_bytes());
    loaded.map(|it| it.pattern).map_err(|it| it.to_string())
}

fn joined(numbers: &[i32], key: &str, separator: &str) -> String {
    Vec::from_iter(numbers.iter().map(|it| format!("{key}{it}"))).join(separator)
}

/// A generation of a 6×6 soup, given whether a cell lives among the nine states of its block.
fn stepped(soup: &[u8], states: u8, lives: impl Fn([u8; 9]) -> bool) -> Vec<((i64, i64), u8)> {
    let at = |x: i64, y: i64| match (x, y) {
        (0..6, 0..6) => soup[(6 * y + x) as usize] % states,
        _ => 0,
    };
    let next = |(x, y)| match (
        at(x, y),
        [0, 1, 2, 3, 4, 5, 6, 7, 8].map(|it| at(x + it % 3 - 1, y + it / 3 - 1)),
    ) {
        (0 | 1, block) if block != [0; 9] && lives(block) => 1,
        (0, _) => 0,
        (state, _) => (state + 1) % states,
    };
    let places = (-1..7).flat_map(|y| (-1..7).map(move |x| (x, y)));
    places.map(|place| (place, next(place))).collect()
}

fn assert_steps(rule: &str, soup: &[u8], states: u8, lives: impl Fn([u8; 9]) -> bool) {
    let empty = Pattern::new().with_rule(rule.parse().unwrap());
    let cells = (0..)
        .zip(soup)
        .map(|(at, state): (i64, _)| ((at % 6, at / 6), state % states));
    let start = empty.clone().with_cell_states(cells);
    let expected = empty.with_cell_states(stepped(soup, states, lives));
    assert_eq!(
        advanced(&start, 1).cell_states(),
        expected.cell_states(),
        "{rule}"
    );
    assert_saved_or_warned(&start);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn weighted_life_follows_its_definition(weights in vec(-2..4, 9), birth in vec(0..6, 3), survival in vec(0..6, 3), states in 2..5u8, soup in vec(0..12u8, 36)) {
        let keys = ["NW", "NN", "NE", "WW", "ME", "EE", "SW", "SS", "SE"];
        let places = Vec::from_iter(keys.iter().zip(&weights).map(|(key, it)| format!("{key}{it}")));
        let rule = format!("{},HI{states},{},{}", places.join(","), joined(&survival, "RS", ","), joined(&birth, "RB", ","));
        assert_steps(&rule, &soup, states, |block| {
            let sum = (0..9).filter(|&at| block[at] == 1).map(|at| weights[at]).sum::<i32>().max(0);
            if block[4] == 1 { survival.contains(&sum) } else { sum > 0 && birth.contains(&sum) }
        });
    }

    #[test]
    fn weighted_generations_follows_its_definition(of_states in vec(0..3, 2..6), mut places in vec(0..3, 8), birth in vec(0..9, 0..5), survival in vec(0..9, 0..5), soup in vec(0..60u8, 36)) {
        let [sw, pw, rs, rb] = [&of_states, &places, &survival, &birth].map(|it| joined(it, "", ";"));
        places.insert(4, 0);
        let rule = format!("WeightedGen,C{},SW{sw},PW{pw},RS{rs},RB{rb}", of_states.len());
        assert_steps(&rule, &soup, of_states.len() as u8, |block| {
            let sum = (0..9).map(|at| places[at] * of_states[usize::from(block[at])]).sum();
            if block[4] == 1 { survival.contains(&sum) } else { birth.contains(&sum) }
        });
    }
}

#[test]
fn weights_that_are_left_out_make_life() {
    let weighted = mcell("Weighted Life", "#RULE RS2,R\n#RULE S3,RB3\n#L .A$2.B$3A").unwrap();
    let fate = analyze(&weighted).unwrap();
    assert_eq!(fate.apgcode.as_deref(), Some("xq4_153"));
}

#[test]
fn a_ship_of_brians_brain_has_its_code_in_every_spelling() {
    for rule in [
        "HI3,RB2",
        "WeightedGen,C3,SW0;1;0,PW1;1;1;1;1;1;1;1,RS,RB2",
        "R1,C3,S,B4,NW111101111,020",
    ] {
        for body in ["2A$2B!", "BA$BA!"] {
            let ship = pattern(rule.parse().unwrap(), body);
            assert_eq!(analyze(&ship).unwrap().apgcode.as_deref(), Some("xq1_03_3"));
            assert_saved_or_warned(&ship);
        }
    }
}

#[test]
fn rule_lines_that_are_out_of_place_or_wrong_are_refused_with_their_line() {
    for (lines, cause) in [
        ("#RULE RS2,RB3,RB1\n#L A\n#RULE 2", "line 5"),
        ("#L A\n#RULE RS2,RB3", "between #GAME and the cells"),
        ("#RULE RS2,\n#RULE XX3\n#L A", "line 3"),
        ("#L A", "needs a #RULE"),
    ] {
        let message = mcell("Weighted Life", lines).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_board_is_enlarged_before_the_cells_are_centred_on_it() {
    let on = |board| {
        mcell(
            "Larger than Life",
            &format!("#RULE R4,C0,M1,S2..3,B3..3,NM\n#BOARD {board}\n#L A"),
        )
    };
    assert_eq!(on("5x0").unwrap(), on("8x8").unwrap());
}

/// A lone cell weighs 9 to itself, 6 at distance 1 along a row or column, and nothing else weighs 6.
#[test]
fn gaussian_weights_count_the_centre() {
    let next = |rule: &str| {
        let rule: Rule = rule.parse().unwrap();
        advanced(&Pattern::from_iter([(0, 0)]).with_rule(rule), 1).population()
    };
    assert_eq!(next("R2,C2,S9,B6,NG"), 5u8.into());
    assert_eq!(next("R2,C0,M1,S9..9,B6..6,NG"), 4u8.into());
    assert_eq!(next("R2,C0,M1,S10..10,B6..6,NG"), 5u8.into());
}
