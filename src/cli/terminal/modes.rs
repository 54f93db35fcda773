//! Taking the terminal for the full screen, and giving it back from any thread.

use std::{
    io, panic,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::Context;
use crossterm::{
    cursor::Show,
    event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture},
    execute,
    terminal::{self, EnterAlternateScreen, LeaveAlternateScreen},
};

/// Whether the terminal is yet to be restored. A panic, a signal and `drop` may all try.
static TAKEN: AtomicBool = AtomicBool::new(false);

/// Takes the keys, the mouse and the screen, until [`restore`] or a panic.
pub fn take() -> anyhow::Result<()> {
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        restore();
        report_panic(panic);
    }));
    terminal::enable_raw_mode().context("cannot read keys from the terminal")?;
    TAKEN.store(true, Ordering::SeqCst);
    execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
    // Pasted text then comes as one event. On Windows, crossterm would take its markers for keys.
    if cfg!(unix) {
        execute!(io::stdout(), EnableBracketedPaste)?;
    }
    Ok(())
}

/// Nothing can be done about a terminal that has gone.
pub fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = execute!(
            io::stdout(),
            DisableMouseCapture,
            LeaveAlternateScreen,
            Show
        );
        let _ = terminal::disable_raw_mode();
    }
}
