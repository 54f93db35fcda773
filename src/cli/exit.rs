//! How a command ends: its message on standard error, and its exit status.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use sparselife::{
    format::{ReadError, ReadErrorKind, printable},
    sys,
};

use super::terminal::modes;

/// How a command that met no error ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done,
    /// Some input was bad, and has been reported.
    Failed,
    /// A time or memory limit ended it early.
    Limited,
    /// This signal ended it early.
    Signalled(u8),
}

/// Flags that make no sense together, in a way that only the command can tell.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Work that a limit kept from starting.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Limit(pub String);

/// Reports an error without ending.
pub fn report(error: &anyhow::Error) {
    note(format_args!("error: {error:#}"));
}

pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Every message passes through here, so that no path or other text in one can drive the terminal.
/// Nothing can be done if standard error is closed.
pub fn note(message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.split('\n').map(printable).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

/// Ends with clap's help or its complaint, which quotes the arguments as they are.
pub fn with_usage(error: clap::Error) -> ! {
    let is_safe = |word: &str| printable(word) == word;
    if !error.use_stderr() || std::env::args_os().all(|word| is_safe(&word.to_string_lossy())) {
        error.exit();
    }
    note(error.render().to_string().trim_end());
    std::process::exit(error.exit_code())
}

pub fn finish(outcome: anyhow::Result<Status>) -> ExitCode {
    ExitCode::from(match outcome {
        Ok(Status::Done) => 0,
        Ok(Status::Failed) => 1,
        Ok(Status::Limited) => 3,
        Ok(Status::Signalled(signal)) => 128 + signal,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            report(&error);
            if is_limit(&error) {
                3
            } else if error.is::<Usage>() {
                2
            } else {
                1
            }
        }
    })
}

/// Whether a time or memory limit is the cause, and not bad input.
pub fn is_limit(error: &anyhow::Error) -> bool {
    let cause = error.chain().find_map(|cause| cause.downcast_ref());
    matches!(cause, Some(sparselife::Error::OutOfMemory { .. }))
        || error.downcast_ref().map(ReadError::kind) == Some(ReadErrorKind::OutOfMemory)
        || error.is::<Limit>()
}

/// The last resort, when work that has no way to return an error runs out of memory.
pub fn out_of_memory(limit: usize) -> ! {
    // Standard error may be locked by a thread that is waiting for memory too.
    #[cfg(unix)]
    let mut stderr = std::os::fd::AsFd::as_fd(&io::stderr())
        .try_clone_to_owned()
        .map(std::fs::File::from);
    #[cfg(not(unix))]
    let mut stderr = io::Result::Ok(io::stderr());
    sys::remove_temporary_files(|| {
        modes::restore();
        if let Ok(stderr) = &mut stderr {
            // A progress bar leaves its line unfinished.
            let start = if stderr.is_terminal() { "\n" } else { "" };
            let limit = bytesize::ByteSize(limit as u64);
            let _ = writeln!(
                stderr,
                "{start}error: the work does not fit in the memory limit of {limit}\n  Give it more with --memory, if the system has more."
            );
        }
        signal_hook::low_level::exit(3)
    })
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let json = cause
            .downcast_ref()
            .and_then(serde_json::Error::io_error_kind);
        json.or(cause.downcast_ref().map(io::Error::kind)) == Some(io::ErrorKind::BrokenPipe)
    })
}
