//! How fast a ship or a machine moves, and which way.

use std::{cmp::Ordering, fmt};

use num_integer::Integer;

/// A displacement in so many generations, in lowest terms. It prints as a speed: `c/4 diagonal`,
/// `2c/7 orthogonal`, `(2,1)c/6 oblique`.
///
/// ```
/// use sparselife::{Pattern, analysis::{Direction, Slope, analyze}};
///
/// let velocity = analyze(&Pattern::builtin("lwss").unwrap())?.velocity().unwrap();
/// assert_eq!((velocity.shift(), velocity.generations()), ((-1, 0), 2));
/// assert_eq!((velocity.slope(), velocity.direction()), (Slope::Orthogonal, Direction::W));
/// assert_eq!((velocity.speed(), &*velocity.to_string()), (0.5, "c/2 orthogonal"));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Velocity {
    shift: (i64, i64),
    generations: u64,
}

/// How a track lies on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slope {
    /// Along a row or a column.
    Orthogonal,
    /// At 45°.
    Diagonal,
    /// At any other angle.
    Oblique,
}

/// A point of the compass, with y growing to the south. It prints as its name.
///
/// Every oblique track has one of the three-letter points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each name is the usual one")]
#[rustfmt::skip]
pub enum Direction {
    N, NNE, NE, ENE, E, ESE, SE, SSE, S, SSW, SW, WSW, W, WNW, NW, NNW,
}

impl Velocity {
    /// That of something which moves by (`dx`, `dy`) in a period; `None` if it stays put, or the period is 0.
    pub fn new(dx: i64, dy: i64, period: u64) -> Option<Self> {
        let common = dx.unsigned_abs().gcd(&dy.unsigned_abs()).gcd(&period);
        let reduced = |by: i64| (i128::from(by) / i128::from(common)) as i64;
        ((dx, dy) != (0, 0) && period > 0).then(|| Self {
            shift: (reduced(dx), reduced(dy)),
            generations: period / common,
        })
    }

    /// How far right and how far down it moves in its [`generations`](Self::generations).
    pub fn shift(self) -> (i64, i64) {
        self.shift
    }

    /// The fewest generations in which it averages a whole number of cells each way.
    pub fn generations(self) -> u64 {
        self.generations
    }

    /// Cells a generation along the faster axis, so that c/4 is 0.25.
    pub fn speed(self) -> f64 {
        self.major_and_minor().0 as f64 / self.generations as f64
    }

    /// Orthogonal, diagonal or oblique.
    pub fn slope(self) -> Slope {
        match self.major_and_minor() {
            (_, 0) => Slope::Orthogonal,
            (major, minor) if major == minor => Slope::Diagonal,
            _ => Slope::Oblique,
        }
    }

    /// The way that it goes.
    pub fn direction(self) -> Direction {
        use Direction::*;
        let (dx, dy) = self.shift;
        let [vertical, steep, diagonal, shallow, horizontal] = match (dx < 0, dy < 0) {
            (false, true) => [N, NNE, NE, ENE, E],
            (false, false) => [S, SSE, SE, ESE, E],
            (true, false) => [S, SSW, SW, WSW, W],
            (true, true) => [N, NNW, NW, WNW, W],
        };
        let (across, down) = (dx.unsigned_abs(), dy.unsigned_abs());
        match across.cmp(&down) {
            _ if across == 0 => vertical,
            _ if down == 0 => horizontal,
            Ordering::Less => steep,
            Ordering::Equal => diagonal,
            Ordering::Greater => shallow,
        }
    }

    fn major_and_minor(self) -> (u64, u64) {
        let (x, y) = (self.shift.0.unsigned_abs(), self.shift.1.unsigned_abs());
        (x.max(y), x.min(y))
    }
}

impl fmt::Display for Velocity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = match (self.slope(), self.major_and_minor()) {
            (Slope::Oblique, (major, minor)) => format!("({major},{minor})c"),
            (_, (1, _)) => "c".into(),
            (_, (major, _)) => format!("{major}c"),
        };
        let slope = format!("{:?}", self.slope()).to_lowercase();
        f.pad(&match self.generations {
            1 => format!("{cells} {slope}"),
            generations => format!("{cells}/{generations} {slope}"),
        })
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}
