//! Rule strings, with one file for each way to spell them.

pub(super) mod birth_survival;
mod foreign;
pub(super) mod generations;
pub(super) mod hensel;
pub(super) mod hexagonal;
pub(super) mod names;
pub(super) mod parse;
pub(super) mod ranged;
pub(super) mod suffix;
