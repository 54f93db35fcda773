//! MCell's game `Rules table`: a next state for each state and each count of neighbours.
//!
//! It is read as a rule file that came within the pattern's own, so the other formats keep it as they
//! do any such table. Its name is made from its transitions.

use sha2::{Digest, Sha256};

use crate::{
    format::{ReadError, error::ReadResult, input::text},
    rule::{Family, Grid, Rule},
};

const NAME_START: &str = "MCell-";
/// A row has the counts 0 to 9.
const ROW: usize = 10;

pub(crate) struct RulesTable {
    neighbours: usize,
    /// Whether all odd states count, or only state 1.
    counts_odd: bool,
    /// For each state. The cell itself is not counted.
    rows: Vec<[u8; ROW]>,
}

impl RulesTable {
    /// Reads the joined `#RULE` lines.
    pub(super) fn parse(rule: &[u8]) -> ReadResult<Self> {
        let number = |field: &[u8]| {
            let expected = || ReadError::expected("a number from 0 to 255 in the #RULE", field);
            text::number::<u8>(field.trim_ascii()).ok_or_else(expected)
        };
        let fields = rule
            .strip_suffix(b",")
            .unwrap_or(rule)
            .split(|&byte| byte == b',');
        let numbers = fields.map(number).collect::<ReadResult<Vec<_>>>()?;
        let &[kind @ 1..=2, centre @ 0..=1, odd @ 0..=1, ref entries @ ..] = &numbers[..] else {
            let expected = "a #RULE that starts with 1 or 2, then 0 or 1, then 0 or 1";
            return Err(ReadError::expected(expected, rule));
        };
        let highest = entries.iter().fold(1, |highest, &state| state.max(highest));
        let states = entries.len().div_ceil(ROW).max(usize::from(highest) + 1);
        if states > 256 {
            return Err(ReadError::malformed(
                "the #RULE has rows for over 256 states",
            ));
        }
        let (neighbours, counts_odd) = (8 / usize::from(kind), odd == 1);
        Ok(Self::new(states, neighbours, counts_odd, |state, count| {
            let own = usize::from(centre == 1 && is_counted(state, counts_odd));
            let at = usize::from(state) * ROW + count + own;
            entries.get(at).copied().unwrap_or(0)
        }))
    }

    fn new(
        states: usize,
        neighbours: usize,
        counts_odd: bool,
        next: impl Fn(u8, usize) -> u8,
    ) -> Self {
        // With two states, an empty cell that counts nothing has only empty neighbours.
        let occurs = |state, count| count <= neighbours && (states, state, count) != (2, 0, 0);
        let entry = |state, count| {
            if occurs(state, count) {
                next(state, count)
            } else {
                0
            }
        };
        let row = |state| std::array::from_fn(|count| entry(state as u8, count));
        Self {
            neighbours,
            counts_odd,
            rows: (0..states).map(row).collect(),
        }
    }

    /// The table that the rule was read from, if it was, and if an MCell file can hold its grid too.
    pub fn for_file(rule: &Rule) -> Option<Self> {
        const AROUND: [(i64, i64); 8] = [
            (0, -1),
            (1, 0),
            (0, 1),
            (-1, 0),
            (1, 1),
            (1, -1),
            (-1, 1),
            (-1, -1),
        ];
        let Family::Table(table) = rule.family() else {
            return None;
        };
        let has_board = |grid: &Grid| grid.is_plane() || grid.is_plain_torus();
        if !table.name.starts_with(NAME_START) || !rule.grid().is_none_or(has_board) {
            return None;
        }
        let uncounted = if rule.states() > 2 { 2 } else { 0 };
        let next = |state, count: usize| {
            table.diagram.next_state(&|dx, dy| match (dx, dy) {
                (0, 0) => state,
                offset if AROUND[..count].contains(&offset) => 1,
                _ => uncounted,
            })
        };
        let kinds = [(8, false), (8, true), (4, false), (4, true)].into_iter();
        let mut tables =
            kinds.map(|(around, odd)| Self::new(rule.states().into(), around, odd, next));
        tables.find(|candidate| {
            let (name, file) = candidate.rule_file();
            name == table.name && rule.has_the_table_of(&file)
        })
    }

    /// Its name, and the text of its rule file.
    pub(super) fn rule_file(&self) -> (String, String) {
        let (states, neighbours) = (self.rows.len(), self.neighbours);
        let kind = if neighbours == 8 {
            "Moore"
        } else {
            "vonNeumann"
        };
        let mut table =
            format!("@TABLE\nn_states:{states}\nneighborhood:{kind}\nsymmetries:permute\n");
        for (letter, counts) in [('a', true), ('b', false)] {
            let own =
                (0..states).filter(|&state| is_counted(state as u8, self.counts_odd) == counts);
            let own = Vec::from_iter(own.map(|state| state.to_string())).join(",");
            table += &format!("var {letter}0={{{own}}}\n");
            table.extend((1..neighbours).map(|at| format!("var {letter}{at}={{{letter}0}}\n")));
        }
        table += &("0,".repeat(1 + neighbours) + "0\n");
        for (state, row) in self.rows.iter().enumerate() {
            for count in (0..=neighbours).filter(|&count| usize::from(row[count]) != state) {
                let place = |at| format!("{}{at},", if at < count { 'a' } else { 'b' });
                let around = String::from_iter((0..neighbours).map(place));
                table += &format!("{state},{around}{}\n", row[count]);
            }
        }
        let hash = Sha256::digest(&table);
        let digits = String::from_iter(hash[..4].iter().map(|byte| format!("{byte:02x}")));
        let name = format!("{NAME_START}{digits}");
        let file = format!("@RULE {name}\n{table}");
        (name, file)
    }

    /// The `#RULE` lines, with a row to each.
    pub(super) fn lines(&self) -> String {
        let rows = self
            .rows
            .iter()
            .map(|row| row.map(|state| state.to_string()).join(","));
        let (kind, odd) = (8 / self.neighbours, u8::from(self.counts_odd));
        format!(
            "#RULE {kind},0,{odd},{}",
            Vec::from_iter(rows).join(",\n#RULE ")
        )
    }
}

fn is_counted(state: u8, counts_odd: bool) -> bool {
    state == 1 || counts_odd && state % 2 == 1
}
