//! Telling the objects of a generation from the cells that are still active.
//!
//! The generation is run for a window, and its cells are grouped by [influence](crate::analysis::orbit::influence). A
//! group that repeats within the window is made of objects. Longer windows are tried on what is left,
//! and what they find replaces what shorter ones did: a shuttle takes in its blocks.

use std::{
    cell::OnceCell,
    hash::{BuildHasher, Hash, Hasher},
    rc::Rc,
};

use hashbrown::{DefaultHashBuilder, HashMap};

use super::{
    apgcode::{Canonical, Class},
    split::{BYTES_PER_CELL, Splitter},
};
use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        orbit::{
            ClockCheck, Orbit,
            influence::{Groups, Influence},
            list_rule::{ListRule, Shift, moved},
        },
    },
    base::geometry::Cell,
};

/// An object must be left alone for one of these windows, and its period must fit in it.
const WINDOWS: [u64; 7] = [4, 16, 64, 128, 256, 1024, 4096];
/// A spark that does nothing is a group of its own, and lasts no longer than this.
const LONGEST_SPARK: u64 = 32;

/// One object in one phase and orientation, with its first cell at the origin.
#[derive(Debug)]
pub(crate) struct Shape {
    pub orbit: Orbit,
    phases: OnceCell<Vec<Vec<Cell>>>,
    name: OnceCell<(String, u64)>,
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
    pub fn phases(&self, rule: &ListRule) -> &[Vec<Cell>] {
        let all = || self.orbit.phases(rule).map(|(_, cells)| cells).collect();
        self.phases.get_or_init(all)
    }
}

impl Placed {
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        (self.shape.orbit.cells.iter()).map(|&cell| moved(cell, self.origin))
    }

    /// Its cells at any time, before time 0 or after it.
    pub fn at(&self, time: i64, rule: &ListRule) -> impl Iterator<Item = Cell> {
        let Orbit { period, shift, .. } = self.shape.orbit;
        let (periods, phase) = (
            time.div_euclid(period as i64),
            time.rem_euclid(period as i64),
        );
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
    splitter: Splitter,
    shapes: HashMap<Vec<Cell>, Rc<Shape>>,
    groups: HashMap<Vec<Cell>, Rc<Constellation>>,
}

impl ObjectFinder {
    pub fn new(rule: ListRule) -> Self {
        Self {
            plane: rule.unbounded(),
            splitter: Splitter::new(&rule),
            grid: rule,
            shapes: HashMap::new(),
            groups: HashMap::new(),
        }
    }

