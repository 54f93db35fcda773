//! The patterns that have names: the classics, the common objects, and the files of collections.
//!
//! Each entry's [name](Entry::name) is a PATTERN, which [`resolve`](crate::resolve()) and every command take.
//!
//! ```
//! let entries = sparselife::library::entries();
//! let ship = entries.iter().find(|entry| entry.matches("eppstein weekender")).unwrap();
//! assert_eq!((ship.name(), ship.kind()), ("weekender", "spaceship"));
//! assert_eq!(ship.load()?.population(), 36u32.into());
//! # Ok::<(), sparselife::format::ReadError>(())
//! ```

mod built_in;
mod collections;

use std::path::{Path, PathBuf};

pub(crate) use self::{built_in::is_printed_name, collections::find_file};
use crate::{
    analysis::smallest_phase,
    format::{ReadError, ReadOptions},
    pattern::Pattern,
};

/// A pattern of the library. Its cells are not read until it is [loaded](Self::load).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    name: String,
    title: String,
    discoverer: Option<&'static str>,
    kind: String,
    description: String,
    source: Source,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Source {
    Rle(&'static str),
    Apgcode(&'static str),
    File(PathBuf),
}

/// Every entry: the built-in patterns, the files in the folders of `SPARSELIFE_PATH`, and then those of
/// an installed Golly. Folders are listed, but no file is opened.
pub fn entries() -> Vec<Entry> {
    let built_in = built_in::ENTRIES.iter().cloned();
    built_in.chain(collections::entries()).collect()
}

impl Entry {
    /// What to give as a PATTERN, such as `koks-galaxy`. For a file whose name is taken, it is the path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name as people write it, such as `Kok's galaxy`.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Who found a built-in pattern, if that is on record.
    pub fn discoverer(&self) -> Option<&str> {
        self.discoverer
    }

    /// A word such as `still life` or `gun`. For a file, it is the folder within its collection.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// A few words, such as `Oscillator, period 8`. For a file, it is the kind.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Its file, unless it is built in.
    pub fn path(&self) -> Option<&Path> {
        match &self.source {
            Source::File(path) => Some(path),
            _ => None,
        }
    }

    /// Whether each word of the query is part of its name, title, description or discoverer, in any case.
    pub fn matches(&self, query: &str) -> bool {
        let discoverer = self.discoverer.unwrap_or_default();
        let texts = [&*self.name, &self.title, &self.description, discoverer].map(folded);
        let is_found = |word: String| texts.iter().any(|text| text.contains(&word));
        query.split_whitespace().map(folded).all(is_found)
    }

    /// The pattern. A common object is in its smallest phase.
    ///
    /// # Errors
    /// For a file, as for [`ReadOptions::load`].
    pub fn load(&self) -> Result<Pattern, ReadError> {
        match &self.source {
            Source::Rle(text) => text.parse(),
            Source::File(path) => Ok(ReadOptions::new().load(path)?.pattern),
            Source::Apgcode(code) => {
                let pattern = smallest_phase(code).expect("each named code spells an object");
                let pattern = (pattern.with_name(&self.title)).with_comments([&self.description]);
                Ok(self
                    .discoverer
                    .into_iter()
                    .fold(pattern, Pattern::with_author))
            }
        }
    }
}

/// A name in lower case and without its punctuation, so that all its spellings are equal.
fn folded(name: &str) -> String {
    let name = name.to_lowercase().replace('×', "x");
    let mut folded = String::new();
    for word in name.replace(['\'', '’', '^'], "").split([' ', '-', '_']) {
        // The row of cells `1 0 1` is not the oscillator 101.
        if folded.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            folded.push('-');
        }
        folded += word;
    }
    folded
}
