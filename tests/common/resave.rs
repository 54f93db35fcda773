//! Grids as different programs and people write them.

use proptest::{prelude::*, sample::select};

/// Random rows with a dead cell and a live one in the first.
pub fn rows() -> impl Strategy<Value = Vec<Vec<i32>>> {
    let rows = (3..7usize)
        .prop_flat_map(|width| prop::collection::vec(prop::collection::vec(0..2, width), 2..6));
    rows.prop_map(|mut rows| {
        rows[0][..2].copy_from_slice(&[1, 0]);
        rows
    })
}

/// One way to write a grid.
#[derive(Clone, Debug)]
pub struct GridStyle {
    cells: [&'static str; 2],
    separator: &'static str,
    indent: &'static str,
    /// What stands between rows. Only a table can have blank ones and stay the same.
    gap: &'static str,
}

pub fn grid_style() -> impl Strategy<Value = GridStyle> {
    let indents = || select(&["", "\t", "    "][..]);
    let drawn = &[
        [".", "O"],
        [".", "o"],
        [".", "*"],
        [".", "X"],
        [".", "x"],
        [".", "#"],
        ["0", "1"],
    ][..];
    let drawing = (select(drawn), indents()).prop_map(|(cells, indent)| GridStyle {
        cells,
        separator: "",
        indent,
        gap: "",
    });
    let fields = &[
        ["0", "1"],
        [".", "O"],
        ["0.0", "1.0"],
        ["0E+00", "1E+00"],
        ["0.00e+00", "1.00e+00"],
        ["\"0\"", "\"1\""],
        ["FALSE", "TRUE"],
    ][..];
    let separators = &[" ", "  ", "\t", ",", ", ", ";"][..];
    let table = (
        select(fields),
        select(separators),
        indents(),
        select(&["", "\n", " \n\n", ",,\n"][..]),
    )
        .prop_map(|(cells, separator, indent, gap)| GridStyle {
            cells,
            separator,
            indent,
            gap,
        });
    prop_oneof![1 => drawing, 3 => table]
}

impl GridStyle {
    pub fn write(&self, rows: &[Vec<i32>]) -> String {
        let line = |row: &Vec<i32>| {
            let cells: Vec<_> = row.iter().map(|&cell| self.cells[cell as usize]).collect();
            format!("{}{}\n", self.indent, cells.join(self.separator))
        };
        rows.iter().map(line).collect::<Vec<_>>().join(self.gap)
    }
}

/// One way to save any text.
#[derive(Clone, Debug)]
pub struct Saving {
    title: &'static str,
    line_end: &'static str,
    encoding: &'static str,
}

pub fn saving() -> impl Strategy<Value = Saving> {
    let titles = &[
        "",
        "\n\n",
        "Generation 0\n",
        "2024-01-05\n",
        "Zoë's soup (3x3), take 2\n\n",
        "# saved today\n",
        "Results,,\n",
    ][..];
    let encodings = &[
        "UTF-8",
        "UTF-8 with a mark",
        "UTF-16LE",
        "UTF-16BE",
        "Latin-1",
    ][..];
    (
        select(titles),
        select(&["\n", "\r\n", "\r"][..]),
        select(encodings),
    )
        .prop_map(|(title, line_end, encoding)| Saving {
            title,
            line_end,
            encoding,
        })
}

impl Saving {
    pub fn bytes(&self, text: &str) -> Vec<u8> {
        let text = format!("{}{text}", self.title).replace('\n', self.line_end);
        let marked = format!("\u{feff}{text}");
        match self.encoding {
            "UTF-8" => text.into(),
            "UTF-16LE" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "UTF-16BE" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            "Latin-1" => text.chars().map(|c| c as u8).collect(),
            _ => marked.into(),
        }
    }
}
