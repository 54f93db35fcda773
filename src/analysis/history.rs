//! History's markings never settle behind a ship, and decide nothing. A fate is that of the live cells.

use crate::{
    analysis::{Fate, Kind},
    base::error::{Error, Result},
    pattern::Pattern,
    rule::{Family, Rule, WALL},
};

/// A pattern under History or Super as only its live cells and its walls.
pub struct Unmarked {
    /// Any walls are in state 2 of a table.
    pub pattern: Pattern,
    walls: u64,
    rule: Rule,
}

impl Unmarked {
    /// `None` under any other rule, or with Super's further states, which engines refuse.
    pub fn of(pattern: &Pattern) -> Result<Option<Self>> {
        let rule = pattern.rule().clone();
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
        Ok(Some(Self {
            pattern,
            walls,
            rule,
        }))
    }

    /// The original pattern's fate, given this one's.
    pub fn fate(self, mut fate: Fate) -> Fate {
        for cells in [&mut fate.population, &mut fate.final_population]
            .into_iter()
            .flatten()
        {
            *cells -= self.walls;
        }
        if fate.final_population == Some(0) {
            (fate.kind, fate.period, fate.dx, fate.dy) = (Kind::Dies, None, None, None);
        }
        Fate {
            rule: self.rule,
            ..fate
        }
    }
}

/// The pattern itself, unless it has markings to drop.
pub fn unmarked(pattern: Pattern) -> Result<Pattern> {
    Ok(Unmarked::of(&pattern)?.map_or(pattern, |unmarked| unmarked.pattern))
}
