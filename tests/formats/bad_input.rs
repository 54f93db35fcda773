//! What is refused, where and why; and that nothing panics a reader.

use proptest::{prelude::*, sample::Index};
use sparselife::{
    Error, Pattern,
    format::{self, Format, ReadErrorKind::*, WriteError},
};

use crate::{WRITABLE, cases, common, gzipped, read, solid_square, written};

#[test]
fn each_fault_has_its_kind_line_and_cause() {
    let faults = [
        (" \n\r\n", Empty, None, "empty"),
        (
            "#C only a comment\n",
            Unrecognised,
            None,
            "not a recognised",
        ),
        ("boo\n", Unrecognised, None, "not a recognised"),
        ("2o$2o is a block", Unrecognised, None, "not a recognised"),
        ("<!DOCTYPE html>", Unrecognised, None, "not a recognised"),
        ("x = 3\n3o!", Malformed, Some(1), "expected a header"),
        (
            "x = -3, y = 1\n3o!",
            Malformed,
            Some(1),
            "expected a header",
        ),
        ("x = 3, y = 1\n\n2o-o!", Malformed, Some(3), "'-'"),
        ("x = 3, y = 1\n2o # no\no!", Malformed, Some(2), "'#'"),
        ("x = 3, y = 1\n2o\x1bo!", Malformed, Some(2), r"'\u{1b}'"),
        ("x = 3, y = 1\n2AC!", Malformed, Some(2), "two-state"),
        ("x = 3, y = 1\npA!", Malformed, Some(2), "two-state"),
        ("x = 3, y = 1\n", CutOff, Some(1), "row 0 of 1"),
        ("x = 3, y = 2\n3o$", CutOff, Some(2), "row 1 of 2"),
        ("x = 3, y = 1\no2", CutOff, Some(2), "run count"),
        (
            "x = 1, y = 2\no\nx = 1, y = 1\no!",
            CutOff,
            Some(2),
            "row 1 of 2",
        ),
        ("#CXRLE Pos=1\no!", Malformed, Some(1), "position"),
        ("#CXRLE Pos 1,2\no!", Malformed, Some(1), "Pos=-5,8"),
        (
            "x = 3, y = 1, rule = B3/S23 soup!",
            Malformed,
            Some(1),
            "'soup!'",
        ),
        (
            "x = 3, y = 1, rule = B3/S23 4\no!",
            Malformed,
            Some(1),
            "'4'",
        ),
        ("x = 3, y = 1 so\no!", Malformed, Some(1), "'so'"),
        (
            "x = 3, y = 1, rule: B36/S23\no!",
            Malformed,
            Some(1),
            "'rule: B36/S23'",
        ),
        (
            "x = 3, y = 1, r = B3/S2, rule = B3/S23\no!",
            Malformed,
            Some(1),
            "two rules",
        ),
        (
            "x = 3, y = 1, rule = B3/S23:T100, 30b2o!",
            Rule,
            Some(1),
            "T100, 30b2o!",
        ),
        ("x = 3, y = 1, rule = My Own\no!", Rule, Some(1), "'My Own'"),
        ("O O\nO O\n", Ambiguous, Some(1), "spaces"),
        ("XOX\nOXO\n", Ambiguous, Some(1), "X or O"),
        ("0,1,1\n1,0.5,0\n", Malformed, Some(2), "'0.5'"),
        ("0,1,1\n1,,0\n", Malformed, Some(2), "a cell"),
        ("Title\n0,2,1\n1,1,0\n0,1,0\n", Malformed, Some(2), "'2'"),
        ("Title\n.O.\nnot a row\nOOO\n", Malformed, Some(3), "a cell"),
        ("#DIV/0!,0,1\n1,1,0\n", Malformed, Some(1), "'#DIV/0!'"),
        (
            "Title\n#N/A 0 1\n1 1 0\n0 1 0\n",
            Malformed,
            Some(2),
            "'#N/A'",
        ),
        ("#.Q#\n#..#\n", Malformed, Some(1), "'Q'"),
        (
            "See:\n```\nx = 3, y = 2\n3o$\n```\n",
            CutOff,
            Some(4),
            "row 1 of 2",
        ),
        ("[[0,1],\n[2,0]]", Malformed, Some(2), "0 to 1, found '2'"),
        ("[[0,1],[1]]", Malformed, Some(1), "row 1 has length 1"),
        ("!\n2k@!\n2O3\n", Malformed, Some(3), "after the count"),
        ("PK\x03\x04 and no more", CutOff, None, "zip"),
        ("#C\n#CXRLE Gen=-1\no!", Malformed, Some(2), "generation"),
        ("#r 9/9\nx = 1, y = 1\no!", Rule, Some(1), "9/9"),
        (
            "x = 1, y = 1, rule = B3/S23:T1000000000,1000000000\no!",
            Rule,
            Some(1),
            "too large",
        ),
        ("999999999999o!", TooLarge, Some(1), "blocks"),
        ("18446744073709551615b64bo!", TooLarge, Some(1), "64 bits"),
        ("o18446744073709551615$o!", TooLarge, Some(1), "64 bits"),
        ("!\n.O\nOQ\n", Malformed, Some(3), "'Q'"),
        (".O\n O\n", Malformed, Some(2), "' '"),
        ("#Life 1.05\n#P 1\n*", Malformed, Some(2), "two integers"),
        ("#Life 1.05\n*o*", Malformed, Some(2), "'o'"),
        (
            "#Life 1.05\n#P 9223372036854775807 0\n**",
            TooLarge,
            Some(3),
            "64-bit",
        ),
        ("#Life 1.06\n1 2 3", Malformed, Some(2), "two integers"),
        (
            "#Life 1.06\n1 9223372036854775808",
            Malformed,
            Some(2),
            "64 bits",
        ),
        (
            "#MCell 4\n#GAME Generations\n#L A",
            Rule,
            Some(2),
            "'Generations'",
        ),
        (
            "#MCell 4\n#BOARD 10\n#L A",
            Malformed,
            Some(2),
            "board size",
        ),
        ("#MCell 4\n#L A?", Malformed, Some(2), "'?'"),
        ("[M2]\n.........*$", Malformed, Some(2), "a leaf"),
        ("[M2]\n$$$$$$$$*$", Malformed, Some(2), "a leaf"),
        ("[M2]\n*$\n4 1 0 0", Malformed, Some(3), "four children"),
        ("[M2]\n*$\n5 1 0 0 0", Malformed, Some(3), "level 3"),
        ("[M2]\n3 0 0 0 0", Malformed, Some(2), "level 4 or more"),
        ("[M2]\n1 0 1 2 0", Malformed, Some(2), "state 2"),
        (
            "[M2]\n99999999999 0 0 0 0",
            TooLarge,
            Some(2),
            "levels deep",
        ),
        ("[M2]\n#G many", Malformed, Some(2), "generation"),
        ("\n{\n\"cells\":[[1,2.5]]}", Malformed, Some(3), "2.5"),
        ("{\"cells\":[[1,2,3]]}", Malformed, Some(1), "state 3"),
        ("{\"cells\":[[1,2,1,1]]}", Malformed, Some(1), "JSON"),
        ("{\"cells\":[[1,2,256]]}", Malformed, Some(1), "255"),
        ("{\"cells\":[[1e16,2]]}", Malformed, Some(1), "exact"),
        ("{\"rule\":\"B3/S23\"}", Malformed, Some(1), "cells"),
        ("{\"cells\":[]} {}", Malformed, Some(1), "trailing"),
        ("{\"cells\":[[1,2]", CutOff, Some(1), "cut off"),
        ("{\"cells\":[],\n\"rule\":\"B9\"}", Rule, Some(2), "B9"),
        (
            "{\"cells\":[],\"generation\":-1}",
            Malformed,
            Some(1),
            "generation",
        ),
    ];
    for (text, kind, line, cause) in faults {
        let error = text.parse::<Pattern>().expect_err(text);
        assert_eq!(
            (error.kind(), error.line()),
            (kind, line),
            "{text:?}: {error}"
        );
        assert!(error.to_string().contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn gzip_is_checked_to_its_last_byte_in_every_format() {
    for format in WRITABLE {
        let mut bytes = gzipped(written(&Pattern::builtin("glider").unwrap(), format));
        for length in 2..bytes.len() {
            assert_eq!(format::read(&bytes[..length]).unwrap_err().kind(), CutOff);
        }
        let checksum = bytes.len() - 8;
        bytes[checksum] ^= 1;
        assert_eq!(format::read(&bytes[..]).unwrap_err().kind(), Malformed);
    }
}

#[test]
fn endless_text_is_refused() {
    use std::io::{Read, repeat};
    for (start, byte) in [
        ("#C ", b'a'),
        ("x = 1, y = 1\n", b'1'),
        ("#Life 1.06\n", b'1'),
        ("", b'O'),
        ("{\"name\":\"", b'a'),
    ] {
        let error = format::read(start.as_bytes().chain(repeat(byte))).unwrap_err();
        assert_eq!(error.kind(), TooLarge, "{start}");
    }
}

#[test]
fn oversized_comments_and_numbers_are_neither_read_nor_written() {
    let digits = "9".repeat(100_001);
    for text in ["#C\n".repeat(400_000), format!("#CXRLE Gen={digits}\n")] {
        assert_eq!(
            (text + "o!").parse::<Pattern>().unwrap_err().kind(),
            TooLarge
        );
    }
    for pattern in [
        Pattern::new().with_comments(["\n".repeat(400_000)]),
        Pattern::new().with_generation(sparselife::BigUint::from(10u8).pow(100_000)),
    ] {
        assert!(format::write(&pattern, Format::Rle, Vec::new()).is_err());
    }
}

#[test]
fn a_huge_quadtree_is_refused_by_every_other_writer_before_a_byte_is_written() {
    let pattern = read(solid_square(35)).pattern;
    for format in WRITABLE
        .into_iter()
        .filter(|&format| format != Format::Macrocell)
    {
        let mut text = Vec::new();
        let error = format::write(&pattern, format, &mut text).unwrap_err();
        assert!(
            matches!(error, WriteError::Pattern(Error::TooLarge { .. })),
            "{error}"
        );
        assert!(text.is_empty());
    }
}

#[test]
fn distant_cells_are_refused_as_plaintext() {
    for far in [(1 << 40, 0), (0, 1 << 40)] {
        let pattern = Pattern::from_iter([(0, 0), far]);
        assert!(format::write(&pattern, Format::Plaintext, Vec::new()).is_err());
    }
}

/// The valid cases, and a glider in every format that is written.
fn valid_files() -> Vec<Vec<u8>> {
    let glider = Pattern::builtin("glider").unwrap();
    let ours = WRITABLE.map(|format| written(&glider, format).into_bytes());
    cases::valid()
        .map(|case| case.bytes())
        .chain(ours)
        .collect()
}

fn insertion() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        prop::collection::vec(any::<u8>(), 0..3),
        "[-0-9bopxAF$!#=,:.* \r\n]{0,3}".prop_map(String::into_bytes),
        "(922337203685477580|1844674407370955161)[0-9]".prop_map(String::into_bytes),
    ]
}

proptest! {
    #![proptest_config(common::seeded(3000))]

    #[test]
    fn a_mutated_file_is_refused_or_survives_a_round_trip(
        mut bytes in prop::sample::select(valid_files()),
        edits in prop::collection::vec((any::<Index>(), 0..4usize, insertion()), 1..4),
    ) {
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..(at + removed).min(bytes.len()), inserted);
        }
        match format::read(&bytes[..]) {
            Ok(loaded) => {
                let again = read(written(&loaded.pattern, Format::Macrocell)).pattern;
                prop_assert_eq!(again.summary(), loaded.pattern.summary());
            }
            Err(error) => prop_assert!(!error.to_string().contains(['\x1b', '\r'])),
        }
    }

    #[test]
    fn a_rule_string_is_refused_or_has_a_canonical_spelling(
        text in "[bBsS]?[0-9aceiknqtz-]{0,5}[/_]?[bsS]?[0-8aceiknqtz-]{0,5}[HV]?(:[PTKCS][0-9]{1,2}\\*?([+-][0-9])?(,[0-9]\\*?([+-][0-9])?)?)?",
    ) {
        if let Ok(rule) = text.parse::<sparselife::Rule>() {
            prop_assert_eq!(rule.to_string().parse(), Ok(rule));
        }
    }
}
