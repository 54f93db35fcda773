//! `board --explain`: the in-place step, told as it runs.

use std::io::{self, Write};

use sparselife::{
    BigUint,
    board::{Board, Visit},
};

pub const FIRST_PASS: &str = "Pass 1: mark live→dead as -1 and dead→live as 2.";
pub const COUNTING: &str = "A neighbour counts as live when its absolute value is 1.";
pub const SECOND_PASS: &str = "Pass 2: turn -1 into 0 and 2 into 1.";

/// Explains each step, and ends with the matrix that `board` prints without `--explain`.
pub fn write(out: &mut impl Write, mut board: Board, generations: &BigUint) -> io::Result<()> {
    let mut generation = BigUint::ZERO;
    write_matrix(out, "Generation 0:", board.rows())?;
    while generation < *generations {
        generation += 1u8;
        writeln!(out, "{FIRST_PASS}\n{COUNTING}\n")?;
        writeln!(out, "  row  column  cell  neighbours  writes  rule")?;
        let last = (board.height() - 1, board.width() - 1);
        let mut written = Ok(());
        board.step_watched(|visit, marked| {
            if written.is_ok() {
                written = write_visit(out, visit);
            }
            if written.is_ok() && (visit.row, visit.column) == last {
                written = write_matrix(out, "\nThe marked board:", marked);
            }
        });
        written?;
        let heading = format!("{SECOND_PASS}\n\nGeneration {generation}:");
        write_matrix(out, &heading, board.rows())?;
    }
    Ok(serde_json::to_writer(out, &board)?)
}

pub fn state(visit: Visit) -> &'static str {
    if visit.was_live() { "live" } else { "dead" }
}

fn write_visit(out: &mut impl Write, visit: Visit) -> io::Result<()> {
    let Visit {
        row,
        column,
        neighbours,
        mark,
        ..
    } = visit;
    let (state, rule) = (state(visit), visit.outcome());
    writeln!(
        out,
        "{row:5}{column:8}  {state}{neighbours:12}{mark:8}  {rule}"
    )
}

fn write_matrix(out: &mut impl Write, heading: &str, rows: &[Vec<i32>]) -> io::Result<()> {
    writeln!(out, "{heading}")?;
    for row in rows {
        row.iter().try_for_each(|cell| write!(out, "{cell:3}"))?;
        writeln!(out)?;
    }
    writeln!(out)
}
