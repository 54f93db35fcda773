//! Reads a `.rule` file, or one of the older `.table` and `.tree` files.

use std::{fs::File, io::Read, path::Path};

use crate::{
    format::{ReadError, ReadErrorKind, Warning, decode, error::ReadResult},
    rule::{
        Family, Rule,
        file::{RuleFile, RuleFileError, RuleFileErrorKind, Slip, is_file_name},
    },
};

pub(crate) const MAX_BYTES: usize = 64 << 20;

/// The extensions of rule files, in the order in which they are looked for.
pub(crate) const EXTENSIONS: [&str; 3] = ["rule", "table", "tree"];

/// Where a file's extension is among [`EXTENSIONS`].
pub(crate) fn kind(path: impl AsRef<Path>) -> Option<usize> {
    let own = path.as_ref().extension()?;
    EXTENSIONS
        .iter()
        .position(|it| own.eq_ignore_ascii_case(it))
}

/// Whichever sections the text of that file has. A `.table` or a `.tree` holds the body of one, and
/// gives the rule its own name.
pub(crate) fn sections(path: &Path, text: &str) -> ReadResult<RuleFile> {
    let heading = match kind(path) {
        Some(1) => "@TABLE",
        Some(2) => "@TREE",
        _ => return Ok(RuleFile::parse(text, 1)?),
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    if !is_file_name(&name) {
        let message = "the file's name cannot be a rule's; use letters, digits, '-' and '_'";
        return Err(ReadError::malformed(message));
    }
    Ok(RuleFile {
        name: Some(name.into()),
        ..RuleFile::of_body(heading, text)?
    })
}

impl Rule {
    /// What the user should know of how the rule's file was read. A pattern that is read under the
    /// rule has it among its own warnings.
    pub fn file_warning(&self) -> Option<Warning> {
        let Family::Table(table) = self.family() else {
            return None;
        };
        let Slip {
            line,
            word,
            state,
            count,
        } = table.diagram.slip()?.clone();
        Some(Warning::LenientNumber {
            name: table.name.clone(),
            line,
            text: word,
            state,
            count,
        })
    }
}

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
    whole(RuleFile::parse(&text(&mut from)?, 1)?)
}

fn whole(file: RuleFile) -> ReadResult<Rule> {
    let missing = |what| ReadError::malformed(format!("not a whole rule file: it has no {what}"));
    let name = file.name.ok_or_else(|| missing("@RULE line"))?;
    let diagram = file.diagram.ok_or_else(|| missing("@TABLE or @TREE"))?;
    Ok(Rule::from_table(
        name,
        diagram,
        file.colours.unwrap_or_default(),
    ))
}

/// Reads a rule file, as [`read_rule`] does. `NAME.table` and `NAME.tree` hold the body of that one section.
///
/// # Errors
/// The file cannot be read, or its content is refused.
pub fn load_rule(path: impl AsRef<Path>) -> Result<Rule, ReadError> {
    let path = path.as_ref();
    whole(load_sections(path)?).map_err(|error| error.with_path(path))
}

pub(crate) fn load_sections(path: &Path) -> ReadResult<RuleFile> {
    let load = || sections(path, &text(&mut File::open(path)?)?);
    load().map_err(|error| error.with_path(path))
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
                let message = format!("the table passes the memory limit of {limit}");
                Self::new(ReadErrorKind::OutOfMemory, message)
            }
            RuleFileErrorKind::TooLarge(message) => {
                Self::new(ReadErrorKind::TooLarge, message).at(line)
            }
        }
    }
}
