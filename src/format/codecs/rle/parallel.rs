//! RLE data on several threads.
//!
//! A quick scan of the `$`s finds the row that each piece starts on. Pieces end where a row of
//! blocks does, so their blocks need only be put one after another.

use std::mem;

use rayon::{ThreadPool, prelude::*};

use crate::format::{
    error::ReadResult,
    input::text::Text,
    runs::{
        parallel::{self, PIECE_BYTES},
        reader::{RowStart, RunReader},
        row_packer::Packed,
        triplet::Alphabet,
    },
};

/// The most memory for the blocks of a piece. Only long runs of live cells need more.
const PIECE_MEMORY: usize = 12 * PIECE_BYTES;

struct Piece<'a> {
    text: &'a [u8],
    start: RowStart,
    rows: u64,
}

/// Reads whole rows of blocks, up to the first piece that holds more than cells, counts and `$`.
pub(super) fn read(
    text: &mut Text<'_>,
    mut start: RowStart,
    runs: &mut RunReader,
    alphabet: &Alphabet,
    pool: &ThreadPool,
) -> ReadResult<()> {
    // The blocks of one batch are stored while the next is parsed.
    let mut waiting = Vec::new();
    // Their memory is then used again, since fresh pages cost as much as the parsing.
    let mut spare = Vec::new();
    let mut is_plain = true;
    while is_plain {
        let pieces = split(parallel::batch(text, pool)?, start);
        spare.resize_with(pieces.len(), Packed::default);
        let jobs = pieces.par_iter().zip(mem::take(&mut spare)).with_max_len(1);
        let (stored, parsed): (_, Vec<_>) = pool.join(
            || store(&waiting, runs),
            || {
                jobs.map(|(piece, spare)| parse(piece, alphabet, spare))
                    .collect()
            },
        );
        stored?;
        spare.extend(waiting.drain(..).map(|(packed, _)| packed));
        let mut length = 0;
        for (piece, packed) in pieces
            .iter()
            .zip(parsed.into_iter().map_while(|packed| packed))
        {
            length += piece.text.len();
            start = piece.start.below(piece.rows);
            waiting.push((packed, piece.rows));
        }
        is_plain = length > 0 && waiting.len() == pieces.len();
        text.consume(length);
    }
    store(&waiting, runs)
}

fn store(pieces: &[(Packed, u64)], runs: &mut RunReader) -> ReadResult<()> {
    pieces
        .iter()
        .try_for_each(|(packed, rows)| runs.append_rows(packed, *rows))
}

/// Whatever follows the last whole piece is left out.
fn split(batch: &[u8], mut start: RowStart) -> Vec<Piece<'_>> {
    let (mut pieces, mut from, mut rows) = (Vec::new(), 0, 0);
    for at in memchr::memchr_iter(b'$', batch) {
        let Some(count) = final_count(&batch[from..at]) else {
            break;
        };
        let before = start.below(rows);
        rows += u64::from(count.max(1));
        if at - from >= PIECE_BYTES && start.below(rows).block_row() > before.block_row() {
            let text = &batch[from..=at];
            pieces.push(Piece { text, start, rows });
            (from, start, rows) = (at + 1, start.below(rows), 0);
        }
    }
    pieces
}

/// The count that `text` ends in, or 0; `None` if it is huge.
fn final_count(text: &[u8]) -> Option<u32> {
    let bytes = text.iter().rev().filter(|byte| !byte.is_ascii_whitespace());
    let mut digits = bytes.take_while(|byte| byte.is_ascii_digit()).zip(0..);
    digits.try_fold(0u32, |count, (digit, place)| {
        count.checked_add(
            10u32
                .checked_pow(place)?
                .checked_mul((digit - b'0').into())?,
        )
    })
}

fn parse(piece: &Piece<'_>, alphabet: &Alphabet, spare: Packed) -> Option<Packed> {
    let mut runs = RunReader::resumed(piece.start, PIECE_MEMORY, spare).ok()?;
    let mut text = piece.text;
    runs.read_rows(&mut text, alphabet).ok()?;
    (text.is_empty() && runs.row_start()? == piece.start.below(piece.rows))
        .then(|| runs.into_packed())
}
