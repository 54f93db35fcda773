//! Patterns to and from dense arrays: a byte for each cell's state, row after row.

use super::{Block, Blocks, Pattern, StateBlock, States, blocks::first_column};
use crate::base::{
    error::{Error, Result},
    geometry::{Cell, Rect},
};

/// Arrays are cut into blocks of this side.
const SIDE: usize = 8;

impl Pattern {
    /// The same pattern with the cells of an array in place of its own.
    ///
    /// `states` holds the rows of `window`, from the top.
    ///
    /// ```
    /// use sparselife::{Cell, Pattern, Rect};
    ///
    /// let pair = Pattern::new().with_array(Rect::new(5, 0, 2, 2), &[1, 0, 0, 1])?;
    /// assert_eq!(pair.cells()?, [Cell::new(5, 0), Cell::new(6, 1)]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The array is not the size of the window, or the window passes the end of 64-bit coordinates.
    pub fn with_array(self, window: Rect, states: &[u8]) -> Result<Self> {
        check_size(window, states)?;
        if states.is_empty() {
            return Ok(self.with_cells(Blocks::default()));
        }
        // The first blocks start this far left of the window, and above it.
        let (left, top) = ((window.x & 7) as usize, (window.y & 7) as usize);
        let width = window.width as usize;
        let columns = (left + width).div_ceil(SIDE);
        let rows = (top + window.height as usize).div_ceil(SIDE);
        let mut padded = Vec::new();
        let has_two_states = states.iter().fold(0, |all, state| all | state) <= 1;
        let (mut blocks, mut state_blocks) = (Vec::new(), Vec::new());
        for row in 0..rows {
            padded.clear();
            padded.resize(SIDE * columns, [0; SIDE]);
            for (line, to) in padded.chunks_exact_mut(columns).enumerate() {
                let y = (row * SIDE + line).checked_sub(top);
                if let Some(from) = y.and_then(|y| states.chunks_exact(width).nth(y)) {
                    to.as_flattened_mut()[left..][..width].copy_from_slice(from);
                }
            }
            for column in 0..columns {
                let (x, y) = (
                    (window.x >> 3) + column as i64,
                    (window.y >> 3) + row as i64,
                );
                let lines: [_; SIDE] = std::array::from_fn(|line| padded[line * columns + column]);
                if lines == [[0; SIDE]; SIDE] {
                    continue;
                }
                if has_two_states {
                    let bits = u64::from_le_bytes(
                        lines.map(|line| first_column(u64::from_le_bytes(line))),
                    );
                    blocks.push(Block { x, y, bits });
                } else {
                    let states = bytemuck::cast(lines);
                    state_blocks.push(StateBlock { x, y, states });
                }
            }
        }
        Ok(match has_two_states {
            true => self.with_cells(Blocks::new(blocks)),
            false => self.with_cells(state_blocks.into_iter().collect::<States>()),
        })
    }

    /// Fills `states` with the rows of `window`, from the top.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect};
    ///
    /// let mut rows = [0; 6];
    /// Pattern::builtin("glider").unwrap().fill_array(Rect::new(0, 1, 3, 2), &mut rows)?;
    /// assert_eq!(rows, [0, 0, 1, 1, 1, 1]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`with_array`](Self::with_array), or the window holds a quadtree too large to expand.
    pub fn fill_array(&self, window: Rect, states: &mut [u8]) -> Result<()> {
        check_size(window, states)?;
        if states.is_empty() {
            return Ok(());
        }
        states.fill(0);
        let visible = self.states.cropped(window.into())?;
        // A state is 1 for being occupied, and the bits of the planes on top of that.
        let weights = [1].into_iter().chain((0..8).map(|plane| 1 << plane));
        for (layer, weight) in visible.layers().zip(weights) {
            for block in layer.to_blocks()?.as_slice() {
                for line in (0..SIDE).filter(|&line| block.row(line) != 0) {
                    let start = Cell::new(block.x * 8, block.y * 8 + line as i64);
                    add_line(states, window, start, spread(block.row(line)) * weight);
                }
            }
        }
        Ok(())
    }
}

/// Adds eight bytes to the cells from `start` on. Those that are outside the window are 0.
fn add_line(states: &mut [u8], window: Rect, start: Cell, bytes: u64) {
    let hidden = window.x.saturating_sub(start.x).max(0);
    let (x, y) = (start.x + hidden - window.x, start.y - window.y);
    let rest = &mut states[y as usize * window.width as usize + x as usize..];
    let bytes = bytes >> (8 * hidden);
    match rest.first_chunk_mut() {
        Some(whole) => *whole = (u64::from_le_bytes(*whole) + bytes).to_le_bytes(),
        None => (rest.iter_mut().zip(bytes.to_le_bytes())).for_each(|(state, byte)| *state += byte),
    }
}

/// Each bit as a byte that is 0 or 1.
fn spread(bits: u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|at| bits >> at & 1))
}

fn check_size(window: Rect, states: &[u8]) -> Result<()> {
    let Rect {
        x,
        y,
        width,
        height,
    } = window;
    if width.checked_mul(height) != Some(states.len() as u64) {
        let reason = format!("{} states do not fill {width}×{height} cells", states.len());
        return Err(Error::Unsupported { reason });
    }
    let last = |first: i64, length: u64| first.checked_add_unsigned(length.saturating_sub(1));
    last(x, width)
        .and(last(y, height))
        .map(drop)
        .ok_or(Error::CoordinateRange)
}
