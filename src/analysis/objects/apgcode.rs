//! Apgcodes, the names that Catagolue gives to objects: `xs4_33` is the block.
//!
//! The body spells a phase in strips of five rows, a character to a column, with `z` between strips.
//! Under a rule whose cells decay there is a body for each bit of a cell, with `_` between them. Bit 0
//! is set in a live cell and bit 1 in a dying one, and the rest count the states that it has to go.
//! On triangles a body starts at an even cell, so its first column may be empty.

use std::iter;

use hashbrown::HashMap;

use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        orbit::{CellList, ListRule, Orbit, Orientation, Shift, extent, ignores_turns},
    },
    base::{
        error::Error,
        geometry::{Cell, Extent},
        quote::quoted,
    },
    pattern::{Block, BlocksBuilder, Pattern},
    rule::{Family, Rule},
};

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP: i64 = 5;
/// The empty columns that `y0` and `yz` stand for.
const SHORTEST_RUN: usize = 4;
const LONGEST_RUN: usize = SHORTEST_RUN + DIGITS.len() - 1;
/// Past these, an object is oversized, and its name has no body.
const MAX_AREA: u128 = 40_000;
const MAX_BODY: usize = 1280;

/// Whether Catagolue has codes for this rule's objects.
pub(crate) fn has_apgcodes(rule: &Rule) -> bool {
    let is_decaying = matches!(
        rule.family(),
        Family::Generations { .. } | Family::LongRange(_) | Family::WeightedGenerations(_)
    );
    rule.is_plain() || is_decaying && !rule.is_bounded()
}

pub(crate) fn check_apgcodes(rule: &Rule) -> Result<(), Error> {
    if has_apgcodes(rule) {
        return Ok(());
    }
    let reason = format!(
        "cannot name the objects of {rule}: that takes a two-state rule of range 1 or, on the unbounded plane, Generations, Larger than Life, or a triangular or weighted rule"
    );
    Err(Error::Unsupported { reason })
}

/// What spells one phase. Bodies sort from the best, which is the shortest and then the first in ASCII
/// order, to that of an oversized phase.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Body {
    Spelt(usize, String),
    Oversized,
}

impl Body {
    /// The best among the orientations that the rule keeps.
    pub fn of(phase: &CellList, rule: &ListRule) -> Self {
        let states = rule.for_engine.as_ref().map_or(2, Rule::states);
        let spell_turned = |turn: &Orientation| {
            let turned = |(cell, state)| (turn.apply(cell), bits_of(state, states));
            spell(&phase.with_states().map(turned).collect::<Vec<_>>(), rule)
        };
        let bodies = rule.symmetries().iter().filter_map(spell_turned);
        bodies
            .map(|body| Self::Spelt(body.len(), body))
            .fold(Self::Oversized, Self::min)
    }

    pub fn code(&self, population: u64, period: u64, moves: bool) -> String {
        let (letter, number) = match (moves, period) {
            (true, _) => ('q', period),
            (false, 1) => ('s', population),
            (false, _) => ('p', period),
        };
        match self {
            Self::Spelt(_, body) => format!("x{letter}{number}_{body}"),
            Self::Oversized => format!("ov_{letter}{number}"),
        }
    }
}

/// An orbit's apgcode, and the phase that it spells.
#[derive(Debug)]
pub(crate) struct Name {
    pub code: String,
    /// The period that the code gives, and the displacement in it.
    pub period: u64,
    pub shift: Shift,
    /// The first time at which the orbit is in that phase, and the rectangle around it then.
    pub time: u64,
    pub extent: Extent,
}

impl Name {
    pub fn of(orbit: &Orbit, rule: &ListRule, runner: &Runner) -> OrHalt<Self> {
        let (mut run, mut best) = (orbit.run(rule, runner), None);
        let is_free = ignores_turns(&orbit.cells, orbit.period, rule, runner)?;
        for time in (0..orbit.period).filter(|&time| is_free || rule.has_first_background(time)) {
            let phase = run.cells_at(time)?;
            // Mirror images tie, and their cells then decide.
            let cells: Vec<_> = rule.normalized(phase.clone()).0.with_states().collect();
            let rank = (Body::of(phase, rule), cells, time);
            if best.as_ref().is_none_or(|(best, _)| rank < *best) {
                best = extent(phase).map(|extent| (rank, extent));
            }
        }
        let ((body, _, time), extent) = best.expect("an orbit has cells in each background");
        let (period, shift) = orbit.seen_cycle(rule, runner)?;
        let code = body.code(orbit.cells.len() as u64, period, orbit.moves());
        Ok(Self {
            code,
            period,
            shift,
            time,
            extent,
        })
    }
}

