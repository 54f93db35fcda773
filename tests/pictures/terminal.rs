//! The real binary in a pseudo-terminal, read through a terminal emulator.

use std::{
    fs::File,
    io::{Read, Write},
    os::{fd::OwnedFd, unix::process::CommandExt},
    process::{Child, Command},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use rustix::{
    fs::{Mode, OFlags},
    io::{FdFlags, fcntl_setfd},
    process::{self, Pid, Signal},
    pty::{self, OpenptFlags},
    termios::{self, LocalModes, Winsize},
};
use vt100::{Color, MouseProtocolMode, Parser};

/// Only a hung program takes this long.
const PATIENCE: Duration = Duration::from_secs(90);

struct Terminal {
    keyboard: File,
    output: Receiver<Vec<u8>>,
    emulator: Parser,
    child: Child,
}

impl Terminal {
    fn run(line: &str, no_color: &str) -> Self {
        let (master, child) = spawn(line, no_color);
        let (sender, output) = mpsc::channel();
        let mut display = File::from(master.try_clone().unwrap());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut bytes) {
                let _ = sender.send(bytes[..length].to_vec());
            }
        });
        Self {
            keyboard: master.into(),
            output,
            emulator: Parser::new(24, 80, 0),
            child,
        }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn wait_until(&mut self, is_shown: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        while !is_shown(self.emulator.screen()) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.emulator.process(&bytes),
                Err(error) => panic!("{error}, showing:\n{}", self.emulator.screen().contents()),
            }
        }
        self
    }

    fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(|screen| screen.contents().contains(text))
    }

    /// Waits for the program to end, and checks that it left the terminal as it found it.
    fn exit_status(&mut self) -> Option<i32> {
        self.wait_until(|screen| !screen.alternate_screen() && !screen.hide_cursor());
        let status = self.child.wait().unwrap();
        assert_eq!(
            self.emulator.screen().mouse_protocol_mode(),
            MouseProtocolMode::None
        );
        assert!(!self.emulator.screen().bracketed_paste());
        let modes = termios::tcgetattr(&self.keyboard).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON));
        status.code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Starts the binary on a new terminal, and returns the terminal's other end.
fn spawn(line: &str, no_color: &str) -> (OwnedFd, Child) {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    fcntl_setfd(&master, FdFlags::CLOEXEC).unwrap();
    pty::grantpt(&master)
        .and_then(|()| pty::unlockpt(&master))
        .unwrap();
    let name = pty::ptsname(&master, Vec::new()).unwrap();
    let slave = rustix::fs::open(
        name,
        OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
        Mode::empty(),
    )
    .unwrap();
    termios::tcsetwinsize(&slave, size(24, 80)).unwrap();

    let mut command = Command::new(env!("CARGO_BIN_EXE_sparselife"));
    command
        .args(line.split(' '))
        .env("TERM", "xterm-256color")
        .env("NO_COLOR", no_color);
    let copy = || slave.try_clone().unwrap();
    command.stdin(copy()).stdout(copy()).stderr(copy());
    let take_control =
        move || Ok(process::setsid().and_then(|_| process::ioctl_tiocsctty(&slave))?);
    // SAFETY: the closure makes two system calls, and neither allocates nor locks.
    let child = unsafe { command.pre_exec(take_control) }.spawn().unwrap();

    (master, child)
}

fn size(ws_row: u16, ws_col: u16) -> Winsize {
    Winsize {
        ws_row,
        ws_col,
        ws_xpixel: 0,
        ws_ypixel: 0,
    }
}

#[test]
fn the_viewer_steps_edits_resizes_and_quits() {
    let mut terminal = Terminal::run("view r-pentomino", "");
    terminal.wait_for("gen 0  pop 5").wait_for("██");
    terminal.press("nnn").wait_for("gen 3  pop 9");
    // The left button goes down and up near the corner.
    terminal
        .press("\x1b[<0;3;3M\x1b[<0;3;3m")
        .wait_for("gen 3  pop 10");
    terminal.press("?").wait_for("play or pause").press("?");
    // Crossterm leaves a key unread if it comes together with a change of size.
    terminal.wait_until(|screen| !screen.contents().contains("play or pause"));

    terminal.emulator.screen_mut().set_size(40, 120);
    termios::tcsetwinsize(&terminal.keyboard, size(40, 120)).unwrap();
    terminal.wait_until(|screen| screen.contents_between(39, 100, 39, 120).contains("? help"));
    terminal.press("q").wait_for("lose your edits?");
    assert_eq!(terminal.press("y").exit_status(), Some(0));
}

