//! The settings of a picture, and the three ways to write one.
//!
//! Choosing what to show means running the pattern, which is done here; `picture` does the drawing.

mod animation;
mod behaviour;
mod focus;
mod frames;
mod puffer;

use std::io::Write;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use self::{
    animation::{Animation, check_total},
    focus::focus,
    frames::Timing,
};
use crate::{
    analysis::budget::bytes,
    base::{geometry::Bounds, interrupt::CancelToken},
    engine::Options,
    pattern::Pattern,
    picture::{Canvas, Error, Framing, Gif, Palette, STILL_LIMITS, Theme, Viewport, png, svg},
};

/// How to draw a pattern. Whatever is not set is chosen to suit it.
///
/// ```
/// use sparselife::{Pattern, picture::{Render, Theme}};
///
/// let block: Pattern = [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter().collect();
/// let mut png = Vec::new();
/// Render::new().size(320, 200).theme(Theme::Light).write_png(&block, &mut png)?;
/// assert!(png.starts_with(b"\x89PNG"));
/// # Ok::<(), sparselife::picture::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Render {
    framing: Framing,
    timing: Timing,
    theme: Theme,
    no_grid: bool,
    options: Options,
    cancel: CancelToken,
}

/// What a picture turned out to show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rendered {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// The cells in sight in the first frame.
    pub region: Bounds,
    /// How many pixels wide a cell is: 1 when zoomed out.
    pub cell_size: u32,
    /// How many cells wide a pixel is: 1 when zoomed in.
    #[serde(with = "crate::base::json_number")]
    pub cells_per_pixel: BigUint,
    /// The generation in the first frame.
    #[serde(with = "crate::base::json_number")]
    pub generation: BigUint,
    /// The number of frames: 1 for a still picture.
    pub frames: u32,
    /// The generations from one frame to the next: 0 for a still picture.
    #[serde(with = "crate::base::json_number")]
    pub step: BigUint,
}

