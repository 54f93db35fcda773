//! No bytes panic a reader, and whatever is read can be written and read again.

#![no_main]

use sparselife::format::{self, Format, ReadOptions};

/// The first byte can choose one of these beginnings, so that every reader gets its share.
const STARTS: [&str; 20] = [
    "x = 3, y = 3\n",
    "x = 3, y = 3, rule = LifeHistory\n",
    "!\n",
    "#Life 1.05\n",
    "#Life 1.06\n",
    "[M2]\n",
    "#MCell\n#L ",
    "{\"cells\":",
    "{\"board\":[[1]],\"origin\":",
    "[[0,",
    "0,1,0\n",
    "! dbLife\n1k2h@!\n",
    "#P 0 0\n",
    "A title\n",
    "See:\n> ```\n> ",
    "o! and [code]x = 3, y = 3, rule = ",
    "board = np.array([[",
    "x = 3, y = 3, rule = 23/3/256\n",
    "[M2]\n#R 23/3/256\n1 ",
    "#MCell\n#GAME Generations\n#RULE 23/3/256\n#L ",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = match bytes {
        [choice @ 0..20, rest @ ..] => [STARTS[usize::from(*choice)].as_bytes(), rest].concat(),
        _ => bytes.to_vec(),
    };
    let Ok(loaded) = format::read(&file[..]) else {
        return;
    };
    let pattern = loaded.pattern;
    if !loaded.warnings.is_empty() {
        let _ = ReadOptions::new().index(2).read(&file[..]);
    }
    // A few bytes can stand for a billion cells, and writing those finds nothing new.
    if pattern.population() > 10_000u32.into() {
        return;
    }
    let _ = pattern.check_grid();
    // A table that came with the pattern is written only by name.
    let options = match pattern.rule().table_fingerprint() {
        Some(_) => ReadOptions::new().rule(pattern.rule().clone()),
        None => ReadOptions::new(),
    };
    for format in [Format::Rle, Format::Macrocell, Format::Json] {
        let mut text = Vec::new();
        if format::write(&pattern, format, &mut text).is_ok() {
            assert_eq!(options.read(&text[..]).unwrap().pattern, pattern);
        }
    }
});
