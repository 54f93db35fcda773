//! Apgcodes both ways. The codes are Catagolue's.

use sparselife::{
    Pattern,
    analysis::{Budget, analyze, apgcode_within, common_name, from_apgcode},
};

use crate::{builtin, fate, rle};

#[test]
fn well_known_objects_get_catagolues_codes_and_their_names() {
    for (pattern, code, name) in [
        ("block", "xs4_33", "block"),
        ("loaf", "xs7_2596", "loaf"),
        ("eater", "xs7_178c", "eater 1"),
        ("beacon", "xp2_318c", "beacon"),
        ("pentadecathlon", "xp15_4r4z4r4", "pentadecathlon"),
        ("glider", "xq4_153", "glider"),
        ("lwss", "xq4_6frc", "lightweight spaceship"),
    ] {
        assert_eq!(fate(&builtin(pattern)).apgcode.unwrap(), code);
        assert_eq!(common_name(code), Some(name));
    }
}

#[test]
fn every_length_of_gap_is_spelt_and_read_back() {
    let gaps = [
        (2, "w"),
        (3, "x"),
        (4, "y0"),
        (12, "y8"),
        (39, "yz"),
        (40, "yz0"),
        (43, "yzy0"),
        (78, "yzyz"),
    ];
    for (gap, spelling) in gaps {
        let blocks = rle(&format!("2o{gap}b2o$2o{gap}b2o!"));
        let code = format!("xs8_33{spelling}33");
        assert_eq!(from_apgcode(&code).unwrap(), blocks);
        let found = fate(&blocks).apgcode.unwrap();
        // For some gaps the pair is shorter to spell on end.
        assert!(found == code || found.len() < code.len(), "{found}");
        assert_eq!(fate(&from_apgcode(&found).unwrap()).apgcode, Some(found));
    }
}

#[test]
fn an_oversized_object_is_named_by_its_class_alone() {
    let far_apart = |name| builtin(name).union(&builtin(name).shifted(300, 300));
    assert_eq!(fate(&far_apart("block")).apgcode.unwrap(), "ov_s8");
    assert_eq!(fate(&far_apart("toad")).apgcode.unwrap(), "ov_p2");
    assert_eq!(fate(&far_apart("lwss")).apgcode.unwrap(), "ov_q4");
}

#[test]
fn the_empty_pattern_has_a_code() {
    assert_eq!(fate(&Pattern::new()).apgcode.unwrap(), "xs0_0");
    assert!(from_apgcode("xs0_0").unwrap().is_empty());
}

#[test]
fn a_bad_code_is_refused_with_its_cause() {
    for (code, cause, has_prefix) in [
        ("xs5_33", "spells 4 cells, not 5", true),
        ("xp2_7y", "cut off", true),
        ("xq4_15!", "'!'", true),
        ("xq4_6FRC", "lower-case", true),
        ("xp2_", "no cells", true),
        ("ov_p177", "oversized", true),
        (
            "yl144_1_16_afb5f3db909e60548f086e22ee3353ac",
            "growth",
            true,
        ),
        ("xs_33", "must start", false),
        ("xé_3", "must start", false),
        ("", "must start", false),
    ] {
        let error = from_apgcode(code).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.has_apgcode_prefix(), has_prefix, "{code}");
    }
}

#[test]
fn the_code_alone_is_the_code_of_the_fate() {
    let codes = [
        "xs4_33",
        "xs7_178c",
        "xp2_7",
        "xp15_4r4z4r4",
        "xq4_153",
        "xq4_6frc",
        "xp30_w33z8kqrqk8zzzx33",
    ];
    for code in codes {
        let turned = from_apgcode(code).unwrap().rotated_clockwise();
        assert_eq!(
            apgcode_within(&turned, &Budget::new()).unwrap().as_deref(),
            Some(code)
        );
    }
    let block = from_apgcode("xs4_33").unwrap();
    let apart = block.clone().union(&block.shifted(500, 0));
    for pattern in [
        apart,
        Pattern::new(),
        "bo$2bo$3o!"
            .parse::<Pattern>()
            .unwrap()
            .with_rule("B2/S34H".parse().unwrap()),
    ] {
        assert_eq!(
            apgcode_within(&pattern, &Budget::new()).unwrap(),
            analyze(&pattern).unwrap().apgcode
        );
    }
}
