//! History, Super and Investigator on every neighbourhood.

use proptest::prelude::*;
use sparselife::{
    Pattern, Rule,
    analysis::{Kind, analyze},
    board::{Edges, Stepper},
    format::{self, Format, ReadErrorKind},
    run::Checkpoint,
};
use tempfile::tempdir;

use crate::{advanced, common::seeded, keeping_states, pattern};

const HEXAGONAL: &str = "MAPWWv0mQ0uokegV2+B3wcnSw";

fn rule(text: &str) -> Rule {
    Rule::parse_keeping_states(text).unwrap()
}

#[test]
fn a_suffix_has_one_spelling_that_keeps_its_neighbours() {
    for (written, canonical) in [
        ("super", "LifeSuper"),
        ("Investigator:t9", "LifeInvestigator:T9,9"),
        ("LifeHHistory", "B3/S23HHistory"),
        ("lifevINVESTIGATOR", "B3/S23VInvestigator"),
        ("MAPYKldkg==History", "MAPYKldkgHistory"),
        ("MAPYKldkg/2History", "MAPYKldkgHistory"),
        (&format!("{HEXAGONAL}==Super"), &format!("{HEXAGONAL}Super")),
        ("AntiLifeSuper", "B0123478/S01234678Super"),
    ] {
        assert_eq!(rule(written).to_string(), canonical);
        assert_eq!(rule(written), rule(canonical));
    }
    assert_eq!("Investigator".parse::<Rule>().unwrap().states(), 21);
    assert!("BugsInvestigator".parse::<Rule>().is_err());
}

#[test]
fn the_same_cells_live_whether_or_not_marks_are_kept() {
    for plain in [HEXAGONAL, "MAPYKldkg", "LifeH", "AntiLife"] {
        let text = format!("x = 4, y = 3, rule = {plain}Super\nAIC$.GMT$KpAHA!");
        let marked = keeping_states().read(text.as_bytes()).unwrap().pattern;
        let mut live = advanced(&marked, 5).cell_states().unwrap();
        live.retain(|(_, state)| state % 2 == 1);
        let live: Vec<_> = live.into_iter().map(|(cell, _)| cell).collect();
        assert_eq!(advanced(&text.parse().unwrap(), 5).cells().unwrap(), live);
    }
}

#[test]
fn walls_are_refused_under_a_rule_that_cannot_have_them() {
    for name in ["B03/S23History", "R2,C2,S6-9,B7-8,NMSuper"] {
        let read = |body| format!("x = 3, y = 1, rule = {name}\n{body}!").parse::<Pattern>();
        assert_eq!(read("ACB").unwrap().population(), 2u8.into());
        let error = read("ACF").unwrap_err();
        assert_eq!((error.kind(), error.line()), (ReadErrorKind::Rule, Some(1)));
        assert!(error.to_string().contains("walls"), "{error}");
    }
    assert!(Stepper::new(&rule("AntiLifeHistory"), 3, 3, Edges::Dead).is_err());
}

#[test]
fn every_state_comes_back_from_a_file_and_a_checkpoint() {
    for text in ["LifeSuper", "LifeVInvestigator", "MAPYKldkgSuper"] {
        let start = pattern(rule(text), "ABCDEFGHIJ$KLMNOPQRST");
        for format in [Format::Rle, Format::Macrocell, Format::Json, Format::MCell] {
            let mut file = Vec::new();
            format::write(&start, format, &mut file).unwrap();
            assert_eq!(keeping_states().read(&file[..]).unwrap().pattern, start);
        }
        let (folder, later) = (tempdir().unwrap(), advanced(&start, 3));
        let checkpoint = Checkpoint::new(folder.path().join("run.mc"), &start);
        checkpoint.save(&later, "").unwrap();
        assert_eq!(checkpoint.load().unwrap().unwrap().pattern, later);
    }
}

#[test]
fn ships_and_oscillators_are_named() {
    for (text, body, kind, period, code) in [
        (
            "LifeSuper",
            ".I$2.I$3I",
            Kind::Spaceship,
            4,
            Some("xq4_153"),
        ),
        ("LifeSuper", "3M3.T", Kind::Oscillator, 2, Some("xp2_7")),
        (
            "Investigator",
            ".A$2.A$3A",
            Kind::Spaceship,
            4,
            Some("xq4_153"),
        ),
        // States 6 and 7 swap.
        ("Investigator", "F", Kind::Oscillator, 2, None),
    ] {
        let fate = analyze(&pattern(rule(text), body)).unwrap();
        assert_eq!(
            (fate.kind, fate.period, fate.apgcode.as_deref()),
            (kind, Some(period), code),
            "{body}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// A wall keeps some of Super's marks from being born, so they cannot all be ignored.
    #[test]
    fn the_fate_among_walls_is_that_of_the_run(body in "([.AAIHHTTF]{5}\\$){5}") {
        let start = pattern(rule("LifeSuper:T12,12"), &body);
        let fate = analyze(&start).unwrap();
        let end = advanced(&start, fate.lifespan.unwrap());
        prop_assert_eq!(end.population(), fate.final_population.unwrap().into());
    }
}
