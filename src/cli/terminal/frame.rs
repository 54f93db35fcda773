//! One screenful of characters, and the least output that turns the one before into it.

use std::{fmt::Display, io};

use crossterm::{
    cursor::{Hide, MoveTo, Show},
    queue,
    style::{ContentStyle, PrintStyledContent, StyledContent, Stylize},
    terminal::{Clear, ClearType},
};
use unicode_width::UnicodeWidthChar;

/// A column's character and style. The second column of a wide character has none.
type Column = (Option<char>, ContentStyle);

pub struct Frame {
    width: u16,
    rows: Vec<Vec<Column>>,
    /// Where the cursor is shown, if it is.
    pub cursor: Option<(u16, u16)>,
}

impl Frame {
    pub fn new(width: u16, height: u16) -> Self {
        let blank = vec![(Some(' '), ContentStyle::new()); width.into()];
        Self {
            width,
            rows: vec![blank; height.into()],
            cursor: None,
        }
    }

    pub fn width(&self) -> u16 {
        self.width
    }

    pub fn height(&self) -> u16 {
        self.rows.len() as u16
    }

    pub fn last_row(&self) -> u16 {
        self.height().saturating_sub(1)
    }

    /// Puts a character there if it fits and is not a control, and returns the column after it.
    pub fn set(&mut self, x: u16, y: u16, character: char, style: ContentStyle) -> u16 {
        let end = x.saturating_add(character.width().unwrap_or(0) as u16);
        let row = self.rows.get_mut(usize::from(y));
        if let Some([first, rest @ ..]) = row.and_then(|row| row.get_mut(x.into()..end.into())) {
            *first = (Some(character), style);
            rest.fill((None, style));
        }
        end
    }

    /// Writes as much of the text as fits, and returns the column after it.
    pub fn print(&mut self, x: u16, y: u16, text: StyledContent<impl Display>) -> u16 {
        let characters = text.content().to_string();
        (characters.chars()).fold(x, |x, character| self.set(x, y, character, *text.style()))
    }

    /// Fills the last row with the text, in reverse video.
    pub fn print_status(&mut self, text: &str) {
        let padding = " ".repeat(self.width.into());
        self.print(0, self.last_row(), format!("{text}{padding}").reverse());
    }

    /// Writes what makes a terminal that shows `shown` show this.
    pub fn write_changes(&self, shown: &Self, out: &mut Vec<u8>) -> io::Result<()> {
        if (self.width, self.height()) != (shown.width, shown.height()) {
            queue!(out, Clear(ClearType::All))?;
            return self.write_changes(&Self::new(self.width, self.height()), out);
        }
        queue!(out, Hide)?;
        for (y, (row, old)) in (0..).zip(self.rows.iter().zip(&shown.rows)) {
            let mut changes = (0..row.len()).filter(|&x| row[x] != old[x]);
            let Some(first) = changes.next() else {
                continue;
            };
            let last = changes.next_back().unwrap_or(first);
            queue!(out, MoveTo(first as u16, y))?;
            for run in row[first..=last].chunk_by(|left, right| left.1 == right.1) {
                let text: String = run.iter().filter_map(|column| column.0).collect();
                queue!(out, PrintStyledContent(run[0].1.apply(text)))?;
            }
        }
        (self.cursor).map_or(Ok(()), |(x, y)| queue!(out, MoveTo(x, y), Show))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_take_two_columns_and_controls_none() {
        let (mut terminal, mut shown) = (vt100::Parser::new(2, 7, 0), Frame::new(0, 0));
        for (text, expected) in [
            ("生命ゲーム", "生命ゲ"),
            ("a\x1b[2J\n命", "a[2J命"),
            ("ab", "ab"),
        ] {
            let (mut frame, mut changes) = (Frame::new(7, 2), Vec::new());
            frame.print(0, 0, text.stylize());
            frame.write_changes(&shown, &mut changes).unwrap();
            terminal.process(&changes);
            assert_eq!(terminal.screen().contents().trim_end(), expected);
            shown = frame;
        }
    }
}
