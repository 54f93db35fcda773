//! Reads a `.rule` file.

use std::{fs::File, io::Read, path::Path};

use crate::{
    format::{ReadError, ReadErrorKind, decode, error::ReadResult},
    rule::{
        Rule,
        file::{RuleFile, RuleFileError, RuleFileErrorKind},
    },
};

pub(crate) const MAX_BYTES: usize = 64 << 20;

/// Reads the text of a Golly rule file: its `@TABLE` or `@TREE`, and its `@COLORS`.
///
/// ```
/// let text = "@RULE Fuse\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:reflect\n1,2,1,2\n";
/// let rule = sparselife::format::read_rule(text.as_bytes())?;
/// assert_eq!((&*rule.to_string(), rule.states()), ("Fuse", 3));
/// # Ok::<(), sparselife::format::ReadError>(())
/// ```
///
/// # Errors
/// The stream fails, or its content is refused.
pub fn read_rule(mut from: impl Read) -> Result<Rule, ReadError> {
    let file = parse(&mut from)?;
    let missing = |what| ReadError::malformed(format!("not a whole rule file: it has no {what}"));
    let name = file.name.ok_or_else(|| missing("@RULE line"))?;
    let diagram = file.diagram.ok_or_else(|| missing("@TABLE or @TREE"))?;
    Ok(Rule::from_table(
        name,
        diagram,
        file.colours.unwrap_or_default(),
    ))
}

/// Reads a rule file, as [`read_rule`] does.
///
/// # Errors
/// The file cannot be read, or its content is refused.
pub fn load_rule(path: impl AsRef<Path>) -> Result<Rule, ReadError> {
    with_file(path.as_ref(), read_rule)
}

/// Whichever sections the file has.
pub(crate) fn load_sections(path: &Path) -> ReadResult<RuleFile> {
    with_file(path, |mut file| parse(&mut file))
}

fn with_file<T>(path: &Path, read: fn(File) -> ReadResult<T>) -> ReadResult<T> {
    let file = File::open(path).map_err(ReadError::from);
    file.and_then(read).map_err(|error| error.with_path(path))
}

fn parse(from: &mut dyn Read) -> ReadResult<RuleFile> {
    Ok(RuleFile::parse(&text(from)?, 1)?)
}

pub(crate) fn text(from: &mut dyn Read) -> ReadResult<String> {
    let mut bytes = Vec::new();
    if decode(from)?
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?
        > MAX_BYTES
    {
        let message = format!("the rule file passes the limit of {} MiB", MAX_BYTES >> 20);
        return Err(ReadError::new(ReadErrorKind::TooLarge, message));
    }
    // Old editors end a file with Ctrl-Z.
    Ok(String::from_utf8_lossy(&bytes).replace('\x1a', " "))
}

impl From<RuleFileError> for ReadError {
    fn from(RuleFileError { line, kind }: RuleFileError) -> Self {
        match kind {
            RuleFileErrorKind::Malformed(message) => Self::malformed(message).at(line),
            RuleFileErrorKind::OutOfMemory => {
                let limit = bytesize::ByteSize(crate::sys::memory::limit() as u64);
                let message = format!("compiling the table passes the memory limit of {limit}");
                Self::new(ReadErrorKind::OutOfMemory, message)
            }
            RuleFileErrorKind::TooLarge(message) => {
                Self::new(ReadErrorKind::TooLarge, message).at(line)
            }
        }
    }
}
