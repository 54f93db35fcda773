//! Running random soups, and counting the objects that they leave.
//!
//! A [`Search`] runs the soups of one [`SoupKind`], and takes a [`Census`] of them.

mod collector;
mod error;
mod escape;
mod file;
mod merge;
mod proof;
mod report;
mod runner;
mod search;
mod settings;
mod shard;
mod slots;
mod soup;
mod stored;
mod strips;
mod symmetry;
mod tally;
mod universe_stage;

pub use self::{
    error::SoupError,
    file::Checkpoint,
    merge::CensusError,
    report::{Census, LongLived, MachineCount, Object, SoupList},
    search::Search,
    shard::{ParseShardError, Shard},
    soup::{SoupKind, soup},
    symmetry::Symmetry,
};
