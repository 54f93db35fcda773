//! Where a resulting pattern goes, and in which format.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::Context;
use sparselife::{
    BigUint, Bounds, Pattern,
    format::{self, AtomicFile, Format, Warning, WriteError},
};

use super::{
    exit::{self, Usage},
    values,
};

#[derive(Debug, clap::Args)]
#[command(mut_group("SavedArgs", |group| group.requires("output")))]
pub struct OutputArgs {
    /// Save the result: .rle, .cells, .lif, .mc, .mcl or .json, with .gz to compress; - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Save in this format, whatever the extension [default for -: rle]
    #[arg(long, requires = "output", ignore_case = true)]
    pub format: Option<FormatName>,

    #[command(flatten)]
    pub saved: SavedArgs,
}

// Which cells are saved, and what the file says of them.
#[derive(Clone, Debug, clap::Args)]
pub struct SavedArgs {
    /// Save only these cells. A pattern that is cut loses its name, author and comments
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region, allow_hyphen_values = true)]
    region: Option<Bounds>,

    /// Save it under this name; '' for none
    #[arg(long, allow_hyphen_values = true)]
    name: Option<String>,

    /// Credit it to this author; '' for none
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    author: Option<String>,

    /// Save this comment in place of its own; repeat for more lines, or '' for none
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Vec<String>,

    /// Save it with this generation number, such as 0; the cells stay as they are
    #[arg(long, value_name = "G", value_parser = values::count)]
    set_generation: Option<BigUint>,
}

impl SavedArgs {
    pub fn apply_to(&self, pattern: Pattern, quiet: bool) -> Pattern {
        let cut = cut(pattern, self.region.as_ref());
        let generation = self.set_generation.as_ref().unwrap_or(cut.generation());
        if !quiet && cut.rule().alternates() && generation.bit(0) != cut.generation().bit(0) {
            exit::warn(format_args!(
                "under {} odd and even generations differ, so the saved pattern has another future",
                cut.rule()
            ));
        }
        let [name, author] = [(&self.name, cut.name()), (&self.author, cut.author())]
            .map(|(given, own)| given.as_deref().or(own).filter(|text| !text.is_empty()));
        let comments = match &self.comment[..] {
            [] => cut.comments().to_vec(),
            given => given.join("\n").lines().map(String::from).collect(),
        };
        let bare = (cut.clone().without_notes()).with_generation(generation.clone());
        let named = name.into_iter().fold(bare, Pattern::with_name);
        (author.into_iter().fold(named, Pattern::with_author)).with_comments(comments)
    }
}

/// The cells in `region`, if there is one, with no notes that were about more.
pub fn cut(pattern: Pattern, region: Option<&Bounds>) -> Pattern {
    pattern.edited(|whole| region.into_iter().fold(whole, Pattern::cropped))
}

impl OutputArgs {
    /// The output, if one was asked for. Call it before the work, so that a bad one fails early.
    pub fn prepare(&self) -> anyhow::Result<Option<Output>> {
        let path = self.output.as_deref();
        path.map(|path| Output::new(path, self.format)).transpose()
    }
}

/// The formats that can be written.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum FormatName {
    Rle,
    #[value(alias = "plaintext")]
    Cells,
    Life105,
    #[value(alias = "lif")]
    Life106,
    #[value(alias = "macrocell")]
    Mc,
    #[value(alias = "mcl")]
    Mcell,
    Json,
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Rle => Self::Rle,
            FormatName::Cells => Self::Plaintext,
            FormatName::Life105 => Self::Life105,
            FormatName::Life106 => Self::Life106,
            FormatName::Mc => Self::Macrocell,
            FormatName::Mcell => Self::MCell,
            FormatName::Json => Self::Json,
        }
    }
}

/// A place that a pattern can be written to.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    format: Format,
}

impl Output {
    /// Settles the format, and checks that the file can be written.
    pub fn new(path: &Path, format: Option<FormatName>) -> anyhow::Result<Self> {
        let is_stream = is_stdout(path) || path.metadata().is_ok_and(|found| !found.is_file());
        if !is_stdout(path) {
            AtomicFile::check(path).with_context(|| cannot_write(path))?;
        }
        let format = format.map(Format::from).or(Format::from_path(path));
        let format = format.or(is_stream.then_some(Format::Rle)).ok_or_else(|| {
            Usage(format!(
                "cannot tell the format of {}\n  End its name in .rle, .cells, .lif, .mc, .mcl or .json, or give --format.",
                path.display()
            ))
        })?;
        let path = path.to_owned();
        Ok(Self { path, format })
    }

    /// Whether the pattern goes to standard output, so that nothing else should.
    pub fn is_stdout(&self) -> bool {
        is_stdout(&self.path)
    }

    /// Writes the pattern. What the format cannot hold is a warning, unless `quiet`.
    pub fn write(&self, pattern: &Pattern, quiet: bool) -> anyhow::Result<()> {
        let written = match self.is_stdout() {
            true => format::write(pattern, self.format, io::stdout().lock()),
            false => format::save_as(pattern, self.format, &self.path),
        };
        let warnings = written
            .map_err(|error| match error {
                WriteError::Io(error) => anyhow::Error::new(error),
                other => other.into(),
            })
            .with_context(|| format!("{} as {}", cannot_write(&self.path), self.format))?;
        for warning in warnings.iter().filter(|_| !quiet) {
            match warning {
                Warning::Markings => {
                    exit::warn(format_args!("{warning} (--keep-states keeps them)"))
                }
                _ => exit::warn(warning),
            }
        }
        Ok(())
    }
}

fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout"].map(Path::new).contains(&path)
}

fn cannot_write(path: &Path) -> String {
    match is_stdout(path) {
        true => "cannot write standard output".into(),
        false => format!("cannot write {}", path.display()),
    }
}

/// A report as one line of JSON, with nothing in it that a terminal would obey.
pub fn json(report: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(format::printable_json(&serde_json::to_string(report)?).into())
}
