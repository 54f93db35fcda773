//! The real binary under real signals.
//!
//! Each run that is signalled is endless, and the test waits for what it writes rather than for a
//! time, so a loaded machine changes only where the signal lands.

use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::Read,
    os::{
        fd::{FromRawFd, OwnedFd},
        unix::process::CommandExt,
    },
    process::{Child, Command, Stdio},
    ptr, thread,
    time::Duration,
};

use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGXCPU, c_int};

use crate::{
    common::Ran,
    scratch::{ENGINES, Scratch},
};

const CHECKPOINTING: &str = "--checkpoint c.mc --checkpoint-every 0.003s";

/// A run that is killed if its test fails.
struct Running(Option<Child>);

impl Running {
    fn start(command: &mut Command) -> Self {
        // The tests themselves may be under `nohup`, which a child would inherit.
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe {
            command.pre_exec(|| {
                libc::signal(SIGHUP, libc::SIG_DFL);
                Ok(())
            });
        }
        Self(Some(command.stdout(Stdio::piped()).spawn().unwrap()))
    }

    /// Starts an endless run of `words`, and returns once it has written a checkpoint.
    fn checkpointing(here: &Scratch, setup: Option<&str>, words: &str) -> Self {
        let mut command = here.command(setup, &format!("{words} -n 2^60 {CHECKPOINTING} --json"));
        let before = fs::read(here.path("c.mc")).ok();
        let mut run = Self::start(command.stderr(Stdio::piped()));
        while fs::read(here.path("c.mc")).ok() == before {
            assert!(run.is_alive(), "{:?}", run.wait());
            thread::sleep(Duration::from_millis(1));
        }
        run
    }

    fn is_alive(&mut self) -> bool {
        self.0.as_mut().unwrap().try_wait().unwrap().is_none()
    }

    fn signal(&self, signal: c_int) {
        let id = self.0.as_ref().unwrap().id() as _;
        // SAFETY: `kill` touches no memory, and the child has not been reaped.
        assert_eq!(unsafe { libc::kill(id, signal) }, 0);
    }

