//! Which rules Golly 3.3 has.

use super::{Family, Notation, Rule};

impl Rule {
    /// Whether Golly 3.3 reads the rule as it prints, and means the same by it. A table counts, since
    /// its file can be installed.
    pub(crate) fn is_in_golly(&self) -> bool {
        let text = self.clone().unbounded().to_string();
        let is_isotropic_hexagonal =
            self.notation == Notation::Hexagonal && text.contains(['o', 'm', 'p']);
        match &self.family {
            Family::Table(_) => true,
            Family::Plain => !is_isotropic_hexagonal,
            Family::Generations { .. } => {
                !is_isotropic_hexagonal && self.notation != Notation::Wolfram
            }
            Family::History { .. } => text == "LifeHistory",
            Family::Investigator { .. } => false,
            Family::Alternating(_) | Family::WeightedGenerations(_) => false,
            // It has one interval of possible sums each, three shapes, and no emulation of B0.
            Family::LongRange(rule) => match (&rule.survival[..], &rule.birth[..]) {
                ([survival], [birth]) if !rule.has_b0() && rule.from_odd.is_none() => {
                    let sums = format!(",S{survival:?},B{birth:?},N").replace("..=", "..");
                    matches!(text.split_once(&sums), Some((_, "M" | "N" | "C")))
                }
                _ => false,
            },
        }
    }
}
