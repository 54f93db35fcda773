//! The rule tables that need no file.

use std::sync::OnceLock;

use super::{
    Rule,
    colours::{Colours, Group},
    diagram::{Diagram, MOORE},
    von_neumann::Variant,
};

const NAMES: [&str; 4] = ["WireWorld", "JvN29", "Nobili32", "Hutton32"];

/// The proper name of the table with this [key](crate::rule::notation::names::key).
pub(super) fn name(key: &str) -> Option<&'static str> {
    NAMES
        .into_iter()
        .find(|name| name.eq_ignore_ascii_case(key))
}

pub(super) fn rule(key: &str) -> Option<Rule> {
    // A file's rule is looked up more than once, and von Neumann's take a while to build.
    static BUILT: [OnceLock<Option<Rule>>; NAMES.len()] = [const { OnceLock::new() }; NAMES.len()];
    let index = NAMES
        .iter()
        .position(|name| name.eq_ignore_ascii_case(key))?;
    BUILT[index].get_or_init(|| build(NAMES[index])).clone()
}

fn build(name: &str) -> Option<Rule> {
    let (diagram, colours) = match name {
        "JvN29" => (Variant::Original.diagram(), VON_NEUMANN_COLOURS),
        "Nobili32" => (Variant::Nobili.diagram(), VON_NEUMANN_COLOURS),
        "Hutton32" => (Variant::Hutton.diagram(), VON_NEUMANN_COLOURS),
        _ => (wire_world(), WIRE_WORLD_COLOURS),
    };
    Some(Rule::from_table(
        name.into(),
        diagram?,
        Colours::from_groups(colours),
    ))
}

/// Blue heads, white tails and copper wire.
const WIRE_WORLD_COLOURS: &[Group] = &[
    (1, 2, [[0, 128, 255], [255, 255, 255]]),
    (3, 3, [[255, 128, 0]; 2]),
];

/// Sensitized cells; ordinary arrows, quiet and excited; special ones; confluent cells; crossings.
const VON_NEUMANN_COLOURS: &[Group] = &[
    (1, 1, [[255, 0, 0]; 2]),
    (2, 8, [[255, 125, 0], [255, 255, 125]]),
    (9, 12, [[89, 89, 255], [139, 139, 255]]),
    (13, 16, [[27, 176, 27], [106, 255, 106]]),
    (17, 20, [[235, 36, 36], [255, 89, 89]]),
    (21, 24, [[185, 56, 255], [203, 106, 255]]),
    (25, 26, [[0, 255, 128], [255, 128, 64]]),
    (27, 27, [[255, 255, 128]; 2]),
    (28, 31, [[33, 215, 215], [21, 137, 137]]),
];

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
