//! An oscillator's or ship's figures, against their definitions run naively.

use proptest::prelude::*;
use sparselife::{
    Cell, Pattern, Rule,
    analysis::{Figures, Transform, analyze_within, from_apgcode},
    census::Search,
    format::read_rule,
};

use crate::{
    Cells, after, at, builtin, cells,
    common::{LIFE_AS_A_TABLE, seeded},
    fate, scatter, turned, under, untimed,
};

/// Hensel's letters for each count of neighbours.
const LETTERS: [&str; 9] = [
    "",
    "ce",
    "aceikn",
    "aceijknqry",
    "aceijknqrtwyz",
    "aceijknqry",
    "aceikn",
    "ce",
    "",
];

fn phases(pattern: &Pattern, period: u64) -> Vec<Cells> {
    (0..=period)
        .map(|time| cells(&after(pattern, time)))
        .collect()
}

/// Each transition of the family, as in `B3` or `S2a`.
fn transitions(is_isotropic: bool) -> Vec<String> {
    let mut all = Vec::new();
    for (list, (count, letters)) in ["B", "S"]
        .iter()
        .flat_map(|list| LETTERS.iter().enumerate().map(move |it| (list, it)))
    {
        match is_isotropic && !letters.is_empty() {
            true => all.extend(
                letters
                    .chars()
                    .map(|letter| format!("{list}{count}{letter}")),
            ),
            false => all.push(format!("{list}{count}")),
        }
    }
    all
}

fn rule_of<'a>(transitions: impl Iterator<Item = &'a String> + Clone) -> Rule {
    let list = |name| {
        transitions
            .clone()
            .filter_map(|it| it.strip_prefix(name))
            .collect::<String>()
    };
    format!("B{}/S{}", list("B"), list("S")).parse().unwrap()
}

/// Tries the pattern with each transition of its own rule, `own`, taken out or put in.
fn naive_range(
    pattern: &Pattern,
    period: u64,
    own: &[&str],
    is_isotropic: bool,
) -> [Option<Rule>; 2] {
    let all = transitions(is_isotropic);
    let is_own = |it: &String| own.iter().any(|own| it.starts_with(own));
    let expected = phases(pattern, period);
    let is_free = |toggled: &&String| {
        let rule = rule_of(all.iter().filter(|&it| is_own(it) != (it == *toggled)));
        *toggled != "B0" && phases(&pattern.clone().with_rule(rule), period) == expected
    };
    let free: Vec<_> = all.iter().filter(is_free).collect();
    [
        rule_of(all.iter().filter(|it| is_own(it) && !free.contains(it))),
        rule_of(all.iter().filter(|it| is_own(it) || free.contains(it))),
    ]
    .map(Some)
}

fn check(pattern: &Pattern, own: &[&str]) {
    let fate = fate(pattern);
    let (period, found) = (fate.period.unwrap(), fate.figures.unwrap());
    let phases = phases(pattern, period);
    let changes = phases.windows(2).map(|pair| (&pair[0] ^ &pair[1]).len());
    assert_eq!(found.heat, changes.sum::<usize>() as f64 / period as f64);
    let populations = || phases.iter().map(|cells| cells.len() as u64);
    assert_eq!(Some(found.min_population), populations().min());
    assert_eq!(Some(found.max_population), populations().max());
    let is_itself = |cells| {
        Transform::ALL
            .iter()
            .any(|&turn| at(&turned(cells, turn), 0, 0) == at(&phases[0], 0, 0))
    };
    assert_eq!(
        Some(found.modulus),
        (1..=period).find(|&time| is_itself(&phases[time as usize]))
    );
    let ever: Cells = phases.iter().flatten().copied().collect();
    let always = ever
        .iter()
        .filter(|cell| phases.iter().all(|cells| cells.contains(cell)));
    let (stator, all) = (always.count() as u64, ever.len() as u64);
    let stays = phases[0] == phases[period as usize];
    assert_eq!(found.stator, stays.then_some(stator));
    assert_eq!(found.rotor, stays.then_some(all - stator));
    assert_eq!(
        found.volatility,
        stays.then_some((all - stator) as f64 / all as f64)
    );
    assert_eq!(
        [found.min_rule, found.max_rule],
        naive_range(pattern, period, own, false)
    );
    assert_eq!(
        [found.min_isotropic_rule, found.max_isotropic_rule],
        naive_range(pattern, period, own, true)
    );
}

fn figures(pattern: &Pattern) -> Figures {
    fate(pattern).figures.unwrap()
}

#[test]
fn the_glider_and_the_pentadecathlon_have_their_published_figures() {
    let glider = figures(&builtin("glider"));
    assert_eq!((glider.heat, glider.modulus, glider.rotor), (4.0, 2, None));
    assert_eq!(glider.min_rule, Some(Rule::LIFE));
    assert_eq!(glider.max_rule.unwrap().to_string(), "B3678/S0235678");
    let long = figures(&builtin("pentadecathlon"));
    assert_eq!((long.heat, long.volatility), (22.4, Some(1.0)));
    assert_eq!((long.min_population, long.max_population), (12, 40));
}

#[test]
fn well_known_objects_have_the_figures_of_the_definitions() {
    for name in ["block", "beacon", "figure-eight", "lwss", "loafer"] {
        check(&builtin(name), &["B3", "S2", "S3"]);
    }
}

