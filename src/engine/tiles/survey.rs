//! Quick looks at a plane, for searches that run many small patterns and must see each one settle.

use fearless_simd::dispatch;

use super::{Layout, Plane};

impl Plane {
    /// The number of live cells.
    pub fn count(&self) -> u64 {
        self.population()
    }

    /// What the last round did to the population. It looks only at the tiles that were awake.
    pub fn population_change(&self) -> i64 {
        let (now, before) = (&self.arena.now[..], &self.arena.next[..]);
        dispatch!(self.kernel.level, _ => {
            let mut change = 0;
            for &id in &self.awake {
                change += i64::from(now[id as usize].population());
                change -= i64::from(before[id as usize].population());
            }
            change
        })
    }
}
