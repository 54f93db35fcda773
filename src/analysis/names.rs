//! What people call the commonest objects.

use std::{cmp::Reverse, collections::BTreeMap};

/// Roughly in the order of how often soups leave them.
const NAMES: &[(&str, &str)] = &[
    ("xs4_33", "block"),
    ("xp2_7", "blinker"),
    ("xs6_696", "beehive"),
    ("xq4_153", "glider"),
    ("xs7_2596", "loaf"),
    ("xs5_253", "boat"),
    ("xs6_356", "ship"),
    ("xs4_252", "tub"),
    ("xs8_6996", "pond"),
    ("xs7_25ac", "long boat"),
    ("xp2_7e", "toad"),
    ("xs12_g8o653z11", "ship-tie"),
    ("xp2_318c", "beacon"),
    ("xs6_25a4", "barge"),
    ("xs14_g88m952z121", "half-bakery"),
    ("xs8_69ic", "mango"),
    ("xs7_178c", "eater 1"),
    ("xq4_6frc", "lightweight spaceship"),
    ("xs8_25ak8", "long barge"),
    ("xs6_39c", "aircraft carrier"),
    ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "pulsar"),
    ("xs14_69bqic", "paperclip"),
    ("xq4_27dee6", "middleweight spaceship"),
    ("xs8_35ac", "long ship"),
    ("xs9_31ego", "integral sign"),
    ("xs8_3pm", "shillelagh"),
    ("xs10_g8o652z01", "boat-tie"),
    ("xs6_bd", "snake"),
    ("xs14_g88b96z123", "big S"),
    ("xs16_g88m996z1221", "bi-pond"),
    ("xs9_178ko", "trans-boat with tail"),
    ("xs11_g8o652z11", "boat-ship-tie"),
    ("xs9_4aar", "hat"),
    ("xq4_27deee6", "heavyweight spaceship"),
    ("xs10_35ako", "very long ship"),
    ("xs9_25ako", "very long boat"),
    ("xs8_178k8", "tub with tail"),
    ("xs12_raar", "table on table"),
    ("xs18_rhe0ehr", "dead spark coil"),
    ("xs8_312ko", "canoe"),
    ("xs16_j1u0696z11", "beehive on dock"),
    ("xs14_6970796", "cis-mirrored bun"),
    ("xs16_69egmiczx1", "scorpion"),
    ("xs15_354cgc453", "moose antlers"),
    ("xs14_69bo8a6", "fourteener"),
    ("xs10_32qr", "block on table"),
    ("xs14_j1u066z11", "block on dock"),
    ("xs17_2ege1ege2", "twin hat"),
    ("xs11_g0s453z11", "elevener"),
    ("xs10_178kk8", "beehive with tail"),
    ("xs10_69ar", "loop"),
    ("xp15_4r4z4r4", "pentadecathlon"),
    ("xp2_2a54", "clock"),
    ("xs7_3lo", "long snake"),
    ("xs9_178kc", "cis-boat with tail"),
    ("xs8_32qk", "hook with tail"),
    ("xs14_39e0e93", "cis-mirrored bookend"),
    ("xp2_rhewehr", "spark coil"),
    ("xs10_g0s252z11", "integral with tub"),
    ("xs13_g88m96z121", "beehive at loaf"),
    ("xs12_3hu066", "cis-block on long hook"),
    ("xs12_330fho", "trans-block on long hook"),
    ("xs12_330f96", "block on cap"),
    ("xs20_3lkkl3z32w23", "mirrored dock"),
    ("xs14_6is079c", "cis-rotated hook"),
    ("xs9_g0g853z11", "long canoe"),
    ("xs11_178kic", "cis-loaf with tail"),
    ("xs11_ggm952z1", "trans-loaf with tail"),
    ("xs12_178br", "block and two tails"),
    ("xs9_25a84c", "tub with long tail"),
    ("xs9_312453", "long shillelagh"),
    ("xp30_w33z8kqrqk8zzzw33", "queen bee shuttle"),
    ("xp8_gk2gb3z11", "figure eight"),
    ("xp4_37bkic", "mold"),
];

/// The usual name of the object with this apgcode, if it is one of the commonest in Conway's Life.
///
/// ```
/// assert_eq!(sparselife::analysis::common_name("xs6_696"), Some("beehive"));
/// ```
pub fn common_name(apgcode: &str) -> Option<&'static str> {
    let known = NAMES.iter().find(|&&(code, _)| code == apgcode);
    known.map(|&(_, name)| name)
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
    let words = objects.into_iter().map(|(code, &count)| counted(code, count));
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
        ("ry", "ries"),
        ("xy", "xies"),
        ("ly", "lies"),
        ("ch", "ches"),
        ("x", "xes"),
    ];
    let irregular = (endings.iter()).find_map(|(one, many)| Some((noun.strip_suffix(one)?, *many)));
    let is_regular = !["s", "sh", "ing", "ed"].iter().any(|it| noun.ends_with(it));
    let (stem, ending) = irregular.or(is_regular.then_some((noun, "s")))?;
    Some(format!("{stem}{ending}{rest}"))
}
