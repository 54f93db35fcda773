//! Checkpoints: ordinary pattern files that know which run they belong to.
//!
//! Two comments make the difference. One, before the cells, gives the version, the fingerprint of the
//! run's first generation and the caller's note. The other is the last line, and checks the rest with
//! a SHA-256: a macrocell file that is cut off would otherwise pass for a smaller pattern.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};

use super::{
    checksum::{ChecksumReader, ChecksumWriter},
    fingerprint::fingerprint,
};
use crate::{
    format::{self, AtomicFile, Format, WriteError, is_gzip_name},
    pattern::{Cells, Pattern},
};

const VERSION: u32 = 1;
const HEADING: &str = "sparselife checkpoint ";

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
    /// The first generation, without its cells.
    label: Pattern,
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
}

impl Checkpoint {
    /// The checkpoint at `path` of the run that begins with `start`. The file is not touched yet.
    pub fn new(path: impl Into<PathBuf>, start: &Pattern) -> Self {
        Self {
            path: path.into(),
            run: fingerprint(start),
            label: start.clone().with_cells(Cells::default()),
        }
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
        let mut comments = pattern.comments().iter().rev();
        let heading = comments.find_map(|comment| Heading::parse(comment));
        match heading.ok_or(CheckpointError::Damaged)? {
            Heading { version, .. } if version > VERSION => {
                Err(CheckpointError::NewerVersion(version))
            }
            _ if !is_intact => Err(CheckpointError::Damaged),
            _ if pattern.rule() != self.label.rule() => {
                Err(CheckpointError::OtherRule(pattern.rule().to_string()))
            }
            Heading { run, .. } if run != self.run => Err(CheckpointError::OtherPattern),
            Heading { note, .. } => Ok(Some(Saved {
                note: note.into(),
                pattern: pattern.with_comments(self.label.comments()),
            })),
        }
    }

    /// The pattern, and whether its checksum is right.
    fn read(&self) -> Result<(Pattern, bool), CheckpointError> {
        let mut file = io::BufReader::new(File::open(&self.path)?);
        let text: Box<dyn Read> = match io::BufRead::fill_buf(&mut file)? {
            [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
            _ => Box::new(file),
        };
        let mut text = ChecksumReader::new(text);
        let loaded = format::read(&mut text).map_err(|_| CheckpointError::Damaged)?;
        Ok((loaded.pattern, text.verify()))
    }

    /// Replaces the file with `pattern`, whole or not at all, and waits until it is on the disk.
    ///
    /// `note` is one line of the caller's own, such as how far a log had been written. A pattern that
    /// has outgrown RLE is saved as macrocell, whatever the file's name.
    ///
    /// # Errors
    /// The write fails, or the pattern is too large for macrocell. The file keeps what it had.
    pub fn save(&self, pattern: &Pattern, note: &str) -> Result<(), WriteError> {
        let note = format::printable(note);
        let heading = format!("{HEADING}{VERSION} {} {note}", self.run);
        let comments = pattern.comments().iter().map(String::as_str);
        let pattern = (pattern.clone()).with_comments(comments.chain([heading.trim_end()]));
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
            let mut gzip = GzEncoder::new(&mut file, Compression::fast());
            write_checked(&mut gzip)?;
            gzip.finish()?;
        } else {
            write_checked(&mut file)?;
        }
        Ok(file.commit()?)
    }
}

/// The comment `sparselife checkpoint VERSION RUN NOTE`.
struct Heading<'a> {
    version: u32,
    run: &'a str,
    note: &'a str,
}

impl<'a> Heading<'a> {
    fn parse(comment: &'a str) -> Option<Self> {
        let mut words = comment.strip_prefix(HEADING)?.splitn(3, ' ');
        Some(Self {
            version: words.next()?.parse().ok()?,
            run: words.next().unwrap_or_default(),
            note: words.next().unwrap_or_default(),
        })
    }
}
