//! A rule as the proofs use it: a step on a short list of cells, and the symmetries that it keeps.
//!
//! Time 0 is an even number of generations after the pattern that the [`ListRule`] was made for, which
//! matters under a B0 rule.

use std::{array, cell::OnceCell, ops::Range};

use super::cell_list::{CellList, Shift, moved, sorted};
use crate::{
    base::geometry::Cell,
    pattern::Pattern,
    rule::{Family, Grid, LongRange, Neighbourhood, OFFSETS, Rule, Transition},
};

/// The two corners of a 3×3 block that are not neighbours on the hexagonal grid.
const HEXAGONAL_GAPS: Neighbourhood = 0b001_000_100;

/// Marks an [`Orientation`] of the triangular grid.
const TRIANGULAR: u8 = 32;

/// One of the eight symmetries of the square, in the low three bits, and then some turns by a sixth of
/// a circle on the hexagonal grid. With [`TRIANGULAR`], it is some turns by a third and then the flips.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Orientation(u8);

impl Orientation {
    /// Swaps x and y if asked to, and then negates each that is asked for.
    pub const fn square(swap: bool, negate_x: bool, negate_y: bool) -> Self {
        Self((swap as u8) << 2 | (negate_y as u8) << 1 | negate_x as u8)
    }

    /// The same flips on the triangular grid.
    pub const fn on_triangles(self) -> Self {
        Self(self.0 | TRIANGULAR)
    }

    pub const fn apply(self, Cell { x, y }: Cell) -> Cell {
        if self.0 & TRIANGULAR != 0 {
            return self.apply_to_triangle(x, y);
        }
        let (x, y) = if self.0 & 4 == 0 { (x, y) } else { (y, x) };
        let x = if self.0 & 1 == 0 { x } else { x.wrapping_neg() };
        let y = if self.0 & 2 == 0 { y } else { y.wrapping_neg() };
        // A half turn is among the square's, so two sixths are the most that are needed.
        match self.0 / 8 {
            0 => Cell::new(x, y),
            1 => Cell::new(x - y, x),
            _ => Cell::new(-y, x - y),
        }
    }

    const fn apply_to_triangle(self, x: i64, y: i64) -> Cell {
        // A triangle lies in three strips, which a third of a turn takes to each other.
        let (falling, rising) = ((x - y) >> 1, -((x + y + 1) >> 1));
        let (x, y) = match self.0 / 8 % 4 {
            0 => (x, y),
            1 => (rising - y, falling),
            _ => (y - falling, rising),
        };
        let x = if self.0 & 1 == 0 { x } else { -x };
        Cell::new(x, if self.0 & 2 == 0 { y } else { -1 - y })
    }

