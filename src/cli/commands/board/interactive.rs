//! `board --explain --interactive`: the marking, one cell a key press.

use std::time::Duration;

use crossterm::{
    event::{Event, KeyCode},
    style::{ContentStyle, StyledContent, Stylize},
};
use sparselife::{
    BigUint,
    board::{Board, Visit},
};

use super::explain::{COUNTING, FIRST_PASS, SECOND_PASS, state};
use crate::cli::{
    exit::Status,
    terminal::{
        frame::Frame,
        screen::{self, Input, Screen},
    },
};

/// The columns that a cell takes on the screen.
const CELL_WIDTH: usize = 4;

/// The rows of text above the board.
const TEXT_HEIGHT: u16 = 6;

pub fn main(board: Board, generations: &BigUint) -> anyhow::Result<Status> {
    let mut screen = Screen::open()?;
    let mut replay = Replay::new(board, 0);
    screen.draw(|frame| replay.draw(frame))?;
    loop {
        match screen.input(Duration::from_millis(100))? {
            Input::Stop(status) => return Ok(status),
            Input::Idle => continue,
            Input::Event(Event::Key(key)) => match key.code {
                KeyCode::Char('q') | KeyCode::Esc => return Ok(Status::Done),
                KeyCode::Left | KeyCode::Backspace => replay.shown = replay.shown.saturating_sub(1),
                KeyCode::Home => replay.shown = 0,
                KeyCode::End => replay.shown = replay.visits.len() + 1,
                _ if replay.shown <= replay.visits.len() => replay.shown += 1,
                _ if BigUint::from(replay.generation + 1) >= *generations => {
                    return Ok(Status::Done);
                }
                _ => replay = Replay::new(replay.after, replay.generation + 1),
            },
            Input::Event(_) => {}
        }
        screen.draw(|frame| replay.draw(frame))?;
    }
}

/// A recording of one real step, and how much of it has been played.
struct Replay {
    generation: u64,
    before: Board,
    visits: Vec<Visit>,
    after: Board,
    /// The number of cells marked so far. One more than there are stands for the second pass.
    shown: usize,
}

impl Replay {
    fn new(before: Board, generation: u64) -> Self {
        let (mut after, mut visits) = (before.clone(), Vec::new());
        after.step_watched(|visit, _| visits.push(visit));
        Self {
            generation,
            before,
            visits,
            after,
            shown: 0,
        }
    }

    fn visit(&self) -> Option<Visit> {
        self.visits.get(self.shown.checked_sub(1)?).copied()
    }

    fn value(&self, row: usize, column: usize) -> i32 {
        let index = row * self.before.width() + column;
        match self.shown {
            shown if shown > self.visits.len() => self.after.rows()[row][column],
            shown if shown > index => self.visits[index].mark,
            _ => self.before.rows()[row][column],
        }
    }

    fn draw(&self, frame: &mut Frame) {
        for (y, line) in (0..).zip(self.explanation()) {
            frame.print(0, y, if y == 0 { line.bold() } else { line.stylize() });
        }
        self.draw_board(frame);
        let help = " any key: next   ←: back   End: skip to pass 2   q: quit";
        frame.print_status(help);
    }

    fn explanation(&self) -> [String; 5] {
        let [heading, note, fact, rule] = match self.visit() {
            Some(
                visit @ Visit {
                    row,
                    column,
                    neighbours,
                    mark,
                    ..
                },
            ) => [
                FIRST_PASS.into(),
                COUNTING.into(),
                format!(
                    "Row {row}, column {column} is {}. Live neighbours: {neighbours}.",
                    state(visit)
                ),
                format!("It {}, so it holds {mark}.", visit.outcome()),
            ],
            None if self.shown == 0 => [
                FIRST_PASS.into(),
                COUNTING.into(),
                format!("This is generation {}.", self.generation),
                "Press a key to visit the first cell.".into(),
            ],
            None => [
                SECOND_PASS.into(),
                "The marks are gone, and no second board was needed.".into(),
                format!("This is generation {}.", self.generation + 1),
                String::new(),
            ],
        };
        [heading, note, String::new(), fact, rule]
    }

    /// As much of the board as fits, around the cell being visited.
    fn draw_board(&self, frame: &mut Frame) {
        let in_sight = |at: usize, room: usize, length: usize| {
            let first = at.saturating_sub(room / 2).min(length.saturating_sub(room));
            first..length.min(first + room)
        };
        let (row, column) = self
            .visit()
            .map_or((0, 0), |visit| (visit.row, visit.column));
        let columns = in_sight(
            column,
            usize::from(frame.width()) / CELL_WIDTH,
            self.before.width(),
        );
        let height = frame.height().saturating_sub(TEXT_HEIGHT + 1);
        for (y, row) in (TEXT_HEIGHT..).zip(in_sight(row, height.into(), self.before.height())) {
            (columns.clone()).fold(0, |x, column| frame.print(x, y, self.cell(row, column)));
        }
    }

    /// The visited cell is in square brackets, and the neighbours that it counted in round ones.
    fn cell(&self, row: usize, column: usize) -> StyledContent<String> {
        let value = self.value(row, column);
        let distance = self
            .visit()
            .map(|visit| visit.row.abs_diff(row).max(visit.column.abs_diff(column)));
        let (text, style) = match (distance, value) {
            (Some(0), _) => (format!("[{value:2}]"), ContentStyle::new().reverse()),
            (Some(1), 1 | -1) => (format!("({value:2})"), ContentStyle::new().bold()),
            (_, 0) => (format!(" {value:2} "), ContentStyle::new().dim()),
            _ => (format!(" {value:2} "), ContentStyle::new()),
        };
        StyledContent::new(
            match value {
                -1 if screen::has_colour() => style.dark_red(),
                2 if screen::has_colour() => style.dark_green(),
                _ => style,
            },
            text,
        )
    }
}
