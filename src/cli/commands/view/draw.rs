//! The screen: the cells, a status line below them, and the help panel.

use std::{array, ops::Range};

use crossterm::style::{Color, ContentStyle, Stylize, available_color_count};
use sparselife::{BigInt, BigUint, editor::Window};
use unicode_width::UnicodeWidthStr;

use super::{
    controls::{HELP, PASTING_KEYS},
    viewer::{Mode, Viewer},
};
use crate::cli::{terminal::frame::Frame, values::brief};

/// From sparse to crowded, in colours of the 256 that show on both dark and light terminals.
const DENSITY_COLOURS: [u8; 5] = [25, 31, 37, 43, 42];

impl Viewer {
    pub fn draw(&mut self, frame: &mut Frame) {
        let field = (frame.width(), frame.height().saturating_sub(1));
        self.resize(field);
        self.draw_cells(frame, field);
        match &self.mode {
            Mode::Watching => {
                self.draw_status(frame);
                if !self.link.snapshot.is_playing && !self.is_zoomed_out() {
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
                    if self.corners.is_some() {
                        "the region "
                    } else {
                        ""
                    },
                    self.default_name()
                ),
            ),
            Mode::GoingTo(count) => draw_prompt(frame, &format!("Go to generation: {count}")),
            Mode::Quitting => draw_prompt(frame, "Quit and lose your edits? (y/n, or s to save) "),
            Mode::Replacing(path) => {
                draw_prompt(frame, &format!("Replace {}? (y/n) ", path.display()))
            }
        }
    }

    fn draw_cells(&self, frame: &mut Frame, (columns, rows): (u16, u16)) {
        let [selected_columns, selected_rows] = self.selected_characters(columns, rows);
        let (pixel_at, colours) = (self.pixels(), self.colours());
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)))
        {
            let (left, top) = self.glyphs.pixel_at((column, row));
            let value_at = |x, y| pixel_at(left.saturating_add(x), top.saturating_add(y));
            let (mut character, value) = self.glyphs.character(value_at);
            let mut style = ContentStyle::new();
            style.foreground_color = colours[usize::from(value)];
            // Two pixels in one character can each have their own colour.
            let [upper, lower] = [0, 1].map(|y| colours[usize::from(value_at(0, y))]);
            if character == '█' && upper != lower {
                (character, style.foreground_color, style.background_color) = ('▀', upper, lower);
            }
            if selected_columns.contains(&column) && selected_rows.contains(&row) {
                style = style.reverse();
            }
            frame.set(column, row, character, style);
        }
    }

    /// The value of each pixel, with a floating paste on top: a state, or under two states a brightness.
    fn pixels(&self) -> impl Fn(u16, u16) -> u8 + use<> {
        let (viewport, snapshot) = (&self.viewport, &self.link.snapshot);
        let (level, (x, y)) = (
            viewport.cells_per_pixel().bits() as u32 - 1,
            viewport.cell_at(0, 0),
        );
        let window = Window {
            x: x >> level,
            y: y >> level,
            level,
            width: viewport.width(),
            height: viewport.height(),
        };
        // No terminal has too many pixels; one that claims to stays blank.
        let drawn = Some(&window).filter(|window| window.is_drawable());
        let cells = drawn.map(|window| snapshot.drawing.draw(window));
        let paste = drawn.and_then(|window| Some(snapshot.floating.as_ref()?.draw(window)));
        // Zoomed in, several pixels of the screen show one of the window.
        let place = |cell: BigInt, first| usize::try_from((cell >> level) - first).unwrap_or(0);
        let columns = (0..=window.width).map(|x| place(viewport.cell_at(x, 0).0, &window.x));
        let rows = (0..=window.height).map(|y| place(viewport.cell_at(0, y).1, &window.y));
        let (columns, rows): (Vec<_>, Vec<_>) = (columns.collect(), rows.collect());
        move |x, y| {
            let (column, row) = (columns[usize::from(x)], rows[usize::from(y)]);
            let layers = paste.iter().chain(&cells);
            let mut values = layers.map(|layer| layer.pixel(column, row));
            values.find(|&value| value > 0).unwrap_or(0)
        }
    }

    /// The colour of each value of a pixel.
    fn colours(&self) -> [Option<Color>; 256] {
        let rule = self.link.snapshot.pattern().rule();
        let (is_true_colour, is_zoomed_out) = (available_color_count() > 256, self.is_zoomed_out());
        let colour = |value: u8| {
            let (own, brightness) = match rule.states() {
                2 => (rule.colour(1).filter(|_| !is_zoomed_out), value),
                _ => (rule.colour(value), u8::MAX),
            };
            let rank = usize::from(u8::MAX - brightness) / 32;
            let density = DENSITY_COLOURS[(DENSITY_COLOURS.len() - 1).saturating_sub(rank)];
            own.map_or(Color::AnsiValue(density), |rgb| {
                terminal_colour(rgb, is_true_colour)
            })
        };
        array::from_fn(|value| (self.has_colour && value > 0).then(|| colour(value as u8)))
    }

    /// The columns and the rows of the screen that show any of a floating paste, or else of the region.
    fn selected_characters(&self, columns: u16, rows: u16) -> [Range<u16>; 2] {
        let paste = self.link.snapshot.floating.as_ref().map(|it| it.outline());
        let Some(region) = paste.or_else(|| self.region()) else {
            return [0..0, 0..0];
        };
        let (across, down) = self.glyphs.size();
        let span = |characters: u16,
                    pixels: u16,
                    start: BigInt,
                    cells: BigUint,
                    cell_at: &dyn Fn(u16) -> BigInt| {
            let end = &start + BigInt::from(cells);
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
        if let Some(message) = &self.link.message {
            return frame.print_status(&format!(" {message}"));
        } else if let Some(paste) = &self.link.snapshot.floating {
            let (x, y) = (brief(&paste.outline().x), brief(&paste.outline().y));
            return frame.print_status(&format!(" paste at ({x}, {y})  {PASTING_KEYS}"));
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
        let (snapshot, (x, y)) = (&self.link.snapshot, self.cell_at_cursor());
        let state = match (snapshot.is_playing, self.link.is_busy()) {
            (true, _) => "playing",
            (false, true) => "working",
            (false, false) => "paused ",
        };
        let mut facts = vec![
            state.into(),
            format!("gen {}", brief(snapshot.pattern().generation())),
            format!("pop {}", brief(&snapshot.drawing.population)),
            match snapshot.pace.step_log2 {
                0 => format!("{} gen/s", snapshot.pace.per_second),
                log2 => format!("step 2^{log2}"),
            },
            match self.viewport.cells_per_pixel().bits() - 1 {
                log2 @ ..10 => format!("zoom {}:{}", self.viewport.cell_size(), 1 << log2),
                log2 => format!("zoom 1:2^{log2}"),
            },
        ];
        facts
            .extend(self.region().map(|region| {
                format!("region {}x{}", brief(&region.width), brief(&region.height))
            }));
        facts.extend(self.is_following.then(|| "following".into()));
        facts.extend([
            format!("({}, {})", brief(&x), brief(&y)),
            snapshot.pattern().rule().to_string(),
        ]);
        facts.extend(snapshot.engine.map(|engine| engine.to_string()));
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
