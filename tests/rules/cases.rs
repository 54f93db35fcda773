//! Every family, neighbourhood and symmetry, against answers from Golly.

use std::fs;

use serde_json::Value;
use sparselife::{Pattern, Universe, format::RuleFinder};

use crate::{common, pattern};

fn at_origin(pattern: Pattern) -> Pattern {
    let bounds = pattern.bounds().unwrap();
    pattern.shifted(-bounds.x, -bounds.y)
}

#[test]
fn each_rule_gives_gollys_cells() {
    let cases = fs::read(common::fixture("cases/states.json")).unwrap();
    let mut compared = 0;
    for case in serde_json::from_slice::<Vec<Value>>(&cases).unwrap() {
        let (Some(rle), Some(after)) = (
            case["files"]["pattern.rle"].as_str(),
            case["after"].as_str(),
        ) else {
            continue;
        };
        let mut finder = RuleFinder::new().installed_golly(false).keep_states(true);
        for text in case["files"].as_object().unwrap().values() {
            finder = finder
                .embedded(text.as_str().unwrap().as_bytes(), 1)
                .unwrap();
        }
        let (header, body) = rle.split_once('\n').unwrap();
        let rule = finder
            .find(header.split_once("rule = ").unwrap().1)
            .unwrap();
        let start = pattern(rule.clone(), body);
        // Golly centres a pattern on a bounded grid.
        let bounds = start.bounds().unwrap();
        let half = |side| -i64::try_from(side).unwrap() / 2;
        let start = start.shifted(half(bounds.width), half(bounds.height));
        let mut universe = Universe::new(&start).unwrap();
        universe
            .advance(case["generations"].as_u64().unwrap())
            .unwrap();
        let [ours, gollys] = [universe.snapshot(), pattern(rule, after)].map(at_origin);
        assert_eq!(ours.cell_states(), gollys.cell_states(), "{}", case["name"]);
        compared += 1;
    }
    assert_eq!(compared, 55);
}
