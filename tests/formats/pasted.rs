//! Patterns in messages, typed headers and zips.

use std::io::{Cursor, Write};

use sparselife::{
    Pattern,
    format::{self, ReadErrorKind, ReadOptions, Warning},
};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{cells, read};

const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

#[test]
fn a_typed_header_gives_its_whole_rule_and_no_cells() {
    for header in [
        "x = 3, y = 3, rule = B36/S23,\n",
        "X=3;Y=3;RULE=b36/s23;\n",
        "x = 3\ty = 3\trule = B36 / S23\n",
        "x = 3, y = 3, rule = High Life\n",
        "x = 3, y = 3, rule = High Life ",
        "x = 3, y = 3, rule = B36/S23, ",
        "x = 3, y = 3, rule = B36/S23, author = Some One, gen = 0\n",
        "x = 3, y = 3, h = -1, rule = B36/S23 v = 2 ",
        "#R 23/36\nx = 3, y = 3\n",
    ] {
        let pattern = read(format!("{header}b o$2bo$3o!")).pattern;
        assert_eq!(pattern.rule().to_string(), "B36/S23", "{header}");
        assert_eq!(cells(&pattern), GLIDER, "{header}");
    }
}

#[test]
fn a_pattern_is_found_in_any_wrapping() {
    let patterns = [
        "#N Glider, a `ship`\nx = 3, y = 3\nbo$2bo$\n3o!",
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "bo$2bo$\n3o!",
        "!Name: Glider\n.O\n..O\nOOO",
        ".#.\n..#\n###",
        "0,1,0\n0,0,1\n1,1,1",
        "#Life 1.05\n#P 0 0\n.*\n..*\n***",
        "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2",
        "1 0\n2 1\n0 2\n1 2\n2 2",
        "[M2] (golly)\n#R B3/S23\n$$$$$$$.*\n..*$***\n4 0 1 0 2",
        "#MCell 4\n#GAME Life\n#L .A$2.A$3A",
        "! glider\n1k1h@!\n.O\n2.O\n3O",
        "{\"cells\": [\n[1,0],[2,1],[0,2],[1,2],[2,2]]}",
        "[[0,1,0],\n [0,0,1],\n [1,1,1]]",
    ];
    let wrappings = [
        "A glider\n@\n",
        "Here it is, at x = 5, y = 7.\n\n@\n\nEnjoy!\n",
        "Use `o` for live cells:\n\n```text\n@\n```\nOK?",
        "# Ships\n\nSome prose.\n\n~~~\n@\n~~~\n",
        "Look! [CODE]@[/CODE] Nice, no?",
        "[quote=\"A\"][code]\n@\n[/code][/quote]",
        "<pre>@</pre>",
        "Try `@`.",
    ];
    for (pattern, wrapping) in patterns.iter().flat_map(|p| wrappings.map(|w| (p, w))) {
        let message = wrapping.replace('@', pattern);
        let quoted = format!(
            "You wrote:\n> > {}\n\nThanks",
            message.replace('\n', "\n> > ")
        );
        for text in [message, quoted] {
            let loaded =
                format::read(text.as_bytes()).unwrap_or_else(|error| panic!("{text}\n{error}"));
            assert_eq!(cells(&loaded.pattern), GLIDER, "{text}");
            let has_words = !text.starts_with("<pre>") && !text.starts_with("[quote");
            let skips = |warning| matches!(warning, &Warning::Skipped { .. });
            let warnings: Vec<_> = loaded.warnings.iter().map(skips).collect();
            assert_eq!(warnings, [true][..has_words.into()], "{text}");
        }
    }
}

#[test]
fn prose_alone_is_refused() {
    for prose in [
        "Dear Bob,\n\n***\n\nxoxo",
        "Wait\n...\n...\n",
        "Total\n100\n",
        "Boo!\n",
        "Hello\nboo!\n",
        "Notes\n\n1.\n2.\n",
        "#####\nA heading\n#####\n",
        "Put it at x = 3, y = 4\nand see.",
        "Use `o`, `b` or `1`, as in [[this page]].",
        "Header: x 3, y 3, rule B36/S23\nbo$2bo$3o!",
    ] {
        let error = prose.parse::<Pattern>().expect_err(prose);
        assert_eq!(error.kind(), ReadErrorKind::Unrecognised, "{prose}");
    }
}

