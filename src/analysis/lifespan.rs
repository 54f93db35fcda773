//! The generation from which a pattern is exactly its final objects, wound backwards.
//!
//! Plain bisection would be wrong: two objects can spark off each other in passing and come out
//! unchanged, so a match at one generation does not imply one at the next. It does over a stretch
//! in which no two objects meet, and only such stretches are skipped.

use std::ops::Range;

use super::budget::{Runner, Work};
use crate::pattern::Pattern;

/// What a pattern is known to end as.
pub(super) trait Destiny {
    /// Whether `pattern`, which is generation `time`, is already the final objects and no more.
    fn is_reached(&self, pattern: &Pattern, time: u64, runner: &Runner) -> Work<bool>;

    /// Whether the final objects stay out of each other's reach at all of these times.
    fn is_calm(&self, times: Range<u64>) -> bool;
}

/// The lifespan of `start`, which has met its destiny by generation `by`, and the pattern then.
pub(super) fn lifespan(
    start: &Pattern,
    by: u64,
    destiny: &impl Destiny,
    runner: &Runner,
) -> Work<(u64, Pattern)> {
    Ok(match last_unsettled(start, 0..by, destiny, runner)? {
        Some((time, pattern)) => (time + 1, runner.after(&pattern, 1)?),
        None => (0, start.clone()),
    })
}

/// The last of `times` at which the pattern is not its destiny. `first` is the first of them.
fn last_unsettled(
    first: &Pattern,
    times: Range<u64>,
    destiny: &impl Destiny,
    runner: &Runner,
) -> Work<Option<(u64, Pattern)>> {
    let Range { start, end } = times;
    let is_reached = || destiny.is_reached(first, start, runner);
    match end - start {
        0 => Ok(None),
        1 => Ok((!is_reached()?).then(|| (start, first.clone()))),
        _ if destiny.is_calm(times) && is_reached()? => Ok(None),
        length => {
            let middle = start + length / 2;
            let later = runner.after(first, length / 2)?;
            match last_unsettled(&later, middle..end, destiny, runner)? {
                None => last_unsettled(first, start..middle, destiny, runner),
                found => Ok(found),
            }
        }
    }
}
