//! The README's commands print what it says they do. Its Rust runs as doctests.

use std::{fs, path::Path, process::Command};

use crate::{common::Ran, scratch::Scratch};

const README: &str = include_str!("../../README.md");

/// Runs a line of the README in a shell, with `sparselife` standing for the binary under test.
fn shell(line: &str, here: &Scratch) -> String {
    let script = format!(r#"sparselife() {{ "$BINARY" "$@"; }}; {line}"#);
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script])
        .current_dir(here.path(""))
        .env("BINARY", env!("CARGO_BIN_EXE_sparselife"));
    Ran::from(shell.output().unwrap()).success()
}

#[test]
fn the_session_prints_what_is_shown_and_makes_the_picture() {
    let (_, session) = README.split_once("```console").unwrap();
    let (session, _) = session.split_once("\n```").unwrap();
    let here = Scratch::new();
    for exchange in session.split("\n$ ").skip(1) {
        let mut shown = exchange.lines();
        let printed = shell(shown.next().unwrap(), &here);
        assert_eq!(
            printed.lines().count(),
            shown.clone().count(),
            "{exchange}\n{printed}"
        );
        for (printed, shown) in printed.lines().zip(shown) {
            match shown.strip_suffix('…') {
                Some(start) => assert!(printed.starts_with(start), "{printed}"),
                None => assert_eq!(printed, shown),
            }
        }
    }
    let shown = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/gosper-gun.gif");
    assert!(fs::read(here.path("gosper-gun.gif")).unwrap() == fs::read(shown).unwrap());
}

#[test]
fn the_first_command_prints_what_its_comment_promises() {
    let line = README
        .lines()
        .find_map(|line| line.strip_prefix("cargo run --release -- "));
    let (words, promise) = line.unwrap().split_once("# ").unwrap();
    let printed = shell(&format!("sparselife {words}"), &Scratch::new());
    assert!(printed.lines().any(|line| line == promise), "{printed}");
}

#[test]
fn every_link_between_the_pages_leads_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs
        .chain(["README.md", "CONTRIBUTING.md", "benches/README.md"].map(|page| root.join(page)));
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        for link in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(
                target.starts_with("https:") || page.parent().unwrap().join(target).exists(),
                "{page:?} links to {target}"
            );
        }
    }
}
