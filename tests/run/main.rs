//! Runs, in the library and from the command line.

#[path = "../common/mod.rs"]
mod common;

mod checkpoint_file;
mod library;

#[cfg(feature = "cli")]
mod command;
#[cfg(all(feature = "cli", unix))]
mod failures;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod file_systems;
#[cfg(all(feature = "cli", unix))]
mod files;
#[cfg(feature = "cli")]
mod help;
#[cfg(all(feature = "cli", unix))]
mod interrupted;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod memory;
#[cfg(all(feature = "cli", unix))]
mod printing;
#[cfg(all(feature = "cli", unix))]
mod readme;
#[cfg(feature = "cli")]
mod resume;
#[cfg(feature = "cli")]
mod samples;
#[cfg(feature = "cli")]
mod scratch;
#[cfg(feature = "cli")]
mod series;
