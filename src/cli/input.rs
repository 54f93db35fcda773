//! PATTERN, and the flags that say how to read it.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};
use sparselife::{
    BigInt, Pattern, Resolved,
    format::{self, Format, ReadError, ReadErrorKind, ReadOptions, RuleFinder, Warning},
    library::{self, Entry},
    resolve, resolve_all,
};

use super::{
    engine_args::{EngineArgs, MemoryArgs},
    exit::{self, Usage},
};

/// One pattern, with its flags.
#[derive(Clone, Debug, clap::Args)]
pub struct InputArgs {
    /// A file, - for standard input, a name (see `sparselife patterns`), an apgcode, soup:SEED[/SYMMETRY], random or RLE itself
    pub pattern: PathBuf,

    #[command(flatten)]
    pub flags: InputFlags,
}

impl InputArgs {
    /// Reads the pattern, to work on it. Warnings go to standard error, unless `quiet`.
    ///
    /// A name stands for its cells alone, so that results do not carry its catalogue entry.
    pub fn load(&self, resources: Resources, quiet: bool) -> anyhow::Result<Pattern> {
        let Input {
            pattern, format, ..
        } = self.load_described(resources, quiet)?;
        Ok(match format {
            Some(_) => pattern,
            None => pattern.without_notes(),
        })
    }

    /// The same, for a result that goes to `output`.
    pub fn saved_to(&self, output: &Path) -> Self {
        let mut args = self.clone();
        args.flags.common.is_overwritten |= is_same_place(&self.pattern, output);
        args
    }

    /// Reads the pattern, with all that is known about it.
    pub fn load_described(&self, resources: Resources, quiet: bool) -> anyhow::Result<Input> {
        self.flags.load(&self.pattern, resources, quiet)
    }
}

/// The flags alone, for a command that takes several patterns.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct InputFlags {
    #[command(flatten)]
    pub common: CommonFlags,

    /// Read the Kth pattern of an RLE file, a message or a zip that holds several, from 1
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    pub index: Option<u32>,
}

/// Those of the flags that mean the same for every file of a command.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct CommonFlags {
    /// Use this rule in place of the pattern's own, such as B36/S23, HighLife, B3/S23:T64,64 or a .rule file
    #[arg(long)]
    pub rule: Option<String>,

    #[command(flatten)]
    pub folders: RuleFolders,

    /// Keep the states of a History or Super pattern, instead of reading it under the plain rule
    #[arg(long)]
    pub keep_states: bool,

    /// Drop the cells that lie outside a bounded grid, instead of failing
    #[arg(long)]
    pub clip: bool,

    /// The result will take the file's place, so its states are kept and any other loss is told.
    #[arg(skip)]
    pub is_overwritten: bool,
}

/// Whether saving to `output` would replace the file that PATTERN is read from.
pub fn is_same_place(source: &Path, output: &Path) -> bool {
    let file = match source == Path::new("-") {
        true => Path::new("/dev/stdin"),
        false => source,
    };
    file.is_file() && sparselife::sys::is_same_file(file, output)
}

/// Where rule files are looked for, beside the usual places.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct RuleFolders {
    /// Look for .rule files in this folder too; may be repeated
    #[arg(long, value_name = "DIR", value_parser = folder)]
    rule_dir: Vec<PathBuf>,
}

impl RuleFolders {
    pub fn finder(&self) -> RuleFinder {
        (self.rule_dir.iter()).fold(RuleFinder::new(), RuleFinder::folder)
    }
}

/// A `--rule` that names no rule is a usage error; a fault in a rule's file is not.
pub fn rule_flag_error(error: ReadError) -> anyhow::Error {
    match error.kind() {
        ReadErrorKind::Rule => Usage(format!("invalid value for '--rule <RULE>': {error}")).into(),
        _ => error.into(),
    }
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    path.is_dir().then_some(path).ok_or("no such folder")
}

/// A pattern that lies on its grid.
#[derive(Debug)]
pub struct Input {
    pub pattern: Pattern,
    /// `None` if it came from a name.
    pub format: Option<Format>,
    /// What the file holds and the pattern does not.
    pub omissions: Vec<Warning>,
    /// Whether the file holds other patterns too, or may.
    pub has_others: bool,
}

