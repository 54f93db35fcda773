//! The viewer on a terminal emulator, with the real editor's thread behind it.

use std::{fs, thread};

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use sparselife::{
    Cell, Options, Pattern,
    editor::{Command, Document, Editor},
};

use super::{
    glyphs::Glyphs,
    link::Link,
    viewer::{USUAL_PACE, Viewer},
};
use crate::cli::terminal::frame::Frame;

struct Session {
    viewer: Viewer,
    size: (u16, u16),
    shown: Frame,
    terminal: vt100::Parser,
}

impl Session {
    fn of(name: &str) -> Self {
        Self::new(Pattern::builtin(name).unwrap(), Options::new())
    }

    fn new(pattern: Pattern, options: Options) -> Self {
        let editor = Editor::start(Document::new(pattern, options)).unwrap();
        editor.send(Command::Pace(USUAL_PACE), drop);
        let mut session = Self {
            viewer: Viewer::new(Link::new(editor)),
            size: (100, 21),
            shown: Frame::new(0, 0),
            terminal: vt100::Parser::new(21, 100, 0),
        };
        session.draw();
        session.press("");
        session
    }

    fn draw(&mut self) {
        self.viewer.update();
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
        self.until(|viewer| !viewer.link.is_busy())
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        self.send(Event::Paste(text.into()));
        self.press("")
    }

    fn cells(&self) -> Vec<Cell> {
        self.viewer.link.snapshot.pattern().cells().unwrap()
    }

