//! The colours of a rule's states: those of its `@COLORS`, or else much as Golly has them.

use std::{array, collections::BTreeMap, fmt, sync::Arc};

use super::{Family, Rule};

type Rgb = [u8; 3];

/// A first and a last state, and the colours that they run between.
pub(super) type Group = (u8, u8, [Rgb; 2]);

const RED: Rgb = [255, 0, 0];
const YELLOW: Rgb = [255, 255, 0];

/// From state 1, as `0xrrggbb`.
const HISTORY: [u32; 6] = [0x00ff00, 0x000080, 0xd8ffd8, 0xff0000, 0xffff00, 0x606060];
const SUPER: [u32; 25] = [
    0x00ff00, 0x0000a0, 0xffd8ff, 0xff0000, 0xffff00, 0x606060, 0xff69b4, 0x800080, 0x00bfff,
    0x004080, 0x40e0d0, 0x008040, 0xffffff, 0xff6347, 0xfa8072, 0xdb7093, 0xffa500, 0xf5deb3,
    0x00ffff, 0xc0c0c0, 0xc0ff80, 0xffb6c1, 0x00ff7f, 0x0000ff, 0xff007f,
];
const INVESTIGATOR: [u32; 20] = [
    0x00ec5b, 0x00c0fe, 0xfe0000, 0xfefefe, 0x4b4b4b, 0xfe00fe, 0x400080, 0xfee600, 0x968000,
    0x82c800, 0x007828, 0xfe8c00, 0x8c4600, 0x0000fe, 0xc0c0c0, 0x808080, 0xfe708c, 0xae00a8,
    0x00987f, 0x00493b,
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Colours {
    /// From state 1 to the last, for the states that are not listed.
    gradient: Option<[Rgb; 2]>,
    listed: BTreeMap<u8, Rgb>,
}

impl Colours {
    /// Reads lines of `state r g b` or of a gradient's two ends. As in Golly, others are ignored.
    pub(super) fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut colours = Self::default();
        for line in lines {
            let words = line.split(|c: char| c == ',' || c.is_whitespace());
            let words = words.filter(|word| !word.is_empty()).take(6);
            match words
                .map_while(|word| word.parse().ok())
                .collect::<Vec<u8>>()[..]
            {
                [r, g, b, to_r, to_g, to_b] => {
                    colours.gradient = Some([[r, g, b], [to_r, to_g, to_b]]);
                    colours.listed.retain(|&state, _| state == 0);
                }
                [state, r, g, b, ..] => drop(colours.listed.insert(state, [r, g, b])),
                _ => {}
            }
        }
        colours
    }

    pub(super) fn from_groups(groups: &[Group]) -> Self {
        let states = groups.iter().flat_map(|&(first, last, ends)| {
            (first..=last).map(move |state| (state, blend(ends, state - first, last - first)))
        });
        Self {
            gradient: None,
            listed: states.collect(),
        }
    }
}

/// The lines that [`Colours::parse`] reads.
impl fmt::Display for Colours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some([[r, g, b], [to_r, to_g, to_b]]) = self.gradient {
            writeln!(f, "{r} {g} {b} {to_r} {to_g} {to_b}")?;
        }
        let mut listed = self.listed.iter();
        listed.try_for_each(|(state, [r, g, b])| writeln!(f, "{state} {r} {g} {b}"))
    }
}

/// The colour at `step` of `steps` from one end to the other.
fn blend([from, to]: [Rgb; 2], step: u8, steps: u8) -> Rgb {
    let (step, steps) = (u32::from(step), u32::from(steps.max(1)));
    let mixed = |from: u8, to: u8| u32::from(from) * (steps - step) + u32::from(to) * step;
    array::from_fn(|at| ((mixed(from[at], to[at]) + steps / 2) / steps) as u8)
}

impl Rule {
    /// The same rule in other colours, if it is a table and there are any.
    pub(crate) fn coloured(mut self, colours: Option<Colours>) -> Self {
        if let (Family::Table(table), Some(colours)) = (&mut self.family, colours) {
            Arc::make_mut(table).colours = colours;
        }
        self
    }

    /// The red, green and blue of a state, if the rule has a colour for it.
    ///
    /// With more than two states, all but 0 have one. Otherwise only a rule file gives any.
    ///
    /// ```
    /// let rule: sparselife::Rule = "Brian's Brain".parse()?;
    /// assert_eq!([0, 1, 2].map(|state| rule.colour(state)), [None, Some([255, 0, 0]), Some([255, 255, 0])]);
    /// # Ok::<(), sparselife::ParseRuleError>(())
    /// ```
    pub fn colour(&self, state: u8) -> Option<[u8; 3]> {
        let last = (self.states() - 1) as u8;
        let along = |ends| (state > 0).then(|| blend(ends, state - 1, last - 1));
        let usual = |ends| along(ends).filter(|_| last > 1);
        let among = |colours: &[u32]| {
            let [_, rgb @ ..] = colours[usize::from(state.checked_sub(1)?)].to_be_bytes();
            Some(rgb)
        };
        match self.family() {
            _ if state > last => None,
            Family::Table(table) => {
                let Colours { gradient, listed } = &table.colours;
                let unlisted = || gradient.map_or_else(|| usual([RED, YELLOW]), along);
                listed.get(&state).copied().or_else(unlisted)
            }
            Family::History { is_super, .. } => among(if *is_super { &SUPER } else { &HISTORY }),
            Family::Investigator { .. } => among(&INVESTIGATOR),
            Family::LongRange(_) => usual([YELLOW, RED]),
            _ => usual([RED, YELLOW]),
        }
    }
}
