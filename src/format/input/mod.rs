//! From the bytes of a file to numbered lines of text, within limits.

pub(super) mod archive;
pub(super) mod encoding;
pub(crate) mod gzip;
pub(super) mod limits;
pub(crate) mod text;