#[test]
fn pasted_text_is_never_run_as_keys() {
    let mut terminal = Terminal::run("view --rule B36/S23", "");
    terminal.wait_for("pop 0").wait_for("B36/S23");
    terminal.wait_until(vt100::Screen::bracketed_paste);
    terminal.press("nxLLL").wait_for("gen 1  pop 1");
    terminal
        .press("\x1b[200~#C q\rx = 3, y = 3, rule = B36/S23\rbo$2bo$3o!\r\x1b[201~")
        .wait_for("paste at (2, -1)");
    terminal.press("\r").wait_for("gen 1  pop 6");
    assert_eq!(terminal.press("qy").exit_status(), Some(0));
}

#[test]
fn the_viewer_starts_on_a_region() {
    let mut terminal = Terminal::run("view glider --region=-1004,2000,9,5", "");
    terminal.wait_for("pop 5").wait_for("(-1000, 2002)");
    assert_eq!(terminal.press("q").exit_status(), Some(0));
}

#[test]
fn the_terminal_is_restored_however_an_endless_step_is_left() {
    let start = || {
        let mut terminal = Terminal::run("view gosper-gun --play --step 2^60 --engine set", "");
        terminal.wait_for("playing");
        terminal
    };
    assert_eq!(start().press("q").exit_status(), Some(0));
    assert_eq!(start().press("\x03").exit_status(), Some(130));
    for signal in [Signal::TERM, Signal::QUIT, Signal::USR1, Signal::XCPU] {
        let mut terminal = start();
        process::kill_process(Pid::from_child(&terminal.child), signal).unwrap();
        assert_eq!(terminal.exit_status(), Some(128 + signal.as_raw()));
    }
}

#[test]
fn the_viewer_ends_when_its_terminal_is_closed() {
    let (master, mut child) = spawn("view glider", "");
    let (mut display, mut shown) = (File::from(master), Vec::new());
    while !shown.ends_with(b"help") {
        shown.push(0);
        display
            .read_exact(shown.last_chunk_mut::<1>().unwrap())
            .unwrap();
    }
    drop(display);
    let deadline = Instant::now() + PATIENCE;
    while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    // After SIGHUP, or after a failed write if that came first; never by being killed here.
    assert!(matches!(child.wait().unwrap().code(), Some(129 | 1)));
}

#[test]
fn a_save_is_finished_before_the_viewer_quits() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("blinker.cells");
    let mut terminal = Terminal::run("view blinker", "");
    terminal
        .wait_for("gen 0")
        .press(&format!("ns{}\rq", path.display()));
    assert_eq!(terminal.exit_status(), Some(0));
    assert!(
        std::fs::read_to_string(path)
            .unwrap()
            .ends_with("O\nO\nO\n")
    );
}

#[test]
fn no_color_is_respected() {
    for (no_color, is_coloured) in [("", true), ("1", false)] {
        let mut terminal = Terminal::run("view block", no_color);
        let middle = terminal
            .wait_until(|screen| screen.contents().matches('█').count() == 8)
            .emulator
            .screen()
            .cell(11, 40)
            .unwrap();
        assert_eq!(middle.contents(), "█");
        assert_eq!(middle.fgcolor() != Color::Default, is_coloured);
    }
}

#[test]
fn the_interactive_explanation_marks_one_cell_a_key_press() {
    let mut terminal = Terminal::run("board [[1,1,1],[0,0,0]] --explain --interactive", "");
    terminal.wait_for("generation 0");
    terminal
        .press(" ")
        .wait_for("underpopulation")
        .wait_for("[-1]( 1)  1");
    terminal
        .press(" ")
        .wait_for("survives")
        .wait_for("(-1)[ 1]( 1)");
    terminal.press("\x1b[D").wait_for("Row 0, column 0");
    terminal.press("    ").wait_for("is born").wait_for("[ 2]");
    terminal
        .press("  ")
        .wait_for("generation 1")
        .wait_for("0   1   0");
    assert_eq!(terminal.press(" ").exit_status(), Some(0));
}
