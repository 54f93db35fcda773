//! What people call objects, and how they count them.

use std::{cmp::Reverse, collections::BTreeMap};

use super::common_names::NAMED_OBJECTS;

/// The usual name of the object with this apgcode, if it is one of some 470 in Conway's Life.
///
/// ```
/// assert_eq!(sparselife::analysis::common_name("xs6_696"), Some("beehive"));
/// ```
pub fn common_name(apgcode: &str) -> Option<&'static str> {
    let known = NAMED_OBJECTS.iter().find(|&&(code, ..)| code == apgcode);
    known.map(|&(_, name, _)| name)
}

/// Objects by apgcode, each kind in words, commonest first.
///
/// ```
/// let ash = [("xs7_178c".to_owned(), 2), ("xs7_2596".to_owned(), 3)].into();
/// assert_eq!(sparselife::analysis::in_words(&ash), ["3 loaves", "2 × eater 1"]);
/// ```
pub fn in_words(objects: &BTreeMap<String, u64>) -> Vec<String> {
    let mut objects: Vec<_> = objects.iter().collect();
    objects.sort_by_key(|&(_, count)| Reverse(count));
    let words = objects
        .into_iter()
        .map(|(code, &count)| counted(code, count));
    words.collect()
}

/// `1 loaf`, `2 loaves`, `3 boats with tail`; or `2 × eater 1`, where no plural reads well.
fn counted(apgcode: &str, count: u64) -> String {
    let name = common_name(apgcode).unwrap_or(apgcode);
    let starts_with_digit = name.starts_with(|c: char| c.is_ascii_digit());
    match plural(name) {
        _ if count == 1 && !starts_with_digit => format!("1 {name}"),
        Some(plural) => format!("{count} {plural}"),
        None => format!("{count} × {name}"),
    }
}

fn plural(name: &str) -> Option<String> {
    let qualifiers = [" with ", " on ", " at ", " and ", " of "];
    let end = qualifiers.iter().filter_map(|word| name.find(word)).min();
    let (noun, rest) = name.split_at(end.unwrap_or(name.len()));
    let last_word = noun.rsplit([' ', '-']).next()?;
    let is_plain = last_word.len() > 2 && last_word.bytes().all(|c| c.is_ascii_lowercase());
    if !is_plain || name.contains(|c: char| c.is_ascii_digit()) || noun.starts_with("two ") {
        return None;
    }
    let endings = [
        ("loaf", "loaves"),
        ("ss", "sses"),
        ("ey", "eys"),
        ("ay", "ays"),
        ("y", "ies"),
        ("ch", "ches"),
        ("x", "xes"),
    ];
    let irregular = (endings.iter()).find_map(|(one, many)| Some((noun.strip_suffix(one)?, *many)));
    let is_regular = !["s", "sh", "ing", "ed"].iter().any(|it| noun.ends_with(it));
    let (stem, ending) = irregular.or(is_regular.then_some((noun, "s")))?;
    Some(format!("{stem}{ending}{rest}"))
}

#[cfg(test)]
mod tests {
    use hashbrown::HashSet;

    use super::*;
    use crate::analysis::{Budget, analyze_within, from_apgcode};

    #[test]
    fn each_named_code_spells_one_object_that_has_that_code() {
        for &(code, name, _) in NAMED_OBJECTS {
            let budget = Budget::new().time_limit(None);
            let fate = analyze_within(&from_apgcode(code).unwrap(), &budget).unwrap();
            assert_eq!(fate.census, Some([(code.to_owned(), 1)].into()), "{name}");
        }
        let (codes, names): (HashSet<_>, HashSet<_>) =
            NAMED_OBJECTS.iter().map(|it| (it.0, it.1)).unzip();
        assert_eq!(
            (codes.len(), names.len()),
            (NAMED_OBJECTS.len(), NAMED_OBJECTS.len())
        );
    }

    #[test]
    fn a_count_reads_as_it_would_be_said() {
        let of = |name| {
            NAMED_OBJECTS
                .iter()
                .find(|known| known.1 == name)
                .unwrap()
                .0
        };
        for (name, count, words) in [
            ("eater 1", 1, "1 eater 1"),
            ("eater 1", 2, "2 × eater 1"),
            ("1-2-3", 1, "1 × 1-2-3"),
            ("half-bakery", 2, "2 half-bakeries"),
            ("Kok's galaxy", 3, "3 Kok's galaxies"),
            ("tub with tail", 2, "2 tubs with tail"),
            ("short keys", 2, "2 × short keys"),
            ("unix", 2, "2 unixes"),
            ("big S", 2, "2 × big S"),
        ] {
            assert_eq!(counted(of(name), count), words);
        }
        assert_eq!(counted("xs99_1", 2), "2 × xs99_1");
    }
}