impl Input {
    /// The omissions that are yet to be told. Dropped marks are told by the save itself.
    pub fn take_omissions(&mut self) -> impl Iterator<Item = Warning> {
        (self.omissions.drain(..)).filter(|omission| *omission != Warning::Markings)
    }
}

/// The share of the machine that reading may take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    pub threads: Option<u16>,
    pub memory: Option<usize>,
}

/// The flags for that, in a command that has no engine.
#[derive(Debug, clap::Args)]
pub struct ResourceArgs {
    /// Read a large file on at most this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,

    #[command(flatten)]
    memory: MemoryArgs,
}

impl From<&ResourceArgs> for Resources {
    fn from(args: &ResourceArgs) -> Self {
        Self {
            threads: args.threads,
            memory: args.memory.limit,
        }
    }
}

impl From<&EngineArgs> for Resources {
    fn from(args: &EngineArgs) -> Self {
        Self {
            threads: args.threads,
            memory: args.memory.limit,
        }
    }
}

impl InputFlags {
    /// Reads one PATTERN. Warnings go to standard error, unless `quiet`.
    pub fn load(&self, source: &Path, resources: Resources, quiet: bool) -> anyhow::Result<Input> {
        let options = self.options(source, resources)?;
        let resolved = if source == Path::new("-") {
            let loaded = options.read(standard_input());
            loaded
                .map_err(|error| in_file(error, &display_name(source)))?
                .into()
        } else {
            resolve(source, &options).map_err(|error| with_suggestion(error, source))?
        };
        self.accept(resolved, display_name(source), quiet)
    }

    /// Reads each pattern of standard input as it comes, with how messages refer to it.
    pub fn load_stream(
        &self,
        resources: Resources,
        quiet: bool,
    ) -> impl Iterator<Item = (String, anyhow::Result<Input>)> {
        let source = display_name(Path::new("-"));
        let (patterns, failure) = match self.options(Path::new("-"), resources) {
            Ok(options) => (Some(resolve_all(standard_input(), &options)), None),
            Err(error) => (None, Some((source.clone(), Err(error)))),
        };
        let patterns = (1u64..).zip(patterns.into_iter().flatten());
        failure
            .into_iter()
            .chain(patterns.map(move |(index, resolved)| {
                let name = match index {
                    1 => source.clone(),
                    _ => format!("{source}, pattern {index}"),
                };
                let resolved = resolved.map_err(|error| in_file(error, &source).into());
                let input = resolved.and_then(|it| self.accept(it, name.clone(), quiet));
                (name, input)
            }))
    }

    /// Gives a pattern's warnings, and sees that it lies on its grid.
    fn accept(&self, resolved: Resolved, name: String, quiet: bool) -> anyhow::Result<Input> {
        let warn = |message: String| {
            if !quiet {
                exit::warn(format_args!("{name}: {message}"));
            }
        };
        // The seed is part of the result, so it is given even when quiet.
        if let Some(soup) = &resolved.soup {
            exit::note(format_args!("{name} is {soup}"));
        }
        let is_more = |it: &Warning| matches!(it, Warning::MorePatterns { .. });
        let mut input = Input {
            has_others: self.index.is_some() || resolved.warnings.iter().any(is_more),
            pattern: resolved.pattern,
            format: resolved.format,
            omissions: resolved.omissions,
        };
        for warning in resolved.warnings {
            if matches!(warning, Warning::Skipped { .. }) {
                input.omissions.retain(|it| *it != Warning::TextAround);
            }
            warn(match warning {
                Warning::MorePatterns { .. } => format!("{warning} (--index K picks another)"),
                Warning::Walls => format!("{warning} (a History rule keeps them)"),
                _ => warning.to_string(),
            });
        }
        if self.common.is_overwritten {
            if input.has_others {
                warn("only this pattern is saved over it, and any others in it are dropped".into());
            }
            input
                .take_omissions()
                .for_each(|omission| warn(omission.to_string()));
        }
        if self.common.clip {
            let clipped = input.pattern.clone().clipped_to_grid().context(name)?;
            input.pattern = input.pattern.edited(|_| clipped);
        } else if let Err(outside) = input.pattern.check_grid() {
            input.pattern = self.centred(&input).ok_or_else(|| {
                anyhow!(
                    "{name}: {outside}\n  Use a larger grid, or --clip to drop what is outside."
                )
            })?;
            warn("the pattern was moved to the centre of the grid, to fit on it".into());
        }
        Ok(input)
    }

