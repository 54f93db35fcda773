//! One thread's work: taking some boards through their generations, and storing each frame.

use std::{
    mem,
    time::{Duration, Instant},
};

use num_bigint::BigUint;

use crate::{
    base::{
        cycle::Cycle,
        error::{Error, Result},
        interrupt::Interrupt,
    },
    engine::{Engine, Options, check_state},
    pattern::Pattern,
    rule::Rule,
    universe::Universe,
};

/// The nanoseconds between two reports of progress.
const WORK_BETWEEN_REPORTS: u64 = 10_000_000;
/// How often a group is compared with an earlier generation.
const CYCLE_INTERVAL: u64 = 64;
/// In a longer run each board is a group of its own, since a group repeats only when all its boards do.
const MOST_GENERATIONS_TOGETHER: u64 = 1 << 16;

/// The form in which a group of boards is stepped.
pub(super) trait Layout {
    type Word: Clone + Default + PartialEq;

    /// The most boards in a group.
    fn capacity(&self) -> usize;
    /// About the nanoseconds that a generation of such a group takes.
    fn work(&self) -> u64;
    /// The length of a group, however few boards it has.
    fn words(&self) -> usize;
    /// Fills words that are all zero, and returns the highest state.
    fn load(&self, cells: &[u8], words: &mut [Self::Word]) -> u8;
    /// `next` may be left unfinished once the interrupt is urgent.
    fn step(
        &self,
        now: &mut [Self::Word],
        next: &mut [Self::Word],
        boards: usize,
        stop: &Interrupt,
    );
    fn store(&self, words: &[Self::Word], cells: &mut [u8]);
}

/// One call's orders. `report` is told of each further number of boards times generations.
pub(super) struct Job<'a> {
    pub every: &'a BigUint,
    pub interrupt: Interrupt<'a>,
    pub report: &'a (dyn Fn(BigUint) + Sync),
}

/// Some boards: their cells, unless the first frame has those, and their part of each frame.
pub(super) struct Share<'a> {
    pub start: Option<&'a [u8]>,
    pub frames: Vec<&'a mut [u8]>,
}

impl Share<'_> {
    fn start(&self) -> &[u8] {
        self.start.unwrap_or(self.frames[0])
    }
}

/// A board has `board` cells.
pub(super) fn fill_by_groups(
    layout: &impl Layout,
    rule: &Rule,
    board: usize,
    mut share: Share,
    job: &Job,
) -> Result<()> {
    let is_long = *job.every > MOST_GENERATIONS_TOGETHER.into();
    let size = board * if is_long { 1 } else { layout.capacity() };
    let (length, mut unreported) = (share.start().len(), 0u64);
    // One block, since glibc would hand two back to the system after every call.
    let mut words = vec![Default::default(); 2 * layout.words()];
    let (mut now, mut next) = words.split_at_mut(layout.words());
    let steps_between_reports = WORK_BETWEEN_REPORTS / layout.work();
    for first in (0..length).step_by(size) {
        let group = first..length.min(first + size);
        let boards = group.len() / board;
        if first > 0 {
            now.fill(Default::default());
        }
        check_state(rule, layout.load(&share.start()[group.clone()], now).into())?;
        let mut cycle = Cycle::<Vec<_>>::new(CYCLE_INTERVAL);
        for frame in &mut share.frames {
            // No run lives to count 2^64 generations, so until it repeats, that is as good as more.
            let (mut done, mut goal) = (0, u64::try_from(job.every).unwrap_or(u64::MAX));
            let mut has_skipped = false;
            while done < goal {
                layout.step(now, next, boards, &job.interrupt);
                if job.interrupt.is_urgent() {
                    return Err(Error::Stopped);
                }
                mem::swap(&mut now, &mut next);
                done += 1;
                cycle.observe(1, |earlier| earlier == now, || now.to_vec());
                if let Some(period) = cycle.period.filter(|_| !has_skipped) {
                    let left = u64::try_from((job.every - done) % period).unwrap_or(0);
                    (job.report)((job.every - done - left) * boards);
                    (goal, has_skipped) = (done + left, true);
                }
                unreported += boards as u64;
                if unreported > steps_between_reports {
                    (job.report)(mem::take(&mut unreported).into());
                }
            }
            layout.store(now, &mut frame[group.clone()]);
        }
    }
    Ok(())
}

/// The rule's grid is the board.
pub(super) fn fill_by_tiles(
    rule: &Rule,
    threads: usize,
    mut share: Share,
    job: &Job,
) -> Result<()> {
    let window = rule.finite_grid().ok_or(Error::CoordinateRange)?;
    let size = (window.width * window.height) as usize;
    let options = Options::new().engine(Engine::Tiles).threads(threads);
    for first in (0..share.start().len()).step_by(size) {
        let empty = Pattern::new().with_rule(rule.clone());
        let start = empty.with_array(window, &share.start()[first..][..size])?;
        let mut universe = Universe::with_options(&start, options)?;
        for frame in &mut share.frames {
            let target = universe.generation() + job.every;
            while *universe.generation() < target {
                let before = universe.generation().clone();
                let interrupt = Interrupt {
                    pause: Some(Instant::now() + Duration::from_nanos(WORK_BETWEEN_REPORTS)),
                    ..job.interrupt
                };
                universe.advance_towards(&target, &interrupt)?;
                if interrupt.is_urgent() {
                    return Err(Error::Stopped);
                }
                (job.report)(universe.generation() - before);
            }
            (universe.snapshot()).fill_array(window, &mut frame[first..][..size])?;
        }
    }
    Ok(())
}
