//! The `hash` engine: Gosper's HashLife, for two states and for more.

mod many_states;
mod step_size;
mod two_states;
mod work;

pub(super) use self::{
    many_states::StateHash,
    two_states::{Hash, Tuning},
};
