//! The patterns that need no file: those of `patterns/`, and every object that a report calls by name.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::{Entry, Source, folded};
use crate::{
    analysis::objects::common_names::NAMED_OBJECTS, format::builtin::CLASSICS, pattern::Pattern,
};

/// An object that is also a classic is listed once, as the classic.
pub(super) static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries: Vec<_> = CLASSICS.iter().map(classic).collect();
    let titles: Vec<_> = entries.iter().map(|entry| folded(&entry.title)).collect();
    let objects = NAMED_OBJECTS.iter().map(object);
    entries.extend(objects.filter(|entry| !titles.contains(&folded(&entry.title))));
    entries
});

/// The entries by their folded names and titles.
static BY_NAME: LazyLock<HashMap<String, &Entry>> = LazyLock::new(|| {
    let keys = |entry: &'static Entry| [&entry.name, &entry.title].map(|it| (folded(it), entry));
    ENTRIES.iter().flat_map(keys).collect()
});

pub(crate) fn built_in(name: &str) -> Option<&'static Entry> {
    // What is tried as a name may be the text of a large file.
    const LONGEST_NAME: usize = 100;
    (name.len() <= LONGEST_NAME).then(|| BY_NAME.get(&folded(name)).copied())?
}

/// Whether this is exactly a built-in pattern's name, or what a report calls an object.
pub(crate) fn is_printed_name(name: &str) -> bool {
    let is_reported = || NAMED_OBJECTS.iter().any(|object| object.1 == name);
    built_in(name).is_some_and(|entry| entry.name == name || is_reported())
}

impl Pattern {
    /// A classic pattern or a [common object](crate::analysis::common_name), by its name. Case, spaces,
    /// hyphens, underscores and apostrophes do not matter.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// let gun = Pattern::builtin("gosper-gun").unwrap();
    /// assert_eq!((gun.author(), gun.population()), (Some("Bill Gosper"), 36u32.into()));
    /// assert_eq!(Pattern::builtin("Kok's galaxy"), Pattern::builtin("koks-galaxy"));
    /// ```
    pub fn builtin(name: &str) -> Option<Self> {
        built_in(name)?.load().ok()
    }
}

fn classic(&(name, rle): &(&str, &'static str)) -> Entry {
    let header = |mark| rle.lines().find_map(|line| line.strip_prefix(mark));
    let description = header("#C ").unwrap_or_default();
    // A description starts with the kind: `Glider gun, period 30`, `Still life that eats gliders`.
    let kind = description.split(',').flat_map(|it| it.split(" that"));
    let kind = kind.take(1).collect::<String>().to_lowercase();
    Entry {
        name: name.into(),
        title: header("#N ").unwrap_or(name).into(),
        discoverer: header("#O "),
        kind: kind.replace("glider gun", "gun"),
        description: description.into(),
        source: Source::Rle(rle),
    }
}

fn object(&(code, title, discoverer): &(&'static str, &str, &'static str)) -> Entry {
    let period = code[2..].split('_').next().unwrap_or_default();
    let (kind, description) = match &code[..2] {
        "xs" => ("still life", "Still life".into()),
        "xp" => ("oscillator", format!("Oscillator, period {period}")),
        _ => ("spaceship", format!("Spaceship, period {period}")),
    };
    // The name must be safe to type in a shell.
    let name = title.to_lowercase().replace('×', "x");
    Entry {
        name: name.replace(['\'', '^', '$'], "").replace([' ', '/'], "-"),
        title: title.into(),
        discoverer: Some(discoverer).filter(|it| !it.is_empty()),
        kind: kind.into(),
        description,
        source: Source::Apgcode(code),
    }
}
