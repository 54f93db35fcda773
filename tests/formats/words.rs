//! Words beside a pattern: what could be cells is read or refused, and what is skipped is told.

use proptest::{
    prelude::*,
    sample::{Index, select},
};
use sparselife::{
    Pattern,
    board::Board,
    format::{self, ReadOptions, Warning},
    resolve_all,
};

use crate::{
    cells,
    common::{resave, seeded},
    read,
    resaved::live_cells,
};

const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

const WORDS: [&str; 14] = [
    "note",
    "[1]",
    "gen 0",
    "top",
    "last row",
    "by me",
    "Glider:",
    "row 7:",
    "(see below)",
    "Thanks!",
    "<- this one is the last that we could find in it",
    "// a remark",
    "`here`",
    "première ligne",
];

/// The same rows in each notation but the grids of [`resave`].
fn notations(rows: &[Vec<i32>]) -> Vec<String> {
    let drawn = |[dead, live]: [&str; 2], between: &str| -> Vec<String> {
        let letter = |&cell: &i32| if cell == 1 { live } else { dead };
        let row = |row: &Vec<i32>| row.iter().map(letter).collect::<Vec<_>>().join(between);
        rows.iter().map(row).collect()
    };
    let ragged = |live| {
        let rows = drawn([".", live], "");
        let rows = rows.iter().map(|row| match row.trim_end_matches('.') {
            "" => ".",
            row => row,
        });
        rows.collect::<Vec<_>>().join("\n")
    };
    let pairs = |between: &str| {
        let pairs = live_cells(rows).into_iter();
        let pairs = pairs.map(|(x, y)| format!("{x}{between}{y}"));
        pairs.collect::<Vec<_>>().join("\n")
    };
    let runs = drawn(["b", "o"], "").join("$\n");
    let (numbers, spaced) = (drawn(["0", "1"], ", "), drawn(["0", "1"], " "));
    vec![
        ragged("O"),
        format!("!Name: Some cells\n{}", ragged("O")),
        format!("#Life 1.05\n#P 0 0\n{}", ragged("*")),
        format!("#Life 1.06\n{}", pairs(" ")),
        pairs(" "),
        pairs(","),
        format!("x = {}, y = {}\n{runs}!", rows[0].len(), rows.len()),
        format!("{runs}!"),
        format!("[[{}]]", numbers.join("],\n [")),
        format!("board = [\n  [{}],\n]", numbers.join("],\n  [")),
        format!("[{}]", numbers.join("]\n[")),
        format!("[{}]", spaced.join("\n ")),
        format!("#MCell 4\n#L {}", drawn([".", "A"], "").join("$\n#L ")),
    ]
}

/// Rows, and a text that holds them.
fn written_rows() -> impl Strategy<Value = (Vec<Vec<i32>>, String)> {
    // So that a list has two pairs, which are no grid.
    let rows = || {
        resave::rows().prop_map(|mut rows| {
            rows[1][2] = 1;
            rows
        })
    };
    let grid = (rows(), resave::grid_style());
    let grid = grid.prop_map(|(rows, style)| (style.write(&rows), rows));
    let other = (rows(), any::<Index>());
    let other = other.prop_map(|(rows, at)| (at.get(&notations(&rows)).clone(), rows));
    prop_oneof![grid, other].prop_map(|(text, rows)| (rows, text))
}

/// Where words go: on a line, or on a line of their own above or below it.
#[derive(Clone, Copy, Debug)]
enum Side {
    Before,
    After,
    Above,
    Below,
}

fn additions() -> impl Strategy<Value = Vec<(Index, Side, &'static str)>> {
    let side = select(&[Side::Before, Side::After, Side::Above, Side::Below][..]);
    prop::collection::vec((any::<Index>(), side, select(&WORDS[..])), 1..3)
}

