//! The families of rules, and what each does to one cell.

use std::sync::Arc;

use super::{
    Colours, Rule,
    diagram::{Diagram, MOORE},
    long_range::LongRange,
    transition::{CENTRE, Neighbourhood, OFFSETS},
    weighted::WeightedGenerations,
};

/// The first four are built on the rule's two-state transition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Plain,
    /// A cell that dies passes through every further state, and meanwhile cannot be born.
    Generations {
        states: u16,
    },
    /// Odd states live, and the others record where cells have been.
    History {
        is_super: bool,
        neighbours: Neighbourhood,
    },
    /// Cells in further states are fixed, and help or hinder their neighbours.
    Investigator {
        neighbours: Neighbourhood,
    },
    /// The transition makes each step from an even generation, and this plain rule the others.
    Alternating(Arc<Rule>),
    LongRange(Arc<LongRange>),
    /// It has more than two states.
    WeightedGenerations(Arc<WeightedGenerations>),
    /// With two states, the transition says the same.
    Table(Arc<Table>),
}

/// A rule from a rule file, or a built-in one of that kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table {
    pub name: String,
    pub diagram: Diagram,
    pub colours: Colours,
}

impl Rule {
    /// The number of states, from 2 to 256. State 0 is empty.
    pub fn states(&self) -> u16 {
        match &self.family {
            Family::Plain | Family::Alternating(_) => 2,
            Family::Generations { states } => *states,
            Family::History {
                is_super: false, ..
            } => 7,
            Family::History { is_super: true, .. } => 26,
            Family::Investigator { .. } => 21,
            Family::LongRange(rule) => rule.states,
            Family::WeightedGenerations(rule) => rule.states(),
            Family::Table(table) => table.diagram.states(),
        }
    }

    /// How far a cell sees, along a row or a column.
    pub fn range(&self) -> u32 {
        match &self.family {
            Family::LongRange(rule) => rule.range,
            _ => 1,
        }
    }

    pub(crate) fn family(&self) -> &Family {
        &self.family
    }

    /// Whether [`transitions`](Self::transitions) is all there is to the rule.
    pub(crate) fn is_plain(&self) -> bool {
        self.states() == 2 && !matches!(self.family, Family::LongRange(_))
    }

    /// Whether cells are best drawn as hexagons, with no neighbour to the north-east or south-west.
    #[cfg(feature = "cli")]
    pub(crate) fn has_hexagonal_cells(&self) -> bool {
        let sees = |offset| match &self.family {
            Family::Table(table) => table.diagram.inputs().contains(&offset),
            _ => (0..).zip(super::OFFSETS).any(|(bit, at)| {
                let next = |around| self.transition.is_alive_next(around);
                at == offset && (0..512).any(|around| next(around) != next(around ^ 1 << bit))
            }),
        };
        match &self.family {
            _ if self.is_triangular() => false,
            // A third of a turn on the hexagonal grid.
            Family::LongRange(rule) => (rule.neighbours()).all(|(x, y, weight)| {
                (x - y).abs() <= rule.range.into() && rule.weight(-y, x - y) == weight
            }),
            _ => sees((1, 1)) && sees((-1, -1)) && !sees((1, -1)) && !sees((-1, 1)),
        }
    }

    /// The bits of a state that make its cell count in the population.
    pub(crate) fn live_mask(&self) -> u8 {
        match self.family {
            Family::History { .. } => 1,
            _ => u8::MAX,
        }
    }

    /// A Generations rule that only counts its eight neighbours, as a rule of sums.
    pub(crate) fn as_sums(&self) -> Option<LongRange> {
        let Family::Generations { states } = self.family else {
            return None;
        };
        let sums = |counts: u16| {
            (0..=8)
                .filter(|count| counts >> count & 1 == 1)
                .map(|count| count..=count)
                .collect()
        };
        let [birth, survival] = self.transition.counts()?.map(sums);
        Some(LongRange {
            range: 1,
            states,
            weights: vec![1, 1, 1, 1, 0, 1, 1, 1, 1],
            birth,
            survival,
            ..LongRange::default()
        })
    }

    /// The plain rule that History, Generations or a two-state table is built on.
    pub(crate) fn two_state(&self) -> Self {
        let family = match self.family {
            Family::Alternating(_) => self.family.clone(),
            _ => Family::Plain,
        };
        Self {
            family,
            ..self.clone()
        }
    }

    /// The two-state rule under which a cell is live next just where this one leaves it dead.
    pub(crate) fn negated(&self) -> Self {
        let family = match &self.family {
            Family::LongRange(rule) => Family::LongRange(Arc::new(rule.negated())),
            _ => Family::Plain,
        };
        Self {
            transition: !self.transition,
            family,
            ..self.clone()
        }
    }

    /// A cell's next state from an even or an `odd` generation, given the state at each offset from it.
    pub(crate) fn next_state(&self, odd: bool, state_at: &dyn Fn(i64, i64) -> u8) -> u8 {
        let state = state_at(0, 0);
        match &self.family {
            Family::Alternating(other) if odd => other.next_state(odd, state_at),
            Family::WeightedGenerations(rule) => rule.next_state(state_at),
            Family::Plain | Family::Generations { .. } | Family::Alternating(_) => {
                let live = (0..9).filter(|&bit| state_at(OFFSETS[bit].0, OFFSETS[bit].1) == 1);
                let around = live.map(|bit| 1 << bit).sum();
                aged(state, self.transition.is_alive_next(around), self.states())
            }
            Family::History { .. } | Family::Investigator { .. } => {
                (self.overlay()).map_or(state, |overlay| overlay.next_state(state_at))
            }
            Family::LongRange(rule) => aged(state, rule.lives(odd, state_at), rule.states),
            Family::Table(table) => table.diagram.next_state(state_at),
        }
    }

    /// The rule as a decision diagram, if its range is 1.
    pub(crate) fn diagram(&self) -> Option<Diagram> {
        let states = match &self.family {
            Family::LongRange(_) | Family::Alternating(_) => return None,
            Family::WeightedGenerations(rule) => return rule.diagram(),
            Family::Table(table) => return Some(table.diagram.clone()),
            Family::History { .. } | Family::Investigator { .. } => {
                return self.overlay()?.diagram();
            }
            Family::Plain | Family::Generations { .. } => self.states(),
        };
        // The live cells so far, and the centre, which comes last.
        let read = |&(around, _): &(Neighbourhood, u8), input: usize, state: u8| {
            let bit = CENTRE << 4 >> (3 * (MOORE[input].1 + 1) + MOORE[input].0 + 1);
            let centre = if bit == CENTRE { state } else { 0 };
            (around | if state == 1 { bit } else { 0 }, centre)
        };
        let result = |&(around, state): &(Neighbourhood, u8)| {
            aged(state, self.transition.is_alive_next(around), states)
        };
        Diagram::build(states, &MOORE, (0, 0), read, result)
    }
}

/// The next state under Generations, given whether the two-state rule makes the cell live.
pub(super) fn aged(state: u8, lives: bool, states: u16) -> u8 {
    if lives && state <= 1 {
        1
    } else if state == 0 || state == (states - 1) as u8 {
        0
    } else {
        state + 1
    }
}
