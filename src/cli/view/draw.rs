//! The screen: the cells, a status line below them, and the help panel.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::{Color, Stylize},
    text::Line,
    widgets::{Block, Clear, Padding, Paragraph},
};

use super::{
    controls::HELP,
    viewer::{Mode, Viewer},
};
use crate::cli::values::brief;

/// From sparse to crowded, in colours of the 256 that show on both dark and light terminals.
const DENSITY_COLOURS: [u8; 5] = [25, 31, 37, 43, 42];

impl Viewer {
    pub fn draw(&mut self, frame: &mut Frame) {
        let [field, status] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
        self.resize(field.as_size());
        self.painter.order(&self.viewport, &self.snapshot.pattern);
        self.draw_cells(frame, field);
        match &self.mode {
            Mode::Watching => {
                self.draw_status(frame, status);
                if !self.is_playing && !self.is_zoomed_out() {
                    let ((x, y), (across, down)) = (self.cursor(), self.glyphs.size());
                    frame.set_cursor_position((x / across, y / down));
                }
            }
            Mode::Help => {
                self.draw_status(frame, status);
                draw_help(frame, field);
            }
            Mode::Naming(name) => draw_prompt(
                frame,
                status,
                &format!("Save as [{}]: {name}", self.default_name()),
            ),
            Mode::Confirming(path) => draw_prompt(
                frame,
                status,
                &format!("Replace {}? (y/n) ", path.display()),
            ),
        }
    }

    fn draw_cells(&self, frame: &mut Frame, field: Rect) {
        for position in field.positions() {
            let (left, top) = self.glyphs.pixel_at(position);
            let (character, shade) = self.glyphs.character(|x, y| {
                let [x, y] =
                    [(left, x), (top, y)].map(|(start, by)| usize::from(start) + usize::from(by));
                self.painter.picture.shade(x, y)
            });
            let cell = frame.buffer_mut()[position].set_char(character);
            if self.has_colour && shade > 0 {
                let rank = usize::from(u8::MAX - shade) / 32;
                cell.set_fg(Color::Indexed(
                    DENSITY_COLOURS[(DENSITY_COLOURS.len() - 1).saturating_sub(rank)],
                ));
            }
        }
    }

    fn draw_status(&self, frame: &mut Frame, area: Rect) {
        if let Some(message) = &self.message {
            return frame.render_widget(Line::from(format!(" {message}")).reversed(), area);
        }
        const HINT: &str = " ? help ";
        let [facts, hint] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(HINT.len() as u16)])
                .areas(area);
        let mut line = String::new();
        for fact in self.facts() {
            if line.is_empty() || line.len() + 1 + fact.len() <= facts.width.into() {
                line += &format!(" {fact} ");
            }
        }
        frame.render_widget(Line::from(line).reversed(), facts);
        frame.render_widget(Line::from(HINT).reversed().bold(), hint);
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
        facts.extend(self.is_following.then(|| "following".into()));
        facts.extend([
            format!("({}, {})", brief(&x), brief(&y)),
            summary.rule.to_string(),
            self.snapshot.engine.to_string(),
        ]);
        facts
    }
}

/// A question on the status line. If it is too long, its end is shown: that is where typing goes.
fn draw_prompt(frame: &mut Frame, area: Rect, text: &str) {
    let line = Line::from(format!(" {text}"));
    let width = u16::try_from(line.width()).unwrap_or(u16::MAX);
    let hidden = width.saturating_sub(area.width.saturating_sub(1));
    frame.render_widget(Paragraph::new(line).scroll((0, hidden)).reversed(), area);
    frame.set_cursor_position((width - hidden, area.y));
}

fn draw_help(frame: &mut Frame, field: Rect) {
    let lines =
        HELP.map(|(keys, action)| Line::from(vec![format!("{keys:14}").bold(), action.into()]));
    let width = lines.iter().map(Line::width).max().unwrap_or(0) as u16 + 4;
    let area = field.centered(
        Constraint::Length(width),
        Constraint::Length(HELP.len() as u16 + 2),
    );
    let border = Block::bordered()
        .title(" Keys ")
        .padding(Padding::horizontal(1));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines.to_vec()).block(border), area);
}
