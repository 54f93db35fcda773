//! The line `x = 3, y = 2, rule = B3/S23`, and the data that may stand without one.

use crate::{
    base::quote::quoted,
    format::{ReadError, error::ReadResult, input::text},
    rule::Rule,
};

/// The most words in the name of a rule and its grid.
const MAX_RULE_WORDS: usize = 12;

#[derive(Debug)]
pub(super) struct Header<'a> {
    pub size: [u64; 2],
    pub rule: Option<&'a [u8]>,
    /// Its bytes; data may follow them on the same line.
    pub length: usize,
}

impl<'a> Header<'a> {
    /// Reads the start of a line; all of it, unless it `is_cut`.
    pub fn parse(line: &'a [u8], is_cut: bool) -> ReadResult<Self> {
        let (size, mut rest) = sizes(line).ok_or_else(|| {
            let expected = "a header such as 'x = 3, y = 2, rule = B3/S23' with 64-bit sizes";
            ReadError::expected(expected, line)
        })?;
        let has_data = |text: &[u8]| is_cut || text.iter().any(|byte| b"$!".contains(byte));
        let (mut rule, mut misnamed) = (None, None);
        while let Some((name, value)) = field(rest) {
            let is_rule = is_rule_field(name);
            if is_rule && rule.is_some() {
                return Err(ReadError::malformed("the header gives two rules"));
            }
            let whole = &value[..next_field(value)];
            let length = match whole.len() == value.len() && has_data(whole) {
                _ if is_rule => rule_length(whole, has_data(whole)),
                true => word_ends(whole).next().unwrap_or(0),
                false => whole.len(),
            };
            if is_rule {
                rule = Some(trim_separators(&value[..length]));
            } else if name.to_ascii_lowercase().starts_with(b"rul")
                || is_rule_string(&value[..length])
            {
                misnamed = Some(name);
            }
            rest = skip_separators(&value[length..]);
        }
        if let Some(name) = misnamed.filter(|_| rule.is_none()) {
            let message = format!(
                "the header's field {} may be its rule; write 'rule ='",
                quoted(name)
            );
            return Err(ReadError::malformed(message));
        }
        if !rest.is_empty() && (!has_data(rest) || is_prose(rest)) {
            let text = quoted(rest.trim_ascii());
            return Err(ReadError::malformed(format!(
                "unexpected text {text} in the header"
            )));
        }
        let length = line.len() - rest.len();
        Ok(Self { size, rule, length })
    }
}

/// A line of data may begin with `x` too, but never with `x =`.
pub(crate) fn starts_header(line: &[u8]) -> bool {
    value_of(b"x", line).is_some()
}

/// Whether `x = 3, y = 2` starts at this place in a line, and not in the middle of a word.
pub(crate) fn has_sizes_at(line: &[u8], at: usize) -> bool {
    matches!(line[at], b'x' | b'X')
        && !line[..at].last().is_some_and(u8::is_ascii_alphanumeric)
        && sizes(&line[at..]).is_some()
}

/// Whether the first of some lines among prose is a header. Prose too can say `x = 3, y = 2`, but
/// then neither a rule nor data follows.
pub(crate) fn is_header(lines: &[&[u8]]) -> bool {
    let Some((_, rest)) = lines.first().and_then(|line| sizes(line)) else {
        return false;
    };
    let next = [rest].into_iter().chain(lines[1..].iter().copied());
    let word = next.flat_map(text::words).next().unwrap_or_default();
    let data = word.split(|&byte| byte == b'!').next().unwrap_or_default();
    let is_data = data
        .iter()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'b' | b'o'..=b'z' | b'A'..=b'X' | b'.' | b'$'));
    let is_word = data
        .iter()
        .all(|byte| byte.is_ascii_alphabetic() || *byte == b'.')
        && !data.iter().all(|byte| b"boBOA.".contains(byte));
    field(rest).is_some()
        || word.starts_with(b"#")
        || !word.is_empty() && word != b"." && is_data && !is_word
}

/// The width and height, and what follows them.
fn sizes(line: &[u8]) -> Option<([u64; 2], &[u8])> {
    let (width, rest) = leading_number(value_of(b"x", line)?)?;
    let (height, rest) = leading_number(value_of(b"y", rest)?)?;
    Some(([width, height], rest))
}

/// The name and the rest of some text that starts with `name =`.
fn field(text: &[u8]) -> Option<(&[u8], &[u8])> {
    text.first().filter(|first| first.is_ascii_alphabetic())?;
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let (name, rest) = text.split_at(text.iter().take_while(is_in_name).count());
    Some((
        name,
        rest.trim_ascii_start()
            .strip_prefix(b"=")?
            .trim_ascii_start(),
    ))
}

