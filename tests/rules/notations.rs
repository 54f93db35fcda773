//! The spellings of Generations, Larger than Life, HROT, History and isotropic hexagonal rules.

use sparselife::Rule;

fn assert_spellings(canonical: &str, states: u16, spellings: &[&str]) {
    let rule = Rule::parse_keeping_states(canonical).unwrap();
    assert_eq!((&*rule.to_string(), rule.states()), (canonical, states));
    for written in spellings {
        assert_eq!(Rule::parse_keeping_states(written).as_ref(), Ok(&rule));
    }
}

#[test]
fn generations_rules_are_written_survival_first() {
    let star_wars = [
        "B2/S345/4",
        "b2/s345/c4",
        "B2/S345/G4",
        "g4b2s345",
        "G4/B2/S345",
        "B2S345G4",
        "S345/B2/4",
        "345_2_4",
        "345 / 2 / 4",
        "Star Wars",
    ];
    assert_spellings("345/2/4", 4, &star_wars);
    assert_spellings("/2/3", 3, &["Brian's Brain", "B2/S/C3", "g3b2s"]);
    assert_spellings("2-i34q/3/5", 5, &["B3/S2-i34q/C5", "g5b3s2-i34q"]);
    assert_spellings("34/2/4H", 4, &["B2/S34H/4", "g4b2s34h", "B2/S34/C4H"]);
    assert_spellings("13/12/256V", 256, &["B12/S13/256v"]);
    assert_spellings("345/2/4:K10*,9", 4, &["StarWars:k10*,9"]);
    assert_spellings("B36/S23", 2, &["23/36/2", "g2b36s23", "B36/S23/C2"]);
}

#[test]
fn a_slash_in_a_map_is_not_taken_for_a_count_of_states() {
    let map = format!("MAP{}A/33w", "ARYX/".repeat(16) + "A");
    assert_spellings(&map, 2, &[&format!("{map}/2")]);
    assert_spellings(&format!("{map}/3"), 3, &[&format!("{map}==/3")]);
    assert_eq!("MAPAAAA/3".parse::<Rule>().unwrap().states(), 2);
    assert_eq!("MAPAAAA/3/3".parse::<Rule>().unwrap().states(), 3);
}

#[test]
fn larger_than_life_is_written_as_mcell_does() {
    let bosco = [
        "r5,c2,m1,s34..58,b34..45,nm",
        "R5, C1, M1, S34..58, B34..45",
        "5,34,45,34,58",
        "r5b34t45s34t58",
        "Bosco's Rule",
    ];
    assert_spellings("R5,C0,M1,S34..58,B34..45,NM", 2, &bosco);
    assert_spellings("R2,C4,M1,S5..11,B6..9,NM", 4, &["g4r2b6t9s5t11"]);
    assert_spellings("R500,C256,M0,S0..0,B1..9,NC:T1000,1000", 256, &[]);
}

#[test]
fn hrot_lists_are_sorted_and_joined() {
    let spellings = [
        "r2,c0,s12,6-8,9,7,b7,8,nm",
        "R2,C2,S6..9,12,B7..8",
        "R2,C2,M1,S7-10,13,B7-8",
    ];
    assert_spellings("R2,C2,S6-9,12,B7-8", 2, &spellings);
    assert_spellings("R3,C5,S,B,N#", 5, &[]);
    assert_spellings("R2,C2,S5,B2,N@a91c93H", 2, &["R2,C2,S5,B2,N@A91C93h"]);
    assert_spellings("R1,C2,S2,B0,3,NW12391a121:P2,2", 2, &[]);
}

#[test]
fn triangular_strings_keep_their_suffix() {
    assert_spellings(
        "B4/S456L",
        2,
        &["456/4L", "b4s654l", "S456/B4L", "456/4/2L"],
    );
    assert_spellings("Bxz/S0yL", 2, &["bZX/sY0l"]);
    assert_spellings(
        "23/2/4LI:T4,9",
        4,
        &["B2/S23/C4LI:T0,9", "B2/S23LI/4:T3,9", "g4b2s23li:T4,9"],
    );
    assert_spellings(
        "R1,C3,S2,B3,NW1a1101111,012L",
        3,
        &["r1,c3,s2,b3,nw1A1101111,012l"],
    );
}

