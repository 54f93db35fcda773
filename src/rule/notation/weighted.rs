//! The rule strings of MCell's Weighted Life and Weighted Generations.

use std::{collections::BTreeSet, ops::RangeInclusive, sync::Arc};

use super::{
    birth_survival::{Notation, NotationError},
    generations::MAX_STATES,
    invalid,
};
use crate::{
    base::quote::quoted,
    rule::{CENTRE, Family, Rule, Transition, weighted::WeightedGenerations},
};

/// Weighted Life's nine places in reading order, and its other fields.
const PLACES: [&str; 9] = ["NW", "NN", "NE", "WW", "ME", "EE", "SW", "SS", "SE"];
const OTHERS: [&str; 3] = ["HI", "RS", "RB"];

const WEIGHTS: RangeInclusive<i32> = -256..=256;

/// `None` if the text is in neither notation.
pub(super) fn parse(text: &str) -> Result<Option<Rule>, NotationError> {
    let text = text.to_ascii_uppercase().replace(' ', "");
    let fields = || {
        text.split(',')
            .filter(|field| !field.is_empty())
            .map(key_and_value)
    };
    match fields().next().filter(|_| text.contains(',')) {
        Some(("WEIGHTEDGEN", "")) => generations(&Vec::from_iter(fields().skip(1))).map(Some),
        Some((key, _)) if PLACES.contains(&key) || OTHERS.contains(&key) => {
            life(fields()).map(Some)
        }
        _ => Ok(None),
    }
}

type Field<'a> = (&'a str, &'a str);

fn key_and_value(field: &str) -> Field<'_> {
    field.split_at(
        field
            .find(|c: char| !c.is_ascii_alphabetic())
            .unwrap_or(field.len()),
    )
}

fn number(key: &str, value: &str, allowed: RangeInclusive<i32>) -> Result<i32, NotationError> {
    let number = value.parse().ok().filter(|number| allowed.contains(number));
    let (least, most) = allowed.into_inner();
    number.ok_or_else(|| {
        invalid(format!(
            "{key} takes a number from {least} to {most}, not {}",
            quoted(value)
        ))
    })
}

fn sum(key: &str, value: &str) -> Result<i32, NotationError> {
    (value.parse()).map_err(|_| invalid(format!("{key} takes a sum, not {}", quoted(value))))
}

fn stray((key, value): Field) -> NotationError {
    invalid(format!(
        "the field {} is unknown or repeated",
        quoted(format!("{key}{value}"))
    ))
}

/// Only state 1 has weight, so this is a MAP rule with any number of states.
fn life<'a>(fields: impl Iterator<Item = Field<'a>>) -> Result<Rule, NotationError> {
    let (mut weights, mut states) = ([None; 9], None);
    let (mut birth, mut survival) = (BTreeSet::new(), BTreeSet::new());
    for field @ (key, value) in fields {
        match (key, PLACES.iter().position(|&place| place == key)) {
            (_, Some(at)) if weights[at].is_none() => {
                weights[at] = Some(number(key, value, WEIGHTS)?)
            }
            ("HI", _) if states.is_none() => {
                states = Some(number(key, value, 0..=MAX_STATES.into())?)
            }
            ("RB", _) => drop(birth.insert(sum(key, value)?)),
            ("RS", _) => drop(survival.insert(sum(key, value)?)),
            _ => return Err(stray(field)),
        }
    }
    let weight = |at: usize| weights[at].unwrap_or((PLACES[at] != "ME").into());
    let transition = Transition::from_fn(|around| {
        let live = (0..9).filter(|at| around >> (8 - at) & 1 == 1);
        let sum = live.map(weight).sum::<i32>().max(0);
        match around & CENTRE {
            0 => sum > 0 && birth.contains(&sum),
            _ => survival.contains(&sum),
        }
    });
    Ok(as_map(transition, states.unwrap_or(0) as u16))
}

fn as_map(transition: Transition, states: u16) -> Rule {
    Rule {
        transition,
        notation: Notation::Map,
        family: match states {
            ..=2 => Family::Plain,
            _ => Family::Generations { states },
        },
        grid: None,
    }
}

fn generations(fields: &[Field]) -> Result<Rule, NotationError> {
    const KEYS: [&str; 5] = ["C", "SW", "PW", "RS", "RB"];
    let mut values = [None; KEYS.len()];
    for &field @ (key, value) in fields {
        let at = KEYS.iter().position(|&known| known == key);
        values[at
            .filter(|&at| values[at].is_none())
            .ok_or_else(|| stray(field))?] = Some(value);
    }
    let [states, of_states, of_places, survival, birth] = values.map(Option::unwrap_or_default);
    let items = |list| str::split_terminator(list, ';');
    let weights = |key, list| {
        items(list)
            .map(|it| number(key, it, WEIGHTS))
            .collect::<Result<Vec<_>, _>>()
    };
    let sums = |key, list| {
        items(list)
            .map(|it| sum(key, it))
            .collect::<Result<BTreeSet<_>, _>>()
    };
    let states = number("C", states, 2..=16)? as usize;
    let of_states = weights("SW", of_states)?;
    let rule = WeightedGenerations {
        of_states: (of_states.get(..states))
            .ok_or_else(|| invalid(format!("SW takes a weight for each of the {states} states")))?
            .to_vec(),
        of_places: (weights("PW", of_places)?.try_into())
            .map_err(|_| invalid("PW takes a weight for each of the 8 neighbours"))?,
        survival: sums("RS", survival)?,
        birth: sums("RB", birth)?,
    };
    Ok(match states {
        2 => as_map(
            Transition::of_states(|state_at| rule.next_state(state_at)),
            2,
        ),
        _ => Rule {
            transition: Transition::NONE,
            family: Family::WeightedGenerations(Arc::new(rule)),
            ..Rule::LIFE
        },
    })
}
