//! Where a rule's name is looked for.

use std::{fs, path::Path};

use sparselife::{
    Rule,
    format::{ReadErrorKind, RuleFinder},
};
use tempfile::tempdir;

/// A rule that is known by its number of states.
fn text(name: &str, states: u16) -> String {
    format!("@RULE {name}\n@TABLE\nn_states:{states}\nneighborhood:Moore\nsymmetries:none\n")
}

fn write(folder: &Path, name: &str, text: &str) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(format!("{name}.rule")), text).unwrap();
}

fn finder() -> RuleFinder {
    RuleFinder::new().installed_golly(false)
}

#[test]
fn the_nearest_definition_wins() {
    let root = tempdir().unwrap();
    let [near, first, second] = ["near", "first", "second"].map(|name| root.path().join(name));
    for (folder, states) in [(&near, 11), (&first, 12), (&second, 13)] {
        write(folder, "WireWorld", &text("WireWorld", states));
    }
    let folders = finder().folder(first).folder(second);
    let beside = folders.clone().beside(near.join("clock.rle"));
    let two = text("Other", 9) + &text("WireWorld", 10);
    let embedded = beside.clone().embedded(two.as_bytes(), 5).unwrap();
    let states = |finder: RuleFinder| finder.find("WireWorld").unwrap().states();
    assert_eq!(
        [embedded, beside, folders, finder()].map(states),
        [10, 11, 12, 4]
    );
}

#[test]
fn a_found_rule_is_found_again_by_its_own_spelling() {
    let folder = tempdir().unwrap();
    write(folder.path(), "Still-2", &text("Still-2", 2));
    let finder = finder().folder(folder.path()).keep_states(true);
    for (written, states) in [
        ("still-2:t8", 2),
        ("Still-2History", 7),
        ("jvn29:P9", 29),
        ("HighLifeSuper", 26),
    ] {
        let rule = finder.find(written).unwrap();
        assert_eq!(rule.states(), states);
        assert_eq!(finder.find(&rule.to_string()).unwrap(), rule);
    }
    assert_eq!(
        finder.find("still-2:t8").unwrap().to_string(),
        "Still-2:T8,8"
    );
}

#[test]
fn no_file_changes_a_rule_string_or_history() {
    let folder = tempdir().unwrap();
    for name in ["B3_S23", "LifeHistory"] {
        write(folder.path(), name, &text(name, 5));
        assert_eq!(
            finder().folder(folder.path()).find(name).unwrap(),
            Rule::LIFE
        );
    }
}

#[test]
fn colours_may_come_from_another_file() {
    let folder = tempdir().unwrap();
    write(
        folder.path(),
        "WireWorld",
        "@RULE WireWorld\n@COLORS\n1 1 2 3",
    );
    write(
        folder.path(),
        "Ant-shared",
        "@RULE Ant-shared\n@COLORS\n1 1 2 3",
    );
    write(folder.path(), "Ant-7", &text("Ant-7", 3));
    for name in ["WireWorld", "Ant-7"] {
        let rule = finder().folder(folder.path()).find(name).unwrap();
        assert_eq!(rule.colour(1), Some([1, 2, 3]));
    }
}

#[test]
fn only_a_typed_rule_may_be_a_path() {
    let root = tempdir().unwrap();
    let inner = root.path().join("inner");
    write(root.path(), "Outer", &text("Outer", 3));
    write(&inner.join("below"), "Outer", &text("Outer", 3));
    let outer = root.path().join("Outer").display().to_string();
    let (finder, file) = (finder().folder(inner), format!("{outer}.rule"));
    for name in ["../Outer", "..\\Outer", "below/Outer", &outer, &file] {
        assert_eq!(finder.find(name).unwrap_err().kind(), ReadErrorKind::Rule);
    }
    let typed = |text: &str| finder.find_or_load(text).unwrap().to_string();
    assert_eq!(typed(&file), "Outer");
    assert_eq!(typed(&format!("{file}:T5")), "Outer:T5,5");
    assert_eq!(typed("23/3"), "B3/S23");
}

#[test]
fn an_error_names_the_places_or_the_faulty_line() {
    let folder = tempdir().unwrap();
    let bad = text("Bad", 3) + "0,1\n";
    write(folder.path(), "Bad", &bad);
    let finder = finder().folder(folder.path());
    let message = |finder: &RuleFinder, name| finder.find(name).unwrap_err().to_string();
    let places = format!(
        "Codd.rule, .table and .tree in: {}, the built-in rules.",
        folder.path().display()
    );
    assert!(message(&finder, "Codd").ends_with(&places));
    assert!(message(&finder, "Bad").contains("Bad.rule:6: "));
    assert!(message(&finder, "b39s23").contains("neighbour count 9"));
    let finder = finder.embedded(bad.as_bytes(), 101).unwrap();
    assert!(message(&finder, "Bad").starts_with("line 106: "));
}

#[test]
fn a_table_is_found_again_in_its_own_file_text() {
    let fuse = text("Fuse", 3) + "1,0,0,0,0,0,0,0,0,2 # burns\n@COLORS\n1 2 3 4 5 6\n2 9 9 9\n";
    let fuse = sparselife::format::read_rule(fuse.as_bytes()).unwrap();
    for rule in [
        fuse.with_grid("T9,7").unwrap(),
        "WireWorld".parse().unwrap(),
    ] {
        let text = rule.file_text().unwrap();
        let finder = finder().embedded(text.as_bytes(), 1).unwrap();
        assert_eq!(finder.find(&rule.to_string()).unwrap(), rule);
    }
    assert_eq!(Rule::LIFE.file_text(), None);
}

const TABLE: &str = "n_states:4\nneighborhood:Moore\nsymmetries:none\n";
const TREE: &str =
    "num_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n";

#[test]
fn a_rule_file_anywhere_comes_before_a_table_and_that_before_a_tree() {
    let [near, far] = [(); 2].map(|()| tempdir().unwrap());
    let finder = finder().folder(near.path()).folder(far.path());
    for (path, text, states) in [
        (near.path().join("Old.tree"), TREE, 2),
        (far.path().join("Old.table"), TABLE, 4),
        (far.path().join("Old.rule"), &text("Old", 5), 5),
    ] {
        fs::write(&path, text).unwrap();
        let rule = finder.find("Old").unwrap();
        assert_eq!((&*rule.to_string(), rule.states()), ("Old", states));
        assert_eq!(finder.find_or_load(path.to_str().unwrap()).unwrap(), rule);
    }
    fs::write(near.path().join("Bad.table"), format!("{TABLE}0,1\n")).unwrap();
    let message = finder.find("Bad").unwrap_err().to_string();
    assert!(message.contains("Bad.table:4: "), "{message}");
}

#[test]
fn a_zip_may_hold_a_table_or_a_tree() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("rules/Old.tree", TREE),
        ("rules/Old.table", TABLE),
        ("Other.table", "no table"),
        ("old.rle", "x = 1, y = 1, rule = Old\nC!"),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        std::io::Write::write_all(&mut zip, text.as_bytes()).unwrap();
    }
    let zip = zip.finish().unwrap().into_inner();
    let pattern = sparselife::format::read(&zip[..]).unwrap().pattern;
    assert_eq!(pattern.rule().states(), 4);
    assert!(pattern.to_string().contains(TABLE));
}
