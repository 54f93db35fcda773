//! Rule strings, with one file for each way to spell them.

mod alternating;
pub(super) mod birth_survival;
mod foreign;
pub(super) mod generations;
pub(super) mod hensel;
pub(super) mod hexagonal;
pub(super) mod names;
pub(super) mod parse;
pub(super) mod ranged;
mod shapes;
pub(super) mod suffix;
mod triangular;
mod weighted;

fn invalid(cause: impl Into<String>) -> birth_survival::NotationError {
    birth_survival::NotationError::Invalid(cause.into())
}
