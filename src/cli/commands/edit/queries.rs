//! The questions that are answered in the background, and change no cell.

use std::{
    io::{self, Write},
    sync::LazyLock,
};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use sparselife::{
    BigInt, Bounds, CancelToken, Pattern, Resolved,
    analysis::{self, Budget},
    editor::{
        Drawing, Snapshot, Window, exchange, inspect,
        text::{self, of_region},
    },
    format::{self, Format, ReadOptions},
    library,
    picture::{Render, Theme},
    resolve,
};

use super::{Workspace, connection::Answer, file::is_loss, frame};
use crate::cli::commands::analyze;

/// The most entries or regions in a list.
const LONGEST_LIST: usize = 300;

/// The kinds of classic that the library shows first.
const LIVELIEST: [&str; 5] = ["gun", "methuselah", "spaceship", "puffer", "oscillator"];

/// The side of a thumbnail, in pixels.
const THUMBNAIL: u16 = 96;

/// Listing it reads every folder of the collections, which is too slow for each thumbnail.
static LIBRARY: LazyLock<Vec<library::Entry>> = LazyLock::new(library::entries);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Query {
    /// The object at a cell, or within `slack` cells of it.
    Object {
        #[serde(with = "text")]
        x: BigInt,
        #[serde(with = "text")]
        y: BigInt,
        slack: u8,
    },
    /// The fate of the selection, or of everything.
    Analyze,
    /// The active regions of the same.
    Active,
    /// The copies of the selection, with the cells in sight.
    Copies(#[serde(with = "text")] Bounds),
    Search(String),
    Thumbnail(String),
    /// The selection or everything, as RLE to post.
    Copy,
    /// A file of everything, or of the selection alone.
    Download {
        kind: Download,
        selection: bool,
        theme: Theme,
    },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Download {
    Png,
    Svg,
    Gif,
    #[serde(untagged)]
    Pattern(Format),
}

pub fn answer(
    query: Query,
    snapshot: &Snapshot,
    workspace: &Workspace,
    cancel: &CancelToken,
) -> Result<Answer> {
    let budget = Budget::new()
        .time_limit(None)
        .options(workspace.options)
        .cancel_on(cancel);
    let whole = snapshot.pattern();
    let subject = || snapshot.part().unwrap_or_else(|| whole.clone());
    let mut file = Capped(Vec::new(), workspace.largest_transfer);
    let result = match query {
        Query::Object { x, y, slack } => {
            let found = inspect::object_at(whole, [&x, &y], slack, &budget)?;
            json!(found.map(|(object, at)| json!({
                "region": of_region(&at),
                "name": object.name,
                "apgcode": object.apgcode,
                "period": object.period,
                "dx": object.dx,
                "dy": object.dy,
                "direction": object.direction,
                "speed": object.velocity().map(|it| it.to_string()),
            })))
        }
        Query::Analyze => json!(analyze::table::facts(&analysis::analyze_within(
            &subject(),
            &budget
        )?)),
        Query::Active => {
            let regions = inspect::active_regions(&subject(), &budget)?;
            let listed = regions.iter().take(LONGEST_LIST);
            let listed =
                listed.map(|(at, cells)| json!({"region": of_region(at), "population": cells}));
            json!({"count": regions.len(), "regions": listed.collect::<Value>()})
        }
        Query::Copies(in_sight) => {
            let part = snapshot
                .part()
                .context("select the part to look for first")?;
            let (count, places) = inspect::copies(&part, whole, &in_sight, &budget)?;
            json!({"count": count.to_string(), "regions": places.iter().map(of_region).collect::<Value>()})
        }
        Query::Search(words) => search(&words),
        Query::Thumbnail(name) => thumbnail(
            from_library(&name, &workspace.reading)?.pattern,
            &mut file.0,
        ),
        Query::Copy => notes(format::write(
            &exchange::to_post(subject()),
            Format::Rle,
            &mut file,
        )?),
        Query::Download {
            kind,
            selection,
            theme,
        } => {
            let pattern = if selection { subject() } else { whole.clone() };
            let render = Render::new()
                .theme(theme)
                .options(workspace.options)
                .cancel_on(cancel);
            match kind {
                Download::Png => render.write_png(&pattern, &mut file).map(|_| notes([]))?,
                Download::Svg => render.write_svg(&pattern, &mut file).map(|_| notes([]))?,
                Download::Gif => render.write_gif(&pattern, &mut file).map(|_| notes([]))?,
                Download::Pattern(format) => {
                    let warnings = format::write(&pattern, format, &mut file)?;
                    let is_whole = !selection && !warnings.iter().any(is_loss);
                    json!({"notes": notes(warnings)["notes"], "isWhole": is_whole})
                }
            }
        }
    };
    Ok((result, file.0))
}

fn notes(warnings: impl IntoIterator<Item = format::Warning>) -> Value {
    json!({"notes": warnings.into_iter().map(|it| it.to_string()).collect::<Value>()})
}

/// Only what the library lists: a page cannot name any other file.
pub fn from_library(name: &str, reading: &ReadOptions) -> Result<Resolved> {
    let entry = LIBRARY.iter().find(|it| it.name() == name);
    let entry = entry.context("the library has no such pattern")?;
    Ok(match entry.path() {
        Some(path) => resolve(path, reading)?,
        None => reading
            .read(
                entry
                    .load()?
                    .with_name(entry.title())
                    .to_string()
                    .as_bytes(),
            )?
            .into(),
    })
}

fn search(words: &str) -> Value {
    let mut found: Vec<_> = LIBRARY.iter().filter(|it| it.matches(words)).collect();
    // What is named so comes before what is only described so, and then the classics that do most.
    let words = words.trim().to_lowercase();
    found.sort_by_cached_key(|it| {
        let title = it.title().to_lowercase();
        let is_classic = Pattern::builtin_names().any(|name| name == it.name());
        let kind = LIVELIEST
            .iter()
            .position(|&kind| is_classic && kind == it.kind());
        (
            title != words,
            !title.contains(&words),
            kind.unwrap_or(LIVELIEST.len()),
        )
    });
    let entries = found.iter().take(LONGEST_LIST).map(|it| {
        json!({"name": it.name(), "title": it.title(), "discoverer": it.discoverer(), "description": it.description()})
    });
    json!({"count": found.len(), "entries": entries.collect::<Value>()})
}

fn thumbnail(pattern: Pattern, bytes: &mut Vec<u8>) -> Value {
    let colours = frame::colours(&pattern);
    let drawing = Drawing::new(pattern);
    let window = drawing
        .bounds
        .as_ref()
        .map(|at| Window::fitting(at, THUMBNAIL));
    let layer = window.map(|window| frame::encode(&drawing.draw(&window), &window, bytes));
    json!({"layer": layer, "colours": colours})
}

/// A file in memory, of at most so many bytes.
struct Capped(Vec<u8>, usize);

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.len() + bytes.len() <= self.1 {
            true => self.0.write(bytes),
            false => Err(io::Error::other(
                "too large to copy or download; try macrocell, or select less",
            )),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
