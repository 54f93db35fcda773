//! Reading and writing runs of equal cells, which several formats are made of.

pub(super) mod live_runs;
pub(super) mod parallel;
pub(super) mod plain_runs;
pub(super) mod reader;
pub(super) mod row_packer;
pub(super) mod state_runs;
pub(super) mod triplet;
pub(super) mod writer;
