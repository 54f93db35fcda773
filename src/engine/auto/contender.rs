//! Either of the two fast engines, and how fast it has been.

use std::time::Instant;

use num_bigint::BigUint;

use crate::{
    engine::{Simulator, approximate, hash::Hash, tiles::Tiles},
    error::Result,
    interrupt::Interrupt,
};

pub(super) enum Contender {
    Tiles(Box<Tiles>),
    Hash(Box<Hash>),
}

/// Some running, in seconds and in generations.
#[derive(Clone, Copy, Default)]
pub(super) struct Lap {
    pub time: f64,
    generations: f64,
}

impl Contender {
    pub fn get(&self) -> &dyn Simulator {
        match self {
            Self::Tiles(tiles) => &**tiles,
            Self::Hash(hash) => &**hash,
        }
    }

    pub fn get_mut(&mut self) -> &mut dyn Simulator {
        match self {
            Self::Tiles(tiles) => &mut **tiles,
            Self::Hash(hash) => &mut **hash,
        }
    }

    pub fn is_hash(&self) -> bool {
        matches!(self, Self::Hash(_))
    }

    /// Advances, and adds that to `lap`.
    pub fn run(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        lap: &mut Lap,
    ) -> Result<()> {
        let (start, from) = (Instant::now(), generation.clone());
        let outcome = self.get_mut().advance(generation, target, interrupt);
        lap.time += start.elapsed().as_secs_f64();
        lap.generations += approximate(&(&*generation - from));
        outcome
    }

    /// The seconds that a generation takes, going by the lap just run.
    pub fn cost(&self, lap: Lap) -> f64 {
        /// An awake tile's share, in case the lap was too short for more than setting up.
        const TILE_COST: f64 = if cfg!(test) { 1.0 } else { 2.5e-8 };
        let measured = lap.time / lap.generations;
        match self {
            Self::Tiles(tiles) if lap.generations < 64.0 => {
                measured.min(tiles.awake_tiles() as f64 * TILE_COST)
            }
            Self::Tiles(_) => measured,
            // HashLife speeds up as its steps grow, so only its last one counts.
            Self::Hash(hash) => hash.cost() * 1e-9,
        }
    }

    /// About how many 8×8 blocks the cells fill.
    pub fn blocks(&self) -> f64 {
        match self {
            Self::Tiles(tiles) => tiles.block_estimate() as f64,
            Self::Hash(hash) => hash.block_count() as f64,
        }
    }
}

impl From<Tiles> for Contender {
    fn from(tiles: Tiles) -> Self {
        Self::Tiles(Box::new(tiles))
    }
}

impl From<Hash> for Contender {
    fn from(hash: Hash) -> Self {
        Self::Hash(Box::new(hash))
    }
}
