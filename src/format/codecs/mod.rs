//! The reader and the writer of each format.

pub(super) mod dblife;
pub(super) mod json;
pub(super) mod json_integer;
pub(super) mod life;
pub(super) mod macrocell;
pub(super) mod matrix;
pub(super) mod mcell;
pub(super) mod metadata;
pub(super) mod plaintext;
pub(super) mod rle;
