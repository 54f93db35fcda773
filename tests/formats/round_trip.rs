//! Whatever is written reads back, less only what a warning names.

use proptest::prelude::*;
use sparselife::{
    BigUint, Pattern, Rule,
    format::{self, Detail, Format, Warning},
};

use crate::{WRITABLE, cells, common, read, written};

fn pattern() -> impl Strategy<Value = Pattern> {
    let corner = || prop_oneof![Just(0), -300..300i64, Just(i64::MIN), Just(i64::MAX - 200)];
    let rules = [
        "B3/S23",
        "B36/S23",
        "B/S",
        "B2-a/S12",
        "B013/S2V",
        "B3/S23:K900*+1,800",
    ];
    let word = || "(Name:|Author:|XRLE|[a-zé#!])([ a-z!$]{0,6}[a-z])?";
    (
        prop::collection::vec((0..200i64, 0..20i64), 0..300),
        (corner(), corner()),
        prop::sample::select(rules.to_vec()),
        prop_oneof![Just(0), any::<u128>()],
        (prop::option::of(word()), prop::option::of(word())),
        prop::collection::vec(" {0,2}(Name:|Author:|XRLE Gen=1|x = 1)?[ -~é\t]{0,8}", 0..3),
    )
        .prop_map(
            |(cells, (left, top), rule, generation, (name, author), comments)| {
                let pattern =
                    Pattern::from_iter(cells.into_iter().map(|(x, y)| (left + x, top + y)))
                        .with_rule(rule.parse().unwrap())
                        .with_generation(generation.into())
                        .with_comments(comments);
                let pattern = name.into_iter().fold(pattern, Pattern::with_name);
                author.into_iter().fold(pattern, Pattern::with_author)
            },
        )
}

fn notes(pattern: &Pattern) -> (Option<&str>, Option<&str>, &[String]) {
    (pattern.name(), pattern.author(), pattern.comments())
}

fn shape(pattern: &Pattern) -> Vec<(i64, i64)> {
    let cells = cells(pattern);
    let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
    cells
        .iter()
        .map(|(x, y)| (x - left, y - cells[0].1))
        .collect()
}

proptest! {
    #![proptest_config(common::seeded(200))]

    #[test]
    fn a_warning_names_exactly_what_a_format_lost(pattern in pattern()) {
        for format in WRITABLE {
            let mut text = Vec::new();
            let mut warnings = format::write(&pattern, format, &mut text)?;
 warnings.retain(|warning| !matches!(warning, Warning::BeyondGolly { .. }));
 let named = match &warnings[..] {
                [] => Vec::new(),
                [Warning::Lost { details, .. }] => details.clone(),
                other => panic!("{other:?}"),
            };
            let loaded = read(text);
            let back = &loaded.pattern;
            prop_assert_eq!((loaded.format, shape(back)), (format, shape(&pattern)));
            let changes = [
                (Detail::Position, back.bounds() != pattern.bounds()),
                (Detail::Generation, back.generation() != pattern.generation()),
                (Detail::Rule, back.rule() != pattern.rule()),
                (Detail::Comments, notes(back) != notes(&pattern)),
            ];
            let lost: Vec<_> = changes.iter().filter(|change| change.1).map(|change| change.0).collect();
            prop_assert!(lost.is_empty() || !matches!(format, Format::Rle | Format::Macrocell | Format::Json));
            prop_assert_eq!(lost, named, "{}", format);
        }
    }

    #[test]
    fn display_and_serde_keep_everything(pattern in pattern()) {
        let from_json: Pattern = serde_json::from_str(&serde_json::to_string(&pattern)?)?;
        for back in [pattern.to_string().parse()?, from_json] {
            prop_assert_eq!((&back, notes(&back)), (&pattern, notes(&pattern)));
        }
    }

    #[test]
    fn a_quadtree_and_a_list_of_the_same_cells_give_the_same_file(pattern in pattern()) {
        let tree = crate::as_tree(pattern.clone()).shifted(3, 5).rotated_clockwise();
        let tree = tree.rotated_clockwise().reflected_left_right().reflected_top_bottom().shifted(-3, -5);
        for format in WRITABLE {
            prop_assert_eq!(written(&tree, format), written(&pattern, format));
        }
    }
}

#[test]
fn line_breaks_and_escapes_in_comments_stay_text() {
    let pattern = Pattern::from_iter([(0, 0)])
        .with_name("a\nOOO")
        .with_comments(["b\r\nx = 1, y = 1, rule = B2/S\r3o!", "\x1b[2J\u{9b}"]);
    for format in [
        Format::Rle,
        Format::Plaintext,
        Format::Life105,
        Format::Macrocell,
    ] {
        let mut text = Vec::new();
        let warnings = format::write(&pattern, format, &mut text).unwrap();
        assert_eq!(warnings, [Warning::CommentsEscaped]);
        let back = read(text).pattern;
        assert_eq!((&back, back.name()), (&pattern, Some("a")));
        let lines = [
            "OOO",
            "b",
            "x = 1, y = 1, rule = B2/S",
            "3o!",
            r"\u{1b}[2J\u{9b}",
        ];
        assert_eq!(back.comments(), lines);
    }
    let json = written(&pattern, Format::Json);
    assert!(!json.trim_end().contains(char::is_control));
    assert_eq!(notes(&read(json).pattern), notes(&pattern));
}

#[test]
fn each_format_is_written_in_its_usual_layout() {
    let pattern = Pattern::from_iter([(-7, 2), (-6, 2), (-5, 4)])
        .with_rule("B36/S23".parse::<Rule>().unwrap())
        .with_generation(BigUint::from(9u8))
        .with_name("N");
    let layouts = [
        "#CXRLE Pos=-7,2 Gen=9\n#N N\nx = 3, y = 3, rule = B36/S23\n2o2$2bo!\n",
        "!Name: N\nOO\n.\n..O\n",
        "#Life 1.05\n#D Name: N\n#R 23/36\n#P -7 2\n**\n.\n..*\n",
        "#Life 1.06\n-7 2\n-6 2\n-5 4\n",
        "[M2] (sparselife)\n#R B36/S23\n#G 9\n#N N\n$.**$$...*$\n4 0 0 1 0\n",
        "{\"rule\":\"B36/S23\",\"generation\":9,\"cells\":[[-7,2],[-6,2],[-5,4]],\"name\":\"N\"}\n",
    ];
    assert_eq!(WRITABLE.map(|format| written(&pattern, format)), layouts);
}

#[test]
fn lines_keep_to_their_formats_widths() {
    let dashes = Pattern::from_iter((0..3000).filter(|x| x % 13 < 11).map(|x| (x, 0)));
    for (format, width) in [(Format::Rle, 70), (Format::Life105, 80)] {
        assert!(
            written(&dashes, format)
                .lines()
                .all(|line| line.len() <= width)
        );
    }
}
