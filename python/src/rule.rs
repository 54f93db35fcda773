//! Rules, and where their files are looked for.

use std::path::PathBuf;

use pyo3::prelude::*;
use sparselife::format::RuleFinder;

use crate::{error::Result, task::detached};

#[pyclass(frozen, module = "sparselife._native")]
pub struct Rule(pub sparselife::Rule);

pub fn finder(folders: Vec<PathBuf>, keep_states: bool) -> RuleFinder {
    let finder = RuleFinder::new().keep_states(keep_states);
    folders.into_iter().fold(finder, RuleFinder::folder)
}

/// The rule that was given, or else Conway's.
pub fn or_life(rule: Option<&Rule>) -> sparselife::Rule {
    rule.map(|rule| rule.0.clone()).unwrap_or_default()
}

#[pymethods]
impl Rule {
    #[staticmethod]
    fn find(py: Python<'_>, text: &str, folders: Vec<PathBuf>, keep_states: bool) -> Result<Self> {
        detached(py, || {
            Ok(Self(finder(folders, keep_states).find_or_load(text)?))
        })
    }

    /// The rule whose spelling and `file_text` these were.
    #[staticmethod]
    fn restore(py: Python<'_>, text: &str, file_text: Option<&str>) -> Result<Self> {
        let finder = RuleFinder::new().keep_states(true).installed_golly(false);
        let file_text = file_text.unwrap_or_default().as_bytes();
        detached(py, || Ok(Self(finder.embedded(file_text, 1)?.find(text)?)))
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn file_text(&self) -> Option<String> {
        self.0.file_text()
    }

    fn states(&self) -> u16 {
        self.0.states()
    }

    fn range(&self) -> u32 {
        self.0.range()
    }
}
