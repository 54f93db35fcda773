//! The version that reads one word at a time.

#[path = "../../../src/engine/hash/store/words/portable.rs"]
mod portable;

pub use portable::Words;
