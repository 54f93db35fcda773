//! Agreement with collections that stay outside the repository.

use std::fs;

use serde_json::{Map, Value};

use crate::{common, fate};

#[test]
#[ignore = "reads LifeWiki's patterns from $SPARSELIFE_SHARED"]
fn every_reference_pattern_has_its_recorded_fate() {
    let text = fs::read_to_string(common::shared("objects/expected.json")).unwrap();
    let entries: Vec<Map<String, Value>> = serde_json::from_str(&text).unwrap();
    assert_eq!(entries.len(), 65);
    for mut expected in entries {
        let name = expected.remove("name").unwrap();
        let pattern = expected
            .remove("rle")
            .unwrap()
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        let found = serde_json::to_value(fate(&pattern)).unwrap();
        for (field, value) in &expected {
            assert_eq!(&found[field], value, "{field} of {name}");
        }
        assert_eq!(
            found.get("growth_per_period"),
            expected.get("growth_per_period")
        );
    }
}
