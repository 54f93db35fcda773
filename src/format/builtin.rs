//! The classic patterns of `patterns/`, built into the library.

use crate::pattern::Pattern;

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../patterns/", $name, ".rle")))),*]
    };
}

/// Names and RLE: still lifes, oscillators, spaceships, guns, puffers, then methuselahs.
const BUILT_IN: &[(&str, &str)] = files![
    "block",
    "beehive",
    "loaf",
    "boat",
    "eater",
    "blinker",
    "toad",
    "beacon",
    "pulsar",
    "figure-eight",
    "pentadecathlon",
    "queen-bee-shuttle",
    "glider",
    "lwss",
    "mwss",
    "hwss",
    "loafer",
    "copperhead",
    "gosper-gun",
    "simkin-gun",
    "puffer-train",
    "block-layer",
    "r-pentomino",
    "diehard",
    "acorn",
    "rabbits",
    "lidka",
];

impl Pattern {
    /// A classic pattern by name. Case, hyphens, underscores and spaces do not matter.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// let gun = Pattern::builtin("gosper-gun").unwrap();
    /// assert_eq!(gun.author(), Some("Bill Gosper"));
    /// assert_eq!(gun.population(), 36u32.into());
    /// ```
    pub fn builtin(name: &str) -> Option<Self> {
        let letters = |name: &str| name.replace(['-', '_', ' '], "").to_ascii_lowercase();
        let wanted = letters(name);
        let (_, rle) = BUILT_IN.iter().find(|(name, _)| letters(name) == wanted)?;
        rle.parse().ok()
    }

    /// The names of the [built-in](Self::builtin) patterns, grouped by kind.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|&(name, _)| name)
    }
}
