//! The name, credit, comments and generation of what `convert`, `run -o` and `compose` write.

use serde_json::{Value, json};

use crate::common::{run, run_with_stdin};

const GLIDER: &str = "#N Glider\n#O Richard Guy\n#C Small.\n#CXRLE Gen=7\nx = 3, y = 3\nbo$2bo$3o!";

fn saved(command: &str, flags: &[&str]) -> Value {
    let arguments = [&command.split(' ').collect::<Vec<_>>(), flags].concat();
    let file = run_with_stdin(&arguments, GLIDER).success();
    let info = run_with_stdin(&["info", "-", "--json"], file).json();
    json!(["name", "author", "comments", "generation"].map(|field| &info[field]))
}

#[test]
fn only_a_cut_that_takes_cells_away_drops_the_notes() {
    for command in ["convert - -", "run - -n 0 -o -"] {
        let whole = json!(["Glider", "Richard Guy", ["Small."], 7]);
        assert_eq!(saved(command, &["--region", "0,0,3,3"]), whole);
        assert_eq!(
            saved(command, &["--region", "0,0,3,2"]),
            json!([null, null, [], 7])
        );
        assert_eq!(
            saved(command, &["--rule", "B3/S23:P3,3", "--clip"]),
            json!([null, null, [], 7])
        );
    }
}

#[test]
fn flags_set_or_clear_each_note_and_the_generation() {
    for command in ["convert - -", "run - -o -", "compose glider@0,0"] {
        let flags = [
            ["--name", ""],
            ["--author", "A. Searcher"],
            ["--comment", "one\nx = 1, y = 1"],
            ["--comment", "-o!"],
            ["--set-generation", "1e3"],
        ];
        let expected = json!([null, "A. Searcher", ["one", "x = 1, y = 1", "-o!"], 1000]);
        assert_eq!(saved(command, flags.as_flattened()), expected, "{command}");
    }
    let reset = saved("convert - -", &["--comment", "", "--set-generation", "0"]);
    assert_eq!(reset, json!(["Glider", "Richard Guy", [], 0]));
    assert!(
        run(&["run", "block", "--comment", "a"])
            .failure(2)
            .contains("--output")
    );
}
