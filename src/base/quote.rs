//! Users' text in messages and files, with nothing in it that a terminal would obey.

use std::borrow::Cow;

/// Whether a terminal would act on the character: it is a control, breaks the line, or changes the
/// direction of the text around it.
pub(crate) fn is_obeyed(c: char) -> bool {
    c.is_control() && c != '\t'
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A name or comment made safe to print: line breaks, terminal escapes and bidirectional controls
/// are spelled out.
///
/// ```
/// assert_eq!(sparselife::format::printable("a\x1b[2J\n"), r"a\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    spelled_out(text, |c| c.escape_default().collect())
}

/// The same for JSON, which itself demands escapes only below U+0020. Its value stays as it is.
#[doc(hidden)]
pub fn printable_json(json: &str) -> Cow<'_, str> {
    spelled_out(json, |c| format!("\\u{:04x}", u32::from(c)))
}

fn spelled_out(text: &str, spell: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_obeyed) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        match is_obeyed(c) {
            true => safe += &spell(c),
            false => safe.push(c),
        }
    }
    safe.into()
}

/// The start of some input, [`printable`] and in quotation marks.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    // Room for a MAP rule and its grid.
    const LONGEST: usize = 120;
    let text = text.as_ref();
    let start = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    let cut = if text.len() > LONGEST { "…" } else { "" };
    format!("'{}{cut}'", printable(&start))
}