    fn keeps(self, rule: &Transition) -> bool {
        // A sixth of a turn takes the two gaps out of the block, so the rule must ignore them.
        let turned = OFFSETS.map(|offset| match self.apply(offset.into()) {
            Cell {
                x: -1..=1,
                y: -1..=1,
            } => bit(self.apply(offset.into()), Cell::default()),
            _ => 0,
        });
        // The image of each neighbourhood is that of an earlier one, and one more cell.
        let mut images = [0; 512];
        (1..512).all(|around: usize| {
            let cell = turned[around.trailing_zeros() as usize];
            images[around] = images[around & (around - 1)] | cell;
            rule.is_alive_next(around as Neighbourhood) == rule.is_alive_next(images[around])
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ListRule {
    transitions: [Transition; 2],
    /// The rule, unless it is plain: two states on the 3×3 neighbourhood. An engine must then step it.
    pub for_engine: Option<Rule>,
    alternates: bool,
    takes_turns: bool,
    starts_odd: bool,
    is_triangular: bool,
    is_hexagonal: bool,
    symmetries: OnceCell<Vec<Orientation>>,
    pub grid: Option<Grid>,
}

impl ListRule {
    pub fn of(pattern: &Pattern) -> Self {
        let starts_odd = pattern.generation().bit(0);
        let mut transitions = pattern.rule().transitions();
        transitions.rotate_left(starts_odd.into());
        let for_engine = Some(pattern.rule().clone()).filter(|rule| !rule.is_plain());
        let mut new = Self {
            alternates: for_engine
                .as_ref()
                .map_or(transitions[0] != transitions[1], Rule::alternates),
            takes_turns: pattern.rule().takes_turns(),
            is_triangular: pattern.rule().is_triangular(),
            is_hexagonal: false,
            symmetries: OnceCell::new(),
            transitions,
            for_engine,
            starts_odd,
            grid: pattern.rule().grid().copied(),
        };
        new.is_hexagonal =
            !new.is_triangular && new.is_kept(Orientation(16)) && !new.is_kept(Orientation(1));
        new
    }

    /// The same rule on the unbounded plane.
    pub fn unbounded(&self) -> Self {
        Self {
            grid: None,
            for_engine: self.for_engine.clone().map(Rule::unbounded),
            ..self.clone()
        }
    }

    pub fn range(&self) -> i64 {
        self.for_engine
            .as_ref()
            .map_or(1, |rule| rule.range().into())
    }

    /// An empty pattern under a rule that is not plain, with the background of this time.
    pub fn empty_at(&self, time: u64) -> Pattern {
        let pattern =
            Pattern::new().with_generation((time % 2 + u64::from(self.starts_odd)).into());
        pattern.with_rule(self.for_engine.clone().unwrap_or_default())
    }

    /// Whether the cells are the same, or either is in the other's neighbourhood.
    pub fn are_neighbours(&self, a: Cell, b: Cell) -> bool {
        let (dx, dy) = (a.x - b.x, a.y - b.y);
        match self.for_engine.as_ref().map(Rule::family) {
            Some(Family::LongRange(rule)) => {
                a == b || self.weight(rule, a, b) != 0 || self.weight(rule, b, a) != 0
            }
            _ => dx.abs().max(dy.abs()) <= 1 && self.touch(a, b),
        }
    }

    /// What `cell` weighs in the sum of `centre`, on the plane.
    fn weight(&self, rule: &LongRange, cell: Cell, centre: Cell) -> i32 {
        let down = if self.anchor(centre) == centre { 1 } else { -1 };
        rule.weight(cell.x - centre.x, down * (cell.y - centre.y))
    }

    /// Whether every pattern behaves the same in that orientation.
    pub fn is_kept(&self, turn: Orientation) -> bool {
        match self.for_engine.as_ref().map(Rule::family) {
            // On triangles, the cell (0, 0) of the plane points down and the next one up.
            Some(Family::LongRange(rule)) => (0..=i64::from(self.is_triangular)).all(|x| {
                rule.neighbours().all(|(dx, dy, weight)| {
                    let cell = turn.apply(Cell::new(x + dx, (1 - 2 * x) * dy));
                    self.weight(rule, cell, turn.apply(Cell::new(x, 0))) == weight
                })
            }),
            Some(Family::WeightedGenerations(rule)) => {
                turn.0 < 8
                    && OFFSETS.iter().all(|&(dx, dy)| {
                        let Cell { x, y } = turn.apply(Cell::new(dx, dy));
                        rule.weight(x, y) == rule.weight(dx, dy)
                    })
            }
            Some(Family::Table(_) | Family::Investigator { .. }) => turn.0 == 0,
            _ => self.transitions.iter().all(|rule| turn.keeps(rule)),
        }
    }

    pub fn transition(&self, time: u64) -> &Transition {
        debug_assert!(self.for_engine.is_none());
        &self.transitions[(time % 2) as usize]
    }

    /// Whether it is two rules that alternate, on a background that stays empty.
    pub fn takes_turns(&self) -> bool {
        self.takes_turns
    }

    /// The same rule, with time 0 a generation later.
    pub fn out_of_turn(&self) -> Self {
        let [first, second] = self.transitions;
        Self {
            transitions: [second, first],
            starts_odd: !self.starts_odd,
            ..self.clone()
        }
    }

    /// Every period is a multiple of this: 2 when the rule alternates, and otherwise 1.
    pub fn background_period(&self) -> u64 {
        1 + u64::from(self.alternates)
    }

    /// Whether the cells at `time` would behave the same as a pattern at generation 0.
    pub fn has_first_background(&self, time: u64) -> bool {
        (time + u64::from(self.starts_odd)).is_multiple_of(self.background_period())
    }

    /// The orientations in which a pattern behaves the same: all eight only if the rule is isotropic,
    /// and twelve if it is hexagonal or triangular.
    pub fn symmetries(&self) -> &[Orientation] {
        let hexagonal = [0, 8, 16].map(|sixths| [0, 3, 4, 7].map(|flip| sixths + flip));
        let triangular =
            [0, 8, 16].map(|thirds| [0, 1, 2, 3].map(|flip| TRIANGULAR + thirds + flip));
        let turns = match self.is_hexagonal {
            _ if self.is_triangular => triangular.as_flattened(),
            true => hexagonal.as_flattened(),
            false => &[0, 1, 2, 3, 4, 5, 6, 7],
        };
        let turns = turns.iter().map(|&turn| Orientation(turn));
        (self.symmetries).get_or_init(|| turns.filter(|&turn| self.is_kept(turn)).collect())
    }

    /// Whether the rule is the same after a third of a turn on the hexagonal grid, and has no more
    /// symmetry on the square one.
    pub fn is_hexagonal(&self) -> bool {
        self.is_hexagonal
    }

    /// Whether one cell is in the other's neighbourhood, given that it is in its 3×3 block.
    pub fn touch(&self, a: Cell, b: Cell) -> bool {
        !self.is_hexagonal || bit(a, b) & HEXAGONAL_GAPS == 0
    }

    /// The cell with its coordinate along each finite side of the grid dropped.
    ///
    /// Only along an infinite side can a pattern be moved, or two parts be called far apart.
    pub fn projected(&self, Cell { x, y }: Cell) -> Cell {
        let (width, height) = self.grid.map_or((0, 0), |grid| grid.size());
        Cell::new(x * i64::from(width == 0), y * i64::from(height == 0))
    }

    /// The cell, or the one to its left if a move from there to the origin would turn triangles over.
    pub fn anchor(&self, Cell { x, y }: Cell) -> Cell {
        Cell::new(x - ((x ^ y) & i64::from(self.is_triangular)), y)
    }

    /// Whether a pattern that is moved by this much behaves the same.
    pub fn allows(&self, shift: Cell) -> bool {
        self.anchor(self.projected(shift)) == shift
    }

    /// The cells moved so that the [`anchor`](Self::anchor) of the first is at the origin, and where that was.
    pub fn normalized(&self, cells: CellList) -> (CellList, Shift) {
        let Cell { x, y } = self.anchor(cells.first().copied().unwrap_or_default());
        (cells.moved((-x, -y)), (x, y))
    }

    /// The shift that takes `earlier` to `later`, if there is one that the grid allows.
    pub fn shift_between(&self, earlier: &[Cell], later: &[Cell]) -> Option<Shift> {
        let (from, to) = (earlier.first()?, later.first()?);
        let shift = self.anchor(self.projected(Cell::new(to.x - from.x, to.y - from.y)));
        let shifted = earlier.iter().map(|&cell| moved(cell, shift.into()));
        (earlier.len() == later.len() && shifted.eq(later.iter().copied())).then_some(shift.into())
    }

    /// The generation after `cells`, which are those at `time`. The rule must be plain.
    pub fn step(&self, cells: &[Cell], time: u64) -> Vec<Cell> {
        self.step_noting(cells, time, |_| {})
    }

    /// The same, showing `note` each neighbourhood.
    pub fn step_noting(
        &self,
        cells: &[Cell],
        time: u64,
        mut note: impl FnMut(Neighbourhood),
    ) -> Vec<Cell> {
        let with_images = self.grid.map(|grid| {
            let images = cells.iter().flat_map(|&cell| grid.images(cell));
            sorted(images.chain(cells.iter().copied()))
        });
        let (grid, transition) = (self.grid.map(|it| it.extent()), self.transition(time));
        let mut next = Vec::with_capacity(cells.len() + 4);
        visit_neighbourhoods(with_images.as_deref().unwrap_or(cells), |at, around, _| {
            if grid.is_none_or(|grid| grid.contains(at)) {
                note(around);
                if transition.is_alive_next(around) {
                    next.push(at);
                }
            }
        });
        next
    }
}

/// The bit of `cell` in the neighbourhood of `centre`.
pub(crate) fn bit(cell: Cell, centre: Cell) -> Neighbourhood {
    1 << (4 - 3 * (cell.y - centre.y) - (cell.x - centre.x))
}

/// Visits, in reading order, each place with a live cell in its 3×3 block. The visitor is given
/// the place, the block, and where in `cells` each of the block's rows is.
pub(crate) fn visit_neighbourhoods(
    cells: &[Cell],
    mut visit: impl FnMut(Cell, Neighbourhood, &[Range<usize>; 3]),
) {
    let (mut first, mut y) = (0, i64::MIN);
    while let Some(top) = cells.get(first) {
        y = (y + 1).max(top.y - 1);
        let mut end = first;
        let rows: [_; 3] = array::from_fn(|row| {
            let start = end;
            let in_row = |cell: &&Cell| cell.y == y - 1 + row as i64;
            end += cells[start..].iter().take_while(in_row).count();
            start..end
        });
        first = rows[0].end;

        let mut near = rows.clone().map(|row| row.start..row.start);
        let (mut x, mut around) = (i64::MIN, 0);
        loop {
            // Slide the block one column to the right, or over the gap if it is then empty.
            around = around << 1 & 0b110_110_110;
            x += 1;
            if around == 0 {
                let unseen = (0..3).filter(|&row| near[row].end < rows[row].end);
                match unseen.map(|row| cells[near[row].end].x).min() {
                    Some(leftmost) => x = leftmost - 1,
                    None => break,
                }
            }
            for (row, near) in near.iter_mut().enumerate() {
                if near.end < rows[row].end && cells[near.end].x == x + 1 {
                    near.end += 1;
                    around |= 1 << (6 - 3 * row);
                }
                let count = [0, 1, 1, 2, 1, 2, 2, 3][usize::from(around >> (6 - 3 * row) & 7)];
                near.start = near.end - count;
            }
            visit(Cell::new(x, y), around, &near);
        }
    }
}
