//! Plans an animation: which generations to show, and where the camera is for each.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::{
    behaviour::{Behaviour, GunCycle, with_stream},
    focus::{focus, is_small},
    frames::{Frames, Timing},
    puffer::Puffer,
};
use crate::{
    base::{geometry::Bounds, interrupt::CancelToken},
    engine::Options,
    pattern::Pattern,
    picture::{ANIMATION_LIMITS, Error, Framing, Viewport},
    universe::Universe,
};

/// The most pixels in all frames together.
const MAX_TOTAL_PIXELS: u64 = 1 << 33;

/// Telling escaped ships from the rest is slow, so it is done for only about this many frames.
const FOCUSED_FRAMES: u32 = 8;

pub(super) struct Animation {
    pub frames: Frames,
    /// The view of the first frame.
    pub viewport: Viewport,
    camera: Camera,
}

enum Camera {
    Fixed,
    /// It keeps pace with a ship or a puffer, to the pixel, so that after a period the picture is the same.
    Gliding {
        period: u64,
        shift: [i64; 2],
    },
    /// It moves as the middle of the live cells does, from the middle of these bounds.
    Following(Bounds),
}

impl Animation {
    pub fn plan(
        pattern: &Pattern,
        framing: &Framing,
        timing: &Timing,
        options: Options,
        cancel: &CancelToken,
    ) -> Result<Self, Error> {
        let behaviour = match timing.frames.is_none() || timing.follow {
            true => Behaviour::of(pattern, options, cancel),
            false => Behaviour::Unknown,
        };
        let (count, step) = timing.count_and_step(behaviour);
        let mut frames = Frames {
            start: pattern.clone(),
            count,
            step,
            options,
            cancel: cancel.clone(),
        };
        // A camera that follows has no use for the whole of a finite grid.
        let subject = if timing.follow {
            framing.region.clone()
        } else {
            framing.fixed_subject(pattern)
        };
        let mut camera = match (behaviour, pattern.bounds()) {
            (Behaviour::Repeats { period, shift }, _) if timing.follow || subject.is_none() => {
                Camera::Gliding { period, shift }
            }
            (_, Some(start)) if timing.follow => Camera::Following(start),
            _ => Camera::Fixed,
        };

        let mut viewport = subject
            .map(|subject| framing.viewport(&subject, ANIMATION_LIMITS))
            .transpose()?;
        if let (Behaviour::Grows { period }, Camera::Fixed, false) =
            (behaviour, &camera, framing.whole)
        {
            viewport = frames
                .loop_a_gun(period, viewport.as_ref(), framing, timing)?
                .or(viewport);
        }
        if let (
            Behaviour::Travels {
                period,
                shift,
                settled,
            },
            None,
            false,
        ) = (behaviour, &viewport, framing.whole)
        {
            let puffer = Puffer {
                period,
                shift,
                settled,
            };
            if let Some((start, view)) = puffer.loop_from(&frames, framing, timing)? {
                (frames.count, frames.step) =
                    timing.count_and_step(Behaviour::Repeats { period, shift });
                (frames.start, viewport, camera) =
                    (start, Some(view), Camera::Gliding { period, shift });
            }
        }
        let viewport = match viewport {
            Some(viewport) => viewport,
            None => {
                framing.viewport_around(camera.extent(&frames, framing.whole)?, ANIMATION_LIMITS)?
            }
        };
        check_total(
            frames.count,
            [viewport.width(), viewport.height()].map(u32::from),
        )?;
        Ok(Self {
            frames,
            viewport,
            camera,
        })
    }

    /// Shows `draw` each frame's pattern and view.
    pub fn play(
        &self,
        mut draw: impl FnMut(&Pattern, &Viewport) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.frames.run(|frame, universe| {
            let (cells, divisor) = self.camera.offset(&self.frames.step * frame, universe);
            draw(&universe.snapshot(), &self.viewport.moved(cells, divisor))
        })
    }
}

pub(super) fn check_total(frames: u32, [width, height]: [u32; 2]) -> Result<(), Error> {
    match u64::from(frames) * u64::from(width) * u64::from(height) {
        ..=MAX_TOTAL_PIXELS => Ok(()),
        _ => Err(Error::TooLarge {
            reason: format!(
                "{frames} frames of {width} × {height} are more than 2^33 pixels in all"
            ),
        }),
    }
}

impl Frames {
    /// If this growing pattern is a gun, becomes one period of it, and returns the view in which
    /// that loops.
    fn loop_a_gun(
        &mut self,
        growth_period: u64,
        asked_for: Option<&Viewport>,
        framing: &Framing,
        timing: &Timing,
    ) -> Result<Option<Viewport>, Error> {
        let viewport = match asked_for {
            Some(viewport) => viewport.clone(),
            None => framing.viewport_around(
                with_stream(&self.start, growth_period, self.options)?,
                ANIMATION_LIMITS,
            )?,
        };
        let cycle = GunCycle::find(&self.start, &viewport.region(), growth_period, self.options)?;
        let Some(GunCycle { delay, period }) =
            cycle.filter(|cycle| cycle.delay == 0 || !timing.no_warm_up)
        else {
            return Ok(None);
        };
        let mut universe = Universe::with_options(&self.start, self.options)?;
        universe.advance(delay)?;
        self.start = universe.snapshot();
        (self.count, self.step) = timing.count_and_step(Behaviour::Repeats {
            period,
            shift: [0, 0],
        });
        Ok(Some(viewport))
    }
}

impl Camera {
    /// How far it has moved after `age` generations: that many cells, over a divisor.
    fn offset(&self, age: BigUint, universe: &Universe) -> ([BigInt; 2], u64) {
        let doubled_middle =
            |bounds: &Bounds| [&bounds.x + bounds.right(), &bounds.y + bounds.bottom()];
        match self {
            Self::Fixed => (Default::default(), 1),
            Self::Gliding { period, shift } => (
                shift.map(|cells| BigInt::from(age.clone()) * cells),
                *period,
            ),
            Self::Following(start) => {
                let [x, y] = doubled_middle(universe.bounds().as_ref().unwrap_or(start));
                let [start_x, start_y] = doubled_middle(start);
                ([x - start_x, y - start_y], 2)
            }
        }
    }

    /// Runs through the frames without drawing. Returns what the first frame must hold for all to fit.
    fn extent(&self, frames: &Frames, whole: bool) -> Result<Option<Bounds>, Error> {
        let may_focus = !whole && matches!(self, Self::Fixed);
        let (mut everything, mut focused) = (None, None);
        let widen = |seen: &mut Option<Bounds>, more: Option<Bounds>| {
            *seen = seen
                .take()
                .into_iter()
                .chain(more)
                .reduce(|seen, more| seen.union(&more));
        };
        frames.run(|frame, universe| {
            let (cells, divisor) = self.offset(&frames.step * frame, universe);
            let [dx, dy] = cells.map(|cells| cells.div_floor(&divisor.into()));
            let live = universe.bounds().map(|live| Bounds {
                x: live.x - dx,
                y: live.y - dy,
                ..live
            });
            widen(&mut everything, live);
            if may_focus
                && (frame % frames.count.div_ceil(FOCUSED_FRAMES) == 0 || frame + 1 == frames.count)
            {
                widen(&mut focused, focus(&universe.snapshot(), frames.options));
            }
            Ok(())
        })?;
        Ok(match everything {
            Some(everything) if may_focus && !is_small(&everything) => focused,
            everything => everything,
        })
    }
}
