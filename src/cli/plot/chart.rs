//! Where each line and label of a plot goes, in pixels.

use super::axis::Axis;

pub const SIZE: [u32; 2] = [960, 540];

/// The edges of the area inside the axes.
const LEFT: f64 = 108.0;
const RIGHT: f64 = 912.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 472.0;

const TICK: f64 = 5.0;

pub const INK: Colour = [0, 0, 0];
const CURVE: Colour = [28, 100, 190];
const GRID: Colour = [226, 230, 236];

/// A lone sample makes no line, and up to this many are worth marking.
const MAX_DOTS: usize = 70;
pub const DOT_RADIUS: f64 = 3.0;

pub type Colour = [u8; 3];
pub type Point = [f64; 2];

/// In the order of drawing.
pub struct Chart {
    pub lines: Vec<Line>,
    pub labels: Vec<Label>,
}

pub struct Line {
    pub points: Vec<Point>,
    pub colour: Colour,
    pub has_dots: bool,
}

pub struct Label {
    pub text: String,
    /// A point on the baseline.
    pub at: Point,
    pub anchor: Anchor,
    /// The side of an em.
    pub size: f64,
}

/// Which point of a label is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Middle,
    End,
    /// The middle of text that reads upwards.
    Upright,
}

impl Chart {
    /// The points of `curve` are shares of the two axes.
    pub fn new(title: String, x_title: String, x: &Axis, y: &Axis, curve: &[Point]) -> Self {
        let across = |share: f64| (LEFT + share * (RIGHT - LEFT)).round();
        let up = |share: f64| (BOTTOM - share * (BOTTOM - TOP)).round();
        let mut chart = Self {
            lines: Vec::new(),
            labels: Vec::new(),
        };
        chart.label(title, [across(0.5), 34.0], Anchor::Middle, 19.0);
        chart.label(x_title, [across(0.5), BOTTOM + 48.0], Anchor::Middle, 15.0);
        chart.label("population".into(), [28.0, up(0.5)], Anchor::Upright, 15.0);
        for (share, text) in x.ticks() {
            let x = across(share);
            chart.line(&[[x, TOP], [x, BOTTOM]], GRID);
            chart.line(&[[x, BOTTOM], [x, BOTTOM + TICK]], INK);
            chart.label(text, [x, BOTTOM + 22.0], Anchor::Middle, 13.0);
        }
        for (share, text) in y.ticks() {
            let y = up(share);
            chart.line(&[[LEFT, y], [RIGHT, y]], GRID);
            chart.line(&[[LEFT - TICK, y], [LEFT, y]], INK);
            chart.label(text, [LEFT - 2.0 * TICK, y + 5.0], Anchor::End, 13.0);
        }
        chart.line(&[[LEFT, TOP], [LEFT, BOTTOM]], INK);
        chart.line(&[[LEFT, BOTTOM], [RIGHT, BOTTOM]], INK);
        chart.lines.push(Line {
            points: curve.iter().map(|&[x, y]| [across(x), up(y)]).collect(),
            colour: CURVE,
            has_dots: curve.len() <= MAX_DOTS,
        });
        chart
    }

    fn line(&mut self, points: &[Point], colour: Colour) {
        self.lines.push(Line {
            points: points.into(),
            colour,
            has_dots: false,
        });
    }

    fn label(&mut self, text: String, at: Point, anchor: Anchor, size: f64) {
        self.labels.push(Label {
            text,
            at,
            anchor,
            size,
        });
    }
}
