//! The generation from which a pattern is exactly its final objects, wound backwards.
//!
//! Plain bisection would be wrong: two objects can spark off each other in passing and come out
//! unchanged, so a match at one generation does not imply one at the next. It does over a stretch
//! in which no two objects meet, and only such stretches are skipped.

use std::ops::Range;

use super::ending::Ending;
use crate::{
    analysis::budget::{OrHalt, Runner, bytes},
    pattern::Pattern,
};

/// A generation, and the pattern then.
type Moment = (u64, Pattern);

/// The lifespan of `start`, which has reached its ending by generation `by`, and the population then.
pub(crate) fn lifespan(
    start: &Pattern,
    by: u64,
    ending: &Ending,
    runner: &Runner,
) -> OrHalt<(u64, u64)> {
    // The lifespan lies between `least` and `most`. Probes are run from `base`, which is the latest
    // generation known to be unsettled, or else the start.
    let (mut least, mut most, mut base) = (0, by, (0, start.clone()));
    let mut probe = 0;
    while least < most {
        let runner = runner.reserving(if base.0 > 0 { bytes(&base.1) } else { 0 })?;
        let pattern = runner.after(&base.1, probe - base.0)?;
        let runner = runner.reserving(if probe > 0 { bytes(&pattern) } else { 0 })?;
        let unsettled = match ending.is_reached(&pattern, probe, &runner)? {
            true => last_spark(&pattern, probe..most, ending, &runner)?,
            false => Some((probe, pattern)),
        };
        match unsettled {
            Some(unsettled) => (least, base) = (unsettled.0 + 1, unsettled),
            None => most = probe,
        }
        probe = least + (most - least) / 2;
    }
    let last = runner.after(&base.1, least - base.0)?;
    Ok((least, last.population().try_into().unwrap_or(u64::MAX)))
}

/// The last of `times` at which objects pass close and the pattern differs from its ending.
/// `first` is the first of them, and does not differ.
fn last_spark(
    first: &Pattern,
    times: Range<u64>,
    ending: &Ending,
    runner: &Runner,
) -> OrHalt<Option<Moment>> {
    let mut close = ending.encounters(times.start + 1..times.end).peekable();
    if close.peek().is_none() {
        return Ok(None);
    }
    let (mut universe, mut now, mut last) = (runner.load(first)?, times.start, None);
    for time in close {
        runner.advance(&mut universe, time - now)?;
        now = time;
        let runner = runner.reserving(universe.memory_used() + bytes(first))?;
        let pattern = runner.copy(&universe)?;
        if !ending.is_reached(&pattern, time, &runner.reserving(bytes(&pattern))?)? {
            last = Some((time, pattern));
        }
    }
    Ok(last)
}
