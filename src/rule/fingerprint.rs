//! A number that depends on what a table does, and not on how it is written or compiled.
//!
//! Each state of each cell has a pseudo-random weight modulo a prime, and one cell's weights add up
//! to 1. The fingerprint is the sum, over all neighbourhoods, of the product of the cells' weights
//! and a weight for the next state. So the order of the cells does not matter, nor does one that
//! is ignored. Checkpoints store the number: it must never change.
//!
//! That sum needs the whole diagram. A table that is searched has a hash of its lines instead.

use hashbrown::HashMap;

use super::{Diagram, Family, Rule, diagram::STAYS};

const PRIME: u64 = (1 << 61) - 1;
/// The cells are numbered in reading order, and the next state comes after them.
const NEXT: u64 = 9;

impl Rule {
    /// For a rule table, a number that changes with its transitions and with nothing else: not with
    /// its name, comments, colours or grid, nor between releases. Other rules' strings say all.
    ///
    /// A table that is too large to compile quickly has a number that changes with its wording too.
    pub fn table_fingerprint(&self) -> Option<u64> {
        match self.family() {
            Family::Table(table) => Some(fingerprint(&table.diagram)),
            _ => None,
        }
    }

    /// Whether the table has this fingerprint, or would have if it had been compiled, or had not.
    pub(crate) fn may_have_fingerprint(&self, number: u64) -> bool {
        let Family::Table(table) = self.family() else {
            return false;
        };
        let compiled = || table.diagram.search()?.compiled();
        fingerprint(&table.diagram) == number
            || hash_of_lines(&table.diagram) == number
            || compiled().is_some_and(|diagram| fingerprint(&diagram) == number)
    }

    /// Whether two rules give every cell the same next state, however they are written.
    pub(crate) fn acts_as(&self, other: &Self) -> bool {
        let of = |rule: &Self| rule.diagram().map(|diagram| fingerprint(&diagram));
        self.family == other.family && self.transition == other.transition
            || self.states() == other.states() && of(self).is_some_and(|own| Some(own) == of(other))
    }
}

fn hash_of_lines(diagram: &Diagram) -> u64 {
    let add = |hash, byte| scrambled(hash ^ u64::from(byte));
    diagram.section().bytes().fold(PRIME, add)
}

pub(super) fn fingerprint(diagram: &Diagram) -> u64 {
    if diagram.search().is_some() {
        return hash_of_lines(diagram);
    }
    let states = u64::from(diagram.states());
    let weight = |cell: u64, state: u64| scrambled(states << 16 | cell << 8 | state) % PRIME;
    // The weight of all paths to each node: as it is, and with that of staying in the centre's state.
    let mut reached = HashMap::from([(diagram.root(), (1, 1))]);
    for &(dx, dy) in diagram.inputs() {
        let cell = (3 * dy + dx + 4) as u64;
        let mut weights: Vec<_> = (0..states).map(|state| weight(cell, state)).collect();
        weights[0] = weights[1..]
            .iter()
            .fold(1, |rest, weight| (rest + PRIME - weight) % PRIME);
        let mut next = HashMap::new();
        for (node, (plain, staying)) in reached {
            for (state, &branch) in diagram.branches(node).iter().enumerate() {
                let staying = match (dx, dy) {
                    (0, 0) => plus_product(0, staying, weight(NEXT, state as u64)),
                    _ => staying,
                };
                let sums = next.entry(branch).or_insert((0, 0));
                sums.0 = plus_product(sums.0, plain, weights[state]);
                sums.1 = plus_product(sums.1, staying, weights[state]);
            }
        }
        reached = next;
    }
    let add = |sum, (result, (plain, staying))| match result {
        STAYS => plus_product(sum, staying, 1),
        state => plus_product(sum, plain, weight(NEXT, u64::from(state))),
    };
    reached.into_iter().fold(0, add)
}

fn plus_product(sum: u64, a: u64, b: u64) -> u64 {
    ((u128::from(sum) + u128::from(a) * u128::from(b)) % u128::from(PRIME)) as u64
}

/// SplitMix64's output for this step.
fn scrambled(step: u64) -> u64 {
    let bits = step.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
