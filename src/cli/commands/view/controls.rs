//! What the keys and the mouse do.

use std::{mem, ops::ControlFlow, path::PathBuf};

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use crate::cli::values;

use super::{
    glyphs::Glyphs,
    viewer::{Drag, Mode, Viewer},
};

/// The text of the help panel.
pub const HELP: [(&str, &str); 17] = [
    ("space", "play or pause"),
    ("n  Tab", "one generation; one step at this speed"),
    ("p  Shift-Tab", "one generation back; one step back"),
    ("g", "go to a generation"),
    ("]  [", "twice as fast; half as fast"),
    ("}  {", "1024 times faster; slower"),
    ("arrows  hjkl", "pan (or drag)"),
    ("with Shift", "pan by one cell"),
    ("+  -", "zoom (or turn the wheel)"),
    ("f", "fit the pattern on the screen"),
    ("F", "follow it as it moves and grows"),
    ("x  Enter", "toggle the cell at the cursor (or click)"),
    ("b", "Braille dots or half blocks"),
    ("r", "reset to the start"),
    ("v", "mark a corner of a region; the other; neither"),
    ("s", "save the region, or everything, to a file"),
    ("q  Esc", "quit"),
];

impl Viewer {
    /// Breaks if the user has asked to quit.
    pub fn handle(&mut self, event: &Event) -> ControlFlow<()> {
        match *event {
            Event::Key(key) => {
                self.message = None;
                match mem::replace(&mut self.mode, Mode::Watching) {
                    Mode::Watching => return self.command(key),
                    Mode::Help if key.code == KeyCode::Char('q') => return ControlFlow::Break(()),
                    Mode::Naming(name) => self.type_name(name, key),
                    Mode::GoingTo(count) => self.type_generation(count, key),
                    Mode::Confirming(path) if matches!(key.code, KeyCode::Char('y' | 'Y')) => {
                        self.save(path)
                    }
                    Mode::Help | Mode::Confirming(_) => {}
                }
            }
            Event::Mouse(mouse) if self.mode == Mode::Watching => self.point(mouse),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn command(&mut self, key: KeyEvent) -> ControlFlow<()> {
        use KeyCode::{BackTab, Char, Down, Enter, Esc, Left, Right, Tab, Up};
        let (x, y) = self.cursor();
        match key.code {
            Char(_) if key.modifiers.contains(KeyModifiers::CONTROL) => {}
            Char('q') | Esc => return ControlFlow::Break(()),
            Char(' ') => {
                self.interrupt();
                self.is_playing = !self.is_playing;
            }
            Char('n' | '.') => {
                self.pause();
                self.single_step();
            }
            Tab => {
                self.pause();
                self.advance_one_frame();
            }
            Char('p' | ',') => self.step_back(1u8.into()),
            BackTab => self.step_back(self.speed.step()),
            Char('g') => self.mode = Mode::GoingTo(String::new()),
            Char('v') => self.mark_corner(),
            Char(']' | '>') => self.double_speed(1),
            Char('[' | '<') => self.double_speed(-1),
            Char('}') => self.double_speed(10),
            Char('{') => self.double_speed(-10),
            Left | Char('h' | 'H') => self.nudge(-1, 0, key),
            Right | Char('l' | 'L') => self.nudge(1, 0, key),
            Up | Char('k' | 'K') => self.nudge(0, -1, key),
            Down | Char('j' | 'J') => self.nudge(0, 1, key),
            Char('+' | '=') => self.viewport.zoom_in(x, y),
            Char('-' | '_') => self.viewport.zoom_out(x, y),
            Char('f') => self.fit(),
            Char('F') if self.is_following => self.is_following = false,
            Char('F') => {
                self.is_following = true;
                self.follow();
            }
            Char('x') | Enter => self.toggle((x, y)),
            Char('b') if self.glyphs == Glyphs::Braille => self.glyphs = Glyphs::HalfBlocks,
            Char('b') => self.glyphs = Glyphs::Braille,
            Char('r') => self.reset(),
            Char('s') => {
                self.halt();
                self.mode = Mode::Naming(String::new());
            }
            Char('?') => self.mode = Mode::Help,
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn double_speed(&mut self, times: i32) {
        self.speed = self.speed.doubled(times);
        if self.is_playing {
            self.interrupt();
        }
    }

    /// Pans by an eighth of the screen's height, or by one cell with Shift.
    fn nudge(&mut self, right: i64, down: i64, key: KeyEvent) {
        let cell = self.viewport.cell_size();
        let pixels = match key.modifiers.contains(KeyModifiers::SHIFT) {
            true => cell,
            false => (self.viewport.height() / 8).max(1).next_multiple_of(cell),
        };
        self.pan(right * i64::from(pixels), down * i64::from(pixels));
    }

    fn type_name(&mut self, name: String, key: KeyEvent) {
        match key.code {
            KeyCode::Esc => {}
            KeyCode::Enter => {
                let path = PathBuf::from(if name.is_empty() {
                    self.default_name()
                } else {
                    name
                });
                match path.exists() {
                    true => self.mode = Mode::Confirming(path),
                    false => self.save(path),
                }
            }
            _ => self.mode = Mode::Naming(edited(name, key)),
        }
    }

    fn type_generation(&mut self, count: String, key: KeyEvent) {
        match key.code {
            KeyCode::Esc => {}
            KeyCode::Enter => match values::count(count.trim()) {
                Ok(generation) => self.go_to(generation),
                Err(error) => self.message = Some(format!("error: {error}")),
            },
            _ => self.mode = Mode::GoingTo(edited(count, key)),
        }
    }

    /// Where to save if no name is typed. Only macrocell holds a vast pattern.
    pub fn default_name(&self) -> String {
        let summary = &self.snapshot.summary;
        match (summary.generation.bits(), summary.population.bits()) {
            (..=60, ..=24) => format!("generation-{}.rle", summary.generation),
            (..=60, _) => format!("generation-{}.mc", summary.generation),
            _ => "pattern.mc".into(),
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = (mouse.column, mouse.row);
        let (x, y) = self.glyphs.pixel_at(at);
        match (mouse.kind, self.drag.take()) {
            (MouseEventKind::ScrollUp, _) => self.viewport.zoom_in(x, y),
            (MouseEventKind::ScrollDown, _) => self.viewport.zoom_out(x, y),
            (MouseEventKind::Down(MouseButton::Left), _) if y < self.viewport.height() => {
                self.drag = Some(Drag {
                    at,
                    has_moved: false,
                });
            }
            (MouseEventKind::Drag(MouseButton::Left), Some(drag)) => {
                let (from_x, from_y) = self.glyphs.pixel_at(drag.at);
                self.pan(
                    i64::from(from_x) - i64::from(x),
                    i64::from(from_y) - i64::from(y),
                );
                let has_moved = drag.has_moved || at != drag.at;
                self.drag = Some(Drag { at, has_moved });
            }
            (
                MouseEventKind::Up(MouseButton::Left),
                Some(Drag {
                    has_moved: false, ..
                }),
            ) => self.toggle((x, y)),
            _ => {}
        }
    }
}

fn edited(mut text: String, key: KeyEvent) -> String {
    match key.code {
        KeyCode::Char('u') if key.modifiers == KeyModifiers::CONTROL => text.clear(),
        KeyCode::Char(letter) => text.push(letter),
        KeyCode::Backspace => drop(text.pop()),
        _ => {}
    }
    text
}
