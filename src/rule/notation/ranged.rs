//! Rule strings with a range: Larger than Life, in MCell's, Evans's and Catagolue's spellings, and HROT.

use std::ops::RangeInclusive;

use super::{birth_survival::NotationError, generations::MAX_STATES, invalid, shapes};
use crate::{
    base::quote::quoted,
    rule::long_range::{LongRange, Sums},
};

/// `None` if the text is in none of these notations.
pub(crate) fn parse(text: &str) -> Result<Option<LongRange>, NotationError> {
    let text = text.to_ascii_uppercase();
    let text = in_mcell_spelling(&text).unwrap_or(text);
    match text.as_bytes() {
        [b'R', b'0'..=b'9', ..] if text.contains(',') => parse_fields(&text).map(Some),
        _ => Ok(None),
    }
}

/// Respells `5,34,45,34,58`, `R5B34T45S34T58` and `G4R5B34T45S34T58`.
fn in_mcell_spelling(text: &str) -> Option<String> {
    let marks: String = text.chars().filter(|c| !c.is_ascii_digit()).collect();
    let numbers = text.split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<_> = numbers.filter(|digits| !digits.is_empty()).collect();
    let (states, [range, b_min, b_max, s_min, s_max]) = match (&marks[..], &numbers[..]) {
        (",,,," | "RBTST", &[r, a, b, c, d]) => ("0", [r, a, b, c, d]),
        ("GRBTST", &[states, r, a, b, c, d]) => (states, [r, a, b, c, d]),
        _ => return None,
    };
    Some(format!(
        "R{range},C{states},M1,S{s_min}..{s_max},B{b_min}..{b_max},NM"
    ))
}

/// A number too large for any use is kept as the largest, for the limit's message.
fn number(digits: &str) -> Option<i32> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(i32::MAX))
}

fn parse_fields(text: &str) -> Result<LongRange, NotationError> {
    let malformed =
        || invalid("write it like R5,C0,M1,S34..58,B34..45,NM or R2,C2,S6-9,12,B7-8,NM");
    let (text, shape) = text.split_once(",N").unwrap_or((text, "M"));
    let (head, lists) = text.split_once(",S").ok_or_else(malformed)?;
    let (survival, birth) = lists.split_once(",B").ok_or_else(malformed)?;
    let field = |text: &str, letter| text.strip_prefix(letter).and_then(number);
    let (range, states, middle) = match head.split(',').collect::<Vec<_>>()[..] {
        [range, states] => (range, states, None),
        [range, states, "M0"] => (range, states, Some(0)),
        [range, states, "M1"] => (range, states, Some(1)),
        _ => return Err(malformed()),
    };
    let range = field(range, 'R').ok_or_else(malformed)? as u32;
    let states = field(states, 'C').ok_or_else(malformed)?.max(2);
    if states > MAX_STATES.into() {
        return Err(invalid(format!("a rule has at most {MAX_STATES} states")));
    }
    let mut rule = shapes::parse(shape, range, states as u16)?;
    // `NW` has given the cell itself its weight.
    let own = i32::from(middle == Some(1) && !shape.starts_with('W'));
    let centre = rule.weights.len() / 2;
    rule.weights[centre] += own as i16;
    let most = *rule.sums().end();
    // MCell's limits go up to the size of the neighbourhood, even where the middle is not counted.
    let limit = most + i32::from(middle.is_some()) - own;
    let (survival, birth) = (parse_sums(survival, limit)?, parse_sums(birth, limit)?);
    let possible = |sums: &Sums| -> Sums {
        let cut = sums
            .iter()
            .map(|sums| *sums.start()..=most.min(*sums.end()));
        cut.filter(|sums| !sums.is_empty()).collect()
    };
    (rule.birth, rule.survival) = (possible(&birth), possible(&survival));
    if rule.has_b0() && rule.state_weights.is_some() {
        return Err(invalid("its state weights give a birth among empty cells"));
    } else if rule.has_b0() && states > 2 {
        return Err(invalid("B0 needs two states"));
    }
    // Hex digits are written in lower case, apart from the letters around them.
    let digits = shape[1..].to_ascii_lowercase();
    let shape = shape[..1].to_owned() + &digits.replace('h', "H").replace('l', "L");
    rule.text = match (middle, &survival[..], &birth[..]) {
        (Some(middle), [survival], [birth]) => {
            let states = if states == 2 { 0 } else { states };
            format!("R{range},C{states},M{middle},S{survival:?},B{birth:?},N{shape}")
                .replace("..=", "..")
        }
        _ => {
            // HROT's counts leave out the cell itself.
            let survival = list(&rule.survival, own, most - own);
            let birth = list(&rule.birth, 0, most - own);
            let shape = format!(",N{shape}");
            let shape = if shape == ",NM" { "" } else { &shape };
            let text = format!("R{range},C{states},S{survival},B{birth}{shape}");
            if middle.is_some() {
                return parse_fields(&text.to_ascii_uppercase());
            }
            text
        }
    };
    Ok(rule)
}

/// Reads `6-9,12` or `34..58`.
pub(super) fn parse_sums(list: &str, limit: i32) -> Result<Sums, NotationError> {
    let interval = |item: &str| -> Result<RangeInclusive<i32>, NotationError> {
        let ends = item.split_once("..").or_else(|| item.split_once('-'));
        let (first, last) = ends.unwrap_or((item, item));
        let fault = |cause| invalid(format!("{} {cause}", quoted(item)));
        match number(first).zip(number(last)) {
            None => Err(fault("is neither a count nor an interval".into())),
            Some((first, last)) if first > last => Err(fault("runs backwards".into())),
            Some((_, last)) if last > limit => Err(fault(format!(
                "is more than this neighbourhood can hold, which is {limit}"
            ))),
            Some((first, last)) => Ok(first..=last),
        }
    };
    let items = list.split(',').filter(|item| !item.is_empty());
    let mut sums = items.map(interval).collect::<Result<Sums, _>>()?;
    sums.sort_by_key(|sums| *sums.start());
    sums.dedup_by(|next, kept| {
        let touches = *next.start() <= kept.end() + 1;
        if touches {
            *kept = *kept.start()..=*kept.end().max(next.end());
        }
        touches
    });
    Ok(sums)
}

/// HROT's spelling of the sums, less `own`, that lie from 0 to `most`.
fn list(sums: &Sums, own: i32, most: i32) -> String {
    let item = |sums: &RangeInclusive<i32>| {
        let (first, last) = ((sums.start() - own).max(0), (sums.end() - own).min(most));
        (first <= last).then(|| match first == last {
            true => first.to_string(),
            false => format!("{first}-{last}"),
        })
    };
    sums.iter().filter_map(item).collect::<Vec<_>>().join(",")
}
