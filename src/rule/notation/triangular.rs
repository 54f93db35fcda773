//! Triangular rule strings, such as `B4/S456L`. Each stands for a rule of sums.

use super::{
    birth_survival::{self, NotationError},
    generations, invalid, ranged,
};
use crate::rule::LongRange;

/// The counts from 0 to 12.
const DIGITS: &str = "0123456789xyz";

/// Each suffix, with an even cell's neighbours in the row above, its own and the row below.
const SHAPES: [(&str, [u8; 3]); 7] = [
    ("L", [0b11111, 0b11011, 0b01110]),
    ("LE", [0b00100, 0b01010, 0b00000]),
    ("LV", [0b11011, 0b10001, 0b01110]),
    ("LI", [0b10101, 0b01010, 0b00100]),
    ("LO", [0b01010, 0b10001, 0b01010]),
    ("LB", [0b01110, 0b11011, 0b01010]),
    ("LR", [0b10001, 0b00000, 0b00100]),
];

/// `None` if the text is no such string.
pub(super) fn parse(text: &str) -> Result<Option<LongRange>, NotationError> {
    // The suffix may come before the number of states, or after it.
    let (text, count) = generations::split(text);
    let text = text.to_ascii_lowercase();
    let Some((lists, (suffix, rows))) = SHAPES
        .into_iter()
        .find_map(|shape| Some((text.strip_suffix(&shape.0.to_ascii_lowercase())?, shape)))
    else {
        return Ok(None);
    };
    let (lists, count) = match count {
        Some(_) => (lists.into(), count),
        None => generations::split(lists),
    };
    let is_counts = |list: &str| list.chars().all(|digit| DIGITS.contains(digit));
    let is_word = lists.chars().all(|c| c.is_ascii_alphabetic());
    let Some((birth, survival)) = birth_survival::halves(&lists)
        .filter(|&(birth, survival)| !is_word && is_counts(birth) && is_counts(survival))
    else {
        return Ok(None);
    };
    let states = count.map_or(Ok(2), |digits| generations::states(&digits))?;
    if states > 2 && birth.contains('0') {
        return Err(invalid("B0 needs two states"));
    }
    let most = rows.iter().map(|row| row.count_ones() as i32).sum();
    let named = |list: &str| {
        DIGITS
            .chars()
            .enumerate()
            .filter(|it| list.contains(it.1))
            .collect()
    };
    let [birth, survival]: [Vec<_>; 2] = [birth, survival].map(named);
    let sums = |list: &[(usize, char)]| {
        let counts: Vec<_> = list.iter().map(|it| it.0.to_string()).collect();
        ranged::parse_sums(&counts.join(","), most)
    };
    let [b, s] = [&birth, &survival].map(|list| String::from_iter(list.iter().map(|it| it.1)));
    let bits = |row: u8| (0..5).map(move |x| i16::from(row >> x & 1));
    Ok(Some(LongRange {
        text: match states {
            2 => format!("B{b}/S{s}{suffix}"),
            _ => format!("{s}/{b}/{states}{suffix}"),
        },
        range: 2,
        states,
        weights: [&[0], &rows[..], &[0]]
            .concat()
            .into_iter()
            .flat_map(bits)
            .collect(),
        is_triangular: true,
        birth: sums(&birth)?,
        survival: sums(&survival)?,
        ..LongRange::default()
    }))
}
