//! No bytes panic a reader, and whatever is read can be written and read again.

#![no_main]

use sparselife::{
    format::{self, Format, ReadOptions, RuleFinder},
    resolve_all,
};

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
    // A few bytes can stand for a billion cells, and a rule's name for a search of the disk.
    let options = ReadOptions::new().memory(1 << 16).threads(1);
    let options = options.rules(RuleFinder::new().installed_golly(false));
    // The length chooses what else is tried, so that no input pays for all of it.
    let read = match bytes.len() % 8 {
        0 => options.clone().index(2).read(&file[..]),
        1 => options
            .clone()
            .rule("/2/3".parse().unwrap())
            .read(&file[..]),
        // A soup may be of any size.
        2 if !file.windows(5).any(|word| word == b"soup:") => {
            return resolve_all(&file[..], &options).for_each(drop);
        }
        _ => options.read(&file[..]),
    };
    let pattern = match read {
        Ok(loaded) => loaded.pattern,
        Err(error) => return assert!(!error.to_string().contains(['\x1b', '\r'])),
    };
    let is_small = |bounds: sparselife::Bounds| bounds.width.bits() + bounds.height.bits() < 200;
    if pattern.population() > 1000u32.into() || !pattern.bounds().is_none_or(is_small) {
        return;
    }
    let _ = pattern.check_grid();
    let options = ReadOptions::new().threads(1);
    // Not every format holds a table that came with the pattern.
    let options = match pattern.rule().table_fingerprint() {
        Some(_) => options.rule(pattern.rule().clone()),
        None => options,
    };
    let format = [Format::Rle, Format::Macrocell, Format::Json][bytes.len() % 3];
    let mut text = Vec::new();
    if format::write(&pattern, format, &mut text).is_ok() {
        assert_eq!(options.read(&text[..]).unwrap().pattern, pattern);
    }
});
