//! The editor's thread.

use std::sync::{Arc, mpsc};

use sparselife::{
    Options, Pattern,
    editor::{Command, Document, Editor, Pace, Snapshot},
    parse_count,
};

use crate::{GLIDER, document, draw, later};

/// An editor, and each snapshot that it makes.
fn start(document: Document) -> (Editor, mpsc::Receiver<Arc<Snapshot>>) {
    let (editor, (sender, snapshots)) = (Editor::start(document).unwrap(), mpsc::channel());
    editor.listen(move |snapshot| sender.send(Arc::clone(snapshot)).is_ok());
    (editor, snapshots)
}

fn obey(editor: &Editor, command: Command) -> Arc<Snapshot> {
    let (sender, reply) = mpsc::channel();
    editor.send(command, move |outcome| sender.send(outcome).unwrap());
    reply.recv().unwrap().unwrap();
    editor.snapshot()
}

#[test]
fn playing_waits_for_each_generation_to_be_shown_and_is_undone_at_once() {
    let (editor, snapshots) = start(document(GLIDER));
    let glider: Pattern = GLIDER.parse().unwrap();
    obey(
        &editor,
        Command::Pace(Pace {
            per_second: 255,
            step_log2: 0,
        }),
    );
    editor.send(Command::Play, drop);
    for generation in 1..=8 {
        let is_new = |it: &Arc<Snapshot>| *it.pattern().generation() >= generation.into();
        let snapshot = snapshots.iter().find(is_new).unwrap();
        assert_eq!(
            *obey(&editor, Command::Deselect).pattern(),
            later(&glider, generation)
        );
        editor.shown(&snapshot);
    }
    let undone = obey(&editor, Command::Undo);
    assert!(*undone.pattern() == glider && !undone.is_playing && !undone.can_undo);
}

#[test]
fn commands_are_answered_during_a_step_that_would_never_end() {
    let (editor, _snapshots) = start(document("x = 2, y = 2, rule = B2/S\n2o$obo!"));
    obey(&editor, Command::Step(parse_count("2^100").unwrap()));
    let drawn = obey(&editor, draw(&[(1 << 40, 0)], 1));
    assert!(drawn.target.is_some() && drawn.is_modified);
    assert!(obey(&editor, Command::Stop).target.is_none());
}

#[test]
fn running_out_of_memory_stops_at_a_whole_generation() {
    let seeds: Pattern = "x = 2, y = 2, rule = B2/S\n2o$obo!".parse().unwrap();
    let options = Options::new().threads(1).memory(2 << 20);
    let (editor, snapshots) = start(Document::new(seeds.clone(), options));
    editor.send(Command::GoTo(parse_count("1e9").unwrap()), drop);
    let stopped = snapshots.iter().find(|it| it.target.is_none()).unwrap();
    assert!(stopped.failure.as_ref().unwrap().contains("memory"));
    let reached = stopped.pattern().generation().clone();
    assert_eq!(*stopped.pattern(), seeds.advanced(reached).unwrap());
    assert_eq!(*obey(&editor, Command::Undo).pattern(), seeds);
}
