//! Pattern files: bytes to [`Pattern`](crate::Pattern) and back.
//!
//! The content decides how a file is read, never its name, and any format may be gzipped.
//!
//! ```
//! use sparselife::format::{self, Format};
//!
//! let loaded = format::read(".O.\n..O\nOOO\n".as_bytes())?;
//! assert_eq!(loaded.format, Format::Plaintext);
//!
//! let mut rle = Vec::new();
//! let losses = format::write(&loaded.pattern, Format::Rle, &mut rle)?;
//! assert_eq!(rle, b"x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
//! assert!(losses.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod builtin;
mod codecs;
mod dispatch;
mod error;
mod golly;
pub(crate) mod input;
mod loaded;
mod losses;
mod options;
pub(crate) mod paste;
mod read;
mod rules;
mod runs;
mod warning;
mod write;

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};

pub use crate::{
    base::quote::{printable, printable_json},
    sys::{AtomicFile, FileLock},
};
pub use error::{ReadError, ReadErrorKind, WriteError};
pub use input::encoding::decode;
pub use loaded::Loaded;
pub use options::ReadOptions;
pub use read::{load, read};
pub use rules::{
    finder::RuleFinder,
    rule_file::{load_rule, read_rule},
};
pub use warning::{Detail, GollyLimit, Warning};
pub use write::{save, save_as, write};

/// A pattern file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's `#CXRLE` line for position and generation.
    Rle,
    /// Rows of `.` and `O`, or in reading any grid of cells. It holds no position, generation or rule.
    #[serde(rename = "cells")]
    Plaintext,
    /// Placed blocks of `.` and `*`. It holds no generation.
    Life105,
    /// One `x y` pair a cell, and nothing else.
    Life106,
    /// Golly's quadtree format, the only one for patterns too large to list.
    #[serde(rename = "mc")]
    Macrocell,
    /// MCell's format. It holds no position or generation.
    MCell,
    /// An object with `rule`, `generation` and `cells`, a list of `[x, y]` or `[x, y, state]`.
    Json,
    /// David Bell's format, with counts in its rows. It is read, but not written.
    DbLife,
    /// A JSON matrix of 0s and 1s, as a board prints. It is read, but not written.
    Matrix,
}

impl Format {
    /// The format to write under a file name: `.rle`, `.cells`, `.lif`, `.mc`, `.mcl` or `.json`, in any
    /// case and with or without `.gz`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let name = match is_gzip_name(path) {
            true => Path::new(path.file_stem()?),
            false => path,
        };
        Some(match name.extension()?.to_ascii_lowercase().to_str()? {
            "rle" => Self::Rle,
            "cells" => Self::Plaintext,
            "lif" | "life" => Self::Life106,
            "mc" => Self::Macrocell,
            "mcl" => Self::MCell,
            "json" => Self::Json,
            _ => return None,
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Rle => "RLE",
            Self::Plaintext => "plaintext",
            Self::Life105 => "Life 1.05",
            Self::Life106 => "Life 1.06",
            Self::Macrocell => "macrocell",
            Self::MCell => "MCell",
            Self::Json => "JSON",
            Self::DbLife => "dbLife",
            Self::Matrix => "JSON matrix",
        })
    }
}

pub(crate) fn is_gzip_name(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}
