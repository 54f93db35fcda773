//! Stands in for `src/engine/hash/sync.rs`.

pub use std::default::Default as Zeroable;
use std::ops::Deref;

pub use loom::{
    sync::atomic::{AtomicU32, Ordering},
    thread::yield_now,
};

#[derive(Debug)]
pub struct AllocError;

pub struct HugeVec<T> {
    items: Vec<T>,
    pub is_exact: bool,
}

impl<T: Default> HugeVec<T> {
    pub fn new() -> Self {
        Self {
            items: Vec::new(),
            is_exact: false,
        }
    }

    pub fn bytes_with(&self, capacity: usize) -> usize {
        capacity * size_of::<T>()
    }

    pub fn bytes(&self) -> usize {
        self.bytes_with(self.len())
    }

    pub fn resize_zeroed(&mut self, len: usize) -> Result<(), AllocError> {
        self.items.resize_with(len, T::default);
        Ok(())
    }

    pub fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
    }
}

impl<T> Deref for HugeVec<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

pub fn prefetch<T>(_: &[T], _: usize) {}

pub fn prefetch_whole<T>(_: &[T], _: usize) {}

pub fn prefetch_for_writing<T>(_: *const T) {}
