//! A pattern being played and edited, for the `edit` and `view` commands. It knows no screen, and
//! may change in any release.
//!
//! [`Command`]s go in, and [`Snapshot`]s come out. A [`Document`] holds the cells, the selection,
//! the floating paste and the history; an [`Editor`] keeps one on a thread of its own and plays it.
//! A snapshot never changes, so a front end draws and [inspects](inspect) it on any thread, and
//! need not wait for a step to end.
//!
//! A command either happens whole or fails and changes nothing, though a floating selection may have
//! been placed ahead of it. Positions are of any size.

mod command;
mod document;
mod drawing;
pub mod exchange;
mod floating;
mod history;
pub mod inspect;
pub mod look;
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