/// Whether a phase of this size can be spelt.
pub(crate) fn fits(width: u64, height: u64) -> bool {
    (u128::from(width) + 2).saturating_mul(u128::from(height) + 2) <= MAX_AREA
}

fn bits_of(state: u8, states: u16) -> u16 {
    match state {
        1 => 1,
        _ => (states - 1 - u16::from(state)) << 2 | 2,
    }
}

/// The body of cells in any order, each with its bits, unless it is oversized.
fn spell(cells: &[(Cell, u16)], rule: &ListRule) -> Option<String> {
    let mut extent = cells.iter().map(|it| it.0.into()).reduce(Extent::union)?;
    extent.left = rule.anchor(Cell::new(extent.left, extent.top)).x;
    let (width, height) = Some(extent.size()).filter(|&(width, height)| fits(width, height))?;
    let (width, mut body) = (width as usize, String::new());
    for plane in 0..=cells.iter().map(|it| it.1).max()?.ilog2() {
        let mut columns = vec![0; width * height.div_ceil(STRIP as u64) as usize];
        for (cell, _) in cells.iter().filter(|it| it.1 >> plane & 1 == 1) {
            let (x, y) = (cell.x - extent.left, cell.y - extent.top);
            columns[(y / STRIP) as usize * width + x as usize] |= 1 << (y % STRIP);
        }
        (columns.chunks(width)).for_each(|strip| spell_strip(strip, &mut body));
        body.truncate(body.trim_end_matches('z').len());
        let is_empty = body.is_empty() || body.ends_with('_');
        body += if is_empty { "0_" } else { "_" };
    }
    body.pop();
    (body.len() <= MAX_BODY).then_some(body)
}

fn spell_strip(columns: &[usize], body: &mut String) {
    let mut gap = 0;
    for &column in columns {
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

fn read_body(body: &str, mut add: impl FnMut(Cell)) -> Result<(), String> {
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
            let cause = "it names an oversized object, and does not spell its cells";
            return Err(error(cause.into(), true));
        }
        "yl" if is_number(number) => {
            let cause = "it names a rate of growth, and does not spell any cells";
            return Err(error(cause.into(), true));
        }
        _ => {
            let cause = "it must start with xs, xp or xq, a number and '_'";
            return Err(error(cause.into(), false));
        }
    }
    if body.contains('_') {
        let cause = "it has several states, so it needs its own rule, as in xq1_03_3/g3b2s";
        return Err(error(cause.into(), true));
    }
    let (mut blocks, mut room) = (BlocksBuilder::default(), Ok(()));
    read_body(body, |cell| {
        if room.is_ok() {
            room = blocks.add_block(Block::of(cell));
        }
    })
    .and(room.map_err(|full| full.to_string()))
    .map_err(|cause| error(cause, true))?;
    let blocks = blocks.finish();
    let population = blocks.population();
    if class == "xs" && number.parse() != Ok(population) {
        let cause = format!("it spells {population} cells, not {number:.20}");
        return Err(error(cause, true));
    } else if class != "xs" && population == 0 {
        return Err(error("it spells no cells".into(), true));
    }
    let name = crate::analysis::common_name(code).unwrap_or(code);
    Ok(Pattern::new().with_cells(blocks).with_name(name))
}

/// The cells that a code spells under a rule that has codes, if they are in states that it has.
pub(crate) fn read_under(code: &str, rule: &Rule) -> Option<Pattern> {
    let (prefix, body) = code.split_once('_')?;
    let is_prefix = matches!(
        prefix.as_bytes(),
        [b'x', b's' | b'p' | b'q', b'0'..=b'9', ..]
    );
    if !is_prefix || !has_apgcodes(&rule.clone().unbounded()) {
        return None;
    }
    let mut cells = HashMap::<Cell, u16>::new();
    for (plane, body) in (0..).zip(body.split('_')) {
        let bit = 1u16.checked_shl(plane)?;
        read_body(body, |cell| *cells.entry(cell).or_default() |= bit).ok()?;
    }
    let all = (1..rule.states()).map(|state| (bits_of(state as u8, rule.states()), state as u8));
    let states: HashMap<_, _> = all.collect();
    let cell = |(cell, bits)| Some((cell, *states.get(&bits)?));
    let cells: Vec<_> = cells.into_iter().map(cell).collect::<Option<_>>()?;
    let pattern = Pattern::new().with_rule(rule.clone()).with_name(code);
    Some(pattern.with_cell_states(cells)).filter(|pattern| !pattern.is_empty())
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
