//! The generations that an animation shows.

use num_bigint::BigUint;
use num_integer::Integer;

use super::behaviour::Behaviour;
use crate::{
    base::interrupt::{CancelToken, Interrupt},
    engine::Options,
    pattern::Pattern,
    picture::Error,
    universe::Universe,
};

const MAX_FRAMES: u32 = 100_000;

/// Left to itself, an animation has this many frames if nothing suggests another number.
const USUAL_FRAMES: u32 = 120;

/// A whole lifespan is shown in at most this many frames, and one period in at most this many.
const LIFESPAN_FRAMES: u64 = 240;
const PERIOD_FRAMES: u64 = 2000;

/// The frames that show the ash at the end of a lifespan.
const ASH_FRAMES: u64 = 20;

/// What was asked of an animation.
#[derive(Clone, Debug, Default)]
pub(super) struct Timing {
    pub frames: Option<u32>,
    pub step: Option<BigUint>,
    pub fps: Option<f64>,
    pub follow: bool,
    pub no_warm_up: bool,
}

/// `count` generations from `start`, `step` apart.
pub(super) struct Frames {
    pub start: Pattern,
    pub count: u32,
    pub step: BigUint,
    pub options: Options,
    pub cancel: CancelToken,
}

impl Timing {
    pub fn check(&self) -> Result<(), Error> {
        let reason = if self
            .frames
            .is_some_and(|frames| !(1..=MAX_FRAMES).contains(&frames))
        {
            "an animation must have from 1 to 100000 frames"
        } else if self.step == Some(BigUint::ZERO) {
            "the step must be at least 1 generation"
        } else if self.fps.is_some_and(|fps| !(0.01..=50.0).contains(&fps)) {
            "a GIF plays at from 0.01 to 50 frames a second"
        } else {
            return Ok(());
        };
        Err(Error::Invalid { reason })
    }

    /// The number of frames, and the generations between them.
    pub fn count_and_step(&self, behaviour: Behaviour) -> (u32, BigUint) {
        let step = self
            .step
            .clone()
            .unwrap_or_else(|| match (self.frames, behaviour) {
                (None, Behaviour::Repeats { period, .. }) => {
                    let mut frames = (LIFESPAN_FRAMES..=PERIOD_FRAMES).rev();
                    frames
                        .find(|frames| period % frames == 0)
                        .map_or(1, |frames| period / frames)
                        .into()
                }
                // An odd step keeps blinkers blinking.
                (None, Behaviour::Settles { lifespan }) => {
                    (lifespan.div_ceil(LIFESPAN_FRAMES - ASH_FRAMES) | 1).into()
                }
                _ => 1u8.into(),
            });
        let needed = match behaviour {
            Behaviour::Repeats { period, .. } => period / step.gcd(&period.into()),
            Behaviour::Settles { lifespan } => BigUint::from(lifespan).div_ceil(&step) + ASH_FRAMES,
            Behaviour::Grows { .. } | Behaviour::Travels { .. } | Behaviour::Unknown => {
                USUAL_FRAMES.into()
            }
        };
        let needed = u32::try_from(needed)
            .ok()
            .filter(|&frames| u64::from(frames) <= PERIOD_FRAMES);
        (self.frames.or(needed).unwrap_or(USUAL_FRAMES), step)
    }

    /// Short loops play slowly, or they would only flicker.
    pub fn fps(&self, frames: u32) -> f64 {
        self.fps.unwrap_or(f64::from(frames).clamp(3.0, 20.0))
    }
}

impl Frames {
    /// Shows `visit` the universe at each frame, with the frame's number.
    pub fn run(
        &self,
        mut visit: impl FnMut(u32, &Universe) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut universe = Universe::with_options(&self.start, self.options)?;
        let interrupt = Interrupt {
            cancel: Some(&self.cancel),
            ..Interrupt::default()
        };
        for frame in 0..self.count {
            universe
                .advance_towards(&(self.start.generation() + &self.step * frame), &interrupt)?;
            if self.cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            visit(frame, &universe)?;
        }
        Ok(())
    }
}
