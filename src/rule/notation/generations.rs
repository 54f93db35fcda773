//! How a Generations rule adds its number of states to a two-state rule string.

use super::birth_survival::{self, NotationError};

pub(crate) const MAX_STATES: u16 = 256;

/// The two-state rule string within `text`, and the digits of any number of states.
pub(super) fn split(text: &str) -> (String, Option<String>) {
    let parts = match birth_survival::map_digits(text) {
        Some(_) => after_map(text),
        None => {
            let text = text.to_ascii_lowercase();
            before_lists(&text).or_else(|| after_lists(&text))
        }
    };
    parts.map_or((text.into(), None), |(rule, digits)| (rule, Some(digits)))
}

pub(super) fn states(digits: &str) -> Result<u16, NotationError> {
    match digits.parse() {
        Ok(states @ 2..=MAX_STATES) => Ok(states),
        _ => Err(NotationError::Invalid(format!(
            "a Generations rule has 2 to {MAX_STATES} states"
        ))),
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits of `4`, `c4` or `g4`.
fn count(field: &str) -> Option<String> {
    let digits = field.strip_prefix(['c', 'g', 'C', 'G']).unwrap_or(field);
    is_number(digits).then(|| digits.into())
}

/// `MAP…/4`. A slash is also a digit of the map, so only the length tells them apart.
fn after_map(text: &str) -> Option<(String, String)> {
    let (rule, field) = text.rsplit_once('/')?;
    let is_split = birth_survival::is_whole_map(rule) && !birth_survival::is_whole_map(text);
    Some((rule.into(), count(field).filter(|_| is_split)?))
}

/// `g4b2s345` or `g4/b2/s345`.
fn before_lists(text: &str) -> Option<(String, String)> {
    let rest = text.strip_prefix('g')?;
    let (digits, rule) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let rule = rule.strip_prefix('/').unwrap_or(rule);
    (is_number(digits) && rule.starts_with(['b', 's'])).then(|| (rule.into(), digits.into()))
}

/// `345/2/4`, `b2/s345/c4` or `b2s345g4`, with `h` or `v` after the lists or at the very end.
fn after_lists(text: &str) -> Option<(String, String)> {
    let (text, suffix) = text.split_at(text.len() - usize::from(text.ends_with(['h', 'v'])));
    let (rule, field) = match text.rsplit_once(['/', '_']) {
        Some((rule, field)) if count(field).is_some() => (rule, field),
        _ => text.rsplit_once('g')?,
    };
    let has_both_lists = rule.contains(['/', '_']) || rule.contains('b') && rule.contains('s');
    let is_wolfram = rule.strip_prefix('w').is_some_and(is_number);
    let digits = count(field).filter(|_| has_both_lists || is_wolfram)?;
    Some((format!("{rule}{suffix}"), digits))
}
