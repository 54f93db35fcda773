//! Telling the objects of a generation from the cells that are still active.
//!
//! The generation is run for a window, and its cells are put in groups that have had no effect on each
//! other. A group that repeats within the window is made of objects. Longer windows are tried on what is
//! left, and what they find replaces what shorter ones did: a shuttle takes in its blocks.
//!
//! Under a plain rule the groups are exact, by [`Influence`]. Under others they are an envelope's clusters.

use std::{
    cell::OnceCell,
    hash::{BuildHasher, Hash, Hasher},
    rc::Rc,
};

use hashbrown::{DefaultHashBuilder, HashMap};

use super::{apgcode::Name, split::Splitter};
use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, ClockCheck, OrHalt, Runner},
        orbit::{CellList, Influence, ListRule, Orbit, Shift, clusters, envelope, moved},
    },
    base::geometry::Cell,
    pattern::Pattern,
};

/// An object must be left alone for one of these windows, and its period must fit in it.
const WINDOWS: [u64; 7] = [4, 16, 64, 128, 256, 1024, 4096];
/// The same for envelopes. A longer window is not tried once it would step about this many cells.
const ENVELOPE_WINDOWS: [u64; 5] = [4, 16, 64, 256, 1024];
const ENVELOPE_EFFORT: u64 = 1 << 24;
/// The cells that may be stepped in search of long periods: so many, and so many for each live one.
const LEAST_EFFORT: u64 = 1 << 21;
const EFFORT_PER_CELL: u64 = 80;
/// A spark that does nothing is a group of its own, and lasts no longer than this.
const LONGEST_SPARK: u64 = 32;

/// One object in one phase and orientation, with its first cell at the origin.
#[derive(Debug)]
pub(crate) struct Shape {
    pub orbit: Orbit,
    phases: OnceCell<Vec<Vec<Cell>>>,
    name: OnceCell<Name>,
}

/// An object in its place. Those of one [`ObjectFinder`] are equal if their cells are.
#[derive(Clone, Debug)]
pub(crate) struct Placed {
    pub shape: Rc<Shape>,
    pub origin: Shift,
}

impl PartialEq for Placed {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.shape, &other.shape) && self.origin == other.origin
    }
}

impl Eq for Placed {}

impl Hash for Placed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Rc::as_ptr(&self.shape), self.origin).hash(state);
    }
}

impl Shape {
    pub fn name(&self, rule: &ListRule, runner: &Runner) -> OrHalt<&Name> {
        if let Some(name) = self.name.get() {
            return Ok(name);
        }
        let name = Name::of(&self.orbit, rule, runner)?;
        Ok(self.name.get_or_init(|| name))
    }

    pub fn phases(&self, rule: &ListRule) -> &[Vec<Cell>] {
        let all = || self.orbit.phases(rule).map(|(_, cells)| cells).collect();
        self.phases.get_or_init(all)
    }
}

impl Placed {
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        (self.shape.orbit.cells.iter()).map(|&cell| moved(cell, self.origin))
    }

    /// Its cells at any time, before time 0 or after it. The rule must be plain.
    pub fn at(&self, time: i64, rule: &ListRule) -> impl Iterator<Item = Cell> {
        let Orbit { period, shift, .. } = self.shape.orbit;
        let period = period as i64;
        let (periods, phase) = (time.div_euclid(period), time.rem_euclid(period));
        let (x, y) = self.origin;
        let origin = (x + periods * shift.0, y + periods * shift.1);
        (self.shape.phases(rule)[phase as usize].iter()).map(move |&cell| moved(cell, origin))
    }

    pub fn moved(&self, (dx, dy): Shift) -> Self {
        Self {
            shape: self.shape.clone(),
            origin: (self.origin.0 + dx, self.origin.1 + dy),
        }
    }
}

/// The cells of a generation, and the objects found among them.
#[derive(Debug)]
pub(crate) struct Survey<'a> {
    cells: &'a [Cell],
    /// Which of `found` each cell was last given to.
    owners: Vec<Option<usize>>,
    /// `None` once it has lost a cell to another.
    found: Vec<Option<Placed>>,
}

