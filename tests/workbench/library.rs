//! Every name that is printed or listed is a PATTERN.

use std::collections::HashSet;

use sparselife::{
    Pattern,
    analysis::{apgcode_within, common_name},
    format::ReadOptions,
    library::{Entry, entries},
    resolve,
};

use crate::{fate, untimed};

fn built_in() -> Vec<Entry> {
    let mut entries = entries();
    entries.retain(|entry| entry.path().is_none());
    entries
}

fn resolved(name: &str) -> Pattern {
    resolve(name, &ReadOptions::new()).unwrap().pattern
}

#[test]
fn each_entry_answers_to_every_spelling_of_its_name_and_title() {
    let entries = built_in();
    assert!(entries.len() > 500);
    for entry in &entries {
        let (name, title, pattern) = (entry.name(), entry.title(), entry.load().unwrap());
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        assert!(name.chars().all(is_plain), "{name}");
        assert_eq!(
            (pattern.name(), pattern.author()),
            (Some(title), entry.discoverer())
        );
        let shouted = title.to_uppercase().replace(' ', "_");
        for spelling in [name, &name.replace('-', " "), title, &shouted] {
            assert_eq!(resolved(spelling), pattern, "{spelling}");
        }
    }
    let kinds: HashSet<_> = entries.iter().map(Entry::kind).collect();
    let expected = "still life,oscillator,spaceship,gun,puffer,rake,methuselah,reflector,conduit";
    assert_eq!(kinds, expected.split(',').collect());
}

#[test]
fn a_printed_name_stands_for_the_object_that_has_it() {
    // Catagolue's codes. Some of these are classics too, under that name or another.
    for code in [
        "xs4_252",
        "xs8_6996",
        "xs6_356",
        "xs7_178c",
        "xp15_4r4z4r4",
        "xq4_6frc",
        "xq4_27deee6",
    ] {
        let pattern = resolved(common_name(code).unwrap());
        assert_eq!(apgcode_within(&pattern, &untimed()).unwrap().unwrap(), code);
    }
    for entry in &built_in()[..Pattern::builtin_names().count()] {
        if ["still life", "oscillator", "spaceship"].contains(&entry.kind()) {
            let code = apgcode_within(&entry.load().unwrap(), &untimed());
            let code = code.unwrap().unwrap();
            if let Some(name) = common_name(&code) {
                assert_eq!(resolved(name), entry.load().unwrap(), "{name}");
            }
        }
    }
}

#[test]
fn the_small_methuselahs_have_lifewikis_lifespans() {
    for (name, lifespan) in [
        ("century", 103),
        ("herschel", 128),
        ("b-heptomino", 148),
        ("pi-heptomino", 173),
        ("thunderbird", 243),
        ("switch-engine", 3911),
        ("multum-in-parvo", 3933),
    ] {
        let pattern = resolved(name);
        assert_eq!(fate(&pattern).lifespan, Some(lifespan), "{name}");
        assert!(pattern.comments()[0].ends_with(&format!(" {lifespan}")));
    }
}

#[test]
fn cells_and_paths_are_not_taken_for_names() {
    for text in [
        "1 0 1",
        "1,0,1",
        "./tub",
        "tub.rle.txt",
        "random/gun.rle",
        "randomly",
    ] {
        assert!(resolve(text, &ReadOptions::new()).is_err(), "{text}");
    }
    assert_eq!(resolved("[[1,0,1]]").population(), 2u8.into());
}

#[test]
fn random_is_a_new_soup_that_can_be_had_again() {
    for name in ["random", "Random/D8_1/20x20/0.4"] {
        let [first, second] = [0, 1].map(|_| resolve(name, &ReadOptions::new()).unwrap());
        assert_ne!(first.pattern.cells(), second.pattern.cells());
        assert_eq!(resolved(&first.soup.unwrap()), first.pattern);
    }
}

#[test]
#[ignore = "needs an installed Golly"]
fn gollys_collection_is_in_the_library() {
    let entries = entries();
    let breeder = entries.iter().find(|it| it.name() == "breeder").unwrap();
    assert!(breeder.kind().starts_with("Life/"));
    assert_eq!(resolved("Breeder.lif"), breeder.load().unwrap());
    assert!(entries.iter().filter(|it| it.path().is_some()).count() > 300);
}

#[cfg(feature = "cli")]
mod commands {
    use std::{env, fs};

    use serde_json::Value;

    use crate::common::{run, sparselife};

    #[test]
    fn patterns_are_searched_by_name_kind_and_discoverer() {
        let found = run(&["patterns", "SHIP", "eppstein", "week", "--json"]).json();
        assert_eq!(found.as_array().unwrap().len(), 1);
        assert_eq!(found[0]["name"], "weekender");
        assert_eq!(found[0]["population"], 36);
        assert!(run(&["patterns", "zzz"]).failure(1).contains("no pattern"));
        let classics = run(&["patterns"]).success();
        assert!(classics.contains("\ngosper-gun           36  Glider gun, period 30         Bill"));
        assert!(run(&["patterns", "--all"]).success().lines().count() > 500);
    }

    #[test]
    fn random_says_which_soup_it_was() {
        let convert = |name| sparselife().args(["convert", name, "-", "-q"]).unwrap();
        let first = convert("random");
        let note = String::from_utf8(first.stderr).unwrap();
        let soup = note.trim().strip_prefix("random is ").unwrap();
        assert_eq!(convert(soup).stdout, first.stdout);
    }

    #[test]
    fn each_file_on_the_path_has_a_name_that_leads_to_it() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            "first/my-row.rle",
            "first/myrow.rle",
            "first/tub.rle",
            "first/rows/Long Row.RLE",
            "second/my-row.rle",
        ];
        for (file, cells) in files.iter().zip(10..) {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("x = 0, y = 0\n{cells}o!")).unwrap();
        }
        fs::write(folder.path().join("first/notes.lua"), "").unwrap();
        let roots = ["first", "missing", "second"].map(|name| folder.path().join(name));
        let json = |args: &[&str]| -> Value {
            let mut command = sparselife();
            command.env("SPARSELIFE_PATH", env::join_paths(&roots).unwrap());
            serde_json::from_slice(&command.args(args).arg("--json").unwrap().stdout).unwrap()
        };
        let population = |name: &str| json(&["info", name])["population"].as_u64().unwrap();
        let is_own = |row: &&Value| {
            (row["path"].as_str()).is_some_and(|it| it.starts_with(folder.path().to_str().unwrap()))
        };
        let rows = json(&["patterns", "--all"]);
        let own = rows.as_array().unwrap().iter().filter(is_own);
        let listed: Vec<_> = own
            .map(|row| population(row["name"].as_str().unwrap()))
            .collect();
        assert_eq!(listed, [10, 11, 12, 13, 14]);
        assert_eq!(
            ["tub", "long-row", "MY_ROW.rle"].map(population),
            [4, 13, 10]
        );
    }
}
