//! Undo, redo and going back.

use proptest::{collection::vec, prelude::*, sample::select};
use sparselife::{
    CancelToken, Options, Pattern,
    analysis::Transform,
    editor::{Command, Document},
};

use crate::{GLIDER, apply, cells, common::seeded, document, draw, later, region, rule};

const RULES: [&str; 6] = [
    "B3/S23",
    "LifeHistory",
    "345/2/4",
    "B36/S23:T40,40",
    "B2/S34H",
    "WireWorld",
];

fn command() -> impl Strategy<Value = Command> {
    use Command::*;
    let cell = || (-12i64..12, -12i64..12);
    let count = || (0u8..9).prop_map(Into::into);
    prop_oneof![
        4 => (vec(cell(), 1..9), 0u8..4).prop_map(|(cells, state)| draw(&cells, state)),
        3 => (cell(), 1..14, 1..14).prop_map(|((x, y), w, h)| Select(region(&format!("{x},{y},{w},{h}")))),
        6 => select(vec![Clear, Crop, Place, Place, Deselect, SelectAll, Reset, StartHere, Undo, Redo]),
        2 => count().prop_map(Step),
        1 => count().prop_map(Back),
        1 => count().prop_map(GoTo),
        1 => cell().prop_map(|(x, y)| Move(x.into(), y.into())),
        2 => select(Transform::ALL.to_vec()).prop_map(Turn),
        1 => (0i64..3).prop_map(Phase),
        1 => cell().prop_map(|(x, y)| Paste(GLIDER.parse().unwrap(), [x.into(), y.into()])),
        1 => any::<u8>().prop_map(|seed| Fill { density: 0.4, seed: seed.to_string() }),
        1 => select(RULES.to_vec()).prop_map(|name| Rule(rule(name))),
        1 => "[a-z]{0,3}".prop_map(|name| Describe { comments: name.repeat(2), author: String::new(), name }),
    ]
}

fn seen(document: &Document) -> (Pattern, Option<String>, Vec<String>) {
    let pattern = document.pattern();
    (
        pattern.clone(),
        pattern.name().map(Into::into),
        pattern.comments().into(),
    )
}

proptest! {
    #![proptest_config(seeded(24))]

    /// There are more changes than the history keeps the cells of, so some are worked out again.
    #[test]
    fn undo_retraces_every_change_to_the_start_and_redo_to_the_end(commands in vec(command(), 150..250)) {
        let mut document = document(GLIDER);
        let mut been = vec![seen(&document)];
        for command in commands.into_iter().filter(|it| !matches!(it, Command::Undo | Command::Redo)) {
            // Placing a floating selection is a change of its own, to be seen by itself.
            let is_lifted = document.floating().is_some_and(|it| it.cut().is_some());
            let place = Some(Command::Place).filter(|_| is_lifted && !matches!(command, Command::Turn(_)));
            for command in place.into_iter().chain([command]) {
                if document.apply(command, &CancelToken::new()).is_err() && is_lifted {
                    apply(&mut document, [Command::Deselect]);
                }
                been.push(seen(&document));
            }
        }
        been.dedup();
        let mut retrace = |command: Command, can: fn(&Document) -> bool| {
            let mut way = vec![seen(&document)];
            while can(&document) {
                apply(&mut document, [command.clone()]);
                way.push(seen(&document));
            }
            way.dedup();
            way
        };
        prop_assert!(retrace(Command::Undo, Document::can_undo).iter().eq(been.iter().rev()));
        prop_assert_eq!(retrace(Command::Redo, Document::can_redo), been);
    }

    #[test]
    fn undoing_everything_gives_the_start(commands in vec(command(), 80)) {
        let mut document = document(GLIDER);
        let start = seen(&document);
        for command in commands {
            let _ = document.apply(command, &CancelToken::new());
        }
        while document.can_undo() {
            apply(&mut document, [Command::Undo]);
        }
        prop_assert_eq!((seen(&document), document.is_modified()), (start, false));
    }

    #[test]
    fn a_command_that_fails_changes_nothing(commands in vec(command(), 60)) {
        let mut document = document(GLIDER);
        for command in commands {
            let before = (seen(&document), document.is_modified());
            let places_first = document.floating().is_some_and(|it| it.cut().is_some());
            if document.apply(command, &CancelToken::new()).is_err() && !places_first {
                prop_assert_eq!((seen(&document), document.is_modified()), before);
            }
        }
    }

    #[test]
    fn any_journey_in_time_agrees_with_the_set_engine(goals in vec(0u64..700, 6)) {
        let mut document = document("b2o$2o$bo!");
        let start = document.pattern().clone();
        for goal in goals {
            apply(&mut document, [Command::GoTo(goal.into())]);
            prop_assert_eq!(document.pattern(), &later(&start, goal));
            prop_assert!(!document.is_modified());
        }
    }
}

