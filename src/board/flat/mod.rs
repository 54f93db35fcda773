//! Boards as flat slices of bytes, stepped many cells an instruction and many boards at once.
//!
//! A batch is cut into *groups* of boards that fit in the cache. Each group is loaded into the form
//! that a kernel wants, taken through all its generations, and stored.

mod bits;
mod bytes;
mod frames;

use num_bigint::BigUint;
use rayon::{ThreadPool, prelude::*};

use self::{
    bits::Bits,
    bytes::Bytes,
    frames::{Job, Layout, Share, fill_by_groups, fill_by_tiles},
};
use super::Edges;
use crate::{
    base::{
        error::{Error, Result},
        interrupt::{CancelToken, Interrupt},
    },
    engine::check_state,
    kernel::{Kernel, Level, dispatch},
    rule::{Family, Rule},
    sys,
};

/// Less work than this, in nanoseconds, does not repay starting threads.
const WORK_FOR_THREADS: u64 = 1_000_000;
/// A board of this many cells may be better off in tiles, which sleep and use every core.
const CELLS_FOR_TILES: usize = 1 << 16;

/// A fast step, under any rule, for boards of one size that are held as a byte a cell.
///
/// A slice holds any number of boards, one after another, and each of them row after row. The board
/// takes the place of the rule's own grid. Cells are shown as they are, so B0 fills an empty board.
///
/// ```
/// use sparselife::{Rule, board::{Edges, Stepper}};
///
/// let stepper = Stepper::new(&Rule::LIFE, 3, 2, Edges::Dead)?;
/// let mut two_boards = [1, 1, 1, 0, 0, 0, /* and */ 1, 1, 0, 1, 0, 0];
/// stepper.advance(&mut two_boards, 1u8)?;
/// assert_eq!(two_boards, [0, 1, 0, 0, 1, 0, /* and */ 1, 1, 0, 1, 1, 0]);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Debug)]
pub struct Stepper {
    rule: Rule,
    shape: Shape,
    level: Level,
    method: Method,
    threads: usize,
}

#[derive(Clone, Copy, Debug)]
struct Shape {
    width: usize,
    height: usize,
    edges: Edges,
}

impl Shape {
    fn cells(self) -> usize {
        self.width * self.height
    }
}

#[derive(Debug)]
enum Method {
    Bits(Bits),
    Bytes(Bytes),
}

impl Stepper {
    /// Prepares the rule for boards of this size. Keep the result, to step many times.
    ///
    /// # Errors
    /// The board has no cell or over 2^30 of them, or the rule has too many cases, has B0 and more
    /// than two states, or is two that alternate.
    pub fn new(rule: &Rule, width: usize, height: usize, edges: Edges) -> Result<Self> {
        if !(1..=1 << 30).contains(&width.saturating_mul(height)) {
            let reason = format!("a board has from 1 to 2^30 cells, not {width}×{height}");
            return Err(Error::Unsupported { reason });
        }
        if rule.has_b0() && rule.states() > 2 {
            let reason = format!("a board takes B0 only with two states, so not {rule}");
            return Err(Error::Unsupported { reason });
        }
        if rule.takes_turns() {
            let reason = format!(
                "a board has no generation number, which {rule} needs to take turns; use a pattern on a :P or :T grid"
            );
            return Err(Error::Unsupported { reason });
        }
        // Two equal halves are one rule.
        let rule = match rule.family() {
            Family::Alternating(half) => half,
            _ => rule,
        };
        let shape = Shape {
            width,
            height,
            edges,
        };
        // Kernels keep empty space empty. So under B0 they find the cells that will be dead.
        let (rule, is_negated) = (rule.clone().unbounded(), rule.has_b0());
        let stepped = if is_negated { &rule.negated() } else { &rule };
        let kernel = Kernel::new(stepped);
        let level = kernel.level;
        let method = match rule.is_plain() && Bits::suits(shape) {
            true => Method::Bits(Bits::new(kernel, shape, is_negated)),
            false => Method::Bytes(Bytes::new(stepped, level, shape, is_negated)?),
        };
        Ok(Self {
            rule,
            shape,
            level,
            method,
            threads: 0,
        })
    }

    /// Uses at most this many threads. The default, 0, allows one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Advances every board in place. Once a board repeats, whole periods are skipped.
    ///
    /// # Errors
    /// The cells are not whole boards, or one is in a state that the rule lacks: all are then left
    /// as they were. Or a long run of a large board does not fit in memory.
    pub fn advance(&self, cells: &mut [u8], generations: impl Into<BigUint>) -> Result<()> {
        let job = Job {
            every: &generations.into(),
            interrupt: Interrupt::default(),
            report: &drop,
        };
        self.run(None, cells, &job)
    }

    /// Fills `frames` with the boards as they are after `every` generations, after twice that, and
    /// so on. Each frame is as long as `cells`.
    ///
    /// ```
    /// use sparselife::{Rule, board::{Edges, Stepper}};
    ///
    /// let row = Stepper::new(&"B1/S".parse()?, 4, 1, Edges::Dead)?;
    /// let mut frames = [[0; 4]; 3];
    /// row.record(&[1, 0, 0, 0], 1u8, frames.as_flattened_mut())?;
    /// assert_eq!(frames, [[0, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`advance`](Self::advance), or `frames` is not a whole number of frames.
    pub fn record(&self, cells: &[u8], every: impl Into<BigUint>, frames: &mut [u8]) -> Result<()> {
        self.record_watched(cells, &every.into(), frames, None, &drop)
    }