/// Objects that repeat together, from the first cell of the group that led to them.
#[derive(Debug)]
struct Constellation {
    period: u64,
    objects: Vec<Placed>,
}

/// Surveys generations under one rule, and remembers the shapes that it meets.
pub(crate) struct ObjectFinder {
    grid: ListRule,
    /// The same rule on the unbounded plane, where objects are named.
    pub plane: ListRule,
    /// The windows that are tried, shortest first.
    pub windows: Vec<u64>,
    splitter: Splitter,
    shapes: HashMap<CellList, Rc<Shape>>,
    groups: HashMap<CellList, Rc<Constellation>>,
}

impl ObjectFinder {
    pub fn new(rule: ListRule) -> Self {
        Self {
            plane: rule.unbounded(),
            windows: match rule.for_engine {
                None => WINDOWS.into(),
                Some(_) => ENVELOPE_WINDOWS.into(),
            },
            splitter: Splitter::new(&rule),
            grid: rule,
            shapes: HashMap::new(),
            groups: HashMap::new(),
        }
    }

    /// Cuts each window but the first down to this period.
    pub fn limit_period(&mut self, longest: u64) {
        let longest = longest.max(WINDOWS[0]);
        (self.windows.iter_mut()).for_each(|window| *window = longest.min(*window));
        self.windows.dedup();
    }

    /// Seeks only what an object of this period may be made of: small ships, and what repeats in a
    /// whole fraction of the period.
    pub fn limit_to_parts(&mut self, period: u64) {
        let divisors = (WINDOWS[0] + 1..period).filter(|&part| period.is_multiple_of(part));
        self.windows = [WINDOWS[0]].into_iter().chain(divisors).collect();
    }

