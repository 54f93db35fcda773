//! Gathers cells into [`Blocks`], within a size limit.

use std::mem;

use super::blocks::{Block, Blocks};
use crate::{
    base::{
        error::{Error, Result},
        geometry::Cell,
    },
    sys::memory,
};

/// The most blocks that a pattern is sure to be expanded to.
pub(crate) const MAX_BLOCKS: usize = 30_000_000;

/// Repeats are merged when this many blocks are held: 768 MiB of them, less one strip.
const MAX_HELD: usize = (1 << 25) - 8;

/// So few are lost among the memory that any process has.
const FEWEST_HELD: usize = 1 << 16;

pub(crate) fn too_many_blocks() -> Error {
    Error::too_large(format!(
        "it fills more than {MAX_BLOCKS} blocks of 8×8 cells; only macrocell files and the hash engine hold more"
    ))
}

/// Takes cells in any order, and any of them more than once. Sorted blocks are the fastest.
#[derive(Debug)]
pub(crate) struct BlocksBuilder {
    blocks: Vec<Block>,
    most_held: usize,
    memory_limit: usize,
}

impl Default for BlocksBuilder {
    fn default() -> Self {
        Self::within(None)
    }
}

impl BlocksBuilder {
    /// A builder that fails rather than hold more than this many bytes.
    pub fn within(memory: Option<usize>) -> Self {
        let memory_limit = memory.unwrap_or(usize::MAX);
        Self {
            blocks: Vec::new(),
            most_held: (memory_limit / size_of::<Block>()).clamp(FEWEST_HELD, MAX_HELD),
            memory_limit,
        }
    }

    /// Starts again from nothing, in the memory of an earlier builder's blocks.
    pub fn reuse(&mut self, mut spare: Vec<Block>) {
        spare.clear();
        self.blocks = spare;
    }

    /// The blocks held, with any repeats.
    pub fn count(&self) -> usize {
        self.blocks.len()
    }

    pub fn add_cell(&mut self, cell: Cell) -> Result<()> {
        self.add_block(Block::of(cell))
    }

    pub fn add_block(&mut self, block: Block) -> Result<()> {
        match self.blocks.last_mut() {
            _ if block.bits == 0 => {}
            Some(last) if (last.x, last.y) == (block.x, block.y) => last.bits |= block.bits,
            _ => {
                self.make_room(1)?;
                self.blocks.push(block);
            }
        }
        Ok(())
    }

    /// Adds eight blocks side by side, the first at (`x`, `y`).
    #[inline(always)]
    pub fn add_strip(&mut self, x: i64, y: i64, strip: [u64; 8]) -> Result<()> {
        self.make_room(8)?;
        // Which blocks are empty cannot be predicted, so each is written, and kept if it lives.
        let mut length = self.blocks.len();
        self.blocks.extend([Block { x, y, bits: 0 }; 8]);
        for (bits, x) in strip.into_iter().zip(x..) {
            self.blocks[length] = Block { x, y, bits };
            length += usize::from(bits != 0);
        }
        self.blocks.truncate(length);
        Ok(())
    }

    pub fn add_blocks(&mut self, mut blocks: &[Block]) -> Result<()> {
        while !blocks.is_empty() {
            self.make_room(blocks.len())?;
            let (now, later) =
                blocks.split_at(blocks.len().min(self.most_held - self.blocks.len()));
            self.blocks.extend_from_slice(now);
            blocks = later;
        }
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, count: usize) -> Result<()> {
        if self.blocks.len() >= self.most_held {
            self.merge_repeats()?;
        }
        Ok(memory::reserve(
            &mut self.blocks,
            count.min(self.most_held),
        )?)
    }

    /// Fails unless it frees enough room for the next merge to be far off.
    #[cold]
    fn merge_repeats(&mut self) -> Result<()> {
        self.blocks = Blocks::new(mem::take(&mut self.blocks)).into_vec();
        match self.blocks.len() {
            count if count > MAX_BLOCKS => Err(too_many_blocks()),
            count if count > self.most_held / 10 * 9 => Err(Error::OutOfMemory {
                limit: self.memory_limit,
            }),
            _ => Ok(()),
        }
    }

    /// The blocks as they came, for another builder.
    pub fn into_vec(self) -> Vec<Block> {
        self.blocks
    }

    pub fn finish(self) -> Blocks {
        Blocks::new(self.blocks)
    }
}
