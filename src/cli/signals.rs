//! What a signal does: it asks work in hand to stop and save, and otherwise ends the program tidily.

use std::{
    ffi::c_int,
    io,
    sync::OnceLock,
    thread::{self, Thread},
    time::{Duration, Instant},
};

use signal_hook::{consts::SIGINT, low_level};
use sparselife::{
    CancelToken,
    sys::{self, Signal},
};

use super::{exit::Status, terminal::modes};

/// `timeout` signals both its child and its group, so one request can arrive twice within this time.
const REPEAT_WINDOW: Duration = Duration::from_millis(100);

/// Present once there is work to lose, with the thread that said so.
static TOKEN: OnceLock<(CancelToken, Thread)> = OnceLock::new();

/// The signal that cancelled the token, and when.
static FIRST: OnceLock<(c_int, Instant)> = OnceLock::new();

/// Signals as requests. The first cancels the token; a Ctrl-C after that quits at once.
#[derive(Clone, Debug)]
pub struct Signals(&'static CancelToken);

impl Signals {
    /// Treats signals so for the rest of the process. Call it once there is work to lose. The first
    /// signal also unparks this thread.
    pub fn catch() -> io::Result<Self> {
        Ok(Self(
            &TOKEN
                .get_or_init(|| (CancelToken::new(), thread::current()))
                .0,
        ))
    }

    /// The token that the first signal cancels.
    pub fn token(&self) -> &CancelToken {
        self.0
    }

    /// How to exit, if a signal has come.
    pub fn status(&self) -> Option<Status> {
        FIRST
            .get()
            .map(|&(signal, _)| Status::Signalled(signal as u8))
    }
}

pub fn install() {
    sys::survive_the_file_size_limit();
    // Where no thread is to be had, the work itself can still be done.
    let _ = sys::on_signal(answer);
}

fn answer(
    Signal {
        number,
        was_ignored,
    }: Signal,
) {
    match (TOKEN.get(), FIRST.get()) {
        (None, _) if was_ignored => {}
        // A shell stops a loop only if the command in it died of the signal.
        (None, _) => sys::remove_temporary_files(|| {
            let _ = low_level::emulate_default_handler(number);
            low_level::exit(128 + number);
        }),
        (Some((token, thread)), None) => {
            FIRST.get_or_init(|| (number, Instant::now()));
            token.cancel();
            thread.unpark();
        }
        (Some(_), Some((_, at))) if number == SIGINT && at.elapsed() > REPEAT_WINDOW => {
            modes::restore();
            sys::remove_temporary_files(|| low_level::exit(128 + SIGINT));
        }
        (Some(_), Some(_)) => {}
    }
}
