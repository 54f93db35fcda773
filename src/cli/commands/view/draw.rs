//! The screen: the cells, a status line below them, and the help panel.

use std::ops::Range;

use crossterm::style::{Color, ContentStyle, Stylize, available_color_count};
use sparselife::BigInt;
use unicode_width::UnicodeWidthStr;

use super::{
    controls::HELP,
    viewer::{Mode, Viewer},
};
use crate::cli::{terminal::frame::Frame, values::brief};

/// From sparse to crowded, in colours of the 256 that show on both dark and light terminals.
const DENSITY_COLOURS: [u8; 5] = [25, 31, 37, 43, 42];

impl Viewer {
    pub fn draw(&mut self, frame: &mut Frame) {
        let field = (frame.width(), frame.height().saturating_sub(1));
        self.resize(field);
        self.painter.request(&self.viewport, &self.snapshot.pattern);
        self.draw_cells(frame, field);
        match &self.mode {
            Mode::Watching => {
                self.draw_status(frame);
                if !self.is_playing && !self.is_zoomed_out() {
                    let ((x, y), (across, down)) = (self.cursor(), self.glyphs.size());
                    frame.cursor = Some((x / across, y / down));
                }
            }
            Mode::Help => {
                self.draw_status(frame);
                draw_help(frame, field);
            }
            Mode::Naming(name) => draw_prompt(
                frame,
                &format!(
                    "Save {}as [{}]: {name}",
                    if self.selection.is_some() {
                        "the region "
                    } else {
                        ""
                    },
                    self.default_name()
                ),
            ),
            Mode::GoingTo(count) => draw_prompt(frame, &format!("Go to generation: {count}")),
            Mode::Confirming(path) => {
                draw_prompt(frame, &format!("Replace {}? (y/n) ", path.display()))
            }
        }
    }

    fn draw_cells(&self, frame: &mut Frame, (columns, rows): (u16, u16)) {
        let [selected_columns, selected_rows] = self.selected_characters(columns, rows);
        let colours = self
            .painter
            .picture
            .colours
            .as_ref()
            .filter(|_| self.has_colour);
        let colours: Option<Vec<_>> = colours.map(|colours| {
            let is_true_colour = available_color_count() > 256;
            let shown = |rgb: &Option<_>| rgb.map(|rgb| terminal_colour(rgb, is_true_colour));
            colours.iter().map(shown).collect()
        });
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)))
        {
            let (left, top) = self.glyphs.pixel_at((column, row));
            let shade_at = |x, y| {
                let [x, y] =
                    [(left, x), (top, y)].map(|(start, by)| usize::from(start) + usize::from(by));
                self.painter.picture.shade(x, y)
            };
            let (mut character, shade) = self.glyphs.character(shade_at);
            let mut style = ContentStyle::new();
            if let Some(colours) = &colours {
                let [upper, lower] = [0, 1].map(|y| colours[usize::from(shade_at(0, y))]);
                style.foreground_color = colours[usize::from(shade)].filter(|_| shade > 0);
                // Two cells in one character can each have their own colour.
                if character == '█' && upper != lower {
                    (character, style.foreground_color, style.background_color) =
                        ('▀', upper, lower);
                }
            } else if self.has_colour && shade > 0 {
                let rank = usize::from(u8::MAX - shade) / 32;
                let colour = DENSITY_COLOURS[(DENSITY_COLOURS.len() - 1).saturating_sub(rank)];
                style = style.with(Color::AnsiValue(colour));
            }
            if selected_columns.contains(&column) && selected_rows.contains(&row) {
                style = style.reverse();
            }
            frame.set(column, row, character, style);
        }
    }

    /// The columns and the rows of the screen that show any of the selected region.
    fn selected_characters(&self, columns: u16, rows: u16) -> [Range<u16>; 2] {
        let Some(region) = self.region() else {
            return [0..0, 0..0];
        };
        let (across, down) = self.glyphs.size();
        let span = |characters: u16,
                    pixels: u16,
                    start: i64,
                    cells: u64,
                    cell_at: &dyn Fn(u16) -> BigInt| {
            let (start, end) = (BigInt::from(start), BigInt::from(start) + cells);
            let before = |limit: &BigInt, last_pixel: u16| {
                let pixel =
                    |character: u16| character.saturating_mul(pixels).saturating_add(last_pixel);
                (0..characters)
                    .take_while(|&at| cell_at(pixel(at)) < *limit)
                    .count() as u16
            };
            let pixel_width = BigInt::from(self.viewport.cells_per_pixel());
            before(&(start - pixel_width + 1u8), pixels - 1)..before(&end, 0)
        };
        [
            span(columns, across, region.x, region.width, &|x| {
                self.viewport.cell_at(x, 0).0
            }),
            span(rows, down, region.y, region.height, &|y| {
                self.viewport.cell_at(0, y).1
            }),
        ]
    }

    fn draw_status(&self, frame: &mut Frame) {
        if let Some(message) = &self.message {
            return frame.print_status(&format!(" {message}"));
        }
        const HINT: &str = " ? help ";
        let room = frame.width().saturating_sub(HINT.len() as u16);
        let mut line = String::new();
        for fact in self.facts() {
            if line.is_empty() || line.len() + 1 + fact.len() <= room.into() {
                line += &format!(" {fact} ");
            }
        }
        frame.print_status(&line);
        frame.print(room, frame.last_row(), HINT.reverse().bold());
    }

    /// The parts of the status line, most important first.
    fn facts(&self) -> Vec<String> {
        let summary = &self.snapshot.summary;
        let (x, y) = self.cursor();
        let (x, y) = self.viewport.cell_at(x, y);
        let state = match (self.is_playing, self.is_busy()) {
            (true, _) => "playing",
            (false, true) => "working",
            (false, false) => "paused ",
        };
        let mut facts = vec![
            state.into(),
            format!("gen {}", brief(&summary.generation)),
            format!("pop {}", brief(&summary.population)),
            self.speed.to_string(),
            match self.viewport.cells_per_pixel().bits() - 1 {
                log2 @ ..10 => format!("zoom {}:{}", self.viewport.cell_size(), 1 << log2),
                log2 => format!("zoom 1:2^{log2}"),
            },
        ];
        facts.extend(
            self.region()
                .map(|region| format!("region {}x{}", region.width, region.height)),
        );
        facts.extend(self.is_following.then(|| "following".into()));
        facts.extend([
            format!("({}, {})", brief(&x), brief(&y)),
            summary.rule.to_string(),
            self.snapshot.engine.to_string(),
        ]);
        facts
    }
}