#[test]
fn only_patterns_count_for_the_index() {
    let later = "x = 5, y = 5\nis where it goes. Then [code]#CXRLE Pos=7,0\nx = 2, y = 1\n2o![/code] and\n> x = 3, y = 1\n> 3o!\n";
    for start in ["", "Three:\n", "#C three\nSee:\n"] {
        let text = format!("{start}x = 1, y = 1\no!\n{later}");
        let pick = |index| ReadOptions::new().index(index).read(text.as_bytes());
        assert_eq!(cells(&pick(1).unwrap().pattern), [(0, 0)]);
        assert_eq!(cells(&pick(2).unwrap().pattern), [(7, 0), (8, 0)]);
        assert_eq!(cells(&pick(3).unwrap().pattern).len(), 3);
        assert_eq!(pick(4).unwrap_err().kind(), ReadErrorKind::NoSuchPattern);
        assert!(matches!(
            read(&text).warnings[..],
            [
                Warning::MorePatterns { count: 3, .. },
                Warning::Skipped { .. }
            ]
        ));
    }
}

#[test]
fn a_pattern_under_a_title_may_be_of_any_length() {
    for (top, row, end) in [("x = 0, y = 0\n", "bob$\n", "!"), ("", "0,1,0\n", "")] {
        let text = format!("A column\n{top}{}{end}", row.repeat(300_000));
        assert_eq!(read(text).pattern.population(), 300_000u32.into());
    }
}

#[test]
fn what_a_pattern_leaves_out_of_its_file_is_told() {
    let omissions = |text: &str| read(text).omissions;
    assert_eq!(omissions("x = 2, y = 1, rule = LifeHistory\n.A!\n\n"), []);
    for marked in ["BA", "C", "pA"] {
        let text = format!("x = 2, y = 1, rule = B36/S23Super\n{marked}!");
        assert_eq!(omissions(&text), [Warning::Markings]);
    }
    for text in ["o! Found in 1970.", "o!\n#C Found in 1970.", "See:\n2o!"] {
        assert_eq!(omissions(text), [Warning::TextAround], "{text}");
    }
}

#[test]
fn the_first_rule_of_an_mcell_file_wins() {
    for rules in [
        "#GOLLY\u{a0}B36/S23\n#RULE 23/3",
        "#RULE 23/36\n#GOLLY B3/S23",
    ] {
        let pattern = read(format!("#MCell 4\n{rules}\n#L A")).pattern;
        assert_eq!(pattern.rule().to_string(), "B36/S23");
    }
}

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_zip_of_several_patterns_lists_them_and_takes_an_index() {
    let zip = zipped(&[
        ("notes.txt", "Two patterns, such as\nx = 1, y = 1\no!"),
        ("a.rle", "o!"),
        ("__MACOSX/._a.rle", "o!"),
        ("b\x1b.cells", "OO"),
    ]);
    let error = format::read(&zip[..]).unwrap_err();
    assert_eq!(error.kind(), ReadErrorKind::Ambiguous);
    assert!(
        error
            .to_string()
            .ends_with("1  'a.rle'\n   2  'b\\u{1b}.cells'"),
        "{error}"
    );
    let pick = |index| ReadOptions::new().index(index).read(&zip[..]);
    assert_eq!(cells(&pick(2).unwrap().pattern), [(0, 0), (1, 0)]);
    assert_eq!(pick(3).unwrap_err().kind(), ReadErrorKind::NoSuchPattern);
}

#[test]
fn a_fault_in_a_zip_names_the_member_and_its_line() {
    let error = format::read(&zipped(&[("a.rle", "x = 1, y = 1\n?!")])[..]).unwrap_err();
    assert!(
        error.to_string().starts_with("line 2: in 'a.rle': "),
        "{error}"
    );
}

#[test]
fn words_and_bars_beside_a_glider_add_no_cells() {
    for text in [
        "Hi\nx = 3, y = 3\nbo$2bo$3o\n\nsorry\n",
        "Hi\nx = 3, y = 3\nbo$2bo$3o\n\nsorry!\n",
        "Try this: bo$2bo$3o!",
        ".O.\n..O\nOOO\n\nThanks, Bob\n",
        "|0|1|0|\n|0|0|1|\n|1|1|1|\n",
        "| . | O | . |\n| . | . | O |\n| O | O | O |\n",
    ] {
        assert_eq!(cells(&read(text).pattern), GLIDER, "{text}");
    }
}

#[test]
fn a_doubtful_row_or_rule_is_refused_and_never_dropped() {
    for text in [
        "-O-\n--O\nOOO\n",
        ".O.  <- top\n..O\nOOO\n",
        "Glider\n.O.\n..O\nOOO <- base\n",
        "…O\nOO..O\nOO...\n",
        "Glider\n******\n.O.\n..O\nOOO\n",
        "Hi,\n\n.O.\n..O\nOOO\n\nxoxo\n",
        "1o1\no1o\n",
        "x = 3, y = 3, rules = B36/S23\nbo$2bo$3o!",
        "x = 3, y = 3, law = B36/S23\nbo$2bo$3o!",
        "rule = B36/S23\n[code]\nbo$2bo$3o!\n[/code]\n",
    ] {
        assert!(format::read(text.as_bytes()).is_err(), "{text}");
    }
    assert!("_X_\n__X\nXXX".parse::<sparselife::board::Board>().is_err());
}
