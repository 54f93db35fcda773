//! Rule strings of the families that are not run here, so that a refusal can name the family.

/// What kind of rule the text is, if it is written as one of these.
pub(super) fn family(text: &str) -> Option<&'static str> {
    let text = text.to_ascii_uppercase();
    let numbers_after = |start: &str| {
        let rest = text.strip_prefix(start).unwrap_or_default();
        rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains([',', ';'])
    };
    Some(if numbers_after("M") || numbers_after("MS,D") {
        "a Margolus rule, which steps blocks of 2×2 cells"
    } else if numbers_after("2PCA") {
        "a partitioned rule (PCA)"
    } else if numbers_after("3D") {
        "a rule in three dimensions"
    } else {
        return None;
    })
}
