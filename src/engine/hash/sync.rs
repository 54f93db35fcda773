//! What the [table](super::table) and the [exchange](super::exchange) are built from. The model
//! checks in `tests/loom` compile those two files against another version of this one.

pub(super) use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering},
    },
    thread::yield_now,
};

pub(super) use bytemuck::Zeroable;

pub(super) use crate::sys::{AllocError, HugeVec, prefetch, prefetch_for_writing, prefetch_whole};
