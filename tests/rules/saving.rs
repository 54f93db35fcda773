//! A save keeps a rule's table and History's marks, or says that it has not.

use std::fs;

use sparselife::{
    Pattern, Rule,
    format::{self, Format, Warning},
    run::Checkpoint,
};
use tempfile::tempdir;

use crate::{FUSE, advanced, common::LIFE_AS_A_TABLE, names::TAKEN, pattern};

fn table(text: &str) -> Rule {
    format::read_rule(text.as_bytes()).unwrap()
}

#[test]
fn a_table_whose_name_finds_another_rule_is_embedded_or_the_save_warns() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("saved");
    let beside = LIFE_AS_A_TABLE.replace("Tabled", "Fuse");
    fs::write(file.with_file_name("Fuse.rule"), beside).unwrap();
    for name in TAKEN.into_iter().chain(["Fuse", "JvN29"]) {
        let rule = table(&FUSE.replace("Fuse", name));
        let start = pattern(rule.with_grid("T20").unwrap(), "B3A!");
        for format in [Format::Rle, Format::Macrocell, Format::Json] {
            format::save_as(&start, format, &file).unwrap();
            assert_eq!(
                format::load(&file).unwrap().pattern,
                start,
                "{name} {format}"
            );
        }
        for format in [Format::MCell, Format::Life105] {
            let warnings = format::save_as(&start, format, &file).unwrap();
            let is_told =
                |it: &Warning| matches!(it, Warning::OtherRule { name: own, .. } if own == name);
            assert!(warnings.iter().any(is_told), "{name} {format}");
        }
    }
}

#[test]
fn text_serde_and_checkpoints_hold_an_edited_wireworld() {
    let start = pattern(table(&FUSE.replace("Fuse", "WireWorld")), "B3A!");
    assert_eq!(start.to_string().parse::<Pattern>().unwrap(), start);
    let json = serde_json::to_string(&start).unwrap();
    assert_eq!(serde_json::from_str::<Pattern>(&json).unwrap(), start);
    let (folder, later) = (tempdir().unwrap(), advanced(&start, 1));
    for name in ["run.mc", "run.rle"] {
        let checkpoint = Checkpoint::new(folder.path().join(name), &start);
        checkpoint.save(&later, "").unwrap();
        assert_eq!(checkpoint.load().unwrap().unwrap().pattern, later);
        assert_eq!(format::load(checkpoint.path()).unwrap().pattern, later);
    }
}

#[test]
fn each_stored_sample_has_its_table() {
    let expected = pattern(table(&FUSE.replace("Fuse", "WireWorld")), "B3A!");
    for name in ["table.rle", "table.mc", "table.json"] {
        let sample = format::load(crate::common::fixture(&format!("samples/{name}")));
        assert_eq!(sample.unwrap().pattern, expected, "{name}");
    }
}

#[test]
fn a_name_is_enough_where_it_finds_its_rule() {
    let folder = tempdir().unwrap();
    let (file, start) = (folder.path().join("a.rle"), pattern(table(FUSE), "BA!"));
    assert_eq!(format::save(&start, &file).unwrap(), [Warning::RuleFile]);
    // The first is the same line for line, and the second only in what it does.
    for text in [FUSE, &format!("{FUSE}1,2,1,2\n")] {
        fs::write(file.with_file_name("Fuse.rule"), text).unwrap();
        assert_eq!(format::save(&start, &file).unwrap(), []);
        let saved = fs::read_to_string(&file).unwrap();
        assert_eq!(saved, "x = 2, y = 1, rule = Fuse\nBA!\n");
    }
    let wire = pattern("WireWorld".parse().unwrap(), "BAC!");
    assert_eq!(format::save(&wire, &file).unwrap(), []);
    let edited = FUSE.replace("Fuse", "WireWorld");
    fs::write(file.with_file_name("WireWorld.rule"), edited).unwrap();
    let warnings = format::save(&wire, &file).unwrap();
    assert!(matches!(warnings[..], [Warning::OtherRule { .. }]));
}

#[test]
fn a_two_state_table_and_an_unbounded_range_come_back_from_macrocell_and_mcell() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("Tabled.rule"), LIFE_AS_A_TABLE).unwrap();
    for rule in [table(LIFE_AS_A_TABLE), "Bugs".parse().unwrap()] {
        let start = pattern(rule, "o70b3o$20$bo!");
        for name in ["a.mc", "a.mcl"] {
            format::save(&start, folder.path().join(name)).unwrap();
            assert_eq!(
                format::load(folder.path().join(name)).unwrap().pattern,
                start
            );
        }
    }
}

#[test]
fn writing_a_pattern_that_was_read_without_its_marks_warns() {
    let warnings = |pattern: Pattern| format::write(&pattern, Format::Rle, Vec::new()).unwrap();
    let read = |body| {
        format!("x = 3, y = 1, rule = LifeHistory\n{body}")
            .parse::<Pattern>()
            .unwrap()
    };
    assert_eq!(warnings(advanced(&read("ACA!"), 3)), [Warning::Markings]);
    assert_eq!(
        warnings(read("3A!").union(&read("D!"))),
        [Warning::Markings]
    );
    assert_eq!(warnings(read("3A!")), []);
}

