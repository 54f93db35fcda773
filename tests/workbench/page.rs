//! The commands of `docs/workbench.md` print what it says they do.

use std::process::Command;

use crate::common::Ran;

const PAGE: &str = include_str!("../../docs/workbench.md");

#[test]
fn every_example_on_the_page_runs_as_shown() {
    let here = tempfile::tempdir().unwrap();
    let examples = PAGE.split("```console").skip(1);
    let examples = examples.map(|rest| rest.split_once("\n```").unwrap().0);
    let exchanges: Vec<_> = examples.flat_map(|it| it.split("\n$ ").skip(1)).collect();
    for exchange in &exchanges {
        // A command goes on in the lines that start with `>`.
        let mut lines = exchange.lines().peekable();
        let mut script = format!(
            r#"sparselife() {{ "$BINARY" "$@"; }}; {}"#,
            lines.next().unwrap()
        );
        while let Some(more) = lines.next_if(|line| line.starts_with("> ")) {
            script = format!("{script}\n{}", &more[2..]);
        }
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).current_dir(&here);
        shell.env("BINARY", env!("CARGO_BIN_EXE_sparselife"));
        let printed = Ran::from(shell.output().unwrap()).success();
        assert_eq!(
            printed.lines().collect::<Vec<_>>(),
            lines.collect::<Vec<_>>(),
            "{script}"
        );
    }
    assert!(exchanges.len() > 5 && here.path().join("eater.gif").exists());
}
