//! A table that is not compiled: its transitions are searched when a neighbourhood is first met.
//!
//! Nothing is written out. A cell is turned to meet a transition, and a bound variable tries only the
//! states that are around the cell. So the start costs a few bits for each transition and state.

use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use super::{
    RuleFileErrorKind, compile,
    list::{Bound, List, Listed, Places},
    state_set::StateSet,
    symmetry::Symmetry,
};
use crate::{rule::Diagram, sys::memory};

/// The cache has 2 to this power entries, which is 1 MiB.
const CACHE_BITS: u32 = 17;

/// A cell and then its neighbours, in the order of the table's inputs. Any further ones are 0.
type Cells = [u8; 9];

pub(crate) struct Search {
    list: List,
    /// For each 64 transitions, each place and each state: which of them may have that state there.
    fitting: Vec<u64>,
    /// An entry is a whole answer in one word, so threads need no lock. See [`Self::next_state`].
    cache: OnceLock<Box<[AtomicU64]>>,
}

impl Search {
    pub(super) fn new(list: List) -> Result<Self, RuleFileErrorKind> {
        let (states, cells) = (usize::from(list.states), list.inputs.len());
        let (mut fitting, words) = (Vec::new(), list.transitions.len().div_ceil(64));
        memory::reserve(&mut fitting, words * cells * states)
            .map_err(|_| RuleFileErrorKind::OutOfMemory)?;
        fitting.resize(words * cells * states, 0);
        for (at, Listed { places, .. }) in list.transitions.iter().enumerate() {
            let neighbours = places[1..cells].iter().map(|&set| list.set(set));
            let anywhere = neighbours.fold(StateSet::default(), StateSet::union);
            for (place, &set) in places[..cells].iter().enumerate() {
                let set = match list.symmetry {
                    Symmetry::Permute if place > 0 => &anywhere,
                    _ => list.set(set),
                };
                let words = &mut fitting[(at / 64 * cells + place) * states..];
                (set.iter()).for_each(|state| words[usize::from(state)] |= 1 << (at % 64));
            }
        }
        Ok(Self {
            list,
            fitting,
            cache: OnceLock::new(),
        })
    }

    /// The same table as a diagram, however long that takes, unless it passes the limits.
    pub fn compiled(&self) -> Option<Diagram> {
        compile::diagram(&self.list, compile::MAX_STEPS)
    }

    /// Steps the middle one of three rows, which are each two cells longer than `next`.
    pub fn step_row(&self, [above, row, below]: [&[u8]; 3], next: &mut [u8]) {
        let empty = || (0..1 << CACHE_BITS).map(|_| AtomicU64::new(0)).collect();
        let cache = self.cache.get_or_init(empty);
        let are_inputs = u64::MAX >> (8 * (9 - self.list.inputs.len()));
        let cells = above.windows(3).zip(row.windows(3)).zip(below.windows(3));
        for (next, ((above, row), below)) in next.iter_mut().zip(cells) {
            let neighbours = u64::from_le_bytes([
                row[0], row[2], above[1], below[1], above[0], below[2], above[2], below[0],
            ]);
            *next = self.next_state(cache, row[1], neighbours & are_inputs);
        }
    }

    /// Given the centre, the hash loses nothing. Its high bits are the entry's place, and the entry
    /// holds the others, a bit that is always set, the centre and the next state.
    #[inline(always)]
    fn next_state(&self, cache: &[AtomicU64], centre: u8, neighbours: u64) -> u8 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let hash = neighbours.wrapping_mul(ODD) ^ u64::from(centre);
        let hash = (hash ^ hash >> 32).wrapping_mul(ODD);
        let entry = &cache[(hash >> (u64::BITS - CACHE_BITS)) as usize];
        let key = hash << CACHE_BITS | 1 << 16 | u64::from(centre) << 8;
        if let Ok(state) = u8::try_from(entry.load(Relaxed) ^ key) {
            return state;
        }
        let mut cells = [centre; 9];
        cells[1..].copy_from_slice(&neighbours.to_le_bytes());
        let state = self.first_match(&cells);
        entry.store(key | u64::from(state), Relaxed);
        state
    }

    #[inline(never)]
    fn first_match(&self, cells: &Cells) -> u8 {
        let list = &self.list;
        let (states, cells) = (usize::from(list.states), &cells[..list.inputs.len()]);
        let groups = (self.fitting.chunks(cells.len() * states)).zip(list.transitions.chunks(64));
        for (fitting, transitions) in groups {
            let at = |place: usize, state: u8| fitting[place * states + usize::from(state)];
            let centred = at(0, cells[0]);
            let fit = |places: &mut dyn Iterator<Item = usize>| {
                let mut neighbours = places.zip(&cells[1..]);
                let narrowed = |left: u64, (place, &state)| {
                    Some(left & at(1 + place, state)).filter(|&left| left != 0)
                };
                neighbours.try_fold(centred, narrowed).unwrap_or(0)
            };
            let mut left = match &list.symmetry {
                _ if centred == 0 => continue,
                Symmetry::Permute => fit(&mut (0..8)),
                Symmetry::Images(images) => {
                    (images.iter()).fold(0, |any, image| any | fit(&mut image.iter().copied()))
                }
            };
            while left != 0 {
                let transition = &transitions[left.trailing_zeros() as usize];
                if let Some(places) = self.matching_choice(transition, cells) {
                    return list.output(&places);
                }
                left &= left - 1;
            }
        }
        cells[0]
    }

    fn matching_choice(&self, transition: &Listed, cells: &[u8]) -> Option<Places> {
        let is_around = |bound: &Bound, value: u8| {
            let needed = (bound.places % (1 << cells.len())).count_ones() as usize;
            cells.iter().filter(|&&state| state == value).count() >= needed
        };
        let neighbours = &cells[1..];
        transition.find_choice(&is_around, &mut |places| {
            let allows = |place: usize, state| self.list.set(places[place]).contains(state);
            let fits = |(&place, &state): (&usize, &u8)| allows(1 + place, state);
            match &self.list.symmetry {
                _ if !allows(0, cells[0]) => false,
                Symmetry::Images(images) => {
                    (images.iter()).any(|image| image.iter().zip(neighbours).all(fits))
                }
                Symmetry::Permute => {
                    let mut dealt = [None; 8];
                    let takes = |place: usize, state| allows(1 + place, state);
                    (0..neighbours.len()).all(|at| deal(at, neighbours, &takes, &mut dealt, &mut 0))
                }
            }
        })
    }
}

/// Finds a neighbour for the place, moving those that have been dealt to others if need be.
fn deal(
    place: usize,
    neighbours: &[u8],
    takes: &impl Fn(usize, u8) -> bool,
    dealt: &mut [Option<usize>; 8],
    tried: &mut u8,
) -> bool {
    (0..neighbours.len()).any(|at| {
        if *tried >> at & 1 == 1 || !takes(place, neighbours[at]) {
            return false;
        }
        *tried |= 1 << at;
        let is_free = dealt[at].is_none_or(|other| deal(other, neighbours, takes, dealt, tried));
        if is_free {
            dealt[at] = Some(place);
        }
        is_free
    })
}

impl PartialEq for Search {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

impl Eq for Search {}

impl Hash for Search {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.list.hash(hasher);
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list.fmt(f)
    }
}
