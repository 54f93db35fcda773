//! The flags that choose the generation, and the part of it, that a command looks at.

use anyhow::bail;
use sparselife::{BigUint, Bounds, Options, Pattern, Universe};

use super::values;

#[derive(Debug, clap::Args)]
pub struct SelectionArgs {
    /// Advance this many generations first [default: 0]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count)]
    generations: Option<BigUint>,

    /// Advance to this generation first
    #[arg(long, value_name = "G", value_parser = values::count, conflicts_with = "generations")]
    to: Option<BigUint>,

    /// Then keep only these cells
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region, allow_hyphen_values = true)]
    region: Option<Bounds>,
}

impl SelectionArgs {
    pub fn names_generation(&self) -> bool {
        self.generations.is_some() || self.to.is_some()
    }

    pub fn of(&self, pattern: Pattern, options: Options) -> anyhow::Result<Pattern> {
        let pattern = advanced(pattern, &self.generations, &self.to, options)?;
        Ok(self.region.iter().fold(pattern, Pattern::cropped))
    }
}

/// The pattern after `-n`, or at `--to`.
pub fn advanced(
    pattern: Pattern,
    generations: &Option<BigUint>,
    to: &Option<BigUint>,
    options: Options,
) -> anyhow::Result<Pattern> {
    let start = pattern.generation();
    let target = (to.clone()).unwrap_or_else(|| start + generations.clone().unwrap_or_default());
    if target < *start {
        bail!("the pattern is already at generation {start}, past --to {target}");
    } else if target == *start {
        return Ok(pattern);
    }
    let mut universe = Universe::with_options(&pattern, options)?;
    universe.advance_to(&target)?;
    Ok(universe.snapshot())
}
