//! What we write, Golly opens, or the save warns.

use std::{fs, path::Path, process::Command};

use sparselife::{
    Pattern,
    format::{self, Format, RuleFinder, Warning},
};
use tempfile::tempdir;

use crate::{
    FUSE, at_origin,
    common::{LIFE_AS_A_TABLE, golly_patterns},
    keeping_states, pattern,
};

const FORMATS: [Format; 6] = [
    Format::Rle,
    Format::Macrocell,
    Format::MCell,
    Format::Life105,
    Format::Life106,
    Format::Plaintext,
];

/// Each with the algorithm that runs it in Golly, or comes closest.
const RULES: [(&str, &str); 33] = [
    ("B3/S23", "HashLife"),
    ("B2-a/S12", "HashLife"),
    ("B2/S34H", "HashLife"),
    ("B2o/S2m34H", "HashLife"),
    ("B13/S02V", "HashLife"),
    ("MAPDi4ruA", "HashLife"),
    ("W30", "HashLife"),
    ("B0123478/S01234678", "HashLife"),
    ("B013/S12", "QuickLife"),
    ("345/2/4", "Generations"),
    ("23/3/256", "Generations"),
    ("2-i34q/3/5", "Generations"),
    ("34/2/4H", "Generations"),
    ("2m34/2o/3H", "Generations"),
    ("13/12/5V", "Generations"),
    ("MAPDi4ruA/3", "Generations"),
    ("W30/3", "Generations"),
    ("R2,C0,M1,S6..9,B7..8,NM", "Larger than Life"),
    ("R2,C4,M0,S3..5,B3..4,NN", "Larger than Life"),
    ("R3,C256,M1,S6..9,B7..8,NC", "Larger than Life"),
    ("R2,C0,M0,S6..25,B7..8,NM", "Larger than Life"),
    ("R2,C0,M1,S6..9,B0..8,NM", "Larger than Life"),
    ("R2,C0,M1,S2..4,B2..3,N+", "Larger than Life"),
    ("R2,C2,S6-9,12,B7-8", "Larger than Life"),
    ("LifeHistory", "RuleLoader"),
    ("B36/S23History", "RuleLoader"),
    ("LifeSuper", "RuleLoader"),
    ("WireWorld", "RuleLoader"),
    ("Langtons-Loops", "RuleLoader"),
    ("Fuse", "RuleLoader"),
    ("Tabled", "RuleLoader"),
    ("JvN29", "JvN"),
    ("Hutton32", "JvN"),
];

const GRIDS: [&str; 11] = [
    "",
    ":P20,16",
    ":T20,16",
    ":P20,0",
    ":T0,16",
    ":T20+3,16",
    ":T20,16-1",
    ":K20*,16",
    ":K20,16*+1",
    ":C20,16",
    ":S20",
];

/// What `bgolly` makes of the file, unless it refuses it.
fn by_golly(file: &Path, algorithm: &str) -> Option<Pattern> {
    let result = file.with_file_name("result.rle");
    let mut bgolly = Command::new("bgolly");
    bgolly.args(["-a", algorithm, "-m", "0"]);
    bgolly.arg("-s").arg(file.with_file_name("")).arg("-o");
    let ran = bgolly.args([&result, file]).output().unwrap();
    let loaded = ran.status.success().then(|| keeping_states().load(result));
    loaded.map(|loaded| at_origin(loaded.unwrap().pattern))
}

fn warns(pattern: &Pattern, format: Format, file: &Path) -> bool {
    let warnings = format::save_as(pattern, format, file).unwrap();
    (warnings.iter()).any(|warning| matches!(warning, Warning::BeyondGolly { .. }))
}

#[test]
#[ignore = "needs bgolly and Golly's rules"]
fn a_save_warns_exactly_when_golly_cannot_open_it_under_every_family_and_grid() {
    let folder = tempdir().unwrap();
    let (file, installed) = (
        folder.path().join("saved"),
        golly_patterns().join("../Rules"),
    );
    fs::write(file.with_file_name("Fuse.rule"), FUSE).unwrap();
    fs::write(file.with_file_name("Tabled.rule"), LIFE_AS_A_TABLE).unwrap();
    // `bgolly` looks in only one folder.
    for name in ["LifeHistory.rule", "WireWorld.rule", "Langtons-Loops.rule"] {
        fs::copy(installed.join(name), file.with_file_name(name)).unwrap();
    }
    let finder = RuleFinder::new().keep_states(true).beside(&file);
    let (mut opened, mut wrong) = (0, Vec::new());
    for (name, algorithm) in RULES {
        // A rule with a range takes only the first three grids.
        let grids = &GRIDS[..if name.starts_with('R') {
            3
        } else {
            GRIDS.len()
        }];
        for rule in grids.iter().map(|grid| format!("{name}{grid}")) {
            let rule = finder.find(&rule).unwrap();
            let states = i64::from(rule.states());
            let cells = (0..20 * 16).map(|at| {
                let state = (at * at / 7 + 1) % states;
                ((at % 20 - 10, at / 20 - 8), state as u8)
            });
            let start = Pattern::new().with_rule(rule).with_cell_states(cells);
            for format in FORMATS {
                let has_warned = warns(&start, format, &file);
                let ours = at_origin(keeping_states().load(&file).unwrap().pattern);
                let algorithm = match format {
                    Format::Life106 | Format::Plaintext => "QuickLife",
                    _ => algorithm,
                };
                // Golly's RLE keeps no position, so only the shape and the rule are compared.
                let has_opened = by_golly(&file, algorithm).is_some_and(|theirs| theirs == ours);
                opened += usize::from(has_opened);
                // A bounded B0 rule with a range opens, but then runs on other terms.
                let differs = start.rule().range() > 1 && start.rule().has_b0();
                if has_opened == has_warned && !(has_warned && differs) {
                    wrong.push(format!("{} as {format}: warned {has_warned}", start.rule()));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    println!("{opened} files opened");
}

#[test]
#[ignore = "needs bgolly"]
fn a_save_warns_of_a_long_comment_a_large_area_and_an_embedded_table() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("saved");
    let under = |rule: &str, body| pattern(rule.parse().unwrap(), body);
    let commented = |bytes: usize| under("B3/S23", "3o!").with_comments(["o".repeat(bytes)]);
    let fuse: Pattern = format!("x = 2, y = 1, rule = Fuse\nBA!\n{FUSE}")
        .parse()
        .unwrap();
    let (life, ranged) = ("HashLife", "Larger than Life");
    for (start, format, algorithm, opens) in [
        (commented(9_900), Format::Macrocell, life, true),
        (commented(10_100), Format::Macrocell, life, false),
        (commented(19_900), Format::Rle, life, true),
        (commented(20_100), Format::Rle, life, false),
        (under("Bugs", "o5000$5000bo!"), Format::Rle, ranged, true),
        (under("Bugs", "o30000$30000bo!"), Format::Rle, ranged, false),
        (under("Bugs:T20000", "o!"), Format::Rle, ranged, false),
        (fuse.clone(), Format::Rle, "RuleLoader", false),
        (fuse, Format::Macrocell, "RuleLoader", false),
    ] {
        assert_eq!(
            warns(&start, format, &file),
            !opens,
            "{format} {}",
            start.rule()
        );
        let theirs = by_golly(&file, algorithm);
        assert_eq!(
            theirs.as_ref() == Some(&start),
            opens,
            "{format} {}",
            start.rule()
        );
    }
}
