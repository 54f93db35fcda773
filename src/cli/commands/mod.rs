//! One file or folder for each command.

mod analyze;
mod board;
mod census;
mod completions;
mod compose;
mod convert;
mod edit;
mod find;
mod info;
mod man;
mod objects;
mod patterns;
pub mod render;
mod run;
mod view;

use clap::Subcommand;

use super::exit::Status;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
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
    Edit(edit::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Status> {
        match self {
            Self::Run(args) => run::main(&args),
            Self::Board(args) => board::main(&args),
            Self::Info(args) => info::main(&args),
            Self::Convert(args) => convert::main(&args),
            Self::Analyze(args) => analyze::main(&args),
            Self::Objects(args) => objects::main(&args),
            Self::Find(args) => find::main(&args),
            Self::Compose(args) => compose::main(&args),
            Self::Census(args) => census::main(&args),
            Self::Patterns(args) => patterns::main(&args),
            Self::Render(args) => render::main(&args),
            Self::View(args) => view::main(&args),
            Self::Edit(args) => edit::main(&args),
            Self::Completions(args) => completions::main(&args),
            Self::Man(args) => man::main(&args),
        }
    }
}
