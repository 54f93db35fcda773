//! A set of the ids of one table, which numbers them in order.

use super::table::Id;
use crate::pattern::ones;

/// Always holds 0, the empty square. It takes at most a bit and a half for each id of the table, and
/// a small set costs nothing for the ids that it lacks.
pub(crate) enum IdSet {
    Sorted(Vec<Id>),
    Bits {
        words: Vec<u64>,
        /// How many ids come before each word, and then how many there are.
        before: Vec<Id>,
    },
}

impl IdSet {
    /// The ids, all below `end`, that `list` passes to its argument: `most` at most, with repeats.
    pub fn new(end: usize, most: usize, list: impl FnOnce(&mut Builder)) -> Self {
        let mut builder = match most < end / 256 {
            true => Builder::List(Vec::with_capacity(most + 1)),
            false => Builder::Bits(vec![0; end.div_ceil(64)]),
        };
        builder.add(0);
        list(&mut builder);
        match builder {
            Builder::List(mut ids) => {
                ids.sort_unstable();
                ids.dedup();
                Self::Sorted(ids)
            }
            Builder::Bits(words) => {
                let mut before = Vec::with_capacity(words.len() + 1);
                before.push(0);
                for (at, word) in words.iter().enumerate() {
                    before.push(before[at] + word.count_ones());
                }
                Self::Bits { words, before }
            }
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Sorted(ids) => ids.len(),
            Self::Bits { words, before } => before[words.len()] as usize,
        }
    }

    /// In order.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        let (ids, words): (&[Id], &[u64]) = match self {
            Self::Sorted(ids) => (ids, &[]),
            Self::Bits { words, .. } => (&[], words),
        };
        let bits = (0..)
            .zip(words)
            .flat_map(|(at, &word)| ones(word).map(move |bit| at * 64 + bit));
        ids.iter().copied().chain(bits)
    }

    /// How many smaller ids the set holds, if it holds this one.
    #[inline]
    pub fn rank(&self, id: Id) -> Option<Id> {
        match self {
            Self::Sorted(ids) => ids.binary_search(&id).ok().map(|rank| rank as Id),
            Self::Bits { words, before } => {
                let (at, bit) = (id as usize / 64, 1 << (id % 64));
                (words[at] & bit != 0).then(|| before[at] + (words[at] & (bit - 1)).count_ones())
            }
        }
    }

    /// The rank of an id that the set holds.
    #[inline]
    pub fn index(&self, id: Id) -> Id {
        self.rank(id).expect("the id is in the set")
    }
}

pub(crate) enum Builder {
    List(Vec<Id>),
    Bits(Vec<u64>),
}

impl Builder {
    #[inline]
    pub fn add(&mut self, id: Id) {
        match self {
            Self::List(ids) => ids.push(id),
            Self::Bits(words) => words[id as usize / 64] |= 1 << (id % 64),
        }
    }

    /// Adds each id, from 0 on, for which `flags` has true.
    pub fn add_each(&mut self, flags: impl Iterator<Item = bool>) {
        let flags = (0..).zip(flags);
        match self {
            Self::List(ids) => ids.extend(flags.filter_map(|(id, flag)| flag.then_some(id))),
            Self::Bits(words) => {
                flags
                    .for_each(|(id, flag)| words[id as usize / 64] |= u64::from(flag) << (id % 64));
            }
        }
    }
}
