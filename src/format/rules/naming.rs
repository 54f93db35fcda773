//! Whether a rule's name, written in a file, will give the same rule back.

use std::path::Path;

use crate::{
    format::{Format, RuleFinder, Warning, codecs::mcell::RulesTable},
    rule::{Family, Rule},
};

/// How a file that is written stands to its rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    /// The name or the rule string is enough.
    Enough,
    /// The file holds this text of a rule file too.
    Embedded(String),
    /// The file has only the name, which falls short as the warning says.
    Lacking(Warning),
}

impl Naming {
    /// A table is embedded if its name would find another rule, or if it has no file of its own.
    pub fn of(rule: &Rule, format: Format, path: Option<&Path>) -> Self {
        let Family::Table(table) = rule.family() else {
            return Self::Enough;
        };
        if matches!(format, Format::Plaintext | Format::Life106)
            || format == Format::MCell && RulesTable::for_file(rule).is_some()
        {
            return Self::Enough;
        }
        let finder = RuleFinder::new().keep_states(true);
        let anywhere = finder.leads_to(&table.name, rule);
        let here = path.map_or(anywhere, |path| {
            finder.beside(path).leads_to(&table.name, rule)
        });
        let is_taken = anywhere == Some(false) || here == Some(false);
        // A built-in table has no text.
        let can_embed = matches!(format, Format::Rle | Format::Macrocell | Format::Json)
            && !table.diagram.section().is_empty();
        if can_embed && (is_taken || anywhere.is_none() && table.diagram.is_embedded()) {
            return rule.file_text().map_or(Self::Enough, Self::Embedded);
        }
        match here {
            Some(true) => Self::Enough,
            Some(false) => Self::Lacking(Warning::OtherRule {
                name: table.name.clone(),
            }),
            None => Self::Lacking(Warning::RuleFile),
        }
    }

    pub fn embedded(&self) -> Option<&str> {
        match self {
            Self::Embedded(text) => Some(text),
            _ => None,
        }
    }
}
