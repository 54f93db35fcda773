//! What the keys and the mouse do.

use std::{mem, ops::ControlFlow, path::PathBuf};

use crossterm::event::{
    Event,
    KeyCode::{self, Char, Enter, Esc},
    KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use sparselife::{
    analysis::Transform,
    editor::{Command, Snapshot},
};

use super::{
    glyphs::Glyphs,
    viewer::{Drag, Mode, Viewer},
};
use crate::cli::values;

/// The text of the help panel.
pub const HELP: [(&str, &str); 19] = [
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
    ("paste", "float RLE from the clipboard; Enter places it"),
    ("u  U", "undo; redo"),
    ("b", "Braille dots or half blocks"),
    ("r", "reset to the start"),
    ("v", "mark a corner of a region; the other; neither"),
    ("s", "save the region, or everything, to a file"),
    ("q  Esc", "quit"),
];

/// What the status line offers while a paste floats.
pub const PASTING_KEYS: &str = "Enter places, Esc drops, t turns, T flips, n p phase";

impl Viewer {
    /// Breaks if the user has asked to quit.
    pub fn handle(&mut self, event: &Event) -> ControlFlow<()> {
        self.link.catch_up();
        let outcome = match *event {
            Event::Key(key) => {
                self.link.message = None;
                match (mem::replace(&mut self.mode, Mode::Watching), key.code) {
                    (Mode::Quitting, Char('y' | 'Y')) => return ControlFlow::Break(()),
                    (Mode::Watching, Esc) if self.is_pasting() => self.command(key),
                    (Mode::Watching, Char('q') | Esc) | (Mode::Help, Char('q'))
                        if !key.modifiers.contains(KeyModifiers::CONTROL) =>
                    {
                        if !self.link.has_unsaved_edits() {
                            return ControlFlow::Break(());
                        }
                        self.mode = Mode::Quitting;
                        Ok(())
                    }
                    (Mode::Watching, _) | (Mode::Quitting, Char('s')) => self.command(key),
                    (Mode::Naming(name), _) => self.type_name(name, key),
                    (Mode::GoingTo(count), _) => self.type_generation(count, key),
                    (Mode::Replacing(path), Char('y' | 'Y')) => self.save(&path),
                    (Mode::Help | Mode::Replacing(_) | Mode::Quitting, _) => Ok(()),
                }
            }
            Event::Paste(ref text) => match &mut self.mode {
                Mode::Naming(typed) | Mode::GoingTo(typed) => {
                    typed.extend(text.chars().filter(|letter| !letter.is_control()));
                    Ok(())
                }
                _ => {
                    self.mode = Mode::Watching;
                    self.paste(text)
                }
            },
            Event::Mouse(mouse) if self.mode == Mode::Watching => self.point(mouse),
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            self.link.message = Some(format!("error: {error:#}"));
        }
        ControlFlow::Continue(())
    }

    fn command(&mut self, key: KeyEvent) -> anyhow::Result<()> {
        use KeyCode::{BackTab, Down, Left, Right, Tab, Up};
        let (x, y) = self.cursor();
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        let Snapshot {
            is_playing, pace, ..
        } = *self.link.snapshot;
        let is_pasting = self.is_pasting();
        match key.code {
            Char('z') if has_control => self.link.send(Command::Undo),
            Char('y') if has_control => self.link.send(Command::Redo),
            Char(_) if has_control => {}
            Char('u') => self.link.send(Command::Undo),
            Char('U') => self.link.send(Command::Redo),

            Char('x') | Enter if is_pasting => self.link.send(Command::Place),
            Char('t') if is_pasting => self.link.send(Command::Turn(Transform::Cw)),
            Char('T') if is_pasting => self.link.send(Command::Turn(Transform::FlipX)),
            Char('n' | '.') if is_pasting => self.link.send(Command::Phase(1)),
            Char('p' | ',') if is_pasting => self.link.send(Command::Phase(-1)),
            Esc => self.link.send(Command::Deselect),

            Char(' ') if is_playing => self.link.send(Command::Stop),
            Char(' ') => self.stop_for(Command::Play),
            Char('n' | '.') => self.link.send(Command::Step(1u8.into())),
            Tab => self.link.send(Command::Step(pace.step())),
            Char('p' | ',') => self.link.send(Command::Back(1u8.into())),
            BackTab => self.link.send(Command::Back(pace.step())),
            Char('g') => self.mode = Mode::GoingTo(String::new()),
            Char('r') => self.stop_for(Command::Reset),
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
            Char('b') if self.glyphs == Glyphs::Braille => self.glyphs = Glyphs::HalfBlocks,
            Char('b') => self.glyphs = Glyphs::Braille,

            Char('x') | Enter => self.toggle((x, y))?,
            Char('v') => self.mark_corner(),
            Char('s') => {
                self.link.stop_and_wait();
                self.mode = Mode::Naming(String::new());
            }
            Char('?') => self.mode = Mode::Help,
            _ => {}
        }
        Ok(())
    }

    /// Gives up whatever is slow, so that the command does not have to wait.
    fn stop_for(&mut self, command: Command) {
        self.link.send(Command::Stop);
        self.link.send(command);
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

    fn type_name(&mut self, name: String, key: KeyEvent) -> anyhow::Result<()> {
        match key.code {
            Esc => {}
            Enter => {
                let path = PathBuf::from(if name.is_empty() {
                    self.default_name()
                } else {
                    name
                });
                match path.exists() {
                    true => self.mode = Mode::Replacing(path),
                    false => self.save(&path)?,
                }
            }
            _ => self.mode = Mode::Naming(edited(name, key)),
        }
        Ok(())
    }

    fn type_generation(&mut self, count: String, key: KeyEvent) -> anyhow::Result<()> {
        match key.code {
            Esc => {}
            Enter => {
                let generation = values::count(count.trim()).map_err(anyhow::Error::msg)?;
                self.stop_for(Command::GoTo(generation));
            }
            _ => self.mode = Mode::GoingTo(edited(count, key)),
        }
        Ok(())
    }

    /// Where to save if no name is typed. Only macrocell holds a vast pattern.
    pub fn default_name(&self) -> String {
        let drawing = &self.link.snapshot.drawing;
        let generation = drawing.pattern.generation();
        match (generation.bits(), drawing.population.bits()) {
            (..=60, ..=24) => format!("generation-{generation}.rle"),
            (..=60, _) => format!("generation-{generation}.mc"),
            _ => "pattern.mc".into(),
        }
    }

    fn point(&mut self, mouse: MouseEvent) -> anyhow::Result<()> {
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
            ) => match self.is_pasting() {
                true => self.link.send(Command::Place),
                false => self.toggle((x, y))?,
            },
            _ => {}
        }
        Ok(())
    }
}

fn edited(mut text: String, key: KeyEvent) -> String {
    match key.code {
        Char('u') if key.modifiers == KeyModifiers::CONTROL => text.clear(),
        Char(letter) => text.push(letter),
        KeyCode::Backspace => drop(text.pop()),
        _ => {}
    }
    text
}
