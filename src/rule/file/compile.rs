//! A list of transitions, of which the first that matches wins, compiled to a decision diagram.
//!
//! A *test* is what a transition still asks of the cells that have not been read. A node of the
//! diagram is the list of transitions that can yet match, each as its test and its output. Equal
//! tests share a number, so transitions that differed only in the cells already read merge.
//!
//! Under `permute` a test is a multiset, and a cell may satisfy any member. That makes at most 2^8
//! tests of a transition, where its permutations would be 8!.

use hashbrown::HashMap;

use super::{RuleFileErrorKind, state_set::StateSet, symmetry::Symmetry};
use crate::{
    rule::{
        Diagram,
        diagram::{MAX_BRANCHES, STAYS},
    },
    sys::memory,
};

/// Once bound variables and symmetries other than `permute` are written out.
const MAX_TRANSITIONS: usize = 4_000_000;
/// The effort of compiling: a few seconds, and 512 MiB of tests and lists.
const MAX_STEPS: usize = 1 << 29;
const MAX_BYTES: usize = 1 << 29;
/// What an entry of a hash table costs, beside its contents.
const ENTRY_STEPS: usize = 32;
const ENTRY_BYTES: usize = 96;
/// The bytes between two looks at the memory that the process has left.
const CHECK_EVERY: usize = 1 << 18;

/// The sets of one state come first, and then that of all states.
pub(super) type SetId = u32;
const ANY: SetId = 256;

pub(super) fn only(state: u8) -> SetId {
    state.into()
}

pub(super) fn sole_state(set: SetId) -> u8 {
    set as u8
}

type TestId = u32;
/// The test that asks nothing more.
const PASSED: TestId = 0;

/// A transition that can yet match: its test, above nine bits for its output. [`MAX_BYTES`] leaves room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Candidate(u32);

impl Candidate {
    fn new(test: TestId, output: u32) -> Self {
        Self(test << 9 | output)
    }

    fn test(self) -> TestId {
        self.0 >> 9
    }

    fn output(self) -> u32 {
        self.0 % (1 << 9)
    }
}

#[derive(Default)]
struct Effort {
    steps: usize,
    bytes: usize,
}

impl Effort {
    fn spend(&mut self, steps: usize, bytes: usize) -> Result<(), RuleFileErrorKind> {
        self.steps += steps;
        self.bytes += bytes;
        // One of its tables may be about to double.
        if self.bytes % CHECK_EVERY < bytes && !memory::has_room(self.bytes / 4) {
            return Err(RuleFileErrorKind::OutOfMemory);
        }
        if self.steps > MAX_STEPS || self.bytes > MAX_BYTES {
            let message = "the table is too intricate: compiling it passes the limit of 2^29 steps or 512 MiB";
            return Err(RuleFileErrorKind::TooLarge(message.into()));
        }
        Ok(())
    }
}

pub(super) struct Transitions {
    states: u16,
    inputs: &'static [(i64, i64)],
    sets: Vec<StateSet>,
    set_ids: HashMap<StateSet, SetId>,
    /// The ways to go on with each test: if the next cell is in this set, that test remains.
    ways: Vec<(SetId, TestId)>,
    /// Where each test's ways start, and where the last one's end.
    starts: Vec<u32>,
    in_order: HashMap<(SetId, TestId), TestId>,
    in_any_order: HashMap<Box<[SetId]>, TestId>,
    list: Vec<Candidate>,
    effort: Effort,
}

impl Transitions {
    pub fn new(states: u16, inputs: &'static [(i64, i64)]) -> Self {
        let singles = (0..=u8::MAX).map(|state| StateSet::from_iter([state]));
        let all = (0..states).map(|state| state as u8).collect();
        let sets: Vec<_> = singles.chain([all]).collect();
        Self {
            states,
            inputs,
            set_ids: sets.iter().copied().zip(0..).collect(),
            sets,
            ways: vec![(ANY, PASSED)],
            starts: vec![0, 1],
            in_order: HashMap::from([((ANY, PASSED), PASSED)]),
            in_any_order: HashMap::new(),
            list: Vec::new(),
            effort: Effort::default(),
        }
    }

    pub fn set(&self, id: SetId) -> &StateSet {
        &self.sets[id as usize]
    }

