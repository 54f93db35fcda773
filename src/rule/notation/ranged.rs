//! Rule strings with a range: Larger than Life, in MCell's, Evans's and Catagolue's spellings, and HROT.

use std::ops::RangeInclusive;

use super::{birth_survival::NotationError, generations::MAX_STATES};
use crate::{
    base::quote::quoted,
    rule::long_range::{LongRange, Sums},
};

const MAX_RANGE: u32 = 500;

fn invalid(cause: impl Into<String>) -> NotationError {
    NotationError::Invalid(cause.into())
}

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
    if !(1..=MAX_RANGE).contains(&range) {
        return Err(invalid(format!("the range is 1 to {MAX_RANGE}")));
    }
    if states > MAX_STATES.into() {
        return Err(invalid(format!("a rule has at most {MAX_STATES} states")));
    }
    let mut weights = weights(shape, range as i32)?;
    if middle == Some(1) {
        if shape.starts_with('W') {
            return Err(invalid("NW gives the cell itself a weight; leave out M1"));
        }
        let centre = weights.len() / 2;
        weights[centre] = 1;
    }
    let most: i32 = weights.iter().map(|&weight| i32::from(weight.max(0))).sum();
    // MCell's limits go up to the size of the neighbourhood, even where the middle is not counted.
    let limit = most + i32::from(middle == Some(0));
    let (survival, birth) = (parse_sums(survival, limit)?, parse_sums(birth, limit)?);
    if states > 2 && birth.first().is_some_and(|sums| sums.contains(&0)) {
        return Err(invalid("B0 needs two states"));
    }
    let possible = |sums: &Sums| -> Sums {
        let cut = sums
            .iter()
            .map(|sums| *sums.start()..=most.min(*sums.end()));
        cut.filter(|sums| !sums.is_empty()).collect()
    };
    // Hex digits are written in lower case, apart from the letters around them.
    let shape = shape[..1].to_owned() + &shape[1..].to_ascii_lowercase().replace('h', "H");
    let text = match (middle, &survival[..], &birth[..]) {
        (Some(middle), [survival], [birth]) => {
            let states = if states == 2 { 0 } else { states };
            format!("R{range},C{states},M{middle},S{survival:?},B{birth:?},N{shape}")
                .replace("..=", "..")
        }
        _ => {
            // HROT's counts leave out the cell itself.
            let own = middle.unwrap_or(0);
            let survival = list(&possible(&survival), own, most - own);
            let birth = list(&possible(&birth), 0, most - own);
            let shape = format!(",N{shape}");
            let shape = if shape == ",NM" { "" } else { &shape };
            let text = format!("R{range},C{states},S{survival},B{birth}{shape}");
            if middle.is_some() {
                return parse_fields(&text.to_ascii_uppercase());
            }
            text
        }
    };
    Ok(LongRange {
        text,
        range,
        states: states as u16,
        weights,
        birth: possible(&birth),
        survival: possible(&survival),
    })
}

/// Reads `6-9,12` or `34..58`.
fn parse_sums(list: &str, limit: i32) -> Result<Sums, NotationError> {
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

/// The weight of each cell of the square, from what follows `N`.
fn weights(shape: &str, range: i32) -> Result<Vec<i8>, NotationError> {
    let holds: fn(i32, i32, i32) -> bool = match shape {
        "M" => |_, _, _| true,
        "N" => |x, y, r| x.abs() + y.abs() <= r,
        "C" => |x, y, r| x * x + y * y <= r * r + r,
        "2" => |x, y, r| x * x + y * y <= r * r,
        "B" => |x, y, _| (x + y) % 2 != 0,
        "D" => |x, y, _| (x + y) % 2 == 0,
        "+" => |x, y, _| x == 0 || y == 0,
        "X" => |x, y, _| x.abs() == y.abs(),
        "*" => |x, y, _| x == 0 || y == 0 || x.abs() == y.abs(),
        "#" => |x, y, _| x.abs() == 1 || y.abs() == 1,
        "H" => |x, y, r| (x - y).abs() <= r,
        "A" => |x, y, _| x == 0 || y == 0 || x == y,
        "3" => |x, y, _| x == 0 && y < 0 || y == 0 && x < 0 || x == y && x > 0,
        _ => return listed_weights(shape, range as usize),
    };
    let square = (-range..=range).flat_map(|y| (-range..=range).map(move |x| (x, y)));
    let weight = |(x, y)| i8::from((x, y) != (0, 0) && holds(x, y, range));
    Ok(square.map(weight).collect())
}

/// The same for `@` and `W`, which spell their cells out in hex digits.
fn listed_weights(shape: &str, range: usize) -> Result<Vec<i8>, NotationError> {
    let unsupported = |kind| Err(NotationError::Unsupported(kind));
    let (kind, digits) = match shape.as_bytes() {
        [b'L'] | [b'@' | b'W', .., b'L'] => return unsupported("a rule on a triangular grid"),
        [b'G'] => return unsupported("a rule with Gaussian weights"),
        [b'W', ..] if shape.contains(',') => return unsupported("a rule with state weights"),
        [kind @ (b'@' | b'W'), digits @ .., b'H'] | [kind @ (b'@' | b'W'), digits @ ..] => {
            (*kind, digits)
        }
        _ => {
            return Err(invalid(
                "after N comes one of M N C 2 B D + X * # H A 3, or @ or W with hex digits",
            ));
        }
    };
    let value = |&digit: &u8| char::from(digit).to_digit(16).map(|value| value as u8);
    let digits: Option<Vec<u8>> = digits.iter().map(value).collect();
    let digits = digits.ok_or_else(|| invalid("N@ and NW take hex digits"))?;
    let cells = (2 * range + 1).pow(2);
    let signed = |bits: u8, sign: u8| (bits & !sign) as i8 * if bits & sign == 0 { 1 } else { -1 };
    match kind {
        b'@' if digits.len() == cells / 4 => {
            let bits = |digit: u8| [3, 2, 1, 0].map(|bit| (digit >> bit & 1) as i8);
            let mut weights: Vec<_> = digits.into_iter().flat_map(bits).collect();
            weights.insert(cells / 2, 0);
            Ok(weights)
        }
        b'@' => Err(invalid(format!(
            "N@ takes {} hex digits at this range",
            cells / 4
        ))),
        _ if digits.len() == cells => Ok(digits.iter().map(|&bits| signed(bits, 0x8)).collect()),
        _ if digits.len() == 2 * cells => {
            let weight = |pair: &[u8]| signed(pair[0] << 4 | pair[1], 0x80);
            Ok(digits.chunks(2).map(weight).collect())
        }
        _ => Err(invalid(format!(
            "NW takes {cells} or {} hex digits at this range",
            2 * cells
        ))),
    }
}
