//! Apgcodes, the names that Catagolue gives to objects: `xs4_33` is the block.
//!
//! The body spells a phase in strips of five rows, a character to a column, with `z` between strips.

use std::iter;

use crate::{
    analysis::orbit::list_rule::{Orientation, extent, sorted},
    base::{
        geometry::{Cell, Extent},
        quote::quoted,
    },
    pattern::{Block, BlocksBuilder, Pattern},
};

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP: i64 = 5;
/// The empty columns that `y0` and `yz` stand for.
const SHORTEST_RUN: usize = 4;
const LONGEST_RUN: usize = SHORTEST_RUN + DIGITS.len() - 1;
/// Past these, an object is oversized, and its name has no body.
const MAX_AREA: u128 = 40_000;
pub(crate) const MAX_BODY: usize = 1280;

/// The letter and number that an apgcode starts with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Class(char, u64);

impl Class {
    pub fn of(population: u64, period: u64, moves: bool) -> Self {
        match (moves, period) {
            (true, _) => Self('q', period),
            (false, 1) => Self('s', population),
            (false, _) => Self('p', period),
        }
    }

    pub fn code(self, body: Option<&str>) -> String {
        let Self(letter, number) = self;
        match body {
            Some(body) => format!("x{letter}{number}_{body}"),
            None => format!("ov_{letter}{number}"),
        }
    }
}

/// Whether a phase of this size can be spelt.
pub(crate) fn fits(width: u64, height: u64) -> bool {
    (u128::from(width) + 2).saturating_mul(u128::from(height) + 2) <= MAX_AREA
}

/// The best body so far: the shortest, and of those the first in ASCII order.
pub(crate) struct Canonical<'a> {
    symmetries: &'a [Orientation],
    best: Option<String>,
}

impl<'a> Canonical<'a> {
    pub fn new(symmetries: &'a [Orientation]) -> Self {
        Self {
            symmetries,
            best: None,
        }
    }

    pub fn consider(&mut self, phase: &[Cell]) {
        for turn in self.symmetries {
            let turned: Vec<_> = phase.iter().map(|&cell| turn.apply(cell)).collect();
            let bodies = self.best.take().into_iter().chain(body(&turned));
            self.best = bodies.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        }
    }

    /// The cells that the best body spells.
    pub fn cells(&self) -> Option<Vec<Cell>> {
        let mut cells = Vec::new();
        read_body(self.best.as_ref()?, |cell| cells.push(cell)).ok()?;
        Some(sorted(cells))
    }

    pub fn code(&self, class: Class) -> String {
        class.code(self.best.as_deref())
    }
}

/// The body of cells in any order, unless it is oversized.
fn body(cells: &[Cell]) -> Option<String> {
    body_within(cells, extent(cells)?)
}

/// The same, spelt from the corner of a rectangle around them.
pub(crate) fn body_within(cells: &[Cell], extent: Extent) -> Option<String> {
    let Extent {
        left,
        top,
        right,
        bottom,
    } = extent;
    let (width, height) = (right.abs_diff(left) + 1, bottom.abs_diff(top) + 1);
    if !fits(width, height) {
        return None;
    }
    let width = width as usize;
    let mut columns = vec![0; width * height.div_ceil(STRIP as u64) as usize];
    for cell in cells {
        let (x, y) = (cell.x - left, cell.y - top);
        columns[(y / STRIP) as usize * width + x as usize] |= 1 << (y % STRIP);
    }
    let mut body = String::new();
    for strip in columns.chunks(width) {
        let mut gap = 0;
        for &column in strip {
            if column == 0 {
                gap += 1;
                continue;
            }
            while gap > 0 {
                let run = gap.min(LONGEST_RUN);
                match run.checked_sub(SHORTEST_RUN) {
                    Some(extra) => body.extend(['y', DIGITS[extra].into()]),
                    None => body.push(['0', 'w', 'x'][run - 1]),
                }
                gap -= run;
            }
            body.push(DIGITS[column].into());
        }
        body.push('z');
    }
    body.truncate(body.trim_end_matches('z').len());
    (body.len() <= MAX_BODY).then_some(body)
}

