//! `sparselife man`.

use std::{fs, io, path::PathBuf};

use anyhow::Context;
use clap::CommandFactory;

use crate::cli::{Cli, exit::Status};

/// Print the man page, or install one for each command
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  sparselife man | man -l -
  sparselife man ~/.local/share/man/man1 && man sparselife-run")]
pub struct Args {
    /// Write sparselife.1, sparselife-run.1 and the rest into this directory
    directory: Option<PathBuf>,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let command = Cli::command().disable_help_subcommand(true);
    match &args.directory {
        Some(directory) => fs::create_dir_all(directory)
            .and_then(|()| clap_mangen::generate_to(command, directory))
            .with_context(|| format!("cannot write man pages in {}", directory.display()))?,
        None => clap_mangen::Man::new(command).render(&mut io::stdout())?,
    }
    Ok(Status::Done)
}
