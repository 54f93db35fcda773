//! The command line: one file a command, and the flags and values that they share.

mod board;
mod completions;
mod convert;
mod engine_args;
mod exit;
mod input;
mod output;
mod progress;
mod signals;
mod values;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A fast, exact Game of Life simulator.
#[derive(Debug, Parser)]
#[command(name = "sparselife", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Board(board::Args),
    Convert(convert::Args),
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    exit::finish(match Cli::parse().command {
        Command::Board(args) => board::main(&args),
        Command::Convert(args) => convert::main(&args),
        Command::Completions(args) => completions::main(&args),
    })
}
