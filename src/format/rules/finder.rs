//! Finds the rule that a pattern or a user names.

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::rule_file;
use crate::{
    base::quote::quoted,
    format::{ReadError, ReadErrorKind, error::ReadResult, load_rule, printable},
    rule::{
        Colours, Diagram, ParseRuleError, Rule, RuleText,
        file::{RuleFile, is_file_name},
    },
};

/// Turns a rule string or a name into a rule, with the help of rule files.
///
/// This is the one place that decides what a name means. The first of these wins:
///
/// 1. a table in the text given to [`embedded`](Self::embedded), whatever its name;
/// 2. the rule that the name spells, such as `B3_S23` or `LifeHistory`;
/// 3. `NAME.rule` in each [`folder`](Self::folder), then in an installed Golly; failing that
///    `NAME.table` in the same places, and then `NAME.tree`;
/// 4. the built-in rule of that name.
///
/// A name never leads out of those folders.
///
/// ```no_run
/// use sparselife::format::RuleFinder;
///
/// let finder = RuleFinder::new().folder("my-rules").keep_states(true);
/// assert_eq!(finder.find("Langtons-Loops:T200,200")?.states(), 8);
/// assert_eq!(finder.find("LifeHistory")?.states(), 7);
/// # Ok::<(), sparselife::format::ReadError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleFinder {
    embedded: Vec<Embedded>,
    folders: Vec<PathBuf>,
    ignores_golly: bool,
    keeps_states: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Embedded {
    text: Arc<str>,
    first_line: u64,
    /// The name in its zip, if it is a `.table` or a `.tree`.
    file: Option<PathBuf>,
}

/// What the search has met so far. A file with only colours lends them to a rule further on.
#[derive(Default)]
struct Found {
    table: Option<(String, Diagram)>,
    colours: Option<Colours>,
}

impl Found {
    fn add(&mut self, name: &str, file: RuleFile) {
        self.table = file.diagram.map(|diagram| (name.into(), diagram));
        self.colours = self.colours.take().or(file.colours);
    }

    /// Reads the files of this name in turn, until one has the table.
    fn search(&mut self, name: &str, extension: &str, folders: &[PathBuf]) -> ReadResult<()> {
        let mut files = files_named(format!("{name}.{extension}"), folders);
        while self.table.is_none() {
            let Some(path) = files.next() else { break };
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let file = rule_file::load_sections(&path)?;
            if file.diagram.is_none() && file.name.is_none() {
                let message = "not a rule file: it has no @RULE, @TABLE or @TREE";
                return Err(ReadError::malformed(message).with_path(&path));
            }
            self.add(&name, file);
        }
        Ok(())
    }
}

impl RuleFinder {
    /// Looks among the built-in rules and in an installed Golly, and reads History as the plain rule.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether History and Super rules keep their states and names.
    #[must_use]
    pub fn keep_states(mut self, keep: bool) -> Self {
        self.keeps_states = keep;
        self
    }

    /// Looks for `NAME.rule` in this folder, after those given before.
    #[must_use]
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Looks in the folder of this pattern file, before any other folder.
    #[must_use]
    pub fn beside(mut self, pattern: impl AsRef<Path>) -> Self {
        let folder = pattern
            .as_ref()
            .parent()
            .filter(|&folder| folder != Path::new(""));
        self.folders
            .insert(0, folder.unwrap_or(Path::new(".")).into());
        self
    }

    /// Whether to look in the rule folders of an installed Golly, as is the default.
    #[must_use]
    pub fn installed_golly(mut self, look: bool) -> Self {
        self.ignores_golly = !look;
        self
    }

    /// Looks first among the `@RULE` sections of this text, which starts at that line of its file.
    /// Only a section that is asked for is parsed.
    ///
    /// # Errors
    /// The stream fails, or is longer than a rule file may be.
    pub fn embedded(mut self, mut text: impl Read, first_line: u64) -> Result<Self, ReadError> {
        let text = rule_file::text(&mut text)?.into();
        self.embedded.push(Embedded {
            text,
            first_line,
            file: None,
        });
        Ok(self)
    }

