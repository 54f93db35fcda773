//! Colours.

use std::array;

use serde::{Deserialize, Serialize};

pub(super) type Rgb = [u8; 3];

/// The colours of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Theme {
    /// Dark cells on white.
    Light,
    /// Bright cells on near black.
    #[default]
    Dark,
}

/// A pixel is an index into a palette of this many colours. The lowest shades never occur, so
/// their places are free for other uses.
const COLOURS: usize = 32;
pub(super) const BACKGROUND: u8 = 0;
pub(super) const GRID: u8 = 1;
/// In an animation, a pixel that keeps the colour it had.
pub(super) const UNCHANGED: u8 = 2;

pub(super) fn colour_of(shade: u8) -> u8 {
    shade / (256 / COLOURS) as u8
}

impl Theme {
    pub(super) fn palette(self) -> [Rgb; COLOURS] {
        // The shades run from `void` through `middle` to `live`, so that they differ in hue too.
        let [background, grid, void, middle, live]: [Rgb; 5] = match self {
            Self::Light => [
                [255, 255, 255],
                [226, 230, 236],
                [200, 228, 255],
                [48, 116, 204],
                [16, 24, 44],
            ],
            Self::Dark => [
                [13, 17, 23],
                [31, 38, 48],
                [24, 44, 130],
                [44, 160, 214],
                [226, 252, 240],
            ],
        };
        const MIDDLE: usize = 19;
        array::from_fn(|colour| match colour {
            _ if colour == usize::from(BACKGROUND) => background,
            _ if colour == usize::from(GRID) => grid,
            ..MIDDLE => blend(void, middle, colour, MIDDLE),
            _ => blend(middle, live, colour - MIDDLE, COLOURS - 1 - MIDDLE),
        })
    }
}

pub(super) fn blend(from: Rgb, to: Rgb, step: usize, steps: usize) -> Rgb {
    array::from_fn(|at| {
        ((usize::from(from[at]) * (steps - step) + usize::from(to[at]) * step) / steps) as u8
    })
}
