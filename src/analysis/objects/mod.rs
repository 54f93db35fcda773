//! Objects: their codes, names and figures, and the list of those in one generation.

pub(crate) mod apgcode;
pub(crate) mod apgcode_orbit;
pub(crate) mod common_names;
pub(crate) mod figures;
pub(crate) mod names;
pub(crate) mod split;
mod split_by_trial;
pub(crate) mod survey;
pub(crate) mod velocity;

use std::cmp::Reverse;

use num_bigint::BigUint;
use num_integer::Integer;
use serde::{Deserialize, Serialize};

use self::{
    apgcode::check_apgcodes,
    names::common_name,
    survey::{ObjectFinder, Placed},
    velocity::Velocity,
};
use super::{
    budget::{Budget, OrHalt, Runner, bytes},
    history::unmarked,
    orbit::{CellList, ListRule, clusters, extent, listed},
};
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Cell, Extent, Rect},
    },
    pattern::Pattern,
};

/// What [`objects`] found. Both lists are sorted by y, then x.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inventory {
    /// The generation that it describes.
    #[serde(with = "crate::base::json_number")]
    pub generation: BigUint,
    /// The still lifes, oscillators and ships.
    pub objects: Vec<PlacedObject>,
    /// All other cells, in clusters.
    pub active: Vec<ActiveRegion>,
}

/// A still life, oscillator or ship that nothing has yet disturbed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlacedObject {
    /// Its apgcode.
    pub apgcode: String,
    /// Its usual name, if it has one.
    pub name: Option<String>,
    /// The rectangle around its cells as they are now. In JSON its fields stand among the others.
    #[serde(flatten)]
    pub bounds: Rect,
    /// Its live cells now.
    pub population: u64,
    /// Its least period.
    pub period: u64,
    /// How far right it moves in a period.
    pub dx: i64,
    /// How far down it moves in a period.
    pub dy: i64,
    /// The generations since it was last in the phase that its apgcode spells.
    pub phase: u64,
    /// The way that a ship goes, such as `SE`: y grows to the south.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<String>,
    /// Ships of one kind on one track share it: x·dy − y·dx for its corner at phase 0, with dx
    /// and dy in lowest terms.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane: Option<i64>,
}

/// Cells that are not yet an object, and are within two of each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ActiveRegion {
    /// The rectangle around them. In JSON its fields stand among the others.
    #[serde(flatten)]
    pub bounds: Rect,
    /// How many they are.
    pub population: u64,
}

/// The objects of a pattern as it is now, settled or not, with no time limit.
///
/// ```
/// use sparselife::{Pattern, analysis::objects};
///
/// let glider_and_r: Pattern = "bo$2bo$3o20$b2o$2o$bo!".parse()?;
/// let found = objects(&glider_and_r)?;
/// assert_eq!(found.objects[0].direction.as_deref(), Some("SE"));
/// assert_eq!((found.active[0].bounds.y, found.active[0].population), (22, 5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As for [`objects_within`].
pub fn objects(pattern: &Pattern) -> Result<Inventory> {
    objects_within(pattern, &Budget::new().time_limit(None))
}

/// The same, within the time and memory of a budget.
///
/// # Errors
/// The pattern has over 2^22 cells, or some beyond 2^60 or outside its grid, or its rule's objects have
/// no apgcodes, or the budget ends.
pub fn objects_within(pattern: &Pattern, budget: &Budget) -> Result<Inventory> {
    inventory(pattern, budget, false)
}

/// The same, with each closed circuit taken apart into its ships, its catalysts and what is active.
///
/// An object is taken apart if it holds any other: a ship, a still life, or an oscillator whose period
/// divides its own. A ship that is being reflected is only active cells. So if the circuit with the
/// longest period has more ships in flight at a later phase, the inventory is of that
/// [`generation`](Inventory::generation). [`Budget::max_generations`] limits how much later it may be.
///
/// ```
/// use sparselife::{Pattern, analysis::{Budget, parts_within}};
///
/// let shuttle = Pattern::builtin("queen-bee-shuttle").unwrap();
/// let parts = parts_within(&shuttle, &Budget::new())?;
/// assert!(parts.objects.iter().all(|part| part.name.as_deref() == Some("block")));
/// assert_eq!(parts.objects.len(), 2);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As for [`objects_within`].
pub fn parts_within(pattern: &Pattern, budget: &Budget) -> Result<Inventory> {
    let pattern = &unmarked(pattern.clone())?;
    let whole = objects_within(pattern, budget)?.objects;
    let later = budget.run(
        |runner| match whole.iter().max_by_key(|object| object.period) {
            Some(circuit) => {
                runner.after(pattern, clearest_phase(pattern, circuit, budget, runner)?)
            }
            None => Ok(pattern.clone()),
        },
    )?;
    inventory(&later, budget, true)
}

