//! The objects that drift away from a source, as seen from it.
//!
//! A *round* is as many cycles as bring every such object back to its phase. In a round an object drifts
//! by a fixed step, so its copies a whole number of steps apart make a lane.
//! A lane that is full shows no change. One that gains an object is a stream; any other holds strays,
//! which were thrown out before the source settled.

use hashbrown::{HashMap, HashSet};
use num_integer::Integer;

use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        fate::recurrence::Recurrence,
        objects::survey::{ObjectFinder, Placed},
        orbit::{ListRule, Shift, difference, sorted},
    },
    base::geometry::Cell,
};

/// Objects are looked for in the squares of this side where cells changed, and in those next to them.
const SQUARE: i64 = 32;
/// The most objects in a lane from its first change to its last.
const LONGEST_LANE: i64 = 1 << 16;

/// The most cycles in a round, and the most objects that may come or go in it.
const MOST_CYCLES: u64 = 1 << 10;
const MOST_CHANGES: u64 = 1 << 18;

/// Copies of one object, a step apart.
#[derive(Debug)]
pub(super) struct Lane {
    /// The copy at place 0, which is the first place where a round changes anything.
    pub object: Placed,
    pub step: Shift,
    /// Whether every place before 0 is filled, as far back as the source.
    pub is_stream: bool,
    /// The places from 0 on that are filled at the start of the cycle, in order.
    pub places: Vec<i64>,
}

impl Lane {
    pub fn at(&self, place: i64) -> Placed {
        self.object.moved(times(self.step, place))
    }

    /// The filled places at the start of the cycle, from `first` on.
    pub fn filled(&self, first: i64) -> impl Iterator<Item = i64> {
        (first..0)
            .filter(|_| self.is_stream)
            .chain(self.places.iter().copied())
    }
}

#[derive(Debug)]
pub(super) struct Outflow {
    pub cycle: Recurrence,
    /// The cycles in a round.
    pub cycles: u64,
    pub lanes: Vec<Lane>,
    /// The objects that come (1) and go (-1) in the first cycle.
    pub gains: HashMap<Placed, i64>,
}

impl Outflow {
    /// The outflow that accounts for every change from `before` to `after`, which is a cycle later and
    /// has been moved back with the source. There is none unless some lane is a stream.
    pub fn between(
        before: &[Cell],
        after: &[Cell],
        cycle: Recurrence,
        finder: &mut ObjectFinder,
        effort: u64,
        runner: &Runner,
    ) -> OrHalt<Option<Self>> {
        let changed = difference(before, after);
        // Under the right shift, only the cells of strays vanish. If most cells do, the guess is wrong.
        let gone = (changed.len() + before.len() - after.len()) / 2;
        if 4 * gone > 3 * before.len() {
            return Ok(None);
        }
        let square = |cell: &Cell| (cell.x.div_euclid(SQUARE), cell.y.div_euclid(SQUARE));
        let squares: HashSet<_> = changed.iter().map(square).collect();
        let around = |&(x, y): &Shift| (0..9).map(move |at| (x + at % 3 - 1, y + at / 3 - 1));
        let near: HashSet<_> = squares.iter().flat_map(around).collect();
        let has_changed = |cell| changed.binary_search(&cell).is_ok();

        let mut gains = HashMap::<Placed, i64>::new();
        for (cells, gain) in [(before, -1), (after, 1)] {
            let is_near = |cell: &Cell| near.contains(&square(cell));
            let cells: Vec<_> = cells.iter().copied().filter(is_near).collect();
            if 4 * cells.len() as u64 > effort {
                return Ok(None);
            }
            let survey = finder.survey(&cells, has_changed, effort, runner)?;
            if survey.active().any(has_changed) {
                return Ok(None);
            }
            for object in survey.into_objects() {
                if object.cells().any(has_changed) {
                    *gains.entry(object).or_default() += gain;
                }
            }
        }
        gains.retain(|_, gain| *gain != 0);
        let cells_with = |sign| {
            let objects = gains.iter().filter(move |&(_, &gain)| gain == sign);
            sorted(objects.flat_map(|(object, _)| object.cells()))
        };
        if difference(&cells_with(1), &cells_with(-1)) != changed {
            return Ok(None);
        }
        let outflow = Self::of_round(gains, cycle, finder, runner)?;
        Ok(outflow.filter(|found| found.streams().next().is_some()))
    }

