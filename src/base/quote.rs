//! Users' text in messages and files, with nothing in it that a terminal would obey.

use std::borrow::Cow;

/// A name or comment made safe to print: line breaks and terminal escapes are spelled out.
///
/// ```
/// assert_eq!(sparselife::format::printable("a\x1b[2J\n"), r"a\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_obeyed = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}');
    if !text.contains(is_obeyed) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        match is_obeyed(c) {
            true => safe.extend(c.escape_default()),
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
