//! What a rule's name means when more than one thing has it, and what is said when nothing has.

use std::fs;

use sparselife::{
    Pattern, Rule,
    format::{self, ReadOptions, RuleFinder, Warning},
};
use tempfile::tempdir;

use crate::{FUSE, advanced, at_origin, pattern};

/// Built-in names of every family, and names that are also rule strings.
pub const TAKEN: [&str; 10] = [
    "Maze",
    "Life",
    "seeds",
    "Lava",
    "Bugs",
    "WireWorld",
    "LifeHistory",
    "B3_S23",
    "b3s23",
    "W30",
];

#[test]
fn a_files_own_table_wins_whatever_its_name() {
    for name in TAKEN.into_iter().chain(["W31", "my_rule_300"]) {
        let table = FUSE.replace("Fuse", name);
        let rule = format::read_rule(table.as_bytes()).unwrap();
        let rle = format!("x = 4, y = 1, rule = {name}\nB3A!\n");
        let macrocell = format!("[M2]\n#R {name}\n1 2 1 0 0\n1 1 1 0 0\n2 1 2 0 0\n");
        for file in [
            format!("{rle}{table}"),
            format!("{table}\n{rle}"),
            format!("{macrocell}{table}"),
            format!("Mine:\n[code]{rle}[/code]\nIt needs\n[code]{table}[/code]"),
        ] {
            let read = file.parse::<Pattern>().unwrap();
            let burnt = at_origin(advanced(&read, 1)).with_generation(0u8.into());
            assert_eq!(burnt, pattern(rule.clone(), "2B2A!"), "{file}");
        }
        // This is how Python's pickles hold a rule.
        let stored = rule.file_text().unwrap();
        let finder = RuleFinder::new().embedded(stored.as_bytes(), 1).unwrap();
        assert_eq!(finder.find(name).unwrap(), rule);
    }
}

#[test]
fn another_two_state_rule_does_not_take_state_2_for_dead() {
    let file = format!(
        "x = 2, y = 1, rule = Maze\nBA!\n{}",
        FUSE.replace("Fuse", "Maze")
    );
    let error = ReadOptions::new().rule(Rule::LIFE).read(file.as_bytes());
    assert!(error.unwrap_err().to_string().contains("state 2"));
}

#[test]
fn without_a_table_capitals_are_dead_and_live_cells() {
    let read = |body| format::read(format!("x = 4, y = 1, rule = Maze\n{body}").as_bytes());
    let maze = |body| pattern("B3/S12345".parse().unwrap(), body);
    let capitals = read("O2BO!").unwrap();
    assert_eq!(
        (capitals.pattern, capitals.warnings),
        (maze("o2bo!"), vec![])
    );
    assert_eq!(read("x2by!").unwrap().pattern, maze("o2bo!"));
    let doubtful = read("A2BA!").unwrap();
    assert_eq!(doubtful.pattern, maze("o2bo!"));
    assert_eq!(doubtful.warnings, [Warning::StateTwo]);
    assert!(read("ABC!").unwrap_err().to_string().contains("lacks"));
}

#[test]
fn a_file_wins_over_a_built_in_name_in_any_letter_case() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("Lava.rule"), FUSE).unwrap();
    let finder = RuleFinder::new().folder(folder.path());
    for name in ["Lava", "lava"] {
        assert_eq!(finder.find(name).unwrap().to_string(), "Lava");
    }
}

#[cfg(all(feature = "cli", target_os = "linux"))]
#[test]
fn a_file_in_gollys_folder_wins_over_a_built_in_name_unless_it_is_that_rule() {
    use crate::common::{LIFE_AS_A_TABLE, Ran, sparselife};

    let home = tempdir().unwrap();
    let folder = home.path().join(".golly/Rules");
    fs::create_dir_all(&folder).unwrap();
    for (name, text, expected) in [
        ("Lava", FUSE, "Lava"),
        ("Maze", LIFE_AS_A_TABLE, "Maze"),
        ("Life", LIFE_AS_A_TABLE, "B3/S23"),
    ] {
        fs::write(folder.join(format!("{name}.rule")), text).unwrap();
        let file = format!("x = 1, y = 1, rule = {name}\no!");
        let mut command = sparselife();
        command.env("HOME", home.path());
        let info = command.args(["info", &file, "--json"]).output().unwrap();
        assert_eq!(Ran::from(info).json()["rule"], expected);
    }
}

