//! Symmetric soups, other sizes and densities, and bounded grids.
//! `symmetric-soups.json` holds lifelib's soups, each in some orientation.

use std::{collections::BTreeMap, fs};

use sparselife::{
    Cell, Pattern, Rule,
    analysis::analyze_within,
    census::{Census, CensusError, Search, SoupKind, Symmetry, soup},
    format::ReadOptions,
    resolve,
};

use crate::{
    census::{slice, sum, totals},
    common, rle, untimed,
};

fn kind(text: &str) -> SoupKind {
    text.parse().unwrap()
}

fn opened(source: &str, rule: &str) -> Pattern {
    let options = ReadOptions::new().rule(rule.parse::<Rule>().unwrap());
    resolve(source, &options).unwrap().pattern
}

fn sample(name: &str) -> Census {
    let text = fs::read_to_string(common::fixture("samples").join(name)).unwrap();
    serde_json::from_str(&text).unwrap()
}

/// The cells in each of the eight orientations, with their corner at the origin.
fn orientations(mut pattern: Pattern) -> Vec<Vec<Cell>> {
    let next = |turn| {
        pattern = match turn {
            4 => pattern.clone().reflected_left_right(),
            _ => pattern.clone().rotated_clockwise(),
        };
        let bounds = pattern.bounds().unwrap();
        pattern
            .clone()
            .shifted(-bounds.x, -bounds.y)
            .cells()
            .unwrap()
    };
    (0..8).map(next).collect()
}

/// The search must count what the general analysis finds in each soup, opened by its name.
#[track_caller]
fn assert_agrees_with_analyze(rule: &str, kind: SoupKind, soups: u64) -> Census {
    let search = Search::new("k", soups)
        .rule(rule.parse().unwrap())
        .kind(kind);
    let census = search.run().unwrap();
    let budget = untimed()
        .max_generations(100_000)
        .max_population(census.max_population());
    let fate = |number| analyze_within(&opened(&format!("soup:k{number}/{kind}"), rule), &budget);
    let fates: Vec<_> = (0..soups).map(|number| fate(number).unwrap()).collect();
    let longest = census.longest_lived().first().map(|soup| soup.lifespan);
    assert_eq!(
        longest,
        fates.iter().filter_map(|fate| fate.lifespan).max(),
        "{rule} {kind}"
    );
    assert_eq!(
        totals(&census),
        sum(fates.into_iter().flat_map(|fate| fate.census)),
        "{rule} {kind}"
    );
    census
}

#[test]
fn every_symmetry_gives_lifelibs_soup() {
    let recorded: BTreeMap<String, BTreeMap<String, String>> =
        serde_json::from_str(include_str!("symmetric-soups.json")).unwrap();
    assert_eq!(recorded.len(), Symmetry::ALL.len());
    for (symmetry, soups) in recorded {
        for (seed, body) in soups {
            let ours = opened(&format!("soup:{seed}/{symmetry}"), "B3/S23");
            assert!(
                orientations(ours).contains(&orientations(rle(&body))[0]),
                "{seed}/{symmetry}"
            );
        }
    }
}

#[test]
fn every_symmetry_has_the_census_of_its_soups() {
    for &symmetry in Symmetry::ALL {
        assert_agrees_with_analyze("B3/S23", SoupKind::new().with_symmetry(symmetry), 12);
    }
}

#[test]
fn symmetric_soups_run_under_rules_that_lack_their_symmetry() {
    for rule in ["B2/S34H", "B01245/S0125", "B2-ak3ai/S12a"] {
        for name in ["C2_2", "C4_1", "D2_+2", "D8_4"] {
            assert_agrees_with_analyze(rule, kind(name), 4);
        }
    }
}

#[test]
fn other_sizes_and_densities_have_the_census_of_their_soups() {
    for (text, soups) in [
        ("C1/5x3/0.6", 50),
        ("C4_4/9x30/0.3", 5),
        ("D2_x/40x7/0.4", 5),
        ("C1/300x4/0.5", 2),
        ("C1/1x1/0.01", 3),
    ] {
        assert_agrees_with_analyze("B3/S23", kind(text), soups);
    }
}

#[test]
fn a_soup_has_its_size_and_about_its_density() {
    let soup = kind("C1/200x100/30%").soup("a", &Rule::LIFE);
    let bounds = soup.bounds().unwrap();
    assert_eq!(
        (bounds.width, bounds.height),
        (200u32.into(), 100u32.into())
    );
    // Four standard deviations are 260 cells.
    assert!(soup.cells().unwrap().len().abs_diff(6000) < 260);
}

