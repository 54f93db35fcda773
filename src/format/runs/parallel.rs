//! Lets several threads parse a long text, a batch of pieces at a time.
//!
//! Workers take only pieces of plain data, and give up at anything else. The reader then goes
//! through that text alone, so every oddity and every error is handled in one place.

use rayon::ThreadPool;

use crate::{
    format::{ReadOptions, error::ReadResult, input::text::Text},
    sys::{thread_count, worker_pool},
};

/// A piece and what is made of it stay in a core's cache.
pub(crate) const PIECE_BYTES: usize = 1 << 17;

/// Enough for a thread that is done early to take over another's.
const PIECES_A_THREAD: usize = 8;

/// Under a memory limit each thread needs this much of it, so that batches are a small part.
const MEMORY_A_THREAD: usize = 64 << 20;

pub(crate) struct Workers {
    /// The most threads allowed; 0 allows one for each core.
    allowed: usize,
    pool: Option<ThreadPool>,
    /// The text before this position is for the reader alone.
    resume_at: u64,
}

impl Workers {
    /// No thread is started for the first `alone` bytes.
    pub fn new(text: &Text<'_>, alone: u64, options: &ReadOptions) -> Self {
        let by_memory = options.memory.map(|bytes| (bytes / MEMORY_A_THREAD).max(1));
        let by_request = (options.threads > 0).then_some(options.threads);
        Self {
            allowed: by_memory.into_iter().chain(by_request).min().unwrap_or(0),
            pool: None,
            resume_at: text.position() + alone,
        }
    }

    pub fn are_due(&self, text: &Text<'_>) -> bool {
        text.position() >= self.resume_at
    }

    /// The threads, if it is their turn.
    pub fn pool(&mut self, text: &Text<'_>) -> Option<&ThreadPool> {
        if !self.are_due(text) {
            return None;
        }
        if self.pool.is_none() {
            self.pool = worker_pool(thread_count(self.allowed), 2);
        }
        if self.pool.is_none() {
            self.resume_at = u64::MAX;
        }
        self.pool.as_ref()
    }

    /// Leaves the next batch to the reader, so that no text is tried more than twice.
    pub fn stand_back(&mut self, text: &Text<'_>) {
        self.resume_at = text.position() + self.pool.as_ref().map_or(0, batch_bytes) as u64;
    }
}

fn batch_bytes(pool: &ThreadPool) -> usize {
    pool.current_num_threads() * PIECES_A_THREAD * PIECE_BYTES
}

/// The text that the threads take next.
pub(crate) fn batch<'a>(text: &'a mut Text<'_>, pool: &ThreadPool) -> ReadResult<&'a [u8]> {
    let ahead = text.peek(batch_bytes(pool))?;
    Ok(&ahead[..ahead.len().min(batch_bytes(pool))])
}
