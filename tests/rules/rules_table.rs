//! MCell's game `Rules table`.

use proptest::{collection::vec, prelude::*};
use sparselife::{
    Engine, Options, Pattern, Universe,
    analysis::{Kind, analyze},
    format::{self, Format, ReadError, Warning},
    run::Checkpoint,
};
use tempfile::tempdir;

use crate::{advanced, common::seeded};

/// Brian's Brain. Its `#RULE` is cut within a number.
const BRAIN: &str = "1,0,0,0,0,1,0,0,0,0,0,0,0,0\n#RULE 2,2,2,2,2,2,2,2,2,0,";

fn read(rule: &str, rest: &str) -> Result<Pattern, ReadError> {
    format!("#MCell 4.20\n#GAME Rules table\n#RULE {rule}\n{rest}\n").parse()
}

#[test]
fn a_ship_is_found_and_its_run_resumes() {
    let ship = read(BRAIN, "#L AB$AB").unwrap();
    let fate = analyze(&ship).unwrap();
    assert_eq!(
        (fate.kind, fate.period, fate.dx),
        (Kind::Spaceship, Some(1), Some(-1))
    );
    let (folder, later) = (tempdir().unwrap(), advanced(&ship, 3));
    let checkpoint = Checkpoint::new(folder.path().join("run.mc"), &ship);
    checkpoint.save(&later, "").unwrap();
    assert_eq!(checkpoint.load().unwrap().unwrap().pattern, later);
}

#[test]
fn a_rule_in_gollys_notation_wins() {
    let wire = read(BRAIN, "#GOLLY WireWorld\n#L C").unwrap();
    assert_eq!(wire.rule().to_string(), "WireWorld");
}

#[test]
fn a_fault_is_given_with_its_line() {
    for (rule, rest, line, cause) in [
        ("3,0,0,1", "#L A", 3, "starts with 1 or 2"),
        ("1,0", "", 3, "starts with 1 or 2"),
        ("1,0,0,256", "#L A", 3, "0 to 255"),
        ("1,0,0,1,,2", "#L A", 3, "0 to 255"),
        (
            &format!("1,0,0{}", ",0".repeat(2561)),
            "#L A",
            3,
            "256 states",
        ),
        ("1,0,0,0,2", "#L C", 4, "state 3"),
        ("1,0,0,0,2,", "#L A\n#RULE 1", 5, "#RULE lines"),
    ] {
        let error = read(rule, rest).unwrap_err();
        assert_eq!(error.line(), Some(line), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn each_engine_follows_the_table_and_each_format_keeps_it(
        (kind, centre, odd) in (1..=2u8, 0..2u8, 0..2u8),
        entries in (2..6usize).prop_flat_map(|states| vec(0..states as u8, 10 * states - 9..=10 * states)),
        noise in vec(prop_oneof![Just(0), any::<u8>()], 36),
    ) {
        let numbers = [kind, centre, odd].into_iter().chain(entries.clone());
        let start = read(&Vec::from_iter(numbers.map(|it| it.to_string())).join(","), "").unwrap();
        let states = entries.len().div_ceil(10) as u8;
        let cells = (0..).zip(noise).map(|(at, noise)| ((at % 6i64, at / 6), noise % states));
        let start = start.with_cell_states(cells.chain([((0, 0), 1)]));

        let before = Universe::new(&start).unwrap();
        let next = |x: i64, y: i64| {
            let square = (0..9i64).map(|at| (at % 3 - 1, at / 3 - 1));
            let around = square.filter(|&(dx, dy)| kind == 1 || dx * dy == 0);
            let around = around.map(|(dx, dy)| ((dx, dy) != (0, 0), before.state((x + dx, y + dy))));
            let counts = |&(is_other, state): &(bool, u8)| {
                (is_other || centre == 1) && (state == 1 || odd == 1 && state % 2 == 1)
            };
            let at = 10 * usize::from(before.state((x, y))) + around.clone().filter(counts).count();
            let is_empty = around.clone().all(|(_, state)| state == 0);
            entries.get(at).copied().filter(|_| !is_empty).unwrap_or(0)
        };
        let places = (0..64).map(|at| (at % 8 - 1, at / 8 - 1));
        let expected = Pattern::new().with_cell_states(places.map(|(x, y)| ((x, y), next(x, y))));
        let runs = [Engine::Set, Engine::Tiles, Engine::Hash].map(|engine| {
            let options = Options::new().engine(engine).memory(2 << 20);
            let mut universe = Universe::with_options(&start, options).unwrap();
            [1, 11].map(|generations| {
                universe.advance(generations).unwrap();
                universe.snapshot().cell_states().unwrap()
            })
        });
        prop_assert_eq!(&runs[0][0], &expected.cell_states().unwrap());
        prop_assert!(runs[0] == runs[1] && runs[0] == runs[2]);

        for format in [Format::MCell, Format::Rle, Format::Macrocell, Format::Json] {
            let mut file = Vec::new();
            let warnings = format::write(&start, format, &mut file).unwrap();
            let is_whole = warnings.iter().all(|it| matches!(it, Warning::BeyondGolly { .. }));
            prop_assert!(is_whole, "{:?}", warnings);
            prop_assert_eq!(&format::read(&file[..]).unwrap().pattern, &start);
        }
    }
}

#[test]
fn a_state_that_a_two_state_table_lacks_is_refused() {
    let life = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1";
    assert_eq!(read(life, "#L AAA").unwrap().population(), 3u8.into());
    assert_eq!(read(life, "#L BBB").unwrap_err().line(), Some(4));
}
