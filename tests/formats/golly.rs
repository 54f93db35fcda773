//! Agreement with Golly: the files that we write, its rules and its grids.

use std::{path::Path, process::Command};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};
use proptest::prelude::*;
use sparselife::{
    Engine, Pattern, Rect, Rule,
    format::{self, Format},
};
use tempfile::tempdir;

use crate::{advanced, cells, common};

/// What `bgolly` prints, or `None` if it refuses.
fn bgolly(file: &Path, args: &[&str]) -> Option<String> {
    let output = Command::new("bgolly")
        .args(args)
        .arg(file)
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    output.status.success().then_some(printed)
}

/// The pattern as Golly has it at that generation. Only its macrocell output keeps the position.
fn by_golly(pattern: &Pattern, format: Format, algorithm: &str, generation: u64) -> Pattern {
    let directory = tempdir().unwrap();
    let result = if algorithm == "HashLife" {
        "out.mc"
    } else {
        "out.rle"
    };
    let [input, output] = ["in", result].map(|name| directory.path().join(name));
    format::save_as(pattern, format, &input).unwrap();
    let generation = generation.to_string();
    let args = [
        "-a",
        algorithm,
        "-m",
        &generation,
        "-i",
        "1",
        "-o",
        output.to_str().unwrap(),
    ];
    bgolly(&input, &args).unwrap();
    format::load(output).unwrap().pattern
}

fn soup(area: Rect) -> impl Strategy<Value = Pattern> {
    let states = prop::collection::vec(any::<bool>(), (area.width * area.height) as usize);
    states.prop_map(move |states| {
        let live = (0..).zip(states).filter(|&(_, is_alive)| is_alive);
        let width = area.width as i64;
        live.map(|(at, _)| (area.x + at % width, area.y + at / width))
            .collect()
    })
}

fn at_origin(pattern: Pattern) -> Pattern {
    match pattern.bounds() {
        Some(bounds) => pattern.shifted(-bounds.x, -bounds.y),
        None => pattern,
    }
}

/// Golly refuses a count that is repeated with other letters, so each comes once.
fn transition() -> impl Strategy<Value = String> {
    const HENSEL: &str = "(1-?[ce])?(2-?[ace][ikn]?)?(3-?[aceij][knqry]?)?(4-?[aceijk][nqrtwyz]?)?(5-?[aceij][knqry]?)?(6-?[ace][ikn]?)?(7-?[ce])?8?";
    let lists = |list: &str, suffix| {
        prop::string::string_regex(&format!("B0?{list}/S0?{list}{suffix}")).unwrap()
    };
    prop_oneof![
        lists("1?2?3?4?5?6?7?8?", ""),
        lists("1?2?3?4?5?6?", "H"),
        lists("1?2?3?4?", "V"),
        lists(HENSEL, ""),
        (0..128).prop_map(|half| format!("W{}", 2 * half)),
        prop::collection::vec(any::<u8>(), 64)
            .prop_map(|table| format!("MAP{}", BASE64_STANDARD_NO_PAD.encode(table))),
    ]
}

const GRIDS: [&str; 20] = [
    "", ":P7,6", ":P0,5", ":T7,6", ":T1,5", ":T2,2", ":T0,5", ":T6,0", ":T8+3,6", ":T7-2,5",
    ":T7,6+1", ":T6,7-3", ":K7*,6", ":K6,7*", ":K8*+1,5", ":K7,6*+1", ":C7,6", ":C4,5", ":S6",
    ":S7",
];

/// A soup that fills its grid, corners included.
fn ruled_soup() -> impl Strategy<Value = Pattern> {
    (transition(), prop::sample::select(&GRIDS[..])).prop_flat_map(|(transition, grid)| {
        let rule: Rule = format!("{transition}{grid}").parse().unwrap();
        soup(Rect::new(-5, -5, 10, 10))
            .prop_map(move |soup| soup.with_rule(rule.clone()).clipped_to_grid().unwrap())
    })
}

proptest! {
    #![proptest_config(common::seeded(10))]

    #[test]
    #[ignore = "needs bgolly"]
    fn golly_opens_the_files_that_we_write(soup in soup(Rect::new(-70, -9, 150, 20))) {
        let soup = soup.with_name("Soup").with_comments(["x = 1, y = 1", "3o!\n***\n#P 5 5"]);
        let under_high_life = soup.clone().with_rule("B36/S23".parse()?);
        let later = under_high_life.clone().with_generation(7u8.into());
        for (format, start, expected) in [
            (Format::Rle, &later, &later),
            (Format::Macrocell, &later, &later),
            (Format::Life105, &under_high_life, &under_high_life),
            (Format::Life106, &soup, &soup),
            (Format::Plaintext, &soup, &at_origin(soup.clone())),
        ] {
            prop_assert!(by_golly(start, format, "HashLife", 0) == *expected, "{}", format);
        }
    }
}

proptest! {
    #![proptest_config(common::seeded(1000))]

    #[test]
    #[ignore = "needs bgolly"]
    fn every_family_of_rule_runs_as_in_golly_on_every_grid(start in ruled_soup(), generations in 1..5u64) {
        let theirs = by_golly(&start, Format::Rle, "QuickLife", generations);
        prop_assert_eq!(theirs.rule(), start.rule());
        let theirs = cells(&at_origin(theirs));
        for engine in [Engine::Set, Engine::Tiles] {
            let ours = cells(&at_origin(advanced(&start, engine, generations)));
            prop_assert_eq!(&ours, &theirs, "{:?}: {}", engine, start);
        }
    }
}
