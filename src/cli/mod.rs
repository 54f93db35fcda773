//! The command line: one file a command, and the flags and values that they share.

mod analyze;
mod board;
mod census;
mod columns;
mod completions;
mod compose;
mod convert;
mod engine_args;
mod exit;
mod find;
mod frame;
mod info;
mod input;
mod man;
mod objects;
mod output;
mod patterns;
mod plot;
mod progress;
mod render;
mod run;
mod screen;
mod selection;
mod signals;
mod state_counts;
mod values;
mod view;

use std::{env, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use exit::{Status, Usage};

/// A fast, exact Game of Life simulator.
#[derive(Debug, Parser)]
#[command(name = "sparselife", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Command {
    Run(Box<run::Args>),
    Board(board::Args),
    Info(info::Args),
    Convert(convert::Args),
    Analyze(analyze::Args),
    Objects(objects::Args),
    Find(find::Args),
    Compose(compose::Args),
    Census(census::Args),
    Patterns(patterns::Args),
    Render(Box<render::Args>),
    View(view::Args),
    Completions(completions::Args),
    Man(man::Args),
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
    let mut matches = command.get_matches();
    let flags = matches.subcommand().map(|(_, flags)| flags);
    if flags.is_some_and(|flags| flags.try_contains_id("memory").unwrap_or(false)) {
        sparselife::sys::release_freed_memory_promptly();
    }
    let cli = Cli::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit());
    signals::install();
    match cli.command {
        Command::Run(args) => run::main(&args),
        Command::Board(args) => board::main(&args),
        Command::Info(args) => info::main(&args),
        Command::Convert(args) => convert::main(&args),
        Command::Analyze(args) => analyze::main(&args),
        Command::Objects(args) => objects::main(&args),
        Command::Find(args) => find::main(&args),
        Command::Compose(args) => compose::main(&args),
        Command::Census(args) => census::main(&args),
        Command::Patterns(args) => patterns::main(&args),
        Command::Render(args) => render::main(&args),
        Command::View(args) => view::main(&args),
        Command::Completions(args) => completions::main(&args),
        Command::Man(args) => man::main(&args),
    }
}
