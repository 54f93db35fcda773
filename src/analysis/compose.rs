//! Building one pattern from several.

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use serde::{Deserialize, Serialize};

use super::{
    budget::Budget,
    fate::analyze::analyze_within,
    objects::survey::ObjectFinder,
    orbit::{CellList, ListRule},
    transform::Transform,
};
use crate::{
    base::{
        error::{Error, Result},
        geometry::Bounds,
    },
    pattern::Pattern,
    rule::{Family, OFFSETS},
};

/// A pattern of up to this many cells is rewound object by object, if it can be.
const MAX_SURVEYED: u64 = 1 << 16;

/// A pattern, and how to put it on the plane.
///
/// It is transformed, put with the top-left corner of its bounding box at (x, y), and then advanced or
/// rewound by itself, so a ship stays on its lane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pattern: Pattern,
    corner: [BigInt; 2],
    transform: Transform,
    generations: BigInt,
}

/// What [`compose`] built.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Composition {
    /// The cells of all the placements, at generation 0.
    pub pattern: Pattern,
    /// The pairs of placements that run into each other, in order.
    pub overlaps: Vec<Overlap>,
}

/// Two placements whose live cells coincide or touch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overlap {
    /// Which two, counting from 0.
    pub placements: [usize; 2],
    /// The cells that live in both: 0 if they only touch.
    #[serde(with = "crate::base::json_number")]
    pub shared: BigUint,
    /// The rectangle around those cells, or else around the second's that touch the first.
    pub bounds: Bounds,
}

/// Why a placement could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot make placement {}", placement + 1)]
#[non_exhaustive]
pub struct ComposeError {
    /// Which one, counting from 0.
    pub placement: usize,
    /// The cause.
    pub source: Error,
}

impl Placement {
    /// The pattern as it is, with its corner at (`x`, `y`).
    pub fn new(pattern: Pattern, x: impl Into<BigInt>, y: impl Into<BigInt>) -> Self {
        Self {
            pattern,
            corner: [x.into(), y.into()],
            transform: Transform::Identity,
            generations: BigInt::ZERO,
        }
    }

