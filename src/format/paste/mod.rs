//! Finding the patterns in text that people typed or pasted.
//!
//! [`lines`] says what each line is, and [`splitter`] where each pattern starts and ends. Files,
//! boards and streams all go through those two, and all keep to one principle: what could be cells is
//! read or refused, and never passed over. [`strays`] says what could be.

mod below;
pub(super) mod block;
pub(crate) mod drawn_rows;
mod extent;
mod heading;
pub(super) mod lines;
pub(crate) mod literal;
mod markup;
mod prose;
pub(crate) mod splitter;
mod strays;
pub(crate) mod stream;
mod verdict;
