//! Hands a text, or the chosen pattern of a message, to the reader of its format.

use super::{
    Format, Loaded, ReadError, ReadErrorKind, ReadOptions, Warning,
    codecs::{dblife, json, life, macrocell, matrix, mcell, plaintext, rle},
    detect,
    error::ReadResult,
    input::text::{self, Text},
    paste::{literal, message},
    rules::embedded::RuleSections,
};

/// As much of a text as is searched for patterns. The last one found may be of any length.
const MESSAGE_BYTES: usize = 1 << 20;

pub(super) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    if !text.skip_blank_lines()? {
        return Err(ReadError::new(ReadErrorKind::Empty, "the file is empty"));
    }
    match detect::format(&text.sample()?)? {
        Some(format) => read_as(format, text, options),
        None => read_message(text, options),
    }
}

fn read_as(format: Format, text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    match (format, options.index) {
        (Format::Rle, _) => rle::read(text, options),
        (_, Some(index @ 2..)) => Err(ReadError::no_such_pattern(index, 1)),
        (Format::Plaintext, _) => plaintext::read(text, options),
        (Format::DbLife, _) => dblife::read(text, options),
        (Format::Life105, _) => life::read_105(text, options),
        (Format::Life106, _) => life::read_106(text, options),
        (Format::Macrocell, _) => macrocell::read(text, options),
        (Format::MCell, _) => mcell::read(text, options),
        (Format::Json, _) => json::read(text, options),
        (Format::Matrix, _) => matrix::read(text, options),
    }
}

fn read_message(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let first_line = text.line_number();
    let ahead = text.peek(MESSAGE_BYTES + 1)?;
    let is_cut = ahead.len() > MESSAGE_BYTES;
    let start = text::with_plain_spaces(&ahead[..ahead.len().min(MESSAGE_BYTES)]);
    let patterns = message::patterns(&start, first_line);
    // Prose about a pattern may hold a matrix, so one in a program's notation counts only alone.
    if let Some(matrix) = literal::find(&start)
        && (patterns.iter()).all(|it| (matrix.start + 1..matrix.end).contains(&it.offset))
    {
        let has_title = start[..matrix.start].contains(&b'\n');
        text.consume(matrix.start);
        let mut loaded = read_as(Format::Matrix, text, options)?;
        if has_title {
            loaded.omissions = vec![Warning::TextAround];
        }
        return Ok(loaded);
    }
    let (index, count) = (options.index.unwrap_or(1), patterns.len());
    let mut within = options.clone();
    if let Some((rules, line)) = RuleSections::of_message(&start, first_line)?.found() {
        within = within.embedded(rules, line)?;
    }
    let mut loaded = match (patterns.get(index - 1), patterns.last()) {
        (_, None) => return Err(ReadError::unrecognised()),
        (_, Some(last)) if is_cut && index >= count => {
            within.index = options.index.map(|_| index - count + 1);
            text.consume(last.offset);
            read_excerpt(text, &within)?
        }
        (None, _) => return Err(ReadError::no_such_pattern(index, count)),
        (Some(excerpt), _) => {
            // Reading to the end checks a gzip stream's length and sum.
            text.skip_to(|_| None)?;
            within.index = None;
            let mut text = Text::new(Box::new(&excerpt.text[..]), excerpt.line);
            read_excerpt(&mut text, &within)?
        }
    };
    if count > 1 && options.index.is_none() {
        loaded.warnings.push(Warning::MorePatterns { count });
    }
    if !loaded.omissions.contains(&Warning::TextAround) {
        loaded.omissions.push(Warning::TextAround);
    }
    Ok(loaded)
}

/// What starts with a mistyped row has no format of its own, and is refused as a grid.
fn read_excerpt(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let line = text.line_number();
    let format = detect::format(&text.sample()?).map_err(|error| error.at(line))?;
    read_as(format.unwrap_or(Format::Plaintext), text, options)
}
