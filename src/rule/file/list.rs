//! A table's transitions as they are written, of which the first that matches wins.

use std::sync::Arc;

use super::{state_set::StateSet, symmetry::Symmetry};

/// The sets of one state come first, in order, and then that of all states.
pub(super) type SetId = u32;
pub(super) const ANY: SetId = 256;

/// What a transition lists: the centre, the neighbours and then the next state.
pub(super) type Places = [SetId; 10];

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct List {
    pub states: u16,
    pub inputs: &'static [(i64, i64)],
    pub symmetry: Symmetry,
    pub sets: Vec<StateSet>,
    pub transitions: Vec<Listed>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Listed {
    pub places: Places,
    /// In alphabetical order.
    pub bound: Box<[Bound]>,
}

/// A variable that is repeated in a transition, and so has one value throughout.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Bound {
    /// A bit for each place that it has.
    pub places: u16,
    /// In the order written.
    pub values: Arc<[u8]>,
}

impl List {
    pub fn new(states: u16, inputs: &'static [(i64, i64)], symmetry: Symmetry) -> Self {
        let singles = (0..=u8::MAX).map(|state| StateSet::from_iter([state]));
        let all = (0..states).map(|state| state as u8).collect();
        Self {
            states,
            inputs,
            symmetry,
            sets: singles.chain([all]).collect(),
            transitions: Vec::new(),
        }
    }

    pub fn set(&self, id: SetId) -> &StateSet {
        &self.sets[id as usize]
    }

    /// The next state, once any bound variables have their values.
    pub fn output(&self, places: &Places) -> u8 {
        places[self.inputs.len()] as u8
    }
}

impl Listed {
    /// Gives the bound variables each choice of the values that are `wanted`, until one `is_last`.
    /// As in Golly, the first variable changes fastest.
    pub fn find_choice(
        &self,
        wanted: &impl Fn(&Bound, u8) -> bool,
        is_last: &mut impl FnMut(&Places) -> bool,
    ) -> Option<Places> {
        choose(&self.bound, self.places, wanted, is_last)
    }
}

fn choose(
    bound: &[Bound],
    mut places: Places,
    wanted: &impl Fn(&Bound, u8) -> bool,
    is_last: &mut impl FnMut(&Places) -> bool,
) -> Option<Places> {
    let Some((slowest, faster)) = bound.split_last() else {
        return is_last(&places).then_some(places);
    };
    let mut values = (slowest.values.iter()).filter(|&&value| wanted(slowest, value));
    values.find_map(|&value| {
        let own = (0..places.len()).filter(|place| slowest.places >> place & 1 == 1);
        own.for_each(|place| places[place] = value.into());
        choose(faster, places, wanted, is_last)
    })
}