#[test]
fn going_back_keeps_the_edits_made_until_then() {
    let mut document = document("3o!");
    let block = [(9, 9), (10, 9), (9, 10), (10, 10)];
    let step = || Command::Step(5u8.into());
    apply(
        &mut document,
        [step(), draw(&block, 1), step(), Command::Back(5u8.into())],
    );
    assert_eq!(
        cells(&document),
        [&[(1, -1), (1, 0), (1, 1)], &block[..]].concat()
    );
    apply(&mut document, [Command::Back(1u8.into())]);
    assert_eq!(cells(&document), [(0, 0), (1, 0), (2, 0)]);
    apply(&mut document, [Command::Undo]);
    assert_eq!(cells(&document).len(), 7);
}

#[test]
fn leaving_edits_behind_is_told_and_is_not_saved() {
    let mut document = document("3o!");
    apply(
        &mut document,
        [Command::Step(5u8.into()), draw(&[(9, 9)], 1)],
    );
    let note = document.apply(Command::Reset, &CancelToken::new()).unwrap();
    assert!(note.unwrap().contains("generation 5") && document.is_modified());
}

#[test]
fn a_reset_keeps_what_was_drawn_at_the_start_and_the_name() {
    let mut document = document("3o!");
    let name = Command::Describe {
        name: "Mine".into(),
        author: String::new(),
        comments: String::new(),
    };
    apply(
        &mut document,
        [
            draw(&[(7, 7)], 1),
            Command::Step(9u8.into()),
            name,
            Command::Reset,
        ],
    );
    assert_eq!(cells(&document), [(0, 0), (1, 0), (2, 0), (7, 7)]);
    assert_eq!(document.pattern().name(), Some("Mine"));
}

#[test]
fn a_cancelled_journey_leaves_the_document_where_it_was() {
    let (mut document, cancel) = (document(GLIDER), CancelToken::new());
    cancel.cancel();
    assert!(
        document
            .apply(Command::GoTo(1000u32.into()), &cancel)
            .is_err()
    );
    assert_eq!(*document.pattern(), GLIDER.parse().unwrap());
    assert!(!document.can_undo());
}

#[test]
fn a_hundred_edits_to_a_large_pattern_make_few_copies_and_can_all_be_undone() {
    // A cell in each of 2^16 blocks of 24 bytes, so a hundred copies would be 150 MiB.
    let start: Pattern = (0..1 << 16)
        .map(|at| (at % 256 * 8, at / 256 * 8))
        .collect();
    let mut document = Document::new(start.clone(), Options::new().threads(1).memory(64 << 20));
    apply(&mut document, (0..100).map(|x| draw(&[(x, -9)], 1)));
    assert!(
        document.history_bytes() <= 12 << 20,
        "{}",
        document.history_bytes()
    );
    for left in (0..100u32).rev() {
        apply(&mut document, [Command::Undo]);
        assert_eq!(document.pattern().population(), ((1 << 16) + left).into());
    }
    assert_eq!(*document.pattern(), start);
}
