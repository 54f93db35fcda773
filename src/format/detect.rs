//! Tells a format from the first lines of a text.

use super::{
    Format, ReadError, ReadErrorKind,
    codecs::{dblife, life, rle},
    error::ReadResult,
    input::text::{Sample, starts_like},
    paste::drawn_rows,
};

/// The format of a text that starts with its pattern. A message, or prose alone, has none.
pub(super) fn format(sample: &Sample) -> ReadResult<Option<Format>> {
    let lines: Vec<_> = sample.lines().map(<[u8]>::trim_ascii).collect();
    let Some(&first) = lines.first() else {
        return Ok(None);
    };
    if let Some(format) = named_by(first).or(json_kind(&lines)) {
        return Ok(Some(format));
    }
    let marked = |line: &&&[u8]| line.starts_with(b"#") || line.starts_with(b"!");
    let (top, body) = lines.split_at(lines.iter().take_while(marked).count());
    let next = body.first().copied();
    if next.is_some_and(rle::starts_header) {
        return Ok(Some(Format::Rle));
    }
    if let Some(format) = top.iter().copied().chain(next).find_map(named_by) {
        return Ok(Some(format));
    }
    if first.starts_with(b"!") && dblife::is_recognised(body) {
        return Ok(Some(Format::DbLife));
    }
    let starts_with_row = next.is_some_and(|line| drawn_rows::row(line).is_some());
    let is_rle = !first.starts_with(b"!")
        && rle::bare_data(body).is_some_and(|data| {
            data.has_row_end || !starts_with_row && (data.is_ended || sample.is_cut)
        });
    let is_drawn = next.is_none_or(drawn_rows::resembles_row);
    let is_hash_comment = |line: &&[u8]| line.starts_with(b"#") && drawn_rows::is_comment(line);
    let has_hash_row = top.iter().any(|line| !drawn_rows::is_comment(line));
    // `![` starts a picture in Markdown.
    let has_bang_comment = first.starts_with(b"!") && !first.starts_with(b"![");
    // Words under a bare grid make it a message, as words above it do.
    let ends_in_words =
        top.is_empty() && !sample.is_cut && drawn_rows::postscript(&sample.bytes).is_some();
    let format = if is_rle {
        Format::Rle
    } else if top.iter().all(is_hash_comment) && is_pair_list(body)? {
        Format::Life106
    } else if is_drawn && top.iter().any(|line| life::is_105_line(line)) {
        Format::Life105
    } else if starts_with_row && !ends_in_words || has_bang_comment || is_drawn && has_hash_row {
        Format::Plaintext
    } else if next.is_none() && sample.is_cut {
        // So many comments leave the rest unseen, and RLE is by far the likeliest.
        Format::Rle
    } else {
        return Ok(None);
    };
    Ok(Some(format))
}

/// The format whose first line this is.
pub(super) fn named_by(line: &[u8]) -> Option<Format> {
    const MARKS: [(&[u8], Format); 4] = [
        (b"[M2]", Format::Macrocell),
        (b"#Life1.05", Format::Life105),
        (b"#Life1.06", Format::Life106),
        (b"#MCell", Format::MCell),
    ];
    let found = MARKS.iter().find(|(mark, _)| starts_like(line, mark));
    found.map(|&(_, format)| format)
}

pub(super) fn json_kind(lines: &[&[u8]]) -> Option<Format> {
    let mut bytes = lines
        .iter()
        .copied()
        .flatten()
        .filter(|byte| !byte.is_ascii_whitespace());
    match (bytes.next()?, bytes.next()) {
        (b'[', Some(b'[' | b']')) | (b'{', Some(b'{')) => Some(Format::Matrix),
        (b'{', _) => Some(Format::Json),
        _ => None,
    }
}

/// Whether the lines are coordinates. A later line that is no pair is then a fault in the list.
fn is_pair_list(lines: &[&[u8]]) -> ReadResult<bool> {
    let lines = lines.iter().filter(|line| !drawn_rows::is_comment(line));
    let mut count = 0;
    for line in lines {
        match life::pair(line) {
            None => return Ok(false),
            Some(_) if drawn_rows::row(line).is_none() => return Ok(true),
            Some(_) => count += 1,
        }
    }
    if count > 0 {
        return Err(ReadError::new(
            ReadErrorKind::Ambiguous,
            "ambiguous: these lines could be a grid of two columns, or coordinate pairs\n  Put '#Life 1.06' above coordinates, or '!' above a grid.",
        ));
    }
    Ok(false)
}