    /// The same for a rule file of any kind that has this name in the pattern's zip.
    pub(in crate::format) fn zipped(self, text: &[u8], name: &str) -> ReadResult<Self> {
        let mut finder = self.embedded(text, 1)?;
        if let (Some(1..), Some(added)) = (rule_file::kind(name), finder.embedded.last_mut()) {
            added.file = Some(name.into());
        }
        Ok(finder)
    }

    /// The rule that this text spells or names, on the grid that follows any colon.
    ///
    /// # Errors
    /// [`ReadErrorKind::Rule`] if the text is invalid or the name is nowhere, and then the message
    /// lists the places. Any other kind is a fault of the rule file, with its path and line.
    pub fn find(&self, text: &str) -> Result<Rule, ReadError> {
        let text = RuleText::new(text, self.keeps_states);
        let name = text.body();
        if !is_file_name(name) {
            return Ok(text.parse()?);
        }
        let mut found = self.in_embedded(name)?;
        let known = RuleText::new(name, self.keeps_states).parse();
        if found.table.is_none() && known.is_ok() && !text.is_built_in() {
            return Ok(text.parse()?);
        }
        found.search(name, "rule", &self.folders)?;
        let near_colours = found.colours.clone();
        let is_near = self.search_further(name, &mut found)?;
        // Golly comes with files for some of the built-in rules, which run faster without them.
        let is_wanted = |table: &Rule| is_near || !known.iter().any(|rule| rule.acts_as(table));
        if let Some(table) = self.rule_of(found).filter(is_wanted) {
            return Ok(text.with_grid_on(table)?);
        }
        let error = match known {
            Ok(rule) => return Ok(text.with_grid_on(rule.coloured(near_colours))?),
            Err(error) => error,
        };
        if let Some(plain) = text.without_suffix().filter(|name| is_file_name(name))
            && let Some(table) = self.rule_of(self.anywhere(plain)?)
            && table.states() == 2
        {
            return Ok(text.with_suffix_on(table)?);
        }
        match error.is_unsupported() && !error.may_name_a_file() {
            true => Err(error.into()),
            false => Err(self.nowhere(name, &error)),
        }
    }

    /// As [`find`](Self::find), for what a user typed: that may also be the path of a rule file,
    /// with or without a grid after it. Text from a pattern file must not come here.
    ///
    /// # Errors
    /// As for [`find`](Self::find) and [`load_rule`].
    pub fn find_or_load(&self, text: &str) -> Result<Rule, ReadError> {
        let is_rule_file = |path: &str| rule_file::kind(path).is_some();
        match text.rsplit_once(':') {
            _ if is_rule_file(text) => load_rule(text),
            Some((path, grid)) if is_rule_file(path) => Ok(load_rule(path)?.with_grid(grid)?),
            _ => self.find(text).or_else(|error| {
                let is_file = fs::metadata(text).is_ok_and(|file| !file.is_dir());
                match error.kind() {
                    ReadErrorKind::Rule if is_file => load_rule(text),
                    _ => Err(error),
                }
            }),
        }
    }

    /// Whether the name finds a rule that acts as this one; `None` if it finds none.
    pub(super) fn leads_to(&self, name: &str, rule: &Rule) -> Option<bool> {
        // Compiling a large table again would slow every frame of a run.
        let text = RuleText::new(name, false);
        let folders = [&self.folders[..], &self.golly_folders()].concat();
        let mut files = files_named(format!("{name}.rule"), &folders).map(fs::File::open);
        if (text.is_built_in() || text.parse().is_err())
            && let Some(Ok(mut file)) = files.next()
            && rule_file::text(&mut file).is_ok_and(|text| rule.has_the_table_of(&text))
        {
            return Some(true);
        }
        match self.find(name) {
            Err(error) if error.kind() == ReadErrorKind::Rule => None,
            found => Some(found.is_ok_and(|found| found.acts_as(rule))),
        }
    }

