//! What a page can ask for.

use std::{
    mem,
    sync::{Arc, mpsc::Sender},
    thread,
};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use sparselife::{
    BigInt, CancelToken, Pattern,
    editor::{Command, exchange, text},
    format::{self, ReadErrorKind},
    resolve_all,
};

use super::{
    Workspace,
    connection::{Event, Responder},
    frame::View,
    lock,
    queries::{self, Query},
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Request {
    /// How a page starts, and what it must know for sure before it saves or leaves.
    Facts,
    View(View),
    /// The last frame is on the screen.
    Drawn,
    Command(Box<Command>),
    Paste {
        from: Source,
        #[serde(with = "text")]
        x: BigInt,
        #[serde(with = "text")]
        y: BigInt,
    },
    Open(Source),
    Rule(String),
    /// Saves in place. Unless it is `forced`, the answer may be a question.
    Save {
        forced: bool,
    },
    /// Restores the edits that were offered, or else deletes them.
    Recover(bool),
    /// Work for the background, which ends any before it in the same `lane`.
    Ask {
        lane: Lane,
        query: Query,
    },
    Cancel(Lane),
    Quit,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// The bytes of the message, under this name.
    Upload(String),
    Library(String),
    Empty,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lane {
    Pointer,
    Inspector,
    Library,
    Export,
}

pub struct Handler {
    workspace: Arc<Workspace>,
    events: Sender<Event>,
    lanes: [CancelToken; 4],
}

impl Handler {
    pub fn new(workspace: Arc<Workspace>, events: Sender<Event>) -> Self {
        let lanes = Default::default();
        Self {
            workspace,
            events,
            lanes,
        }
    }

    pub fn handle(&mut self, request: Request, body: &[u8], responder: Responder) {
        let workspace = Arc::clone(&self.workspace);
        let done = |outcome: Result<Value>| outcome.map(|result| (result, Vec::new()));
        let command = match request {
            Request::Facts => return responder.send(done(Ok(workspace.facts()))),
            Request::View(view) if !view.window.is_drawable() => Err(anyhow!("too many pixels")),
            Request::View(view) => return drop(self.events.send(Event::View(view))),
            Request::Drawn => return drop(self.events.send(Event::Drawn)),
            Request::Save { forced } => return workspace.save(forced, responder),
            Request::Cancel(lane) => return mem::take(&mut self.lanes[lane as usize]).cancel(),
            Request::Ask { lane, query } => {
                mem::take(&mut self.lanes[lane as usize]).cancel();
                let (cancel, snapshot) = (
                    self.lanes[lane as usize].clone(),
                    workspace.editor.snapshot(),
                );
                let answer =
                    move || responder.send(queries::answer(query, &snapshot, &workspace, &cancel));
                return drop(thread::Builder::new().spawn(answer));
            }
            Request::Quit => {
                workspace.has_quit.get_or_init(|| ());
                return workspace.main.unpark();
            }
            Request::Recover(false) => {
                return responder.send(done(workspace.recovery.discard().map(|()| Value::Null)));
            }
            Request::Recover(true) => (workspace.recovery.restore(&workspace.reading))
                .map(|pattern| (Command::Restore(pattern), Vec::new())),
            Request::Command(command) => Ok((*command, Vec::new())),
            Request::Rule(text) => (workspace.rules.find(&text))
                .map(rule_change)
                .map_err(Into::into),
            Request::Open(Source::Upload(name)) if name.to_lowercase().ends_with(".rule") => {
                let rule = format::read_rule(body).map_err(|error| error.with_path(name).into());
                rule.map(|rule| rule_change(exchange::travelling(&rule)))
            }
            Request::Open(from) => (workspace.read(&from, body))
                .map(|(pattern, notes)| (Command::Open(pattern), notes)),
            Request::Paste { from, x, y } => (workspace.read(&from, body))
                .map(|(pattern, notes)| (Command::Paste(pattern, [x, y]), notes)),
        };
        match command {
            Ok((command, notes)) => self.send(command, notes, responder),
            Err(error) => responder.send(Err(error)),
        }
    }

    /// The answer has the number of the first snapshot that shows the command.
    fn send(&self, command: Command, mut notes: Vec<String>, responder: Responder) {
        let workspace = Arc::clone(&self.workspace);
        let is_opening = matches!(command, Command::Open(_));
        self.workspace.editor.send(command, move |reply| {
            responder.send(reply.map(|note| {
                if let Some(file) = workspace.file.as_ref().filter(|_| is_opening) {
                    lock(file).note_other_pattern();
                }
                notes.extend(note);
                let number = workspace.editor.snapshot().number;
                (json!({"number": number, "notes": notes}), Vec::new())
            }));
        });
    }
}

/// A page that has gone wants no more answers.
impl Drop for Handler {
    fn drop(&mut self) {
        self.lanes.iter().for_each(CancelToken::cancel);
    }
}

impl Workspace {
    fn facts(&self) -> Value {
        let (file, snapshot) = (self.file.as_ref(), self.editor.snapshot());
        json!({
            "file": file.map(|it| lock(it).name()),
            "region": self.region.as_ref().map(text::of_region),
            "modified": snapshot.is_modified,
            "isLifted": snapshot.floating.as_ref().is_some_and(|it| it.cut().is_some()),
            "generation": snapshot.pattern().generation().to_string(),
            "editedAt": snapshot.edited_at.to_string(),
            "follows": self.follows,
            "largestUpload": self.largest_transfer,
            "recovery": self.recovery.offer(),
        })
    }

    fn save(&self, forced: bool, responder: Responder) {
        let Some(mut file) = self.file.as_ref().map(lock) else {
            return responder.send(Err(anyhow!("there is no file to save to; download it")));
        };
        let snapshot = self.editor.snapshot();
        if !forced && let Some(question) = file.question(snapshot.pattern()) {
            return responder.send(Ok((json!({"question": question}), Vec::new())));
        }
        match file.save(snapshot.pattern()) {
            Ok(notes) => self
                .editor
                .send(Command::Saved(snapshot.edition), move |_| {
                    responder.send(Ok((json!({"notes": notes}), Vec::new())))
                }),
            Err(error) => responder.send(Err(error)),
        }
    }

    /// A pattern, and what its reader should be told.
    fn read(&self, source: &Source, body: &[u8]) -> Result<(Pattern, Vec<String>)> {
        let rule = self.editor.snapshot().pattern().rule().clone();
        let reading = exchange::expecting(self.reading.clone(), &rule);
        let resolved = match source {
            Source::Empty => return Ok((Pattern::new().with_rule(rule), Vec::new())),
            Source::Library(name) => queries::from_library(name, &reading)?,
            Source::Upload(name) => {
                ensure!(
                    body.len() <= self.largest_transfer,
                    "{name} is too large to upload"
                );
                match reading.read(body) {
                    // One line may be a name or an apgcode.
                    Err(error)
                        if error.kind() == ReadErrorKind::Unrecognised
                            && !body.trim_ascii().contains(&b'\n') =>
                    {
                        resolve_all(body, &reading).next().unwrap_or(Err(error))
                    }
                    loaded => loaded.map(Into::into),
                }
                .map_err(|error| error.with_path(name))?
            }
        };
        let notes = resolved.warnings.iter().map(ToString::to_string);
        Ok((resolved.pattern, notes.collect()))
    }
}

fn rule_change(rule: sparselife::Rule) -> (Command, Vec<String>) {
    let notes = Vec::from_iter(rule.file_warning().map(|warning| warning.to_string()));
    (Command::Rule(rule), notes)
}
