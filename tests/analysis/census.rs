//! Soup searches. `soups.json` holds the censuses of 200 soups, on which apgsearch agrees.

use std::{cmp::Reverse, collections::BTreeMap, fs, time::Duration};

use sparselife::{
    CancelToken,
    analysis::{Census, CensusError, Search, Shard, analyze_within, soup},
    census::Checkpoint,
};

use crate::{common, counts, fate, under, untimed};

type Counts = BTreeMap<String, u64>;

fn recorded() -> BTreeMap<String, Counts> {
    serde_json::from_str(include_str!("soups.json")).unwrap()
}

pub fn totals(census: &Census) -> Counts {
    census
        .objects()
        .into_iter()
        .map(|object| (object.apgcode, object.count))
        .collect()
}

pub fn sum(soups: impl IntoIterator<Item = Counts>) -> Counts {
    let mut sum = Counts::new();
    for (code, count) in soups.into_iter().flatten() {
        *sum.entry(code).or_default() += count;
    }
    sum
}

pub fn slice(search: &Search, index: u32, count: u32) -> Census {
    search
        .clone()
        .shard(Shard::new(index, count).unwrap())
        .run()
        .unwrap()
}

#[test]
fn a_checkpoint_is_held_by_one_search_which_outlives_a_failed_write() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("census.json");
    let checkpoint = Checkpoint::lock(&path, Duration::ZERO).unwrap();
    assert!(Checkpoint::lock(&path, Duration::ZERO).is_err());
    // A folder in the file's place fails the first write.
    fs::create_dir(&path).unwrap();
    let mut failures = 0;
    let outcome = checkpoint.observe(&Search::new("demo", 10), Duration::MAX, |_, failure| {
        if failure.is_some() {
            failures += 1;
            fs::remove_dir(&path).unwrap();
        }
    });
    let (census, written) = outcome.unwrap();
    assert!(failures == 1 && written.is_ok());
    assert_eq!(Census::load(&path).unwrap(), census);

    let longer = Search::new("demo", 20);
    let (resumed, mut first) = (checkpoint.resume(longer.clone()).unwrap(), None);
    let outcome = checkpoint.observe(&resumed, Duration::MAX, |census, _| {
        first.get_or_insert(census.soups());
    });
    assert_eq!(
        (first, outcome.unwrap().0),
        (Some(10), longer.run().unwrap())
    );
}

#[test]
fn a_soup_is_the_sha_256_of_its_seed() {
    // The digest of "abc" starts ba78.
    let top_row = soup("abc")
        .cells()
        .unwrap()
        .into_iter()
        .filter(|cell| cell.y == 0);
    assert!(
        top_row
            .map(|cell| cell.x)
            .eq([0, 2, 3, 4, 6, 9, 10, 11, 12])
    );
    assert_eq!(
        fate(&soup("abc")).census,
        counts([
            ("xs4_33", 3),
            ("xs5_253", 1),
            ("xs6_356", 1),
            ("xq4_153", 1)
        ])
    );
}

#[test]
fn each_recorded_soup_leaves_its_recorded_objects() {
    let search = Search::new("demo", 200).threads(1);
    for (seed, expected) in recorded() {
        let number: u32 = seed["demo".len()..].parse().unwrap();
        assert_eq!(totals(&slice(&search, number + 1, 200)), expected, "{seed}");
        assert_eq!(fate(&soup(&seed)).census, Some(expected), "{seed}");
    }
}

#[test]
fn examples_are_the_first_soups_to_leave_an_object() {
    let (census, recorded) = (Search::new("demo", 200).run().unwrap(), recorded());
    assert_eq!(totals(&census), sum(recorded.values().cloned()));
    for object in census.objects() {
        let seeds = (0..200).map(|number| format!("demo{number}"));
        let first = seeds
            .filter(|seed| recorded[seed].contains_key(&object.apgcode))
            .take(3);
        assert_eq!(object.examples, first.collect::<Vec<_>>());
    }
}

