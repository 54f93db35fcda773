//! Which patterns of up to seven cells in a 4×4 box take longest to settle?
//!
//! Run it with `cargo run --release --example methuselah_search`.

use std::{cmp::Reverse, error::Error};

use rayon::prelude::*;
use sparselife::{
    Options, Pattern, Universe,
    analysis::{Budget, Fate, analyze_within},
};

const SIDE: i64 = 4;
const MOST_CELLS: u32 = 7;

/// Bit i of `bits` is the ith cell of the box.
fn candidate(bits: u32) -> Pattern {
    let live = (0..SIDE * SIDE).filter(|at| bits >> at & 1 == 1);
    live.map(|at| (at % SIDE, at / SIDE)).collect()
}

/// The fate of a pattern that is still lively after a short run; most are not, and cost little.
fn investigate(pattern: Pattern) -> Result<Option<(Fate, Pattern)>, sparselife::Error> {
    // The patterns share out the cores, so each keeps to one thread.
    let options = Options::new().threads(1);
    let mut universe = Universe::with_options(&pattern, options)?;
    universe.advance(1000)?;
    let population = universe.population();
    universe.advance(60)?;
    if universe.population() == population {
        return Ok(None);
    }
    // With no time limit, the result is the same on every machine.
    let budget = Budget::new()
        .options(options)
        .max_generations(50_000)
        .time_limit(None);
    Ok(Some((analyze_within(&pattern, &budget)?, pattern)))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut finds: Vec<_> = (0..1u32 << (SIDE * SIDE))
        .into_par_iter()
        .filter(|bits| bits.count_ones() <= MOST_CELLS)
        .filter_map(|bits| investigate(candidate(bits)).transpose())
        .collect::<Result<_, _>>()?;

    // Turned and shifted copies of one pattern have one lifespan.
    finds.sort_by_key(|(fate, _)| Reverse(fate.lifespan));
    finds.dedup_by_key(|(fate, _)| fate.lifespan);
    for (fate, pattern) in finds.iter().take(3) {
        println!("{fate}\n{pattern}");
    }
    Ok(())
}
