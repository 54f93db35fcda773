//! What a file says about its cells: rule, generation, name, author and comments.

use std::{borrow::Cow, io, io::Write, str::FromStr};

use num_bigint::BigUint;

use super::{
    Format, Loaded, ReadError, ReadOptions, Warning,
    error::ReadResult,
    limits::Sink,
    limits::{self, CommentBytes, MAX_DIGITS},
    printable, text,
};
use crate::{
    pattern::{Cells, Pattern},
    rule::Rule,
};

/// A pattern being read, less its cells.
#[derive(Debug, Default)]
pub(super) struct Metadata {
    pub rule: Rule,
    pub generation: BigUint,
    pub warnings: Vec<Warning>,
    pub omissions: Vec<Warning>,
    /// Whether the caller will replace the rule, so that an unknown one does no harm.
    is_rule_replaced: bool,
    pub name: Option<String>,
    pub author: Option<String>,
    comments: Vec<String>,
    size: CommentBytes,
}

/// The kinds of free text in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Note {
    Name,
    Author,
    Comment,
}

impl Metadata {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            is_rule_replaced: options.rule.is_some(),
            ..Self::default()
        }
    }

    pub fn set_rule(&mut self, text: &[u8]) -> ReadResult<()> {
        match decoded(text).parse() {
            Ok(rule) => self.rule = rule,
            Err(error) if self.is_rule_replaced && !error.is_unsupported() => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    pub fn set_generation(&mut self, digits: &[u8]) -> ReadResult<()> {
        self.generation = big_number(digits.trim_ascii(), "a generation number")?;
        Ok(())
    }

    /// Takes what follows a line's marker. A second name or author is a comment.
    pub fn add(&mut self, note: Note, text: &[u8]) -> ReadResult<()> {
        let text = decoded(text.strip_prefix(b" ").unwrap_or(text));
        self.size.add(&text)?;
        match note {
            Note::Name if self.name.is_none() => self.name = Some(text.trim().into()),
            Note::Author if self.author.is_none() => self.author = Some(text.trim().into()),
            _ => self.comments.push(text.into_owned()),
        }
        Ok(())
    }

    /// Takes a `#` line that means nothing more to its format.
    pub fn add_hash_line(&mut self, line: &[u8]) -> ReadResult<()> {
        match line {
            [_, b'N', text @ ..] => self.add(Note::Name, text),
            [_, b'O', text @ ..] => self.add(Note::Author, text),
            [_, b'C' | b'c' | b'D', text @ ..] => self.add(Note::Comment, text),
            _ => self.add(Note::Comment, &line[1..]),
        }
    }

    /// Takes a comment of a format that has no marker for names and authors.
    pub fn add_titled(&mut self, text: &[u8], indent: &[u8]) -> ReadResult<()> {
        let after = |title: &[u8]| text.strip_prefix(indent)?.strip_prefix(title);
        match (after(b"Name:"), after(b"Author:")) {
            (Some(name), _) if self.name.is_none() => self.add(Note::Name, name),
            (_, Some(author)) if self.author.is_none() => self.add(Note::Author, author),
            _ => self.add(Note::Comment, text),
        }
    }

    pub fn finish(self, format: Format, cells: impl Into<Cells>) -> Loaded {
        let mut pattern = Pattern::new()
            .with_cells(cells)
            .with_rule(self.rule)
            .with_generation(self.generation)
            .with_comments(self.comments);
        if let Some(name) = self.name {
            pattern = pattern.with_name(name);
        }
        if let Some(author) = self.author {
            pattern = pattern.with_author(author);
        }
        Loaded {
            pattern,
            format,
            warnings: self.warnings,
            omissions: self.omissions,
        }
    }
}

/// Text that is not UTF-8 is taken for Latin-1, as old files are.
fn decoded(text: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(text) {
        Ok(text) => text.into(),
        Err(_) => text.iter().copied().map(char::from).collect(),
    }
}

pub(super) fn big_number<T: FromStr>(digits: &[u8], expected: &str) -> ReadResult<T> {
    if digits.len() > MAX_DIGITS {
        return Err(limits::too_many_digits().into());
    }
    text::number(digits).ok_or_else(|| ReadError::expected(expected, digits))
}

/// A pattern's name, author and comments.
pub(super) fn notes(pattern: &Pattern) -> impl Iterator<Item = (Note, &str)> {
    let name = pattern.name().map(|name| (Note::Name, name));
    let author = pattern.author().map(|author| (Note::Author, author));
    let comments = pattern.comments().iter();
    name.into_iter()
        .chain(author)
        .chain(comments.map(|comment| (Note::Comment, &**comment)))
}

/// The same as lines of plain text. The later lines of a name or an author are comments.
pub(super) fn note_lines(pattern: &Pattern) -> impl Iterator<Item = (Note, Cow<'_, str>)> {
    notes(pattern).flat_map(|(mut note, text)| {
        let lines = text.split("\r\n").flat_map(|text| text.split(['\r', '\n']));
        lines.map(move |line| (std::mem::replace(&mut note, Note::Comment), printable(line)))
    })
}

/// Writes the `#N`, `#O` and `#C` lines of RLE and macrocell.
pub(super) fn write_hash_lines(pattern: &Pattern, to: &mut Sink<'_>) -> io::Result<()> {
    for (note, text) in note_lines(pattern) {
        let marker = match note {
            Note::Name => "#N",
            Note::Author => "#O",
            Note::Comment => "#C",
        };
        let space = if text.is_empty() { "" } else { " " };
        writeln!(to, "{marker}{space}{text}")?;
    }
    Ok(())
}

/// Whether [`Metadata::add_titled`] could take this comment for a name or an author.
pub(super) fn looks_titled(comment: &str) -> bool {
    comment.starts_with("Name:") || comment.starts_with("Author:")
}
