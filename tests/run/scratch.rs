//! A directory of its own for each test to run the binary in.

use std::{fs, path::PathBuf, process::Command};

use serde_json::Value;
use sparselife::{Pattern, format};

use crate::common::Ran;

pub const ENGINES: [&str; 4] = ["set", "tiles", "hash", "auto"];

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `sparselife run` with these words, after the shell command `setup` if there is one.
    pub fn command(&self, setup: Option<&str>, words: &str) -> Command {
        let binary = env!("CARGO_BIN_EXE_sparselife");
        let mut command = Command::new(setup.map_or(binary, |_| "sh"));
        if let Some(setup) = setup {
            command.args(["-c", &format!(r#"{setup}; exec "$0" "$@""#), binary]);
        }
        command.arg("run").args(words.split_whitespace());
        command.current_dir(&self.0).env("TMPDIR", self.0.path());
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        self.command(None, words).output().unwrap().into()
    }

    /// The report of a run that succeeded.
    #[track_caller]
    pub fn report(&self, words: &str) -> Value {
        self.run(&format!("{words} --json")).json()
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    pub fn pattern(&self, name: &str) -> Pattern {
        format::load(self.path(name)).unwrap().pattern
    }

    /// The names in one of its directories, sorted.
    pub fn names(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(directory)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}