/// The colour itself, or the nearest in the cube of 6×6×6 among a terminal's 256.
fn terminal_colour([r, g, b]: [u8; 3], is_true_colour: bool) -> Color {
    if is_true_colour {
        return Color::Rgb { r, g, b };
    }
    // The levels are 0, 95, 135, 175, 215 and 255.
    let [r, g, b] = [r, g, b].map(|value| match value {
        ..48 => 0,
        48..115 => 1,
        _ => (value - 35) / 40,
    });
    Color::AnsiValue(16 + 36 * r + 6 * g + b)
}

/// A question on the status line. If it is too long, its end is shown: that is where typing goes.
fn draw_prompt(frame: &mut Frame, text: &str) {
    let room = usize::from(frame.width().saturating_sub(2));
    let mut tails = text.char_indices().map(|(start, _)| &text[start..]);
    let shown = tails.find(|tail| tail.width() <= room).unwrap_or_default();
    frame.print_status(&format!(" {shown}"));
    frame.cursor = Some((1 + shown.width() as u16, frame.last_row()));
}

fn draw_help(frame: &mut Frame, (columns, rows): (u16, u16)) {
    const KEYS_WIDTH: usize = 14;
    let actions_width = HELP
        .iter()
        .map(|(_, action)| action.len())
        .max()
        .unwrap_or(0);
    let inside = KEYS_WIDTH + actions_width + 2;
    let left = columns.saturating_sub(inside as u16 + 2) / 2;
    let top = rows.saturating_sub(HELP.len() as u16 + 2) / 2;
    frame.print(left, top, format!("┌{:─<inside$}┐", " Keys ").stylize());
    for (y, (keys, action)) in (top + 1..).zip(HELP) {
        frame.print(
            left,
            y,
            format!("│ {:KEYS_WIDTH$}{action:actions_width$} │", "").stylize(),
        );
        frame.print(left + 2, y, keys.bold());
    }
    let bottom = top + 1 + HELP.len() as u16;
    frame.print(left, bottom, format!("└{:─<inside$}┘", "").stylize());
}
