//! Hands the chosen pattern of a text to the reader of its format.

use std::io::Read;

use super::{
    Format, Loaded, ReadError, ReadOptions, Warning,
    codecs::{dblife, json, life, macrocell, matrix, mcell, plaintext, rle},
    error::ReadResult,
    input::text::{Sample, Text},
    paste::{
        lines, literal,
        splitter::{Expected, Found, Splitter},
    },
    rules::embedded::RuleSections,
};

/// A pattern of up to this many bytes is read last, since its rule may stand below it.
const MOST_HELD: u64 = 1 << 20;

/// What is left of reading a pattern, once the rules that come with it are known.
type Rest<'a> = Box<dyn FnOnce(&RuleSections) -> ReadResult<Loaded> + 'a>;

pub(super) fn read(mut text: Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let index = options.index.unwrap_or(1);
    text.skip_blank_lines()?;
    let mut chosen = match (plain_format(&text.sample()?), index) {
        (Some(Format::Rle), 2..) | (None, _) => None,
        (Some(format), 1) => Some(start(format, false, &mut text, options)?),
        (Some(_), _) => return Err(ReadError::no_such_pattern(index, 1)),
    };
    let mut splitter = Splitter::new(text, Expected::File, options);
    splitter.count = chosen.iter().len();
    // Reading to the end also checks a gzip stream's length and sum.
    while let Some(found) = splitter.next_pattern()? {
        if splitter.count == index {
            chosen = Some(start_found(&mut splitter, &found, options)?);
        }
    }
    let count = splitter.count;
    let mut loaded = match chosen {
        Some(rest) => rest(&splitter.prose.rules)?,
        None if count == 0 => return Err(splitter.prose.without_a_pattern()),
        None => return Err(ReadError::no_such_pattern(index, count)),
    };
    if count > 1 && options.index.is_none() {
        loaded.warnings.push(Warning::MorePatterns { count });
    }
    loaded.warnings.extend(splitter.prose.warning());
    (loaded.omissions).extend(splitter.prose.has_text.then_some(Warning::TextAround));
    Ok(loaded)
}

/// The format of a text that plainly starts as RLE, macrocell or JSON. Those can be very large, and
/// their readers know where they end, so they need no [`Splitter`].
fn plain_format(sample: &Sample) -> Option<Format> {
    let lines: Vec<_> = sample.lines().map(<[u8]>::trim_ascii).collect();
    let is_comment =
        |line: &&&[u8]| matches!(line, [b'#' | b'!', ..]) && lines::named_by(line).is_none();
    let body = &lines[lines.iter().take_while(is_comment).count()..];
    let first = body.first()?;
    let is_bare = || rle::bare_data(body).is_some_and(|data| data.has_row_end);
    if rle::starts_header(first) || !lines[0].starts_with(b"!") && is_bare() {
        Some(Format::Rle)
    } else if literal::is_object(&sample.bytes) {
        Some(Format::Json)
    } else {
        lines::named_by(first).filter(|&format| format == Format::Macrocell)
    }
}

/// Reads the pattern that the splitter has just found, without waiting for what follows it.
pub(super) fn read_found(
    splitter: &mut Splitter<'_>,
    found: &Found,
    options: &ReadOptions,
) -> ReadResult<Loaded> {
    let loaded = start_found(splitter, found, options).and_then(|rest| {
        splitter.take_what_follows()?;
        rest(&splitter.prose.rules)
    });
    let skipped = splitter.prose.warning();
    let mut loaded = loaded?;
    // The next file of the stream may have another table of the same name.
    if loaded.pattern.rule().table_fingerprint().is_some() {
        splitter.prose.rules = RuleSections::default();
    }
    loaded.warnings.extend(skipped);
    Ok(loaded)
}

fn start_found<'a>(
    splitter: &mut Splitter<'_>,
    found: &Found,
    options: &'a ReadOptions,
) -> ReadResult<Rest<'a>> {
    let (format, line) = (found.format.unwrap_or(Format::Rle), found.line);
    let (is_y_first, mut held) = (found.is_y_first, Vec::new());
    if splitter.take(MOST_HELD).read_to_end(&mut held)? as u64 == MOST_HELD {
        let options = splitter.prose.rules.given_to(options)?;
        let mut text = Text::new(Box::new(held.chain(splitter)), line);
        return start(format, is_y_first, &mut text, &options);
    }
    Ok(Box::new(move |rules| {
        let mut text = Text::new(Box::new(&held[..]), line);
        start(format, is_y_first, &mut text, &rules.given_to(options)?)?(&RuleSections::default())
    }))
}

fn start(
    format: Format,
    is_y_first: bool,
    text: &mut Text<'_>,
    options: &ReadOptions,
) -> ReadResult<Rest<'static>> {
    text.skip_blank_lines()?;
    let loaded = match format {
        Format::Rle => {
            let (mut metadata, cells) = rle::read(text, options)?;
            return Ok(Box::new(|rules| {
                if let Some((rules, line)) = rules.found() {
                    metadata.rule.look_in(rules, line)?;
                }
                metadata.finish(Format::Rle, cells)
            }));
        }
        Format::Plaintext => plaintext::read(text, options),
        Format::DbLife => dblife::read(text, options),
        Format::Life105 => life::read_105(text, options),
        Format::Life106 => life::read_106(text, is_y_first, options),
        Format::Macrocell => macrocell::read(text, options),
        Format::MCell => mcell::read(text, options),
        Format::Json => json::read(text, options),
        Format::Matrix => matrix::read(text, options),
    }?;
    Ok(Box::new(|_| Ok(loaded)))
}
