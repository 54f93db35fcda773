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

use super::room::Room;
use crate::cli::exit::{self, Usage};

/// The most text that is read: room for the largest matrix that `--infinite` prints.
const MAX_TEXT_BYTES: u64 = 256 << 20;

pub enum Matrix {
    Cells(Board),
    /// `[]`, or this many rows with nothing in them.
    Empty(usize),
}

pub fn read(matrix: Option<&str>, room: Room) -> anyhow::Result<Matrix> {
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
        None | Some("-") => read_from(io::stdin(), room).context("standard input"),
        Some(text) if looks_like_a_matrix(text) && !Path::new(text).exists() => {
            parse(text.as_bytes(), room)
        }
        Some(path) => File::open(path)
            .map_err(anyhow::Error::from)
            .and_then(|file| read_from(file, room))
            .with_context(|| format::printable(path).into_owned()),
    }
}

fn read_from(source: impl Read, room: Room) -> anyhow::Result<Matrix> {
    let (mut bytes, most) = (Vec::new(), MAX_TEXT_BYTES.min(room.bytes() as u64));
    if format::decode(source)?.take(most).read_to_end(&mut bytes)? as u64 == MAX_TEXT_BYTES {
        bail!("a matrix must be under {} MiB", MAX_TEXT_BYTES >> 20);
    }
    bytes.shrink_to_fit();
    // Text that was cut short leaves no room.
    parse(&bytes, room.beside(bytes.len() + 1)?)
}

/// Reads a matrix, or the `board` of an object such as `--infinite` prints.
fn parse(text: &[u8], room: Room) -> anyhow::Result<Matrix> {
    #[derive(Deserialize)]
    struct Wrapped<'a> {
        #[serde(borrow)]
        board: &'a serde_json::value::RawValue,
    }
    // Old editors end a file with Ctrl-Z.
    let end = text
        .iter()
        .rposition(|byte| *byte != 0x1a && !byte.is_ascii_whitespace());
    let json = &text[..end.map_or(0, |end| end + 1)];
    let wrapped = json
        .trim_ascii_start()
        .starts_with(b"{")
        .then(|| serde_json::from_slice(json));
    let text = match wrapped {
        Some(Ok(Wrapped { board })) => board.get().as_bytes(),
        _ => text,
    };
    match Board::parse_with_warning(text, room.bytes()) {
        Err(Error::OutOfMemory) => Err(Room::exhausted().into()),
        Err(Error::Empty) => {
            let list = text.rsplit(|byte| b"=:".contains(byte)).next();
            let list = list.and_then(|list| list.split(|&byte| byte == 0x1a).next());
            let list = list.unwrap_or(text).trim_ascii();
            let list = list.strip_suffix(b";").unwrap_or(list);
            let rows = serde_json::from_slice::<Vec<[u8; 0]>>(list).or(Err(Error::Empty))?;
            Ok(Matrix::Empty(rows.len()))
        }
        parsed => {
            let (board, warning) = parsed?;
            warning.into_iter().for_each(exit::warn);
            Ok(Matrix::Cells(board))
        }
    }
}
