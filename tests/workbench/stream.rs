//! Patterns that follow one another in a stream.

use std::io::{self, Read};

use sparselife::{
    format::{self, Format, ReadOptions},
    resolve_all,
};

use crate::builtin;

/// The population of each pattern, or the line of its error.
fn read(stream: impl Read) -> Vec<Result<u64, Option<u64>>> {
    let patterns = resolve_all(stream, &ReadOptions::new());
    let population = |it: sparselife::Resolved| it.pattern.population().try_into().unwrap();
    patterns
        .map(|it| it.map(population).map_err(|error| error.line()))
        .collect()
}

#[test]
fn files_of_each_format_can_be_joined_with_any_line_end() {
    for format in [
        Format::Rle,
        Format::Plaintext,
        Format::Life105,
        Format::Life106,
        Format::Macrocell,
        Format::Json,
    ] {
        let mut bytes = Vec::new();
        for name in ["glider", "gosper-gun", "block"] {
            format::write(&builtin(name), format, &mut bytes).unwrap();
        }
        let text = String::from_utf8(bytes).unwrap();
        for end in ["\n", "\r\n", "\r"] {
            assert_eq!(
                read(text.replace('\n', end).as_bytes()),
                [Ok(5), Ok(36), Ok(4)],
                "{format} {end:?}"
            );
        }
        let utf16: Vec<u8> = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(read(&utf16[..]), [Ok(5), Ok(36), Ok(4)], "{format}");
    }
}

#[test]
fn files_that_lack_their_last_line_end_can_be_joined() {
    let text = "!Name: A\nOO!Name: B\nO.O\nO\n#N C\nx = 3, y = 1\n3o!x = 1, y = 1, rule = B2/S\no!#N E\n2o! 2o$2o!\nx = 1, y = 1\n?!";
    assert_eq!(
        read(text.as_bytes()),
        [Ok(2), Ok(3), Ok(3), Ok(1), Ok(2), Ok(4), Err(Some(11))]
    );
    let fourth = resolve_all(text.as_bytes(), &ReadOptions::new())
        .nth(3)
        .unwrap()
        .unwrap();
    assert_eq!(fourth.pattern.rule().to_string(), "B2/S");
}

#[test]
fn bare_lines_names_and_prose_between_patterns_are_read() {
    let text = "3o!\n\nxq4_153\nblock\n#C Hi!\n2o$\n2o\n!\nThen this one!\nx = 1, y = 1\no! Found today.\nIt is too good!\n#C The end\n";
    assert_eq!(read(text.as_bytes()), [Ok(3), Ok(5), Ok(4), Ok(4), Ok(1)]);
}

#[test]
fn a_printed_name_is_a_pattern_but_a_heading_or_a_row_is_not() {
    let text = "tub\nlong boat\neater 1\nkoks-galaxy\nGlider\nx = 3, y = 1\n3o!\n";
    assert_eq!(read(text.as_bytes()), [4, 7, 7, 28, 3].map(Ok));
    assert_eq!(read("101\n111\n".as_bytes()), [Ok(5)]);
}

#[test]
fn a_bad_pattern_is_refused_at_its_line_and_the_rest_go_on() {
    for end in ["\n", "\r\n"] {
        let text = "x = 3, y = 1\n3o!\nx = 3, y = 1\n3?o!\nx = 2, y = 9\n2o$\nx = 2, y = 1\n2o!\nx = 2, y = 9\n2o$\n".replace('\n', end);
        assert_eq!(
            read(text.as_bytes()),
            [Ok(3), Err(Some(4)), Err(Some(6)), Ok(2), Err(Some(10))]
        );
    }
    assert_eq!(read(io::empty()), [Err(None)]);
}

#[test]
fn a_pattern_of_megabytes_ends_where_it_should() {
    let text = format!("x = 2, y = 600000\n{}!\n3o!\n", "2o$".repeat(600_000));
    assert_eq!(read(text.as_bytes()), [Ok(1_200_000), Ok(3)]);
}

#[test]
fn a_pattern_is_handed_over_before_more_is_read() {
    struct NotYet;
    impl Read for NotYet {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("it waited for the next pattern")
        }
    }
    for text in [
        "x = 3, y = 1\n3o!\n",
        "xp2_7\n",
        "{\"cells\":[[0,0],[1,0],[2,0]]}\n",
    ] {
        let mut patterns = resolve_all(text.as_bytes().chain(NotYet), &ReadOptions::new());
        assert_eq!(
            patterns.next().unwrap().unwrap().pattern.population(),
            3u8.into()
        );
    }
}