#[cfg(feature = "cli")]
mod commands {
    use std::{fs, process::Command};

    use tempfile::{TempDir, tempdir};

    use crate::{FUSE, common::Ran};

    /// A blinker with a marked middle, and a marked empty cell.
    const MARKED: &str = "x = 6, y = 1, rule = LifeHistory\nACA2.D!\n";
    /// The same at any even generation after 0, with the blinker's trail.
    const LATER: &str = "x = 6, y = 3, rule = LifeHistory\n.B$ACA2.D$.B!\n";

    /// Runs a command beside `marked.rle`, which is also its standard input.
    fn run(file: &str, words: &str) -> (Ran, TempDir) {
        let folder = tempdir().unwrap();
        for name in ["marked.rle", "frame0.rle"] {
            fs::write(folder.path().join(name), file).unwrap();
        }
        fs::write(folder.path().join("plain.rle"), "x = 1, y = 1\no!").unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparselife"));
        command.args(words.split(' ')).current_dir(&folder);
        command.stdin(fs::File::open(folder.path().join("marked.rle")).unwrap());
        (command.output().unwrap().into(), folder)
    }

    fn text(folder: &TempDir, name: &str) -> String {
        fs::read_to_string(folder.path().join(name)).unwrap()
    }

    #[test]
    fn a_save_over_its_own_source_keeps_the_marks() {
        for (words, name, expected) in [
            ("run marked.rle -n 120 -o marked.rle", "marked.rle", LATER),
            (
                "run ./marked.rle -n 2 -q -o marked.rle",
                "marked.rle",
                LATER,
            ),
            #[cfg(target_os = "linux")]
            ("run - -n 2 -o marked.rle", "marked.rle", LATER),
            (
                "run frame0.rle --every 1 -o frame{generation}.rle",
                "frame0.rle",
                MARKED,
            ),
            ("convert marked.rle marked.rle", "marked.rle", MARKED),
            (
                "compose plain.rle@0,0 marked.rle@3,0 -o marked.rle",
                "marked.rle",
                "LifeHistory\nA2.ACA2.D!\n",
            ),
        ] {
            let (ran, folder) = run(MARKED, words);
            assert_eq!((ran.status, &*ran.stderr), (Some(0), ""), "{words}");
            assert!(text(&folder, name).ends_with(expected), "{words}");
        }
    }

    #[test]
    fn marks_that_cannot_be_run_are_not_overwritten() {
        let file = "x = 2, y = 1, rule = B03/S23Super\nAK!\n";
        let (ran, folder) = run(file, "run marked.rle -o marked.rle");
        assert!(ran.failure(1).contains("Super"));
        assert_eq!(text(&folder, "marked.rle"), file);
    }

    #[test]
    fn any_other_save_that_drops_marks_warns_once() {
        for words in [
            "run marked.rle -n 120 -o other.rle",
            "run marked.rle -n 120 -o other.rle --checkpoint run.mc",
            "run marked.rle -o other.rle --region 0,0,2,2",
            "convert marked.rle other.rle",
            "compose plain.rle@0,0 marked.rle@9,9,cw,+2 -o other.rle",
        ] {
            let (ran, folder) = run(MARKED, words);
            assert_eq!(
                ran.stderr.matches("--keep-states").count(),
                1,
                "{words}: {ran:?}"
            );
            assert!(text(&folder, "other.rle").contains("B3/S23"), "{words}");
        }
        let (ran, _) = run(MARKED, "run marked.rle --rule HighLife -o marked.rle");
        assert!(ran.stderr.contains("markings were dropped"), "{ran:?}");
        let (ran, _) = run(MARKED, "run marked.rle --json");
        assert_eq!(ran.stderr, "");
        assert_eq!(ran.json()["rule"], "B3/S23");
    }

    #[test]
    fn a_history_rule_that_is_given_keeps_and_makes_marks() {
        let (ran, _) = run(MARKED, "run marked.rle -n 2 --rule LifeHistory -o -");
        assert!(ran.success().ends_with(LATER));
        let (ran, _) = run("", "run 3o! -n 2 --rule lifehistory -o -");
        assert!(ran.success().ends_with("LifeHistory\n.B$3A$.B!\n"));
        let (ran, _) = run(MARKED, "find blinker marked.rle --rule LifeHistory --json");
        assert_eq!(ran.json()["count"], 1);
    }

    #[test]
    fn a_save_over_its_own_source_keeps_the_table_and_tells_of_dropped_text() {
        let words = "run marked.rle -o marked.rle";
        let (_, folder) = run(&format!("x = 3, y = 1, rule = Fuse\nB2A!\n{FUSE}"), words);
        assert!(text(&folder, "marked.rle").contains(&format!("2BA!\n{FUSE}")));
        let (ran, _) = run("x = 3, y = 1\n3o!\nFound in 1970.\n", words);
        assert!(ran.stderr.contains("text"), "{ran:?}");
        let two = "x = 1, y = 1\no!\nx = 3, y = 1\n3o!\n";
        let (ran, _) = run(two, "run marked.rle --index 2 -o marked.rle");
        assert!(
            ran.stderr.contains("any others in it are dropped"),
            "{ran:?}"
        );
    }
}
