//! What can be asked of an editor.

use std::time::Duration;

use num_bigint::{BigInt, BigUint};
use serde::{Deserialize, Serialize};

use super::{Edition, text};
use crate::{
    analysis::Transform,
    base::geometry::{Bounds, Cell},
    pattern::Pattern,
    rule::Rule,
};

/// One request. In JSON it is `"undo"`, or an object of one field, such as `{"go-to": "2^40"}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Command {
    /// Plays until it is stopped.
    Play,
    /// Stops playing, and gives up any slow command that was sent before.
    Stop,
    /// Places what is floating, or else plays or stops: a screen may be too far behind to know which.
    PlaceOrPlay,
    /// Sets the speed of playing.
    Pace(Pace),
    /// Advances by this many generations.
    Step(#[serde(with = "text")] BigUint),
    /// Goes back by this many, or to the start. Edits made since then are left behind.
    Back(#[serde(with = "text")] BigUint),
    /// Goes forward or back to this generation.
    GoTo(#[serde(with = "text")] BigUint),
    /// Goes back to the first generation, with the edits that were made in it.
    Reset,
    /// Makes the present the start, as generation 0.
    StartHere,
    /// Lets go of what is floating, or else takes back the last edit, run or journey.
    Undo,
    /// Takes back an undo.
    Redo,

    /// Gives cells a state. Those that are off the grid are passed over.
    Draw {
        /// The column from which `cells` are counted.
        #[serde(with = "text")]
        x: BigInt,
        /// The row from which they are counted.
        #[serde(with = "text")]
        y: BigInt,
        /// The cells.
        cells: Vec<Cell>,
        /// Their state; 0 erases.
        state: u8,
        /// Whether this goes on with the last stroke, so that one undo takes back both.
        continues: bool,
    },
    /// Selects a rectangle.
    Select(#[serde(with = "text")] Bounds),
    /// Selects the rectangle around every cell.
    SelectAll,
    /// Lets go of what is floating, or else selects nothing.
    Deselect,
    /// Lets go of a floating paste, or else empties the selection.
    Clear,
    /// Empties all but the selection.
    Crop,
    /// Fills the selection at random.
    Fill {
        /// The chance that a cell lives.
        density: f64,
        /// The same seed gives the same cells.
        seed: String,
    },

    /// Floats a pattern over the plane, with its middle at this column and row.
    #[serde(skip)]
    Paste(Pattern, [BigInt; 2]),
    /// Moves what is floating right and down. If nothing is, the selection is floated first.
    Move(
        #[serde(with = "text")] BigInt,
        #[serde(with = "text")] BigInt,
    ),
    /// Turns or flips what is floating, or else the selection where it lies.
    Turn(Transform),
    /// Advances what is floating by itself, or rewinds it. If nothing is, the selection is floated first.
    Phase(i64),
    /// Puts what is floating on the plane, and selects it.
    Place,

    /// Replaces the whole document with a pattern, which counts as saved.
    #[serde(skip)]
    Open(Pattern),
    /// The same for one that has yet to be saved.
    #[serde(skip)]
    Restore(Pattern),
    /// Changes the rule or the grid.
    #[serde(skip)]
    Rule(Rule),
    /// Sets the notes that are saved with the cells.
    Describe {
        /// The pattern's name.
        name: String,
        /// Who found or built it.
        author: String,
        /// A line for each comment.
        comments: String,
    },
    /// Takes note that a snapshot of this edition has been saved.
    #[serde(skip)]
    Saved(Edition),
}

/// How fast to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pace {
    /// The most steps in a second.
    pub per_second: u8,
    /// A step is 2 to this power generations.
    pub step_log2: u16,
}

impl Pace {
    /// The generations in a step.
    pub fn step(self) -> BigUint {
        BigUint::from(1u8) << self.step_log2
    }

    pub(super) fn interval(self) -> Duration {
        Duration::from_secs(1) / self.per_second.max(1).into()
    }
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            per_second: 30,
            step_log2: 0,
        }
    }
}