    /// Turns or flips the pattern before it is put down.
    #[must_use]
    pub fn transformed(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Advances it once it is down or, by a negative number, rewinds it. Only what repeats can be
    /// rewound, or objects that each do and have not met in that time.
    #[must_use]
    pub fn advanced(self, generations: impl Into<BigInt>) -> Self {
        let generations = generations.into();
        Self {
            generations,
            ..self
        }
    }

    fn cells(&self, budget: &Budget) -> Result<Pattern> {
        let turned = self.transform.try_apply_to(self.pattern.clone())?;
        let Some(bounds) = turned.bounds() else {
            return Ok(turned);
        };
        let [x, y] = &self.corner;
        let (dx, dy) = (x - bounds.x, y - bounds.y);
        turned.rule().check_move(&dx, &dy)?;
        let placed = turned.shifted(dx, dy);
        placed.check_grid()?;
        let age = BigInt::from(placed.generation().clone()) + &self.generations;
        if placed.rule().alternates() && age.is_odd() {
            let cause = match placed.rule() {
                rule if rule.has_b0() => format!("the background of {rule} flashes"),
                rule => format!("the halves of {rule} take turns"),
            };
            return Err(refusal(format!(
                "{cause}, so only even generations can be put together"
            )));
        }
        match self.generations.clone().into_parts() {
            (Sign::Minus, generations) => rewound(&placed, &generations, budget),
            (_, generations) => advanced(&placed, &generations, budget),
        }
    }
}

/// Builds one pattern from placements that share a rule. There is no time limit.
///
/// ```
/// use sparselife::{Pattern, analysis::{Placement, Transform, analyze, compose}};
///
/// let glider = Pattern::builtin("glider").unwrap();
/// let built = compose(&[
///     Placement::new(glider.clone(), 0, 0).advanced(-8),
///     Placement::new(glider, 20, 0).transformed(Transform::Half),
/// ])?;
/// assert_eq!(built.pattern.bounds().unwrap().x, (-2).into());
/// assert!(built.overlaps.is_empty());
/// # Ok::<(), sparselife::analysis::ComposeError>(())
/// ```
///
/// # Errors
/// As for [`compose_within`].
pub fn compose(placements: &[Placement]) -> Result<Composition, ComposeError> {
    compose_within(placements, &Budget::new().time_limit(None))
}

/// The same, with each run held to the time and memory of a budget.
///
/// # Errors
/// The rules differ, a placement is off the grid or cannot be rewound, or the budget ends.
pub fn compose_within(
    placements: &[Placement],
    budget: &Budget,
) -> Result<Composition, ComposeError> {
    let rule = placements.first().map(|first| first.pattern.rule());
    let rule = rule.cloned().unwrap_or_default();
    let place = |(placement, next): (usize, &Placement)| {
        let cells = match next.pattern.rule() {
            own if *own == rule => next.cells(budget),
            own => Err(refusal(format!(
                "its rule is {own}, and the first one's is {rule}"
            ))),
        };
        cells.map_err(|source| ComposeError { placement, source })
    };
    let placed = placements.iter().enumerate().map(place);
    let placed = placed.collect::<Result<Vec<_>, _>>()?;
    let overlaps = overlaps(&placed);
    let cells = union(&placed).states().clone();
    let marks = placements.iter().find_map(|it| it.pattern.marks_left_in());
    let pattern = Pattern::new()
        .with_rule(rule)
        .with_cells(cells)
        .with_marks_left_in(marks);
    Ok(Composition { pattern, overlaps })
}

/// In halves, so that many small patterns do not each rebuild the whole.
fn union(patterns: &[Pattern]) -> Pattern {
    match patterns {
        [] => Pattern::new(),
        [one] => one.clone(),
        _ => {
            let (first, second) = patterns.split_at(patterns.len() / 2);
            union(first).union(&union(second))
        }
    }
}

fn overlaps(patterns: &[Pattern]) -> Vec<Overlap> {
    let boxes = patterns.iter().enumerate().filter_map(|(index, pattern)| {
        let at = pattern.bounds()?;
        Some(([at.right() + 1, at.bottom() + 1], [at.x, at.y], index))
    });
    let mut boxes: Vec<([BigInt; 2], _, _)> = boxes.collect();
    boxes.sort_by(|a, b| a.1.cmp(&b.1));
    let mut overlaps = Vec::new();
    for (at, (end, start, a)) in boxes.iter().enumerate() {
        let beside = boxes[at + 1..].iter().take_while(|it| it.1[0] <= end[0]);
        for (_, _, b) in beside.filter(|it| it.1[1] <= end[1] && start[1] <= it.0[1]) {
            overlaps.extend(overlap(patterns, [*a.min(b), *a.max(b)]));
        }
    }
    overlaps.sort_by_key(|overlap| overlap.placements);
    overlaps
}

fn overlap(patterns: &[Pattern], placements: [usize; 2]) -> Option<Overlap> {
    let [first, second] = placements.map(|at| &patterns[at]);
    let within = |(dx, dy)| second.clone().intersection(&first.clone().shifted(dx, dy));
    let shared = within((0, 0));
    let touching = || union(&OFFSETS.map(within)).bounds();
    Some(Overlap {
        placements,
        bounds: shared.bounds().or_else(touching)?,
        shared: shared.occupied().population(),
    })
}

fn advanced(pattern: &Pattern, generations: &BigUint, budget: &Budget) -> Result<Pattern> {
    if *generations == BigUint::ZERO {
        return Ok(pattern.clone());
    }
    budget.run(|runner| {
        let mut universe = runner.load(pattern)?;
        runner.advance_to(&mut universe, &(pattern.generation() + generations))?;
        runner.reserving(universe.memory_used())?.copy(&universe)
    })
}

fn rewound(pattern: &Pattern, generations: &BigUint, budget: &Budget) -> Result<Pattern> {
    if let Family::History { .. } = pattern.rule().family() {
        return Err(refusal(
            "it cannot be rewound with History's markings kept".into(),
        ));
    }
    let by_objects = objects_rewound(pattern, generations, budget)?;
    if let Some(earlier) = &by_objects
        && advanced(earlier, generations, budget)?.states() == pattern.states()
    {
        return Ok(earlier.clone());
    }
    // What never repeats could be run for ever.
    let fate = analyze_within(pattern, &budget.clone().never_unlimited())?;
    let (Some(0), Some(period), Some(dx), Some(dy)) =
        (fate.lifespan, fate.period, fate.dx, fate.dy)
    else {
        return Err(refusal(match (by_objects, fate.limit) {
            (Some(_), _) => "it cannot be rewound that far: its objects would have met".into(),
            (None, Some(_)) => "it cannot be rewound: no period was found within the limits".into(),
            (None, None) => format!("it cannot be rewound, since it does not repeat: it {fate}"),
        }));
    };
    let periods = generations.div_ceil(&period.into());
    let later = advanced(pattern, &(&periods * period - generations), budget)?;
    let periods = BigInt::from(periods);
    Ok(later.shifted(&periods * -dx, &periods * -dy))
}

/// Each object that many generations ago, if the pattern is nothing but objects on the plane.
fn objects_rewound(
    pattern: &Pattern,
    generations: &BigUint,
    budget: &Budget,
) -> Result<Option<Pattern>> {
    let is_near =
        |at: Bounds| at.x.bits().max(at.y.bits()) < 48 && (at.width | at.height).bits() < 48;
    let is_small = pattern.population() <= MAX_SURVEYED.into() && generations.bits() < 60;
    if !is_small
        || !pattern.bounds().is_some_and(is_near)
        || pattern.rule().is_bounded()
        || !pattern.rule().is_plain()
    {
        return Ok(None);
    }
    let mut finder = ObjectFinder::new(ListRule::of(pattern));
    let cells = CellList::of(pattern)?;
    let survey = budget.run(|runner| finder.survey_all(pattern, &cells, runner))?;
    if survey.active().next().is_some() {
        return Ok(None);
    }
    let time = -i64::try_from(generations).unwrap_or_default();
    let objects: Vec<_> = survey.into_objects().collect();
    let cells = objects.iter().flat_map(|it| it.at(time, &finder.plane));
    Ok(Some(
        Pattern::from_iter(cells).with_rule(pattern.rule().clone()),
    ))
}

fn refusal(reason: String) -> Error {
    Error::Unsupported { reason }
}
