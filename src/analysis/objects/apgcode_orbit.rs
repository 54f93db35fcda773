//! What an apgcode's cells do under a rule.

use super::{apgcode::read_under, split::Splitter, velocity::Velocity};
use crate::{
    analysis::{
        budget::Runner,
        orbit::{ListRule, Orbit, extent, listed},
    },
    pattern::Pattern,
    rule::Rule,
};

/// The most cells that are stepped for one code, over all its phases.
const MAX_CELLS: u64 = 1 << 26;

/// The speed of the spaceship that a code spells.
pub(crate) fn speed_of(code: &str, rule: &Rule) -> Option<String> {
    let (orbit, _) = code.starts_with("xq").then(|| orbit_of(code, rule))??;
    Velocity::new(orbit.shift.0, orbit.shift.1, orbit.period).map(|it| it.to_string())
}

/// The proper codes of the objects that a code spells.
pub(crate) fn objects_of(code: &str, rule: &Rule) -> Option<Vec<String>> {
    let (orbit, plane) = orbit_of(code, rule)?;
    let codes = Splitter::new(&plane)
        .objects(&orbit, &Runner::default())
        .ok()?;
    Some(codes.iter().map(ToString::to_string).collect())
}

/// The cells of the smallest phase of a code's object in Life, with their corner at the origin.
pub(crate) fn smallest_phase(code: &str) -> Option<Pattern> {
    let (orbit, plane) = orbit_of(code, &Rule::LIFE)?;
    let (_, cells) = orbit.phases(&plane).min_by_key(|(_, cells)| cells.len())?;
    let corner = extent(&cells)?;
    Some(Pattern::from_iter(cells).shifted(-corner.left, -corner.top))
}

fn orbit_of(code: &str, rule: &Rule) -> Option<(Orbit, ListRule)> {
    let pattern = read_under(code, rule)?;
    let (plane, cells) = (ListRule::of(&pattern).unbounded(), listed(&pattern)?);
    let period: u64 = match code.split_once('_')?.0.split_at_checked(2)? {
        ("xs", _) => 1,
        (_, period) => period.parse().ok()?,
    };
    let longest = (period.saturating_mul(1 + u64::from(plane.takes_turns())))
        .min(MAX_CELLS / cells.len().max(1) as u64);
    let orbit = Orbit::find(&cells, longest, &plane, &Runner::default());
    Some((orbit.ok()??, plane))
}
