//! Checkpoints: ordinary pattern files that know which run they belong to.
//!
//! Two comments make the difference. One, before the cells, gives the version, the fingerprint of the
//! run's first generation and of any rule table, and the caller's note.
//! The other is the last line, and checks the rest with
//! a SHA-256: a macrocell file that is cut off would otherwise pass for a smaller pattern.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use super::{
    checksum::{ChecksumReader, ChecksumWriter},
    fingerprint::fingerprint,
};
use crate::{
    engine::Options,
    format::{
        self, AtomicFile, Format, ReadErrorKind, ReadOptions, RuleFinder, WriteError,
        input::gzip::{self, Expansion, Gzip},
        is_gzip_name,
    },
    pattern::{Cells, Pattern},
};

const VERSION: u32 = 1;
const HEADING: &str = "sparselife checkpoint ";

/// A long note goes on in further comments, since Golly cannot read a long line. Each piece is
/// between bars, which keep its spaces.
const NOTE_CONTINUES: &str = "sparselife note |";
const NOTE_CHARACTERS_A_LINE: usize = 1000;

/// A file that holds the latest generation of one run.
///
/// It is RLE if its name ends in `.rle`, and otherwise macrocell; `.gz` compresses either.
///
/// ```
/// use sparselife::{Pattern, Universe, run::Checkpoint};
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("acorn.mc");
/// let acorn = Pattern::builtin("acorn").unwrap();
/// let checkpoint = Checkpoint::new(path, &acorn);
/// for _ in 0..3 {
///     let latest = checkpoint.load()?.map_or(acorn.clone(), |saved| saved.pattern);
///     let mut universe = Universe::new(&latest)?;
///     universe.advance(100)?;
///     checkpoint.save(&universe.snapshot(), "")?;
/// }
/// assert_eq!(*checkpoint.load()?.unwrap().pattern.generation(), 300u32.into());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checkpoint {
    path: PathBuf,
    run: String,
    /// The fingerprint of the rule's transitions, if it is a table.
    table: Option<String>,
    /// The first generation, without its cells.
    label: Pattern,
    reading: ReadOptions,
}

/// What a [`Checkpoint`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The generation that was saved, with the name and comments of the first.
    pub pattern: Pattern,
    /// The note that was saved with it.
    pub note: String,
}

/// Why a checkpoint was refused. The file is left as it is.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckpointError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is cut off or altered, or never was a checkpoint.
    #[error("it is damaged, or is not a checkpoint")]
    Damaged,
    /// It is in a format of this version, which came after this library.
    #[error("it is a checkpoint of version {0}, which needs a newer sparselife")]
    NewerVersion(u32),
    /// It is of a run under another rule, which is given.
    #[error("it is the checkpoint of a run under another rule, {0}")]
    OtherRule(String),
    /// It is of a run that began with other cells, or at another place or generation.
    #[error("it is the checkpoint of a run of another pattern")]
    OtherPattern,
    /// Its cells do not fit in the memory allowed.
    #[error("it does not fit in the memory limit")]
    OutOfMemory,
    /// The rule has the same name, but its file gives other transitions than it did.
    #[error("the rule file of {0} has changed since it was written")]
    RuleChanged(String),
}

impl Checkpoint {
    /// The checkpoint at `path` of the run that begins with `start`. The file is not touched yet.
    pub fn new(path: impl Into<PathBuf>, start: &Pattern) -> Self {
        Self {
            path: path.into(),
            run: fingerprint(start),
            table: (start.rule().table_fingerprint()).map(|table| format!("{table:016x}")),
            reading: ReadOptions::new(),
            label: start.clone().with_cells(Cells::default()),
        }
    }

