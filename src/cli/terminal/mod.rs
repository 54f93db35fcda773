//! Drawing on a terminal: tables, progress bars and the full screen.

pub(super) mod columns;
pub(super) mod frame;
pub(super) mod modes;
pub(super) mod progress;
pub(super) mod screen;
