//! A loop of a puffer or a rake: one period, seen from a camera that keeps pace with it.

use num_bigint::BigInt;

use super::{
    behaviour::MAX_GENERATIONS,
    frames::{Frames, Timing},
};
use crate::{
    analysis::{Budget, objects_within},
    base::geometry::{Bounds, Cell, Extent, Rect},
    pattern::Pattern,
    picture::{ANIMATION_LIMITS, Error, Framing, Viewport, padded},
    universe::Universe,
};

/// The cells of trail that are shown behind the source, and of space around both.
const TRAIL: i64 = 48;
const MARGIN: u8 = 12;

/// The source is measured at this many moments of its period, since it swells and shrinks.
const LOOKS: u64 = 4;

pub(super) struct Puffer {
    pub period: u64,
    pub shift: [i64; 2],
    /// A generation by which the source is in its cycle.
    pub settled: u64,
}

impl Puffer {
    /// The first generation from which a period loops, and the view of it.
    pub fn loop_from(
        &self,
        frames: &Frames,
        framing: &Framing,
        timing: &Timing,
    ) -> Result<Option<(Pattern, Viewport)>, Error> {
        let Some(source) = self.source(frames)? else {
            return Ok(None);
        };
        let longest = self.shift[0].abs().max(self.shift[1].abs());
        let behind = moved(&source, self.shift.map(|by| -by * TRAIL / longest));
        let subject = padded(&source.union(&behind), &MARGIN.into());
        let viewport = framing.viewport_around(Some(subject), ANIMATION_LIMITS)?;

        // What was thrown out at the start must have left the picture, and the trail filled it.
        let mut universe = Universe::with_options(&frames.start, frames.options)?;
        let mut before = None;
        for periods in 0..=(MAX_GENERATIONS / self.period).max(1) as i64 {
            let gone = self.shift.map(|by| by * periods);
            let Some(window) = moved(&viewport.region(), gone).to_rect() else {
                break;
            };
            let from_corner = |at: Cell| (at.x - window.x, at.y - window.y);
            let cells: Vec<_> = universe
                .cells_in(window)?
                .into_iter()
                .map(from_corner)
                .collect();
            if !cells.is_empty() && before.as_ref() == Some(&cells) {
                let mut start = Universe::with_options(&frames.start, frames.options)?;
                start.advance((periods - 1) as u64 * self.period)?;
                let gone = self.shift.map(|by| BigInt::from(by * (periods - 1)));
                return Ok(Some((start.snapshot(), viewport.moved(gone, 1))));
            } else if periods > 0 && timing.no_warm_up || frames.cancel.is_cancelled() {
                break;
            }
            before = Some(cells);
            universe.advance(self.period)?;
        }
        Ok(None)
    }

    /// Where the active cells and their escort would be at the first frame, had they always repeated.
    fn source(&self, frames: &Frames) -> Result<Option<Bounds>, Error> {
        // The study has bounded the population by these ages, and with it the work.
        let budget = Budget::new()
            .time_limit(None)
            .options(frames.options)
            .cancel_on(&frames.cancel);
        let mut universe = Universe::with_options(&frames.start, frames.options)?;
        let mut source: Option<Bounds> = None;
        for look in 0..LOOKS {
            let age = self.settled + look * self.period / LOOKS;
            universe.advance_to(&(frames.start.generation() + age))?;
            let Ok(found) = objects_within(&universe.snapshot(), &budget) else {
                return Ok(None);
            };
            let escort = found.objects.iter().filter(|ship| {
                [ship.dx, ship.dy].map(|by| by * self.period as i64)
                    == self.shift.map(|by| by * ship.period as i64)
            });
            let parts = (escort.map(|it| it.bounds)).chain(found.active.iter().map(|it| it.bounds));
            let back = self.shift.map(|by| -by * age as i64 / self.period as i64);
            let parts = parts.map(|part: Rect| moved(&Extent::from(part).into(), back));
            source = parts.chain(source).reduce(|all, part| all.union(&part));
        }
        Ok(source)
    }
}

fn moved(bounds: &Bounds, [dx, dy]: [i64; 2]) -> Bounds {
    Bounds {
        x: &bounds.x + dx,
        y: &bounds.y + dy,
        ..bounds.clone()
    }
}