    /// All the objects of a pattern, whose cells these are.
    pub fn survey_all<'a>(
        &mut self,
        pattern: &Pattern,
        cells: &'a CellList,
        runner: &Runner,
    ) -> OrHalt<Survey<'a>> {
        if self.plane.for_engine.is_none() {
            let effort = LEAST_EFFORT + EFFORT_PER_CELL * cells.len() as u64;
            let mut survey = self.survey(cells, |_| true, effort, runner)?;
            self.add_about_to_collide(&mut survey, runner)?;
            return Ok(survey);
        }
        let (mut survey, mut covered) = (Survey::new(cells), 0);
        for window in self.windows.clone() {
            let is_done = survey.active().next().is_none() || window * covered > ENVELOPE_EFFORT;
            let envelope = (!is_done).then(|| envelope(pattern, window, runner));
            let Some(envelope) = envelope.transpose()?.flatten() else {
                break;
            };
            covered = envelope.population();
            let runner = runner.reserving(covered as usize * BYTES_PER_CELL)?;
            for cluster in clusters(cells, envelope.cells(), self.plane.range()) {
                let mut indices = cluster.iter().flat_map(|at| cells.binary_search(at));
                if indices.any(|at| survey.is_active(at)) {
                    let clock = &mut ClockCheck::new(&runner);
                    let objects = self.objects(cells.select(cluster), window, clock)?;
                    survey.claim(objects, |_, _| true);
                }
            }
        }
        Ok(survey)
    }

    /// Lengthens the window until every cell that `matters` is in an object, or `effort` cells have
    /// been stepped. The rule must be plain.
    pub fn survey<'a>(
        &mut self,
        cells: &'a [Cell],
        matters: impl Fn(Cell) -> bool,
        effort: u64,
        runner: &Runner,
    ) -> OrHalt<Survey<'a>> {
        let rule = self.grid.clone();
        let (mut influence, mut survey) = (Influence::new(cells, &rule), Survey::new(cells));
        let (mut clock, mut spent) = (ClockCheck::new(runner), 0);
        for window in self.windows.clone() {
            let is_first = influence.time == 0;
            let to_come = (window - influence.time) * influence.population() as u64;
            if !is_first && (spent + to_come > effort || !survey.active().any(&matters)) {
                break;
            }
            while influence.time < window {
                runner.has_room_for((cells.len() + influence.population()) * BYTES_PER_CELL)?;
                clock.spend(influence.population())?;
                spent += influence.population() as u64;
                if !is_first && spent > effort {
                    return Ok(survey);
                }
                influence.step();
            }
            let groups = influence.groups();
            for group in &groups.members {
                let is_open =
                    |&at: &usize| survey.is_active(at) && (is_first || matters(cells[at]));
                if !group.iter().any(is_open) {
                    continue;
                }
                let group = CellList::from(Vec::from_iter(group.iter().map(|&at| cells[at])));
                if !is_first && !self.groups.contains_key(&rule.normalized(group.clone()).0) {
                    spent += window * group.len() as u64;
                    if spent > 2 * effort {
                        return Ok(survey);
                    }
                }
                let objects = self.objects(group, window, &mut clock)?;
                survey.claim(objects, |_, taken| groups.are_whole(taken));
            }
        }
        Ok(survey)
    }

    /// Adds the still lifes and ships that are about to be hit, but are left alone for one generation.
    fn add_about_to_collide(&mut self, survey: &mut Survey, runner: &Runner) -> OrHalt<()> {
        if survey.active().next().is_none() {
            return Ok(());
        }
        let rule = self.grid.clone();
        let mut influence = Influence::new(survey.cells, &rule);
        influence.step();
        let (groups, mut clock) = (influence.groups(), ClockCheck::new(runner));
        for group in &groups.members {
            if group.iter().all(|&at| survey.is_active(at)) {
                let group = Vec::from_iter(group.iter().map(|&at| survey.cells[at]));
                let objects = self.objects(group.into(), WINDOWS[0], &mut clock)?;
                // Three cells in a row are too common in a reaction to be called a blinker.
                let orbits = || objects.iter().map(|object| &object.shape.orbit);
                if orbits().all(|orbit| orbit.moves() || orbit.period == 1) {
                    survey.claim(objects, |survey, taken| {
                        groups.are_whole(taken) && taken.iter().all(|&at| survey.is_active(at))
                    });
                }
            }
        }
        Ok(())
    }

    /// The objects that the group is, or is but for their sparks; none if it does not repeat.
    fn objects(
        &mut self,
        group: CellList,
        window: u64,
        clock: &mut ClockCheck,
    ) -> OrHalt<Vec<Placed>> {
        let (group, origin) = self.plane.normalized(group);
        let constellation = match self.groups.get(&group) {
            Some(known) => known.clone(),
            None => {
                let Some(orbit) = self.cycle(&group, window, clock)? else {
                    return Ok(Vec::new());
                };
                let period = orbit.period;
                let pieces = self.splitter.pieces(orbit, clock.runner)?;
                let objects = pieces.into_iter().map(|piece| self.placed(piece)).collect();
                let constellation = Rc::new(Constellation { period, objects });
                self.groups.insert(group, constellation.clone());
                constellation
            }
        };
        let objects = constellation.objects.iter().map(|at| at.moved(origin));
        let objects: Vec<_> = objects.collect();
        let fits = constellation.period <= window && self.keep_to_grid(&objects);
        Ok(if fits { objects } else { Vec::new() })
    }

    /// The cycle that the group soon falls into, wound back to time 0, if the group is part of that.
    fn cycle(
        &self,
        group: &CellList,
        window: u64,
        clock: &mut ClockCheck,
    ) -> OrHalt<Option<Orbit>> {
        let (rule, hasher) = (&self.plane, DefaultHashBuilder::default());
        if rule.for_engine.is_some() {
            // A cluster of an envelope has all its sparks with it.
            return Orbit::find(group, window, rule, clock.runner);
        }
        let longest_spark = LONGEST_SPARK.min(window);
        let (mut seen, mut phase) = (HashMap::new(), group.clone());
        for time in 0..=window + longest_spark {
            clock.spend(phase.len())?;
            if phase.is_empty() || phase.len() > 16 * group.len() + 256 {
                break;
            }
            if time.is_multiple_of(rule.background_period()) {
                let digest = hasher.hash_one(rule.normalized(phase.clone()).0);
                if let Some(earlier) = seen.insert(digest, time) {
                    let period = time - earlier;
                    let later = Orbit::find(&phase, period, rule, clock.runner)?;
                    let whole = later.map(|later| later.at(-(time as i64), rule, clock.runner));
                    let whole = whole.transpose()?.unwrap_or_default();
                    if group.iter().all(|cell| whole.binary_search(cell).is_ok()) {
                        return Orbit::find(&whole, period, rule, clock.runner);
                    }
                    break;
                }
            }
            phase = rule.step(&phase, time).into();
        }
        Ok(None)
    }

    fn placed(&mut self, mut orbit: Orbit) -> Placed {
        let origin;
        (orbit.cells, origin) = self.plane.normalized(orbit.cells);
        orbit.extent = orbit.extent.shifted((-origin.0, -origin.1));
        let shape = self.shapes.entry(orbit.cells.clone()).or_insert_with(|| {
            Rc::new(Shape {
                orbit,
                phases: OnceCell::new(),
                name: OnceCell::new(),
            })
        });
        Placed {
            shape: shape.clone(),
            origin,
        }
    }

    /// The object as it will be after an even number of generations.
    pub fn later(&mut self, object: &Placed, time: u64, runner: &Runner) -> OrHalt<Placed> {
        let cells = Vec::from_iter(object.at(time as i64, &self.plane));
        let (cells, origin) = self.plane.normalized(cells.into());
        if let Some(shape) = self.shapes.get(&cells).cloned() {
            return Ok(Placed { shape, origin });
        }
        let orbit = Orbit::find(&cells, object.shape.orbit.period, &self.plane, runner)?;
        let orbit = orbit.expect("a phase of an orbit has its period");
        Ok(self.placed(orbit).moved(origin))
    }

    /// Whether, for a period, each does on the grid what it does on the plane.
    fn keep_to_grid(&self, objects: &[Placed]) -> bool {
        let keeps = |object: &Placed| {
            let at = |time| object.at(time as i64, &self.plane).collect::<Vec<_>>();
            (0..object.shape.orbit.period).all(|now| self.grid.step(&at(now), now) == at(now + 1))
        };
        self.grid.grid.is_none() || objects.iter().all(keeps)
    }
}