    pub fn set_id(&mut self, set: StateSet) -> Result<SetId, RuleFileErrorKind> {
        self.effort.spend(ENTRY_STEPS, 2 * ENTRY_BYTES)?;
        Ok(*self.set_ids.entry(set).or_insert_with(|| {
            self.sets.push(set);
            self.sets.len() as SetId - 1
        }))
    }

    /// Refuses at once if so many more transitions would pass the limit.
    pub fn make_room(&self, count: u64) -> Result<(), RuleFileErrorKind> {
        if self.list.len() as u64 + count > MAX_TRANSITIONS as u64 {
            return Err(RuleFileErrorKind::TooLarge(format!(
                "the table passes the limit of {MAX_TRANSITIONS} transitions, once its symmetries and repeated variables are written out"
            )));
        }
        Ok(())
    }

    /// Adds a transition and its images. The `sets` are the centre's, then the neighbours' as listed.
    pub fn add(
        &mut self,
        sets: &[SetId],
        symmetry: &Symmetry,
        output: u8,
    ) -> Result<(), RuleFileErrorKind> {
        let (centre, neighbours) = (sets[0], &sets[1..]);
        match symmetry {
            Symmetry::Images(images) => images.iter().try_for_each(|image| {
                let mut backwards = image.iter().rev().map(|&place| neighbours[place]);
                let test = backwards.try_fold(PASSED, |rest, set| self.followed_by(set, rest))?;
                self.push(centre, test, output)
            }),
            Symmetry::Permute => {
                let mut sorted = neighbours.to_vec();
                sorted.sort_unstable();
                let test = self.multiset(&sorted)?;
                self.push(centre, test, output)
            }
        }
    }

    fn push(
        &mut self,
        centre: SetId,
        neighbours: TestId,
        output: u8,
    ) -> Result<(), RuleFileErrorKind> {
        self.make_room(1)?;
        let test = self.followed_by(centre, neighbours)?;
        self.list.push(Candidate::new(test, output.into()));
        Ok(())
    }

    fn new_test(&mut self, ways: &[(SetId, TestId)]) -> Result<TestId, RuleFileErrorKind> {
        let steps = ENTRY_STEPS * (1 + ways.len());
        self.effort.spend(steps, ENTRY_BYTES + size_of_val(ways))?;
        self.ways.extend(ways);
        self.starts.push(self.ways.len() as u32);
        Ok(self.starts.len() as TestId - 2)
    }

    fn followed_by(&mut self, set: SetId, rest: TestId) -> Result<TestId, RuleFileErrorKind> {
        if let Some(&test) = self.in_order.get(&(set, rest)) {
            return Ok(test);
        }
        let test = self.new_test(&[(set, rest)])?;
        self.in_order.insert((set, rest), test);
        Ok(test)
    }

    fn multiset(&mut self, sorted: &[SetId]) -> Result<TestId, RuleFileErrorKind> {
        if sorted.iter().all(|&set| set == ANY) {
            return Ok(PASSED);
        }
        if let Some(&test) = self.in_any_order.get(sorted) {
            return Ok(test);
        }
        let mut ways = Vec::new();
        for at in (0..sorted.len()).filter(|&at| at == 0 || sorted[at] != sorted[at - 1]) {
            let others = [&sorted[..at], &sorted[at + 1..]].concat();
            ways.push((sorted[at], self.multiset(&others)?));
        }
        let test = self.new_test(&ways)?;
        self.in_any_order.insert(sorted.into(), test);
        Ok(test)
    }

    pub fn into_diagram(mut self) -> Result<Diagram, RuleFileErrorKind> {
        self.list.push(Candidate::new(PASSED, STAYS));
        let mut nodes = Nodes {
            effort: std::mem::take(&mut self.effort),
            by_list: vec![HashMap::new(); self.inputs.len()],
            by_branches: vec![HashMap::new(); self.inputs.len()],
            branches: Vec::new(),
            set_marks: vec![0; self.sets.len()],
            test_marks: vec![0; self.starts.len()],
            mark: 0,
            table: &self,
        };
        let root = nodes.node(0, &self.list)?;
        Ok(Diagram::new(self.states, self.inputs, nodes.branches, root))
    }
}

