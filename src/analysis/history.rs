//! Under History and Super a ship leaves markings for ever, and they affect no cell. So they are
//! dropped before a pattern is analysed.

use crate::{
    base::error::{Error, Result},
    pattern::Pattern,
    rule::{Family, WALL},
};

/// A pattern under History or Super as only its live cells and its walls.
pub struct Unmarked {
    /// Any walls are in state 2 of a table.
    pub pattern: Pattern,
    pub walls: u64,
}

impl Unmarked {
    /// `None` under any other rule, or with Super's further states, which engines refuse.
    pub fn of(pattern: &Pattern) -> Result<Option<Self>> {
        let rule = pattern.rule();
        let Family::History { .. } = rule.family() else {
            return Ok(None);
        };
        let mut cells = pattern.cell_states()?;
        if cells.iter().any(|cell| cell.1 > WALL) {
            return Ok(None);
        }
        let walls = cells.iter().filter(|cell| cell.1 == WALL).count() as u64;
        for (_, state) in &mut cells {
            *state = if *state == WALL { 2 } else { *state % 2 };
        }
        let unmarked = if walls == 0 {
            Some(rule.two_state())
        } else {
            rule.with_walls_alone()
        };
        let unmarked = unmarked.ok_or_else(|| Error::too_large("the rule has too many cases"))?;
        let pattern = pattern.clone().with_rule(unmarked).with_cell_states(cells);
        Ok(Some(Self { pattern, walls }))
    }
}

/// The pattern itself, unless it has markings to drop.
pub fn unmarked(pattern: Pattern) -> Result<Pattern> {
    Ok(Unmarked::of(&pattern)?.map_or(pattern, |unmarked| unmarked.pattern))
}
