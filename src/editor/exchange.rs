//! Patterns on their way to and from the clipboard and files.

use crate::{format::ReadOptions, pattern::Pattern, rule::Rule};

/// Options under which a paste may name `rule`, though its file is not to be found.
pub fn expecting(mut options: ReadOptions, rule: &Rule) -> ReadOptions {
    options.expected_rule = Some(rule.clone());
    options
}

/// The pattern without the position and generation that nobody wants in a forum post.
pub fn to_post(pattern: Pattern) -> Pattern {
    // Where the rule alternates, the cells of an odd generation mean something else.
    let is_odd = pattern.rule().alternates() && pattern.generation().bit(0);
    let pattern = pattern.with_generation(u8::from(is_odd).into());
    match pattern.bounds().filter(|_| !pattern.rule().is_bounded()) {
        // Triangles must still point the same way.
        Some(at) => {
            let left = u8::from(pattern.rule().points_up_at(&at.x, &at.y));
            pattern.shifted(left - at.x, -at.y)
        }
        None => pattern,
    }
}

/// The same rule, whose table is then saved with the pattern, unless it is built in or installed.
pub fn travelling(rule: &Rule) -> Rule {
    rule.clone().embedded()
}
