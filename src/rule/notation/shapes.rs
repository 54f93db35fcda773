//! What follows `N` in a rule with a range: the shape of the neighbourhood, and its weights.

use super::{birth_survival::NotationError, invalid};
use crate::rule::LongRange;

/// A rule with this neighbourhood, and as yet no birth or survival.
pub(super) fn parse(shape: &str, range: u32, states: u16) -> Result<LongRange, NotationError> {
    let (longest, under) = match shape {
        "L" => (250, " under NL"),
        "G" => (50, " under NG"),
        _ => (500, ""),
    };
    if !(1..=longest).contains(&range) {
        return Err(invalid(format!("the range is 1 to {longest}{under}")));
    }
    let r = range as i32;
    // A row has two triangles for each step.
    let reach = if shape == "L" { 2 * r } else { r };
    let square = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y)));
    let (weights, state_weights) = if let Some(holds) = outline(shape) {
        let weight = |(x, y)| i16::from((x, y) != (0, 0) && holds(x, y, r));
        (square.map(weight).collect(), None)
    } else if shape == "G" {
        let weight = |(x, y): (i32, i32)| ((r + 1 - x.abs()) * (r + 1 - y.abs())) as i16;
        (square.map(weight).collect(), None)
    } else {
        let listed = shape.strip_suffix(['H', 'L']).unwrap_or(shape);
        let (places, of_states) = listed.split_once(',').unzip();
        let weights = listed_weights(places.unwrap_or(listed), range as usize)?;
        (weights, of_states.map(hex_digits).transpose()?)
    };
    match &state_weights {
        Some(_) if !shape.starts_with('W') => Err(invalid("state weights go only with NW")),
        Some(digits) if digits.len() != usize::from(states) => Err(invalid(format!(
            "the state weights are {states} hex digits, one for each state"
        ))),
        _ => Ok(LongRange {
            range: reach as u32,
            states,
            weights,
            state_weights,
            is_triangular: shape.ends_with('L'),
            ..LongRange::default()
        }),
    }
}

/// Whether the offset (x, y) is a neighbour at the range r.
fn outline(shape: &str) -> Option<fn(i32, i32, i32) -> bool> {
    Some(match shape {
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
        "L" => |x, y, r| y.abs() <= r && x.abs() + y.abs() <= 2 * r + i32::from(y < 0),
        _ => return None,
    })
}

fn hex_digits(text: &str) -> Result<Vec<u8>, NotationError> {
    let value = |digit: char| digit.to_digit(16).map(|value| value as u8);
    let digits: Option<_> = text.chars().map(value).collect();
    digits.ok_or_else(|| invalid("N@ and NW take hex digits"))
}

/// The weights of `@` and `W`, which spell their cells out.
fn listed_weights(shape: &str, range: usize) -> Result<Vec<i16>, NotationError> {
    let digits = shape.strip_prefix(['@', 'W']).ok_or_else(|| {
        invalid("after N comes one of M N C 2 B D + X * # H A 3 L G, or @ or W with hex digits")
    })?;
    let (digits, cells) = (hex_digits(digits)?, (2 * range + 1).pow(2));
    let signed =
        |bits: u8, sign: u8| i16::from(bits & !sign) * if bits & sign == 0 { 1 } else { -1 };
    match shape.starts_with('@') {
        true if digits.len() == cells / 4 => {
            let bits = |digit: u8| [3, 2, 1, 0].map(|bit| i16::from(digit >> bit & 1));
            let mut weights: Vec<_> = digits.into_iter().flat_map(bits).collect();
            weights.insert(cells / 2, 0);
            Ok(weights)
        }
        true => Err(invalid(format!(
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
