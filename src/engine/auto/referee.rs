//! When the engine that does not lead gets a trial, and for how long. Times are in seconds.
//!
//! In unit tests the figures favour trials and challengers, so that small patterns move often.

use super::contender::Contender;

const FIRST_EPOCH: f64 = if cfg!(test) { 2e-6 } else { 5e-4 };
const LONGEST_EPOCH: f64 = 30.0;
/// Until this much has been spent, timings say little, and HashLife gets the benefit of the doubt.
const YOUTH: f64 = if cfg!(test) { 0.0 } else { 0.03 };
/// What moving one 8×8 block to the other engine takes, about.
const MOVING_A_BLOCK: f64 = if cfg!(test) { 0.0 } else { 2e-7 };
/// What tiles would take for a block and a generation, if nearly all were asleep.
const TILES_AT_BEST: f64 = if cfg!(test) { 0.0 } else { 2e-10 };
/// The challenger must be this much faster.
const MARGIN: f64 = if cfg!(test) { 0.05 } else { 1.1 };
/// A trial's share of the time since the last.
const SHARE: f64 = if cfg!(test) { 4.0 } else { 0.08 };
/// Its share when tiles have no hope of finishing soon, so that a trial is cheap by comparison.
const HOPELESS_SHARE: f64 = 2.0;
/// Cheap by comparison is this part of the time that tiles would need.
const NEGLIGIBLE: f64 = 1.0 / 250.0;

/// What the challenger gets at the end of an epoch.
pub(super) enum Chance {
    None,
    Trial(f64),
    Lead,
}

pub(super) struct Referee {
    /// The time that leaders have had in all.
    spent: f64,
    /// The part of it that the caller's present request has had.
    this_call: f64,
    /// The part of it since the last trial.
    untried: f64,
    /// 1 at first, and less each time that the challenger loses.
    trust: f64,
    /// The blocks that the cells filled when last counted.
    blocks: f64,
}

impl Referee {
    pub fn new(blocks: u64) -> Self {
        Self {
            spent: 0.0,
            this_call: 0.0,
            untried: 0.0,
            trust: 1.0,
            blocks: blocks as f64,
        }
    }

    pub fn epoch(&self) -> f64 {
        (self.spent / 2.0).clamp(FIRST_EPOCH, LONGEST_EPOCH)
    }

    /// A call begins, that far into an epoch.
    pub fn begin_call(&mut self, so_far: f64) {
        self.this_call = -so_far;
    }

    /// Whether the caller advances in many short calls, so that the run will go on past this one.
    pub fn is_called_often(&self) -> bool {
        self.this_call < self.spent / 2.0
    }

    /// Ends an epoch of that `time`, in which a generation cost `cost`, with that many `remaining`.
    pub fn end_epoch(
        &mut self,
        leader: &Contender,
        time: f64,
        cost: f64,
        remaining: f64,
    ) -> Chance {
        self.spent += time;
        self.this_call += time;
        self.untried += time;
        let (to_finish, is_young) = (cost * remaining, self.spent < YOUTH);
        let mut trial = self.untried * SHARE * self.trust.max(0.25);
        if leader.is_hash() {
            // Counting a tree's blocks takes time, so the old count has its say first.
            if is_young || !self.could_tiles_win(cost) || !self.is_worth_moving(trial) {
                return Chance::None;
            }
            self.blocks = leader.blocks();
            if !self.could_tiles_win(cost) {
                return Chance::None;
            }
        } else {
            self.blocks = leader.blocks();
            let moving = self.blocks * MOVING_A_BLOCK;
            if is_young && to_finish > 50.0 * YOUTH && moving < 2.0 * FIRST_EPOCH {
                return Chance::Lead;
            }
            // The first trial need not wait until tiles have had their share.
            let at_once = if self.trust == 1.0 { 8.0 * moving } else { 0.0 };
            let generous = (self.untried * HOPELESS_SHARE * self.trust).max(at_once);
            trial = trial.max(generous.min(to_finish * NEGLIGIBLE));
        }
        if self.is_worth_moving(trial) && (self.is_called_often() || to_finish > 10.0 * trial) {
            self.untried = 0.0;
            Chance::Trial(trial)
        } else {
            Chance::None
        }
    }

    fn could_tiles_win(&self, cost: f64) -> bool {
        cost > self.blocks.max(100.0) * TILES_AT_BEST
    }

    fn is_worth_moving(&self, trial: f64) -> bool {
        trial > (3.0 * self.blocks * MOVING_A_BLOCK).max(FIRST_EPOCH / 2.0)
    }

    /// Whether the challenger has won, given what a generation costs it and the leader.
    pub fn judge(&mut self, challenger: f64, leader: f64) -> bool {
        let has_won = challenger * MARGIN < leader;
        self.trust = match has_won {
            true => 1.0,
            false if challenger < 4.0 * leader => self.trust * 0.9,
            false => self.trust * 0.6,
        };
        has_won
    }
}
