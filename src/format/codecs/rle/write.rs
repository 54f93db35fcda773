//! Writes RLE as Golly and LifeWiki do.

use std::io::Write;

use num_bigint::{BigInt, BigUint};

use crate::{
    base::error::Error,
    format::{
        WriteError,
        codecs::metadata,
        input::limits::{self, MAX_DIGITS, Sink},
        runs::{live_runs::LiveCells, reader::Letters, state_runs::StateRuns, writer::RunWriter},
    },
    pattern::Pattern,
};

pub(crate) fn write(pattern: &Pattern, to: &mut Sink<'_>) -> Result<(), WriteError> {
    let bounds = pattern.bounds();
    let mut fields = String::new();
    let (mut width, mut height) = (0, 0);
    if let Some(bounds) = &bounds {
        let size = [&bounds.width, &bounds.height].map(u64::try_from);
        let [Ok(columns), Ok(rows)] = size else {
            let reason = "RLE holds widths and heights below 2^64; macrocell holds more";
            return Err(Error::too_large(reason).into());
        };
        (width, height) = (columns, rows);
        if pattern.rule().is_bounded() || (&bounds.x, &bounds.y) != (&BigInt::ZERO, &BigInt::ZERO) {
            let [x, y] = [&bounds.x, &bounds.y].map(BigInt::to_string);
            if x.len().max(y.len()) > MAX_DIGITS {
                return Err(limits::too_many_digits().into());
            }
            fields += &format!(" Pos={x},{y}");
        }
    }
    if *pattern.generation() != BigUint::ZERO {
        fields += &format!(" Gen={}", pattern.generation());
    }
    let cells = LiveCells::shape(pattern, bounds.as_ref())?;
    let states = (pattern.rule().states() > 2)
        .then(|| StateRuns::new(pattern))
        .transpose()?;

    // Golly looks for this line only at the very top.
    if !fields.is_empty() {
        writeln!(to, "#CXRLE{fields}")?;
    }
    metadata::write_hash_lines(pattern, to)?;
    writeln!(to, "x = {width}, y = {height}, rule = {}", pattern.rule())?;
    let mut data = RunWriter::new(to, b"\n");
    match states {
        Some(states) => data.states(&states, Letters::Rle)?,
        None => cells.for_each_run(|run| {
            data.item(run.down, *b"$")?;
            data.item(run.gap, *b"b")?;
            data.item(run.length, *b"o")
        })?,
    }
    data.item(1, *b"!")?;
    Ok(writeln!(to)?)
}
