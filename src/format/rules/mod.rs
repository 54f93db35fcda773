//! Finding a pattern's rule: in the file itself, beside it, or in a folder of rule files.

pub(super) mod declared;
pub(super) mod embedded;
pub(super) mod finder;
pub(super) mod naming;
pub(super) mod rule_file;
