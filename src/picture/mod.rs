//! Pictures of patterns: PNG, SVG and looping GIF. Needs the `picture` feature.
//!
//! [`Render`] frames a pattern and writes it; with no settings it chooses good ones. For a display
//! of your own, a [`Viewport`] turns any part of the plane into pixels.
//!
//! ```
//! use sparselife::{Pattern, picture::Render};
//!
//! let glider: Pattern = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].into_iter().collect();
//! let mut gif = Vec::new();
//! let rendered = Render::new().cell_size(10).write_gif(&glider, &mut gif)?;
//! assert_eq!(rendered.frames, 4); // exactly one period
//! # Ok::<(), sparselife::picture::Error>(())
//! ```

mod canvas;
mod error;
mod framing;
mod gif;
mod palette;
pub(crate) mod png;
mod render;
pub(crate) mod svg;
mod theme;
mod triangles;
pub(crate) mod viewport;

pub use error::Error;
#[doc(hidden)]
pub use svg::escape_xml;
pub use theme::Theme;
pub use viewport::Viewport;

pub use self::render::{Render, Rendered};
pub(crate) use self::{
    canvas::Canvas,
    framing::{ANIMATION_LIMITS, Framing, STILL_LIMITS, longer_side, padded},
    gif::Gif,
    palette::Palette,
};
