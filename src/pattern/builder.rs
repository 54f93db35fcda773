//! Gathers cells into [`Blocks`], within a size limit.

use std::mem;

use super::blocks::{Block, Blocks, ones};
use crate::{
    error::{Error, Result},
    geometry::Cell,
};

/// The most blocks that a pattern is sure to be expanded to.
pub(crate) const MAX_BLOCKS: usize = 30_000_000;

/// Repeats are merged when this many blocks are held: 768 MiB of them, less one strip.
const MAX_HELD: usize = (1 << 25) - 8;

pub(crate) fn too_many_blocks() -> Error {
    Error::too_large(format!(
        "it fills more than {MAX_BLOCKS} blocks of 8×8 cells; only macrocell files and the hash engine hold more"
    ))
}

/// Takes cells in any order, and any of them more than once. Sorted blocks are the fastest.
#[derive(Debug, Default)]
pub(crate) struct BlocksBuilder {
    blocks: Vec<Block>,
}

impl BlocksBuilder {
    pub fn add_cell(&mut self, cell: Cell) -> Result<()> {
        self.add_block(Block::of(cell))
    }

    pub fn add_block(&mut self, block: Block) -> Result<()> {
        match self.blocks.last_mut() {
            _ if block.bits == 0 => {}
            Some(last) if (last.x, last.y) == (block.x, block.y) => last.bits |= block.bits,
            _ => {
                self.make_room()?;
                self.blocks.push(block);
            }
        }
        Ok(())
    }

    /// Adds eight blocks side by side, the first at (`x`, `y`).
    #[inline]
    pub fn add_strip(&mut self, x: i64, y: i64, strip: [u64; 8]) -> Result<()> {
        self.make_room()?;
        // Which blocks are empty cannot be predicted, so a mask stands in for eight branches.
        let live = (0..8).fold(0, |live, at| live | u64::from(strip[at] != 0) << at);
        for at in ones(live) {
            let (x, bits) = (x + i64::from(at), strip[at as usize % 8]);
            self.blocks.push(Block { x, y, bits });
        }
        Ok(())
    }

    #[inline]
    fn make_room(&mut self) -> Result<()> {
        if self.blocks.len() >= MAX_HELD {
            self.blocks = Blocks::new(mem::take(&mut self.blocks)).into_vec();
            if self.blocks.len() > MAX_BLOCKS {
                return Err(too_many_blocks());
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Blocks {
        Blocks::new(self.blocks)
    }
}
