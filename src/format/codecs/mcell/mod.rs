//! MCell's format: `#` lines that give a game, a rule and a board, and runs of cells after `#L`.

mod read;
mod rules_table;
mod write;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

pub(crate) use read::read;
pub(crate) use rules_table::RulesTable;
pub(crate) use write::write;

use crate::{base::geometry::Bounds, rule::Rule};

/// Where cells of this size start when they are centred on a board, as in Golly.
fn centred([width, height]: [u64; 2], bounds: &Bounds) -> [BigInt; 2] {
    let start = |side: u64, length: &BigUint| {
        let spare: BigInt = BigInt::from(side) + 1 - BigInt::from(length.clone());
        spare.div_floor(&2.into()) - side / 2
    };
    [start(width, &bounds.width), start(height, &bounds.height)]
}

/// Where a pattern that has been written under this rule will be read to start.
pub(crate) fn corner_on_board(rule: &Rule, bounds: &Bounds) -> [BigInt; 2] {
    let board = rule.grid().map(|grid| grid.size().into());
    board
        .map(|board| centred(board, bounds))
        .unwrap_or_default()
}
