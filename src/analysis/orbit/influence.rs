//! Which cells of a generation have had any effect on each other, as it runs on.
//!
//! Every cell is labelled with an ancestor. Labels are joined where their cells together decide what
//! another cell does, so each set of ancestors, run alone, does just what it has done in the whole.

use super::{
    cluster::Sets,
    list_rule::{ListRule, bit, visit_neighbourhoods},
};
use crate::base::geometry::Cell;

pub(crate) struct Influence<'a> {
    rule: &'a ListRule,
    sets: Sets,
    /// The present generation, each cell with its label.
    cells: Vec<Cell>,
    labels: Vec<usize>,
    pub time: u64,
}

/// The ancestors, by their indices, in groups that have had no effect on each other.
pub(crate) struct Groups {
    pub members: Vec<Vec<usize>>,
    of_member: Vec<usize>,
}

impl Groups {
    /// Whether these ancestors, which are all different, leave out none of their groups' members.
    pub fn are_whole(&self, ancestors: &[usize]) -> bool {
        let mut groups: Vec<_> = ancestors.iter().map(|&at| self.of_member[at]).collect();
        groups.sort_unstable();
        groups.dedup();
        groups
            .iter()
            .map(|&at| self.members[at].len())
            .sum::<usize>()
            == ancestors.len()
    }
}

impl<'a> Influence<'a> {
    pub fn new(ancestors: &[Cell], rule: &'a ListRule) -> Self {
        Self {
            rule,
            sets: Sets::new(ancestors.len()),
            cells: ancestors.to_vec(),
            labels: (0..ancestors.len()).collect(),
            time: 0,
        }
    }

    pub fn population(&self) -> usize {
        self.cells.len()
    }

    pub fn groups(&self) -> Groups {
        let (of_member, count) = self.sets.clone().numbered();
        let mut members = vec![Vec::new(); count];
        (0..of_member.len()).for_each(|at| members[of_member[at]].push(at));
        Groups { members, of_member }
    }

    pub fn step(&mut self) {
        self.add_images();
        let (cells, labels, sets) = (&self.cells, &mut self.labels, &mut self.sets);
        labels.iter_mut().for_each(|at| *at = sets.find(*at));
        let transition = self.rule.transition(self.time);
        let grid = self.rule.grid.map(|grid| grid.extent());
        let mut next = Vec::with_capacity(cells.len() + 8);
        let mut next_labels = Vec::with_capacity(cells.len() + 8);
        visit_neighbourhoods(cells, |centre, around, rows| {
            let near = || rows.iter().cloned().flatten();
            let Some(first) = near().next().map(|at| labels[at]) else {
                return;
            };
            if grid.is_some_and(|grid| !grid.contains(centre)) {
                return;
            }
            let lives = transition.is_alive_next(around);
            if let Some(second) = near().map(|at| labels[at]).find(|&label| label != first) {
                let side = |label| -> u16 {
                    let own = near().filter(|&at| labels[at] == label);
                    own.map(|at| bit(cells[at], centre)).sum()
                };
                let sides = [side(first), side(second)];
                // Two labels stay apart if the cell is dead with both and with each alone. Three or more
                // are always joined, since two of them might later be, and then cause a birth.
                let are_two = sides[0] | sides[1] == around;
                if lives || !are_two || sides.iter().any(|&side| transition.is_alive_next(side)) {
                    near().for_each(|at| sets.join(first, labels[at]));
                }
            }
            if lives {
                next.push(centre);
                next_labels.push(first);
            }
        });
        (self.cells, self.labels) = (next, next_labels);
        self.time += 1;
    }

    /// Adds the cells that a bounded grid's seams show just outside it.
    fn add_images(&mut self) {
        let Some(grid) = &self.rule.grid else { return };
        let own = || self.cells.iter().copied().zip(self.labels.iter().copied());
        let images = own().flat_map(|(cell, label)| grid.images(cell).map(move |at| (at, label)));
        let mut all: Vec<_> = own().chain(images).collect();
        all.sort_unstable();
        all.dedup_by_key(|&mut (cell, _)| cell);
        (self.cells, self.labels) = all.into_iter().unzip();
    }
}
