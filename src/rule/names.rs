//! Rules that people know by name.

use super::notation::Fault;

/// Names in lower case, letters and digits only.
const TWO_STATE: &[(&str, &str)] = &[
    ("2x2", "B36/S125"),
    ("34life", "B34/S34"),
    ("amoeba", "B357/S1358"),
    ("anneal", "B4678/S35678"),
    ("antilife", "B0123478/S01234678"),
    ("assimilation", "B345/S4567"),
    ("coagulations", "B378/S235678"),
    ("conway", "B3/S23"),
    ("conwaylife", "B3/S23"),
    ("conwayslife", "B3/S23"),
    ("coral", "B3/S45678"),
    ("dayandnight", "B3678/S34678"),
    ("daynight", "B3678/S34678"),
    ("diamoeba", "B35678/S5678"),
    ("dotlife", "B3/S023"),
    ("drylife", "B37/S23"),
    ("eightlife", "B3/S238"),
    ("flock", "B3/S12"),
    ("gnarl", "B1/S1"),
    ("highlife", "B36/S23"),
    ("honeylife", "B38/S238"),
    ("justfriends", "B2-a/S12"),
    ("life", "B3/S23"),
    ("lifehistory", "B3/S23"),
    ("lifesuper", "B3/S23"),
    ("lifewithoutdeath", "B3/S012345678"),
    ("livefreeordie", "B2/S0"),
    ("longlife", "B345/S5"),
    ("maze", "B3/S12345"),
    ("mazectric", "B3/S1234"),
    ("morley", "B368/S245"),
    ("move", "B368/S245"),
    ("pedestrianlife", "B38/S23"),
    ("pseudolife", "B357/S238"),
    ("replicator", "B1357/S1357"),
    ("seeds", "B2/S"),
    ("serviettes", "B234/S"),
    ("stains", "B3678/S235678"),
    ("tlife", "B3/S2-i34q"),
    ("walledcities", "B45678/S2345"),
];

const MULTI_STATE: &[&str] = &[
    "briansbrain",
    "codd",
    "devore",
    "evoloop",
    "hutton32",
    "immigration",
    "jvn29",
    "langtonsant",
    "langtonsloops",
    "nobili32",
    "quadlife",
    "starwars",
    "wireworld",
];

/// The rule string that a name stands for; any other text comes back as it is.
pub(super) fn spelling(text: &str) -> Result<&str, Fault> {
    let is_spacing = |c: &char| " '’&-_".contains(*c);
    let name = text
        .chars()
        .filter(|c| !is_spacing(c))
        .collect::<String>()
        .to_ascii_lowercase();
    if MULTI_STATE.contains(&name.as_str()) {
        return Err(Fault::Unsupported("a multi-state rule"));
    }
    let known = TWO_STATE.iter().find(|&&(known, _)| known == name);
    Ok(known.map_or(text, |&(_, spelling)| spelling))
}
