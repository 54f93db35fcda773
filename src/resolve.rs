//! What a user means by a PATTERN: a file, a name, an apgcode, a soup or a pattern's own text.

use std::{
    ffi::OsStr,
    hash::{BuildHasher, RandomState},
    io,
    path::Path,
};

use crate::{
    analysis,
    census::{self, SoupKind},
    format::{
        Format, Loaded, ReadError, ReadErrorKind, ReadOptions, Warning,
        paste::stream::{self, Entry},
    },
    library,
    pattern::Pattern,
    rule::Rule,
};

/// A pattern that [`resolve`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resolved {
    /// The pattern. Its cells may lie outside its grid: see [`Pattern::check_grid`].
    pub pattern: Pattern,
    /// The format that it was in, or `None` for a name, an apgcode or a soup.
    pub format: Option<Format>,
    /// What its reader should be told.
    pub warnings: Vec<Warning>,
    /// What the file holds and the pattern does not. It matters only to one who saves the pattern
    /// in the file's place.
    pub omissions: Vec<Warning>,
    /// For `random`, the source that gives the same soup again, such as `soup:3fa9c2d1`.
    pub soup: Option<String>,
}

impl From<Loaded> for Resolved {
    fn from(loaded: Loaded) -> Self {
        Self {
            pattern: loaded.pattern,
            format: Some(loaded.format),
            warnings: loaded.warnings,
            omissions: loaded.omissions,
            soup: None,
        }
    }
}

/// Finds the pattern that `source` stands for. The first of these that fits wins:
///
/// | Source | Example |
/// |---|---|
/// | A file | `gun.rle` |
/// | A soup | `soup:demo0`, `soup:demo0/D8_1` |
/// | A soup with a new seed, which [`Resolved::soup`] gives | `random`, `random/D8_1` |
/// | An apgcode, alone or as in a Catagolue link | `xq4_153`, `xq4_153/b3s23` |
/// | A [built-in](Pattern::builtin) name | `gosper-gun`, `Kok's galaxy` |
/// | The text of a file | `bo$2bo$3o!` |
/// | The name of a file in the [library](crate::library) | `breeder`, `breeder.lif` |
///
/// ```
/// use sparselife::{format::ReadOptions, resolve};
///
/// for glider in ["glider", "xq4_153/b3s23", "bo$2bo$3o!"] {
///     assert_eq!(resolve(glider, &ReadOptions::new())?.pattern.population(), 5u32.into());
/// }
/// # Ok::<(), sparselife::format::ReadError>(())
/// ```
///
/// # Errors
/// As for [`ReadOptions::load`]. A source that is none of these is a file that was not found.
pub fn resolve(source: impl AsRef<OsStr>, options: &ReadOptions) -> Result<Resolved, ReadError> {
    resolve_path(Path::new(&source), options)
}

/// Reads the patterns that follow one another in a stream, each as soon as its last line has come.
///
/// They may be in any text format, or be apgcodes, soups or built-in names, one to a line. A refused
/// pattern does not end the stream. The index in `options` is not used.
///
/// ```
/// use sparselife::{format::ReadOptions, resolve_all};
///
/// let stream = "3o!\nxs4_33\nx = 3, y = 3\nbo$2bo$3o!\n".as_bytes();
/// let patterns = resolve_all(stream, &ReadOptions::new()).collect::<Result<Vec<_>, _>>()?;
/// assert_eq!(patterns[1].pattern.name(), Some("block"));
/// assert_eq!(patterns.len(), 3);
/// # Ok::<(), sparselife::format::ReadError>(())
/// ```
pub fn resolve_all<'a, R: io::Read + 'a>(
    from: R,
    options: &ReadOptions,
) -> impl Iterator<Item = Result<Resolved, ReadError>> + use<'a, R> {
    let mut options = options.clone();
    options.index = None;
    stream::entries(from, options.clone(), is_name).map(move |entry| match entry? {
        Entry::Pattern(loaded) => Ok((*loaded).into()),
        Entry::Name(name) => match named(&name, &options)? {
            Some(pattern) => with_options(pattern, &options),
            None => Ok(options.read(name.as_bytes())?.into()),
        },
    })
}

/// Whether a line of a stream stands for a pattern. A name must be spelt just as it is listed or
/// reported, so that a heading such as `Glider` stays a heading. The line `101` is a row of cells.
fn is_name(line: &[u8]) -> bool {
    let line = str::from_utf8(line).unwrap_or_default();
    let is_apgcode = ["xs", "xp", "xq"].iter().any(|class| {
        let number = line.strip_prefix(class).and_then(|it| it.split_once('_'));
        number.is_some_and(|(number, _)| number.parse::<u64>().is_ok())
    });
    is_apgcode || line.starts_with("soup:") || line != "101" && library::is_printed_name(line)
}

