//! The signals that ask a process to end, delivered on a thread where any code may answer them.

use std::{ffi::c_int, io, thread};

use signal_hook::consts::signal::*;

/// A request to end.
#[derive(Clone, Copy, Debug)]
pub struct Signal {
    /// The system's number for it.
    pub number: c_int,
    /// Whether the process was started with it ignored, as a shell's background job is with Ctrl-C.
    pub was_ignored: bool,
}

/// Calls `handler` at each Ctrl-C, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2 and SIGXCPU, and at SIGHUP
/// unless `nohup` has asked for it to be ignored.
///
/// # Errors
/// The system grants no thread or pipe, and the signals keep their usual effect.
#[cfg(unix)]
pub fn on_signal(mut handler: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    let mut wanted = vec![SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU, SIGHUP];
    let ignored: Vec<_> = wanted
        .iter()
        .copied()
        .filter(|&number| is_ignored(number))
        .collect();
    wanted.retain(|&number| number != SIGHUP || !ignored.contains(&SIGHUP));
    let mut signals = signal_hook::iterator::Signals::new([0; 0])?;
    let handle = signals.handle();
    thread::Builder::new()
        .name("signals".into())
        .spawn(move || {
            for number in signals.forever() {
                handler(Signal {
                    number,
                    was_ignored: ignored.contains(&number),
                });
            }
        })?;
    wanted
        .into_iter()
        .try_for_each(|number| handle.add_signal(number))
}

/// Calls `handler` at each Ctrl-C, Ctrl-Break and SIGTERM.
///
/// # Errors
/// The system grants no thread, and the signals keep their usual effect.
#[cfg(windows)]
pub fn on_signal(mut handler: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    use std::sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    };

    let flag = Arc::new(AtomicUsize::new(0));
    let raised = Arc::clone(&flag);
    thread::Builder::new()
        .name("signals".into())
        .spawn(move || {
            loop {
                match raised.swap(0, Ordering::SeqCst) as c_int {
                    0 => thread::sleep(std::time::Duration::from_millis(20)),
                    number => handler(Signal {
                        number,
                        was_ignored: false,
                    }),
                }
            }
        })?;
    for number in [SIGINT, SIGBREAK, SIGTERM] {
        signal_hook::flag::register_usize(number, Arc::clone(&flag), number as usize)?;
    }
    Ok(())
}

/// Makes a write past `ulimit -f` fail as one to a full disk does, rather than kill the process.
pub fn survive_the_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(SIGXFSZ, std::sync::Arc::default());
}

#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    let disposition = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction
    };
    disposition == libc::SIG_IGN
}