    fn wait(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// Up to 20 ms, different for each seed.
fn random_wait(seed: impl Hash) -> Duration {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    Duration::from_micros(hasher.finish() % 20_000)
}

/// Signals and resumes a run several times on each engine, and compares it with an unbroken one.
fn survives(signal: c_int, times: u32) {
    // Samples keep HashLife's steps short, so without them the pattern must be one that it finds hard.
    let runs = ["acorn --series s.csv --every 7", "acorn --rule B2/S23"];
    for (engine, words) in ENGINES
        .iter()
        .flat_map(|engine| runs.map(|words| (engine, words)))
    {
        let words = format!("{words} --engine {engine} -o end.mc");
        let (here, unbroken) = (Scratch::new(), Scratch::new());
        for time in 0..times {
            let run = Running::checkpointing(&here, None, &words);
            thread::sleep(random_wait((signal, time, &words)));
            run.signal(signal);
            let ran = run.wait();
            if signal == SIGKILL {
                assert_eq!(ran.status, None, "{words}: {ran:?}");
                continue;
            }
            assert_eq!(ran.status, Some(128 + signal), "{words}: {ran:?}");
            let end = here.pattern("end.mc");
            assert_eq!(here.pattern("c.mc"), end, "{words}");
            assert!(
                ran.stdout
                    .contains(&format!(r#""generation":{},"#, end.generation()))
            );
            assert!(ran.stdout.contains(r#""stopped":"signal""#));
        }
        let last = here.pattern("c.mc").generation() + 30u8;
        here.report(&format!("{words} -n {last} {CHECKPOINTING}"));
        unbroken.report(&format!("{words} -n {last}"));
        for name in unbroken.names(".") {
            assert!(
                here.text(&name) == unbroken.text(&name),
                "{words}: {name} differs"
            );
        }
    }
}

#[test]
fn a_run_killed_at_random_moments_ends_as_an_unbroken_one() {
    survives(SIGKILL, 5);
}

#[test]
fn sigint_saves_and_the_run_resumes() {
    survives(SIGINT, 2);
}

#[test]
fn sigterm_saves_and_the_run_resumes() {
    survives(SIGTERM, 2);
}

#[test]
fn the_signals_of_schedulers_save_as_sigterm_does() {
    for signal in [SIGQUIT, SIGUSR1, SIGXCPU] {
        let here = Scratch::new();
        let run = Running::checkpointing(&here, None, "acorn --engine set -o end.mc");
        run.signal(signal);
        run.wait().failure(128 + signal);
        assert_eq!(here.pattern("c.mc"), here.pattern("end.mc"));
        assert_eq!(here.names("."), ["c.mc", "end.mc"]);
    }
}

#[test]
fn a_signal_in_the_middle_of_a_write_leaves_no_temporary_file() {
    // Thirty million cells, which take seconds to list.
    let nodes = (1..=10).map(|id| format!("{} {id} {id} {id} {id}\n", id + 3));
    let tiling = format!(
        "[M2]\n{}\n{}",
        "*.*.*.*$".repeat(8),
        nodes.collect::<String>()
    );
    for (words, signal) in [
        ("convert tiling.mc out.lif", SIGTERM),
        ("convert tiling.mc out.lif", SIGINT),
        ("run tiling.mc -n 0 -o out.lif", SIGINT),
        (
            "render acorn -o out.gif --frames 50000 --size 400x400",
            SIGUSR1,
        ),
    ] {
        let here = Scratch::new();
        here.write("tiling.mc", &tiling);
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparselife"));
        let mut run = Running::start(command.args(words.split(' ')).current_dir(here.path(".")));
        let is_begun = |name: &String| {
            name.ends_with(".tmp") && here.path(name).metadata().is_ok_and(|file| file.len() > 0)
        };
        while !here.names(".").iter().any(is_begun) {
            assert!(run.is_alive(), "{words}: {:?}", run.wait());
            thread::sleep(Duration::from_millis(1));
        }
        while run.is_alive() {
            run.signal(signal);
            thread::sleep(Duration::from_millis(20));
        }
        let names = here.names(".");
        assert!(
            names.iter().all(|name| !name.starts_with('.')),
            "{words}: {names:?}"
        );
    }
}

#[test]
fn a_run_of_frames_that_is_signalled_and_resumed_leaves_no_extra_frame() {
    let (here, words) = (
        Scratch::new(),
        "acorn --engine set --every 2^50 -o f/{generation}.rle",
    );
    let run = Running::checkpointing(&here, None, words);
    run.signal(SIGTERM);
    run.wait().failure(143);
    assert_eq!(here.names("f"), ["0.rle"]);
}

#[test]
fn two_runs_cannot_share_a_checkpoint_by_any_path() {
    let here = Scratch::new();
    std::os::unix::fs::symlink("c.mc", here.path("link.mc")).unwrap();
    let first = Running::checkpointing(&here, None, "acorn --engine set");
    for path in ["c.mc", "./c.mc", "link.mc"] {
        let error = here
            .run(&format!("acorn -n 2^60 --checkpoint {path}"))
            .failure(1);
        assert!(error.contains("another run is using it"), "{error}");
    }
    first.signal(SIGKILL);
    first.wait();
    here.report("acorn -n 2^60 --checkpoint link.mc");
    assert!(!here.path(".c.mc.lock").exists());
}

#[test]
fn a_closed_terminal_stops_a_run_unless_it_is_under_nohup() {
    for (setup, stopper) in [("true", SIGHUP), ("trap '' HUP", SIGTERM)] {
        let here = Scratch::new();
        let run = Running::checkpointing(&here, Some(setup), "acorn --engine set");
        run.signal(SIGHUP);
        if stopper != SIGHUP {
            run.signal(stopper);
        }
        run.wait().failure(128 + stopper);
    }
}

#[test]
fn a_second_ctrl_c_quits_a_save_that_would_never_end() {
    let here = Scratch::new();
    let made = Command::new("mkfifo").arg(here.path("unread.rle")).status();
    assert!(made.unwrap().success());
    let mut run = Running::checkpointing(&here, None, "acorn --engine set -o unread.rle");
    while run.is_alive() {
        run.signal(SIGINT);
        thread::sleep(Duration::from_millis(200));
    }
    run.wait().failure(130);
    assert_eq!(here.names("."), ["c.mc", "unread.rle"]);
    let last = here.pattern("c.mc").generation().clone();
    here.report(&format!("acorn -n {last} --checkpoint c.mc"));
}

#[test]
fn two_runs_cannot_write_one_series() {
    let here = Scratch::new();
    let _first = Running::checkpointing(&here, None, "acorn --engine set --series s.csv");
    let error = here.run("glider --series s.csv").failure(1);
    assert!(error.contains("another run is writing it"), "{error}");
}

/// The reading end of a new terminal, and the end that a program writes to.
fn terminal() -> (File, OwnedFd) {
    let (mut screen, mut program) = (0, 0);
    let mut size = libc::winsize {
        ws_row: 24,
        ws_col: 100,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    // SAFETY: the pointers are valid or null, and the two descriptors are new.
    unsafe {
        let (name, mode) = (ptr::null_mut(), ptr::null_mut());
        assert_eq!(
            libc::openpty(&raw mut screen, &raw mut program, name, mode, &raw mut size),
            0
        );
        (File::from_raw_fd(screen), OwnedFd::from_raw_fd(program))
    }
}

#[test]
fn a_terminal_is_shown_progress_and_a_pipe_is_not() {
    let here = Scratch::new();
    let (mut screen, stderr) = terminal();
    let mut command = here.command(None, "acorn --engine set --time-limit 10m");
    let _run = Running::start(command.env("TERM", "xterm").stderr(stderr));
    drop(command);
    let mut shown = String::new();
    let facts = [
        "generation ",
        "population ",
        " gen/s",
        " set ",
        "iB",
        " left",
    ];
    while !facts.iter().all(|fact| shown.contains(fact)) {
        let mut bytes = [0; 4096];
        let count = screen.read(&mut bytes).unwrap_or(0);
        assert_ne!(count, 0, "{shown}");
        shown += &String::from_utf8_lossy(&bytes[..count]);
    }
    assert_eq!(
        here.run("acorn --engine set --time-limit 1s").failure(3),
        ""
    );
}
