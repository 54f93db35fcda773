//! Run-length encoding: `#` lines, a header such as `x = 3, y = 2, rule = B3/S23`, then `b2o$2o!`.

mod header;
mod parallel;
mod preamble;
mod read;
mod write;

pub(crate) use header::{BareData, bare_data, has_sizes_at, is_header, is_word, starts_header};
pub(crate) use read::read;
pub(crate) use write::write;
