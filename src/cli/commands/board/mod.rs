//! `sparselife board`.

mod explain;
mod input;
mod interactive;
mod room;

use std::io::{self, BufWriter, Write};

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use sparselife::{
    BigUint, Cell, Engine, Error, Rect, Rule, Universe,
    board::{Board, Edges, Visit},
};

use self::{input::Matrix, room::Room};
use crate::cli::{
    engine_args::MemoryArgs,
    exit::{self, Status, Usage},
    terminal::screen::Screen,
    values,
};

/// Up to here `--infinite` steps a hash set, a generation at a time. Beyond, it needs an engine that
/// can skip.
const MOST_SET_GENERATIONS: u16 = 4096;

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
    /// Write it as JSON, as `board = [[…]]`, with braces for brackets, or a row a line, as in
    /// 010, 0;1;0 or .#.
    matrix: Option<String>,

    /// How many generations to step
    #[arg(short = 'n', long, value_name = "N", default_value = "1", value_parser = values::count)]
    generations: BigUint,

    /// Join each edge to the opposite one
    #[arg(long, conflicts_with = "infinite")]
    wrap: bool,

    /// Step under this rule, such as B36/S23 or HighLife [default: B3/S23]
    #[arg(long, value_parser = rule_without_grid)]
    rule: Option<Rule>,

    /// Show each cell's neighbour count and rule, the marked board, then the decoded one
    #[arg(long, conflicts_with_all = ["infinite", "engine", "json", "wrap", "rule"])]
    explain: bool,

    /// With --explain: move through the marking on the screen, one cell a key press
    #[arg(long, requires = "explain")]
    interactive: bool,

    /// Let life cross the border: print the matrix grown to hold it, and where the old corner is
    #[arg(long)]
    infinite: bool,

    /// Step on the plane with this engine, then clip [default: in place; with --infinite, `set`, or
    /// `auto` past 4096 generations]
    #[arg(long, value_parser = PossibleValuesParser::new(["auto", "set", "tiles", "hash"]).try_map(|name| name.parse::<Engine>()))]
    engine: Option<Engine>,

    #[command(flatten)]
    memory: MemoryArgs,

    /// Changes nothing: the output is JSON already
    #[arg(long, hide = true)]
    json: bool,
}

/// What `--infinite` prints.
#[derive(Serialize)]
struct Grown<Rows> {
    board: Rows,
    origin: Origin,
}

/// Where row 0, column 0 of the original board lies in the grown one.
#[derive(Default, Serialize)]
struct Origin {
    row: u64,
    column: u64,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    // An engine would name its own share of the limit.
    run(args).map_err(|error| match error.downcast_ref() {
        Some(Error::OutOfMemory { .. }) => Room::exhausted().into(),
        _ => error,
    })
}

fn run(args: &Args) -> anyhow::Result<Status> {
    let rule = &args.rule.clone().unwrap_or_default();
    let is_on_the_plane = args.infinite || args.engine.is_some_and(|engine| engine != Engine::Auto);
    if is_on_the_plane && fills_empty_space(rule)? {
        bail!(Usage(format!(
            "{rule} brings the whole plane to life, so it goes with neither --infinite nor --engine"
        )));
    }
    let room = Room::new(args.memory.limit);
    let mut board = match input::read(args.matrix.as_deref(), room)? {
        Matrix::Cells(board) => board,
        Matrix::Empty(rows) => return print_empty(rows, args.infinite),
    };
    // Only an elementary rule prints with a leading W.
    let has_no_room = board.height() == 1 && !args.infinite && !args.wrap;
    if has_no_room && rule.to_string().starts_with('W') {
        exit::warn(format_args!(
            "a board of one row has no room for {rule}, which keeps each row and draws the next generation in the row below\n  Add rows of zeros under it, or give --infinite."
        ));
    }
    let room = room.beside_copies(1, &board)?;
    if args.interactive {
        Screen::require(
            "--interactive",
            "Without it, --explain prints the same walk as text.",
        )?;
        if args.generations != BigUint::ZERO {
            // Two steps are recorded at once, each as a board and a visit to every cell.
            let visits = board.height() * board.width() * size_of::<Visit>();
            room.beside_copies(2, &board)?.beside(2 * visits)?;
            return interactive::main(board, &args.generations);
        }
    }
    let mut out = BufWriter::new(io::stdout());
    if args.explain {
        explain::write(&mut out, board, &args.generations)?;
    } else if args.infinite {
        let is_short = args.generations <= MOST_SET_GENERATIONS.into();
        let engine = args
            .engine
            .unwrap_or(if is_short { Engine::Set } else { Engine::Auto });
        serde_json::to_writer(
            &mut out,
            &grown(&board, rule, &args.generations, engine, room)?,
        )?;
    } else {
        let edges = if args.wrap {
            Edges::Wrapped
        } else {
            Edges::Dead
        };
        // A cycle is found by comparison with an earlier board.
        let room = room.beside_copies(usize::from(args.generations.bits() > 1), &board)?;
        board.advance_with(&args.generations, |board| {
            step(board, rule, edges, args.engine, room)
        })?;
        serde_json::to_writer(&mut out, &board)?;
    }
    writeln!(out)?;
    out.flush()?;
    Ok(Status::Done)
}