fn is_rule_field(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"rule") || name.eq_ignore_ascii_case(b"r")
}

fn is_rule_string(value: &[u8]) -> bool {
    let value = String::from_utf8_lossy(trim_separators(value));
    value.starts_with(['B', 'b']) && value.contains('/') && value.parse::<Rule>().is_ok()
}

/// Where the field after a value starts, or the end. What follows a `$` or a `!` is no field.
fn next_field(value: &[u8]) -> usize {
    let mut places = (1..value.len()).take_while(|&at| !b"$!".contains(&value[at - 1]));
    let found = places.find(|&at| is_separator(&value[at - 1]) && field(&value[at..]).is_some());
    found.unwrap_or(value.len())
}

/// A rule may hold spaces, so it is the most words that make one. An unknown one is the first word
/// if data follows, and otherwise all of them.
fn rule_length(value: &[u8], has_data: bool) -> usize {
    let ends: Vec<_> = word_ends(value).take(MAX_RULE_WORDS).collect();
    let is_rule = |&&end: &&usize| {
        // In `:T100, 30b2o!` the height cannot be told from the first count.
        let cuts_a_grid = value[..end].ends_with(b",")
            && memchr::memchr(b':', &value[..end])
                .is_some_and(|colon| !value[colon..end - 1].contains(&b','))
            && value[end..]
                .trim_ascii_start()
                .first()
                .is_some_and(u8::is_ascii_digit);
        let rule = String::from_utf8_lossy(trim_separators(&value[..end]));
        !cuts_a_grid && rule.parse::<Rule>().is_ok()
    };
    let is_on_a_grid = value.contains(&b':');
    let unknown = ends.first().filter(|_| has_data && !is_on_a_grid);
    *ends
        .iter()
        .rfind(is_rule)
        .or(unknown)
        .unwrap_or(&value.len())
}

fn word_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    (1..=text.len()).filter(|&end| {
        !text[end - 1].is_ascii_whitespace() && text.get(end).is_none_or(u8::is_ascii_whitespace)
    })
}

/// `p` to `z` are live cells, so without this `soup!` would be four of them.
fn is_prose(text: &[u8]) -> bool {
    let data = text.split(|&byte| byte == b'!').next().unwrap_or_default();
    !data.contains(&b'$')
        && data.iter().any(|byte| (b'p'..=b'w').contains(byte))
        && !data
            .windows(2)
            .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
}

/// Whether this is a word of prose, with any punctuation, though its letters may all be cells.
pub(crate) fn is_word(word: &[u8]) -> bool {
    let letters = word.split(|byte| b"!.,".contains(byte)).next();
    matches!(letters, Some([first, rest @ ..]) if first.is_ascii_alphabetic()
        && !rest.is_empty()
        && rest.iter().all(u8::is_ascii_lowercase)
        && word.iter().any(|byte| byte.is_ascii_lowercase() && !b"bo".contains(byte)))
}

/// What follows `key =` at the start of `text`.
pub(super) fn value_of<'a>(key: &[u8], text: &'a [u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.trim_ascii_start().split_at_checked(key.len())?;
    start.eq_ignore_ascii_case(key).then_some(())?;
    Some(
        rest.trim_ascii_start()
            .strip_prefix(b"=")?
            .trim_ascii_start(),
    )
}

/// A number, and what follows it and its comma.
fn leading_number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    Some((text::number(digits)?, skip_separators(rest)))
}

fn is_separator(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || b",;".contains(byte)
}

fn skip_separators(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| is_separator(byte)).count()..]
}

fn trim_separators(text: &[u8]) -> &[u8] {
    &text[..text.len()
        - text
            .iter()
            .rev()
            .take_while(|byte| is_separator(byte))
            .count()]
}

/// What some lines of RLE without a header hold, up to their `!`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BareData {
    pub has_row_end: bool,
    pub has_count: bool,
    pub has_live_cell: bool,
    pub is_ended: bool,
}

/// `None` if they hold anything else. Capitals count only beside a `$` or a count: `Boo!` is a word.
pub(crate) fn bare_data(lines: &[&[u8]]) -> Option<BareData> {
    let (mut data, mut has_capitals) = (BareData::default(), false);
    'lines: for line in lines {
        for byte in *line {
            match byte {
                b'!' => {
                    data.is_ended = true;
                    break 'lines;
                }
                b'$' => data.has_row_end = true,
                b'0'..=b'9' => data.has_count = true,
                b'o' | b'O' => data.has_live_cell = true,
                b'b' | b'B' | b' ' | b'\t' | 0x0b | 0x0c => {}
                _ => return None,
            }
            has_capitals |= byte.is_ascii_uppercase();
        }
    }
    (!has_capitals || data.has_row_end || data.has_count).then_some(data)
}
