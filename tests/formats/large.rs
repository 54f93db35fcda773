//! Files long enough for several threads, and for a memory limit to matter.

use proptest::{prelude::*, sample::select};
use sparselife::{
    Pattern,
    format::{self, Format, ReadErrorKind, ReadOptions},
};

use crate::{cells, common::seeded, read, written};

/// Over 2 MB as RLE or macrocell, with empty rows, and off the blocks' corners.
fn soup() -> Pattern {
    let mut state = 1u64;
    let mut is_live = move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        state >> 62 == 0
    };
    let rows = (-13..12_000).filter(|y| y % 50 < 37);
    let places = rows.flat_map(|y| (-5..500).map(move |x| (x, y)));
    places.filter(|_| is_live()).collect()
}

#[test]
fn threads_change_neither_cells_nor_the_line_of_an_error() {
    let soup = soup();
    for format in [Format::Rle, Format::Macrocell] {
        let text = written(&soup, format);
        assert!(text.len() > 2 << 20);
        let mut lines: Vec<_> = text.lines().collect();
        let middle = lines.len() * 2 / 3;
        lines.insert(middle, "#C 7$ in the middle");
        let commented = lines.join("\r\n");
        lines[middle] = "9 9999999 0 0 0?";
        let damaged = lines.join("\n");
        lines[middle] = "9 9999999 0 0 0";
        let unlinked = lines.join("\n");
        for threads in [1, 2] {
            let read = |text: &str| ReadOptions::new().threads(threads).read(text.as_bytes());
            assert!(read(&text).unwrap().pattern == soup, "{format}");
            assert!(read(&commented).unwrap().pattern == soup, "{format}");
            assert_eq!(read(&damaged).unwrap_err().line(), Some(middle as u64 + 1));
            if format == Format::Macrocell {
                assert_eq!(read(&unlinked).unwrap_err().line(), Some(middle as u64 + 1));
            }
        }
    }
}

#[test]
fn cells_that_pass_the_memory_limit_are_refused() {
    // Each cell is in a block of its own, which takes 24 bytes.
    let scattered: Pattern = (0..200_000)
        .map(|at| (at % 100 * 8, at / 100 * 8))
        .collect();
    for format in [
        Format::Rle,
        Format::Plaintext,
        Format::Life105,
        Format::Life106,
        Format::Json,
    ] {
        let text = written(&scattered, format);
        let within = |bytes| ReadOptions::new().memory(bytes).read(text.as_bytes());
        assert_eq!(
            within(4 << 20).unwrap_err().kind(),
            ReadErrorKind::OutOfMemory
        );
        assert!(within(5 << 20).unwrap().pattern == scattered, "{format}");
    }
}

#[test]
fn a_quadtree_is_written_as_its_cells_wherever_it_lies() {
    let gun = Pattern::builtin("gosper-gun").unwrap().cells().unwrap();
    for (dx, dy) in [(0, 0), (-3, 5), (i64::MAX - 35, i64::MIN), (-61, -1)] {
        let flat: Pattern = gun.iter().map(|cell| (cell.x + dx, cell.y + dy)).collect();
        let tree = crate::as_tree(Pattern::from_iter(gun.clone())).shifted(dx, dy);
        for format in [
            Format::Rle,
            Format::Plaintext,
            Format::Life106,
            Format::Json,
        ] {
            assert_eq!(written(&tree, format), written(&flat, format));
        }
        assert_eq!(read(written(&tree, Format::Life105)).pattern, flat);
    }
}

/// The limits are those of `bgolly` 3.3.
#[test]
fn a_file_that_golly_cannot_open_comes_with_the_format_that_it_can() {
    let advice = |pattern: &Pattern, format| {
        let warnings = format::write(pattern, format, Vec::new()).unwrap();
        warnings
            .iter()
            .map(ToString::to_string)
            .find(|text| text.contains("Golly"))
    };
    let at = |x: i64| Pattern::from_iter([(x, 0)]);
    let row = |width: i64| Pattern::from_iter([(0, 0), (width - 1, 0)]);
    let under = |rule: &str| at(0).with_rule(rule.parse().unwrap());
    for (sound, beyond, format, instead) in [
        (at((1 << 31) - 1), at(1 << 31), Format::Rle, ".mc"),
        (at(-1 << 31), at((-1 << 31) - 1), Format::Life106, ".mc"),
        (at(0), at(1 << 40), Format::Life105, ".mc"),
        (row(19_999), row(20_000), Format::Plaintext, ".rle"),
        (
            under("B0123478/S01234678"),
            under("B03/S23"),
            Format::Macrocell,
            ".rle",
        ),
    ] {
        assert_eq!(advice(&sound, format), None);
        assert!(
            advice(&beyond, format).unwrap().contains(instead),
            "{format}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(30) })]

    /// Counts of five digits, spaces and line ends inside a count each leave the fast path.
    #[test]
    fn long_rle_lands_where_a_plain_walk_puts_it(
        (left, top) in (-200..200i64, -20..20i64),
        items in prop::collection::vec(
            prop_oneof![
                3000 => (1..4i64, select(&["b", "o", "o", "b\n"][..])),
                100 => (1..200i64, select(&["b", "o"][..])),
                300 => (1000..10_000i64, Just("b")),
                10 => (1..20i64, Just("$")),
                1 => (10_000..99_999i64, select(&["b", "$", " b"][..])),
                1 => (1..99i64, Just("\no")),
            ],
            2000..6000,
        ),
    ) {
        let mut text = format!("#CXRLE Pos={left},{top}\nx = 0, y = 0\n");
        let (mut x, mut y, mut expected) = (left, top, Vec::new());
        for (count, tag) in items {
            text += &if count == 1 { tag.into() } else { format!("{count}{tag}") };
            if tag.contains('o') {
                expected.extend((x..x + count).map(|x| (x, y)));
            }
            (x, y) = if tag == "$" { (left, y + count) } else { (x + count, y) };
        }
        assert!(cells(&read(text + "!").pattern) == expected);
    }
}
