//! Catagolue's symmetries of the square grid, and the soup that each makes from one quadrant.

use std::{fmt, str::FromStr};

use super::error::SoupError;
use crate::{
    analysis::orbit::{ListRule, Orientation},
    pattern::Pattern,
    rule::Rule,
};

/// A soup's symmetry, by Catagolue's name for it.
///
/// `C` is for rotations and `D` for reflections, in straight (`+`) or diagonal (`x`) lines. The last
/// digit is the number of cells that touch the centre, or for `D2_+` the rows that touch the line.
/// `D2_+1_gO1s0` has a gutter, an empty row between its halves, and `s1` and `s2` skew them by that many
/// cells. `8x32` and its like lay the 16×16 cells out as a strip of that height and width.
///
/// ```
/// use sparselife::census::Symmetry;
///
/// let symmetry: Symmetry = "d4_+2".parse()?;
/// assert_eq!(symmetry.name(), "D4_+2");
/// # Ok::<(), sparselife::census::SoupError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symmetry {
    name: &'static str,
    group: Group,
    /// Reflections take x to -x - `offset.0`, and y to -y - `offset.1`.
    offset: (i64, i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Group {
    C1,
    C2,
    C4,
    D2Straight,
    D2Diagonal,
    D4Straight,
    D4Diagonal,
    D8,
    /// With its skew.
    Gutter(u8),
    /// With its height.
    Strip(u8),
}

impl Symmetry {
    /// No symmetry.
    pub const C1: Self = Self::new("C1", Group::C1, (0, 0));

    /// Every one.
    pub const ALL: &[Self] = &[
        Self::C1,
        Self::new("C2_1", Group::C2, (0, 0)),
        Self::new("C2_2", Group::C2, (1, 0)),
        Self::new("C2_4", Group::C2, (1, 1)),
        Self::new("C4_1", Group::C4, (0, 0)),
        Self::new("C4_4", Group::C4, (1, 1)),
        Self::new("D2_+1", Group::D2Straight, (0, 0)),
        Self::new("D2_+2", Group::D2Straight, (0, 1)),
        Self::new("D2_x", Group::D2Diagonal, (0, 0)),
        Self::new("D4_+1", Group::D4Straight, (0, 0)),
        Self::new("D4_+2", Group::D4Straight, (1, 0)),
        Self::new("D4_+4", Group::D4Straight, (1, 1)),
        Self::new("D4_x1", Group::D4Diagonal, (0, 0)),
        Self::new("D4_x4", Group::D4Diagonal, (1, 1)),
        Self::new("D8_1", Group::D8, (0, 0)),
        Self::new("D8_4", Group::D8, (1, 1)),
        Self::new("D2_+1_gO1s0", Group::Gutter(0), (0, 2)),
        Self::new("D2_+1_gO1s1", Group::Gutter(1), (0, 2)),
        Self::new("D2_+1_gO1s2", Group::Gutter(2), (0, 2)),
        Self::new("8x32", Group::Strip(8), (0, 0)),
        Self::new("4x64", Group::Strip(4), (0, 0)),
        Self::new("2x128", Group::Strip(2), (0, 0)),
        Self::new("1x256", Group::Strip(1), (0, 0)),
    ];

    const fn new(name: &'static str, group: Group, offset: (i64, i64)) -> Self {
        Self {
            name,
            group,
            offset,
        }
    }

    /// Its name, such as `D2_+1`.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// Whether a soup keeps this symmetry, and any gutter, as it runs under the rule on the plane.
    ///
    /// ```
    /// use sparselife::{Rule, census::Symmetry};
    ///
    /// let quarter_turn: Symmetry = "C4_1".parse()?;
    /// assert!(quarter_turn.is_kept_by(&Rule::LIFE));
    /// assert!(!quarter_turn.is_kept_by(&"B2/S34H".parse()?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_kept_by(self, rule: &Rule) -> bool {
        const HALF: Orientation = Orientation::square(false, true, true);
        const QUARTER: Orientation = Orientation::square(true, true, false);
        const FLIP: Orientation = Orientation::square(false, false, true);
        const SWAP: Orientation = Orientation::square(true, false, false);
        let turns: &[_] = match self.group {
            Group::C1 | Group::Strip(_) => &[],
            Group::C2 => &[HALF],
            Group::C4 => &[QUARTER],
            Group::D2Straight | Group::Gutter(_) => &[FLIP],
            Group::D2Diagonal => &[SWAP],
            Group::D4Straight => &[FLIP, HALF],
            Group::D4Diagonal => &[SWAP, HALF],
            Group::D8 => &[FLIP, SWAP],
        };
        let plane = ListRule::of(&Pattern::new().with_rule(rule.clone()));
        let fills_gutter = match self.group {
            // A cell in the gutter has three cells of one row below it, and three, skewed, above.
            Group::Gutter(skew) if rule.is_plain() => (0..8 << skew).any(|row: u16| {
                let around = (row & 7) << 6 | row >> skew;
                (0..2).any(|time| plane.transition(time).is_alive_next(around))
            }),
            _ => false,
        };
        // A turn that swaps up and down must also swap the even triangles with the odd ones.
        let swaps_parity = |turn| match turn {
            FLIP => self.offset.1 % 2 == 1,
            HALF => (self.offset.0 + self.offset.1) % 2 == 1,
            _ => false,
        };
        let is_kept = |&turn: &Orientation| match rule.is_triangular() {
            true => swaps_parity(turn) && plane.is_kept(turn.on_triangles()),
            false => plane.is_kept(turn),
        };
        !fills_gutter && turns.iter().all(is_kept)
    }

    pub(super) const fn is_strip(self) -> bool {
        matches!(self.group, Group::Strip(_))
    }

    /// Whether it is a strip or has a gutter, which are no groups of the square.
    pub(super) fn is_pseudo(self) -> bool {
        matches!(self.group, Group::Strip(_) | Group::Gutter(_))
    }

    /// Whether Catagolue reads this seed's digest by columns.
    pub(super) fn is_transposed(self, seed: &str) -> bool {
        (self.group, self.offset) == (Group::C2, (1, 0)) && !seed.starts_with("l_")
    }

    /// Visits the cells of the soup that one cell of the quadrant stands for, some more than once.
    #[inline(always)]
    pub(super) fn visit_images(self, x: i64, y: i64, visit: &mut impl FnMut(i64, i64)) {
        let (left, up) = (|x: i64| -x - self.offset.0, |y: i64| -y - self.offset.1);
        let mut all = |cells: &[(i64, i64)]| cells.iter().for_each(|&(x, y)| visit(x, y));
        let turned = |x, y| [(x, y), (left(x), up(y))];
        let flipped = |x, y| [(left(x), y), (x, up(y))];
        match self.group {
            Group::C1 => all(&[(x, y)]),
            Group::C2 => all(&turned(x, y)),
            Group::C4 => all([turned(x, y), flipped(y, x)].as_flattened()),
            Group::D2Straight => all(&[(x, y), (x, up(y))]),
            Group::D2Diagonal if x >= y => all(&[(x, y), (y, x)]),
            Group::D4Straight => all([turned(x, y), flipped(x, y)].as_flattened()),
            Group::D4Diagonal => {
                if x >= y {
                    all([turned(x, y), turned(y, x)].as_flattened());
                }
                if x <= y {
                    all([flipped(x, y), flipped(y, x)].as_flattened());
                }
            }
            Group::D8 if x >= y => {
                all([turned(x, y), turned(y, x), flipped(x, y), flipped(y, x)].as_flattened());
            }
            Group::D2Diagonal | Group::D8 => {}
            Group::Gutter(skew) => all(&[(x, y), (x - i64::from(skew), up(y))]),
            Group::Strip(height) => {
                let rows = 16 / i64::from(height);
                all(&[(y % rows * 16 + x, y / rows)]);
            }
        }
    }
}

impl Default for Symmetry {
    fn default() -> Self {
        Self::C1
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for Symmetry {
    type Err = SoupError;

    fn from_str(name: &str) -> Result<Self, SoupError> {
        let is_named = |symmetry: &&Self| symmetry.name.eq_ignore_ascii_case(name.trim());
        Self::ALL.iter().find(is_named).copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|symmetry| symmetry.name).collect();
            SoupError::new(
                "symmetry",
                name,
                format!("it is one of {}", names.join(", ")),
            )
        })
    }
}
