//! What a PATTERN stands for.

use std::io;

use sparselife::{
    format::{ReadErrorKind, ReadOptions},
    resolve,
};

#[test]
fn a_name_an_apgcode_a_link_and_typed_text_all_give_a_pattern() {
    for (source, rule) in [
        ("Glider", "B3/S23"),
        ("xq4_153", "B3/S23"),
        ("xq4_153/b36s23", "B36/S23"),
        ("https://example.org/object/xq4_153/b3s2-i34q", "B3/S2-i34q"),
        ("bo$2bo$3o!", "B3/S23"),
        ("x = 3, y = 3, rule = B36/S23 bo$2bo$3o!", "B36/S23"),
        (".O\n..O\nOOO", "B3/S23"),
        ("[[0,1,0],[0,0,1],[1,1,1]]", "B3/S23"),
    ] {
        let pattern = resolve(source, &ReadOptions::new()).unwrap().pattern;
        assert_eq!(pattern.population(), 5u32.into(), "{source}");
        assert_eq!(pattern.rule().to_string(), rule, "{source}");
    }
}

#[test]
fn what_is_none_of_them_is_a_missing_file_or_a_named_fault() {
    let missing = ReadErrorKind::Io(io::ErrorKind::NotFound);
    for (source, kind) in [
        ("o.o", missing),
        ("wow!.rle", missing),
        ("xq4_153/glider.rle", missing),
        ("xq4_153/b9s23", ReadErrorKind::Rule),
        ("x = 3, y = 3, rule = Jam 3o!", ReadErrorKind::Rule),
    ] {
        assert_eq!(
            resolve(source, &ReadOptions::new()).unwrap_err().kind(),
            kind,
            "{source}"
        );
    }
}