    /// Each cycle makes the changes of the first, to objects that are a cycle older.
    fn of_round(
        gains: HashMap<Placed, i64>,
        cycle: Recurrence,
        finder: &mut ObjectFinder,
        runner: &Runner,
    ) -> OrHalt<Option<Self>> {
        let mut cycles = 1;
        for orbit in gains.keys().map(|object| &object.shape.orbit) {
            cycles = cycles.lcm(&(orbit.period / orbit.period.gcd(&cycle.period)));
            let keeps_pace =
                times(orbit.shift, cycle.period as i64) == times(cycle.shift, orbit.period as i64);
            if keeps_pace || cycles > MOST_CYCLES || cycles * gains.len() as u64 > MOST_CHANGES {
                return Ok(None);
            }
        }
        let mut in_round = HashMap::<Placed, i64>::new();
        for (object, gain) in &gains {
            runner.check()?;
            for age in 0..cycles {
                let older = finder.later(object, age * cycle.period, runner)?;
                let older = older.moved(times(cycle.shift, -(age as i64)));
                *in_round.entry(older).or_default() += gain;
            }
        }
        in_round.retain(|_, gain| *gain != 0);
        let round = Recurrence {
            period: cycle.period * cycles,
            shift: times(cycle.shift, cycles as i64),
        };
        Ok(lanes(in_round, round).map(|lanes| Self {
            cycle,
            cycles,
            lanes,
            gains,
        }))
    }

    /// The generations in a round.
    pub fn round(&self) -> u64 {
        self.cycle.period * self.cycles
    }

    /// One object of each stream: all that a round adds.
    pub fn streams(&self) -> impl Iterator<Item = &Placed> {
        let streams = self.lanes.iter().filter(|lane| lane.is_stream);
        streams.map(|lane| &lane.object)
    }

    /// The strays and the last object of each stream, at a time in the cycle.
    pub fn cells_at(&self, time: u64, rule: &ListRule) -> Vec<Cell> {
        let mut cells = Vec::new();
        for lane in &self.lanes {
            (lane.filled(-1)).for_each(|place| cells.extend(lane.at(place).at(time as i64, rule)));
        }
        sorted(cells)
    }
}

/// Sorts the objects that came (1) and went (-1) into lanes, if they can have done so by drifting.
fn lanes(gains: HashMap<Placed, i64>, round: Recurrence) -> Option<Vec<Lane>> {
    let mut changes = HashMap::<(Placed, Shift), Vec<(i64, i64)>>::new();
    for (object, gain) in gains {
        let orbit = &object.shape.orbit;
        let (dx, dy) = times(orbit.shift, (round.period / orbit.period) as i64);
        let step = (dx - round.shift.0, dy - round.shift.1);
        let place = match step {
            _ if gain.abs() > 1 => return None,
            (0, dy) => object.origin.1.div_euclid(dy),
            (dx, _) => object.origin.0.div_euclid(dx),
        };
        let lane = (object.moved(times(step, -place)), step);
        changes.entry(lane).or_default().push((place, gain));
    }
    let lane = |((object, step), mut changes): ((Placed, Shift), Vec<(i64, i64)>)| {
        changes.sort_unstable();
        // An object leaves the back of a run of filled places, and one arrives past its front.
        let (first, last) = (changes[0], changes[changes.len() - 1]);
        let alternates = changes.windows(2).all(|pair| pair[0].1 != pair[1].1);
        if !alternates || last.1 != 1 || last.0 - first.0 > LONGEST_LANE {
            return None;
        }
        let runs = changes.windows(2).filter(|pair| pair[0].1 == -1);
        let places = runs.flat_map(|pair| pair[0].0..pair[1].0);
        Some(Lane {
            object: object.moved(times(step, first.0)),
            step,
            is_stream: first.1 == 1,
            places: places.map(|place| place - first.0).collect(),
        })
    };
    changes.into_iter().map(lane).collect()
}

fn times((dx, dy): Shift, count: i64) -> Shift {
    (dx * count, dy * count)
}
