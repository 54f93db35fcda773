//! The operating system: memory, threads, files and signals. Nothing here knows about Life.

mod atomic_file;
mod huge_vec;
mod memory;
mod threads;

pub use atomic_file::AtomicFile;
pub(crate) use huge_vec::{AllocError, HugeVec, prefetch, prefetch_whole};
pub(crate) use memory::default_memory_limit;
pub(crate) use threads::{thread_count, worker_pool};
