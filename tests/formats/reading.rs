//! The corners of each format that `tests/cases` does not reach.

use proptest::prelude::*;
use sparselife::{
    BigInt, BigUint, Pattern,
    format::{self, Format, ReadErrorKind, ReadOptions, Warning},
};

use crate::{Trickle, cells, common, gzipped, read, solid_square, written};

const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

#[track_caller]
fn cells_of(text: impl AsRef<[u8]>) -> Vec<(i64, i64)> {
    cells(&read(text).pattern)
}

#[test]
fn every_format_is_told_by_its_content_with_any_line_end() {
    for (format, text) in [
        (Format::Rle, "#C a\nx = 3, y = 3\nbo$2bo$\n3o!\n"),
        (Format::Rle, "#C a\nbo$2bo$\n3o"),
        (Format::Plaintext, "\n\n.O\n..*  \n!a\nOOO"),
        (
            Format::Life105,
            "#Life 1.05\n#N\n#P\n.*\n\n..*\n#P 0 2\n***\n",
        ),
        (
            Format::Life106,
            "#Life 1.06\n2 2\n1 0\n\n2\t1\n0 2\n+1 2\n1 0",
        ),
        (Format::Macrocell, "[M2]\n$$$$$$$.*\n..*$***\n4 0 1 0 2\n"),
        (Format::MCell, "#MCell 4\n#CCOLORS 9\n#L .A$2\n#L .aC$3B\n"),
        (
            Format::Json,
            "{\"x\":{},\n\"cells\":[[2,2],[1,0],[2,1],[0,2],[1,2]]}",
        ),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let loaded = read(text.replace('\n', line_end));
            assert_eq!(
                (loaded.format, cells(&loaded.pattern)),
                (format, GLIDER.into())
            );
        }
    }
}

#[test]
fn utf16_of_either_order_keeps_characters_outside_the_basic_plane() {
    // One of the two lengths puts a surrogate pair across any boundary between chunks.
    for name in ["🚀".repeat(9000), format!("a{}", "🚀".repeat(9000))] {
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            let text = format!("\u{feff}#N {name}\r\nbo$2bo$3o!");
            let bytes: Vec<_> = text.encode_utf16().flat_map(bytes_of).collect();
            let pattern = read(gzipped(bytes)).pattern;
            assert_eq!(
                (pattern.name(), cells(&pattern)),
                (Some(&*name), GLIDER.into())
            );
        }
    }
}

#[test]
fn rle_keeps_its_name_author_and_comments() {
    let text = b"#N A \n#O Zo\xeb\n#C  one\n#c\n#P 3 4\n#what\nx=1,y=2\no$\n  #C 3o!\no!";
    let pattern = read(text).pattern;
    assert_eq!((pattern.name(), pattern.author()), (Some("A"), Some("Zoë")));
    assert_eq!(pattern.comments(), [" one", "", "what", "3o!"]);
    assert_eq!(cells(&pattern), [(0, 0), (0, 1)]);
}

#[test]
fn the_headers_rule_wins_over_a_rule_line() {
    let pattern = read("#r nonsense\nx = 1, y = 1, rule = 23/36\no!").pattern;
    assert_eq!(pattern.rule().to_string(), "B36/S23");
}

#[test]
fn a_pattern_pasted_from_a_web_page_may_have_no_break_spaces() {
    let text = "\u{a0}\u{a0}x\u{a0}= 3, y = 3, rule = B3/S23\u{a0}\n\u{a0} bo$2bo$\u{a0}\n3o!";
    assert_eq!(cells_of(text), GLIDER);
}

#[test]
fn a_size_that_is_zero_or_too_big_starts_at_the_grids_corner() {
    assert_eq!(cells_of("x = 0, y = 1, rule = B3/S23:P8,7\no!"), [(-4, -3)]);
    assert_eq!(cells_of("x = 1, y = 8, rule = B3/S23:P8,7\no!"), [(-4, -3)]);
    assert_eq!(cells_of("x = 9, y = 2, rule = B3/S23:T0,7\no!"), [(-4, -1)]);
}

#[test]
fn odd_states_of_life_history_are_live_and_a_wall_keeps_the_states() {
    let plain = read("x = 6, y = 1, rule = LifeSuper\n2pApBpFOB!");
    assert_eq!(cells(&plain.pattern), [(0, 0), (1, 0), (4, 0)]);
    assert_eq!(plain.warnings, []);
    let walled = read("x = 4, y = 1, rule = LifeHistory\n2FAF!");
    assert_eq!(
        walled.pattern.to_string(),
        "x = 4, y = 1, rule = LifeHistory\n2FAF!\n"
    );
    assert_eq!(walled.warnings, []);
}

#[test]
fn later_patterns_are_counted_and_can_be_chosen() {
    let post = "x = 1, y = 1\no! and x = this\n\
        x = 1, y = 1, rule = Marmalade\n#C wow!\nC!\n#C not this\nSee also:\n\
        #CXRLE Pos=5,6\n#N Third\n\n  x = 2, y = 1\n2o!x = 1, y = 2\no$o!";
    let first = read(post);
    assert_eq!(cells(&first.pattern), [(0, 0)]);
    assert!(matches!(
        first.warnings[..],
        [
            Warning::MorePatterns { count: 4, .. },
            Warning::Skipped { line: 2, .. }
        ]
    ));

    let pick = |index| ReadOptions::new().index(index).read(post.as_bytes());
    let third = pick(3).unwrap();
    assert_eq!(cells(&third.pattern), [(5, 6), (6, 6)]);
    assert_eq!(third.pattern.name(), Some("Third"));
    assert!(third.pattern.comments().is_empty());
    assert!(matches!(third.warnings[..], [Warning::Skipped { .. }]));
    assert_eq!(cells(&pick(4).unwrap().pattern), [(0, 0), (0, 1)]);
    assert_eq!(pick(2).unwrap_err().line(), Some(3));
    for index in [0, 5] {
        assert_eq!(
            pick(index).unwrap_err().kind(),
            ReadErrorKind::NoSuchPattern
        );
    }
}