pub(crate) fn read_body(body: &str, mut add: impl FnMut(Cell)) -> Result<(), String> {
    let value = |c: char| {
        let digit = c.to_digit(36).filter(|_| !c.is_ascii_uppercase());
        digit.ok_or_else(|| format!("{c:?} is not a digit or a lower-case letter"))
    };
    let (mut x, mut y) = (0, 0);
    let mut characters = body.chars();
    while let Some(character) = characters.next() {
        match character {
            'w' => x += 2,
            'x' => x += 3,
            'y' => {
                let extra = characters.next().ok_or("it is cut off after a 'y'")?;
                x += SHORTEST_RUN as i64 + i64::from(value(extra)?);
            }
            'z' => (x, y) = (0, y + STRIP),
            _ => {
                let column = value(character)?;
                let rows = (0..STRIP).filter(|row| column >> row & 1 == 1);
                iter::repeat(x)
                    .zip(rows)
                    .for_each(|(x, row)| add(Cell::new(x, y + row)));
                x += 1;
            }
        }
    }
    Ok(())
}

/// The cells that an apgcode spells, under Conway's rule, with their top-left corner at the origin.
///
/// ```
/// use sparselife::{Pattern, analysis::from_apgcode};
///
/// let blinker: Pattern = [(0, 0), (0, 1), (0, 2)].into_iter().collect();
/// assert_eq!(from_apgcode("xp2_7")?, blinker);
/// # Ok::<(), sparselife::analysis::ParseApgcodeError>(())
/// ```
///
/// The other way round, [`Fate::apgcode`](crate::analysis::Fate::apgcode) names a pattern.
///
/// # Errors
/// The text is no apgcode, or one that spells no cells (`ov_…`, `yl…`), or a still life's
/// population is not that of its prefix.
pub fn from_apgcode(code: &str) -> Result<Pattern, ParseApgcodeError> {
    let code = code.trim();
    let error = |cause: String, is_misspelt| ParseApgcodeError {
        code: quoted(code),
        cause,
        is_misspelt,
    };
    let (prefix, body) = code.split_once('_').unwrap_or_default();
    let (class, number) = prefix.split_at_checked(2).unwrap_or_default();
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match class {
        "xs" | "xp" | "xq" if is_number(number) => {}
        "ov" if body.strip_prefix(['s', 'p', 'q']).is_some_and(is_number) => {
            return Err(error(
                "it names an oversized object, and does not spell its cells".into(),
                true,
            ));
        }
        "yl" if is_number(number) => {
            return Err(error(
                "it names a rate of growth, and does not spell any cells".into(),
                true,
            ));
        }
        _ => {
            return Err(error(
                "it must start with xs, xp or xq, a number and '_'".into(),
                false,
            ));
        }
    }

    if body.contains('_') {
        let cause = "it has several states, so it needs its own rule, as in xq1_03_3/g3b2s";
        return Err(error(cause.into(), true));
    }
    let (mut blocks, mut room) = (BlocksBuilder::default(), Ok(()));
    read_body(body, |cell| {
        room = room
            .clone()
            .and_then(|()| blocks.add_block(Block::of(cell)))
    })
    .and(room.map_err(|full| full.to_string()))
    .map_err(|cause| error(cause, true))?;
    let blocks = blocks.finish();
    let population = blocks.population();
    if class == "xs" && number.parse() != Ok(population) {
        return Err(error(
            format!("it spells {population} cells, not {number:.20}"),
            true,
        ));
    } else if class != "xs" && population == 0 {
        return Err(error("it spells no cells".into(), true));
    }
    let name = crate::analysis::common_name(code).unwrap_or(code);
    Ok(Pattern::new().with_cells(blocks).with_name(name))
}

/// Text that was refused as an apgcode. Its message quotes the text and gives the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read the apgcode {code}: {cause}")]
pub struct ParseApgcodeError {
    code: String,
    cause: String,
    is_misspelt: bool,
}

impl ParseApgcodeError {
    /// Whether the text starts as an apgcode does, rather than being something else altogether.
    pub fn has_apgcode_prefix(&self) -> bool {
        self.is_misspelt
    }
}
