//! The flags that `view` and `edit` share: the pattern to start with, and how to show it.

use std::path::{Path, PathBuf};

use sparselife::{
    BigUint, Bounds,
    editor::{Command, Document, Editor, Pace},
};

use super::{
    engine_args::EngineArgs,
    input::{Input, InputFlags},
    selection, values,
};

/// What is read when there is no pattern, so that `--rule` means what it always does.
const EMPTY_PLANE: &str = "x = 0, y = 0\n!";

/// Every rule can take a step of 2 to this power.
const LONGEST_STEP_LOG2: u64 = 995;

#[derive(Debug, clap::Args)]
pub struct DocumentArgs {
    /// A file, - for standard input, a name (see `sparselife patterns`), an apgcode, soup:SEED[/SYMMETRY] or RLE itself [default: an empty plane]
    pub pattern: Option<PathBuf>,

    #[command(flatten)]
    pub flags: InputFlags,

    /// Advance this many generations first
    #[arg(short = 'n', long, value_name = "N", default_value = "0", value_parser = values::count)]
    generations: BigUint,

    /// Start playing at once
    #[arg(long)]
    play: bool,

    /// Play this many generations a frame, rounded down to a power of two
    #[arg(long, value_name = "N", value_parser = values::count)]
    step: Option<BigUint>,

    /// Keep the pattern in sight as it moves and grows
    #[arg(long)]
    pub follow: bool,

    /// Start by showing these cells
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region, allow_hyphen_values = true)]
    pub region: Option<Bounds>,

    /// Print no warnings
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    pub engine: EngineArgs,
}

impl DocumentArgs {
    /// Reads `source`, or makes an empty plane.
    pub fn load(&self, source: Option<&Path>, keep_states: bool) -> anyhow::Result<Input> {
        let mut flags = self.flags.clone();
        flags.common.keep_states |= keep_states;
        let source = source.unwrap_or(Path::new(EMPTY_PLANE));
        flags.load(source, (&self.engine).into(), self.quiet)
    }

    /// Starts an editor on the pattern after `-n`. It plays at `usual`, or with `--step` at `fastest`
    /// steps a second.
    pub fn start(&self, input: Input, usual: Pace, fastest: u8) -> anyhow::Result<Editor> {
        let (generations, options) = (Some(self.generations.clone()), self.engine.options());
        let pattern = selection::advanced(input.pattern, &generations, &None, options)?;
        let editor = Editor::start(Document::new(pattern, options))?;
        let pace = self.step.as_ref().map_or(usual, |step| Pace {
            per_second: fastest,
            step_log2: step.bits().saturating_sub(1).min(LONGEST_STEP_LOG2) as u16,
        });
        editor.send(Command::Pace(pace), drop);
        if self.play {
            editor.send(Command::Play, drop);
        }
        Ok(editor)
    }
}
