//! The classic patterns of `patterns/`, built into the library.

use crate::pattern::Pattern;

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../patterns/", $name, ".rle")))),*]
    };
}

/// Names and RLE, grouped by kind.
#[rustfmt::skip]
pub(crate) const CLASSICS: &[(&str, &str)] = files![
    "block", "beehive", "loaf", "boat", "eater", "eater-3", "eater-5", "honey-farm",
    "blinker", "toad", "beacon", "traffic-light", "pulsar", "figure-eight", "pentadecathlon",
    "queen-bee-shuttle",
    "glider", "lwss", "mwss", "hwss", "loafer", "copperhead", "sir-robin",
    "gosper-gun", "simkin-gun", "new-gun",
    "puffer-train", "block-layer", "puffer-1", "blinker-puffer-1", "noahs-ark", "space-rake",
    "r-pentomino", "diehard", "acorn", "rabbits", "lidka", "t-tetromino", "stairstep", "century",
    "herschel", "b-heptomino", "pi-heptomino", "queen-bee", "thunderbird", "switch-engine",
    "multum-in-parvo", "bunnies", "blom", "justyna", "iwona", "edna",
    "snark", "semi-snark", "bumper", "boojum-reflector", "rectifier",
    "conduit-1", "syringe", "b60", "r64", "l112", "f117",
];

impl Pattern {
    /// The names of the classics among the [built-in](Self::builtin) patterns, grouped by kind.
    /// The [library](crate::library) lists them all.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        CLASSICS.iter().map(|&(name, _)| name)
    }
}
