//! A table whose columns line up.

use std::io::{self, Write};

/// Writes rows under their headings: the last column to the left, the others to the right. A table
/// with no rows is left out.
pub fn write_columns(
    headings: &[&str],
    mut rows: Vec<Vec<String>>,
    out: &mut impl Write,
) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    rows.insert(0, headings.iter().map(|&text| text.into()).collect());
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..headings.len() - 1).map(width).collect();
    for row in &rows {
        for (text, width) in row.iter().zip(&widths) {
            write!(out, "{text:>width$}  ")?;
        }
        writeln!(out, "{}", row[widths.len()])?;
    }
    Ok(())
}
