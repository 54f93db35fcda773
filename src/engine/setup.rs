//! Which engine runs which family of rules.

use super::{
    Metered,
    hash::HashLife,
    resources::Resources,
    tiles::{Tiles, large},
};
use crate::{
    base::error::{Error, Result},
    kernel::Kernel,
    pattern::States,
    rule::{Family, Rule},
};

/// All that it takes to start a fast engine, but the cells.
pub(super) struct Setup {
    pub rule: Rule,
    pub kernel: Kernel,
    pub resources: Resources,
}

impl Setup {
    /// Whether tiles keep the cells as small planes of bits, rather than in large tiles.
    pub fn has_bit_planes(&self) -> bool {
        self.rule.is_plain()
            || (matches!(self.rule.family(), Family::Generations { .. }) && !self.rule.is_bounded())
    }

    /// Tiles with these cells, in an even or an `odd` generation.
    pub fn tiles(&self, states: &States, odd: bool) -> Result<Box<dyn Metered>> {
        let (kernel, resources) = (self.kernel.clone(), self.resources.clone());
        Ok(match self.has_bit_planes() {
            true => Box::new(Tiles::new(states, odd, &self.rule, kernel, resources)?),
            false => large::start(states, &self.rule, kernel.level, resources)?,
        })
    }

    /// Checks that HashLife can run the rule.
    pub fn check_hash(&self) -> Result<()> {
        let reason = match (self.rule.grid(), self.rule.family()) {
            (Some(grid), _) => format!(
                "the hash engine cannot run the bounded grid :{grid}, since a square's future there depends on where it lies; use auto or tiles"
            ),
            _ if self.rule.is_triangular() => {
                "the hash engine cannot run a triangular grid; use auto or tiles".into()
            }
            (_, Family::LongRange(_)) => {
                "the hash engine cannot run Larger than Life; use auto or tiles".into()
            }
            _ => return Ok(()),
        };
        Err(Error::Unsupported { reason })
    }

    pub fn hash(&self, states: &States) -> Result<Box<dyn Metered>> {
        self.check_hash()?;
        let too_large = || Error::too_large("its rule has too many cases");
        let diagram = match self.rule.is_plain() {
            true => None,
            false => Some(self.rule.diagram().ok_or_else(too_large)?),
        };
        Ok(Box::new(HashLife::new(states, self, diagram)?))
    }
}
