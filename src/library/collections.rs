//! The pattern files in the folders of `SPARSELIFE_PATH`, and in an installed Golly.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use hashbrown::HashSet;

use super::{Entry, Source, built_in::built_in, folded};

const GOLLY_FOLDERS: [&str; 4] = [
    "/usr/local/share/golly/Patterns",
    "/usr/share/golly/Patterns",
    "/Applications/Golly/Patterns",
    "C:/Program Files/Golly/Patterns",
];
/// Each may also be followed by `.gz`.
const EXTENSIONS: [&str; 9] = [
    "rle", "mc", "cells", "lif", "life", "l", "mcl", "json", "zip",
];
/// How many folders down a collection is followed. It also ends any cycle of links.
const DEEPEST: usize = 4;

struct File {
    path: PathBuf,
    /// Its name without the extensions, and with them.
    names: [String; 2],
    /// Its folder within the collection.
    folder: String,
}

pub(super) fn entries() -> impl Iterator<Item = Entry> {
    let mut taken = HashSet::new();
    files().into_iter().map(move |file| {
        let is_new = file.names.clone().map(|name| taken.insert(name));
        let mut names = file.names.iter().zip(is_new);
        let name = names.find(|&(name, is_new)| is_new && !is_reserved(name));
        Entry {
            name: name.map_or_else(|| file.path.display().to_string(), |it| it.0.clone()),
            title: file.names[0].clone(),
            discoverer: None,
            kind: file.folder.clone(),
            description: file.folder,
            source: Source::File(file.path),
        }
    })
}

/// Whether the name means something else as a PATTERN.
fn is_reserved(name: &str) -> bool {
    built_in(name).is_some() || name.eq_ignore_ascii_case("random")
}

/// The first file of exactly this name, with or without its extensions, or else of another spelling of it.
pub(crate) fn find_file(name: &str) -> Option<PathBuf> {
    let files = files();
    let find = |spell: fn(&str) -> String| {
        let wanted = spell(name);
        (files.iter()).find(|file| file.names.iter().any(|name| spell(name) == wanted))
    };
    Some(find(str::to_owned).or_else(|| find(folded))?.path.clone())
}

fn files() -> Vec<File> {
    let own = env::var_os("SPARSELIFE_PATH").unwrap_or_default();
    let mut files = Vec::new();
    for root in env::split_paths(&own).chain(GOLLY_FOLDERS.map(PathBuf::from)) {
        add_files(&root, &mut Vec::new(), &mut files);
    }
    files
}

/// Adds a folder's files in order, and then those of its folders. `within` names the folders that lead
/// to it from the top of its collection. What is hidden or cannot be listed is left out.
fn add_files(folder: &Path, within: &mut Vec<String>, files: &mut Vec<File>) {
    let listing = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut listing: Vec<_> = listing
        .filter_map(|item| Some((item.path().is_dir(), item.file_name().into_string().ok()?)))
        .filter(|(_, name)| !name.starts_with('.'))
        .collect();
    listing.sort_unstable();
    let label = match within.is_empty() {
        true => folder.file_name().unwrap_or_default().display().to_string(),
        false => within.join("/"),
    };
    for (is_folder, name) in listing {
        let path = folder.join(&name);
        if is_folder && within.len() < DEEPEST {
            within.push(name);
            add_files(&path, within, files);
            within.pop();
        } else if let Some(stem) = stem(&name).filter(|_| !is_folder) {
            let (names, folder) = ([stem.into(), name], label.clone());
            files.push(File {
                path,
                names,
                folder,
            });
        }
    }
}

/// A pattern file's name without its extensions; `None` for any other file.
fn stem(name: &str) -> Option<&str> {
    match name.rsplit_once('.')? {
        (rest, extension) if extension.eq_ignore_ascii_case("gz") => stem(rest),
        (stem, extension) => EXTENSIONS
            .contains(&&*extension.to_ascii_lowercase())
            .then_some(stem),
    }
}
