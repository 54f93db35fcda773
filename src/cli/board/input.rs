//! MATRIX: an argument, a file or standard input.

use std::{
    fs::File,
    io::{self, IsTerminal, Read},
    path::Path,
};

use anyhow::{Context, bail};
use serde::Deserialize;
use sparselife::{
    board::{Board, Error},
    format,
};

use crate::cli::exit::Usage;

/// The most text that is read: room for the largest matrix that `--infinite` prints.
const MAX_TEXT_BYTES: u64 = 256 << 20;

pub enum Matrix {
    Cells(Board),
    /// `[]`, or this many rows with nothing in them.
    Empty(usize),
}

pub fn read(matrix: Option<&str>) -> anyhow::Result<Matrix> {
    let looks_like_a_matrix = |text: &str| {
        text.contains(['[', '{', '(', '=', '\n'])
            || text
                .chars()
                .all(|c| c.is_ascii_digit() || ", ;\t.#*Oo".contains(c))
    };
    match matrix {
        None if io::stdin().is_terminal() => bail!(Usage(
            "give a matrix, as in: sparselife board '[[1,1],[1,0]]'\n  \
             A file name or a pipe will do too; to type the rows, use: sparselife board -"
                .into()
        )),
        None | Some("-") => read_from(io::stdin()).context("standard input"),
        Some(text) if looks_like_a_matrix(text) && !Path::new(text).exists() => parse(text),
        Some(path) => File::open(path)
            .map_err(anyhow::Error::from)
            .and_then(read_from)
            .with_context(|| format::printable(path).into_owned()),
    }
}

fn read_from(source: impl Read) -> anyhow::Result<Matrix> {
    let mut bytes = Vec::new();
    if format::decode(source)?
        .take(MAX_TEXT_BYTES)
        .read_to_end(&mut bytes)? as u64
        == MAX_TEXT_BYTES
    {
        bail!("a matrix must be under {} MiB", MAX_TEXT_BYTES >> 20);
    }
    parse(&String::from_utf8_lossy(&bytes))
}

/// Reads a matrix, or the `board` of an object such as `--infinite` prints.
fn parse(text: &str) -> anyhow::Result<Matrix> {
    #[derive(Deserialize)]
    struct Wrapped<'a> {
        #[serde(borrow)]
        board: &'a serde_json::value::RawValue,
    }
    let wrapped = text
        .trim_start()
        .starts_with('{')
        .then(|| serde_json::from_str(text));
    let text = match wrapped {
        Some(Ok(Wrapped { board })) => board.get(),
        _ => text,
    };
    match text.parse() {
        Err(Error::Empty) => {
            let list = text
                .rsplit(['=', ':'])
                .next()
                .unwrap_or(text)
                .trim()
                .trim_end_matches(';');
            let rows = serde_json::from_str::<Vec<[u8; 0]>>(list).or(Err(Error::Empty))?;
            Ok(Matrix::Empty(rows.len()))
        }
        board => Ok(Matrix::Cells(board?)),
    }
}
