//! The viewer on a terminal emulator, with the real simulation thread behind it.

use std::{fs, thread};

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use sparselife::{Options, Pattern, Universe};

use super::{glyphs::Glyphs, viewer::Viewer};
use crate::cli::terminal::frame::Frame;

struct Session {
    viewer: Viewer,
    size: (u16, u16),
    shown: Frame,
    terminal: vt100::Parser,
}

impl Session {
    fn of(name: &str) -> Self {
        let universe = Universe::new(&Pattern::builtin(name).unwrap()).unwrap();
        let mut session = Self {
            viewer: Viewer::new(universe, Options::new(), Glyphs::HalfBlocks).unwrap(),
            size: (100, 21),
            shown: Frame::new(0, 0),
            terminal: vt100::Parser::new(21, 100, 0),
        };
        session.draw();
        session
    }

    fn draw(&mut self) {
        self.viewer.update().unwrap();
        self.show();
        while self.viewer.painter.is_painting() {
            if self.viewer.painter.collect() {
                self.show();
            }
            thread::yield_now();
        }
    }

    fn show(&mut self) {
        let (mut frame, mut changes) = (Frame::new(self.size.0, self.size.1), Vec::new());
        self.viewer.draw(&mut frame);
        frame.write_changes(&self.shown, &mut changes).unwrap();
        self.terminal.process(&changes);
        self.shown = frame;
    }

    fn send(&mut self, event: Event) {
        assert!(self.viewer.handle(&event).is_continue());
        self.draw();
    }

    /// Types the keys without waiting for the simulation. Capitals come with Shift.
    fn type_keys(&mut self, keys: &str) {
        for key in keys.chars() {
            let code = if key == '\n' {
                KeyCode::Enter
            } else {
                KeyCode::Char(key)
            };
            let shift = if key.is_uppercase() {
                KeyModifiers::SHIFT
            } else {
                KeyModifiers::NONE
            };
            self.send(Event::Key(KeyEvent::new(code, shift)));
        }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.type_keys(keys);
        self.until(|viewer| !viewer.is_busy())
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        let modifiers = KeyModifiers::NONE;
        self.send(Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers,
        }));
        self.until(|viewer| !viewer.is_busy())
    }

    fn until(&mut self, is_reached: impl Fn(&Viewer) -> bool) -> &mut Self {
        while !is_reached(&self.viewer) {
            thread::sleep(self.viewer.timeout());
            self.draw();
        }
        self
    }

    fn lines(&self) -> Vec<String> {
        let rows = self.terminal.screen().rows(0, 100);
        rows.map(|row| format!("{row:100}")).collect()
    }

    fn status(&self) -> String {
        self.lines().pop().unwrap()
    }

    /// The drawn characters, cut to their bounding box.
    fn picture(&self) -> Vec<String> {
        let mut lines = self.lines();
        lines.pop();
        lines.retain(|line| !line.trim().is_empty());
        let indent = lines
            .iter()
            .filter_map(|line| line.find(|c| c != ' '))
            .min();
        let cut = |line: &String| line[indent.unwrap_or(0)..].trim_end().to_owned();
        lines.iter().map(cut).collect()
    }
}

#[test]
fn a_glider_is_drawn_in_half_blocks_and_in_braille() {
    let mut session = Session::of("glider");
    assert_eq!(session.picture(), ["  ██", "    ██", "██████"]);
    assert_eq!(session.press("-").picture(), [" ▄", "▄▄█"]);
    session.press("b");
    let dots = session
        .picture()
        .concat()
        .chars()
        .filter(|&c| c != ' ')
        .map(|c| (c as u32 - 0x2800).count_ones())
        .sum::<u32>();
    assert_eq!(dots, 5);
}

#[test]
fn braille_dots_are_numbered_as_in_unicode() {
    let glider = [(1, 0), (0, 2), (1, 2), (1, 3)];
    let shade_at = |x, y| u8::from(glider.contains(&(x, y)));
    // U+28AC is BRAILLE PATTERN DOTS-3468.
    assert_eq!(Glyphs::Braille.character(shade_at), ('\u{28ac}', 1));
}

