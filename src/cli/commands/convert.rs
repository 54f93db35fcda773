//! `sparselife convert`.

use std::path::PathBuf;

use crate::cli::{
    exit::{self, Status},
    input::{InputArgs, ResourceArgs, display_name},
    output::{FormatName, Output, SavedArgs},
};

/// Rewrite a pattern in another format
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  sparselife convert gun.rle gun.mc.gz
  sparselife convert glider - --format cells
  sparselife convert forum-post.txt second.rle --index 2
  sparselife convert late.rle fresh.rle --set-generation 0 --comment 'Found in a soup'")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The file to write: .rle, .cells, .lif, .mc or .json, with .gz to compress; - for standard output
    out: PathBuf,

    /// Write this format, whatever the extension [default for -: rle]
    #[arg(long, ignore_case = true)]
    format: Option<FormatName>,

    #[command(flatten)]
    saved: SavedArgs,

    #[command(flatten)]
    resources: ResourceArgs,

    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let output = Output::new(&args.out, args.format)?;
    let source = args.input.saved_to(&args.out);
    let mut input = source.load_described((&args.resources).into(), args.quiet)?;
    for omission in input.take_omissions().filter(|_| !args.quiet) {
        exit::warn(format_args!(
            "{}: {omission}",
            display_name(&source.pattern)
        ));
    }
    let pattern = args.saved.apply_to(input.pattern, args.quiet);
    output.write(&pattern, args.quiet)?;
    Ok(Status::Done)
}
