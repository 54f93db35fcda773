//! What the table is built from. The model checks in `tests/loom` compile it against another
//! version of this file.

pub(crate) use std::{
    sync::atomic::{AtomicU32, Ordering},
    thread::yield_now,
};

pub(crate) use bytemuck::Zeroable;

pub(crate) use crate::sys::{AllocError, HugeVec, prefetch, prefetch_for_writing, prefetch_whole};
