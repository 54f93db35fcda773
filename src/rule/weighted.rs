//! MCell's Weighted Generations: each neighbour adds its place's weight times its state's.

use std::{collections::BTreeSet, fmt};

use super::{
    diagram::{Diagram, MOORE},
    family::aged,
};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct WeightedGenerations {
    /// One for each state, from 0.
    pub(super) of_states: Vec<i32>,
    /// The eight neighbours, in reading order.
    pub(super) of_places: [i32; 8],
    pub(super) survival: BTreeSet<i32>,
    pub(super) birth: BTreeSet<i32>,
}

/// The sum so far, whether any cell was occupied, and the state of the centre.
type Seen = (i32, bool, u8);

impl WeightedGenerations {
    pub(super) fn states(&self) -> u16 {
        self.of_states.len() as u16
    }

    /// The weight of a place in the 3×3 block.
    pub fn weight(&self, dx: i64, dy: i64) -> i32 {
        match (3 * dy + dx + 4) as usize {
            4 => 0,
            at => self.of_places[at - usize::from(at > 4)],
        }
    }

    pub(super) fn next_state(&self, state_at: &dyn Fn(i64, i64) -> u8) -> u8 {
        let read = |seen, (input, &(dx, dy))| self.read(&seen, input, state_at(dx, dy));
        self.result(&MOORE.iter().enumerate().fold(Seen::default(), read))
    }

    pub(super) fn diagram(&self) -> Option<Diagram> {
        let read = |seen: &Seen, input, state| self.read(seen, input, state);
        Diagram::build(self.states(), &MOORE, Seen::default(), read, |seen| {
            self.result(seen)
        })
    }

    fn read(&self, &(sum, is_occupied, centre): &Seen, input: usize, state: u8) -> Seen {
        let (dx, dy) = MOORE[input];
        let term = self.weight(dx, dy) * self.of_states[usize::from(state)];
        let centre = if (dx, dy) == (0, 0) { state } else { centre };
        (sum + term, is_occupied || state != 0, centre)
    }

    fn result(&self, &(sum, is_occupied, state): &Seen) -> u8 {
        let sums = [&self.birth, &self.survival][usize::from(state == 1)];
        aged(state, is_occupied && sums.contains(&sum), self.states())
    }
}

impl fmt::Display for WeightedGenerations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn list<'a>(numbers: impl IntoIterator<Item = &'a i32>) -> String {
            Vec::from_iter(numbers.into_iter().map(i32::to_string)).join(";")
        }
        let (states, places) = (list(&self.of_states), list(&self.of_places));
        let (survival, birth) = (list(&self.survival), list(&self.birth));
        write!(
            f,
            "WeightedGen,C{},SW{states},PW{places},RS{survival},RB{birth}",
            self.states()
        )
    }
}
