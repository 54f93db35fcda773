//! Rule strings: their spellings, their canonical form and what is refused.

use sparselife::Rule;

#[test]
fn every_spelling_gives_the_canonical_one() {
    let life = [
        "B3/S23",
        "b3/s23",
        "S23/B3",
        "B3S23",
        "s23b3",
        "23/3",
        "B33/S322",
        "Life",
        "LifeHistory",
        "LifeSuper",
        "B3/S23History",
        "B3 / S23",
        "B3 S23",
        "23/3/2",
        "B3/S23/C2",
        "g2b3s23",
        "Conway's Game of Life",
        "B3/S23:T0,0",
        "B3aceijknqry/S23",
    ];
    let others = [
        ("/2", "B2/S"),
        ("B2", "B2/S"),
        ("B/S", "B/S"),
        ("b13/s02v", "B13/S02V"),
        ("b2/s34h", "B2/S34H"),
        ("B2cekin/S12", "B2-a/S12"),
        ("B2-a_S12", "B2-a/S12"),
        ("B2-aceikn3/S1-c", "B3/S1e"),
        ("B2-ace/S2-ac", "B2ikn/S2-ac"),
        ("HighLife", "B36/S23"),
        ("Seeds", "B2/S"),
        ("HighLifeSuper:T 100, 30", "B36/S23:T100,30"),
        ("w22", "W22"),
        ("Day & Night", "B3678/S34678"),
        ("B3/S23:t30", "B3/S23:T30,30"),
        ("B3/S23:T10+13,6", "B3/S23:T10+3,6"),
        ("B3/S23:T10,6-2", "B3/S23:T10,6-2"),
        ("B3/S23:K7,6", "B3/S23:K7,6*"),
        ("B3/S23:K8*+3,6", "B3/S23:K8*+1,6"),
        ("B3/S23:K7*+1,6", "B3/S23:K7*,6"),
        ("B3/S23:s6", "B3/S23:S6"),
    ];
    for (written, canonical) in life.map(|text| (text, "B3/S23")).into_iter().chain(others) {
        assert_eq!(written.parse::<Rule>().unwrap().to_string(), canonical);
    }
}

#[test]
fn a_map_rule_loses_its_padding() {
    let map = format!("MAP{}g", "ARYX/".repeat(17));
    assert_eq!(format!("{map}==").parse::<Rule>().unwrap().to_string(), map);
}

#[test]
fn refusals_quote_the_rule_and_tell_unsupported_from_wrong() {
    let wrong = [
        "B9/S23",
        "B5/SV",
        "B7/SH",
        "B1a/S",
        "B2i2-a/S",
        "B3/S2-a32",
        "B3/S23 4",
        "B2a/S1H",
        "Marmalade",
        "",
        "MAPARYX",
        "W23",
        "W256",
        "B3/S23:X5",
        "B3/S23:T",
        "B3/S23:T0+1,5",
        "B3/S23:T5+1,5+1",
        "B3/S23:K0,5",
        "B3/S23:K5*,5*",
        "B3/S23:S5,6",
        "B3/S23:P5+1,5",
    ];
    let unsupported = ["Codd", "3D4,5/5"];
    for text in wrong.into_iter().chain(unsupported) {
        let error = text.parse::<Rule>().expect_err(text);
        assert!(error.to_string().contains(&format!("'{text}'")), "{error}");
        assert_eq!(
            error.is_unsupported(),
            unsupported.contains(&text),
            "{error}"
        );
        assert_eq!(
            error.to_string().contains("unsupported"),
            error.is_unsupported()
        );
    }
}

#[test]
fn a_short_map_rule_is_the_rule_that_its_bits_list() {
    use base64::{Engine, engine::general_purpose::STANDARD};
    use sparselife::{Engine::Set, Pattern};

    // The centre is the middle bit of an index, and the rule is B2/S34 on the rest.
    for (bits, counted) in [(5, "B2/S34V"), (7, "B2/S34H")] {
        let is_live = |index: u32| match index >> (bits / 2) & 1 {
            0 => index.count_ones() == 2,
            _ => matches!(index.count_ones() - 1, 3 | 4),
        };
        let byte =
            |at: u32| (0..8).fold(0, |byte, bit| byte << 1 | u8::from(is_live(at * 8 + bit)));
        let table: Vec<_> = (0..1 << (bits - 3)).map(byte).collect();
        let [short, counted] = [&format!("MAP{}", STANDARD.encode(table)), counted].map(|rule| {
            let gun = Pattern::builtin("gosper-gun")
                .unwrap()
                .with_rule(rule.parse().unwrap());
            crate::cells(&crate::advanced(&gun, Set, 3))
        });
        assert!(!short.is_empty());
        assert_eq!(short, counted);
    }
}
