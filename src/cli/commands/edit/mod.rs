//! `sparselife edit`: serves the page in `web/`, and links it to an [`Editor`].

mod connection;
mod file;
mod frame;
mod queries;
mod recovery;
mod requests;
mod server;

use std::{
    io::{self, Write},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    thread::{self, Thread},
};

use sparselife::{
    Bounds, Options,
    editor::{Editor, Pace},
    format::{Format, ReadOptions, RuleFinder},
    sys::memory::Exemption,
};

use self::{file::OwnFile, recovery::Recovery, server::Server};
use crate::cli::{
    document_args::DocumentArgs,
    exit::{self, Status},
    signals::Signals,
};

/// The largest file that can be uploaded or downloaded, with memory enough.
const LARGEST_TRANSFER: usize = 256 << 20;

/// The steps a second from which a faster pace takes longer steps. The page has the same.
const FASTEST: u8 = 60;

/// Watch and edit a pattern in a browser
#[derive(Debug, clap::Args)]
#[command(
    after_help = "The first line of output is the page's address. It runs until Ctrl-C, or Quit in the page.
A name that ends in .rle, .mc or the like and does not exist yet is a new file.

Examples:
  sparselife edit
  sparselife edit gosper-gun --play
  sparselife edit circuit.rle --rule LifeHistory
  sparselife edit gemini.mc.gz --port 8400 --no-browser    # through ssh -L 8400:localhost:8400"
)]
pub struct Args {
    #[command(flatten)]
    document: DocumentArgs,

    /// Listen on this port [default: any free one]
    #[arg(long, value_name = "N", help_heading = "Server")]
    port: Option<u16>,

    /// Only print the address
    #[arg(long, help_heading = "Server")]
    no_browser: bool,
}

/// What all the open pages share.
struct Workspace {
    editor: Editor,
    /// The file that the command was started on, if it can be saved in place.
    file: Option<Mutex<OwnFile>>,
    recovery: Recovery,
    rules: RuleFinder,
    /// The share of the machine for reading a paste, or answering a question.
    reading: ReadOptions,
    options: Options,
    largest_transfer: usize,
    /// How a new page starts.
    region: Option<Bounds>,
    follows: bool,
    /// Set by Quit.
    has_quit: OnceLock<()>,
    main: Thread,
}

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let document = &args.document;
    let source = document.pattern.as_deref();
    let is_new = source.is_some_and(|path| !path.exists() && Format::from_path(path).is_some());
    let input = document.load(source.filter(|_| !is_new), true)?;
    let file = match source {
        Some(path) if is_new || path.is_file() => OwnFile::new(path, &input, is_new)?,
        _ => None,
    };
    let server = Server::bind(args.port.unwrap_or(0))?;
    let editor = document.start(input, Pace::default(), FASTEST)?;

    let rules = document.flags.common.folders.finder().keep_states(true);
    let rules = (source.filter(|path| path.is_file()).into_iter()).fold(rules, RuleFinder::beside);
    let memory = document.engine.memory.limit.map(|bytes| bytes / 4);
    let workspace = Arc::new(Workspace {
        recovery: Recovery::start(&editor, source.filter(|path| is_new || path.is_file()))?,
        editor,
        file: file.map(Mutex::new),
        reading: (memory.into_iter())
            .fold(ReadOptions::new().rules(rules.clone()), ReadOptions::memory),
        rules,
        options: (memory.into_iter()).fold(document.engine.options(), Options::memory),
        largest_transfer: LARGEST_TRANSFER.min(memory.unwrap_or(usize::MAX)),
        region: document.region.clone(),
        follows: document.follow,
        has_quit: OnceLock::new(),
        main: thread::current(),
    });

    let signals = Signals::catch()?;
    // Running out of memory must be an error in the page, and never an exit.
    let _exemption = Exemption::begin();
    writeln!(io::stdout(), "{}", server.address())?;
    if !args.no_browser && open::that_detached(server.single_use_address()).is_err() {
        exit::warn("no browser could be started; open that address in one");
    }
    server.serve(Arc::clone(&workspace))?;
    while workspace.has_quit.get().is_none() && signals.status().is_none() {
        thread::park();
    }
    // The page has asked about unsaved edits; a signal cannot.
    let keeps_edits = workspace.has_quit.get().is_none();
    if let Some(path) = workspace.recovery.finish(keeps_edits) {
        let path = path.display();
        exit::note(format_args!(
            "The unsaved edits are in {path}, and the next start will offer them."
        ));
    }
    Ok(signals.status().unwrap_or(Status::Done))
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
