//! Finding the patterns in text that people typed or pasted.

pub(crate) mod drawn_rows;
pub(crate) mod literal;
pub(crate) mod markup;
pub(super) mod message;
pub(crate) mod sections;
