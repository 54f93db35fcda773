//! Cells that float over the plane until they are placed: a paste, or a selection on its way.
//!
//! A selection stays on the plane until its copy is placed, so letting go of it loses nothing.

use std::{mem, sync::Arc};

use anyhow::{Result, anyhow};
use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, Zero};

use super::{
    drawing::{Drawing, Layer, Window},
    look::has_marks,
    plane::{Change, Means, Plane},
    states,
};
use crate::{
    analysis::{self, Transform},
    base::geometry::{Bounds, Cell},
    pattern::Pattern,
    rule::Rule,
};

/// Where cells come from and where they go. They are turned first, and then advanced.
#[derive(Clone, Debug)]
pub(super) struct Placement {
    /// The pasted cells, or `None` for those of the plane.
    pub pasted: Option<Pattern>,
    from: Bounds,
    transform: Transform,
    to: Bounds,
    phase: i64,
}

impl Placement {
    pub fn of_selection(region: Bounds) -> Self {
        Self {
            pasted: None,
            from: region.clone(),
            transform: Transform::Identity,
            to: region,
            phase: 0,
        }
    }

    pub fn of_paste(pattern: Pattern, [x, y]: [BigInt; 2]) -> Result<Self> {
        let from = (pattern.bounds()).ok_or_else(|| anyhow!("that pattern has no cells"))?;
        let mut placement = Self::of_selection(from);
        let to = &mut placement.to;
        (to.x, to.y) = (x - half(&to.width), y - half(&to.height));
        placement.pasted = Some(pattern);
        Ok(placement)
    }

    /// Turned about its middle, so that four quarter turns bring it back.
    pub fn turned(mut self, turn: Transform) -> Self {
        let probe = Cell::new(1, 2);
        let wanted = turn.apply(self.transform.apply(probe));
        let both = Transform::ALL
            .into_iter()
            .find(|it| it.apply(probe) == wanted);
        self.transform = both.unwrap_or_default();
        if turn.apply(probe).x.abs() == probe.y {
            let to = &mut self.to;
            let slack = (BigInt::from(to.width.clone()) - BigInt::from(to.height.clone())) / 2;
            to.x += &slack;
            to.y -= slack;
            mem::swap(&mut to.width, &mut to.height);
        }
        self
    }

    pub fn advanced(mut self, generations: i64) -> Self {
        self.phase = self.phase.saturating_add(generations);
        self
    }

    /// Moved by a column if its triangles would otherwise point the wrong way.
    fn aligned(mut self, rule: &Rule) -> Result<Self> {
        self.transform.check(rule)?;
        if !rule.is_triangular() {
            return Ok(self);
        }
        let own = self.pasted.as_ref().map(Pattern::rule);
        let own = own.filter(|own| own.is_triangular()).unwrap_or(rule);
        // The corner's cell goes to the far side of each axis that is flipped.
        let (Cell { x, y }, to) = (self.transform.apply(Cell::new(1, 1)), &mut self.to);
        let lands = [
            if x < 0 { to.right() } else { to.x.clone() },
            if y < 0 { to.bottom() } else { to.y.clone() },
        ];
        if rule.points_up_at(&lands[0], &lands[1])
            != own.points_up_at(&self.from.x, &self.from.y) ^ (y < 0)
        {
            // Toggling the low bit, rather than adding 1, makes two flips cancel.
            to.x ^= BigInt::from(1);
        }
        Ok(self)
    }

    /// The cells to take from `plane`, and those to put on it.
    pub fn cut_and_placed(&self, plane: &Pattern, means: Means) -> Result<(Pattern, Pattern)> {
        let (cut, cells) = self.cut_and_floating(plane, means)?;
        Ok((cut, cells.shifted(self.to.x.clone(), self.to.y.clone())))
    }