#[test]
fn the_fast_path_agrees_with_the_general_one_under_many_rules() {
    for rule in [
        "B3/S23",
        "B38/S238",
        "B36/S125",
        "B3/S2-i34q",
        "B2/S34H",
        "B01245/S0125",
        "B2-ak3ai/S12a",
        "B3678/S34678",
    ] {
        let census = Search::new("r", 60)
            .rule(rule.parse().unwrap())
            .run()
            .unwrap();
        let budget = untimed().max_generations(100_000).max_population(30_000);
        let fate =
            |number| analyze_within(&under(rule, soup(&format!("r{number}"))), &budget).unwrap();
        let mut fates: Vec<_> = (0..60)
            .map(fate)
            .filter(|fate| fate.lifespan.is_some())
            .collect();
        fates.sort_by_key(|fate| Reverse(fate.lifespan));
        let longest = census
            .longest_lived()
            .into_iter()
            .map(|soup| Some(soup.lifespan));
        assert!(
            longest.eq(fates.iter().take(10).map(|fate| fate.lifespan)),
            "{rule}"
        );
        assert_eq!(
            totals(&census),
            sum(fates.into_iter().flat_map(|fate| fate.census)),
            "{rule}"
        );
    }
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let run = |threads| Search::new("threads", 500).threads(threads).run().unwrap();
    assert_eq!(run(1), run(5));
}

#[test]
fn slices_add_up_to_the_whole_in_any_order() {
    let search = Search::new("slices", 101);
    let mut census = slice(&search, 3, 3);
    census.merge(&slice(&search, 1, 3)).unwrap();
    assert_eq!(census.missing(), [Shard::new(2, 3).unwrap()]);
    census.merge(&slice(&search, 2, 3)).unwrap();
    assert_eq!(census, search.run().unwrap());
}

#[test]
fn overlaps_and_mixed_searches_are_refused() {
    let search = Search::new("a", 4);
    let mut first = slice(&search, 1, 2);
    for twice in [slice(&search, 1, 2), search.run().unwrap()] {
        assert!(matches!(
            first.merge(&twice),
            Err(CensusError::Overlap { .. })
        ));
    }
    for (other, differs) in [
        (slice(&Search::new("b", 4), 2, 2), "seed"),
        (slice(&Search::new("a", 6), 2, 2), "number of soups"),
        (
            slice(&search.clone().rule("B38/S23".parse().unwrap()), 2, 2),
            "rule",
        ),
        (
            slice(&search.clone().max_generations(50), 2, 2),
            "generation limit",
        ),
        (slice(&search, 2, 4), "number of slices"),
    ] {
        let error = first.merge(&other).unwrap_err();
        assert!(
            matches!(error, CensusError::Mismatch { setting, .. } if setting == differs),
            "{error}"
        );
    }
    assert_eq!(first, slice(&search, 1, 2));
}

#[test]
fn a_cancelled_search_holds_exactly_its_first_soups() {
    let token = CancelToken::new();
    let endless = Search::new("stop", u64::MAX).threads(3).cancel_on(&token);
    let watch = |census: &Census| {
        if census.soups() >= 100 {
            token.cancel();
        }
    };
    let stopped = endless.observe(Duration::ZERO, watch).unwrap();
    let longer = Search::new("stop", stopped.soups() + 50);
    assert_eq!(longer.clone().resuming(stopped).run(), longer.run());
}

#[test]
fn soups_that_do_not_settle_are_listed_apart() {
    // This soup leaves a switch engine.
    let growing = slice(&Search::new("demo", 20_000), 17_824, 20_000);
    assert_eq!(growing.growing().seeds, ["demo17823"]);
    let seeds = Search::new("s", 3)
        .rule("B2/S".parse().unwrap())
        .max_population(2000);
    assert_eq!(seeds.run().unwrap().exploded().seeds, ["s0", "s1", "s2"]);
    assert_eq!(
        Search::new("s", 3)
            .max_generations(4)
            .run()
            .unwrap()
            .undecided()
            .count,
        3
    );
}

#[test]
fn a_census_of_version_1_opens_and_resumes() {
    let text = fs::read_to_string(common::fixture("samples/census-v1.json")).unwrap();
    let stored: Census = serde_json::from_str(&text).unwrap();
    assert_eq!(stored.soups(), 20);
    let resumed = Search::new("demo", 200).resuming(stored).run().unwrap();
    assert_eq!(totals(&resumed), sum(recorded().into_values()));
}

#[test]
#[ignore = "runs 100,000 soups"]
fn the_commonest_objects_have_catagolues_shares() {
    let objects = Search::new("shares", 100_000).run().unwrap().objects();
    for (code, percent) in [
        ("xs4_33", 30.9),
        ("xp2_7", 28.7),
        ("xs6_696", 16.4),
        ("xq4_153", 8.8),
        ("xs7_2596", 4.8),
        ("xs5_253", 4.5),
        ("xs6_356", 3.1),
        ("xs4_252", 0.97),
        ("xs8_6996", 0.94),
        ("xs7_25ac", 0.31),
    ] {
        let object = objects[..10]
            .iter()
            .find(|object| object.apgcode == code)
            .unwrap();
        assert!((100.0 * object.share - percent).abs() < 0.5, "{object:?}");
    }
}
