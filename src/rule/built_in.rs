//! The rule tables that need no file.

use super::{
    diagram::{Diagram, MOORE},
    family::Table,
};

/// The table with this [key](super::names::key).
pub(super) fn table(key: &str) -> Option<Table> {
    let (name, diagram) = match key {
        "wireworld" => ("WireWorld", wire_world()?),
        _ => return None,
    };
    let name = name.into();
    Some(Table { name, diagram })
}

/// Brian Silverman's rule: a wire carries an electron on if it touches one or two heads.
fn wire_world() -> Option<Diagram> {
    const HEAD: u8 = 1;
    const TAIL: u8 = 2;
    const WIRE: u8 = 3;
    // The heads so far, and the last cell read, which in the end is the centre.
    let read = |&(heads, _): &(u8, u8), _, state| (heads + u8::from(state == HEAD), state);
    let result = |&(heads, centre): &(u8, u8)| match (centre, heads) {
        (HEAD, _) => TAIL,
        (WIRE, 1 | 2) => HEAD,
        (TAIL | WIRE, _) => WIRE,
        _ => 0,
    };
    Diagram::build(4, &MOORE, (0, 0), read, result)
}
