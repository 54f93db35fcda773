//! The pattern in a zip archive. Nothing is ever unpacked to the disk.

use std::io::{Read, Seek};

use zip::{ZipArchive, result::ZipError};

use super::{gzip, text::Text};
use crate::{
    base::{error::Error, quote::quoted},
    format::{
        Loaded, ReadError, ReadErrorKind, ReadOptions, decode, dispatch,
        error::ReadResult,
        paste::splitter::{Expected, Splitter},
        rules::rule_file,
    },
};

/// Each member is opened, to see whether it is a pattern.
const MAX_MEMBERS: usize = 10_000;

const MAX_LISTED: usize = 20;

pub(crate) trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

type Archive<'a> = ZipArchive<&'a mut dyn Seekable>;

pub(crate) fn is_zip(start: &[u8]) -> bool {
    matches!(start, b"PK\x03\x04" | b"PK\x05\x06")
}

pub(crate) fn read(from: &mut dyn Seekable, options: &ReadOptions) -> ReadResult<Loaded> {
    let archive = &mut ZipArchive::new(from).map_err(explained)?;
    if archive.len() > MAX_MEMBERS {
        return Err(
            Error::too_large(format!("the zip has more than {MAX_MEMBERS} members")).into(),
        );
    }
    let patterns = patterns(archive)?;
    let mut within = with_rules(archive, options.clone())?;
    let member = match (&patterns[..], options.index) {
        ([], _) => {
            let message = "the zip holds no pattern in a recognised format";
            return Err(ReadError::new(ReadErrorKind::Unrecognised, message));
        }
        (&[only], _) => only,
        (_, None) => return Err(several(archive, &patterns)),
        (_, Some(index)) => {
            within.index = None;
            let chosen = patterns.get(index - 1);
            *chosen.ok_or_else(|| ReadError::no_such_pattern(index, patterns.len()))?
        }
    };
    let loaded = open(archive, member).and_then(|text| dispatch::read(text, &within));
    loaded.map_err(|error| error.inside(&name(archive, member)))
}

/// The rule files among the members, or else the other files.
fn files(archive: &Archive<'_>, are_rules: bool) -> Vec<usize> {
    let is_wanted = |&member: &usize| {
        let name = archive.name_for_index(member).unwrap_or_default();
        // macOS keeps each file's attributes in a twin.
        !name.ends_with('/')
            && !name.starts_with("__MACOSX/")
            && rule_file::kind(name).is_some() == are_rules
    };
    (0..archive.len()).filter(is_wanted).collect()
}

fn with_rules(archive: &mut Archive<'_>, mut options: ReadOptions) -> ReadResult<ReadOptions> {
    let mut room = rule_file::MAX_BYTES;
    let mut members = files(archive, true);
    members.sort_by_key(|&member| archive.name_for_index(member).map(rule_file::kind));
    for member in members {
        let name = name(archive, member);
        let text = open(archive, member).and_then(|mut text| Ok(text.peek(room + 1)?.to_vec()));
        let text = text.map_err(|error| error.inside(&name))?;
        room = room.checked_sub(text.len()).ok_or_else(|| {
            let limit = rule_file::MAX_BYTES >> 20;
            Error::too_large(format!(
                "the zip's rule files pass the limit of {limit} MiB"
            ))
        })?;
        let own = archive.name_for_index(member).unwrap_or_default();
        options.rules = options.rules.zipped(&text, own)?;
    }
    Ok(options)
}

/// The members that start as patterns do. A lone file is the pattern, whatever it starts with.
fn patterns(archive: &mut Archive<'_>) -> ReadResult<Vec<usize>> {
    let files = files(archive, false);
    if files.len() == 1 {
        return Ok(files);
    }
    let mut patterns = Vec::new();
    for member in files {
        let sample = open(archive, member).and_then(|mut text| {
            text.skip_blank_lines()?;
            text.sample()
        });
        let sample = sample.map_err(|error| error.inside(&name(archive, member)))?;
        let first = Splitter::new(
            Text::new(Box::new(&sample.bytes[..]), 1),
            Expected::File,
            &ReadOptions::new(),
        )
        .next_pattern()?;
        // So many comments leave the rest unseen.
        let is_unseen = sample.is_cut && sample.lines().all(|line| line.starts_with(b"#"));
        if is_unseen || first.is_some_and(|found| found.is_first) {
            patterns.push(member);
        }
    }
    Ok(patterns)
}

fn open<'a>(archive: &'a mut Archive<'_>, member: usize) -> ReadResult<Text<'a>> {
    let file = archive.by_index(member).map_err(explained)?;
    let size = file.size();
    gzip::check_expansion(file.compressed_size(), size)?;
    // One byte more reaches the end, where the checksum is tested.
    Ok(Text::new(decode(file.take(size.saturating_add(1)))?, 1))
}

fn name(archive: &Archive<'_>, member: usize) -> String {
    quoted(archive.name_for_index(member).unwrap_or_default())
}

fn several(archive: &Archive<'_>, patterns: &[usize]) -> ReadError {
    let count = patterns.len();
    let mut message = format!("the zip holds {count} patterns; choose one by its index");
    for (&member, index) in patterns.iter().zip(1..=MAX_LISTED) {
        message += &format!("\n  {index:2}  {}", name(archive, member));
    }
    if count > MAX_LISTED {
        message += &format!("\n  and {} more", count - MAX_LISTED);
    }
    ReadError::new(ReadErrorKind::Ambiguous, message)
}

fn explained(error: ZipError) -> ReadError {
    match error {
        ZipError::Io(error) => error.into(),
        ZipError::InvalidArchive(_) => ReadError::cut_off("the zip archive is damaged"),
        other => ReadError::malformed(format!("cannot read the zip archive: {other}")),
    }
}
