//! Macrocell: a quadtree, one node a line, each after its children. It is never expanded.

mod line;
mod read;
mod root;
mod squares;
mod stream;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
