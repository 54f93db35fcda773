//! Counts, sizes and times, as people type them.

use std::{fmt::Display, time::Duration};

use bytesize::ByteSize;
pub use sparselife::editor::text::region;
use sparselife::{BigInt, BigUint, editor, parse_count};

/// An exact count, such as `1e6` or `2^40`.
pub fn count(text: &str) -> Result<BigUint, String> {
    parse_count(text).map_err(|error| error.to_string())
}

/// A [`count`] that fits in 64 bits.
pub fn small_count(text: &str) -> Result<u64, String> {
    count(text)?
        .try_into()
        .map_err(|_| "too large: the limit is 2^64 - 1".into())
}

/// A [`count`] that may have a sign.
pub fn signed(text: &str) -> Result<BigInt, String> {
    editor::text::signed(text).map_err(|error| error.to_string())
}

/// Bytes: `512M`, `4GiB` or `1.5G`. Every unit is a power of 1024.
pub fn size(text: &str) -> Result<usize, String> {
    // `bytesize` takes only `MiB` and its like for such a power.
    let stem = text
        .trim()
        .trim_start_matches('+')
        .trim_end_matches(['b', 'B', 'i', 'I']);
    let unit = if stem.ends_with(char::is_alphabetic) {
        "iB"
    } else {
        "B"
    };
    match format!("{stem}{unit}").parse() {
        Ok(ByteSize(bytes @ 1..)) => Ok(bytes.try_into().unwrap_or(usize::MAX)),
        _ => Err("expected a size such as 512M or 4GiB".into()),
    }
}

/// A time: `90s`, `5m`, `1h 30m`, `0.25s`, or a bare number of seconds. Case does not matter, so
/// `5M` is five minutes, where `humantime` alone would make it five months.
pub fn time(text: &str) -> Result<Duration, String> {
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    time.ok_or_else(|| "expected a time such as 90s, 5m or 2h".into())
}

/// A whole number for people to read: `1103`, but `16,384`.
pub fn grouped(number: impl Display) -> String {
    let mut digits = number.to_string();
    if digits.len() > 4 {
        for at in (1..digits.len() - 2).rev().step_by(3) {
            digits.insert(at, ',');
        }
    }
    digits
}

/// A whole number in full if it is short, and otherwise as in `1.234e56`.
pub fn brief(number: impl Display) -> String {
    let number = number.to_string();
    let (sign, digits) = number.split_at(usize::from(number.starts_with('-')));
    match digits.len() {
        ..=10 => format!("{sign}{}", grouped(digits)),
        length => format!("{sign}{}.{}e{}", &digits[..1], &digits[1..4], length - 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_numbers_are_grouped_in_threes() {
        let shown = [0, 1103, 16384, 123456, 1234567].map(grouped);
        assert_eq!(shown, ["0", "1103", "16,384", "123,456", "1,234,567"]);
    }

    #[test]
    fn sizes_are_binary() {
        assert_eq!(size("512M"), Ok(512 << 20));
        assert_eq!(size("4GiB"), Ok(4 << 30));
        assert_eq!(size("1.5 kb"), Ok(1536));
        assert_eq!(size("512MB"), Ok(512 << 20));
        assert_eq!(size(".5g"), Ok(512 << 20));
        assert_eq!(size("+2K"), Ok(2048));
        assert_eq!([size("100"), size("100 B")], [Ok(100), Ok(100)]);
        assert!(size("0").is_err() && size("4X").is_err() && size("M").is_err());
    }

    #[test]
    fn times_take_units_and_fractions() {
        assert_eq!(time("5m"), Ok(Duration::from_secs(300)));
        assert_eq!(time("5M"), Ok(Duration::from_secs(300)));
        assert_eq!(time("1H 30M"), Ok(Duration::from_secs(5400)));
        assert_eq!(time("0.25s"), Ok(Duration::from_millis(250)));
        assert_eq!(time("90"), Ok(Duration::from_secs(90)));
        assert!(time("-1").is_err() && time("soon").is_err());
    }
}