fn with_words(text: &str, additions: &[(Index, Side, &str)]) -> String {
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    for (at, side, words) in additions {
        let line = at.get_mut(&mut lines);
        *line = match side {
            Side::Before => format!("{words} {line}"),
            Side::After => format!("{line} {words}"),
            Side::Above => format!("{words}\n{line}"),
            Side::Below => format!("{line}\n{words}"),
        };
    }
    lines.join("\n")
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn words_on_any_line_leave_the_cells_as_they_were_or_are_refused(
        (rows, text) in written_rows(), additions in additions(),
    ) {
        let text = with_words(&text, &additions);
        if let Ok(loaded) = format::read(text.as_bytes()) {
            prop_assert_eq!(cells(&loaded.pattern), live_cells(&rows), "{}", text);
        }
        let streamed: Result<Vec<_>, _> = resolve_all(text.as_bytes(), &ReadOptions::new()).collect();
        if let Ok(streamed) = streamed {
            prop_assert_eq!(cells(&streamed[0].pattern), live_cells(&rows), "{}", text);
        }
    }

    #[test]
    fn words_on_any_line_leave_a_board_as_it_was_or_are_refused(
        rows in resave::rows(), style in resave::grid_style(), matrix in 0..8usize, additions in additions(),
    ) {
        let text = notations(&rows)[8..12].get(matrix).cloned().unwrap_or_else(|| style.write(&rows));
        let text = with_words(&text, &additions);
        if let Ok(board) = text.parse::<Board>() {
            prop_assert_eq!(board.rows(), rows, "{}", text);
        }
    }

    #[test]
    fn a_line_of_words_above_or_below_is_skipped_with_a_warning(
        (rows, text) in written_rows(), is_above: bool,
    ) {
        let (line, text) = match is_above {
            true => (1, format!("Seen last week\n{text}")),
            false => (text.lines().count() as u64 + 1, format!("{}\nSeen last week", text.trim_end())),
        };
        let loaded = format::read(text.as_bytes()).map_err(|error| TestCaseError::fail(format!("{text}\n{error}")))?;
        prop_assert_eq!(cells(&loaded.pattern), live_cells(&rows), "{}", text);
        prop_assert!(matches!(loaded.warnings[..], [Warning::Skipped { line: at, count: 1, .. }] if at == line), "{}", text);
    }
}

#[test]
fn a_heading_says_which_column_is_x() {
    let pairs = |between: &str, is_y_first: bool| -> String {
        let pairs = GLIDER.map(|(x, y)| if is_y_first { (y, x) } else { (x, y) });
        pairs.map(|(a, b)| format!("{a}{between}{b}\n")).concat()
    };
    for (heading, between, is_y_first) in [
        ("x,y", ",", false),
        ("y,x", ",", true),
        ("\"Y\";\"X\"", ";", true),
        ("y x", " ", true),
        ("# y x", " ", true),
        ("# columns: y x", " ", true),
        ("# y down, x right", " ", false),
        ("# reflected in y, x", ",", false),
        ("row\tcolumn", "\t", true),
        ("col, row", ", ", false),
        ("cell_y,cell_x\n", ",", true),
    ] {
        let loaded = read(format!("{heading}\n{}", pairs(between, is_y_first)));
        assert_eq!(cells(&loaded.pattern), GLIDER, "{heading}");
        assert_eq!(loaded.warnings, [], "{heading}");
    }
    for pairs in ["\"0\",\"1\"\n\"1\",\"1\"", "0.0,1.0\n1E+00,1E+00"] {
        assert_eq!(
            cells(&read(format!("y,x\n{pairs}")).pattern),
            [(1, 0), (1, 1)]
        );
    }
    assert_eq!(cells(&read("y,x\n0,1\n1,1").pattern), [(1, 0), (1, 1)]);
}

#[test]
fn a_table_of_something_else_is_refused_by_its_heading() {
    for (heading, rows) in [
        ("year,count", "2019,5\n2020,7"),
        ("Year\tSales in all", "2019\t5\n2020\t7"),
        ("year count", "2019 5\n2020 7"),
        ("# year,count", "2019,5\n2020,7"),
        ("# year count", "2019 5\n2020 7"),
        ("#gen\tpop", "0\t5\n10\t9\n20\t9"),
        ("Fiscal year and count", "2019 5\n2020 7"),
        ("y down, x right", "1,0\n2,1\n0,2"),
        ("x,y,alive", "0,0,1\n1,0,1\n1,1,0"),
        ("Given as y and then x", "0 1\n1 2"),
    ] {
        let error = format!("{heading}\n{rows}").parse::<Pattern>().unwrap_err();
        assert!(error.to_string().contains(heading), "{error}");
    }
}

#[test]
fn a_short_row_with_words_is_refused() {
    for text in [
        ".OO\nOO.\nO last",
        "O top\n.OO\nOO.",
        "O.\n.O\nOOlast",
        "OO\nO.O\n.Olast",
    ] {
        assert!(text.parse::<Pattern>().is_err(), "{text}");
    }
}

#[test]
fn two_columns_of_a_rule_s_states_could_be_a_grid() {
    let options = sparselife::format::ReadOptions::new().rule("/2/3".parse().unwrap());
    assert!(options.read("0,1\n2,1".as_bytes()).is_err());
    let grid = options.read("!\n0,1\n2,1".as_bytes()).unwrap().pattern;
    assert_eq!(grid.state_counts().len(), 2);
}

