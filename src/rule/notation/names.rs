//! Rules that people know by name.

/// Names in lower case, letters and digits only.
const TWO_STATE: &[(&str, &str)] = &[
    ("2x2", "B36/S125"),
    ("34life", "B34/S34"),
    ("amoeba", "B357/S1358"),
    ("anneal", "B4678/S35678"),
    ("antilife", "B0123478/S01234678"),
    ("assimilation", "B345/S4567"),
    ("bacteria", "B34/S456"),
    ("coagulations", "B378/S235678"),
    ("conway", "B3/S23"),
    ("conwaylife", "B3/S23"),
    ("conwaysgameoflife", "B3/S23"),
    ("conwayslife", "B3/S23"),
    ("coral", "B3/S45678"),
    ("corrosionofconformity", "B3/S124"),
    ("dayandnight", "B3678/S34678"),
    ("daynight", "B3678/S34678"),
    ("diamoeba", "B35678/S5678"),
    ("dotlife", "B3/S023"),
    ("drighlife", "B367/S23"),
    ("drylife", "B37/S23"),
    ("eightlife", "B3/S238"),
    ("flock", "B3/S12"),
    ("fredkin", "B1357/S02468"),
    ("gameoflife", "B3/S23"),
    ("gems", "B3457/S4568"),
    ("geology", "B3578/S24678"),
    ("gnarl", "B1/S1"),
    ("groundedlife", "B35/S23"),
    ("highflock", "B36/S12"),
    ("highlife", "B36/S23"),
    ("holstein", "B35678/S4678"),
    ("honeylife", "B38/S238"),
    ("htrees", "B1/S012345678"),
    ("iceballs", "B25678/S5678"),
    ("justfriends", "B2-a/S12"),
    ("leaplife", "B2n3/S23-q"),
    ("life", "B3/S23"),
    ("lifewithoutdeath", "B3/S012345678"),
    ("livefreeordie", "B2/S0"),
    ("longlife", "B345/S5"),
    ("lowdeath", "B368/S238"),
    ("lowlife", "B3/S13"),
    ("maze", "B3/S12345"),
    ("mazectric", "B3/S1234"),
    ("mazectricwithmice", "B37/S1234"),
    ("mazewithmice", "B37/S12345"),
    ("morley", "B368/S245"),
    ("move", "B368/S245"),
    ("pedestrianlife", "B38/S23"),
    ("persianrug", "B234/S"),
    ("plowworld", "B378/S012345678"),
    ("pseudolife", "B357/S238"),
    ("replicator", "B1357/S1357"),
    ("salad", "B2i34c/S2-i3"),
    ("seeds", "B2/S"),
    ("serviettes", "B234/S"),
    ("snowlife", "B3/S1237"),
    ("stains", "B3678/S235678"),
    ("tlife", "B3/S2-i34q"),
    ("vote", "B5678/S45678"),
    ("walledcities", "B45678/S2345"),
];

const GENERATIONS: &[(&str, &str)] = &[
    ("banners", "2367/3457/5"),
    ("bloomerang", "234/34678/24"),
    ("briansbrain", "/2/3"),
    ("caterpillars", "124567/378/4"),
    ("cooties", "23/2/8"),
    ("fireworks", "2/13/21"),
    ("frogs", "12/34/3"),
    ("lava", "12345/45678/8"),
    ("lines", "012345/458/3"),
    ("starwars", "345/2/4"),
    ("sticks", "3456/2/6"),
    ("transers", "345/26/5"),
    ("xtasy", "1456/2356/16"),
];

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

const LONG_RANGE: &[(&str, &str)] = &[
    ("bosco", BOSCO),
    ("boscosrule", BOSCO),
    ("bugs", BOSCO),
    ("bugsmovie", "R10,C0,M1,S123..212,B123..170,NM"),
    ("globe", "R8,C0,M0,S163..223,B74..252,NM"),
    ("majority", "R4,C0,M1,S41..81,B41..81,NM"),
    ("majorly", "R7,C0,M1,S113..225,B113..225,NM"),
    ("modernart", "R10,C255,M1,S2..3,B3..3,NM"),
    ("waffle", "R7,C0,M1,S100..200,B75..170,NM"),
];

/// Well-known rules that only their rule files define.
const IN_FILES: &[&str] = &[
    "codd",
    "devore",
    "evoloop",
    "immigration",
    "langtonsant",
    "langtonsloops",
    "quadlife",
];

/// A name as the lists here have it. Only signs within it are dropped: `Conway--` is not `Conway`.
pub(crate) fn key(name: &str) -> String {
    let is_sign = |c: char| " '’&-_".contains(c);
    let has_end_sign = name.starts_with(is_sign) || name.ends_with(is_sign);
    let kept = name.chars().filter(|&c| has_end_sign || !is_sign(c));
    kept.map(|c| c.to_ascii_lowercase()).collect()
}

/// The rule string that a name stands for.
pub(crate) fn spelling(name: &str) -> Option<&'static str> {
    let key = key(name);
    let mut known = [TWO_STATE, GENERATIONS, LONG_RANGE].into_iter().flatten();
    known.find_map(|&(known, spelling)| (known == key).then_some(spelling))
}

pub(crate) fn needs_file(name: &str) -> bool {
    IN_FILES.contains(&&*key(name))
}
