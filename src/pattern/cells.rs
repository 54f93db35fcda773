//! A set of live cells in whichever form it came: blocks of bits, or a quadtree.

use std::borrow::Cow;

use num_bigint::BigUint;

use super::{blocks::Blocks, tree::Tree};
use crate::base::{
    error::Result,
    geometry::{Bounds, Extent},
};

/// Text formats and the cell-by-cell engines make blocks; macrocell and HashLife make trees.
#[derive(Clone, Debug)]
pub(crate) enum Cells {
    Blocks(Blocks),
    Tree(Tree),
}

impl Cells {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Blocks(blocks) => blocks.as_slice().is_empty(),
            Self::Tree(tree) => tree.root() == 0,
        }
    }

    pub fn population(&self) -> BigUint {
        match self {
            Self::Blocks(blocks) => blocks.population().into(),
            Self::Tree(tree) => tree.population(),
        }
    }

    pub fn bounds(&self) -> Option<Bounds> {
        match self {
            Self::Blocks(blocks) => blocks.extent().map(Bounds::from),
            Self::Tree(tree) => tree.bounds(),
        }
    }

    /// How many blocks the cells fill, about: the cost of handling them without a tree.
    pub fn block_count(&self) -> u64 {
        match self {
            Self::Blocks(blocks) => blocks.as_slice().len() as u64,
            Self::Tree(tree) => tree.leaf_count(),
        }
    }

    /// Whether going through every block costs little more than going through what is stored.
    pub fn is_flat(&self) -> bool {
        match self {
            Self::Blocks(_) => true,
            Self::Tree(tree) => tree.leaf_count() <= 4 * tree.size() as u64,
        }
    }

    /// The cells inside `window`. A tree is expanded only there.
    pub fn cropped(&self, window: Extent) -> Result<Blocks> {
        match self {
            Self::Blocks(blocks) => Ok(blocks.cropped(window)),
            Self::Tree(tree) => tree.cropped(window),
        }
    }

    /// Fails at once for a tree that is too large or too far out.
    pub fn to_blocks(&self) -> Result<Cow<'_, Blocks>> {
        match self {
            Self::Blocks(blocks) => Ok(Cow::Borrowed(blocks)),
            Self::Tree(tree) => tree.to_blocks().map(Cow::Owned),
        }
    }

    pub fn to_tree(&self) -> Cow<'_, Tree> {
        match self {
            Self::Blocks(blocks) => Cow::Owned(Tree::from(blocks)),
            Self::Tree(tree) => Cow::Borrowed(tree),
        }
    }
}

impl Default for Cells {
    fn default() -> Self {
        Self::Blocks(Blocks::default())
    }
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Blocks(a), Self::Blocks(b)) => a == b,
            _ => {
                self.bounds() == other.bounds()
                    && self
                        .to_tree()
                        .combined(&other.to_tree(), |a, b| a ^ b)
                        .root()
                        == 0
            }
        }
    }
}

impl From<Blocks> for Cells {
    fn from(blocks: Blocks) -> Self {
        Self::Blocks(blocks)
    }
}

impl From<Tree> for Cells {
    fn from(tree: Tree) -> Self {
        Self::Tree(tree)
    }
}
