//! Ctrl-C, SIGTERM and a closed terminal as requests to stop and save.

use std::{
    ffi::c_int,
    io,
    sync::{
        Arc,
        atomic::{AtomicU8, AtomicU64, Ordering::SeqCst},
    },
    time::Instant,
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    low_level,
};
use sparselife::CancelToken;

use super::exit::Status;

/// `timeout` signals both its child and its group, so one request can arrive twice within this time.
const ECHO_MILLISECONDS: u64 = 100;

/// The signals that have been caught. The first cancels the token; a second Ctrl-C quits at once.
#[derive(Clone, Debug, Default)]
pub struct Signals(Arc<Caught>);

#[derive(Debug, Default)]
struct Caught {
    token: CancelToken,
    /// The first signal's number, or 0.
    first: AtomicU8,
    /// When it came, in milliseconds since the handlers were installed.
    first_at: AtomicU64,
}

impl Signals {
    /// Catches signals for the rest of the process. Call it once there is work to lose.
    pub fn catch() -> io::Result<Self> {
        let signals = Self::default();
        let installed = Instant::now();
        for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
            let caught = Arc::clone(&signals.0);
            let handler =
                move || caught.record(signal as u8, installed.elapsed().as_millis() as u64);
            // SAFETY: the handler only reads the clock, uses atomics and calls `_exit`, which are all
            // async-signal-safe, and it cannot panic.
            unsafe { low_level::register(signal, handler) }?;
        }
        Ok(signals)
    }

    /// The token that the first signal cancels.
    pub fn token(&self) -> &CancelToken {
        &self.0.token
    }

    /// How to exit, if a signal has come.
    pub fn status(&self) -> Option<Status> {
        let signal = self.0.first.load(SeqCst);
        (signal != 0).then_some(Status::Signalled(signal))
    }
}

impl Caught {
    fn record(&self, signal: u8, now: u64) {
        if self.first.load(SeqCst) == 0 {
            self.first_at.store(now, SeqCst);
            self.first.store(signal, SeqCst);
            self.token.cancel();
        } else if c_int::from(signal) == SIGINT
            && now.saturating_sub(self.first_at.load(SeqCst)) > ECHO_MILLISECONDS
        {
            low_level::exit(128 + SIGINT);
        }
    }
}

/// Makes a write past `ulimit -f` fail as one to a full disk does, rather than kill the process.
pub fn survive_the_file_size_limit() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// SIGHUP, unless `nohup` has asked for it to be ignored.
#[cfg(unix)]
fn hangup() -> Option<c_int> {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    let disposition = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action);
        action.sa_sigaction
    };
    (disposition != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<c_int> {
    None
}
