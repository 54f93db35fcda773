//! What people call the commonest objects.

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

/// `1 loaf`, `2 loaves`, `3 boats with tail`; or `2 × xs15_3lkm96z01`, for want of a name.
pub(super) fn counted(apgcode: &str, count: u64) -> String {
    let name = match (common_name(apgcode), count) {
        (Some(name), 1) => return format!("1 {name}"),
        (None, 1) => return format!("1 {apgcode}"),
        (None, _) => return format!("{count} × {apgcode}"),
        (Some(name), _) => name,
    };
    let qualifiers = [" with ", " on ", " at ", " and ", " 1"];
    let end = qualifiers.iter().filter_map(|word| name.find(word)).min();
    let (noun, rest) = name.split_at(end.unwrap_or(name.len()));
    let endings = [("loaf", "loaves"), ("ry", "ries"), ("s", "s"), ("", "s")];
    let plural = endings
        .iter()
        .find_map(|(one, many)| Some(noun.strip_suffix(one)?.to_owned() + many));
    format!("{count} {}{rest}", plural.unwrap_or_default())
}
