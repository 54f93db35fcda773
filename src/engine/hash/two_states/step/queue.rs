//! The nodes that a worker has claimed and not yet started, by level.

use super::TaskId;

/// Its worker takes the smallest nodes first, which keeps the search depth-first, and so its
/// memory small and its misses few. The largest are left for other workers.
#[derive(Default)]
pub(crate) struct LevelQueue {
    by_level: Vec<Vec<TaskId>>,
    len: usize,
    /// No level outside these has a task.
    lowest: usize,
    highest: usize,
}

impl LevelQueue {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn push(&mut self, level: u32, task: TaskId) {
        let level = level as usize;
        if level >= self.by_level.len() {
            self.extend(level);
        }
        self.by_level[level].push(task);
        self.len += 1;
        (self.lowest, self.highest) = (self.lowest.min(level), self.highest.max(level));
    }

    #[cold]
    fn extend(&mut self, level: usize) {
        self.by_level.resize_with(level + 1, Vec::new);
    }

    /// Moves that many tasks, which it must have, to `group`.
    #[inline]
    pub fn take_lowest(&mut self, mut count: usize, group: &mut Vec<TaskId>) {
        self.len -= count;
        while count > 0 {
            let tasks = &mut self.by_level[self.lowest];
            let kept = tasks.len().saturating_sub(count);
            count -= tasks.len() - kept;
            group.extend(tasks.drain(kept..));
            self.lowest += usize::from(count > 0);
        }
    }

    #[inline]
    pub fn highest_level(&mut self) -> Option<u32> {
        (self.len > 0).then(|| {
            while self.by_level[self.highest].is_empty() {
                self.highest -= 1;
            }
            self.highest as u32
        })
    }

    /// The older half of the highest level's tasks.
    pub fn split_off_highest(&mut self) -> Vec<TaskId> {
        let Some(level) = self.highest_level() else {
            return Vec::new();
        };
        let tasks = &mut self.by_level[level as usize];
        let count = tasks.len().div_ceil(2);
        self.len -= count;
        tasks.drain(..count).collect()
    }

    pub fn clear(&mut self) {
        self.take_lowest(self.len, &mut Vec::new());
    }
}
