//! A table's `neighborhood` and `symmetries`: which cells a transition lists, and how it may be turned.

use super::{RuleFileErrorKind, malformed};
use crate::{base::quote::quoted, rule::diagram::CENTRE_FIRST};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct NeighbourhoodKind {
    name: &'static str,
    /// The neighbours in the order that a transition lists them, which is round the cell.
    ring: &'static [(i64, i64)],
    /// Each symmetry's name, its number of turns, and whether it reflects too.
    symmetries: &'static [(&'static str, usize, bool)],
}

#[rustfmt::skip]
static NEIGHBOURHOODS: [NeighbourhoodKind; 4] = [
    NeighbourhoodKind {
        name: "vonNeumann",
        ring: &[(0, -1), (1, 0), (0, 1), (-1, 0)],
        symmetries: &[("rotate4", 4, false), ("rotate4reflect", 4, true), ("reflect_horizontal", 1, true)],
    },
    NeighbourhoodKind {
        name: "Moore",
        ring: &[(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
        symmetries: &[
            ("rotate4", 4, false), ("rotate4reflect", 4, true), ("reflect_horizontal", 1, true),
            ("rotate8", 8, false), ("rotate8reflect", 8, true),
        ],
    },
    NeighbourhoodKind {
        name: "hexagonal",
        ring: &[(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
        symmetries: &[("rotate2", 2, false), ("rotate3", 3, false), ("rotate6", 6, false), ("rotate6reflect", 6, true)],
    },
    NeighbourhoodKind {
        name: "oneDimensional",
        ring: &[(-1, 0), (1, 0)],
        // Half a turn of a ring of two swaps them.
        symmetries: &[("reflect", 2, false)],
    },
];

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Symmetry {
    /// For each image of a transition, which listed neighbour each input after the centre takes.
    Images(Vec<Vec<usize>>),
    Permute,
}

impl NeighbourhoodKind {
    pub fn named(name: &str) -> Result<&'static Self, RuleFileErrorKind> {
        let is_named = |neighbourhood: &&Self| neighbourhood.name.eq_ignore_ascii_case(name);
        match NEIGHBOURHOODS.iter().find(is_named) {
            Some(neighbourhood) => Ok(neighbourhood),
            None => malformed(format!(
                "the neighborhood is vonNeumann, Moore, hexagonal or oneDimensional, not {}",
                quoted(name)
            )),
        }
    }

    /// The centre and its neighbours, in the order that the diagram reads them.
    pub fn inputs(&self) -> &'static [(i64, i64)] {
        &CENTRE_FIRST[..=self.ring.len()]
    }

    pub fn symmetry(&self, name: &str) -> Result<Symmetry, RuleFileErrorKind> {
        if name.eq_ignore_ascii_case("permute") {
            return Ok(Symmetry::Permute);
        }
        let known = || [("none", 1, false)].iter().chain(self.symmetries);
        let Some(&(_, turns, reflects)) = known().find(|known| known.0.eq_ignore_ascii_case(name))
        else {
            let names: Vec<_> = known().map(|known| known.0).collect();
            return malformed(format!(
                "the symmetries of {} are {} and permute, not {}",
                self.name,
                names.join(", "),
                quoted(name)
            ));
        };
        let size = self.ring.len();
        let place = |input| self.ring.iter().position(|offset| offset == input);
        let image = |turn: usize, is_reflected: bool| {
            let places = self.inputs().iter().filter_map(place);
            let places = places.map(|place| if is_reflected { size - place } else { place });
            let turned = places.map(|place| (place + turn * size / turns) % size);
            turned.collect()
        };
        let images = (0..turns << u32::from(reflects)).map(|at| image(at % turns, at >= turns));
        Ok(Symmetry::Images(images.collect()))
    }
}
