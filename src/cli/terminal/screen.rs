//! The terminal in full-screen mode. It is given back on every way out: return, signal or panic.

use std::{
    env,
    io::{self, IsTerminal, Write},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use anyhow::bail;
use crossterm::{
    event::{self, Event, KeyCode, KeyEventKind, KeyModifiers, MouseEventKind},
    terminal,
};
use signal_hook::consts::SIGINT;

use super::{frame::Frame, modes};
use crate::cli::{exit::Status, signals::Signals};

pub struct Screen {
    /// What the terminal shows now.
    shown: Frame,
    events: Receiver<io::Result<Event>>,
    signals: Signals,
}

pub enum Input {
    Event(Event),
    /// Nothing happened in the time allowed.
    Idle,
    /// Ctrl-C, or a signal: end with this status.
    Stop(Status),
}

impl Screen {
    /// Fails unless there is a terminal to draw on. `instead` says what works without one.
    pub fn require(what: &str, instead: &str) -> anyhow::Result<()> {
        if !io::stdout().is_terminal() {
            bail!("{what} needs a terminal, and standard output is not one\n  {instead}");
        }
        if env::var_os("TERM").is_some_and(|name| name == "dumb") {
            bail!(
                "{what} needs a terminal that can move its cursor, and TERM is 'dumb'\n  {instead}"
            );
        }
        Ok(())
    }

    pub fn open() -> anyhow::Result<Self> {
        let (sender, events) = mpsc::channel();
        let screen = Self {
            events,
            signals: Signals::catch()?,
            shown: Frame::new(0, 0),
        };
        modes::take()?;
        // Crossterm never returns from reading a terminal that has been closed.
        thread::Builder::new().spawn(move || while sender.send(event::read()).is_ok() {})?;
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let (width, height) = terminal::size()?;
        let mut frame = Frame::new(width, height);
        draw(&mut frame);
        let mut changes = Vec::new();
        frame.write_changes(&self.shown, &mut changes)?;
        self.shown = frame;
        io::stdout().write_all(&changes)?;
        io::stdout().flush()
    }

    /// Waits at most `timeout` for a key, a mouse action or a change of size.
    pub fn input(&self, timeout: Duration) -> io::Result<Input> {
        let event = self.events.recv_timeout(timeout).ok().transpose();
        if let Some(status) = self.signals.status() {
            return Ok(Input::Stop(status));
        }
        if !io::stdout().is_terminal() {
            return Err(io::Error::other("the terminal was closed"));
        }
        Ok(match event? {
            Some(Event::Key(key)) if key.kind == KeyEventKind::Release => Input::Idle,
            Some(Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved => Input::Idle,
            // In raw mode, Ctrl-C arrives as a key.
            Some(Event::Key(key))
                if (key.code, key.modifiers) == (KeyCode::Char('c'), KeyModifiers::CONTROL) =>
            {
                Input::Stop(Status::Signalled(SIGINT as u8))
            }
            Some(event) => Input::Event(event),
            None => Input::Idle,
        })
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        modes::restore();
    }
}

/// Whether the user allows colour: see <https://no-color.org>.
pub fn has_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
