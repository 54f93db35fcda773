//! Further states that are laid over a two-state rule: History's, Super's and Investigator's.
//!
//! A cell's next state depends on its own, on what the two-state rule makes of the cells that it
//! sees as live, and on the set of states among its neighbours.

pub(super) mod history;
mod investigator;

use super::{
    Family, Rule,
    diagram::{CENTRE_FIRST, Diagram},
    transition::{FULL, Neighbourhood, OFFSETS, Transition},
};

/// A set of states, with a bit for each.
type States = u32;

const fn set(states: &[u8]) -> States {
    match states {
        [] => 0,
        [first, rest @ ..] => 1 << *first | set(rest),
    }
}

/// Each function first takes the cell's own state.
struct Definition {
    /// The states that the cell sees as live.
    live: fn(u8) -> States,
    /// The next state, given whether the two-state rule makes the cell live, and the neighbours' states.
    next: fn(u8, bool, States) -> u8,
    /// One of few sets that do what this one does, whatever further neighbours are added to both.
    gist: fn(u8, States) -> States,
}

pub(super) struct Overlay {
    definition: &'static Definition,
    states: u16,
    transition: Transition,
    neighbours: Neighbourhood,
}

impl Rule {
    pub(super) fn overlay(&self) -> Option<Overlay> {
        let (definition, neighbours) = match self.family {
            Family::History { neighbours, .. } => (&history::DEFINITION, neighbours),
            Family::Investigator { neighbours } => (&investigator::DEFINITION, neighbours),
            _ => return None,
        };
        Some(Overlay {
            definition,
            states: self.states(),
            transition: self.transition,
            neighbours,
        })
    }
}

impl Overlay {
    /// Under B0 the background is live, and the cells are those that differ from it.
    fn lives(&self, around: Neighbourhood) -> bool {
        match self.transition.is_alive_next(0) {
            true => !self.transition.is_alive_next(around ^ FULL),
            false => self.transition.is_alive_next(around),
        }
    }

    pub fn next_state(&self, state_at: &dyn Fn(i64, i64) -> u8) -> u8 {
        let (centre, mut around, mut seen) = (state_at(0, 0), 0, 0);
        for (bit, (dx, dy)) in OFFSETS.into_iter().enumerate() {
            let state = 1 << state_at(dx, dy);
            around |= Neighbourhood::from((self.definition.live)(centre) & state != 0) << bit;
            seen |= state * States::from(self.neighbours >> bit & 1);
        }
        (self.definition.next)(centre, self.lives(around), seen)
    }

    pub fn diagram(&self) -> Option<Diagram> {
        let Definition { live, next, gist } = self.definition;
        // Each of the three neighbourhoods is a first part of this order.
        let inputs = &CENTRE_FIRST[..=self.neighbours.count_ones() as usize];
        let add = |&around: &Neighbourhood, input: usize, is_live: u8| {
            let (dx, dy) = inputs[input];
            around | Neighbourhood::from(is_live) << (4 - 3 * dy - dx)
        };
        let lives = |&around: &Neighbourhood| self.lives(around).into();
        let plain = Diagram::build(2, inputs, 0, add, lives)?;
        // A node of the two-state rule stands for all the live cells that lead to it.
        let read = |&(centre, node, seen): &(u8, u32, States), input, state: u8| {
            let (centre, seen) = match input {
                0 => (state, 0),
                _ => (centre, gist(centre, seen | 1 << state)),
            };
            let is_live = live(centre) >> state & 1;
            (centre, plain.branches(node)[is_live as usize], seen)
        };
        let result = |&(centre, lives, seen): &(u8, u32, States)| next(centre, lives == 1, seen);
        Diagram::build(self.states, inputs, (0, plain.root(), 0), read, result)
    }
}

#[cfg(test)]
mod tests {
    use crate::{kernel::tests::noise, rule::Rule};

    /// Each square has up to four states, since larger sets nearly all do the same.
    #[test]
    fn the_diagram_gives_what_the_definition_does() {
        for plain in ["B2/S23", "B2-a3i4/S1e2", "B13/S02V", "B2o3/S2m4H"] {
            for suffix in ["History", "Super", "Investigator"] {
                let rule = Rule::parse_keeping_states(&format!("{plain}{suffix}")).unwrap();
                let (overlay, diagram) = (rule.overlay().unwrap(), rule.diagram().unwrap());
                for square in noise(1, 200_000).chunks(2) {
                    let palette = square[0].to_le_bytes().map(|it| it % rule.states() as u8);
                    let state_at = |dx: i64, dy: i64| match (dx, dy) {
                        (0, 0) => (square[1] >> 18) as u8 % rule.states() as u8,
                        _ => palette[(square[1] >> (2 * (3 * dy + dx + 4)) & 3) as usize],
                    };
                    assert_eq!(diagram.next_state(&state_at), overlay.next_state(&state_at));
                }
            }
        }
    }
}