#[test]
fn a_seed_may_hold_slashes_but_a_mistyped_symmetry_is_refused() {
    assert_eq!(opened("soup:a/b", "B3/S23"), soup("a/b"));
    assert_eq!(opened("soup:a/D8_1/C1", "B3/S23"), soup("a/D8_1"));
    for (source, cause) in [
        ("soup:a/D8_2", "'D8_2' is not a soup's symmetry"),
        ("soup:a/C1/0x4", "'0x4' is not a soup's size"),
        ("soup:a/C1/4x4/30", "'30' is not a soup's density"),
    ] {
        let error = resolve(source, &ReadOptions::new())
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn soups_run_on_bounded_grids() {
    let torus = assert_agrees_with_analyze("B3/S23:T24,24", SoupKind::new(), 30);
    assert!(torus.count("xs4_33") > 0);
    assert_agrees_with_analyze("B3/S23:T40,40", kind("D4_+4"), 10);
    assert_agrees_with_analyze("B3/S23:T0,20", SoupKind::new(), 10);
    // Here nothing dies or is born unless it has the wall behind it.
    let walled = assert_agrees_with_analyze("B3/S012345678:P16,16", SoupKind::new(), 5);
    assert_eq!((walled.unnamed().count, walled.undecided().count), (5, 0));
    let error = Search::new("k", 1)
        .rule("B3/S23:T15,40".parse().unwrap())
        .run()
        .unwrap_err();
    assert!(
        error.to_string().contains("16x16 cells do not fit"),
        "{error}"
    );
}

#[test]
fn searches_of_different_kinds_do_not_merge() {
    let search = Search::new("a", 4);
    for (other, differs) in [
        ("C2_1", "symmetry"),
        ("C1/8", "soup size"),
        ("C1/16/0.4", "density"),
    ] {
        let other = slice(&search.clone().kind(kind(other)), 2, 2);
        let error = slice(&search, 1, 2).merge(&other).unwrap_err();
        assert!(
            matches!(error, CensusError::Mismatch { setting, .. } if setting == differs),
            "{error}"
        );
    }
}

#[test]
fn the_checksum_covers_the_kind() {
    for search in [Search::new("a", 2), Search::new("a", 2).kind(kind("C2_1"))] {
        let mut json = serde_json::to_value(search.run().unwrap()).unwrap();
        json["symmetry"] = "C4_1".into();
        assert!(serde_json::from_value::<Census>(json).is_err());
    }
}

#[test]
fn a_census_of_version_2_opens_and_resumes() {
    let stored = sample("census-v2.json");
    assert_eq!(
        (stored.kind(), stored.soups()),
        (kind("D2_+1/10x12/0.4"), 20)
    );
    let search = Search::new("demo", 30)
        .rule(stored.rule().clone())
        .kind(stored.kind());
    assert_eq!(search.clone().resuming(stored).run(), search.run());
}

#[test]
fn a_hexagonal_census_of_version_1_gets_todays_names() {
    let search = Search::new("hex", 40).rule("B2/S34H".parse().unwrap());
    let stored = sample("census-v1-hexagonal.json");
    assert_eq!(search.clone().resuming(stored).run(), search.run());
}

#[test]
fn ships_have_their_speeds() {
    let speed = |search: Search, code: &str| {
        let objects = search.run().unwrap().objects();
        objects
            .into_iter()
            .find(|object| object.apgcode == code)
            .unwrap()
            .speed
    };
    assert_eq!(
        speed(Search::new("demo", 5), "xq4_153").unwrap(),
        "c/4 diagonal"
    );
    assert_eq!(
        speed(Search::new("demo", 1000), "xq4_6frc").unwrap(),
        "c/2 orthogonal"
    );
    assert_eq!(speed(Search::new("demo", 5), "xp2_7"), None);
}

#[test]
fn a_strip_is_a_kind_after_a_seed_and_a_size_after_a_symmetry() {
    let size = |source| {
        let bounds = opened(source, "B3/S23")
            .bounds()
            .unwrap()
            .to_rect()
            .unwrap();
        (bounds.width, bounds.height)
    };
    assert_eq!(size("soup:a/8x32/16x16/1"), (32, 8));
    assert_eq!(size("soup:a/C1/8x32/1"), (8, 32));
    assert!("8x32/20x20".parse::<SoupKind>().is_err());
}

#[test]
fn a_rule_keeps_a_symmetry_if_its_soups_do() {
    // How many of the eight orientations leave it as it is.
    let likes = |pattern: Pattern| {
        let all = orientations(pattern);
        all.iter().filter(|&cells| *cells == all[0]).count()
    };
    for rule in ["B3/S23", "B2/S34H", "B36/S23"] {
        // A single row is its own mirror image, which is no part of what was asked for.
        for &symmetry in Symmetry::ALL.iter().filter(|it| it.name() != "1x256") {
            let soups = (0..8).map(|number| opened(&format!("soup:k{number}/{symmetry}"), rule));
            let keeps = |soup: Pattern| {
                let next = soup.advanced(1).unwrap();
                let fills_gutter = next.cells().unwrap().iter().any(|cell| cell.y == -1);
                match symmetry.name().contains("gO") {
                    true => !fills_gutter && !rule.ends_with('H'),
                    false => likes(next) == likes(soup),
                }
            };
            let is_kept = symmetry.is_kept_by(&rule.parse().unwrap());
            assert_eq!(is_kept, soups.into_iter().all(keeps), "{rule} {symmetry}");
        }
    }
}

#[test]
fn triangles_keep_the_turns_that_swap_even_cells_with_odd_ones() {
    let rule = "B4/S456L".parse().unwrap();
    let kept = Symmetry::ALL.iter().filter(|it| it.is_kept_by(&rule));
    let groups = kept.map(|it| it.name()).filter(|name| name.contains('_'));
    assert_eq!(Vec::from_iter(groups), ["C2_2", "D2_+2"]);
}
