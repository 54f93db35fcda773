//! A pattern being played and edited, for the `edit` and `view` commands. It knows no screen, and
//! may change in any release.
//!
//! [`Command`]s go in, and [`Snapshot`]s come out. A [`Document`] holds the cells, the selection,
//! the floating paste and the history; an [`Editor`] keeps one on a thread of its own and plays it.
//! A snapshot never changes, so a front end draws and [inspects](inspect) it on any thread, and
//! need not wait for a step to end.
//!
//! A command either happens whole or fails and changes nothing. Positions are of any size.

mod command;
mod document;
mod drawing;
mod floating;
mod history;
pub mod inspect;
mod painter;
mod plane;
mod player;
mod states;
pub mod text;

pub use command::{Command, Pace};
pub use document::Document;
pub use drawing::{Drawing, Layer, Window};
pub use floating::Floating;
pub use history::Edition;
pub use player::{Editor, Reply, Snapshot};
