//! Loads a pattern file of any rule, and counts the cells in each state as it runs.
//!
//! Run it with `cargo run --example count_states [FILE]`. With no file, it loads a WireWorld clock.

use std::{env, error::Error};

use sparselife::format;

const CLOCK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/wire_loop.rle");

fn main() -> Result<(), Box<dyn Error>> {
    let loaded = format::load(env::args_os().nth(1).unwrap_or(CLOCK.into()))?;
    for warning in &loaded.warnings {
        eprintln!("warning: {warning}");
    }
    let mut pattern = loaded.pattern;
    println!("{} has {} states", pattern.rule(), pattern.rule().states());
    for _ in 0..12 {
        println!("{:>3}: {:?}", pattern.generation(), pattern.state_counts());
        pattern = pattern.advanced(1)?;
    }
    Ok(())
}
