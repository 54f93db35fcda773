//! Searches the words under a pattern for stray cells, as far as another pattern may start.

use super::{
    extent::{is_only_rle, starts_another_file},
    lines::{Kind, Lines},
    literal,
    markup::Tag,
    prose::Prose,
    strays::{Notation, stray},
};
use crate::format::{ReadError, error::ReadResult};

/// The pattern whose end has been reached.
pub(super) struct Below {
    pub notation: Notation,
    /// It has a title, so a blank line and more words may start another pattern.
    pub is_titled: bool,
    /// It stands between backticks, or the like.
    pub is_inline: bool,
}

impl Below {
    /// Notes the first `fault`, and says whether it stopped at rows that are written as the pattern's are.
    pub fn search(
        &self,
        lines: &mut Lines<'_>,
        prose: &mut Prose,
        fault: &mut Option<ReadError>,
    ) -> ReadResult<bool> {
        let (mut has_gap, mut words) = (false, None);
        while let Some(piece) = lines.next()? {
            has_gap |= piece.previous == Kind::Blank && words.is_none();
            let has_cells = self.notation.could_be_in(&piece.text);
            let is_row = piece.kind == Kind::Row && piece.starts_line;
            let is_over = match piece.kind {
                Kind::Tag(tag) => tag != Tag::Other || self.is_inline,
                Kind::Blank | Kind::Comment | Kind::Words => false,
                Kind::Header | Kind::Mark(_) | Kind::Name => true,
                _ if starts_another_file(&prose.comments) => true,
                _ if has_cells => has_gap && self.is_titled,
                // A footnote such as `[1]`, or a word such as `boo`, starts no pattern.
                Kind::Brackets(_) => !literal::is_one_list(&piece.text),
                Kind::Runs => is_only_rle(&piece.text),
                Kind::Row => has_gap || piece.previous == Kind::Blank || !is_row,
            };
            if is_over {
                lines.unread = Some(piece);
                return Ok(has_cells && is_row);
            } else if !prose.take(&piece)? {
                prose.skip(piece.line, &piece.text);
            }
            if prose.rules.is_open {
                break;
            } else if has_cells || is_row {
                // Between two rows it is the words that are out of place.
                let blamed = words.take().filter(|_| is_row);
                fault.get_or_insert(blamed.unwrap_or_else(|| stray(piece.line, &piece.text)));
            } else if piece.kind == Kind::Words {
                words.get_or_insert_with(|| stray(piece.line, &piece.text));
            }
        }
        Ok(false)
    }
}
