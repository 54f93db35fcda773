//! A list of transitions, of which the first that matches wins, compiled to a decision diagram.
//!
//! A *test* is what a transition still asks of the cells that have not been read. A node of the
//! diagram is the list of transitions that can yet match, each as its test and its output. Equal
//! tests share a number, so transitions that differed only in the cells already read merge.
//!
//! Under `permute` a test is a multiset, and a cell may satisfy any member. That makes at most 2^8
//! tests of a transition, where its permutations would be 8!.

use hashbrown::HashMap;

use super::{
    list::{ANY, List, Places, SetId},
    state_set::StateSet,
    symmetry::Symmetry,
};
use crate::{
    rule::{
        Diagram,
        diagram::{MAX_BRANCHES, STAYS},
    },
    sys::memory,
};

/// Once bound variables and symmetries other than `permute` are written out.
const MAX_TRANSITIONS: u64 = 4_000_000;
/// The greatest effort of compiling: a few seconds, and 640 MiB of tests, lists and branches.
pub(super) const MAX_STEPS: usize = 1 << 30;
const MAX_BYTES: usize = 640 << 20;
/// What an entry of a hash table costs, beside its contents.
const ENTRY_STEPS: usize = 32;
const ENTRY_BYTES: usize = 96;
/// The bytes between two looks at the memory that the process has left.
const CHECK_EVERY: usize = 1 << 18;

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

#[derive(Clone, Copy)]
struct Effort {
    steps_left: usize,
    bytes: usize,
}

impl Effort {
    /// `None` once it is too much.
    fn spend(&mut self, steps: usize, bytes: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        self.bytes += bytes;
        // One of its tables may be about to double.
        let has_room = self.bytes % CHECK_EVERY >= bytes || memory::has_room(self.bytes / 4);
        (has_room && self.bytes <= MAX_BYTES).then_some(())
    }
}

/// The list as a diagram, unless that takes more than these `steps`, or too much memory.
pub(super) fn diagram(list: &List, steps: usize) -> Option<Diagram> {
    let images = match &list.symmetry {
        Symmetry::Images(images) => images.len() as u64,
        Symmetry::Permute => 1,
    };
    let choices = list.transitions.iter().map(|transition| {
        let counts = transition.bound.iter().map(|it| it.values.len() as u64);
        counts.product::<u64>()
    });
    let count = choices.fold(0, |count: u64, more| count.saturating_add(more * images));
    let count = (count <= MAX_TRANSITIONS).then_some(count as usize)?;
    let mut tests = Tests {
        source: list,
        ways: vec![(ANY, PASSED)],
        starts: vec![0, 1],
        in_order: HashMap::from([((ANY, PASSED), PASSED)]),
        in_any_order: HashMap::new(),
        list: Vec::new(),
        effort: Effort {
            steps_left: steps,
            bytes: 0,
        },
    };
    tests.effort.spend(ENTRY_STEPS * count, 0)?;
    for transition in &list.transitions {
        let failed = transition.find_choice(&|_, _| true, &mut |it| tests.add(it).is_none());
        if failed.is_some() {
            return None;
        }
    }
    tests.into_diagram()
}

struct Tests<'a> {
    source: &'a List,
    /// The ways to go on with each test: if the next cell is in this set, that test remains.
    ways: Vec<(SetId, TestId)>,
    /// Where each test's ways start, and where the last one's end.
    starts: Vec<u32>,
    in_order: HashMap<(SetId, TestId), TestId>,
    in_any_order: HashMap<Box<[SetId]>, TestId>,
    list: Vec<Candidate>,
    effort: Effort,
}

