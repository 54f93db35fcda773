//! Under History and Super a ship leaves markings for ever, and they affect no cell, but for one
//! generation beside a wall. So they are dropped before a pattern is analysed.

use crate::{
    base::{
        error::{Error, Result},
        geometry::Cell,
    },
    pattern::Pattern,
    rule::{Family, WALL},
};

/// A pattern under History or Super as only its live cells and its walls.
pub struct Unmarked {
    /// With walls, its rule is the table of `Rule::with_walls_alone`.
    pub pattern: Pattern,
    pub walls: u64,
}

impl Unmarked {
    /// `None` under any other rule, bar Investigator with none of its own states.
    pub fn of(pattern: &Pattern) -> Result<Option<Self>> {
        let rule = pattern.rule();
        match rule.family() {
            Family::History { .. } => {}
            Family::Investigator { .. } if pattern.states().planes().is_empty() => {}
            _ => return Ok(None),
        }
        if !pattern.state_counts().contains_key(&WALL) {
            let pattern = pattern.clone().with_cells(pattern.states().odd());
            let pattern = pattern.with_rule(rule.two_state());
            return Ok(Some(Self { pattern, walls: 0 }));
        }
        let marked = pattern.cell_states()?;
        let state_at = |place: Cell| {
            let cell = rule.grid().map_or(Some(place), |grid| grid.source(place))?;
            let at = marked.binary_search_by_key(&(cell.y, cell.x), |(it, _)| (it.y, it.x));
            Some(marked[at.ok()?].1)
        };
        let is_born = |cell: Cell, state| {
            let around = |dx, dy| match (dx, dy) {
                (0, 0) => state,
                _ => cell.offset(dx, dy).and_then(state_at).unwrap_or(0),
            };
            rule.next_state(false, &around) % 2 == 1
        };
        let cells = marked.iter().map(|&(cell, state)| match state {
            WALL => (cell, 2),
            8.. if state % 2 == 0 && is_born(cell, 0) && !is_born(cell, state) => (cell, 3),
            _ => (cell, state % 2),
        });
        let walls = marked.iter().filter(|cell| cell.1 == WALL).count() as u64;
        let table = rule.with_walls_alone();
        let table = table.ok_or_else(|| Error::too_large("the rule has too many cases"))?;
        let pattern = pattern.clone().with_rule(table).with_cell_states(cells);
        Ok(Some(Self { pattern, walls }))
    }
}

/// The pattern itself, unless it has markings to drop.
pub fn unmarked(pattern: Pattern) -> Result<Pattern> {
    Ok(Unmarked::of(&pattern)?.map_or(pattern, |unmarked| unmarked.pattern))
}