impl<'a> Survey<'a> {
    fn new(cells: &'a [Cell]) -> Self {
        Self {
            cells,
            owners: vec![None; cells.len()],
            found: Vec::new(),
        }
    }

    /// The cells that are in no object.
    pub fn active(&self) -> impl Iterator<Item = Cell> {
        let active = (0..self.cells.len()).filter(|&at| self.is_active(at));
        active.map(|at| self.cells[at])
    }

    pub fn into_objects(self) -> impl Iterator<Item = Placed> {
        self.found.into_iter().flatten()
    }

    fn is_active(&self, cell: usize) -> bool {
        self.owners[cell].is_none_or(|owner| self.found[owner].is_none())
    }

    /// Adds the objects if their cells, sparks and all, are there and `accepts` their indices.
    fn claim(&mut self, objects: Vec<Placed>, accepts: impl Fn(&Self, &[usize]) -> bool) {
        let index = |cell| self.cells.binary_search(&cell).ok();
        let taken = objects.iter().flat_map(Placed::cells).map(index);
        let taken = taken.collect::<Option<Vec<_>>>();
        let Some(taken) = taken.filter(|taken| accepts(self, taken)) else {
            return;
        };
        let mut taken = taken.into_iter();
        for object in objects {
            for at in taken.by_ref().take(object.shape.orbit.cells.len()) {
                if let Some(earlier) = self.owners[at].replace(self.found.len()) {
                    self.found[earlier] = None;
                }
            }
            self.found.push(Some(object));
        }
    }
}