#[test]
#[ignore = "needs Golly's rule files"]
fn the_files_that_come_with_golly_leave_the_built_in_rules_as_they_are() {
    for name in [
        "Life",
        "WireWorld",
        "BriansBrain",
        "StarWars",
        "Caterpillars",
    ] {
        assert_eq!(RuleFinder::new().find(name).unwrap(), name.parse().unwrap());
    }
}

#[test]
fn a_sign_at_the_end_of_a_name_makes_it_another_name() {
    for name in [
        "Conway--",
        "Conway --",
        "Life-",
        "-Life",
        "Maze_",
        "WireWorld'",
        "Conway--History",
    ] {
        let error = name.parse::<Rule>().unwrap_err();
        assert!(error.to_string().starts_with("unknown rule"), "{error}");
    }
    for name in ["Conway's-Life", "game_of_life", "Life-History"] {
        assert_eq!(name.parse(), Ok(Rule::LIFE));
    }
}

#[test]
fn a_missing_rule_file_is_named_however_its_name_looks() {
    let message = |name| RuleFinder::new().find(name).unwrap_err().to_string();
    for name in [
        "my_rule_300",
        "big_sandpile_1",
        "bugs_g999",
        "Maple",
        "W110x",
    ] {
        assert!(
            message(name).starts_with("unknown rule"),
            "{}",
            message(name)
        );
        assert!(message(name).contains(&format!("{name}.rule")));
    }
    for (name, cause) in [("B3_S23_300", "256 states"), ("W31", "even")] {
        assert!(message(name).contains(cause) && message(name).contains(&format!("{name}.rule")));
    }
}

#[test]
fn a_family_that_is_not_run_is_named() {
    for (text, family) in [
        ("M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15", "Margolus"),
        ("MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15:T8", "Margolus"),
        ("2PCA4,0,4,8,3,1,10,6,7,2,9,5,11,12,13,14,15", "PCA"),
        ("3D4,5/5", "three dimensions"),
    ] {
        let message = RuleFinder::new().find(text).unwrap_err().to_string();
        assert!(message.contains(family), "{message}");
        assert!(text.parse::<Rule>().unwrap_err().is_unsupported());
    }
}

/// The cells are `bgolly`'s, from QuickLife and from Generations.
#[test]
fn a_hexagonal_map_has_gollys_two_orders_of_bits() {
    const MAP: &str = "MAPIiCCPP3m8cJrMPkOx90B5A";
    let two_states = "o2bo$2b4o$b2o4bo$b2obo3b2o$bo2bo5bo$ob3obo$2b2o2b2ob2o$2bob2o3b2o$4b2obo2b2o$4bo2bob3o$6bo4bo$9bobo!";
    let generations = "o2bo$2bo$2o$2bo2bo$b2o4bo$b3o2b2o$ob3ob2o$5b3o$b5o2bo$4bo2bo$2b2o2bo$4obo!";
    // Earlier releases read both in the second order, and saved this, which means what it did.
    let stored =
        "MAPIiIiAIgiM8wiIiIAiCIzzP/d7mb/Ecwi/93uZv8RzCJmuzMA/5kA7ma7MwD/mQDuzHfd3QAR7kTMd93dABHuRA";
    for (text, expected) in [
        (MAP, two_states),
        (&format!("{MAP}=="), two_states),
        (&format!("{MAP}/2"), generations),
        (stored, generations),
    ] {
        let start = pattern(
            text.parse().unwrap(),
            "obbobb$bbobob$boobob$boobob$boboob$oooobo!",
        );
        let later = at_origin(advanced(&start, 3));
        assert_eq!(
            later.cells(),
            pattern(Rule::LIFE, expected).cells(),
            "{text}"
        );
    }
}