    /// As [`record`](Self::record), until it is cancelled. `report` is told of each further number
    /// of boards times generations.
    #[doc(hidden)]
    pub fn record_watched(
        &self,
        cells: &[u8],
        every: &BigUint,
        frames: &mut [u8],
        cancel: Option<&CancelToken>,
        report: &(dyn Fn(BigUint) + Sync),
    ) -> Result<()> {
        let interrupt = Interrupt {
            cancel,
            ..Interrupt::default()
        };
        let job = Job {
            every,
            interrupt,
            report,
        };
        self.run(Some(cells), frames, &job)
    }

    /// About the nanoseconds that one core takes to fill frames of that many cells in all.
    #[doc(hidden)]
    pub fn work(&self, cells: usize, every: &BigUint) -> u64 {
        let (capacity, work) = match &self.method {
            Method::Bits(bits) => (bits.capacity(), bits.work()),
            Method::Bytes(bytes) => (bytes.capacity(), bytes.work()),
        };
        let groups = cells.div_ceil(capacity * self.shape.cells()) as u64;
        let steps = u64::try_from(every).unwrap_or(u64::MAX);
        (groups.saturating_mul(work).saturating_mul(steps)).saturating_add(cells as u64 / 8)
    }

    fn run(&self, start: Option<&[u8]>, frames: &mut [u8], job: &Job) -> Result<()> {
        let (board, length) = (self.shape.cells(), start.unwrap_or(frames).len());
        if !length.is_multiple_of(board) || !frames.len().is_multiple_of(length) {
            let Shape { width, height, .. } = self.shape;
            let reason = format!("the cells do not make whole boards of {width}×{height}");
            return Err(Error::Unsupported { reason });
        }
        let boards = length / board;
        let pool = (boards > 1 && self.work(frames.len(), job.every) >= WORK_FOR_THREADS)
            .then(|| sys::worker_pool(sys::thread_count(self.threads), 2))
            .flatten();
        let grid = self.grid_for_tiles(job.every);
        // A group is checked as it is loaded, which for a lone board is soon enough.
        if boards > 1 || grid.is_some() || frames.is_empty() {
            self.check(start.unwrap_or(frames), pool.as_ref())?;
        }
        if frames.is_empty() {
            return Ok(());
        }

        // Several shares a thread, since some boards settle sooner than others.
        let count = pool.as_ref().map_or(1, |it| 8 * it.current_num_threads());
        let size = board * boards.div_ceil(count);
        let share = |at: usize| Share {
            start: start.and_then(|start| start.chunks(size).nth(at)),
            frames: Vec::new(),
        };
        let mut shares: Vec<_> = (0..length.div_ceil(size)).map(share).collect();
        for frame in frames.chunks_mut(length) {
            for (share, part) in shares.iter_mut().zip(frame.chunks_mut(size)) {
                share.frames.push(part);
            }
        }
        let threads = if pool.is_some() { 1 } else { self.threads };
        let fill = |share| match (&grid, &self.method) {
            (Some(rule), _) => fill_by_tiles(rule, threads, share, job),
            (None, Method::Bits(bits)) => fill_by_groups(bits, &self.rule, board, share, job),
            (None, Method::Bytes(bytes)) => fill_by_groups(bytes, &self.rule, board, share, job),
        };
        match pool {
            Some(pool) => pool.install(|| shares.into_par_iter().try_for_each(fill)),
            None => shares.into_iter().try_for_each(fill),
        }
    }

    fn check(&self, cells: &[u8], pool: Option<&ThreadPool>) -> Result<()> {
        let highest = |cells: &[u8]| dispatch!(self.level, _ => cells.iter().fold(0, |most, &state| state.max(most)));
        let highest = match pool {
            Some(pool) => pool.install(|| cells.par_chunks(1 << 18).map(highest).max()),
            None => Some(highest(cells)),
        };
        check_state(&self.rule, highest.unwrap_or(0).into())
    }

    /// The rule with the board as its grid, if a run is long enough to repay moving into tiles.
    fn grid_for_tiles(&self, generations: &BigUint) -> Option<Rule> {
        let fewest: u32 = match self.method {
            Method::Bits(_) => 512,
            Method::Bytes(_) => 32,
        };
        let Shape { width, height, .. } = self.shape;
        if width * height < CELLS_FOR_TILES || *generations < fewest.into() || self.rule.has_b0() {
            return None;
        }
        let surface = match self.shape.edges {
            Edges::Dead => 'P',
            Edges::Wrapped => 'T',
        };
        let grid = format!("{surface}{width},{height}");
        // A long range enlarges a grid that is too narrow for it.
        let fits = width.min(height) >= 2 * self.rule.range() as usize;
        self.rule.clone().with_grid(&grid).ok().filter(|_| fits)
    }
}