#[test]
fn what_needs_hensels_letters_has_no_totalistic_range() {
    // Two cells in a diagonal give births with two neighbours, and the cells beside a block must not.
    let both = under("B2e/S3", "2o8bo$2o9bo!".parse().unwrap());
    let found = figures(&both);
    assert_eq!((found.min_rule, found.max_rule), (None, None));
    assert_eq!(found.min_isotropic_rule.unwrap().to_string(), "B2e/S3a");
    let glider = figures(&under("B3/S2-i34q", builtin("glider")));
    assert_eq!(glider.min_rule, Some(Rule::LIFE));
}

#[test]
fn both_ends_of_a_range_run_the_same_under_b0_and_on_other_grids() {
    let mut checked = 0;
    for rule in [
        "B026/S1",
        "B0123478/S01234678",
        "B2/S34H",
        "B2/S013V",
        "B3/S23:T7,7",
    ] {
        for bits in 1..40u32 {
            let bits = bits.wrapping_mul(0x9e37_79b9) >> 16;
            let seed = (0..16)
                .filter(|at| bits >> at & 1 == 1)
                .map(|at| (at % 4, at / 4));
            let pattern = after(&under(rule, seed.collect()), 61);
            let fate = analyze_within(&pattern, &untimed().max_generations(200)).unwrap();
            let (Some(found), Some(period)) = (fate.figures, fate.period) else {
                continue;
            };
            let ends = [
                found.min_rule,
                found.max_rule,
                found.min_isotropic_rule,
                found.max_isotropic_rule,
            ];
            assert!(ends[0].is_some() && ends[1].is_some());
            for end in ends.into_iter().flatten() {
                assert_eq!(
                    phases(&pattern.clone().with_rule(end), period),
                    phases(&pattern, period),
                    "{rule}"
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 50);
}

#[test]
fn the_range_of_rules_under_a_table_is_spelt_out() {
    let table = read_rule(LIFE_AS_A_TABLE.as_bytes()).unwrap();
    let found = figures(&builtin("blinker").with_rule(table));
    // Its middle has two opposite neighbours, and each birth has three in a row.
    assert_eq!(found.min_rule.unwrap().to_string(), "B3/S2");
    assert_eq!(found.min_isotropic_rule.unwrap().to_string(), "B3i/S2i");
}

/// The six turns of the hexagonal grid, each followed by its mirror image.
fn hexagonal_images(cells: &Cells) -> Vec<Cells> {
    let (mut images, mut cells) = (Vec::new(), cells.clone());
    for _ in 0..6 {
        let mirrored = turned(&cells, Transform::SwapXy);
        images.extend([at(&cells, 0, 0), at(&mirrored, 0, 0)]);
        // East goes to south-east, and south to west.
        cells = cells
            .iter()
            .map(|at| Cell::new(at.x - at.y, at.x))
            .collect();
    }
    images
}

#[test]
fn a_hexagonal_oscillator_is_itself_again_after_a_sixth_or_a_third_of_a_turn() {
    let mut only_when_turned = 0;
    for rule in ["B2/S34H", "B2o/S2m34H", "B245/S3H"] {
        let search = Search::new("hex", 100).rule(rule.parse().unwrap());
        let census = search.max_generations(2000).threads(1).run().unwrap();
        for object in census.objects() {
            let pattern = under(rule, from_apgcode(&object.apgcode).unwrap());
            let phases = phases(&pattern, fate(&pattern).period.unwrap());
            let first_among = |images: &[Cells]| {
                (1..).find(|&time| images.contains(&at(&phases[time as usize], 0, 0)))
            };
            let expected = first_among(&hexagonal_images(&phases[0]));
            assert_eq!(
                Some(figures(&pattern).modulus),
                expected,
                "{rule} {}",
                object.apgcode
            );
            let square = Transform::ALL.map(|turn| at(&turned(&phases[0], turn), 0, 0));
            only_when_turned += usize::from(expected < first_among(&square));
        }
    }
    assert!(only_when_turned > 0);
}

#[test]
fn life_written_with_a_range_has_the_published_figures_and_no_range_of_rules() {
    let glider = figures(&under("R1,C2,S2-3,B3", builtin("glider")));
    assert_eq!((glider.heat, glider.modulus, glider.rotor), (4.0, 2, None));
    assert_eq!((glider.min_rule, glider.max_isotropic_rule), (None, None));
    let pulsar = figures(&under("R1,C2,S2-3,B3", builtin("pulsar")));
    assert_eq!((pulsar.rotor, pulsar.stator), (Some(64), Some(24)));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn what_soups_leave_under_any_rule_has_the_figures_of_the_definitions(
        soup in scatter(7, 10..30),
        births in prop::sample::subsequence(&["B5", "B6", "B7", "B8"][..], 0..3),
        survivals in prop::sample::subsequence(&["S1", "S2", "S3", "S4", "S5", "S8"][..], 1..4),
    ) {
        let own = [&["B3"], &births[..], &survivals[..]].concat();
        let rule = rule_of(own.iter().map(|&it| it.to_owned()).collect::<Vec<_>>().iter());
        let budget = untimed().max_generations(1000).max_population(400);
        let census = analyze_within(&soup.with_rule(rule.clone()), &budget).unwrap().census;
        let codes = census.into_iter().flatten().map(|(code, _)| code);
        for code in codes.filter(|code| code.starts_with("xp") || code.starts_with("xq")).rev().take(2) {
            check(&from_apgcode(&code).unwrap().with_rule(rule.clone()), &own);
        }
    }
}