#[test]
fn rows_of_any_length_are_the_same_board_and_pattern_in_any_brackets() {
    for width in [3, 2047, 2048, 3000, 40_000] {
        let row = |y| (0..width).map(|x| i32::from(x + 1 + y == width)).collect();
        let rows: Vec<Vec<i32>> = (0..3).map(row).collect();
        for text in &notations(&rows)[8..12] {
            for text in [
                text.clone(),
                text.replace("\n ", ";"),
                format!("A title\n{text}"),
            ] {
                // Only the rows in one pair of brackets may be parted by semicolons.
                let is_sound = !text.contains(';') || !text.contains(',');
                let board = text.parse::<Board>().ok().map(Vec::from);
                let pattern = text.parse::<Pattern>().ok().map(|it| cells(&it));
                assert_eq!(board, is_sound.then(|| rows.clone()), "{width}: {text:.30}");
                assert_eq!(
                    pattern,
                    is_sound.then(|| live_cells(&rows)),
                    "{width}: {text:.30}"
                );
            }
        }
    }
}

#[test]
fn every_pattern_of_a_long_file_is_counted() {
    for one in [
        "x = 3, y = 1\n3o!\n",
        "3o!\n",
        "!Name: Blinker\nOOO\n",
        "#Life 1.06\n0 0\n1 0\n2 0\n",
    ] {
        let text = format!("Blinkers\n{}", one.repeat(100_000));
        let loaded = read(&text);
        assert_eq!(cells(&loaded.pattern), [(0, 0), (1, 0), (2, 0)]);
        assert!(
            matches!(
                loaded.warnings[0],
                Warning::MorePatterns { count: 100_000, .. }
            ),
            "{one}"
        );
    }
}

#[test]
fn a_final_ctrl_z_changes_nothing() {
    let rows = [vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1]];
    let others = [
        "[M2]\n$$$$$$$.*\n..*$***\n4 0 1 0 2",
        "{\"cells\":[[1,0],[2,1],[0,2],[1,2],[2,2]]}",
        "!\n1k@!\n.O\n2.O\n3O",
        "0,1,0\n0,0,1\n1,1,1",
    ];
    for text in notations(&rows).into_iter().chain(others.map(String::from)) {
        for end in ["\x1a", "\r\n\x1a", "\n\x1a\x1a\r\n"] {
            let loaded = read(format!("{text}{end}"));
            assert_eq!(cells(&loaded.pattern), GLIDER, "{text}");
            assert_eq!(loaded.warnings, [], "{text}");
        }
    }
    assert_eq!(
        "01\r\n11\r\n\x1a".parse::<Board>().unwrap().rows(),
        [[0, 1], [1, 1]]
    );
}

#[test]
fn a_rule_file_may_end_with_ctrl_z_too() {
    let text = format!("{}\x1a", crate::common::LIFE_AS_A_TABLE);
    assert_eq!(
        format::read_rule(text.as_bytes()).unwrap().to_string(),
        "Tabled"
    );
}

#[test]
fn pairs_may_stand_under_life_105_or_a_bare_r() {
    for top in ["#Life 1.05", "#Life 1.05\n#R\n#N", "#R", "#C Xlife\n#R "] {
        assert_eq!(
            cells(&read(format!("{top}\n 0 0\n1 1\n")).pattern),
            [(0, 0), (1, 1)],
            "{top}"
        );
    }
}

#[test]
fn digits_are_states_under_a_rule_that_has_them() {
    let under = |rule: &str, text: &str| {
        let options = ReadOptions::new().rule(rule.parse().unwrap());
        options
            .read(text.as_bytes())
            .map(|it| it.pattern.to_string())
    };
    for text in [
        "0 2 1\n2 2 0",
        "021\n220",
        "Generation 7\n0,2,1\n2,2,0",
        "0.0e+00 2.0e+00 1.0e+00\n2.0e+00 2.0e+00 0.0e+00",
        "[[0,2,1],[2,2,0]]",
        "board = [0 2 1\n2 2 0]",
    ] {
        assert!(
            under("/2/3", text).unwrap().ends_with("\n.BA$2B!\n"),
            "{text}"
        );
        assert!(under("B3/S23", text).is_err(), "{text}");
        let error = under("/2/3", &text.replace('1', "3")).unwrap_err();
        assert!(error.to_string().contains("0 to 2"), "{text}: {error}");
    }
    assert!(
        under("/2/256", "255 0 25\n0 1 0")
            .unwrap()
            .ends_with("\nyO.pA$.A!\n")
    );
    assert!(under("/2/3", "021\n220\n202 // the last row").is_err());
}

#[test]
fn a_rule_below_its_pattern_is_found_in_a_stream_too() {
    let text = format!(
        "x = 3, y = 1, rule = Tabled\n3o!\n\n{}x = 1, y = 1\no!",
        crate::common::LIFE_AS_A_TABLE
    );
    let patterns = resolve_all(text.as_bytes(), &ReadOptions::new());
    let rules: Vec<_> = patterns
        .map(|it| it.unwrap().pattern.rule().to_string())
        .collect();
    assert_eq!(rules, ["Tabled", "B3/S23"]);
}
