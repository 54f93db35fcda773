//! Writes a pattern, and says what its format could not hold.

use std::{
    fmt,
    io::{BufWriter, Write},
    path::Path,
};

use super::{
    AtomicFile, Format, Warning, WriteError,
    codecs::{json, life, macrocell, mcell, metadata, plaintext, rle},
    input::{
        gzip::Gzip,
        limits::{self, CommentBytes, Limited, MAX_DIGITS},
    },
    is_gzip_name, losses,
    rules::naming::Naming,
};
use crate::{base::error::Result, pattern::Pattern};

/// Writes a pattern to a stream, which needs no buffering, and returns what was lost.
///
/// RLE, macrocell and JSON also hold a rule's table, if its name would find another rule or if the
/// table came within a pattern's file.
///
/// # Errors
/// The stream fails, the format is one that is only read, or the file would be too large to read back.
pub fn write(
    pattern: &Pattern,
    format: Format,
    mut to: impl Write,
) -> Result<Vec<Warning>, WriteError> {
    let naming = Naming::of(pattern.rule(), format, None);
    write_stream(pattern, format, &naming, &mut to)?;
    Ok(losses::warnings(pattern, format, naming))
}

/// Saves a pattern in the format of the file's extension, and returns what was lost.
///
/// The file is replaced whole or not at all (see [`AtomicFile`]), and gzipped if it ends in `.gz`.
///
/// ```no_run
/// # let pattern = sparselife::Pattern::new();
/// for loss in sparselife::format::save(&pattern, "result.mc.gz")? {
///     eprintln!("warning: {loss}");
/// }
/// # Ok::<(), sparselife::format::WriteError>(())
/// ```
///
/// # Errors
/// As for [`write()`], or the extension names no format.
pub fn save(pattern: &Pattern, path: impl AsRef<Path>) -> Result<Vec<Warning>, WriteError> {
    let format = Format::from_path(&path).ok_or(WriteError::UnknownExtension)?;
    save_as(pattern, format, path)
}

/// As [`save`], in this format whatever the extension.
///
/// # Errors
/// As for [`write()`].
pub fn save_as(
    pattern: &Pattern,
    format: Format,
    path: impl AsRef<Path>,
) -> Result<Vec<Warning>, WriteError> {
    let mut file = AtomicFile::create(&path)?;
    let naming = Naming::of(pattern.rule(), format, Some(path.as_ref()));
    if is_gzip_name(path.as_ref()) {
        let mut gzip = Gzip::new(&mut file);
        write_stream(pattern, format, &naming, &mut gzip)?;
        gzip.finish()?;
    } else {
        write_stream(pattern, format, &naming, &mut file)?;
    }
    file.commit()?;
    Ok(losses::warnings(pattern, format, naming))
}

fn write_stream(
    pattern: &Pattern,
    format: Format,
    naming: &Naming,
    to: &mut dyn Write,
) -> Result<(), WriteError> {
    check_metadata(pattern)?;
    let to = &mut BufWriter::with_capacity(1 << 16, Limited::new(to));
    match format {
        Format::Rle => rle::write(pattern, to),
        Format::Plaintext => plaintext::write(&living(pattern), to),
        Format::Life105 => life::write_105(&living(pattern), to),
        Format::Life106 => life::write_106(&living(pattern), to),
        Format::Macrocell => macrocell::write(pattern, to),
        Format::Json => json::write(pattern, naming, to),
        Format::MCell => mcell::write(pattern, to),
        Format::DbLife | Format::Matrix => Err(WriteError::ReadOnly(format)),
    }?;
    if format != Format::Json {
        to.write_all(naming.embedded().unwrap_or_default().as_bytes())?;
    }
    Ok(to.flush()?)
}

/// What a format without states shows: History's markings must not come to life.
fn living(pattern: &Pattern) -> Pattern {
    pattern.unmarked().with_rule(pattern.rule().clone())
}

fn check_metadata(pattern: &Pattern) -> Result<()> {
    let mut size = CommentBytes::default();
    metadata::note_lines(pattern).try_for_each(|(_, text)| size.add(&text))?;
    if pattern.generation().to_string().len() > MAX_DIGITS {
        return Err(limits::too_many_digits());
    }
    Ok(())
}

/// RLE, or macrocell for a pattern too large for RLE; either parses back to an equal pattern,
/// given its rule's file and that History's states are kept. A pattern that is past the limits of both shows as the reason why.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = |format| {
            let mut text = Vec::new();
            write_stream(
                self,
                format,
                &Naming::of(self.rule(), format, None),
                &mut text,
            )
            .map(|()| text)
        };
        match spelled(Format::Rle).or_else(|_| spelled(Format::Macrocell)) {
            Ok(text) => f.write_str(&String::from_utf8_lossy(&text)),
            Err(error) => error.fmt(f),
        }
    }
}
