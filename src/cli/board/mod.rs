//! `sparselife board`.

mod explain;
mod interactive;

use std::{
    fs::File,
    io::{self, BufWriter, IsTerminal, Read, Write},
    path::Path,
};

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Serialize};
use sparselife::{BigUint, Engine, Options, Rect, Universe, board::Board, format};

use super::{
    exit::{Status, Usage},
    screen::Screen,
    values,
};

/// The most text that is read: room for the largest matrix that `--infinite` prints.
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// Step a bounded m×n board in place: JSON matrix in, JSON matrix out
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  sparselife board '[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]'
  echo 'board = [[1,1],[1,0]]' | sparselife board --explain
  sparselife board rows.txt -n 100
  sparselife board '[[1,1,1]]' --infinite")]
pub struct Args {
    /// The matrix itself, or a file that holds it [default: standard input]
    ///
    /// Write it as JSON, as `board = [[…]]`, with braces for brackets, or as rows of 0s and 1s.
    matrix: Option<String>,

    /// How many generations to step
    #[arg(short = 'n', long, value_name = "N", default_value = "1", value_parser = values::count)]
    generations: BigUint,

    /// Show each cell's neighbour count and rule, the marked board, then the decoded one
    #[arg(long, conflicts_with_all = ["infinite", "engine", "json"])]
    explain: bool,

    /// With --explain: move through the marking on the screen, one cell a key press
    #[arg(long, requires = "explain")]
    interactive: bool,

    /// Let life cross the border: print the matrix grown to hold it, and where the old corner is
    #[arg(long)]
    infinite: bool,

    /// Step on the plane with this engine, then clip [default: in place; `set` with --infinite]
    #[arg(long, value_parser = PossibleValuesParser::new(["auto", "set", "tiles", "hash"]).try_map(|name| name.parse::<Engine>()))]
    engine: Option<Engine>,

    /// Changes nothing: the output is JSON already
    #[arg(long, hide = true)]
    json: bool,
}

/// What `--infinite` prints.
#[derive(Serialize)]
struct Grown {
    board: Board,
    origin: Origin,
}

/// Where row 0, column 0 of the original board lies in the grown one.
#[derive(Serialize)]
struct Origin {
    row: u64,
    column: u64,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let board = read(args.matrix.as_deref())?;
    if args.interactive {
        Screen::require(
            "--interactive",
            "Without it, --explain prints the same walk as text.",
        )?;
        if args.generations != BigUint::ZERO {
            return interactive::main(board, &args.generations);
        }
    }
    let mut out = BufWriter::new(io::stdout());
    if args.explain {
        explain::write(&mut out, board, &args.generations)?;
    } else if args.infinite {
        let engine = args.engine.unwrap_or(Engine::Set);
        serde_json::to_writer(&mut out, &grown(&board, &args.generations, engine)?)?;
    } else {
        let board = advanced(board, &args.generations, args.engine)?;
        serde_json::to_writer(&mut out, &board)?;
    }
    writeln!(out)?;
    out.flush()?;
    Ok(Status::Done)
}

fn read(matrix: Option<&str>) -> anyhow::Result<Board> {
    let looks_like_a_matrix = |text: &str| {
        text.contains(['[', '{', '(', '=', '\n'])
            || text.chars().all(|c| c.is_ascii_digit() || ", ".contains(c))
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

fn read_from(source: impl Read) -> anyhow::Result<Board> {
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
fn parse(text: &str) -> anyhow::Result<Board> {
    #[derive(Deserialize)]
    struct Wrapped<'a> {
        #[serde(borrow)]
        board: &'a serde_json::value::RawValue,
    }
    let wrapped = text
        .trim_start()
        .starts_with('{')
        .then(|| serde_json::from_str(text));
    Ok(match wrapped {
        Some(Ok(Wrapped { board })) => board.get().parse()?,
        _ => text.parse()?,
    })
}

/// Any bounded board ends in a cycle. Brent's method finds it, so that whole laps are skipped.
fn advanced(
    mut board: Board,
    generations: &BigUint,
    engine: Option<Engine>,
) -> anyhow::Result<Board> {
    let mut left = generations.clone();
    let (mut landmark, mut since_landmark, mut patience) = (None, 0u64, 1);
    while left != BigUint::ZERO {
        match engine {
            None | Some(Engine::Auto) => board.step(),
            Some(engine) => board = stepped_on_the_plane(&board, engine)?,
        }
        left -= 1u8;
        since_landmark += 1;
        if landmark.as_ref() == Some(&board) {
            left %= since_landmark;
        } else if since_landmark == patience && left != BigUint::ZERO {
            (landmark, since_landmark, patience) = (Some(board.clone()), 0, patience * 2);
        }
    }
    Ok(board)
}

fn on_the_plane(board: &Board, engine: Engine) -> Result<Universe, sparselife::Error> {
    Universe::with_options(&board.placed_at((0, 0)), Options::new().engine(engine))
}

fn stepped_on_the_plane(board: &Board, engine: Engine) -> anyhow::Result<Board> {
    let mut plane = on_the_plane(board, engine)?;
    plane.advance(1)?;
    let window = Rect::new(0, 0, board.width() as u64, board.height() as u64);
    Ok(Board::clipped(&plane.snapshot(), window)?)
}

fn grown(board: &Board, generations: &BigUint, engine: Engine) -> anyhow::Result<Grown> {
    let mut plane = on_the_plane(board, engine)?;
    loop {
        // Look at doubling intervals: a glider outgrows any matrix long before a large -n is over.
        let next_look = plane.generation() * 2u8 + 4096u16;
        plane.advance_to(generations.min(&next_look))?;
        let grown = grown_to_hold(board, &plane).with_context(|| {
            format!(
                "by generation {}, life has spread too far for a matrix (`sparselife run` has no such limit)",
                plane.generation()
            )
        })?;
        if plane.generation() == generations {
            return Ok(grown);
        }
    }
}

/// The smallest matrix that covers both the original board and every live cell.
fn grown_to_hold(board: &Board, plane: &Universe) -> anyhow::Result<Grown> {
    let live = plane.bounds().and_then(|bounds| bounds.to_rect());
    let live = live.unwrap_or_default();
    let span = |start: i64, length: u64, original: usize| {
        let end = (start + length as i64).max(original as i64);
        (start.min(0), end.abs_diff(start.min(0)))
    };
    let (x, width) = span(live.x, live.width, board.width());
    let (y, height) = span(live.y, live.height, board.height());
    Ok(Grown {
        board: Board::clipped(&plane.snapshot(), Rect::new(x, y, width, height))?,
        origin: Origin {
            row: y.unsigned_abs(),
            column: x.unsigned_abs(),
        },
    })
}
