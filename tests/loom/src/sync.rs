//! Stands in for `src/engine/hash/two_states/sync.rs`.

pub use std::default::Default as Zeroable;
use std::ops::Deref;

pub use loom::{
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering},
    },
    thread::yield_now,
};

#[derive(Debug)]
pub struct AllocError;

pub struct HugeVec<T>(Vec<T>);

impl<T: Default> HugeVec<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn bytes_for(capacity: usize) -> usize {
        capacity * size_of::<T>()
    }

    pub fn bytes(&self) -> usize {
        Self::bytes_for(self.len())
    }

    pub fn resize_zeroed(&mut self, len: usize) -> Result<(), AllocError> {
        self.0.resize_with(len, T::default);
        Ok(())
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }
}

impl<T> Deref for HugeVec<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

pub fn prefetch<T>(_: &[T], _: usize) {}

pub fn prefetch_whole<T>(_: &[T], _: usize) {}

pub fn prefetch_for_writing<T>(_: *const T) {}
