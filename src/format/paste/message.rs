//! Finds the patterns in a forum post, a chat message, or a file with a title.
//!
//! Tags and fences cut the text into sections. In each, a pattern starts at a line that could only
//! be a pattern's, and takes in every neighbouring line that may have been meant as part of it: a
//! mistyped row is then refused by the pattern's reader, and not dropped as prose.

use super::{
    drawn_rows,
    markup::{self, Tag},
};
use crate::format::{
    Format,
    codecs::{dblife, life, rle},
    detect,
};

/// A line, or the part of one between tags.
#[derive(Clone, Copy, Debug)]
struct Piece<'a> {
    line: u64,
    /// Where it starts in the message.
    offset: usize,
    text: &'a [u8],
}

/// The text of one pattern, without markup.
#[derive(Debug)]
pub(crate) struct Excerpt {
    pub line: u64,
    pub offset: usize,
    pub text: Vec<u8>,
}

impl Excerpt {
    fn new(pieces: &[Piece<'_>]) -> Self {
        let Piece { line, offset, .. } = pieces[0];
        let (mut text, mut reached) = (Vec::new(), line);
        for piece in pieces {
            text.resize(text.len() + (piece.line - reached) as usize, b'\n');
            text.extend(piece.text);
            reached = piece.line;
        }
        Self { line, offset, text }
    }
}

/// The patterns of a message whose first line has this number, in order.
pub(crate) fn patterns(message: &[u8], first_line: u64) -> Vec<Excerpt> {
    let mut found = Vec::new();
    let (mut section, mut is_code) = (Vec::new(), false);
    let (mut line_end, mut before) = (0, None);
    for (whole, line) in message.split(|&byte| byte == b'\n').zip(first_line..) {
        line_end += whole.len();
        let mut rest = markup::unquoted(whole);
        while !rest.is_empty() {
            let (length, tag) = next_cut(rest);
            let (offset, text) = (line_end - rest.len(), &rest[..length]);
            if !text.trim_ascii().is_empty() {
                section.push(Piece { line, offset, text });
            }
            rest = &rest[length..];
            if let Some((tag, length)) = tag {
                search(&section, before, is_code, &mut found);
                before = section
                    .last()
                    .map(|piece| piece.text)
                    .filter(|text| !text.contains(&b'!'))
                    .or(before.filter(|_| section.is_empty()));
                section.clear();
                is_code = match tag {
                    Tag::OpensCode => true,
                    Tag::ClosesCode => false,
                    Tag::Fence => !is_code,
                    Tag::Other => is_code,
                };
                rest = &rest[length..];
            }
        }
        line_end += 1;
    }
    search(&section, before, is_code, &mut found);
    found
}

/// The length of the text before the next tag or RLE header, and the tag. A pattern's own comment
/// may hold either.
fn next_cut(line: &[u8]) -> (usize, Option<(Tag, usize)>) {
    let is_comment = matches!(line.trim_ascii_start(), [b'#' | b'!', ..])
        && !line.trim_ascii_start().starts_with(b"#L ")
        && line
            .split(|&byte| byte == b'`')
            .next()
            .is_some_and(drawn_rows::is_comment);
    let cut = (0..line.len()).find_map(|at| match markup::tag(&line[at..]) {
        Some((Tag::Other | Tag::OpensCode, _)) if is_comment => None,
        Some(tag) => Some((at, Some(tag))),
        None => {
            (at > 0 && !is_comment && (rle::has_sizes_at(line, at) || is_introduced_rle(line, at)))
                .then_some((at, None))
        }
    });
    cut.unwrap_or((line.len(), None))
}

/// Whether RLE without a header starts at this place, after a colon as in `Try this: bo$2bo$3o!`.
fn is_introduced_rle(line: &[u8], at: usize) -> bool {
    line[..at].ends_with(b": ")
        && rle::bare_data(&[&line[at..]]).is_some_and(|data| data.has_row_end)
}

/// `before` is the last line of the section above, which may have named the rule.
fn search(section: &[Piece<'_>], before: Option<&[u8]>, is_code: bool, found: &mut Vec<Excerpt>) {
    let lines: Vec<_> = section
        .iter()
        .map(|piece| piece.text.trim_ascii())
        .collect();
    let is_comment =
        |line: &&&[u8]| drawn_rows::is_comment(line) && detect::named_by(line).is_none();
    let mut start = 0;
    while start < lines.len() {
        let body = start + lines[start..].iter().take_while(is_comment).count();
        let Some(first) = lines.get(body) else { return };
        let previous = body
            .checked_sub(1)
            .map_or(before, |at| Some(lines[at]))
            .filter(|_| body == start);
        let ahead = &lines[body..];
        let (length, is_pattern) = if rle::is_header(ahead) {
            (rle_length(&section[body..]), true)
        } else if let Some(verdict) = bare_rle(ahead, previous) {
            verdict
        } else if let Some(verdict) = json(ahead) {
            start = body;
            verdict
        } else if detect::named_by(first).is_some() {
            start = body;
            (1 + data_length(&section[body + 1..]), true)
        } else {
            let length = data_length(&section[body..]);
            (length, is_drawing(&lines[start..body + length], is_code))
        };
        let end = body + length.max(1);
        if is_pattern {
            found.push(Excerpt::new(&section[start..end]));
        }
        start = end;
    }
}

/// The lines from a header to its `!`, the next header, words after a blank line, or the end.
fn rle_length(pieces: &[Piece<'_>]) -> usize {
    let is_words = |at: usize| {
        let Piece { line, text, .. } = pieces[at];
        line > pieces[at - 1].line + 1
            && !text.contains(&b'$')
            && text
                .iter()
                .any(|byte| byte.is_ascii_lowercase() && !b"bo".contains(byte))
    };
    let end = pieces
        .iter()
        .enumerate()
        .find_map(|(at, piece)| match piece.text.trim_ascii() {
            [b'#', ..] => None,
            line if at > 0 && rle::starts_header(line) || at > 1 && is_words(at) => Some(at),
            line => line.contains(&b'!').then_some(at + 1),
        });
    end.unwrap_or(pieces.len())
}

/// The length of some RLE without a header, and whether it is a pattern. It is not if it could be a
/// word, or the rest of a pattern whose start is damaged.
fn bare_rle(lines: &[&[u8]], previous: Option<&[u8]>) -> Option<(usize, bool)> {
    lines
        .first()
        .filter(|line| drawn_rows::row(line).is_none() && life::pair(line).is_none())?;
    let data = rle::bare_data(&lines[..1]).filter(|data| data.has_live_cell)?;
    let whole = rle::bare_data(lines).filter(|whole| whole.is_ended);
    let is_damaged = previous.is_some_and(|line| {
        let names_a_rule = line
            .windows(4)
            .any(|word| word.eq_ignore_ascii_case(b"rule"));
        let has_value = line.contains(&b'=') || line.contains(&b'/');
        line.contains(&b'$')
            || names_a_rule && has_value
            || rle::starts_header(line) && !rle::has_sizes_at(line, 0)
    });
    match whole {
        Some(whole) => Some((
            whole.lines,
            (whole.has_row_end || data.has_count) && !is_damaged,
        )),
        None => {
            let is_data = |line: &&&[u8]| rle::bare_data(&[line]).is_some();
            Some((lines.iter().take_while(is_data).count(), false))
        }
    }
}

/// The lines up to where the brackets balance, and whether they hold cells.
fn json(lines: &[&[u8]]) -> Option<(usize, bool)> {
    let format = detect::json_kind(&lines[..lines.len().min(2)])?;
    let mut depth = 0i64;
    let end = lines.iter().position(|line| {
        let count = |brackets: &[u8]| line.iter().filter(|byte| brackets.contains(byte)).count();
        depth += count(b"[{") as i64 - count(b"]}") as i64;
        depth <= 0
    });
    let lines = &lines[..end.map_or(lines.len(), |end| end + 1)];
    let holds = |word: &[u8]| {
        lines
            .iter()
            .any(|line| memchr::memmem::find(&line.to_ascii_lowercase(), word).is_some())
    };
    let is_pattern = match format {
        Format::Json => holds(b"\"cells\"") || holds(b"\"board\""),
        _ => lines.iter().take(3).any(|line| starts_with_a_number(line)) && holds(b"1"),
    };
    Some((lines.len(), is_pattern))
}

fn starts_with_a_number(line: &[u8]) -> bool {
    let first = line.iter().find(|byte| !b"[ \t".contains(byte));
    first.is_some_and(u8::is_ascii_digit)
}

/// How many pieces are rows, numbers or comments, or are hemmed in by such.
fn data_length(pieces: &[Piece<'_>]) -> usize {
    let is_data = |piece: &Piece<'_>| {
        let line = piece.text.trim_ascii();
        drawn_rows::resembles_row(line)
            || drawn_rows::is_comment(line)
            || life::pair(line).is_some()
            || dblife::is_position(line)
    };
    let is_hemmed_in = |at: usize| match at.checked_sub(1).and_then(|at| pieces.get(at..at + 3)) {
        Some([before, _, after]) => after.line == before.line + 2 && is_data(after),
        _ => false,
    };
    let starts_another = |piece: &Piece<'_>| {
        rle::starts_header(piece.text)
            || rle::bare_data(&[piece.text]).is_some_and(|data| data.is_ended && data.has_live_cell)
    };
    let belongs = |&at: &usize| {
        let piece = &pieces[at];
        !starts_another(piece) && (is_data(piece) || is_hemmed_in(at))
    };
    let length = (0..pieces.len()).take_while(belongs).count();
    // The comments just above another pattern's header are that pattern's.
    let is_comment = |piece: &&Piece<'_>| drawn_rows::is_comment(piece.text);
    match pieces.get(length).is_some_and(starts_another) {
        true => length - pieces[..length].iter().rev().take_while(is_comment).count(),
        false => length,
    }
}

/// Whether lines are a grid or coordinates, and not a rule across the page, an ellipsis or a number.
fn is_drawing(lines: &[&[u8]], is_code: bool) -> bool {
    let (comments, body): (Vec<&[u8]>, Vec<_>) =
        lines.iter().partition(|line| drawn_rows::is_comment(line));
    let is_declared = is_code
        || comments
            .iter()
            .any(|line| line.starts_with(b"!") || life::is_105_line(line));
    let rows: Vec<_> = body
        .iter()
        .filter_map(|line| drawn_rows::row(line))
        .collect();
    let has_life = rows.iter().flatten().any(|&is_live| is_live);
    let pairs = body
        .iter()
        .filter(|line| life::pair(line).is_some())
        .count();
    let is_grid = match (&rows[..], &body[..]) {
        ([row], [line]) => row.len() >= 3 && line.iter().any(|byte| b"O,;\t".contains(byte)),
        ([_, _, ..], _) => {
            let is_plainly_live = |line: &&[u8]| line.contains(&b'O') || line.contains(&b'1');
            rows.iter().any(|row| row.len() > 1)
                && (rows.iter().any(|row| row.contains(&false)) || body.iter().all(is_plainly_live))
        }
        _ => false,
    };
    // Among prose, a row in other letters than the rest may be an underline or a signature.
    let letters = [&b"Oo"[..], b"*", b"Xx", b"#"]
        .into_iter()
        .filter(|letters| {
            let mut rows = body.iter().filter(|line| drawn_rows::row(line).is_some());
            rows.any(|row| row.iter().any(|byte| letters.contains(byte)))
        });
    has_life && (is_grid && letters.count() < 2 || is_declared)
        || pairs > 1
        || is_declared && dblife::is_recognised(&body)
}
