//! The native half of the Python package: the library's public API, with plain arguments.
//!
//! Keywords, defaults, result types and docstrings are in the `sparselife` directory beside this one.

mod analysis;
mod board;
mod census;
mod checkpoint;
mod convert;
mod error;
mod numbers;
mod pattern;
mod picture;
mod rule;
mod task;
mod text;
mod universe;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        analysis::{analyze, apgcode, find, objects, rewind, usual_time},
        board::{count_frames, fill_frames, step_array, step_bytes},
        census::{Census, search},
        pattern::{Pattern, check_array_size},
        picture::{render, save_picture},
        rule::Rule,
        text::{builtin_names, load, read, resolve, save, write},
        universe::Universe,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
