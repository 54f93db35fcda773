//! Fates, objects and matches. Reports cross as JSON, so their fields are the command line's.

use std::time::Duration;

use pyo3::prelude::*;
use sparselife::{
    BigInt,
    analysis::{self, Budget, Placement},
};

use crate::{
    convert::{SetIf, to_json},
    error::{Failure, Result},
    numbers::{self, Count, Int, Resources, Seconds},
    pattern::Pattern,
    task::{self, Bar, SHORT},
};

/// Does `work` within the budget and a time limit, and stops it at Ctrl-C.
fn within<T: Send>(
    py: Python<'_>,
    budget: Budget,
    time_limit: Option<Duration>,
    progress: Option<bool>,
    work: impl Fn(&Budget) -> Result<T> + Sync,
) -> Result<T> {
    task::retried(py, Bar(progress, ""), |task| {
        work(&match task {
            Some(task) => budget
                .clone()
                .time_limit(time_limit)
                .cancel_on(&task.cancel),
            None => budget
                .clone()
                .time_limit(time_limit.unwrap_or(SHORT).min(SHORT)),
        })
    })
}

/// The seconds that an analysis of the pattern is given by default.
#[pyfunction]
pub fn usual_time(pattern: &Pattern) -> f64 {
    Budget::usual_time(&pattern.0).as_secs_f64()
}

/// The fate as JSON, and in words.
#[pyfunction]
pub fn analyze(
    py: Python<'_>,
    pattern: &Pattern,
    limits: (Option<Count>, Option<Count>, Option<Count>, Option<Seconds>),
    resources: Resources,
    progress: Option<bool>,
) -> Result<(String, String)> {
    let (period, generations, population, time) = limits;
    let period = period.map(Count::saturated);
    let budget = Budget::new()
        .options(numbers::options(resources)?)
        .set_if(generations.map(Count::saturated), Budget::max_generations)
        .set_if(population.map(Count::saturated), Budget::max_population);
    within(py, budget, time.map(|time| time.0), progress, |budget| {
        let fate = match period {
            None => analysis::analyze_within(&pattern.0, budget)?,
            Some(period) => {
                analysis::check_period(&pattern.0, period, budget)?.ok_or_else(|| {
                    Failure::new(format_args!(
                        "the pattern does not come back to its shape in {period} generations"
                    ))
                })?
            }
        };
        Ok((to_json(&fate)?, fate.to_string()))
    })
}

#[pyfunction]
pub fn apgcode(py: Python<'_>, pattern: &Pattern) -> Result<Option<String>> {
    const TIME_LIMIT: Duration = Duration::from_secs(10);
    within(py, Budget::new(), Some(TIME_LIMIT), None, |budget| {
        Ok(analysis::apgcode_within(&pattern.0, budget)?)
    })
}

/// How many generations on they were taken, the objects and the active regions, as JSON.
#[pyfunction]
pub fn objects(
    py: Python<'_>,
    pattern: &Pattern,
    parts: bool,
    max_period: Count,
    progress: Option<bool>,
) -> Result<String> {
    let budget = Budget::new().max_period(max_period.saturated());
    within(py, budget, None, progress, |budget| {
        let found = match parts {
            true => analysis::parts_within(&pattern.0, budget)?,
            false => analysis::objects_within(&pattern.0, budget)?,
        };
        let later = u64::try_from(found.generation - pattern.0.generation()).unwrap_or_default();
        to_json(&(later, found.objects, found.active))
    })
}

type Match = (Int, Int, &'static str, u64);

#[pyfunction]
pub fn find(
    py: Python<'_>,
    part: &Pattern,
    pattern: &Pattern,
    limit: Count,
    progress: Option<bool>,
) -> Result<(Int, Vec<Match>)> {
    let limit = limit.into_usize();
    within(py, Budget::new(), None, progress, |budget| {
        let found = analysis::find_within(&part.0, &pattern.0, limit, budget)?;
        let listed = found
            .matches
            .into_iter()
            .map(|it| (Int(it.x), Int(it.y), it.transform.name(), it.phase));
        Ok((Int::new(found.count), listed.collect()))
    })
}

#[pyfunction]
pub fn rewind(py: Python<'_>, pattern: &Pattern, generations: Count) -> Result<Pattern> {
    let [x, y] = pattern
        .0
        .bounds()
        .map(|bounds| [bounds.x, bounds.y])
        .unwrap_or_default();
    let generation = pattern.0.generation() - pattern.0.generation().min(&generations.0);
    let placement =
        [Placement::new(pattern.0.clone(), x, y).advanced(-BigInt::from(generations.0))];
    within(py, Budget::new(), None, None, |budget| {
        let built = analysis::compose_within(&placement, budget).map_err(|error| error.source)?;
        Ok(Pattern(built.pattern.with_generation(generation.clone())))
    })
}