fn rule_without_grid(text: &str) -> anyhow::Result<Rule> {
    let rule: Rule = text.parse()?;
    if rule.is_bounded() {
        bail!(
            "the board is the grid: leave out the ':' and what follows, and use --wrap for a torus"
        );
    }
    // An engine would run a rule that the board cannot hold.
    Board::new(vec![vec![0]])?.step_under(&rule, Edges::Dead)?;
    Ok(rule)
}

fn fills_empty_space(rule: &Rule) -> anyhow::Result<bool> {
    let mut cell = Board::new(vec![vec![0]])?;
    cell.step_under(rule, Edges::Dead)?;
    Ok(cell.rows() != [[0]])
}

/// With no cell to change, a matrix is its own next generation.
fn print_empty(rows: usize, is_infinite: bool) -> anyhow::Result<Status> {
    let (board, origin) = (vec![[0u8; 0]; rows], Origin::default());
    let json = match is_infinite {
        true => serde_json::to_string(&Grown { board, origin })?,
        false => serde_json::to_string(&board)?,
    };
    writeln!(io::stdout(), "{json}")?;
    Ok(Status::Done)
}

fn step(
    board: &mut Board,
    rule: &Rule,
    edges: Edges,
    engine: Option<Engine>,
    room: Room,
) -> anyhow::Result<()> {
    match engine {
        None | Some(Engine::Auto) if (rule, edges) == (&Rule::LIFE, Edges::Dead) => board.step(),
        None | Some(Engine::Auto) => board.step_under(rule, edges)?,
        Some(engine) => *board = stepped_on_the_plane(board, rule, edges, engine, room)?,
    }
    Ok(())
}

fn stepped_on_the_plane(
    board: &Board,
    rule: &Rule,
    edges: Edges,
    engine: Engine,
    room: Room,
) -> anyhow::Result<Board> {
    let (width, height) = (board.width() as u64, board.height() as u64);
    let rule = match edges {
        Edges::Wrapped => format!("{rule}:T{width},{height}").parse()?,
        _ => rule.clone(),
    };
    let window = rule.finite_grid().unwrap_or(Rect::new(0, 0, width, height));
    let pattern = board.placed_at((window.x, window.y)).with_rule(rule);
    let mut plane = Universe::with_options(&pattern, room.options(engine))?;
    plane.advance(1)?;
    clipped(&plane, window, room)
}

fn clipped(plane: &Universe, window: Rect, room: Room) -> anyhow::Result<Board> {
    // The cells are copied out of the engine, listed, and then put on the board.
    let population = usize::try_from(plane.population()).unwrap_or(usize::MAX);
    room.beside(2 * plane.memory_used())?
        .beside(population.saturating_mul(size_of::<Cell>()))?
        .beside(Board::memory_for(
            window.height as usize,
            window.width as usize,
        ))?;
    Ok(Board::clipped(&plane.snapshot(), window)?)
}

fn grown(
    board: &Board,
    rule: &Rule,
    generations: &BigUint,
    engine: Engine,
    room: Room,
) -> anyhow::Result<Grown<Board>> {
    let pattern = board.placed_at((0, 0)).with_rule(rule.clone());
    let mut plane = Universe::with_options(&pattern, room.options(engine))?;
    loop {
        // Look at doubling intervals: a glider outgrows any matrix long before a large -n is over.
        let next_look = plane.generation() * 2u8 + 4096u16;
        plane.advance_to(generations.min(&next_look))?;
        let grown = grown_to_hold(board, &plane, room).with_context(|| {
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
fn grown_to_hold(board: &Board, plane: &Universe, room: Room) -> anyhow::Result<Grown<Board>> {
    let live = plane.bounds().and_then(|bounds| bounds.to_rect());
    let live = live.unwrap_or_default();
    let span = |start: i64, length: u64, original: usize| {
        let end = (start + length as i64).max(original as i64);
        (start.min(0), end.abs_diff(start.min(0)))
    };
    let (x, width) = span(live.x, live.width, board.width());
    let (y, height) = span(live.y, live.height, board.height());
    Ok(Grown {
        board: clipped(plane, Rect::new(x, y, width, height), room)?,
        origin: Origin {
            row: y.unsigned_abs(),
            column: x.unsigned_abs(),
        },
    })
}
