//! The library's errors and warnings as Python's.

use std::{ffi::CString, fmt::Display, io, path::Path};

use pyo3::{exceptions::PyOSError, import_exception, prelude::*};
use sparselife::{
    census::CensusError,
    format::{self, ReadErrorKind, Warning, WriteError},
    picture, run,
};

import_exception!(sparselife.errors, Error);
import_exception!(sparselife.errors, CheckpointError);
import_exception!(sparselife.errors, NotFoundError);
import_exception!(sparselife.errors, OutOfMemoryError);
import_exception!(sparselife.errors, PatternWarning);
import_exception!(sparselife.errors, ReadError);
import_exception!(sparselife.errors, RuleError);
import_exception!(sparselife.errors, TooLargeError);

/// Any failure, on its way to being raised.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// Bad input of no more particular kind.
    pub fn new(message: impl Display) -> Self {
        Self(Error::new_err(message.to_string()))
    }

    pub fn too_large(message: impl Display) -> Self {
        Self(TooLargeError::new_err(message.to_string()))
    }

    pub fn out_of_memory(message: impl Display) -> Self {
        Self(OutOfMemoryError::new_err(message.to_string()))
    }

    /// An `OSError` of the usual subclass, which names the file.
    pub fn of_file(error: io::Error, path: &Path) -> Self {
        let message = error.to_string();
        Self(match error.raw_os_error().filter(|_| cfg!(unix)) {
            Some(number) => {
                let cause = message.trim_end_matches(&format!(" (os error {number})"));
                PyOSError::new_err((number, cause.to_owned(), path.as_os_str().to_owned()))
            }
            None => io::Error::new(error.kind(), format!("{}: {message}", shown(path))).into(),
        })
    }

    pub fn of_writing(error: WriteError, path: &Path) -> Self {
        match error {
            WriteError::Io(error) => Self::of_file(error, path),
            error => error.into(),
        }
    }

    pub fn of_checkpoint(error: run::CheckpointError, path: &Path) -> Self {
        let message = format!("cannot resume from {}: {error}", shown(path));
        match error {
            run::CheckpointError::Io(error) => Self::of_file(error, path),
            run::CheckpointError::OutOfMemory => Self(OutOfMemoryError::new_err(message)),
            _ => Self(CheckpointError::new_err(message)),
        }
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<sparselife::Error> for Failure {
    fn from(error: sparselife::Error) -> Self {
        use sparselife::Error::{CoordinateRange, OutOfMemory, TooLarge};
        match error {
            OutOfMemory { .. } => Self::out_of_memory(error),
            TooLarge { .. } | CoordinateRange => Self::too_large(error),
            _ => Self::new(error),
        }
    }
}

impl From<sparselife::ParseRuleError> for Failure {
    fn from(error: sparselife::ParseRuleError) -> Self {
        format::ReadError::from(error).into()
    }
}

impl From<format::ReadError> for Failure {
    fn from(error: format::ReadError) -> Self {
        let message = error.to_string();
        Self(match error.kind() {
            ReadErrorKind::Io(io::ErrorKind::NotFound) => NotFoundError::new_err((
                message,
                error.path().map(|path| path.as_os_str().to_owned()),
            )),
            ReadErrorKind::Io(kind) => io::Error::new(kind, message).into(),
            ReadErrorKind::OutOfMemory => OutOfMemoryError::new_err(message),
            ReadErrorKind::TooLarge => TooLargeError::new_err(message),
            ReadErrorKind::Rule => RuleError::new_err((message, error.line())),
            _ => ReadError::new_err((message, error.line())),
        })
    }
}

impl From<WriteError> for Failure {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::Io(error) => Self(error.into()),
            WriteError::Pattern(error) => error.into(),
            error => Self::new(error),
        }
    }
}

impl From<picture::Error> for Failure {
    fn from(error: picture::Error) -> Self {
        match error {
            picture::Error::Universe(error) => error.into(),
            picture::Error::TooLarge { .. } => Self::too_large(error),
            _ => Self::new(error),
        }
    }
}

impl From<CensusError> for Failure {
    fn from(error: CensusError) -> Self {
        match error {
            CensusError::Engine(error) => error.into(),
            _ => Self(CheckpointError::new_err(format!(
                "cannot use that census: {error}"
            ))),
        }
    }
}

/// A path for a message, with nothing in it that a terminal would obey.
pub fn shown(path: &Path) -> String {
    format::printable(&path.to_string_lossy()).into()
}

/// Issues each as a `PatternWarning`, in the name of the caller of the Python method.
pub fn warn(py: Python<'_>, warnings: &[Warning]) -> PyResult<()> {
    warnings.iter().try_for_each(|warning| {
        let message = match warning {
            Warning::Markings => format!("{warning} (keep_states=True keeps them)"),
            _ => warning.to_string(),
        };
        let message = CString::new(format::printable(&message).as_bytes())?;
        PyErr::warn(py, &py.get_type::<PatternWarning>(), &message, 2)
    })
}

/// A run that was to reach a generation has stopped for want of memory.
pub fn out_of_memory(universe: &sparselife::Universe) -> Failure {
    let generation = universe.generation();
    let message =
        format!("after generation {generation}, the pattern does not fit in the memory limit");
    Failure(OutOfMemoryError::new_err(message))
}
