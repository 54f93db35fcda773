//! A pattern ready to be drawn, quickly enough to pan and zoom over millions of cells.

use std::sync::OnceLock;

use num_bigint::{BigInt, BigUint};
use serde::Deserialize;

use super::{look::has_marks, painter::Painter, text};
use crate::{
    base::geometry::Bounds,
    engine::Options,
    pattern::{Cells, MAX_LEVEL, Pattern, StateBlock, StateTree, tally::Tally},
    universe::Universe,
};

/// A rectangle of pixels, each a square of cells whose side is 2^`level`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Window {
    /// The first column, in pixels from the origin.
    #[serde(with = "text")]
    pub x: BigInt,
    /// The first row.
    #[serde(with = "text")]
    pub y: BigInt,
    /// 0 for a pixel a cell.
    pub level: u32,
    /// The number of columns.
    pub width: u16,
    /// The number of rows.
    pub height: u16,
}

impl Window {
    /// Whether it is within the limits of a screen.
    pub fn is_drawable(&self) -> bool {
        self.level <= MAX_LEVEL && u32::from(self.width) * u32::from(self.height) <= 1 << 26
    }

    /// The closest view of all of `subject` in a square of that many pixels.
    pub fn fitting(subject: &Bounds, side: u16) -> Self {
        let longer = (&subject.width).max(&subject.height);
        let window = Self {
            x: BigInt::ZERO,
            y: BigInt::ZERO,
            level: (longer / (side.max(3) - 2)).bits() as u32,
            width: side,
            height: side,
        };
        window.centred_on(subject)
    }

    /// The same window, moved to have `subject` in its middle.
    #[must_use]
    pub fn centred_on(self, subject: &Bounds) -> Self {
        let start = |first: &BigInt, cells: &BigUint, pixels: u16| {
            ((first + BigInt::from(cells / 2u8)) >> self.level) - pixels / 2
        };
        Self {
            x: start(&subject.x, &subject.width, self.width),
            y: start(&subject.y, &subject.height, self.height),
            ..self
        }
    }
}

/// The part of a window that holds any cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layer {
    /// The window's columns that lie before it.
    pub left: usize,
    /// The rows that lie above it.
    pub top: usize,
    /// Its columns.
    pub width: usize,
    /// Its rows.
    pub height: usize,
    /// A byte for each, in reading order, which is 0 only where there is no cell. Under a two-state
    /// rule it is a brightness, and under any other about the commonest state.
    pub pixels: Vec<u8>,
}

impl Layer {
    /// The pixel in that column and row of the window.
    pub fn pixel(&self, column: usize, row: usize) -> u8 {
        let (x, y) = (column.wrapping_sub(self.left), row.wrapping_sub(self.top));
        match x < self.width && y < self.height {
            true => self.pixels[y * self.width + x],
            false => 0,
        }
    }

    /// `x` and `y` count from the layer's own corner.
    pub(super) fn set(&mut self, x: i64, y: i64, value: u8) {
        if (x as usize) < self.width && (y as usize) < self.height {
            self.pixels[y as usize * self.width + x as usize] = value;
        }
    }

    pub(super) fn meets(&self, x: i64, y: i64, side: i64) -> bool {
        (1 - side..self.width as i64).contains(&x) && (1 - side..self.height as i64).contains(&y)
    }
}

/// A pattern, with what has been worked out to draw it.
#[derive(Debug)]
pub struct Drawing {
    /// The pattern.
    pub pattern: Pattern,
    /// Its population.
    pub population: BigUint,
    /// The rectangle around its cells.
    pub bounds: Option<Bounds>,
    /// The generation that was shown before this one.
    earlier: Option<Pattern>,
    activity: OnceLock<Box<Self>>,
    /// The cells with their states, in whichever form the pattern has its planes.
    state_blocks: OnceLock<Option<Vec<StateBlock>>>,
    state_tree: OnceLock<StateTree>,
    /// For each level from the leaves up, and each node.
    tallies: OnceLock<Vec<Vec<Tally>>>,
}

impl Drawing {
    /// Nothing is drawn yet.
    pub fn new(pattern: Pattern) -> Self {
        Self {
            population: pattern.population(),
            bounds: pattern.bounds(),
            pattern,
            earlier: None,
            activity: OnceLock::new(),
            state_blocks: OnceLock::new(),
            state_tree: OnceLock::new(),
            tallies: OnceLock::new(),
        }
    }

    pub(super) fn after(self, earlier: Option<Pattern>) -> Self {
        Self { earlier, ..self }
    }

    /// The cells that the last step changed or, if there was none, that the next generation will.
    pub fn activity(&self, options: Options) -> &Self {
        let next = || {
            let mut universe = Universe::with_options(&self.pattern, options).ok()?;
            universe.advance(1).ok().map(|()| universe.snapshot())
        };
        self.activity.get_or_init(|| {
            let other = self.earlier.clone().or_else(next);
            let changed =
                (self.pattern.clone()).changed_cells(other.as_ref().unwrap_or(&self.pattern));
            Box::new(Self::new(
                Pattern::new().with_cells(changed.states().clone()),
            ))
        })
    }

    /// None are needed for two states, and a plane that is a quadtree may be too large to give any.
    fn block_states(&self) -> Option<&[StateBlock]> {
        let states = self
            .state_blocks
            .get_or_init(|| match self.pattern.rule().states() {
                2 => Some(Vec::new()),
                _ => self.pattern.states().blocks().map(Iterator::collect).ok(),
            });
        states.as_deref()
    }

    /// The pixels of a window that [is drawable](Window::is_drawable).
    pub fn draw(&self, window: &Window) -> Layer {
        let Some(live) = &self.bounds else {
            return Layer::default();
        };
        let level = window.level;
        let span = |first: &BigInt, last: BigInt, start: &BigInt, pixels: u16| {
            let on_screen = |at: BigInt| {
                usize::try_from((at - start).clamp(BigInt::ZERO, pixels.into())).unwrap_or(0)
            };
            // One more at the start, for a node that is drawn a pixel early.
            let first = on_screen((first >> level) - u8::from(level > 0));
            (first, on_screen((last >> level) + 1) - first)
        };
        let (left, width) = span(&live.x, live.right(), &window.x, window.width);
        let (top, height) = span(&live.y, live.bottom(), &window.y, window.height);
        let mut layer = Layer {
            left,
            top,
            width,
            height,
            pixels: vec![0; width * height],
        };
        let corner = [&window.x + left, &window.y + top];
        let near = corner.each_ref().map(|at| i64::try_from(at).ok());
        let has_states = self.pattern.rule().states() > 2;
        let painter = Painter::new(level, has_states, has_marks(self.pattern.rule()));
        match (self.pattern.occupied(), near) {
            _ if layer.pixels.is_empty() => {}
            (Cells::Blocks(blocks), [Some(x), Some(y)])
                if level < i64::BITS && self.block_states().is_some() =>
            {
                painter.blocks(
                    blocks.as_slice(),
                    self.block_states().unwrap_or_default(),
                    [x, y],
                    &mut layer,
                )
            }
            (Cells::Tree(tree), _) if !has_states => {
                painter.tree(tree, None, &corner, &self.tallies, &mut layer)
            }
            _ => {
                let states = self
                    .state_tree
                    .get_or_init(|| self.pattern.states().to_tree());
                let squares = Some(&states.squares[..]);
                painter.tree(&states.tree, squares, &corner, &self.tallies, &mut layer)
            }
        }
        layer
    }
}