#[test]
fn a_grid_is_enlarged_to_hold_the_range() {
    assert_spellings(
        "R5,C2,S2,B3:T10,20",
        2,
        &["R5,C2,S2,B3:T9,20", "R5,C2,S2,B3:T0,20"],
    );
    assert_spellings("R3,C2,S2,B3,NL:P12,12", 2, &["R3,C2,S2,B3,NL:P0,0"]);
}

#[test]
fn each_half_of_an_alternating_rule_is_respelt() {
    assert_spellings(
        "B3/S23|B36/S23:T9,9",
        2,
        &["Life | HighLife:T9", "23/3|b36s23:t9,9"],
    );
    assert_spellings(
        "R2,C2,S6,B7|R2,C0,M1,S5..6,B7..8,NM",
        2,
        &["R2,C0,S6,B7,NM|2,7,8,5,6"],
    );
}

#[test]
fn history_keeps_its_states_only_when_asked() {
    assert_spellings("LifeHistory", 7, &["B3/S23History", "lifehistory"]);
    assert_spellings("B36/S23Super:T9,9", 26, &["HighLifeSuper:T9"]);
    assert_eq!("B3/S23Super".parse(), Ok(Rule::LIFE));
    assert_eq!("BugsHistory".parse::<Rule>(), "Bugs".parse());
}

#[test]
fn hexagonal_letters_are_written_in_order() {
    assert_spellings("B2o/S2m34H", 2, &["b2os2m34h", "B2-mp/S2m3pom4H"]);
    assert_spellings("3om/2p/4H", 4, &["B2p/S3-p/4H"]);
}

#[test]
fn a_refusal_gives_the_limit_or_the_cause() {
    for (text, cause) in [
        ("23/3/257", "2 to 256"),
        ("23/3/1", "2 to 256"),
        ("g99999999999b3s23", "2 to 256"),
        ("23/03/3", "B0 needs two states"),
        ("R2,C3,S2,B0", "B0 needs two states"),
        ("R501,C2,S2,B3", "1 to 500"),
        ("R0,C2,S2,B3", "1 to 500"),
        ("R2,C257,S2,B3", "at most 256"),
        ("R2,C2,S25,B3", "which is 24"),
        ("R2,C2,S99999999999,B3", "which is 24"),
        ("R2,C2,S9-6,B3", "backwards"),
        ("R2,C2,S2,B3,NQ", "after N"),
        ("R2,C2,S2,B3,N", "after N"),
        ("R2,C2,S2,B3,N@ff", "6 hex digits"),
        ("R1,C2,S2,B3,NW11", "9 or 18"),
        ("R1,C3,S2,B3,NW111101111,01", "3 hex digits"),
        ("R1,C2,S2,B3,N@ff,01", "only with NW"),
        ("R1,C2,S2,B8,NW111101111,12", "birth among empty cells"),
        ("R1,C2,S2,B0,NW111101111,02", "birth among empty cells"),
        ("R251,C2,S2,B3,NL", "1 to 250"),
        ("R51,C2,S2,B3,NG", "1 to 50"),
        ("B4/S2LE", "which is 3"),
        ("2/0/3L", "B0 needs two states"),
        ("B4/S456L:K20,20", ":P"),
        ("B3/S23|B03/S23", "B0"),
        ("B3/S23|/2/3", "two-state"),
        ("B3/S23|B2/S34H", "same neighbourhood"),
        ("B3/S23|R1,C2,S2,B3", "both or neither"),
        ("B4/S456L|R1,C2,S2,B3,NL", "both or neither"),
        ("R2,C2,S2,B3|R1,C2,S2,B3", "range"),
        ("Life|Life|Life", "only two"),
        ("Life|HighLifeHistory", "alternate"),
        ("NW1,NW2,RB3", "'NW2' is unknown or repeated"),
        ("NW999,RB3", "-256 to 256"),
        ("WeightedGen,C17,SW0;1", "2 to 16"),
        (
            "WeightedGen,C3,SW0;1,PW1;1;1;1;1;1;1;1,RS,RB",
            "each of the 3 states",
        ),
        ("WeightedGen,C3,SW0;1;1,PW1;1,RS,RB", "8 neighbours"),
        ("R2,C2,S2", "write it like"),
        ("R5,C2,S2,B3:K20,20", ":P"),
        ("B2o/S1oH", "after 2, 3 or 4"),
        ("345/2/4History", "two-state"),
        ("B03/S23History", "B0"),
    ] {
        let error = Rule::parse_keeping_states(text).expect_err(text);
        assert!(error.to_string().contains(cause), "{error}");
    }
}
