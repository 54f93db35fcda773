//! Boards as text.

use proptest::prelude::*;
use sparselife::{Pattern, board::Board};

use crate::common::{resave, seeded};

#[test]
fn a_matrix_is_read_as_a_board_and_as_a_pattern_however_it_was_pasted() {
    for text in [
        "[[0,1,0],[1,1,0]]",
        "board = [[0,1,0],[1,1,0]]",
        "Input: board = [[0,1,0],[1,1,0]]",
        "Output: [[0,1,0],[1,1,0]]",
        "int[][] board = {{0, 1, 0}, {1, 1, 0}};",
        "const board: number[][] = [\n  [0, 1, 0],\n  [1, 1, 0],\n];\n",
        "((0, 1, 0), (1, 1, 0))",
        "[[0 1 0]\n [1 1 0]]",
        "[0, 1, 0]\n[1, 1, 0]",
        "[0 1\n 0]\n[1 1\n 0]",
        "[0 1 0; 1 1 0]",
        "A = [0,1,0;1,1,0;];",
        "A = [\n  0 1 0;\n  1 1 0\n]",
        "[0 1 0\r\n 1 1 0]",
        "int cells[] = {0, 1, 0,\n               1, 1, 0};",
        "010\n110\n",
        "0,1,0\r1,1,0\r",
        "0;1;0\n1;1;0",
        r#"[["0","1","0"],["1","1","0"]]"#,
        "[[0. 1. 0.]\n [1.0 1.0 0.0]]",
        "\u{feff}0 1 0\r\n1\t1\t0\r\n\r\n",
        "0,1,0,\n1, 1, 0",
        "Board (2x3)\n\n[[0,1,0],[1,1,0]]",
        "a,b,c\n0,1,0\n,,\n1,1,0",
        "array([[0, 1, 0],\n       [1, 1, 0]], dtype=uint8)",
        "[[False, True, False], [True, True, False]]",
        "Step this:\n```\n.#.\n\n##.\n```\nThanks",
        "> 0 1 0\n> 1 1 0",
        "!Name: Ragged\n.O.\nOO",
        ",X,\nX,X,",
        ",X,\n\nX,X,\n\n",
        "\tX\t\n\nX\tX\t\n",
        "grid = np.array([[0., 1., 0.],\n                 [1., 1., 0.]])",
        "# my board\nboard = [\n [\n  0,\n  1,\n  0\n ],\n [\n  1,\n  1,\n  0\n ]\n]",
        "{{0, 1, 0}, {1, 1, 0}}",
        "Try:\n```python\nboard = [[0,1,0],\n         [1,1,0]]\n```\nThanks",
        "> board = [[0,1,0],\n>          [1,1,0]]",
        "[[0,1,0],[1,1,0]]\n\nWhat comes next?",
        "board = [[0,1,0],[1,1,0]]; // a corner\nprint(board)",
        "010\n110\nWhat comes next?\n",
        "0,1,0\n1,1,0\n\nThanks\n",
    ] {
        let board: Board = text
            .parse()
            .unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(board.rows(), [[0, 1, 0], [1, 1, 0]], "{text}");
        assert_is_the_same_pattern(text, &board);
    }
    let declared: Board = "board = 0 1 0\n1 1 0".parse().unwrap();
    assert_eq!(declared.rows(), [[0, 1, 0], [1, 1, 0]]);
}

#[track_caller]
fn assert_is_the_same_pattern(text: &str, board: &Board) {
    let pattern: Pattern = (text.parse()).unwrap_or_else(|error| panic!("{text}: {error}"));
    assert_eq!(pattern.cells(), board.placed_at((0, 0)).cells(), "{text}");
}

#[test]
fn an_empty_line_is_a_dead_row_unless_a_dead_row_would_be_spelled_out() {
    for (text, rows) in [
        ("OO\n\nOO\n", "11\n00\n11"),
        ("##\n\n##\n", "11\n00\n11"),
        ("O\n\n.O\n", "10\n00\n01"),
        ("O.\n\n.O\n", "10\n00\n01"),
        ("O.\n.O\n\nOO\n", "10\n01\n00\n11"),
        ("!Name: Far\nO.\n\n.O\n\nOO\n", "10\n00\n01\n00\n11"),
        ("X\t\tX\n\t\t\n\tX\t\n", "101\n000\n010"),
        ("X,\n\n,\n\n,X\n", "10\n00\n01"),
        ("O.\n\n.O\n\nOO\n", "10\n01\n11"),
        ("#.\n.#\n\n##\n", "10\n01\n11"),
        ("101\n\n011\n110\n", "101\n011\n110"),
    ] {
        let board: Board = rows.parse().unwrap();
        assert_eq!(text.parse().as_ref(), Ok(&board), "{text}");
        assert_is_the_same_pattern(text, &board);
    }
}

