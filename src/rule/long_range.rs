//! Larger than Life and HROT: rules that add up the live cells over a wide neighbourhood.

use std::ops::RangeInclusive;

/// Sums, as intervals that are in order and do not overlap.
pub(crate) type Sums = Vec<RangeInclusive<i32>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct LongRange {
    /// The canonical spelling, without the grid.
    pub text: String,
    pub range: u32,
    /// More than two decay, as in Generations.
    pub states: u16,
    /// What each live cell of the square adds to the sum, in reading order with the centre.
    pub weights: Vec<i16>,
    /// What each state multiplies its place's weight by. Without these, state 1 alone counts.
    pub state_weights: Option<Vec<u8>>,
    /// Whether the square is that of an even cell, and an odd one has it upside down.
    pub is_triangular: bool,
    /// The sums at which a cell is born, and at which one survives.
    pub birth: Sums,
    pub survival: Sums,
    /// Birth and survival from odd generations, where two rules alternate.
    pub from_odd: Option<[Sums; 2]>,
}

impl LongRange {
    /// Each offset whose weight is not zero, and that weight.
    pub fn neighbours(&self) -> impl Iterator<Item = (i64, i64, i32)> {
        let (range, side) = (i64::from(self.range), 2 * i64::from(self.range) + 1);
        let weighted = (0..).zip(&self.weights).filter(|&(_, &weight)| weight != 0);
        weighted.map(move |(at, &weight)| (at % side - range, at / side - range, weight.into()))
    }

    pub fn weight(&self, dx: i64, dy: i64) -> i32 {
        let range = i64::from(self.range);
        let at = (dy + range) * (2 * range + 1) + dx + range;
        match dx.abs().max(dy.abs()) <= range {
            true => self.weights[at as usize].into(),
            false => 0,
        }
    }

    pub fn state_weight(&self, state: u8) -> i32 {
        match &self.state_weights {
            Some(weights) => weights.get(usize::from(state)).map_or(0, |&it| it.into()),
            None => (state == 1).into(),
        }
    }

    /// Every sum that can occur.
    pub fn sums(&self) -> RangeInclusive<i32> {
        let heaviest = self.state_weights.iter().flatten().max();
        let heaviest = heaviest.map_or(1, |&weight| i32::from(weight));
        let weights = || self.weights.iter().map(|&it| heaviest * i32::from(it));
        weights().map(|weight| weight.min(0)).sum()..=weights().map(|weight| weight.max(0)).sum()
    }

    pub fn has_b0(&self) -> bool {
        let empty_sum = match self.state_weight(0) {
            0 => 0,
            empty => self.neighbours().map(|(.., weight)| empty * weight).sum(),
        };
        contains(&self.birth, empty_sum)
    }

    /// With birth and survival at just the sums where this rule has none.
    pub(super) fn negated(&self) -> Self {
        Self {
            text: String::new(),
            birth: complement(&self.birth, &self.sums()),
            survival: complement(&self.survival, &self.sums()),
            ..self.clone()
        }
    }

    /// Birth and survival as engines apply them from an even or an `odd` generation. Under B0, live
    /// cells are those that differ from the background, as for [`Rule::transitions`](super::Rule::transitions).
    pub fn conditions(&self, odd: bool) -> [Sums; 2] {
        if let Some(other) = self.from_odd.as_ref().filter(|_| odd) {
            return other.clone();
        }
        let rule = [self.birth.clone(), self.survival.clone()];
        if !self.has_b0() {
            return rule;
        }
        let all = self.sums();
        let full = all.start() + all.end();
        let mirrored = |sums: &Sums| -> Sums {
            sums.iter()
                .rev()
                .map(|sums| full - sums.end()..=full - sums.start())
                .collect()
        };
        let of_inverse = [mirrored(&self.survival), mirrored(&self.birth)];
        match (contains(&self.survival, full), odd) {
            (true, _) => of_inverse.map(|sums| complement(&sums, &all)),
            (false, false) => rule.map(|sums| complement(&sums, &all)),
            (false, true) => of_inverse,
        }
    }

    /// Whether a cell in state 0 or 1 is live next, given the state at each offset from it.
    pub(super) fn lives(&self, odd: bool, state_at: &dyn Fn(i64, i64) -> u8) -> bool {
        let term = |(dx, dy, weight)| weight * self.state_weight(state_at(dx, dy));
        let sum = self.neighbours().map(term).sum();
        contains(&self.conditions(odd)[usize::from(state_at(0, 0) == 1)], sum)
    }
}

fn contains(sums: &Sums, sum: i32) -> bool {
    sums.iter().any(|sums| sums.contains(&sum))
}

fn complement(sums: &Sums, all: &RangeInclusive<i32>) -> Sums {
    let starts = [*all.start()]
        .into_iter()
        .chain(sums.iter().map(|sums| sums.end() + 1));
    let ends = sums.iter().map(|sums| sums.start() - 1).chain([*all.end()]);
    starts
        .zip(ends)
        .map(|(start, end)| start..=end)
        .filter(|gap| !gap.is_empty())
        .collect()
}
