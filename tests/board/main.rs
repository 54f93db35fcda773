//! The bounded board: its in-place step, its agreement with the plane, and its command.

mod allocation;
#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod differential;
mod flat;
mod in_place;
mod parsing;

/// Boards and their next generations, worked out from the rules.
const CASES: [(&str, &str); 7] = [
    (
        "[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]",
        "[[0,0,0],[1,0,1],[0,1,1],[0,1,0]]",
    ),
    ("[[1,1],[1,0]]", "[[1,1],[1,1]]"),
    ("[[1,1],[1,1]]", "[[1,1],[1,1]]"),
    ("[[0]]", "[[0]]"),
    ("[[1]]", "[[0]]"),
    ("[[0,1,0],[0,1,0],[0,1,0]]", "[[0,0,0],[1,1,1],[0,0,0]]"),
    ("[[0,0],[0,0]]", "[[0,0],[0,0]]"),
];