    fn options(&self, source: &Path, resources: Resources) -> anyhow::Result<ReadOptions> {
        let mut options = ReadOptions::new().threads(resources.threads.map_or(0, usize::from));
        if let Some(bytes) = resources.memory {
            options = options.memory(bytes);
        }
        if let Some(index) = self.index {
            options = options.index(index as usize);
        }
        let common = &self.common;
        let finder = common
            .folders
            .finder()
            .keep_states(common.keep_states || common.is_overwritten);
        if let Some(rule) = &common.rule {
            let finder = match source.is_file() {
                true => finder.clone().beside(source),
                false => finder.clone(),
            };
            options = options.rule_named(rule, &finder).map_err(rule_flag_error)?;
        }
        Ok(options.rules(finder))
    }

    /// A pattern that has no position of its own, in the middle of the grid that `--rule` gave it.
    fn centred(
        &self,
        Input {
            pattern, format, ..
        }: &Input,
    ) -> Option<Pattern> {
        self.common.rule.as_ref()?;
        let bounds = pattern.bounds()?;
        let is_unplaced = matches!(
            format,
            None | Some(Format::Rle | Format::Plaintext | Format::DbLife | Format::Matrix)
        ) && (bounds.x, bounds.y) == (BigInt::ZERO, BigInt::ZERO);
        let [dx, dy] = [bounds.width, bounds.height].map(|side| -BigInt::from(side / 2u8));
        let keeps_shape = pattern.rule().check_move(&dx, &dy).is_ok();
        let dx = dx + u8::from(!keeps_shape);
        let moved = is_unplaced.then(|| pattern.clone().shifted(dx, dy))?;
        moved.check_grid().is_ok().then_some(moved)
    }
}

/// Names the pattern's file, unless the fault is in a rule's.
fn in_file(error: ReadError, name: &str) -> ReadError {
    match error.path() {
        Some(_) => error,
        None => error.with_path(name),
    }
}

fn standard_input() -> io::StdinLock<'static> {
    if io::stdin().is_terminal() {
        exit::warn("reading the pattern from the terminal; end it with Ctrl-D");
    }
    io::stdin().lock()
}

/// How messages refer to a PATTERN.
pub fn display_name(source: &Path) -> String {
    match source.to_string_lossy().as_ref() {
        "-" => "standard input".into(),
        name if name.contains(['\n', '$', '!']) && !source.exists() => "the pattern given".into(),
        name => format::printable(name).into(),
    }
}

fn with_suggestion(error: ReadError, source: &Path) -> anyhow::Error {
    let is_bare = !source.to_string_lossy().contains(std::path::is_separator);
    if !is_bare || error.kind() != ReadErrorKind::Io(io::ErrorKind::NotFound) {
        return error.into();
    }
    let typed = source.file_stem().unwrap_or_default().to_string_lossy();
    let hint = match closest_name(&typed.to_lowercase()) {
        Some(name) => {
            format!("Did you mean '{name}'? `sparselife patterns WORD` searches the names.")
        }
        None => "`sparselife patterns` lists the built-in ones.".into(),
    };
    anyhow!("{error}\n  {hint}")
}

/// The pattern of the library that `typed` misspells or abbreviates, by its name or its full title.
fn closest_name(typed: &str) -> Option<String> {
    let likeness = |known: &str| {
        let known = known.to_lowercase();
        let is_part = typed.len() >= 3 && known.contains(typed);
        let floor = if is_part { 0.7 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(typed, &known).max(floor)
    };
    let score = |entry: &Entry| likeness(entry.name()).max(likeness(entry.title()) - 0.01);
    let scored = library::entries().into_iter().map(|it| (score(&it), it));
    let (score, best) = scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (score >= 0.58).then(|| format::printable(best.name()).into())
}