    /// Lengthens the window until every cell that `matters` is in an object, or `effort` cells have
    /// been stepped.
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
        for window in WINDOWS {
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
                let group: Vec<_> = group.iter().map(|&at| cells[at]).collect();
                if !is_first && !self.groups.contains_key(&from_first_cell(group.clone()).0) {
                    spent += window * group.len() as u64;
                    if spent > 2 * effort {
                        return Ok(survey);
                    }
                }
                let objects = self.objects(group, window, &mut clock)?;
                survey.claim(objects, &groups, true);
            }
        }
        Ok(survey)
    }

    /// Adds the still lifes and ships that are about to be hit, but are left alone for one generation.
    pub fn add_about_to_collide(&mut self, survey: &mut Survey, runner: &Runner) -> OrHalt<()> {
        if survey.active().next().is_none() {
            return Ok(());
        }
        let rule = self.grid.clone();
        let mut influence = Influence::new(survey.cells, &rule);
        influence.step();
        let (groups, mut clock) = (influence.groups(), ClockCheck::new(runner));
        for group in &groups.members {
            if group.iter().all(|&at| survey.is_active(at)) {
                let group = group.iter().map(|&at| survey.cells[at]).collect();
                let objects = self.objects(group, WINDOWS[0], &mut clock)?;
                // Three cells in a row are too common in a reaction to be called a blinker.
                let orbits = || objects.iter().map(|object| &object.shape.orbit);
                if orbits().all(|orbit| orbit.moves() || orbit.period == 1) {
                    survey.claim(objects, &groups, false);
                }
            }
        }
        Ok(())
    }

    /// The objects that the group is, or is but for their sparks; none if it does not repeat.
    fn objects(
        &mut self,
        group: Vec<Cell>,
        window: u64,
        clock: &mut ClockCheck,
    ) -> OrHalt<Vec<Placed>> {
        let (group, origin) = from_first_cell(group);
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
    fn cycle(&self, group: &[Cell], window: u64, clock: &mut ClockCheck) -> OrHalt<Option<Orbit>> {
        let (rule, hasher) = (&self.plane, DefaultHashBuilder::default());
        let longest_spark = LONGEST_SPARK.min(window);
        let (mut seen, mut phase) = (HashMap::new(), group.to_vec());
        for time in 0..=window + longest_spark {
            clock.spend(phase.len())?;
            if phase.is_empty() || phase.len() > 16 * group.len() + 256 {
                break;
            }
            if time.is_multiple_of(rule.background_period()) {
                let digest = hasher.hash_one(from_first_cell(phase.clone()).0);
                if let Some(earlier) = seen.insert(digest, time) {
                    let period = time - earlier;
                    let later = Orbit::find(&phase, period, rule, clock.runner)?;
                    let whole = later.map_or(Vec::new(), |later| later.at(-(time as i64), rule));
                    if group.iter().all(|cell| whole.binary_search(cell).is_ok()) {
                        return Orbit::find(&whole, period, rule, clock.runner);
                    }
                    break;
                }
            }
            phase = rule.step(&phase, time);
        }
        Ok(None)
    }

    fn placed(&mut self, mut orbit: Orbit) -> Placed {
        let origin;
        (orbit.cells, origin) = from_first_cell(orbit.cells);
        let extent = &mut orbit.extent;
        (extent.left, extent.right) = (extent.left - origin.0, extent.right - origin.0);
        (extent.top, extent.bottom) = (extent.top - origin.1, extent.bottom - origin.1);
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
        let (cells, origin) = from_first_cell(object.at(time as i64, &self.plane).collect());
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

    /// The shape's apgcode, and the generations since it was in the phase that the code spells.
    pub fn name<'a>(&self, shape: &'a Shape) -> &'a (String, u64) {
        shape.name.get_or_init(|| {
            let Orbit { cells, period, .. } = &shape.orbit;
            let class = Class::of(cells.len() as u64, *period, shape.orbit.moves());
            let spelt = |(time, cells): (u64, Vec<Cell>)| {
                let mut canonical = Canonical::new(self.splitter.symmetries());
                canonical.consider(&cells);
                let code = canonical.code(class);
                // Mirror images tie, and their cells then decide.
                let rank = (code.starts_with("ov"), code.len(), code);
                (rank, from_first_cell(cells).0, time)
            };
            let phases = shape.orbit.phases(&self.plane);
            let phases = phases.filter(|&(time, _)| self.plane.has_first_background(time));
            let ((_, _, code), _, time) = phases.map(spelt).min().unwrap_or_default();
            (code, (period - time) % period)
        })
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

    /// Adds the objects if their cells, sparks and all, are there and make up whole groups.
    fn claim(&mut self, objects: Vec<Placed>, groups: &Groups, may_replace: bool) {
        let index = |cell| self.cells.binary_search(&cell).ok();
        let taken = objects.iter().flat_map(Placed::cells).map(index);
        let Some(taken) = taken.collect::<Option<Vec<_>>>() else {
            return;
        };
        if !groups.are_whole(&taken) || !may_replace && !taken.iter().all(|&at| self.is_active(at))
        {
            return;
        }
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

/// The cells as seen from the first of them, and where that is.
pub(crate) fn from_first_cell(mut cells: Vec<Cell>) -> (Vec<Cell>, Shift) {
    let Cell { x, y } = cells.first().copied().unwrap_or_default();
    cells.iter_mut().for_each(|at| *at = moved(*at, (-x, -y)));
    (cells, (x, y))
}
