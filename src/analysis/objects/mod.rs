//! The objects of one generation, each with its place and phase.

pub(crate) mod apgcode;
pub(crate) mod apgcode_orbit;
pub(crate) mod common_names;
pub(crate) mod figures;
pub(crate) mod names;
pub(crate) mod split;
pub(crate) mod survey;

use num_bigint::BigUint;
use num_integer::Integer;
use serde::{Deserialize, Serialize};

use self::{
    names::common_name,
    survey::{ObjectFinder, Placed},
};
use super::{
    budget::{Budget, bytes},
    history::unmarked,
    multistate,
    orbit::{
        Orbit,
        cluster::clusters,
        list_rule::{ListRule, Shift, can_list, extent, listed, moved},
    },
};
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Cell, Rect},
    },
    pattern::Pattern,
};

/// The cells that may be stepped in search of long periods: so many, and so many for each live one.
const LEAST_EFFORT: u64 = 1 << 21;
const EFFORT_PER_CELL: u64 = 80;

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
    let pattern = &unmarked(pattern.clone())?;
    let (mut objects, active) = match pattern.rule().is_plain() {
        true => {
            let (finder, objects, active) = survey(pattern, budget)?;
            let describe = |object| PlacedObject::of(object, &finder);
            (
                objects.iter().map(describe).collect(),
                clusters(&active, &active),
            )
        }
        false => multistate_objects(pattern, budget)?,
    };
    objects.sort_by_key(|object| (object.bounds.y, object.bounds.x));
    let region = |cells: Vec<Cell>| ActiveRegion {
        bounds: rect(&cells),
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

/// The objects, and the clusters of active cells, under a rule that is not plain.
fn multistate_objects(
    pattern: &Pattern,
    budget: &Budget,
) -> Result<(Vec<PlacedObject>, Vec<Vec<Cell>>)> {
    multistate::check_apgcodes(pattern.rule())?;
    if !can_list(pattern) {
        return Err(too_large());
    }
    let found = budget
        .run(|runner| multistate::objects::find(pattern, &runner.reserving(bytes(pattern))?))?;
    let mut objects = Vec::new();
    for (cluster, origin) in &found.objects {
        let placed = |cells: &[Cell]| {
            cells
                .iter()
                .map(|&cell| moved(cell, *origin))
                .collect::<Vec<_>>()
        };
        objects.extend(cluster.iter().map(|it| {
            let now = placed(&it.orbit.cells);
            PlacedObject::new(&it.orbit, &it.apgcode, it.phase, &now, &|| {
                placed(&it.spelt)
            })
        }));
    }
    Ok((objects, found.active))
}

fn too_large() -> Error {
    Error::too_large("objects are listed only among 2^22 cells, within 2^60 of the origin")
}

/// The pattern's objects and its active cells, with the finder that knows their shapes.
pub(super) fn survey(
    pattern: &Pattern,
    budget: &Budget,
) -> Result<(ObjectFinder, Vec<Placed>, Vec<Cell>)> {
    multistate::check_plain(pattern.rule())?;
    pattern.check_grid()?;
    let cells = listed(pattern).ok_or_else(too_large)?;
    let effort = LEAST_EFFORT + EFFORT_PER_CELL * cells.len() as u64;
    let mut finder = ObjectFinder::new(ListRule::of(pattern));
    let survey = budget.run(|runner| {
        let runner = runner.reserving(bytes(pattern))?;
        let mut survey = finder.survey(&cells, |_| true, effort, &runner)?;
        finder.add_about_to_collide(&mut survey, &runner)?;
        Ok(survey)
    })?;
    let active = survey.active().collect();
    Ok((finder, survey.into_objects().collect(), active))
}

impl PlacedObject {
    fn of(object: &Placed, finder: &ObjectFinder) -> Self {
        let (orbit, (apgcode, phase)) = (&object.shape.orbit, finder.name(&object.shape));
        let spelt = || object.at(-(*phase as i64), &finder.plane).collect();
        Self::new(
            orbit,
            apgcode,
            *phase,
            &object.cells().collect::<Vec<_>>(),
            &spelt,
        )
    }

    /// It has these cells `now`, and had those that its code spells `phase` generations ago.
    fn new(
        orbit: &Orbit,
        apgcode: &str,
        phase: u64,
        now: &[Cell],
        spelt: &dyn Fn() -> Vec<Cell>,
    ) -> Self {
        let (dx, dy) = orbit.shift;
        let lane = || {
            let (Rect { x, y, .. }, common) = (rect(&spelt()), dx.gcd(&dy));
            (x.checked_mul(dy / common)?).checked_sub(y.checked_mul(dx / common)?)
        };
        Self {
            apgcode: apgcode.into(),
            name: common_name(apgcode).map(String::from),
            bounds: rect(now),
            population: orbit.cells.len() as u64,
            period: orbit.period,
            dx,
            dy,
            phase,
            direction: orbit.moves().then(|| direction(orbit.shift)),
            lane: orbit.moves().then(lane).flatten(),
        }
    }
}

fn rect(cells: &[Cell]) -> Rect {
    extent(cells).map_or_else(Rect::default, |at| {
        let (width, height) = at.size();
        Rect::new(at.left, at.top, width, height)
    })
}

/// The point of the compass, of sixteen. Every oblique ship has one of the three-letter ones.
fn direction((dx, dy): Shift) -> String {
    let letter = |along: i64, letters: [&'static str; 3]| letters[(along.signum() + 1) as usize];
    let (north_south, west_east) = (letter(dy, ["N", "", "S"]), letter(dx, ["W", "", "E"]));
    let nearer = match dx.abs() - dy.abs() {
        _ if dx == 0 || dy == 0 => "",
        more => letter(more, [north_south, "", west_east]),
    };
    [nearer, north_south, west_east].concat()
}