#[test]
fn a_given_rule_stands_in_for_an_unknown_one() {
    let options = ReadOptions::new().rule("B2/S".parse().unwrap());
    let under = |rule| options.read(format!("x = 1, y = 1, rule = {rule}\no!").as_bytes());
    assert_eq!(
        under("Marmalade").unwrap().pattern.rule().to_string(),
        "B2/S"
    );
}

#[test]
fn two_distant_cells_are_a_small_pattern() {
    const FAR: i64 = 10_i64.pow(15);
    let pattern = read(format!("o{FAR}${FAR}bo!")).pattern;
    assert_eq!(cells(&pattern), [(0, 0), (FAR, FAR)]);
    for format in [
        Format::Rle,
        Format::Life105,
        Format::Life106,
        Format::Macrocell,
        Format::Json,
    ] {
        let text = written(&pattern, format);
        assert!(text.len() < 2000, "{format}");
        assert_eq!(read(text).pattern, pattern);
    }
}

#[test]
fn position_and_generation_may_pass_64_bits() {
    let far: BigInt = BigInt::from(10).pow(30) + 5;
    let text =
        format!("#CXRLE Pos=-{far},{far} Gen={far}\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    let pattern = read(&text).pattern;
    assert_eq!(pattern.generation(), far.magnitude());
    assert_eq!(cells(&pattern.clone().shifted(far.clone(), -far)), GLIDER);
    assert_eq!(written(&pattern, Format::Rle), text);
}

#[test]
fn the_widest_rle_spans_all_but_one_of_the_64_bit_columns() {
    let row = |gap: u64| format!("#CXRLE Pos={},0\nx = 0, y = 0\no{gap}bo!", i64::MIN + 1);
    let pattern = read(row(u64::MAX - 2)).pattern;
    assert_eq!(cells(&pattern), [(i64::MIN + 1, 0), (i64::MAX, 0)]);
    assert_eq!(read(written(&pattern, Format::Rle)).pattern, pattern);
    let refused = row(u64::MAX - 1).parse::<Pattern>().unwrap_err();
    assert_eq!(refused.kind(), ReadErrorKind::TooLarge);
}

#[test]
fn a_macrocell_of_10_to_the_21_cells_stays_a_quadtree() {
    let pattern = read(solid_square(35)).pattern;
    assert_eq!(pattern.population(), BigUint::from(1u128 << 70));
    let bounds = pattern.bounds().unwrap();
    assert_eq!(
        (bounds.x, bounds.y),
        ((-1i64 << 34).into(), (1 - (1i64 << 34)).into())
    );
    assert!(
        written(&pattern, Format::Macrocell)
            .lines()
            .skip(2)
            .eq(solid_square(35).lines().skip(1))
    );
    assert_eq!(pattern.to_string().parse::<Pattern>().unwrap(), pattern);
}

#[test]
fn a_macrocell_may_have_no_nodes_or_a_leaf_for_its_root() {
    assert!(read("[M2] (golly)\n#R B3/S23\n").pattern.is_empty());
    assert!(read("[M2]\n$\n4 1 0 0 0\n").pattern.is_empty());
    assert_eq!(cells_of("[M2]\n*$\n"), [(-4, -3)]);
}

#[test]
fn the_stored_json_sample_opens() {
    let path = common::fixture("samples/pattern.json");
    let pattern = format::load(&path).unwrap().pattern;
    assert_eq!(cells(&pattern), GLIDER.map(|(x, y)| (x - 2, y - 2)));
    assert_eq!(pattern.rule().to_string(), "B36/S23:T20,10");
    assert_eq!(*pattern.generation(), BigUint::from(1u128 << 100));
    assert_eq!(
        written(&pattern, Format::Json),
        std::fs::read_to_string(path).unwrap()
    );
}

#[test]
fn errors_far_into_a_file_give_the_right_line() {
    let text = format!("x = 0, y = 0\r\n{}2o?!", "obo$\r\n".repeat(50_000));
    assert_eq!(
        format::read(text.as_bytes()).unwrap_err().line(),
        Some(50_002)
    );
    assert_eq!(
        format::read(Trickle(text.as_bytes())).unwrap_err().line(),
        Some(50_002)
    );
}

proptest! {
    #![proptest_config(common::seeded(300))]

    #[test]
    fn rle_runs_land_where_a_plain_walk_puts_them(
        (left, top) in (-200..200i64, -20..20i64),
        items in prop::collection::vec((prop_oneof![1..4i64, 1..300i64], "[bbooo$][ \n]?"), 0..80),
    ) {
        let mut text = format!("#CXRLE Pos={left},{top}\nx = 0, y = 0\n");
        let (mut x, mut y, mut expected) = (left, top, Vec::new());
        for (count, tag) in items {
            text += &if count == 1 { tag.clone() } else { format!("{count}{tag}") };
            if tag.starts_with('o') {
                expected.extend((x..x + count).map(|x| (x, y)));
            }
            (x, y) = if tag.starts_with('$') { (left, y + count) } else { (x + count, y) };
        }
        prop_assert_eq!(cells_of(text + "!"), expected);
    }
}
