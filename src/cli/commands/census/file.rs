//! A census on disk.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use anyhow::{Context, anyhow, bail};
use sparselife::{
    census::Census,
    format::{AtomicFile, decode},
};

use crate::cli::input::display_name;

/// Far more than any census, and little enough to hold.
const MAX_BYTES: u64 = 1 << 30;

pub fn load(path: &Path) -> anyhow::Result<Census> {
    let read = || {
        let source: Box<dyn Read> = match path == Path::new("-") {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(path)?),
        };
        let mut bytes = Vec::new();
        decode(source)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
        parse(&String::from_utf8_lossy(&bytes))
    };
    read().with_context(|| display_name(path))
}

fn parse(text: &str) -> anyhow::Result<Census> {
    const HINT: &str = "A census is what `sparselife census` writes with --json or --checkpoint.";
    if text.trim().is_empty() {
        bail!("the file is empty\n  {HINT}");
    }
    serde_json::from_str(text).map_err(|error| match error.line() {
        _ if error.is_eof() => anyhow!("the census is cut off at line {}", error.line()),
        0 => error.into(),
        _ => anyhow!("this is not a census: {error}\n  {HINT}"),
    })
}

pub fn save(census: &Census, path: &Path) -> anyhow::Result<()> {
    let write = || {
        let mut file = AtomicFile::create(path)?;
        writeln!(file, "{}", serde_json::to_string(census)?)?;
        file.commit()
    };
    write().with_context(|| format!("cannot write the checkpoint {}", path.display()))
}