/// The diagram so far. The maps are by the number of cells read.
struct Nodes<'a> {
    table: &'a Transitions,
    by_list: Vec<HashMap<Box<[Candidate]>, u32>>,
    by_branches: Vec<HashMap<Box<[u32]>, u32>>,
    branches: Vec<u32>,
    /// Those sets and tests that the present pass has met hold its `mark`.
    set_marks: Vec<u32>,
    test_marks: Vec<u32>,
    mark: u32,
    effort: Effort,
}

/// If the next cell is in this set, that candidate remains.
type Way = (SetId, Candidate);

impl Nodes<'_> {
    /// The node that decides among the candidates or, once all cells are read, the output.
    fn node(&mut self, read: usize, list: &[Candidate]) -> Result<u32, RuleFileErrorKind> {
        let table = self.table;
        if read == table.inputs.len() {
            return Ok(list[0].output());
        }
        if let Some(&node) = self.by_list[read].get(list) {
            return Ok(node);
        }
        let mut ways = Vec::with_capacity(list.len());
        for candidate in list {
            let [start, end] = [0, 1].map(|at| table.starts[candidate.test() as usize + at]);
            let own = table.ways[start as usize..end as usize].iter();
            ways.extend(own.map(|&(set, rest)| (set, Candidate::new(rest, candidate.output()))));
        }
        let (mut branches, mut rest) = (vec![0; table.states.into()], Vec::new());
        self.effort
            .spend(branches.len(), ENTRY_BYTES + size_of_val(list))?;
        for class in self.classes(&ways)? {
            self.remaining(&ways, &class, &mut rest);
            self.effort
                .spend(ENTRY_STEPS + ways.len() + 4 * rest.len(), 0)?;
            let next = self.node(read + 1, &rest)?;
            class
                .iter()
                .for_each(|state| branches[usize::from(state)] = next);
        }
        let node = self.shared(read, branches)?;
        self.by_list[read].insert(list.into(), node);
        Ok(node)
    }

    /// The states, in classes that none of the ways tells apart.
    fn classes(&mut self, ways: &[Way]) -> Result<Vec<StateSet>, RuleFileErrorKind> {
        self.mark += 1;
        let mut classes = vec![*self.table.set(ANY)];
        for &(set, _) in ways {
            if std::mem::replace(&mut self.set_marks[set as usize], self.mark) == self.mark {
                continue;
            }
            self.effort.spend(classes.len(), 0)?;
            for at in 0..classes.len() {
                let (inside, outside) = classes[at].split(self.table.set(set));
                if !inside.is_empty() && !outside.is_empty() {
                    classes[at] = inside;
                    classes.push(outside);
                }
            }
        }
        Ok(classes)
    }

    /// The candidates after a cell of this class, in a form that equivalent lists tend to share.
    fn remaining(&mut self, ways: &[Way], class: &StateSet, list: &mut Vec<Candidate>) {
        let state = class.iter().next().unwrap_or_default();
        self.mark += 1;
        list.clear();
        for &(_, candidate) in ways
            .iter()
            .filter(|way| self.table.set(way.0).contains(state))
        {
            if candidate.test() == PASSED {
                // Nothing later can win, and those just before it would give the same.
                while list
                    .pop_if(|last| last.output() == candidate.output())
                    .is_some()
                {}
                list.push(candidate);
                break;
            }
            let mark = &mut self.test_marks[candidate.test() as usize];
            if std::mem::replace(mark, self.mark) != self.mark {
                list.push(candidate);
            }
        }
        let runs = list.chunk_by_mut(|a, b| a.output() == b.output());
        runs.for_each(<[_]>::sort_unstable);
    }

    fn shared(&mut self, read: usize, branches: Vec<u32>) -> Result<u32, RuleFileErrorKind> {
        if let Some(&node) = self.by_branches[read].get(&branches[..]) {
            return Ok(node);
        }
        let node = self.branches.len() as u32;
        self.branches.extend(&branches);
        if self.branches.len() > MAX_BRANCHES {
            return Err(RuleFileErrorKind::TooLarge(format!(
                "the table's decision diagram passes the limit of {MAX_BRANCHES} branches"
            )));
        }
        self.by_branches[read].insert(branches.into(), node);
        Ok(node)
    }
}
