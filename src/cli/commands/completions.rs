//! `sparselife completions`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::{Cli, exit::Status};

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  sparselife completions bash > ~/.local/share/bash-completion/completions/sparselife
  sparselife completions fish > ~/.config/fish/completions/sparselife.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    // The generator panics on a failed write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "sparselife", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::Done)
}