    /// The same with the latter counted from the corner of `to`.
    fn cut_and_floating(&self, plane: &Pattern, means: Means) -> Result<(Pattern, Pattern)> {
        let (cut, cells) = match &self.pasted {
            Some(pasted) => (Pattern::new(), states::under(plane.rule(), pasted)),
            None => {
                let cut = plane.clone().cropped(&self.from);
                (cut.clone(), cut)
            }
        };
        let at_origin = cells.shifted(-&self.from.x, -&self.from.y);
        // A flip about the origin takes the cells to its other side, and this brings them back.
        let Cell { x, y } = self.transform.apply(Cell::new(1, 1));
        let back = |sign, side: &BigUint| (BigInt::from(side.clone()) - 1) * u8::from(sign < 0);
        let turned = (self.transform.apply_to(at_origin))
            .shifted(back(x, &self.to.width), back(y, &self.to.height))
            .with_rule(plane.rule().clone().unbounded())
            .with_generation(plane.generation().clone());
        if plane.rule().points_up_at(&self.to.x, &self.to.y) {
            // They run from an odd cell, as they will lie.
            let later = in_phase(turned.shifted(1, 0), self.phase, means)?;
            return Ok((cut, later.shifted(-1, 0)));
        }
        Ok((cut, in_phase(turned, self.phase, means)?))
    }
}

fn half(side: &BigUint) -> BigInt {
    (side / 2u8).into()
}

/// The cells that many generations later or earlier. History's marks stay where they are.
fn in_phase(cells: Pattern, phase: i64, means: Means) -> Result<Pattern> {
    let live = cells.unmarked();
    let Some(at) = live.bounds().filter(|_| phase != 0) else {
        return Ok(cells);
    };
    let moved = match u64::try_from(phase) {
        Ok(generations) => {
            let mut plane = Plane::new(live.clone());
            plane.apply(&Change::RunTo(live.generation() + generations), means)?;
            plane.pattern().clone()
        }
        Err(_) => {
            let earlier = analysis::Placement::new(live.clone(), at.x, at.y).advanced(phase);
            let rewound = analysis::compose_within(&[earlier], &means.budget());
            rewound.map_err(|error| error.source)?.pattern
        }
    };
    if !has_marks(cells.rule()) {
        return Ok(moved.with_generation(live.generation().clone()));
    }
    // A marked cell that dies leaves its mark, and one that lives on keeps its own state.
    let marks = states::mapped(&cells, |state| match state {
        1 => 0,
        _ if state % 2 == 1 => crate::rule::died(state),
        _ => state,
    });
    let survivors = cells.intersection(&live.intersection(&moved));
    Ok(survivors.union(&moved).union(&marks))
}

/// What is floating, ready to be drawn.
#[derive(Clone, Debug)]
pub struct Floating {
    pub(super) placement: Placement,
    /// Counted from the corner of the placement, so that a move costs nothing.
    cells: Arc<Drawing>,
}

impl Floating {
    pub(super) fn new(placement: Placement, plane: &Pattern, means: Means) -> Result<Self> {
        let placement = placement.aligned(plane.rule())?;
        let (_, cells) = placement.cut_and_floating(plane, means)?;
        let cells = Arc::new(Drawing::new(cells));
        Ok(Self { placement, cells })
    }

    /// Triangles go one cell further, if they would otherwise point the other way.
    pub(super) fn shift(&mut self, mut dx: BigInt, mut dy: BigInt) {
        if self.cells.pattern.rule().check_move(&dx, &dy).is_err() {
            let along = if dx.is_zero() { &mut dy } else { &mut dx };
            *along += along.signum();
        }
        self.placement.to.x += dx;
        self.placement.to.y += dy;
    }

    /// The cells, where they would be placed.
    pub fn pattern(&self) -> Pattern {
        let to = &self.placement.to;
        (self.cells.pattern.clone()).shifted(to.x.clone(), to.y.clone())
    }

    /// The rectangle to draw around them.
    pub fn outline(&self) -> Bounds {
        let Placement { to, phase, .. } = &self.placement;
        match self.cells.bounds.clone().filter(|_| *phase != 0) {
            Some(live) => Bounds {
                x: &to.x + live.x,
                y: &to.y + live.y,
                ..live
            },
            None => to.clone(),
        }
    }

    /// The rectangle that placing them empties, unless they were pasted.
    pub fn cut(&self) -> Option<&Bounds> {
        (self.placement.pasted.is_none()).then_some(&self.placement.from)
    }

    /// The generations by which they have been advanced.
    pub fn phase(&self) -> i64 {
        self.placement.phase
    }

    /// As [`Drawing::draw`].
    pub fn draw(&self, window: &Window) -> Layer {
        let (to, mut window) = (&self.placement.to, window.clone());
        window.x -= &to.x >> window.level;
        window.y -= &to.y >> window.level;
        self.cells.draw(&window)
    }
}
