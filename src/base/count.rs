//! Counts as people type them.

use num_bigint::BigUint;
use num_traits::Pow;

/// A count has at most this many bits, so that HashLife's deepest tree can take the step.
const MAX_COUNT_BITS: u64 = 65_000;

/// Why some text is not a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseCountError {
    /// It is not written as a count.
    #[error("expected a whole number such as 1000, 1_000, 1e6 or 2^40")]
    Malformed,
    /// It has a fractional part.
    #[error("not a whole number")]
    Fraction,
    /// No engine could take so long a step.
    #[error("too large: a count must be below 2^{MAX_COUNT_BITS}")]
    TooLarge,
}

/// An exact count: `1000000`, `1_000_000`, `1,000,000`, `1e6`, `2.5e9`, `2^40` or `4*10^30`.
///
/// ```
/// assert_eq!(sparselife::parse_count("2.5e3")?, 2500u32.into());
/// # Ok::<(), sparselife::ParseCountError>(())
/// ```
///
/// # Errors
/// The text is not a whole number, or is 2^65000 or more.
pub fn parse_count(text: &str) -> Result<BigUint, ParseCountError> {
    let mut product = BigUint::from(1u8);
    for factor in text.split(['*', '·', '×']).map(str::trim) {
        product *= match (factor.split_once('^'), factor.split_once(['e', 'E'])) {
            (Some((base, exponent)), _) => power(digits(base)?, &digits(exponent)?)?,
            (None, Some((mantissa, exponent))) => {
                let exponent = digits(exponent.strip_prefix('+').unwrap_or(exponent))?;
                scaled(mantissa, &power(10u8.into(), &exponent)?)?
            }
            (None, None) => digits(factor)?,
        };
        if product.bits() > MAX_COUNT_BITS {
            return Err(ParseCountError::TooLarge);
        }
    }
    Ok(product)
}

/// Digits, with underscores anywhere between them or commas before every three.
fn digits(text: &str) -> Result<BigUint, ParseCountError> {
    let grouped = !text.contains(',') || text.split(',').skip(1).all(|group| group.len() == 3);
    let well_formed = grouped
        && text.starts_with(|c: char| c.is_ascii_digit())
        && text
            .chars()
            .all(|c| c.is_ascii_digit() || c == '_' || c == ',');
    let number = well_formed
        .then(|| text.replace([',', '_'], "").parse().ok())
        .flatten();
    number.ok_or(ParseCountError::Malformed)
}

fn power(base: BigUint, exponent: &BigUint) -> Result<BigUint, ParseCountError> {
    if exponent * base.bits().saturating_sub(1) > MAX_COUNT_BITS.into() {
        return Err(ParseCountError::TooLarge);
    }
    Ok(base.pow(exponent))
}

/// A decimal fraction times `scale`, which must come out whole.
fn scaled(decimal: &str, scale: &BigUint) -> Result<BigUint, ParseCountError> {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    let product = digits(&format!("{whole}{fraction}"))? * scale;
    let divisor = BigUint::from(10u8).pow(fraction.matches(char::is_numeric).count());
    match &product % &divisor == BigUint::ZERO {
        true => Ok(product / divisor),
        false => Err(ParseCountError::Fraction),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_million_is_exact() {
        for text in [
            "1000000",
            "1_000_000",
            "1,000,000",
            "1e6",
            "1E+6",
            "0.1e7",
            "10^6",
            "4*500^2",
        ] {
            assert_eq!(parse_count(text), Ok(1_000_000u32.into()), "{text}");
        }
        assert_eq!(
            parse_count("10^100").unwrap().to_string(),
            format!("1{}", "0".repeat(100))
        );
    }

    #[test]
    fn counts_that_are_not_whole_or_not_sane_are_refused() {
        for text in [
            "",
            "-1",
            "1.5",
            "1,5",
            "1.25e1",
            "2^",
            "e5",
            "1e-3",
            "10^10^10",
            "2^99999999999",
        ] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }
}