#[test]
fn what_may_be_more_cells_is_never_passed_over_as_words() {
    for text in [
        "[[0,1,0]],[1,1,0]]",
        "[[0,1,0]]\n1 1 0",
        "Input: [[0,1,0]]\nOutput: [[0,0,0]]",
        "array([[0, 1, ..., 1],\n [1, 1, ..., 0]])",
        "0 1 0\n1 1 0\nnan nan nan",
        "010\n110\nabc",
        "[0 1 0; 1 1]",
        "[0 1 0; 1 1 0",
        "[0 1 0;; 1 1 0]",
        "[0 1 0; 1 1 0]\n[1 1 0]",
        "(1) First, draw a glider.",
    ] {
        assert!(text.parse::<Board>().is_err(), "{text}");
        assert!(text.parse::<Pattern>().is_err(), "{text}");
    }
}

#[test]
fn rows_on_one_line_are_never_read_as_one_row() {
    for text in ["0 1 0;1 1 0", "0 1 0, 1 1 0", ". O . | O O .", "0 1\t1 0\n"] {
        let error = text.parse::<Board>().unwrap_err().to_string();
        assert!(error.contains("one row or several"), "{text}: {error}");
        assert!(text.parse::<Pattern>().is_err(), "{text}");
    }
    for text in ["0; 1; 0", "[0, 1, 0]", "[\n  0,\n  1,\n  0\n]"] {
        assert_eq!(text.parse::<Board>().unwrap().rows(), [[0, 1, 0]], "{text}");
    }
}

#[test]
fn brackets_in_prose_are_no_pattern() {
    for text in ["cells = [(0,1),(1,1)]", "Start at: (0, 1)", "See\n[1]\n"] {
        assert!(text.parse::<Pattern>().is_err(), "{text}");
    }
    let post: Pattern = "Flip by m = [[0,1],[1,0]]\nx = 3, y = 1\n3o!"
        .parse()
        .unwrap();
    assert_eq!(post.population(), 3u32.into());
}

#[test]
fn bad_text_is_refused_with_its_place_and_cause() {
    for (text, message) in [
        ("", "the board is empty"),
        ("[]", "the board is empty"),
        (
            "[[0,1],[1,2]]",
            "row 1, column 1: a cell must be 0 or 1, not '2'",
        ),
        (
            "[[0,10]]",
            "row 0, column 1: a cell must be 0 or 1, not '10'",
        ),
        (
            "[[0.1]]",
            "row 0, column 0: a cell must be 0 or 1, not '0.1'",
        ),
        (
            "01\n1\x1b",
            "row 1, column 1: a cell must be 0 or 1, not '\\u{1b}'",
        ),
        (
            "0,,1",
            "row 0, column 1: a cell must be 0 or 1, not nothing",
        ),
        ("[[0,,1]]", "row 0, column 1: expected 0 or 1"),
        ("[[[0]]]", "row 0, column 0: expected 0 or 1"),
        (
            "[[0,1],[1,0]",
            "row 2, column 0: expected the matching closing",
        ),
        (
            "[[0,1],[1}]",
            "row 1, column 1: expected the matching closing",
        ),
        ("[[0,1],1]", "row 1, column 0: expected a row in brackets"),
        (
            "[[1]] [[0]]",
            "row 1, column 0: expected the end of the board",
        ),
        ("011\n01", "row 1, column 2: the board is ragged"),
        (
            "nan,1,0\n0,1,0",
            "row 0, column 0: a cell must be 0 or 1, not 'nan'",
        ),
        ("O O\nO O", "ambiguous board"),
    ] {
        let error = text.parse::<Board>().unwrap_err().to_string();
        assert!(error.starts_with(message), "{text:?}: {error}");
    }
}

#[test]
fn serde_writes_a_matrix_and_reads_only_a_sound_one() {
    let board: Board = serde_json::from_str("[[0, 1], [1, 1]]").unwrap();
    assert_eq!(serde_json::to_string(&board).unwrap(), "[[0,1],[1,1]]");
    let error = serde_json::from_str::<Board>("[[0,1],[1]]").unwrap_err();
    assert!(error.to_string().starts_with("row 1, column 1"), "{error}");
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_board_reads_the_same_however_it_is_saved(
        rows in resave::rows(), style in resave::grid_style(), saving in resave::saving(),
    ) {
        let (bytes, mut text) = (saving.bytes(&style.write(&rows)), Vec::new());
        std::io::copy(&mut sparselife::format::decode(&bytes[..]).unwrap(), &mut text).unwrap();
        prop_assert_eq!(String::from_utf8_lossy(&text).parse(), Board::new(rows));
    }

    #[test]
    fn whatever_parses_keeps_every_digit(text in r"[\[\]\[\]{}01010,, \n;é]{0,14}") {
        if let Ok(board) = text.parse::<Board>() {
            let digits = |text: &str| text.matches(['0', '1']).collect::<String>();
            prop_assert_eq!(digits(&board.to_string()), digits(&text));
        }
    }
}
