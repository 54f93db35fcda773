//! Tables that would be too large or too slow to compile.

use std::fs;

use proptest::prelude::*;
use sparselife::{
    Engine, Options, Pattern, Rule, Universe,
    analysis::{Kind, analyze},
    format::{self, Format, read_rule},
    run::{Checkpoint, CheckpointError},
};
use tempfile::tempdir;

use crate::{
    advanced,
    common::{fixture, seeded},
    keeping_states, pattern,
};

/// Variables `a` to `i` have every state but 0, and `x` and `y` have all.
fn table(states: u16, symmetries: &str, lines: &str) -> Rule {
    let all = Vec::from_iter((1..states).map(|state| state.to_string())).join(",");
    let variables = "abcdefghi"
        .chars()
        .map(|it| format!("var {it}={{{all}}}\n"));
    let text = format!(
        "@RULE Large\n@TABLE\nn_states:{states}\nneighborhood:Moore\nsymmetries:{symmetries}\n{}\
         var x={{0,a}}\nvar y={{x}}\n{lines}",
        String::from_iter(variables)
    );
    read_rule(text.as_bytes()).unwrap()
}

/// Written out, the first line is 255^5 transitions. The others move a lone cell to the east.
fn drifting() -> Rule {
    let lines = "a,a,b,b,c,c,d,d,e,e\n0,0,0,0,0,0,0,a,0,a\na,0,0,0,0,0,0,0,0,0\n";
    table(256, "none", lines)
}

/// The table of the stored checkpoint, which was written while every table was compiled.
fn slow(last: u8) -> Rule {
    table(
        16,
        "rotate4",
        &format!("0,a,b,c,d,a,e,f,g,1\n1,a,b,c,d,e,a,f,g,{last}"),
    )
}

#[test]
fn a_table_that_cannot_be_written_out_runs() {
    let later = advanced(&pattern(drifting(), "EAB$DAB$DCC!"), 1);
    assert_eq!(
        later,
        pattern(drifting(), "EAB$DEB$DCC!").with_generation(1u8.into())
    );
    let fate = analyze(&pattern(drifting(), "yO")).unwrap();
    assert_eq!(
        (fate.kind, fate.period, fate.dx),
        (Kind::Spaceship, Some(1), Some(1))
    );
}

#[test]
fn it_comes_back_from_its_text() {
    let rule = drifting();
    let text = format!(
        "x = 3, y = 1, rule = Large\nyO.A!\n{}",
        rule.file_text().unwrap()
    );
    let start: Pattern = text.parse().unwrap();
    assert_eq!(start, pattern(rule, "yO.A"));
    for format in [Format::Rle, Format::Macrocell, Format::Json] {
        let mut file = Vec::new();
        format::write(&start, format, &mut file).unwrap();
        assert_eq!(keeping_states().read(&file[..]).unwrap().pattern, start);
    }
}

#[test]
fn a_checkpoint_resumes_whether_or_not_its_table_was_compiled() {
    let (folder, start) = (tempdir().unwrap(), pattern(slow(2), "BAB$B.B$BAB"));
    let (path, later) = (folder.path().join("run.mc"), advanced(&start, 1));
    fs::copy(fixture("samples/checkpoint-v1-slow-table.mc"), &path).unwrap();
    let checkpoint = Checkpoint::new(&path, &start);
    assert_eq!(checkpoint.load().unwrap().unwrap().pattern, later);
    checkpoint.save(&later, "").unwrap();
    assert_eq!(checkpoint.load().unwrap().unwrap().pattern, later);
    let changed = Checkpoint::new(&path, &start.with_rule(slow(3))).load();
    assert!(matches!(changed, Err(CheckpointError::RuleChanged(_))));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_engine_equals_the_map_of_states(
        symmetries in "none|rotate4|rotate8reflect|permute",
        lines in "([0a],[ab],([0abxy1],){7}[0-9]\n){12}",
        body in "([..ABC]{70}\\$){6}",
        grid in "(T150,20)?",
    ) {
        let rule = table(200, &symmetries, &format!("a,a,b,b,c,c,d,d,e,e\n{lines}"));
        let rule = if grid.is_empty() { rule } else { rule.with_grid(&grid).unwrap() };
        let start = pattern(rule, &body);
        let run = |options: Options| {
            let mut universe = Universe::with_options(&start, options).unwrap();
            universe.advance(9).unwrap();
            universe.snapshot()
        };
        let expected = run(Options::new().engine(Engine::Set));
        prop_assert!(run(Options::new().engine(Engine::Tiles).threads(2)) == expected);
        prop_assert!(run(Options::new().threads(2).memory(2 << 20)) == expected);
    }
}
