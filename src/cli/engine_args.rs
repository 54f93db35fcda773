//! The flags that choose an engine and its share of the machine.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sparselife::{Engine, Options};

use super::values;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// How to advance the pattern; the result is the same
    #[arg(long, default_value = "auto", value_parser = PossibleValuesParser::new(["auto", "set", "tiles", "hash"]).try_map(|name| name.parse::<Engine>()))]
    pub engine: Engine,

    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub threads: Option<u16>,

    #[command(flatten)]
    pub memory: MemoryArgs,
}

#[derive(Debug, clap::Args)]
pub struct MemoryArgs {
    /// Keep the process within this much memory, such as 512M or 4GiB [default: for an engine, half
    /// of what the machine, the cgroup and ulimit leave]
    #[arg(id = "memory", long = "memory", value_name = "SIZE", value_parser = values::size)]
    pub limit: Option<usize>,
}

impl EngineArgs {
    pub fn options(&self) -> Options {
        let options = Options::new()
            .engine(self.engine)
            .threads(self.threads.map_or(0, usize::from));
        self.memory
            .limit
            .map_or(options, |bytes| options.memory(bytes))
    }
}
