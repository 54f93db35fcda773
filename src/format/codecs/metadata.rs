//! What a file says about its cells: rule, generation, name, author and comments.

use std::{borrow::Cow, io, io::Write, str::FromStr};

use num_bigint::BigUint;

use crate::{
    format::{
        Format, Loaded, ReadError, ReadOptions, Warning,
        error::ReadResult,
        input::{
            limits::{self, CommentBytes, MAX_DIGITS, Sink},
            text,
        },
        printable,
        rules::declared::FileRule,
    },
    pattern::{Pattern, States},
};

/// A pattern being read, less its cells.
#[derive(Debug, Default)]
pub(crate) struct Metadata {
    pub rule: FileRule,
    pub generation: BigUint,
    pub warnings: Vec<Warning>,
    pub omissions: Vec<Warning>,
    pub name: Option<String>,
    pub author: Option<String>,
    comments: Vec<String>,
    size: CommentBytes,
}

/// The kinds of free text in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    Name,
    Author,
    Comment,
}

impl Metadata {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            rule: FileRule::new(options),
            ..Self::default()
        }
    }

    pub fn set_rule(&mut self, text: &[u8], line: Option<u64>) -> ReadResult<()> {
        self.rule.name(&decoded(text), line)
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

    pub fn finish(self, format: Format, cells: impl Into<States>) -> ReadResult<Loaded> {
        let mut pattern = Pattern::new()
            .with_cells(cells)
            .with_generation(self.generation)
            .with_comments(self.comments);
        if let Some(name) = self.name {
            pattern = pattern.with_name(name);
        }
        if let Some(author) = self.author {
            pattern = pattern.with_author(author);
        }
        self.rule.apply(Loaded {
            pattern,
            format,
            warnings: self.warnings,
            omissions: self.omissions,
        })
    }
}

/// Text that is not UTF-8 is taken for Latin-1, as old files are.
fn decoded(text: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(text) {
        Ok(text) => text.into(),
        Err(_) => text.iter().copied().map(char::from).collect(),
    }
}

pub(crate) fn big_number<T: FromStr>(digits: &[u8], expected: &str) -> ReadResult<T> {
    if digits.len() > MAX_DIGITS {
        return Err(limits::too_many_digits().into());
    }
    text::number(digits).ok_or_else(|| ReadError::expected(expected, digits))
}

/// A pattern's name, author and comments.
pub(crate) fn notes(pattern: &Pattern) -> impl Iterator<Item = (Note, &str)> {
    let name = pattern.name().map(|name| (Note::Name, name));
    let author = pattern.author().map(|author| (Note::Author, author));
    let comments = pattern.comments().iter();
    name.into_iter()
        .chain(author)
        .chain(comments.map(|comment| (Note::Comment, &**comment)))
}

/// The same as lines of plain text. The later lines of a name or an author are comments.
pub(crate) fn note_lines(pattern: &Pattern) -> impl Iterator<Item = (Note, Cow<'_, str>)> {
    notes(pattern).flat_map(|(mut note, text)| {
        let lines = text.split("\r\n").flat_map(|text| text.split(['\r', '\n']));
        lines.map(move |line| (std::mem::replace(&mut note, Note::Comment), printable(line)))
    })
}

/// Writes the `#N`, `#O` and `#C` lines of RLE and macrocell.
pub(crate) fn write_hash_lines(pattern: &Pattern, to: &mut Sink<'_>) -> io::Result<()> {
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
pub(crate) fn looks_titled(comment: &str) -> bool {
    comment.starts_with("Name:") || comment.starts_with("Author:")
}
