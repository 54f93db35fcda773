//! Another separator, case, encoding or line end, blank rows and a title change no pattern.

use proptest::{prelude::*, sample::select};
use sparselife::{
    Pattern,
    format::{self, Format},
};

use crate::{
    WRITABLE, cells,
    common::{resave, seeded},
    read, written,
};

pub fn live_cells(rows: &[Vec<i32>]) -> Vec<(i64, i64)> {
    let numbered = rows
        .iter()
        .zip(0..)
        .flat_map(|(row, y)| row.iter().zip(0..).map(move |(&cell, x)| (cell, x, y)));
    numbered
        .filter(|&(cell, ..)| cell == 1)
        .map(|(_, x, y)| (x, y))
        .collect()
}

#[test]
fn spreadsheets_may_leave_dead_cells_empty_or_use_decimal_commas() {
    for text in [
        ",X,\n,,\nX,,X\n",
        "\t1\t\n\t\t\n1\t\t1\n",
        "0,0;1,0;0,0\n0,0;0,0;0,0\n1,0;0,0;1,0\n",
        ",0,1,0,\n,0,0,0,\n,1,0,1,\n",
    ] {
        assert_eq!(
            cells(&read(text).pattern),
            [(1, 0), (0, 2), (2, 2)],
            "{text}"
        );
    }
    assert_eq!(cells(&read("1.0\n0.0\n1.0\n").pattern), [(0, 0), (0, 2)]);
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_grid_reads_the_same_however_it_is_saved(
        rows in resave::rows(), style in resave::grid_style(), saving in resave::saving(),
    ) {
        let bytes = saving.bytes(&style.write(&rows));
        let loaded = format::read(&bytes[..]).map_err(|error| error.to_string());
        prop_assert_eq!(loaded.map(|loaded| cells(&loaded.pattern)), Ok(live_cells(&rows)));
    }

    #[test]
    fn a_file_reads_the_same_however_it_is_saved(
        rows in resave::rows(), format in select(&WRITABLE[..]), saving in resave::saving(),
        case in select(&[str::to_string as fn(&str) -> String, str::to_lowercase, str::to_uppercase][..]),
        has_blank_lines: bool,
    ) {
        let pattern = Pattern::from_iter(live_cells(&rows)).union(&Pattern::from_iter([(0, 7), (1, 7), (2, 7)]));
        let mut text = case(&written(&pattern, format));
        if has_blank_lines && format != Format::Plaintext {
            text = text.replace('\n', "\n\n");
        }
        let loaded = format::read(&saving.bytes(&text)[..]).map_err(|error| error.to_string());
        prop_assert_eq!(loaded.map(|loaded| loaded.pattern), Ok(pattern), "{}", text);
    }
}
