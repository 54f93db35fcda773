//! The generation from which a pattern is exactly its final objects, wound backwards.
//!
//! Plain bisection would be wrong: two objects can spark off each other in passing and come out
//! unchanged, so a match at one generation does not imply one at the next. It does over a stretch
//! in which no two objects meet, and only such stretches are skipped.

use std::ops::Range;

use super::{
    budget::{Runner, Work},
    ending::Ending,
};
use crate::pattern::Pattern;

/// The lifespan of `start`, which has reached its ending by generation `by`, and the pattern then.
pub(crate) fn lifespan(
    start: &Pattern,
    by: u64,
    ending: &Ending,
    runner: &Runner,
) -> Work<(u64, Pattern)> {
    Ok(match last_unsettled(start, 0..by, ending, runner)? {
        Some((time, pattern)) => (time + 1, runner.after(&pattern, 1)?),
        None => (0, start.clone()),
    })
}

/// The last of `times` at which the pattern has not reached its ending. `first` is the first of them.
fn last_unsettled(
    first: &Pattern,
    times: Range<u64>,
    ending: &Ending,
    runner: &Runner,
) -> Work<Option<(u64, Pattern)>> {
    let Range { start, end } = times;
    let is_reached = || ending.is_reached(first, start, runner);
    match end - start {
        0 => Ok(None),
        1 => Ok((!is_reached()?).then(|| (start, first.clone()))),
        _ if ending.is_free_of_encounters(times) && is_reached()? => Ok(None),
        length => {
            let middle = start + length / 2;
            let later = runner.after(first, length / 2)?;
            match last_unsettled(&later, middle..end, ending, runner)? {
                None => last_unsettled(first, start..middle, ending, runner),
                found => Ok(found),
            }
        }
    }
}