impl Render {
    /// The dark theme, with everything else left to suit the pattern.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the picture exactly this many pixels wide and high.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.framing.size = Some([width, height]);
        self
    }

    /// Makes each cell this many pixels wide. A triangle's side is twice that, since columns overlap.
    pub fn cell_size(mut self, pixels: u32) -> Self {
        self.framing.cell_size = Some(pixels);
        self
    }

    /// Zooms out until a pixel is this many cells wide, whatever the [`cell_size`](Self::cell_size).
    /// Past 1024, the number is rounded up by at most a five-hundredth.
    pub fn cells_per_pixel(mut self, cells: impl Into<BigUint>) -> Self {
        self.framing.cells_per_pixel = Some(cells.into());
        self
    }

    /// Shows these cells. With a [`size`](Self::size) too, they are centred in it.
    pub fn region(mut self, region: Bounds) -> Self {
        self.framing.region = Some(region);
        self
    }

    /// Whether to show every live cell, however far ships have flown. The default is not to.
    pub fn whole(mut self, whole: bool) -> Self {
        self.framing.whole = whole;
        self
    }

    /// Uses these colours.
    pub fn theme(mut self, theme: Theme) -> Self {
        self.theme = theme;
        self
    }

    /// Whether to draw grid lines between cells of 6 pixels or more. The default is to.
    pub fn grid(mut self, grid: bool) -> Self {
        self.no_grid = !grid;
        self
    }

    /// Gives an animation this many frames. The default is one period, if the pattern has one.
    pub fn frames(mut self, frames: u32) -> Self {
        self.timing.frames = Some(frames);
        self
    }

    /// Advances an animation by this many generations a frame.
    pub fn step(mut self, generations: impl Into<BigUint>) -> Self {
        self.timing.step = Some(generations.into());
        self
    }

    /// Plays an animation at this many frames a second, from 0.01 to 50.
    pub fn fps(mut self, fps: f64) -> Self {
        self.timing.fps = Some(fps);
        self
    }

    /// Whether an animation moves with the pattern. The default is only for a ship's own loop.
    pub fn follow(mut self, follow: bool) -> Self {
        self.timing.follow = follow;
        self
    }

    /// Whether a gun's animation may start late, once its stream has crossed the picture and so
    /// loops. The default is that it may, unless [`frames`](Self::frames) is set.
    pub fn warm_up(mut self, warm_up: bool) -> Self {
        self.timing.no_warm_up = !warm_up;
        self
    }

    /// Advances the pattern, where that is needed, with these engine options. Their memory limit
    /// also covers the pixels.
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }

    /// Gives up an animation when `token` is cancelled.
    pub fn cancel_on(mut self, token: &CancelToken) -> Self {
        self.cancel = token.clone();
        self
    }

    /// Checks the settings, which is worth doing before a long run to the pattern to be drawn.
    ///
    /// # Errors
    /// [`Error::Invalid`] or [`Error::TooLarge`].
    pub fn check(&self) -> Result<(), Error> {
        self.framing.check()?;
        self.timing.check()?;
        check_total(
            self.timing.frames.unwrap_or(1),
            self.framing.size.unwrap_or([1, 1]),
        )
    }

    /// Writes the pattern as a PNG.
    ///
    /// # Errors
    /// As for [`check`](Self::check), or `out` fails.
    pub fn write_png(&self, pattern: &Pattern, mut out: impl Write) -> Result<Rendered, Error> {
        let viewport = self.still(pattern)?;
        let palette = Palette::new(self.theme, pattern.rule());
        png::write(&self.canvas(pattern, &viewport, &palette), &mut out)?;
        Ok(Rendered::still(pattern, &viewport))
    }

    /// Writes the pattern as an SVG, with its name as the title.
    ///
    /// # Errors
    /// As for [`check`](Self::check), or `out` fails.
    pub fn write_svg(&self, pattern: &Pattern, mut out: impl Write) -> Result<Rendered, Error> {
        let viewport = self.still(pattern)?;
        let palette = Palette::new(self.theme, pattern.rule());
        svg::write(
            &self.canvas(pattern, &viewport, &palette),
            pattern.name(),
            &mut out,
        )?;
        Ok(Rendered::still(pattern, &viewport))
    }

    /// Writes the pattern and the generations after it as a GIF that loops.
    ///
    /// # Errors
    /// As for [`check`](Self::check); or the pattern cannot be advanced, the animation is
    /// cancelled, or `out` fails.
    pub fn write_gif(&self, pattern: &Pattern, mut out: impl Write) -> Result<Rendered, Error> {
        self.animate(pattern, &mut out)
    }

    fn animate(&self, pattern: &Pattern, out: &mut dyn Write) -> Result<Rendered, Error> {
        self.check()?;
        let mut animation = Animation::plan(
            pattern,
            &self.framing_of(pattern),
            &self.timing,
            self.options,
            &self.cancel,
        )?;
        if let Some(limit) = self.options.memory {
            let [width, height] =
                [animation.viewport.width(), animation.viewport.height()].map(usize::from);
            // A limit is kept to within a few megabytes, which is what the usual frames take.
            let frames = (width * height * Gif::BYTES_A_PIXEL).saturating_sub(2 << 20);
            let left = limit.checked_sub(frames + bytes(pattern));
            animation.frames.options.memory =
                Some(left.ok_or(crate::Error::OutOfMemory { limit })?);
        }
        let palette = Palette::new(self.theme, pattern.rule());
        let mut gif = Gif::new(
            out,
            &animation.viewport,
            &palette,
            self.timing.fps(animation.frames.count),
        )?;
        animation.play(|pattern, viewport| gif.add(&self.canvas(pattern, viewport, &palette)))?;
        gif.finish()?;
        Ok(Rendered {
            frames: animation.frames.count,
            step: animation.frames.step,
            ..Rendered::still(&animation.frames.start, &animation.viewport)
        })
    }

    fn framing_of(&self, pattern: &Pattern) -> Framing {
        Framing {
            has_triangles: pattern.rule().is_triangular(),
            ..self.framing.clone()
        }
    }

    fn still(&self, pattern: &Pattern) -> Result<Viewport, Error> {
        self.check()?;
        let framing = &Framing {
            is_still: true,
            ..self.framing_of(pattern)
        };
        match framing.fixed_subject(pattern) {
            Some(subject) => framing.viewport(&subject, STILL_LIMITS),
            None if framing.whole => framing.viewport_around(pattern.bounds(), STILL_LIMITS),
            None => framing.viewport_around(focus(pattern, self.options), STILL_LIMITS),
        }
    }

    fn canvas<'a>(
        &self,
        pattern: &'a Pattern,
        viewport: &'a Viewport,
        palette: &'a Palette,
    ) -> Canvas<'a> {
        Canvas::new(
            pattern,
            viewport,
            palette,
            !self.no_grid,
            self.options.memory,
        )
    }
}

impl Rendered {
    fn still(pattern: &Pattern, viewport: &Viewport) -> Self {
        Self {
            width: viewport.width().into(),
            height: viewport.height().into(),
            region: viewport.region(),
            cell_size: viewport.cell_size().into(),
            cells_per_pixel: viewport.cells_per_pixel(),
            generation: pattern.generation().clone(),
            frames: 1,
            step: BigUint::ZERO,
        }
    }
}
