//! What the table and the exchange are built from. The model
//! checks in `tests/loom` compile those two files against another version of this one.

pub(crate) use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering},
    },
    thread::yield_now,
};

pub(crate) use bytemuck::Zeroable;

pub(crate) use crate::sys::{AllocError, HugeVec, prefetch, prefetch_for_writing, prefetch_whole};
