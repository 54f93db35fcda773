//! Catagolue's codes for objects whose cells decay: a body for each bit of a cell, with `_` between.
//!
//! Bit 0 is for a live cell and bit 1 for a dying one. The rest count the states that it has to go.

use hashbrown::HashMap;

use super::{StateCells, has_apgcodes, orbit, places, shifted};
use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        objects::apgcode::{Class, MAX_BODY, body_within, read_body},
        orbit::{
            Orbit,
            list_rule::{ListRule, Orientation, can_list, extent},
        },
    },
    base::geometry::Cell,
    pattern::Pattern,
    rule::Rule,
};

fn bits_of(state: u8, states: u16) -> u16 {
    match state {
        1 => 1,
        _ => (states - 1 - u16::from(state)) << 2 | 2,
    }
}

/// The body of cells in any order, unless it is oversized.
fn body(shape: &[(Cell, u8)], states: u16) -> Option<String> {
    let extent = extent(&places(shape))?;
    let bits = || {
        shape
            .iter()
            .map(|&(cell, state)| (cell, bits_of(state, states)))
    };
    let plane = |bit: u32| {
        let cells = bits().filter(|(_, bits)| bits >> bit & 1 == 1);
        let body = body_within(&cells.map(|(cell, _)| cell).collect::<Vec<_>>(), extent)?;
        Some(if body.is_empty() { "0".into() } else { body })
    };
    let last = bits().map(|(_, bits)| bits.ilog2()).max()?;
    let body = (0..=last).map(plane).collect::<Option<Vec<_>>>()?.join("_");
    (body.len() <= MAX_BODY).then_some(body)
}

/// The orbit's code, and the first time at which it is in the phase that this spells.
pub(in crate::analysis) fn of(
    orbit: &Orbit,
    symmetries: &[Orientation],
    rule: &ListRule,
    runner: &Runner,
) -> OrHalt<(String, u64)> {
    let states = rule.multistate().map_or(2, Rule::states);
    let phases = orbit::phases(orbit, rule, runner)?.unwrap_or_default();
    let mut best = None;
    for (time, phase) in (0..orbit.period).zip(phases) {
        runner.check()?;
        for turn in symmetries
            .iter()
            .filter(|_| rule.has_first_background(time))
        {
            let turned: StateCells = phase
                .iter()
                .map(|&(cell, state)| (turn.apply(cell), state))
                .collect();
            // Mirror images tie, and their cells then decide.
            let cells = || shifted(&phase, (-phase[0].0.x, -phase[0].0.y)).collect::<StateCells>();
            let body = body(&turned, states).map(|body| (body.len(), body, cells(), time));
            best = best.into_iter().chain(body).min();
        }
    }
    let class = Class::of(orbit.cells.len() as u64, orbit.period, orbit.moves());
    let (body, time) = best.map(|(_, body, _, time)| (body, time)).unzip();
    Ok((class.code(body.as_deref()), time.unwrap_or(0)))
}

/// The code of a whole pattern with this period, if the rule has codes.
pub(in crate::analysis) fn of_pattern(
    pattern: &Pattern,
    period: u64,
    rule: &ListRule,
    runner: &Runner,
) -> OrHalt<Option<String>> {
    if !has_apgcodes(pattern.rule()) || !can_list(pattern) {
        return Ok(None);
    }
    let orbit = orbit::find(&pattern.cell_states()?, period, rule, runner)?;
    let code = |orbit| Ok(of(&orbit, &rule.symmetries(), rule, runner)?.0);
    orbit.map(code).transpose()
}

/// The cells that a code spells under a rule of this kind, if they are in states that it has.
pub(crate) fn read(code: &str, rule: &Rule) -> Option<Pattern> {
    let (prefix, body) = code.split_once('_')?;
    let is_prefix = matches!(
        prefix.as_bytes(),
        [b'x', b's' | b'p' | b'q', b'0'..=b'9', ..]
    );
    if !is_prefix || !has_apgcodes(&rule.clone().unbounded()) {
        return None;
    }
    let mut cells = HashMap::<Cell, u16>::new();
    for (plane, body) in (0..).zip(body.split('_')) {
        let bit = 1u16.checked_shl(plane)?;
        read_body(body, |cell| *cells.entry(cell).or_default() |= bit).ok()?;
    }
    let all = (1..rule.states()).map(|state| (bits_of(state as u8, rule.states()), state as u8));
    let states: HashMap<_, _> = all.collect();
    let cell = |(cell, bits)| Some((cell, *states.get(&bits)?));
    let cells: StateCells = cells.into_iter().map(cell).collect::<Option<_>>()?;
    let pattern = Pattern::new().with_rule(rule.clone()).with_name(code);
    Some(pattern.with_cell_states(cells)).filter(|pattern| !pattern.is_empty())
}
