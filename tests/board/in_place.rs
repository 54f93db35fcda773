//! The step itself, and what it refuses.

use sparselife::board::{self, Board, Error, Outcome};

use crate::CASES;

fn rows(json: &str) -> Vec<Vec<i32>> {
    serde_json::from_str(json).unwrap()
}

/// The error for these rows, which must be left as they were.
fn refusal(json: &str) -> Error {
    let mut stepped = rows(json);
    let error = board::step(&mut stepped).unwrap_err();
    assert_eq!(stepped, rows(json));
    assert_eq!(Board::new(stepped), Err(error.clone()));
    error
}

#[test]
fn known_boards_step_to_their_next_generations() {
    for (before, after) in CASES {
        let mut own_rows = rows(before);
        board::step(&mut own_rows).unwrap();
        assert_eq!(own_rows, rows(after));

        let mut board = Board::new(rows(before)).unwrap();
        board.step();
        assert_eq!(board.to_string(), after);
    }
}

#[test]
fn rows_may_be_arrays_or_slices_of_one_buffer() {
    let mut arrays = [[1, 1], [1, 0]];
    board::step(&mut arrays).unwrap();
    assert_eq!(arrays, [[1, 1], [1, 1]]);

    let mut flat = [0, 1, 0, 0, 1, 0, 0, 1, 0];
    board::step(&mut flat.chunks_mut(3).collect::<Vec<_>>()).unwrap();
    assert_eq!(flat, [0, 0, 0, 1, 1, 1, 0, 0, 0]);
}

#[test]
fn an_empty_board_is_refused() {
    for json in ["[]", "[[]]", "[[],[]]"] {
        assert_eq!(refusal(json), Error::Empty);
    }
}

#[test]
fn a_ragged_board_is_refused_at_its_first_missing_or_extra_cell() {
    assert!(matches!(
        refusal("[[1,1,1],[1,1,1],[1]]"),
        Error::Ragged {
            row: 2,
            column: 1,
            ..
        }
    ));
    assert!(matches!(
        refusal("[[1,1],[1,0,1]]"),
        Error::Ragged {
            row: 1,
            column: 2,
            ..
        }
    ));
}

#[test]
fn other_values_are_refused_even_if_they_look_like_marks() {
    for value in [-1, 2, 7, i32::MIN] {
        assert_eq!(
            refusal(&format!("[[1,1,1],[0,0,{value}]]")).to_string(),
            format!("row 1, column 2: a cell must be 0 or 1, not {value}")
        );
    }
}

#[test]
fn a_watcher_sees_counts_of_the_old_generation_on_a_half_marked_board() {
    let mut board: Board = "[[1,1,1],[1,1,0],[0,0,0],[0,0,1]]".parse().unwrap();
    let (mut visits, mut marked) = (Vec::new(), Vec::new());
    board.step_watched(|visit, rows| {
        visits.push(visit);
        marked = rows.to_vec();
    });

    let counts: Vec<_> = visits.iter().map(|visit| visit.neighbours).collect();
    assert_eq!(counts, [3, 4, 2, 3, 4, 3, 2, 3, 2, 0, 1, 0]);
    assert_eq!(marked, [[1, -1, 1], [1, -1, 2], [0, 2, 0], [0, 0, -1]]);
    assert_eq!(
        [0, 1, 5, 6, 11].map(|at| visits[at].outcome()),
        [
            Outcome::Survival,
            Outcome::Overpopulation,
            Outcome::Reproduction,
            Outcome::StaysDead,
            Outcome::Underpopulation
        ]
    );
}
