//! Investigator: states 0 and 1 follow the rule, among fixed cells that help or hinder them.

use super::{Definition, States, set};

const FORCING: States = set(&[8, 9, 12, 13, 14]);
/// These prevent a birth, unless a neighbour is in state 1.
const CATALYSTS: States = set(&[15, 16]);
const KILLING: States = set(&[2, 3, 6, 7, 14, 16]);

pub(super) const DEFINITION: Definition = Definition { live, next, gist };

fn live(state: u8) -> States {
    match state {
        0 => const { set(&[1, 2, 4, 6, 8, 10, 12, 15, 16, 17, 19]) },
        1 => const { set(&[1, 4, 8, 10, 12, 15, 18, 20]) },
        _ => 0,
    }
}

fn next(state: u8, lives: bool, seen: States) -> u8 {
    match state {
        0 if seen & FORCING != 0 => 1,
        0 if seen & CATALYSTS != 0 && seen & set(&[1]) == 0 => 0,
        1 if seen & KILLING != 0 => 0,
        0 | 1 => lives.into(),
        6 | 10 | 12 | 19 => state + 1,
        7 | 11 | 13 | 20 => state - 1,
        _ => state,
    }
}

fn gist(state: u8, seen: States) -> States {
    match state {
        0 if seen & FORCING != 0 => set(&[8]),
        0 => seen & (CATALYSTS | set(&[1])),
        1 if seen & KILLING != 0 => set(&[2]),
        _ => 0,
    }
}
