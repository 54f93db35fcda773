//! What forums, chats and mail put around a pattern: tags, fences and quote marks.

/// The longest tag, with its attributes.
const LONGEST: usize = 200;

/// What a mark does to the text that follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    OpensCode,
    ClosesCode,
    /// Markdown's, which both opens and closes.
    Fence,
    /// A backtick or a quotation, which only parts the text.
    Other,
}

/// The tag that `text` starts with, and its length.
pub(super) fn tag(text: &[u8]) -> Option<(Tag, usize)> {
    let (close, name) = match text {
        [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => return Some((Tag::Fence, fence(text))),
        [b'`', ..] => return Some((Tag::Other, 1)),
        [b'[', name @ ..] => (b']', name),
        [b'<', name @ ..] => (b'>', name),
        _ => return None,
    };
    let length = name.iter().take(LONGEST).position(|&byte| byte == close)?;
    let word = name[..length].split(|byte| b" =".contains(byte)).next()?;
    let tag = match &word.to_ascii_lowercase()[..] {
        b"code" | b"pre" => Tag::OpensCode,
        b"/code" | b"/pre" => Tag::ClosesCode,
        b"quote" | b"/quote" => Tag::Other,
        _ => return None,
    };
    Some((tag, length + 2))
}

/// The length of a fence, with the language that may end its line.
fn fence(line: &[u8]) -> usize {
    let marks = line.iter().take_while(|&&byte| byte == line[0]).count();
    let rest = line[marks..].trim_ascii();
    let is_language = rest.iter().all(u8::is_ascii_alphabetic) && !super::drawn_rows::is_row(rest);
    if is_language { line.len() } else { marks }
}

/// A line without the `> ` of each reply that quoted it.
pub(super) fn unquoted(mut line: &[u8]) -> &[u8] {
    while let Some(rest) = line.trim_ascii_start().strip_prefix(b">") {
        line = rest.strip_prefix(b" ").unwrap_or(rest);
    }
    line
}
