//! What each edit does to the cells.

use std::collections::BTreeMap;

use proptest::{collection::vec, prelude::*};
use sparselife::{
    BigInt, CancelToken, Cell, Options, Pattern,
    analysis::{Budget, Transform},
    editor::{
        Command::{self, *},
        Document, inspect,
    },
};

use crate::{GLIDER, apply, cells, common::seeded, document, draw, later, region, rule};

fn marked(rle: &str) -> Pattern {
    let text = format!("x = 9, y = 9, rule = LifeHistory\n{rle}");
    let rules = sparselife::format::RuleFinder::new().keep_states(true);
    let options = sparselife::format::ReadOptions::new().rules(rules);
    options.read(text.as_bytes()).unwrap().pattern
}

fn paste(pattern: Pattern, x: i64, y: i64) -> Command {
    Paste(pattern, [x.into(), y.into()])
}

proptest! {
    #![proptest_config(seeded(64))]

    /// The model is a map of cells. Far out, the edit is made on a quadtree and not in an engine.
    #[test]
    fn a_flipped_and_moved_selection_lands_on_what_was_there(
        drawn in vec(((0i64..12, 0i64..12), 1u8..7), 0..60),
        (width, height, dx, dy) in (1i64..9, 1i64..9, -5i64..6, -5i64..6),
        is_far: bool,
    ) {
        let far = BigInt::from(u8::from(is_far)) << 90u8;
        let before: BTreeMap<_, _> = drawn.into_iter().collect();
        let pattern = |cells: &BTreeMap<(i64, i64), u8>| {
            let pattern = Pattern::new().with_rule(rule("LifeHistory"));
            pattern.with_cell_states(cells.clone()).shifted(far.clone(), 0)
        };
        let (part, mut after): (BTreeMap<_, _>, _) = before.iter().partition(|&(&(x, y), _)| x < width && y < height);
        after.extend(part.into_iter().map(|((x, y), state)| ((width - 1 - x + dx, y + dy), state)));

        let mut document = Document::new(pattern(&before), Options::new());
        let selection = region(&format!("{far},0,{width},{height}"));
        apply(&mut document, [Select(selection), Move(dx.into(), dy.into()), Turn(Transform::FlipX)]);
        prop_assert_eq!(document.pattern(), &pattern(&before));
        apply(&mut document, [Place]);
        prop_assert_eq!(document.pattern(), &pattern(&after));
    }

    #[test]
    fn four_quarter_turns_change_nothing(drawn in vec((0i64..9, 0i64..6), 1..30)) {
        let start: Pattern = drawn.into_iter().collect();
        let mut document = Document::new(start.clone(), Options::new());
        apply(&mut document, [SelectAll]);
        apply(&mut document, vec![Turn(Transform::Cw); 4]);
        prop_assert_eq!(document.pattern(), &start);
    }
}

#[test]
fn a_quarter_turn_is_clockwise_about_the_middle() {
    let mut document = document("3o$o!");
    apply(
        &mut document,
        [Select(region("0,-1,3,3")), Turn(Transform::Cw)],
    );
    assert_eq!(cells(&document), [(0, -1), (1, -1), (1, 0), (1, 1)]);
}

#[test]
fn a_floating_selection_is_placed_before_a_step() {
    let mut document = document("3o!");
    apply(
        &mut document,
        [SelectAll, Move(10.into(), 0.into()), Step(1u8.into())],
    );
    assert_eq!(cells(&document), [(11, -1), (11, 0), (11, 1)]);
}

#[test]
fn a_paste_floats_through_its_phases_and_again_after_an_undo() {
    let mut document = document("x = 0, y = 0\n!");
    let glider: Pattern = GLIDER.parse().unwrap();
    apply(
        &mut document,
        [paste(glider.clone(), 1, 1), Phase(7), Phase(-1)],
    );
    assert!(document.pattern().is_empty() && !document.is_modified());
    apply(&mut document, [Place]);
    assert_eq!(document.pattern().cells(), later(&glider, 6).cells());
    apply(&mut document, [Undo, Phase(-10), Place]);
    assert_eq!(document.pattern().cells(), glider.shifted(-1, -1).cells());
}

#[test]
fn rewinding_under_history_moves_the_ship_and_leaves_the_marks() {
    let mut document = Document::new(marked(".A$2.A$3A3$5.2C.D$5.2C!"), Options::new());
    apply(&mut document, [SelectAll, Phase(-8), Place]);
    let expected = marked(".A$2.A$3A5$7.2C.D$7.2C!").shifted(-2, -2);
    assert_eq!(*document.pattern(), expected);
}

#[test]
fn pasting_marks_into_life_makes_it_life_history() {
    let mut document = document("3o!");
    apply(&mut document, [paste(marked("DC!"), 5, 0), Place]);
    assert_eq!(*document.pattern(), marked("3A.DC!"));
}

