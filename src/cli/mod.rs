//! The command line: the commands, and the flags and values that they share.

mod commands;
mod document_args;
mod engine_args;
mod exit;
mod input;
mod output;
mod plot;
mod selection;
mod signals;
mod state_counts;
mod terminal;
mod values;

use std::{env, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser};

use commands::Command;
use exit::{Status, Usage};

/// A fast, exact Game of Life simulator.
#[derive(Debug, Parser)]
#[command(name = "sparselife", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

pub fn main() -> ExitCode {
    exit::finish(dispatch())
}

fn dispatch() -> anyhow::Result<Status> {
    let level = sparselife::vector_level().map_err(|error| Usage(error.to_string()))?;
    // Leaked, because clap keeps only static text.
    let version = format!("{} ({level})", env!("CARGO_PKG_VERSION")).leak();
    let mut command = Cli::command().version(&*version);
    // Setting up every command's flags is a tenth of a short run, and only the main help needs it.
    if env::args_os()
        .nth(1)
        .is_none_or(|word| command.find_subcommand(word).is_none())
    {
        command.build();
    }
    let mut matches = (command.try_get_matches()).unwrap_or_else(|error| exit::with_usage(error));
    let flags = matches.subcommand().map(|(_, flags)| flags);
    let memory = flags.and_then(|flags| flags.try_get_one("memory").ok()?.copied());
    sparselife::sys::limit_memory(memory, exit::out_of_memory);
    let cli = Cli::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit());
    signals::install();
    cli.command.run()
}
