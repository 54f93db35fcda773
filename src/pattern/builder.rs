//! Gathers cells into [`Blocks`], within a size limit.

use super::blocks::{Block, Blocks};
use crate::{
    error::{Error, Result},
    geometry::Cell,
};

/// The most blocks that a pattern is expanded to: 768 MiB of them.
pub(crate) const MAX_BLOCKS: usize = 1 << 25;

pub(super) fn too_many_blocks() -> Error {
    Error::too_large(format!(
        "it fills more than {MAX_BLOCKS} blocks of 8×8 cells; only macrocell files and the hash engine hold more"
    ))
}

/// Takes cells in any order, and any of them more than once.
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
                if self.blocks.len() == MAX_BLOCKS {
                    self.blocks = Blocks::new(std::mem::take(&mut self.blocks)).into_vec();
                    if self.blocks.len() > MAX_BLOCKS / 4 * 3 {
                        return Err(too_many_blocks());
                    }
                }
                self.blocks.push(block);
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Blocks {
        Blocks::new(self.blocks)
    }
}