impl Tests<'_> {
    /// Adds a transition and its images.
    fn add(&mut self, places: &Places) -> Option<()> {
        let source = self.source;
        let (centre, neighbours) = (places[0], &places[1..source.inputs.len()]);
        let output = source.output(places);
        match &source.symmetry {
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

    fn push(&mut self, centre: SetId, neighbours: TestId, output: u8) -> Option<()> {
        let test = self.followed_by(centre, neighbours)?;
        self.list.push(Candidate::new(test, output.into()));
        Some(())
    }

    fn new_test(&mut self, ways: &[(SetId, TestId)]) -> Option<TestId> {
        let steps = ENTRY_STEPS * (1 + ways.len());
        self.effort.spend(steps, ENTRY_BYTES + size_of_val(ways))?;
        self.ways.extend(ways);
        self.starts.push(self.ways.len() as u32);
        Some(self.starts.len() as TestId - 2)
    }

    fn followed_by(&mut self, set: SetId, rest: TestId) -> Option<TestId> {
        if let Some(&test) = self.in_order.get(&(set, rest)) {
            return Some(test);
        }
        let test = self.new_test(&[(set, rest)])?;
        self.in_order.insert((set, rest), test);
        Some(test)
    }

    fn multiset(&mut self, sorted: &[SetId]) -> Option<TestId> {
        if sorted.iter().all(|&set| set == ANY) {
            return Some(PASSED);
        }
        if let Some(&test) = self.in_any_order.get(sorted) {
            return Some(test);
        }
        let mut ways = Vec::new();
        for at in (0..sorted.len()).filter(|&at| at == 0 || sorted[at] != sorted[at - 1]) {
            let others = [&sorted[..at], &sorted[at + 1..]].concat();
            ways.push((sorted[at], self.multiset(&others)?));
        }
        let test = self.new_test(&ways)?;
        self.in_any_order.insert(sorted.into(), test);
        Some(test)
    }

    fn into_diagram(mut self) -> Option<Diagram> {
        self.list.push(Candidate::new(PASSED, STAYS));
        let mut nodes = Nodes {
            effort: self.effort,
            by_list: vec![HashMap::new(); self.source.inputs.len()],
            by_branches: vec![HashMap::new(); self.source.inputs.len()],
            branches: Vec::new(),
            set_marks: vec![0; self.source.sets.len()],
            test_marks: vec![0; self.starts.len()],
            mark: 0,
            table: &self,
        };
        let root = nodes.node(0, &self.list)?;
        Some(Diagram::new(
            self.source.states,
            self.source.inputs,
            nodes.branches,
            root,
        ))
    }
}

/// The diagram so far. The maps are by the number of cells read.
struct Nodes<'a> {
    table: &'a Tests<'a>,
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
    fn node(&mut self, read: usize, list: &[Candidate]) -> Option<u32> {
        let table = self.table;
        if read == table.source.inputs.len() {
            return Some(list[0].output());
        }
        if let Some(&node) = self.by_list[read].get(list) {
            return Some(node);
        }
        let mut ways = Vec::with_capacity(list.len());
        for candidate in list {
            let [start, end] = [0, 1].map(|at| table.starts[candidate.test() as usize + at]);
            let own = table.ways[start as usize..end as usize].iter();
            ways.extend(own.map(|&(set, rest)| (set, Candidate::new(rest, candidate.output()))));
        }
        let (mut branches, mut rest) = (vec![0; table.source.states.into()], Vec::new());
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
        Some(node)
    }

    /// The states, in classes that none of the ways tells apart.
    fn classes(&mut self, ways: &[Way]) -> Option<Vec<StateSet>> {
        self.mark += 1;
        let mut classes = vec![*self.table.source.set(ANY)];
        for &(set, _) in ways {
            if std::mem::replace(&mut self.set_marks[set as usize], self.mark) == self.mark {
                continue;
            }
            self.effort.spend(classes.len(), 0)?;
            for at in 0..classes.len() {
                let (inside, outside) = classes[at].split(self.table.source.set(set));
                if !inside.is_empty() && !outside.is_empty() {
                    classes[at] = inside;
                    classes.push(outside);
                }
            }
        }
        Some(classes)
    }

    /// The candidates after a cell of this class, in a form that equivalent lists tend to share.
    fn remaining(&mut self, ways: &[Way], class: &StateSet, list: &mut Vec<Candidate>) {
        let state = class.iter().next().unwrap_or_default();
        self.mark += 1;
        list.clear();
        for &(_, candidate) in ways
            .iter()
            .filter(|way| self.table.source.set(way.0).contains(state))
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

    fn shared(&mut self, read: usize, branches: Vec<u32>) -> Option<u32> {
        if let Some(&node) = self.by_branches[read].get(&branches[..]) {
            return Some(node);
        }
        let node = self.branches.len() as u32;
        self.effort.spend(0, 2 * size_of_val(&branches[..]))?;
        self.branches.extend(&branches);
        if self.branches.len() > MAX_BRANCHES {
            return None;
        }
        self.by_branches[read].insert(branches.into(), node);
        Some(node)
    }
}