#[test]
fn a_change_of_rule_says_which_states_it_drops() {
    let mut document = Document::new(marked("ABCDE!"), Options::new());
    let note = document.apply(Rule(rule("B36/S23")), &CancelToken::new());
    assert!(note.unwrap().unwrap().contains("marks"));
    assert_eq!(cells(&document), [(0, 0), (2, 0), (4, 0)]);
}

#[test]
fn a_grid_takes_the_pattern_in_its_middle_or_is_refused() {
    let mut document = document("#CXRLE Pos=100,100\nx = 5, y = 1\n5o!");
    assert!(
        document
            .apply(Rule(rule("B3/S23:T4,4")), &CancelToken::new())
            .is_err()
    );
    apply(
        &mut document,
        [Rule(rule("B3/S23:T8,8")), draw(&[(3, 3), (4, 3)], 1)],
    );
    assert_eq!(
        cells(&document),
        [(-2, 0), (-1, 0), (0, 0), (1, 0), (2, 0), (3, 3)]
    );
}

#[test]
fn a_random_fill_covers_the_selection_alone_at_about_its_density() {
    let mut document = document("#CXRLE Pos=-9,-9\nx = 1, y = 1\no!");
    let (density, seed) = (0.25, "a".into());
    apply(
        &mut document,
        [Select(region("3,5,1500,40")), Fill { density, seed }],
    );
    let filled = document
        .pattern()
        .clone()
        .difference(&[Cell::new(-9, -9)].into_iter().collect());
    assert_eq!(filled.bounds(), Some(region("3,5,1500,40")));
    // 15,000 on average, with a standard deviation of 106.
    assert!((14_500..15_500).contains(&filled.cells().unwrap().len()));
}

#[test]
fn pointing_names_a_ship_at_any_distance_and_nothing_beside_it() {
    let far = BigInt::from(1) << 200u8;
    let glider = GLIDER.parse::<Pattern>().unwrap().shifted(far.clone(), 0);
    let at =
        |right: u8| inspect::object_at(&glider, [&(&far + right), &1.into()], 1, &Budget::new());
    let (object, place) = at(1).unwrap().unwrap();
    assert_eq!((object.name.as_deref(), object.period), (Some("glider"), 4));
    assert_eq!(Some(place), glider.bounds());
    assert!(at(9).unwrap().is_none());
}

#[test]
fn hexagonal_rules_are_told_in_every_family() {
    let is_hexagonal = |text| sparselife::editor::look::is_hexagonal(&rule(text));
    assert!(
        [
            "B2/S34H",
            "B2o/S2m34H",
            "34/2/3H",
            "R3,C0,M0,S2..5,B3..4,NH"
        ]
        .map(is_hexagonal)
            == [true; 4]
    );
    assert!(
        ["B3/S23", "B2/S013V", "WireWorld", "R3,C0,M0,S2..5,B3..4,NN"].map(is_hexagonal)
            == [false; 4]
    );
}

#[test]
fn triangles_point_as_they_did_after_any_move_flip_or_paste() {
    const PAIR: &str = "#CXRLE Pos=1,0\nx = 3, y = 1, rule = B1/SLE\nobo!";
    let mut pair = document(PAIR);
    apply(&mut pair, [SelectAll, Move(0.into(), (-1).into()), Place]);
    assert_eq!(cells(&pair), [(1, -2), (3, -2)]);
    apply(&mut pair, [Turn(Transform::FlipY)]);
    assert_eq!(cells(&pair), [(0, -2), (2, -2)]);
    apply(&mut pair, [Turn(Transform::Half)]);
    assert_eq!(cells(&pair), [(1, -2), (3, -2)]);
    assert!(
        pair.apply(Turn(Transform::Cw), &CancelToken::new())
            .is_err()
    );
    let posted = sparselife::editor::exchange::to_post(pair.pattern().clone());
    assert_eq!(posted.to_string().trim(), PAIR);

    // A triangle that points up has its third neighbour below it.
    for x in [9, 10] {
        let mut empty = document("x = 0, y = 0, rule = B1/SLE\n!");
        apply(&mut empty, [paste(posted.clone(), x, 0), Phase(1), Place]);
        assert_eq!(cells(&empty).iter().map(|it| it.1).max(), Some(1));
    }
    // This grid's corner is odd on the plane.
    apply(&mut pair, [Command::Rule(rule("B1/SLE:T10,8"))]);
    assert_eq!(cells(&pair), [(2, -2), (4, -2)]);
}

#[test]
fn starting_here_keeps_the_turn_of_an_alternating_rule() {
    let mut document = document("x = 3, y = 1, rule = B3/S23|B36/S23\n3o!");
    apply(&mut document, [Step(7u8.into()), StartHere]);
    assert_eq!(*document.pattern().generation(), 1u8.into());
}