    fn quits_on(&mut self, key: KeyCode) -> bool {
        let quits = self.viewer.handle(&Event::Key(key.into())).is_break();
        self.draw();
        self.press("");
        quits
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        let modifiers = KeyModifiers::NONE;
        self.send(Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers,
        }));
        self.until(|viewer| !viewer.link.is_busy())
    }

    fn until(&mut self, is_reached: impl Fn(&Viewer) -> bool) -> &mut Self {
        while !is_reached(&self.viewer) {
            thread::sleep(self.viewer.link.timeout());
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
    session.until(|viewer| *viewer.link.snapshot.pattern().generation() >= 3u8.into());
    assert!(session.status().contains("playing"));
    assert!(session.press(" ").status().contains("paused"));
}

#[test]
fn keys_are_answered_during_a_step_that_would_never_end() {
    let pattern = Pattern::builtin("gosper-gun").unwrap();
    let options = Options::new().engine(sparselife::Engine::Set);
    let mut session = Session::new(pattern, options);
    session.type_keys("}}}}}} ?");
    session.until(|viewer| viewer.link.snapshot.target.is_some());
    assert!(session.lines().concat().contains("play or pause"));
    assert!(session.press("? ").status().contains("paused"));
}

#[test]
fn the_cursor_moves_by_cells_and_toggles_the_one_under_it() {
    let mut session = Session::of("glider");
    assert!(session.status().contains("(1, 1)"));
    assert!(session.press("x").status().contains("pop 6"));
    assert!(session.press("Lx").status().contains("pop 5"));
    let cells = session.cells();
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

/// As a terminal sends it, with a carriage return at the end of each line.
const PASTED_GLIDER: &str = "#N Glider\rx = 3, y = 3, rule = B3/S23\rbo$2bo$3o!\r";

#[test]
fn a_paste_floats_moves_with_the_cursor_and_is_placed_beside_earlier_edits() {
    let mut session = Session::new(Pattern::new(), Options::new());
    session.press("x").paste(PASTED_GLIDER);
    assert!(session.status().contains("paste at (-1, -1)"));
    assert_eq!(session.cells(), [Cell::new(0, 0)]);
    assert!(session.press("LLLLJ").status().contains("paste at (3, 0)"));
    assert_eq!(
        session.picture(),
        ["██      ██", "          ██", "      ██████"]
    );
    let placed = [(0, 0), (4, 0), (5, 1), (3, 2), (4, 2), (5, 2)];
    assert_eq!(session.press("\n").cells(), placed.map(Into::into));
}

#[test]
fn a_paste_is_turned_flipped_and_stepped_before_it_is_placed() {
    let placed = |keys| {
        let mut session = Session::new(Pattern::new(), Options::new());
        session.paste(PASTED_GLIDER).press(keys).press("\n").cells()
    };
    assert_eq!(
        placed("t"),
        [(-1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1)].map(Into::into)
    );
    assert_eq!(
        placed("T"),
        [(0, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)].map(Into::into)
    );
    assert_eq!(
        placed("nnnnnp"),
        [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(Into::into)
    );
}

#[test]
fn a_bad_or_dropped_paste_changes_nothing() {
    let mut session = Session::of("block");
    let before = session.press("x").cells();
    assert!(
        session
            .paste("rq quit, or run")
            .status()
            .contains("error: cannot paste")
    );
    assert!(!session.paste(PASTED_GLIDER).quits_on(KeyCode::Esc));
    assert!(session.status().contains("pop 3"));
    assert_eq!(session.cells(), before);
}

#[test]
fn a_paste_into_a_prompt_is_text() {
    let mut session = Session::of("r-pentomino");
    assert!(
        session
            .press("g")
            .paste("1103\r")
            .status()
            .contains("generation: 1103")
    );
    assert!(session.press("\n").status().contains("gen 1103  pop 116 "));
}

#[test]
fn undo_takes_back_edits_steps_and_a_reset() {
    let mut session = Session::of("block");
    assert!(
        session
            .press("nxr")
            .status()
            .contains("the edits of generation 1 were left behind")
    );
    assert!(session.press("u").status().contains("gen 1  pop 3 "));
    assert!(session.press("u").status().contains("gen 1  pop 4 "));
    assert!(session.press("u").status().contains("gen 0  pop 4 "));
    assert!(session.press("UU").status().contains("gen 1  pop 3 "));
    assert!(session.press("U").status().contains("gen 0  pop 4 "));
}

#[test]
fn quitting_asks_first_only_while_there_are_unsaved_edits() {
    let directory = tempfile::tempdir().unwrap();
    let save = |name| format!("s{}\n", directory.path().join(name).display());
    for quit in [KeyCode::Esc, KeyCode::Char('q')] {
        let mut session = Session::of("glider");
        assert!(session.press("nn").quits_on(quit));
        assert!(!session.press("x").quits_on(quit));
        assert!(session.status().contains("lose your edits?"));
        // A second Esc, as from a held key, is no answer.
        assert!(!session.quits_on(quit));
        assert!(!session.quits_on(quit) && session.quits_on(KeyCode::Char('y')));
        assert!(session.press("u").quits_on(quit));
    }
    let mut session = Session::of("glider");
    session.press("xvv").press(&save("part.rle"));
    assert!(!session.press("v").quits_on(KeyCode::Esc));
    assert!(session.press(&save("all.rle")).quits_on(KeyCode::Esc));
}

#[test]
fn a_cell_off_the_grid_is_refused() {
    let grid = Pattern::new().with_rule("B3/S23:P2,2".parse().unwrap());
    let mut session = Session::new(grid, Options::new());
    assert!(session.press("LLx").status().contains("error"));
    assert!(session.quits_on(KeyCode::Esc));
}

#[test]
fn marks_that_were_not_read_are_not_overwritten() {
    let directory = tempfile::tempdir().unwrap();
    let (path, marked) = (
        directory.path().join("a.rle"),
        "x = 2, y = 1, rule = LifeHistory\nCD!",
    );
    fs::write(&path, marked).unwrap();
    let loaded = sparselife::resolve(&path, &Default::default()).unwrap();
    let mut session = Session::new(loaded.pattern, Options::new());
    session.press(&format!("nxs{}\n", path.display()));
    assert!(session.press("y").status().contains("not saved"));
    assert_eq!(fs::read_to_string(&path).unwrap(), marked);
}