#[test]
fn steps_are_counted_and_reset_undoes_them() {
    let mut session = Session::of("r-pentomino");
    let start = session.picture();
    assert!(session.press("nnn").status().contains("gen 3  pop 9 "));
    assert_ne!(session.picture(), start);
    assert!(session.press("r").status().contains("gen 0  pop 5 "));
    assert_eq!(session.picture(), start);
}

#[test]
fn speed_doubles_and_halves() {
    let mut session = Session::of("blinker");
    assert!(session.press("[").status().contains(" 8 gen/s "));
    assert!(session.press("]]]]]").status().contains(" step 2^3 "));
    session.send(Event::Key(KeyCode::Tab.into()));
    assert!(session.press("").status().contains("gen 8 "));
    assert!(session.press("{{").status().contains(" 1 gen/s "));
}

#[test]
fn it_plays_until_it_is_paused() {
    let mut session = Session::of("glider");
    session.type_keys("] ");
    session.until(|viewer| viewer.snapshot.summary.generation >= 3u8.into());
    assert!(session.status().contains("playing"));
    assert!(session.press(" ").status().contains("paused"));
}

#[test]
fn keys_are_answered_during_a_step_that_would_never_end() {
    let pattern = Pattern::builtin("gosper-gun").unwrap();
    let options = Options::new().engine(sparselife::Engine::Set);
    let mut session = Session::of("glider");
    let universe = Universe::with_options(&pattern, options).unwrap();
    session.viewer = Viewer::new(universe, options, Glyphs::HalfBlocks).unwrap();
    session.type_keys("}}}}}} ?");
    assert!(session.viewer.is_busy());
    assert!(session.lines().concat().contains("play or pause"));
    assert!(session.press("? ").status().contains("paused"));
}

#[test]
fn the_cursor_moves_by_cells_and_toggles_the_one_under_it() {
    let mut session = Session::of("glider");
    assert!(session.status().contains("(1, 1)"));
    assert!(session.press("x").status().contains("pop 6"));
    assert!(session.press("Lx").status().contains("pop 5"));
    let cells = session.viewer.snapshot.pattern.cells().unwrap();
    assert_eq!(
        cells,
        [(1, 0), (1, 1), (0, 2), (1, 2), (2, 2)].map(Into::into)
    );
    assert!(session.press("--x").status().contains("zoom in"));
}

#[test]
fn a_click_toggles_a_drag_pans_and_the_wheel_zooms() {
    use MouseEventKind::{Down, Drag, ScrollUp, Up};
    let (mut session, left) = (Session::of("block"), MouseButton::Left);
    session
        .mouse(Down(left), 50, 10)
        .mouse(Drag(left), 30, 5)
        .mouse(Up(left), 30, 5);
    assert!(session.status().contains("pop 4") && session.status().contains("(11, 6)"));
    assert_eq!(session.lines()[5].trim_end(), " ".repeat(28) + "████");
    session.mouse(Down(left), 30, 5).mouse(Up(left), 30, 5);
    assert_eq!(session.picture(), ["████", "██"]);
    assert!(session.mouse(ScrollUp, 30, 5).status().contains("zoom 4:1"));
    assert_eq!(
        session.viewer.viewport.cell_at(30, 10),
        (1.into(), 1.into())
    );
}

#[test]
fn fit_finds_a_glider_that_has_left_and_follow_keeps_it() {
    let mut session = Session::of("glider");
    let start = session.picture();
    let flight = "n".repeat(80);
    assert!(session.press(&flight).picture().is_empty());
    assert_eq!(session.press("f").picture(), start);
    assert!(!session.press("F").press(&flight).picture().is_empty());
    assert!(session.status().contains("following  (41, 41)"));
}

