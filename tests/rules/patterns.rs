//! Pattern files with more than two states, and those that bring their rule.

use std::io::{Cursor, Write};

use proptest::prelude::*;
use sparselife::{
    BigInt, Pattern, Rule,
    format::{self, Detail, Format, ReadErrorKind, Warning},
};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{FUSE, at_origin, common, keeping_states, pattern};

const WITH_STATES: [Format; 4] = [Format::Rle, Format::Macrocell, Format::Json, Format::MCell];

fn written(pattern: &Pattern, format: Format) -> (String, Vec<Warning>) {
    let mut text = Vec::new();
    let losses = format::write(pattern, format, &mut text).unwrap();
    (String::from_utf8(text).unwrap(), losses)
}

fn rule(text: &str) -> Rule {
    Rule::parse_keeping_states(text).unwrap()
}

proptest! {
    #![proptest_config(common::seeded(64))]

    #[test]
    fn every_state_comes_back_from_each_format(
        runs in prop::collection::vec((-200..200i64, -12..12i64, 1..150i64, prop_oneof![0..3u8, any::<u8>()]), 0..40),
    ) {
        let cells = runs.iter().flat_map(|&(x, y, length, state)| (x..x + length).map(move |x| ((x, y), state)));
        let start = Pattern::new().with_rule(rule("23/3/256")).with_cell_states(cells);
        for format in WITH_STATES {
            let expected = if format == Format::MCell { at_origin(start.clone()) } else { start.clone() };
            prop_assert_eq!(written(&start, format).0.parse::<Pattern>()?, expected, "{}", format);
        }
        let rle = written(&at_origin(start.clone()), Format::Rle).0;
        let (header, body) = rle.split_once('\n').unwrap();
        prop_assert_eq!(pattern(start.rule().clone(), body), at_origin(start.clone()));
        let shredded: String = body.chars().flat_map(|c| [c, '\r', '\n']).collect();
        prop_assert_eq!(format!("{header}\n{shredded}").parse::<Pattern>()?, at_origin(start));
    }
}

#[test]
fn states_survive_far_out_and_through_serde() {
    let marked = pattern(rule("LifeHistory"), "ABC$2.DE!");
    let json = serde_json::to_string(&marked).unwrap();
    assert_eq!(serde_json::from_str::<Pattern>(&json).unwrap(), marked);
    let far = marked.shifted(BigInt::from(1) << 100, -3);
    for format in [Format::Rle, Format::Macrocell] {
        let text = written(&far, format).0;
        assert_eq!(keeping_states().read(text.as_bytes()).unwrap().pattern, far);
        assert_eq!(text.parse::<Pattern>().unwrap().population(), 3u8.into());
    }
}

#[test]
fn each_stored_sample_has_its_states() {
    let expected = pattern(rule("23/3/256"), "A2B.X$pA2.yO!");
    for name in ["states.rle", "states.mc", "states.json", "states.mcl"] {
        let sample = format::load(common::fixture(&format!("samples/{name}")));
        assert_eq!(sample.unwrap().pattern, expected, "{name}");
    }
}

#[test]
fn a_macrocell_root_may_be_smaller_than_a_leaf() {
    let read: Pattern = "[M2]\n#R /2/3\n1 1 0 0 2\n".parse().unwrap();
    assert_eq!(read, pattern(rule("/2/3"), "A$.B!").shifted(-1, 0));
}

#[test]
fn a_format_without_states_warns_and_keeps_only_what_lives() {
    for format in [Format::Plaintext, Format::Life105, Format::Life106] {
        let (text, losses) = written(&pattern(rule("LifeHistory"), "ABC!"), format);
        let is_reported = |loss: &_| matches!(loss, Warning::Lost { details, .. } if details.contains(&Detail::States));
        assert!(losses.iter().any(is_reported), "{format}");
        assert_eq!(
            text.parse::<Pattern>().unwrap().cells(),
            pattern(Rule::LIFE, "obo!").cells()
        );
    }
}

#[test]
fn a_state_that_the_rule_lacks_is_refused_with_its_line() {
    for (text, line) in [
        ("x = 2, y = 2, rule = /2/3\nAB$\nC$\nD!", 3),
        ("[M2]\n#R /2/3\n1 1 2 0 0\n1 0 3 0 0\n2 1 2 0 0", 4),
        ("#MCell\n#GAME Generations\n#RULE /2/3\n#L AB$\n#L C", 5),
        ("{\"rule\":\"/2/3\",\"cells\":[\n[0,0,3],\n[1,1,1]]}", 2),
        (&format!("x = 2, y = 1, rule = Fuse\nAC!\n{FUSE}"), 2),
    ] {
        let error = text.parse::<Pattern>().unwrap_err();
        assert!(error.to_string().contains("state 3"), "{error}");
        assert_eq!(error.line(), Some(line), "{error}");
    }
}

#[test]
fn numbers_and_names_are_read_however_they_are_spelled() {
    let expected: Pattern = "x = 2, y = 1, rule = R2,C3,M0,S5..11,B6..9,NM\nAB!"
        .parse()
        .unwrap();
    for text in [
        r#"{"cells":[[0.0,0.0,1.0],[1e0,0,2.0]],"rule":"@"}"#,
        r#"{"cells":[["0","0","1"],["1","0","2"]],"rule":"@"}"#,
        "#MCell\n#GAME larger\u{a0}than\tlife \n#RULE @ \n#L AB ",
    ] {
        let text = text.replace('@', &expected.rule().to_string());
        assert_eq!(text.parse::<Pattern>().unwrap(), expected, "{text}");
    }
}

#[test]
fn huge_runs_of_states_are_refused_at_once() {
    let error = "x = 1, y = 1, rule = /2/3\n99999999999B!".parse::<Pattern>();
    assert_eq!(error.unwrap_err().kind(), ReadErrorKind::TooLarge);
}

#[test]
fn a_rule_is_found_in_the_patterns_text_or_zip() {
    let rle = "x = 4, y = 1, rule = Fuse\nB3A!\n";
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("rules/Fuse.rule", FUSE), ("wire.rle", rle)] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let expected = pattern(format::read_rule(FUSE.as_bytes()).unwrap(), "B3A!");
    let macrocell = written(&expected, Format::Macrocell).0;
    for file in [
        zip.finish().unwrap().into_inner(),
        format!("{rle}\n{FUSE}").into(),
        format!("{rle}{FUSE}#N Another\nx = 1, y = 1\no!").into(),
        format!("{FUSE}\n{rle}").into(),
        format!("{macrocell}{FUSE}").into(),
        format!("My rule:\n[code]{FUSE}[/code]\nIt burns:\n[code]{rle}[/code]").into(),
    ] {
        let loaded = format::read(&file[..]).unwrap();
        assert_eq!(loaded.pattern, expected);
        let saved = written(&loaded.pattern, Format::Rle).0;
        assert_eq!(saved.parse::<Pattern>().unwrap(), expected);
    }
    let error = format!("{rle}\n{FUSE}\n1,2\n")
        .parse::<Pattern>()
        .unwrap_err();
    assert_eq!(error.line(), Some(11), "{error}");
}