fn inventory(pattern: &Pattern, budget: &Budget, wants_parts: bool) -> Result<Inventory> {
    let pattern = &unmarked(pattern.clone())?;
    check_apgcodes(pattern.rule())?;
    pattern.check_grid()?;
    let cells = listed(pattern).ok_or_else(|| {
        Error::too_large("objects are listed only among 2^22 cells, within 2^60 of the origin")
    })?;
    let mut finder = ObjectFinder::new(ListRule::of(pattern));
    finder.limit_period(budget.max_period);
    let (mut objects, active) = budget.run(|runner| {
        let runner = runner.reserving(bytes(pattern))?;
        let survey = finder.survey_all(pattern, &cells, &runner)?;
        let mut active: Vec<_> = survey.active().collect();
        let mut objects = Vec::new();
        for object in survey.into_objects() {
            match wants_parts {
                true => objects.extend(parts(object, pattern, &mut finder, &mut active, &runner)?),
                false => objects.push(object),
            }
        }
        active.sort_unstable();
        let describe = |object| PlacedObject::of(&object, &finder.plane, &runner);
        let objects: OrHalt<Vec<_>> = objects.into_iter().map(describe).collect();
        Ok((objects?, active))
    })?;
    let active = clusters(&active, active.iter().copied(), finder.plane.range());
    objects.sort_by_key(|object| (object.bounds.y, object.bounds.x));
    let region = |cells: Vec<Cell>| ActiveRegion {
        bounds: extent(&cells).map(rect).unwrap_or_default(),
        population: cells.len() as u64,
    };
    let mut active: Vec<_> = active.into_iter().map(region).collect();
    active.sort_by_key(|region| (region.bounds.y, region.bounds.x));
    Ok(Inventory {
        generation: pattern.generation().clone(),
        objects,
        active,
    })
}

/// The generations until a circuit has the most ships in flight, and then the fewest active cells.
/// That is 0 if it never has more ships than now.
fn clearest_phase(
    pattern: &Pattern,
    circuit: &PlacedObject,
    budget: &Budget,
    runner: &Runner,
) -> OrHalt<u64> {
    /// Phases are tried until their cells times the period come to this.
    const EFFORT: u64 = 1 << 24;
    let mut now = pattern
        .clone()
        .cropped(&Extent::from(circuit.bounds).into());
    let mut finder = ObjectFinder::new(ListRule::of(pattern));
    finder.limit_to_parts(circuit.period);
    let affordable = EFFORT / circuit.population / circuit.period;
    let last = affordable
        .min(circuit.period - 1)
        .min(budget.max_generations);
    let (stride, mut ranks) = (finder.plane.background_period(), Vec::new());
    for time in (0..=last).step_by(stride as usize) {
        let cells = CellList::of(&now)?;
        let survey = finder.survey_all(&now, &cells, runner)?;
        let active = survey.active().count();
        let ships = survey
            .into_objects()
            .filter(|it| it.shape.orbit.moves())
            .count();
        ranks.push((Reverse(ships), active, time));
        now = runner.after(&now, stride)?;
    }
    let best = ranks.iter().min().filter(|best| best.0 != ranks[0].0);
    Ok(best.map_or(0, |&(.., time)| time))
}

/// The objects in one of the pattern's objects, or else itself. Its other cells are added to `active`.
fn parts(
    whole: Placed,
    pattern: &Pattern,
    finder: &mut ObjectFinder,
    active: &mut Vec<Cell>,
    runner: &Runner,
) -> OrHalt<Vec<Placed>> {
    let cells = whole.shape.orbit.cells.clone().moved(whole.origin);
    let alone = pattern.clone().with_cell_states(cells.with_states());
    finder.limit_to_parts(whole.shape.orbit.period);
    let survey = finder.survey_all(&alone, &cells, runner)?;
    if survey.active().count() == cells.len() {
        return Ok(vec![whole]);
    }
    active.extend(survey.active());
    Ok(survey.into_objects().collect())
}

impl PlacedObject {
    /// A ship's speed and direction.
    pub fn velocity(&self) -> Option<Velocity> {
        Velocity::new(self.dx, self.dy, self.period)
    }

    fn of(object: &Placed, rule: &ListRule, runner: &Runner) -> OrHalt<Self> {
        let (orbit, name) = (&object.shape.orbit, object.shape.name(rule, runner)?);
        let (dx, dy) = name.shift;
        let lane = || {
            let (at, common) = (name.extent.shifted(object.origin), dx.gcd(&dy));
            (at.left.checked_mul(dy / common)?).checked_sub(at.top.checked_mul(dx / common)?)
        };
        let now = extent(&orbit.cells).map(|at| rect(at.shifted(object.origin)));
        Ok(Self {
            apgcode: name.code.clone(),
            name: common_name(&name.code).map(String::from),
            bounds: now.unwrap_or_default(),
            population: orbit.cells.len() as u64,
            period: name.period,
            dx,
            dy,
            phase: (orbit.period - name.time) % name.period,
            direction: Velocity::new(dx, dy, name.period).map(|it| it.direction().to_string()),
            lane: orbit.moves().then(lane).flatten(),
        })
    }
}

fn rect(at: Extent) -> Rect {
    Rect::new(at.left, at.top, at.size().0, at.size().1)
}