#[test]
fn a_lone_glider_stays_visible_at_any_zoom() {
    let mut session = Session::of("glider");
    assert!(
        session
            .press(&"-".repeat(101))
            .status()
            .contains("zoom 1:2^100")
    );
    assert!(!session.picture().is_empty());
}

#[test]
fn saving_asks_before_it_replaces_a_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("saved.rle");
    let save = format!("s{}\n", path.display());
    let mut session = Session::of("glider");
    assert!(
        session
            .press("nnnn")
            .press(&save)
            .status()
            .contains("saved")
    );
    let saved = fs::read_to_string(&path).unwrap();
    let flown = Pattern::builtin("glider").unwrap().shifted(1, 1);
    assert_eq!(
        saved.parse::<Pattern>().unwrap(),
        flown.with_generation(4u8.into())
    );

    assert!(session.press("n").press(&save).status().contains("(y/n)"));
    session.press("n");
    assert_eq!(fs::read_to_string(&path).unwrap(), saved);
    session.press(&save).press("y");
    assert_ne!(fs::read_to_string(&path).unwrap(), saved);
    assert!(
        session
            .press(&save.replace("saved", "no/such"))
            .status()
            .contains("error")
    );
}

#[test]
fn any_size_of_terminal_can_be_drawn_and_the_middle_stays_put() {
    let mut session = Session::of("glider");
    for (width, height) in [(0, 0), (1, 1), (3, 2), (300, 90), (100, 21)] {
        session.size = (width, height);
        session.press("??s");
        session.send(Event::Key(KeyCode::Esc.into()));
    }
    assert_eq!(session.lines(), Session::of("glider").lines());
}

#[test]
fn colour_is_used_only_if_it_is_allowed() {
    let mut session = Session::of("glider");
    for has_colour in [false, true] {
        session.viewer.has_colour = has_colour;
        session.draw();
        let shown = session.terminal.screen().contents_formatted();
        assert_eq!(
            String::from_utf8_lossy(&shown).contains("38;5;"),
            has_colour
        );
    }
}

#[test]
fn it_goes_to_a_generation_and_steps_back() {
    let mut session = Session::of("r-pentomino");
    assert!(
        session
            .press("g1103\n")
            .status()
            .contains("gen 1103  pop 116 ")
    );
    assert!(
        session
            .press("g2^12\ng1105\npp")
            .status()
            .contains("gen 1103  pop 116 ")
    );
    assert!(session.press("g4\np").status().contains("gen 3  pop 9 "));
    assert!(session.press("ppppp").status().contains("gen 0  pop 5 "));
    assert!(session.press("gsoon\n").status().contains("error"));
}

#[test]
fn stepping_back_keeps_earlier_edits_and_undoes_later_ones() {
    // Three cells of a block grow the fourth.
    let mut session = Session::of("block");
    assert!(session.press("nnx").status().contains("gen 2  pop 3 "));
    assert!(session.press("nn").status().contains("gen 4  pop 4 "));
    assert!(session.press("pp").status().contains("gen 2  pop 3 "));
    assert!(session.press("pn").status().contains("gen 2  pop 4 "));
}

#[test]
fn a_marked_region_is_shown_and_saved_alone() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("part.rle");
    let mut session = Session::of("glider");
    assert!(session.press("vLJvHH").status().contains("region 2x2"));
    let screen = session.terminal.screen();
    let places = (0..20).flat_map(|row| (0..100).map(move |column| (row, column)));
    let reversed = places.filter(|&(row, column)| screen.cell(row, column).unwrap().inverse());
    // A cell is two characters wide and one high.
    assert_eq!(reversed.count(), 8);
    session.press(&format!("s{}\n", path.display()));
    let saved: Pattern = fs::read_to_string(&path).unwrap().parse().unwrap();
    assert_eq!(
        saved.cells().unwrap(),
        [(2, 1), (1, 2), (2, 2)].map(Into::into)
    );
    assert!(!session.press("v").status().contains("region"));
}
