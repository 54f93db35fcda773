//! Soups that never settle: machines, the ash beside them, and replicators.

use std::{collections::BTreeMap, fs};

use sparselife::{
    analysis::{MachineKind, objects, soup},
    census::{Census, Search},
};

use crate::{
    census::{slice, totals},
    common,
};

/// The census of one soup of a root.
fn only(root: &str, number: u32, rule: &str) -> Census {
    let search = Search::new(root, u64::from(number) + 1).rule(rule.parse().unwrap());
    slice(&search, number + 1, number + 1)
}

#[test]
fn a_switch_engine_is_counted_with_the_ash_beside_it() {
    let census = only("k_test", 95_146, "B3/S23");
    let [found] = &census.machines()[..] else {
        panic!("{census:?}")
    };
    // The block-laying switch engine, as LifeWiki gives it.
    let machine = &found.machine;
    assert_eq!(
        (machine.kind, machine.period, machine.dx, machine.dy),
        (MachineKind::Puffer, 288, 24, 24)
    );
    assert_eq!(machine.leaves, [("xs4_33".into(), 8)].into());
    assert_eq!(
        (found.count, &found.examples[..]),
        (1, &["k_test95146".to_owned()][..])
    );

    // But for its blocks and its sparks, all that is there much later is ash.
    let later = objects(&soup("k_test95146").advanced(20_000).unwrap()).unwrap();
    let engine = later.active[0].bounds;
    let mut listed = BTreeMap::new();
    for object in later.objects {
        if object.bounds.x.abs_diff(engine.x) > 100 || object.bounds.y.abs_diff(engine.y) > 100 {
            *listed.entry(object.apgcode).or_insert(0) += 1;
        }
    }
    let mut counted = totals(&census);
    assert!(counted.remove("xs4_33") < listed.remove("xs4_33"));
    assert!(!counted.is_empty());
    assert_eq!(counted, listed);
}

#[test]
fn a_census_of_version_3_opens_resumes_and_merges() {
    let text = fs::read_to_string(common::fixture("samples/census-v3.json")).unwrap();
    let mut stored: Census = serde_json::from_str(&text).unwrap();
    assert_eq!(stored.machines()[0].examples, ["demo17823"]);
    let shard = "1824/2000".parse().unwrap();
    let longer = Search::new("demo", 30_000).shard(shard);
    assert_eq!(longer.clone().resuming(stored.clone()).run(), longer.run());
    stored
        .merge(&slice(&Search::new("demo", 20_000), 1, 2000))
        .unwrap();
    assert_eq!((stored.soups(), stored.machines()[0].count), (20, 1));

    let mut edited: serde_json::Value = serde_json::from_str(&text).unwrap();
    edited["machines"][0]["count"] = 2.into();
    assert!(serde_json::from_value::<Census>(edited).is_err());
}

#[test]
fn a_soup_with_a_replicator_is_listed_and_not_counted() {
    for number in [174, 1225] {
        let census = only("demo", number, "HighLife");
        assert_eq!(census.undecided().count + census.exploded().count, 1);
        assert_eq!(census.objects(), []);
    }
}