fn resolve_path(path: &Path, options: &ReadOptions) -> Result<Resolved, ReadError> {
    if path.exists() && !path.is_dir() {
        return Ok(options.load(path)?.into());
    }
    let text = path.to_string_lossy();
    let soup = random_soup(text.trim());
    if let Some(pattern) = named(soup.as_deref().unwrap_or(text.trim()), options)? {
        let resolved = with_options(pattern, options).map_err(|error| error.with_path(path))?;
        return Ok(Resolved { soup, ..resolved });
    }
    if could_be_a_pattern(&text) {
        match options.read(text.as_bytes()) {
            Err(error) if error.kind() == ReadErrorKind::Unrecognised && !text.contains('\n') => {}
            outcome => return Ok(outcome?.into()),
        }
    }
    if !path.is_dir() && !text.contains(std::path::is_separator) {
        if let Some(file) = library::find_file(text.trim()) {
            return Ok(options.load(file)?.into());
        }
        let kind = ReadErrorKind::Io(io::ErrorKind::NotFound);
        return Err(ReadError::new(kind, "no such file or built-in pattern").with_path(path));
    }
    Ok(options.load(path)?.into())
}

/// `soup:SEED` with a new seed, for `random`; or `soup:SEED/KIND`, for `random/KIND`.
fn random_soup(name: &str) -> Option<String> {
    let (word, kind) = name.split_at_checked("random".len())?;
    // `random/gun.rle` is a file that was not found.
    let is_kind =
        kind.is_empty() || kind.starts_with('/') && !matches!(SoupKind::split(kind), Ok((_, None)));
    (word.eq_ignore_ascii_case("random") && is_kind)
        .then(|| format!("soup:{:012x}{kind}", RandomState::new().hash_one(()) >> 16))
}

/// A mistyped file name such as `o.o` must not be read as a row of cells.
fn could_be_a_pattern(text: &str) -> bool {
    text.contains(['!', '$', '=', '\n', '\r']) || text.starts_with(['[', '{'])
}

fn named(name: &str, options: &ReadOptions) -> Result<Option<Pattern>, ReadError> {
    if let Some(soup) = name.strip_prefix("soup:") {
        return match SoupKind::split(soup) {
            Ok((seed, None)) => Ok(Some(census::soup(seed))),
            Ok((seed, Some(kind))) => Ok(Some(
                kind.soup(seed, options.rule.as_ref().unwrap_or(&Rule::LIFE)),
            )),
            Err(error) => Err(ReadError::new(ReadErrorKind::Malformed, error)),
        };
    }
    let link = name
        .split_once("://")
        .and_then(|(_, link)| link.split_once("/object/"));
    let object = link.map_or(name, |(_, object)| object.trim_end_matches('/'));
    let (code, rule) = object.split_once('/').unzip();
    // With an extension or a further directory, it was meant as a file.
    let is_path = object.contains(['.', '\\']) || rule.is_some_and(|rule| rule.contains('/'));
    let (code, rule) = (code.unwrap_or(object), rule.map(str::parse::<Rule>));
    // What the planes of a code mean depends on the number of states.
    let known = rule.iter().flatten().chain(&options.rule).next();
    let planes = known.filter(|rule| rule.states() > 2);
    let planes = planes.and_then(|rule| analysis::read_under(code, rule));
    // A code starts at an even triangle, which a grid may not have at the origin.
    let last = options.rule.iter().chain(rule.iter().flatten()).next();
    let spelt = planes.map_or_else(|| analysis::from_apgcode(code), Ok);
    let spelt = match last.is_some_and(|rule| rule.points_up((0, 0).into())) {
        true => spelt.map(|pattern| pattern.shifted(1, 0)),
        false => spelt,
    };
    match (spelt, rule) {
        (Ok(pattern), None) => Ok(Some(pattern)),
        (Ok(pattern), Some(Ok(rule))) => Ok(Some(pattern.with_rule(rule))),
        (Ok(_), Some(Err(error))) if !is_path => Err(ReadError::from(error).with_path(name)),
        (Err(error), None | Some(Ok(_))) if error.has_apgcode_prefix() && !is_path => {
            Err(ReadError::new(ReadErrorKind::Malformed, error))
        }
        _ => Ok(Pattern::builtin(name)),
    }
}

fn with_options(pattern: Pattern, options: &ReadOptions) -> Result<Resolved, ReadError> {
    if let Some(index @ (0 | 2..)) = options.index {
        let message = format!("there is no pattern {index}: a name stands for only one");
        return Err(ReadError::new(ReadErrorKind::NoSuchPattern, message));
    }
    Ok(Resolved {
        pattern: match &options.rule {
            Some(rule) => pattern.with_rule(rule.clone()),
            None => pattern,
        },
        format: None,
        warnings: Vec::from_iter(options.rule.as_ref().and_then(|rule| rule.file_warning())),
        omissions: Vec::new(),
        soup: None,
    })
}
