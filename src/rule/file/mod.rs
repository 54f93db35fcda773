//! The text of a Golly rule file: `@RULE`, `@TABLE` or `@TREE`, and `@COLORS`.

mod compile;
mod list;
mod search;
mod state_set;
mod symmetry;
mod table;
#[cfg(test)]
mod tests;
mod tree;

pub(super) use search::Search;

use super::{Colours, Diagram, Family, Rule, notation::generations::MAX_STATES};
use crate::base::quote::{is_obeyed, quoted};

/// The sections that matter, each of which may be missing.
#[derive(Debug, Default)]
pub(crate) struct RuleFile {
    pub name: Option<String>,
    pub diagram: Option<Diagram>,
    pub colours: Option<Colours>,
}

/// The first word of a table that was read as the number that it starts with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Slip {
    pub line: u64,
    /// In quotation marks.
    pub word: String,
    pub state: u8,
    /// How many such words there are.
    pub count: u64,
}

/// Why a rule file is refused.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RuleFileError {
    pub line: u64,
    pub kind: RuleFileErrorKind,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum RuleFileErrorKind {
    Malformed(String),
    TooLarge(String),
    OutOfMemory,
}

impl RuleFileErrorKind {
    fn at(self, line: u64) -> RuleFileError {
        RuleFileError { line, kind: self }
    }
}

fn malformed<T>(message: impl Into<String>) -> Result<T, RuleFileErrorKind> {
    Err(RuleFileErrorKind::Malformed(message.into()))
}

/// A line's number, and its text without comment or margins.
type Line<'a> = (u64, &'a str);

fn lines(text: &str, first: u64) -> impl Iterator<Item = Line<'_>> + Clone {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let bare = lines.map(|line| line.split('#').next().unwrap_or(line).trim());
    (first..).zip(bare).filter(|(_, line)| !line.is_empty())
}

/// The name in a line such as `@RULE WireWorld`.
fn rule_name(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    let is_heading = words.next()?.eq_ignore_ascii_case("@RULE");
    is_heading.then(|| words.next().unwrap_or_default())
}

/// Whether a rule may have this name, which is then also safe as a file's name within a folder.
pub(crate) fn is_file_name(name: &str) -> bool {
    let is_barred = |c: char| is_obeyed(c) || c.is_whitespace() || "/\\:".contains(c);
    (1..=250).contains(&name.len()) && !name.starts_with('.') && !name.contains(is_barred)
}

impl Rule {
    /// The text of a rule file, if the rule's name alone may not give it back.
    ///
    /// It is for [`RuleFinder::embedded`](crate::format::RuleFinder::embedded). A built-in table's
    /// has only its colours.
    pub fn file_text(&self) -> Option<String> {
        let Family::Table(table) = self.family() else {
            return None;
        };
        let (name, section, colours) = (&table.name, table.diagram.section(), &table.colours);
        Some(format!("@RULE {name}\n{section}@COLORS\n{colours}"))
    }

    /// The same rule, as if its table had come in a pattern's file and had none of its own.
    #[cfg(feature = "cli")]
    pub(crate) fn embedded(mut self) -> Self {
        if let Family::Table(table) = &mut self.family {
            let table = std::sync::Arc::make_mut(table);
            table.diagram = table.diagram.clone().embedded();
        }
        self
    }

    /// Whether the first table or tree in a rule file's text is this rule's, line for line.
    pub(crate) fn has_the_table_of(&self, text: &str) -> bool {
        let is_start = |line: &str| {
            ["@TABLE", "@TREE"]
                .iter()
                .any(|it| line.eq_ignore_ascii_case(it))
        };
        let mut lines = (lines(text, 1).map(|(_, line)| line)).skip_while(|line| !is_start(line));
        let (Family::Table(table), Some(heading)) = (self.family(), lines.next()) else {
            return false;
        };
        let body = lines.take_while(|line| !line.starts_with('@'));
        [heading]
            .into_iter()
            .chain(body)
            .eq(table.diagram.section().lines())
    }
}

impl RuleFile {
    /// Reads the first rule in the text, whose lines are numbered from `first_line`.
    pub fn parse(text: &str, first_line: u64) -> Result<Self, RuleFileError> {
        Self::from_lines(lines(text, first_line))
    }

    /// Reads a file that holds only the body of the section with this `heading`.
    pub fn of_body(heading: &str, text: &str) -> Result<Self, RuleFileError> {
        Self::from_lines([(1, heading)].into_iter().chain(lines(text, 1)))
    }

    /// Reads the rule of this name, in any letter case, if the text has one.
    pub fn find(name: &str, text: &str, first_line: u64) -> Result<Option<Self>, RuleFileError> {
        let is_wanted = |line| rule_name(line).is_some_and(|own| own.eq_ignore_ascii_case(name));
        let lines = lines(text, first_line).skip_while(|&(_, line)| !is_wanted(line));
        let is_there = lines.clone().next().is_some();
        is_there.then(|| Self::from_lines(lines)).transpose()
    }

    fn from_lines<'a>(
        mut lines: impl Iterator<Item = Line<'a>> + Clone,
    ) -> Result<Self, RuleFileError> {
        let mut file = Self::default();
        while let Some((number, heading)) = lines.find(|(_, line)| line.starts_with('@')) {
            let is = |section: &str| heading.eq_ignore_ascii_case(section);
            let body = &mut lines.clone().take_while(|(_, line)| !line.starts_with('@'));
            let section = [heading]
                .into_iter()
                .chain(body.clone().map(|(_, line)| line));
            match rule_name(heading) {
                Some(_) if file.name.is_some() => break,
                Some(name) if is_file_name(name) => file.name = Some(name.into()),
                Some(name) => {
                    let message = format!(
                        "{} cannot be a rule's name; use letters, digits, '-' and '_'",
                        quoted(name)
                    );
                    return Err(RuleFileErrorKind::Malformed(message).at(number));
                }
                None if is("@TABLE") && file.diagram.is_none() => {
                    file.diagram = Some(table::parse(number, body)?.with_section(section));
                }
                None if is("@TREE") && file.diagram.is_none() => {
                    file.diagram = Some(tree::parse(number, body)?.with_section(section));
                }
                None if is("@COLORS") && file.colours.is_none() => {
                    file.colours = Some(Colours::parse(body.map(|(_, line)| line)));
                }
                None => {}
            }
        }
        Ok(file)
    }
}

/// The keyword, in lower case, and the value of a line such as `n_states:4` or `num_nodes=13`.
fn setting(line: &str) -> Option<(String, &str)> {
    let (keyword, value) = line.split_once([':', '='])?;
    Some((keyword.trim_end().to_ascii_lowercase(), value.trim_start()))
}

fn number_of_states(value: &str) -> Result<u16, RuleFileErrorKind> {
    match value.parse() {
        Ok(states @ 2..=MAX_STATES) => Ok(states),
        _ => malformed(format!(
            "a rule has 2 to {MAX_STATES} states, not {}",
            quoted(value)
        )),
    }
}

const FILLS_SPACE: &str = "state 0 among empty neighbours must stay 0";
