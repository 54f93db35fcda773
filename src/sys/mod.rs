//! The operating system: memory, threads, files and signals. Nothing here knows about Life.
//!
//! What is public here serves the `sparselife` command, and may change in any release.

#[cfg(feature = "cli")]
mod allocator;
mod atomic_file;
mod available;
#[cfg(any(target_os = "linux", test))]
mod cgroup;
mod huge_vec;
mod lock;
pub mod memory;
mod paths;
#[cfg(feature = "cli")]
mod signals;
mod temporary;
mod threads;

pub use atomic_file::AtomicFile;
pub(crate) use available::available_memory;
pub use available::is_available;
pub(crate) use huge_vec::{AllocError, HugeVec, prefetch, prefetch_for_writing, prefetch_whole};
pub use lock::FileLock;
pub(crate) use threads::{thread_count, worker_pool};
#[cfg(feature = "cli")]
pub use {
    allocator::{CountingAllocator, limit_memory},
    atomic_file::sync,
    paths::{is_same_file, resolved},
    signals::{Signal, on_signal, survive_the_file_size_limit},
    temporary::remove_temporary_files,
};
