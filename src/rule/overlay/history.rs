//! Super, whose first seven states are History. Odd states live, and the others are marks.

use super::{Definition, States, set};
use crate::rule::{Colours, Diagram, Rule};

/// The state that kills the live cells around it.
pub(crate) const WALL: u8 = 6;

const LIVE: States = 0xaaaa_aaaa;
/// A cell with none of these among its parents leaves no trail.
const TRAILING: States = set(&[1, 3, 5, 9, 11]);

pub(super) const DEFINITION: Definition = Definition {
    live: |_| LIVE,
    next,
    gist,
};

fn next(state: u8, lives: bool, seen: States) -> u8 {
    match (state, lives) {
        (7, _) if is_walled(state, seen) => 0,
        _ if is_walled(state, seen) => died(state),
        (_, true) if state % 2 == 1 => state,
        (_, false) if state % 2 == 1 => died(state),
        (WALL, _) => WALL,
        (4 | 8, true) => state - 1,
        (_, true) => newborn(seen & LIVE),
        (14, _) => 0,
        _ => match label(state) {
            (changers, changed) if seen & changers != 0 => changed,
            _ => state,
        },
    }
}

fn is_walled(state: u8, seen: States) -> bool {
    seen & 1 << WALL != 0 && (state % 2 == 1 || state == 8 || state > 12)
}

/// What a live cell leaves when it dies.
pub(crate) fn died(state: u8) -> u8 {
    match state {
        1 | 7 | 9 | 11 => state + 1,
        3 | 5 => 4,
        _ => 0,
    }
}

fn newborn(parents: States) -> u8 {
    let highest = parents.checked_ilog2().unwrap_or(0) as u8;
    match (parents & !(1 << highest), highest) {
        (0, 9..) => highest,
        (others, 13..) if others == set(&[3]) => highest,
        (others, 9 | 11) if others == set(&[7]) => highest,
        _ if parents & TRAILING == 0 => 13,
        _ => 1,
    }
}

/// The neighbours that change a label, and its state then.
fn label(state: u8) -> (States, u8) {
    match state {
        16 => (LIVE | set(&[14]), 14),
        18 => (set(&[22]), 22),
        20 => (set(&[18]), 18),
        22 => (set(&[20]), 20),
        24 => (LIVE | set(&[14, 18]), 18),
        _ => (0, state),
    }
}

fn gist(state: u8, seen: States) -> States {
    if is_walled(state, seen) {
        return set(&[WALL]);
    }
    if state % 2 == 1 || matches!(state, 4 | WALL | 8) {
        return 0;
    }
    let parents = match seen & LIVE {
        parents if parents.count_ones() < 2 => parents,
        parents if parents & TRAILING == 0 => set(&[13, 15]),
        parents if newborn(parents) == 1 => set(&[1]),
        parents => parents,
    };
    parents | seen & !LIVE & label(state).0
}

impl Rule {
    /// History or Super as a table without marks. State 1 lives, and state 2 is a wall. State 3, which
    /// only Super has, is a mark that a wall keeps from being born for one generation.
    pub(crate) fn with_walls_alone(&self) -> Option<Self> {
        let marked = self.diagram()?;
        let states = &[0, 1, WALL, 14][..3 + usize::from(self.states() > 14)];
        let read = |&node: &u32, _, state: u8| {
            marked.branches(node)[usize::from(states[usize::from(state)])]
        };
        let result = |&state: &u32| match state as u8 {
            WALL => 2,
            state => state % 2,
        };
        let count = states.len() as u16;
        let diagram = Diagram::build(count, marked.inputs(), marked.root(), read, result)?;
        let table = Self::from_table(self.to_string(), diagram, Colours::default());
        Some(Self {
            grid: self.grid,
            ..table
        })
    }
}
