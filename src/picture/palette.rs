//! Which colour each pixel takes: a shade of the theme, or the rule's colour for a state.

use super::{
    Error, Theme, Viewport,
    theme::{BACKGROUND, GRID, Rgb, UNCHANGED, blend, colour_of},
};
use crate::{pattern::Pattern, rule::Rule};

/// A colour that differs from the background by less than this, over all three channels, is lost in it.
const LEAST_CONTRAST: u32 = 64;

/// The colours of all the frames of a picture.
pub(crate) struct Palette {
    pub(super) colours: Vec<Rgb>,
    /// The index of each state's colour, if the rule has colours.
    of_states: Option<[u8; 256]>,
}

impl Palette {
    pub fn new(theme: Theme, rule: &Rule) -> Self {
        let shades = theme.palette();
        if rule.colour(0).or(rule.colour(1)).is_none() {
            return Self {
                colours: shades.into(),
                of_states: None,
            };
        }
        let live = shades[usize::from(colour_of(u8::MAX))];
        let mut colours = shades[..=usize::from(UNCHANGED)].to_vec();
        let own_background = rule.colour(0);
        if let Some(background) = own_background {
            let opposite = if distance(background, [0; 3]) < 384 {
                [255; 3]
            } else {
                [0; 3]
            };
            colours[usize::from(BACKGROUND)] = background;
            colours[usize::from(GRID)] = blend(background, opposite, 1, 10);
        }
        let (background, first) = (colours[usize::from(BACKGROUND)], colours.len());
        let mut of_states = [BACKGROUND; 256];
        for state in 1..=u8::MAX {
            let is_seen = |&colour: &Rgb| {
                own_background.is_some() || distance(colour, background) >= LEAST_CONTRAST
            };
            let own = rule.colour(state.min((rule.states() - 1) as u8));
            let colour = own.filter(is_seen).unwrap_or(live);
            // A palette has room for 253 of them; any others take the nearest.
            if colours.len() < 256 && !colours[first..].contains(&colour) {
                colours.push(colour);
            }
            let nearest = (first..colours.len()).min_by_key(|&at| distance(colours[at], colour));
            of_states[usize::from(state)] = nearest.unwrap_or(first) as u8;
        }
        Self {
            colours,
            of_states: Some(of_states),
        }
    }

    /// The index of each pixel's colour, in reading order.
    pub(super) fn pixels(&self, pattern: &Pattern, viewport: &Viewport) -> Result<Vec<u8>, Error> {
        Ok(match &self.of_states {
            Some(indices) => {
                let states = viewport.leading_states(pattern)?.into_iter();
                states.map(|state| indices[usize::from(state)]).collect()
            }
            None => viewport
                .shades(pattern)?
                .into_iter()
                .map(colour_of)
                .collect(),
        })
    }
}

fn distance(a: Rgb, b: Rgb) -> u32 {
    a.into_iter()
        .zip(b)
        .map(|(a, b)| u32::from(a.abs_diff(b)))
        .sum()
}