    fn in_embedded(&self, name: &str) -> ReadResult<Found> {
        let mut found = Found::default();
        for Embedded {
            text,
            first_line,
            file,
        } in &self.embedded
        {
            let is_named = |path: &Path| {
                path.file_stem()
                    .is_some_and(|it| it.eq_ignore_ascii_case(name))
            };
            let file = match file {
                _ if found.table.is_some() => break,
                Some(path) if is_named(path) => Some(rule_file::sections(path, text)?),
                Some(_) => None,
                None => RuleFile::find(name, text, *first_line)?,
            };
            if let Some(mut file) = file {
                file.diagram = file.diagram.map(Diagram::embedded);
                found.add(&file.name.clone().unwrap_or_default(), file);
            }
        }
        Ok(found)
    }

    fn anywhere(&self, name: &str) -> ReadResult<Found> {
        let mut found = self.in_embedded(name)?;
        found.search(name, "rule", &self.folders)?;
        self.search_further(name, &mut found)?;
        Ok(found)
    }

    /// Goes on after the `.rule` files of our own folders. Says whether a table was found outside Golly's.
    fn search_further(&self, name: &str, found: &mut Found) -> ReadResult<bool> {
        let (mut is_near, gollys) = (true, self.golly_folders());
        let places = rule_file::EXTENSIONS.map(|it| [(it, true), (it, false)]);
        for &(extension, is_ours) in &places.as_flattened()[1..] {
            if found.table.is_none() {
                is_near = is_ours;
                found.search(
                    name,
                    extension,
                    if is_ours { &self.folders } else { &gollys },
                )?;
            }
        }
        Ok(is_near)
    }

    /// As in Golly, `Worm-1` without colours takes those of `Worm-shared`.
    fn rule_of(&self, found: Found) -> Option<Rule> {
        let (name, diagram) = found.table?;
        let colours = found.colours.or_else(|| {
            let (family, _) = name.rsplit_once('-')?;
            self.anywhere(&format!("{family}-shared")).ok()?.colours
        });
        Some(Rule::from_table(name, diagram, colours.unwrap_or_default()))
    }

    /// The user's own folder, then the one that comes with Golly.
    fn golly_folders(&self) -> Vec<PathBuf> {
        let (home, own, supplied): (_, _, &[&str]) = match env::consts::OS {
            _ if self.ignores_golly => return Vec::new(),
            "windows" => ("APPDATA", "Golly/Rules", &["C:/Program Files/Golly/Rules"]),
            "macos" => (
                "HOME",
                "Library/Application Support/Golly/Rules",
                &["/Applications/Golly/Rules"],
            ),
            _ => (
                "HOME",
                ".golly/Rules",
                &["/usr/local/share/golly/Rules", "/usr/share/golly/Rules"],
            ),
        };
        let own = env::var_os(home).map(|home| Path::new(&home).join(own));
        own.into_iter()
            .chain(supplied.iter().map(PathBuf::from))
            .collect()
    }

    fn nowhere(&self, name: &str, error: &ParseRuleError) -> ReadError {
        let shown = |folder: &PathBuf| printable(&folder.to_string_lossy()).into_owned();
        let mut places = Vec::new();
        places.extend(
            self.embedded
                .first()
                .map(|_| "the pattern's own file".into()),
        );
        places.extend(self.folders.iter().map(shown));
        places.extend(self.golly_folders().iter().map(shown));
        places.push("the built-in rules".into());
        let cause = match error.may_name_a_file() {
            true => format!(
                "unknown rule {}; write it like B36/S23, use a name such as HighLife, or supply its rule file",
                quoted(name)
            ),
            false => error.to_string(),
        };
        let places = places.join(", ");
        let message = format!("{cause}\n  Looked for {name}.rule, .table and .tree in: {places}.");
        ReadError::new(ReadErrorKind::Rule, message)
    }
}

/// Patterns from Windows and macOS may give the name in another letter case, so those files follow.
fn files_named(file_name: String, folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let exact: Vec<_> = folders.iter().map(|it| it.join(&file_name)).collect();
    let others = (folders.iter()).filter_map(move |folder| in_other_case(folder, &file_name));
    exact.into_iter().chain(others).filter(|it| it.is_file())
}

fn in_other_case(folder: &Path, file_name: &str) -> Option<PathBuf> {
    let names = fs::read_dir(folder)
        .ok()?
        .flatten()
        .map(|entry| entry.file_name());
    let others = names.filter(|name| name != file_name && name.eq_ignore_ascii_case(file_name));
    others.min().map(|name| folder.join(name))
}