    /// Loads it within the threads and the memory of `options`.
    #[must_use]
    pub fn options(mut self, options: Options) -> Self {
        let reading = ReadOptions::new().threads(options.threads);
        self.reading = options
            .memory
            .into_iter()
            .fold(reading, ReadOptions::memory);
        self
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What was saved last, or `None` if there is no such file.
    ///
    /// # Errors
    /// The file cannot be read, is damaged, or belongs to another run.
    pub fn load(&self) -> Result<Option<Saved>, CheckpointError> {
        match fs::metadata(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Ok(found) if !found.is_file() => return Ok(None),
            _ => {}
        }
        let (pattern, is_intact) = self.read()?;
        // The last is this file's own; any others came with the pattern.
        let mut comments = pattern.comments().iter().enumerate().rev();
        let heading = comments.find_map(|(at, comment)| Some((at, Heading::parse(comment)?)));
        let (at, heading) = heading.ok_or(CheckpointError::Damaged)?;
        let rest_of_note = pattern.comments()[at..]
            .iter()
            .filter_map(|comment| comment.strip_prefix(NOTE_CONTINUES)?.strip_suffix('|'));
        match heading {
            Heading { version, .. } if version > VERSION => {
                Err(CheckpointError::NewerVersion(version))
            }
            _ if !is_intact => Err(CheckpointError::Damaged),
            _ if pattern.rule() != self.label.rule() => {
                Err(CheckpointError::OtherRule(pattern.rule().to_string()))
            }
            Heading { table, .. } if !self.has_table(table) => Err(self.rule_changed()),
            Heading { run, .. } if run != self.run => Err(CheckpointError::OtherPattern),
            Heading { note, .. } => Ok(Some(Saved {
                note: [note].into_iter().chain(rest_of_note).collect(),
                pattern: (pattern.with_comments(self.label.comments()))
                    .with_marks_left_in(self.label.marks_left_in()),
            })),
        }
    }

    /// The pattern, and whether its checksum is right.
    fn read(&self) -> Result<(Pattern, bool), CheckpointError> {
        let mut file = Source {
            file: File::open(&self.path)?,
            failure: None,
        };
        let read = self.decode(&mut file);
        file.failure.map_or(read, |error| Err(error.into()))
    }

    fn decode(&self, file: &mut Source) -> Result<(Pattern, bool), CheckpointError> {
        let text = gzip::decompressed(Box::new(file), Expansion::Any)?;
        let mut text = ChecksumReader::new(text);
        let mut reading = (self.reading.clone()).rules(RuleFinder::new().keep_states(true));
        reading.expected_rule = Some(self.label.rule().clone());
        let kind = match reading.read(&mut text) {
            Ok(loaded) => return Ok((loaded.pattern, text.verify())),
            Err(error) => error.kind(),
        };
        if kind == ReadErrorKind::OutOfMemory {
            return Err(CheckpointError::OutOfMemory);
        }
        let is_intact = io::copy(&mut text, &mut io::sink()).is_ok() && text.verify();
        Err(match kind {
            ReadErrorKind::Rule if is_intact => {
                CheckpointError::OtherRule("whose file is not at hand".into())
            }
            // The rule has lost some of its states.
            ReadErrorKind::Malformed if is_intact && self.table.is_some() => self.rule_changed(),
            _ => CheckpointError::Damaged,
        })
    }

    fn has_table(&self, stored: Option<&str>) -> bool {
        let number = stored.and_then(|digits| u64::from_str_radix(digits, 16).ok());
        stored == self.table.as_deref()
            || number.is_some_and(|number| self.label.rule().may_have_fingerprint(number))
    }

    fn rule_changed(&self) -> CheckpointError {
        CheckpointError::RuleChanged(self.label.rule().to_string())
    }

    /// Replaces the file with `pattern`, whole or not at all, and waits until it is on the disk.
    ///
    /// `note` is one line of the caller's own, such as how far a log had been written. A pattern that
    /// has outgrown RLE is saved as macrocell, whatever the file's name.
    ///
    /// # Errors
    /// The write fails, or the pattern is too large for macrocell. The file keeps what it had.
    pub fn save(&self, pattern: &Pattern, note: &str) -> Result<(), WriteError> {
        let note: Vec<_> = format::printable(note).chars().collect();
        let mut heading = format!("{HEADING}{VERSION} {}", self.run);
        heading.extend(self.table.iter().flat_map(|table| ["+", table]));
        let mut comments = pattern.comments().to_vec();
        if note.len() <= NOTE_CHARACTERS_A_LINE {
            comments.push(
                format!("{heading} {}", String::from_iter(note))
                    .trim_end()
                    .into(),
            );
        } else {
            comments.push(heading);
            let pieces = note.chunks(NOTE_CHARACTERS_A_LINE).map(String::from_iter);
            comments.extend(pieces.map(|piece| format!("{NOTE_CONTINUES}{piece}|")));
        }
        let pattern = pattern.clone().with_comments(comments);
        if Format::from_path(&self.path) == Some(Format::Rle) {
            match self.write(&pattern, Format::Rle) {
                Err(WriteError::Pattern(_)) => {}
                written => return written,
            }
        }
        self.write(&pattern, Format::Macrocell)
    }

    fn write(&self, pattern: &Pattern, format: Format) -> Result<(), WriteError> {
        let write_checked = |to: &mut dyn Write| -> Result<(), WriteError> {
            let mut text = ChecksumWriter::new(to);
            format::write(pattern, format, &mut text)?;
            Ok(text.finish()?)
        };
        let mut file = AtomicFile::create(&self.path)?;
        if is_gzip_name(&self.path) {
            let mut gzip = Gzip::new(&mut file);
            write_checked(&mut gzip)?;
            gzip.finish()?;
        } else {
            write_checked(&mut file)?;
        }
        Ok(file.commit()?)
    }
}

/// A file that remembers a failure to read it, which a decoder above it would take for damage.
struct Source {
    file: File,
    failure: Option<io::Error>,
}

impl Read for Source {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.file.read(into).map_err(|error| match error.kind() {
            io::ErrorKind::Interrupted => error,
            _ => self.failure.insert(error).kind().into(),
        })
    }
}

/// The comment `sparselife checkpoint VERSION RUN NOTE`, with `RUN+TABLE` under a rule table.
struct Heading<'a> {
    version: u32,
    run: &'a str,
    table: Option<&'a str>,
    note: &'a str,
}

impl<'a> Heading<'a> {
    fn parse(comment: &'a str) -> Option<Self> {
        let mut words = comment.strip_prefix(HEADING)?.splitn(3, ' ');
        let version = words.next()?.parse().ok()?;
        let mut fingerprints = words.next().unwrap_or_default().splitn(2, '+');
        Some(Self {
            version,
            run: fingerprints.next().unwrap_or_default(),
            table: fingerprints.next(),
            note: words.next().unwrap_or_default(),
        })
    }
}
