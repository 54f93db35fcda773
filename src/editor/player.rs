//! A document on a thread of its own, which plays it and answers commands during any step.

use std::{
    fmt, io, mem,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use num_bigint::BigUint;

use super::{Command, Document, Drawing, Edition, Floating, Pace};
use crate::{
    base::{
        geometry::Bounds,
        interrupt::{CancelToken, Interrupt},
    },
    engine::Engine,
    pattern::Pattern,
};

/// How often a long step shows how far it has come.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// A step that was asked for has this long to end, before the commands that came after it.
const HEAD_START: Duration = Duration::from_millis(30);

/// How a command went: with something to tell the user, perhaps.
pub type Reply = Result<Option<String>>;

/// All that a screen shows, at one moment.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// It rises with each snapshot.
    pub number: u64,
    /// The pattern.
    pub drawing: Arc<Drawing>,
    /// The engine that holds it, if one has been started.
    pub engine: Option<Engine>,
    /// The selected rectangle.
    pub selection: Option<Bounds>,
    /// What has yet to be placed.
    pub floating: Option<Floating>,
    /// Whether there is anything to undo.
    pub can_undo: bool,
    /// Whether there is anything to redo.
    pub can_redo: bool,
    /// For [`Command::Saved`].
    pub edition: Edition,
    /// Whether there are edits that are not saved.
    pub is_modified: bool,
    /// The generation of the last edit.
    pub edited_at: BigUint,
    /// Whether it goes on until it is stopped.
    pub is_playing: bool,
    /// The speed of playing.
    pub pace: Pace,
    /// The generation that a step in hand is heading for.
    pub target: Option<BigUint>,
    /// Why running has stopped, until the next command.
    pub failure: Option<String>,
}

impl Snapshot {
    /// The cells, rule, generation and notes.
    pub fn pattern(&self) -> &Pattern {
        &self.drawing.pattern
    }

    /// What is floating, or else the selected cells, without the pattern's notes.
    pub fn part(&self) -> Option<Pattern> {
        let selected = || Some(self.pattern().clone().cropped(self.selection.as_ref()?));
        let part = self.floating.as_ref().map(Floating::pattern);
        Some(part.or_else(selected)?.with_notes_of(&Pattern::new()))
    }
}

type Listener = Box<dyn FnMut(&Arc<Snapshot>) -> bool + Send>;

enum Message {
    Command(Box<Command>, CancelToken, Box<dyn FnOnce(Reply) + Send>),
    Shown(u64),
}

struct Shared {
    snapshot: Arc<Snapshot>,
    listeners: Vec<Listener>,
    /// Ends the step in hand, so that a command need not wait for it.
    wake: CancelToken,
    /// Ends the commands that have been sent so far.
    stop: CancelToken,
}

/// A handle on a document that is being played. Nothing joins its thread, which ends with the last
/// handle, so quitting never waits for a step.
#[derive(Clone)]
pub struct Editor {
    messages: Sender<Message>,
    shared: Arc<Mutex<Shared>>,
}

impl Editor {
    /// Starts it paused.
    ///
    /// # Errors
    /// No thread can be started.
    pub fn start(document: Document) -> io::Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let player = Player {
            document,
            number: 0,
            is_playing: false,
            pace: Pace::default(),
            target: None,
            failure: None,
            due: Instant::now(),
            awaited: None,
        };
        let shared = Arc::new(Mutex::new(Shared {
            snapshot: Arc::new(player.snapshot()),
            listeners: Vec::new(),
            wake: CancelToken::new(),
            stop: CancelToken::new(),
        }));
        let theirs = Arc::clone(&shared);
        (thread::Builder::new().name("editor".into()))
            .spawn(move || player.run(&inbox, &theirs))?;
        Ok(Self { messages, shared })
    }

    /// Commands are carried out in order. `reply` is called once the snapshot shows this one; a
    /// long step has then only begun.
    pub fn send(&self, command: Command, reply: impl FnOnce(Reply) + Send + 'static) {
        let mut shared = lock(&self.shared);
        if let Command::Stop = command {
            mem::take(&mut shared.stop).cancel();
        }
        let message = Message::Command(Box::new(command), shared.stop.clone(), Box::new(reply));
        let sent = self.messages.send(message);
        shared.wake.cancel();
        drop(shared);
        if let Err(mpsc::SendError(Message::Command(_, _, reply))) = sent {
            reply(Err(anyhow!("the editor has stopped unexpectedly")));
        }
    }

    /// The latest snapshot.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        Arc::clone(&lock(&self.shared).snapshot)
    }

    /// Calls `listener` with each later snapshot, until it returns false. It must be quick, and
    /// must not use the editor.
    pub fn listen(&self, listener: impl FnMut(&Arc<Snapshot>) -> bool + Send + 'static) {
        lock(&self.shared).listeners.push(Box::new(listener));
    }

    /// Says that a snapshot is being drawn. Playing waits for that, so that no step goes unseen.
    pub fn shown(&self, snapshot: &Snapshot) {
        let _ = self.messages.send(Message::Shown(snapshot.number));
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Editor").finish_non_exhaustive()
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Player {
    document: Document,
    number: u64,
    is_playing: bool,
    pace: Pace,
    target: Option<BigUint>,
    failure: Option<String>,
    /// When the next step of playing may start.
    due: Instant,
    /// The snapshot that must be shown before it does.
    awaited: Option<u64>,
}

impl Player {
    fn run(mut self, inbox: &Receiver<Message>, shared: &Mutex<Shared>) {
        loop {
            let wake = CancelToken::new();
            lock(shared).wake = wake.clone();
            let wait = match (&self.target, self.is_playing, self.awaited) {
                (Some(_), ..) => Duration::ZERO,
                (None, true, None) => self.due - Instant::now(),
                _ => Duration::MAX,
            };
            match inbox.recv_timeout(wait) {
                Ok(Message::Command(command, stop, reply)) => {
                    let outcome = self.obey(*command, &stop);
                    self.publish(shared);
                    reply(outcome);
                }
                Ok(Message::Shown(number)) => drop(self.awaited.take_if(|it| *it <= number)),
                Err(RecvTimeoutError::Timeout) => {
                    self.play(&wake);
                    self.publish(shared);
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn obey(&mut self, command: Command, stop: &CancelToken) -> Reply {
        use Command::*;
        self.failure = None;
        let command = match command {
            PlaceOrPlay if self.document.floating().is_some() => Place,
            PlaceOrPlay if self.is_playing || self.target.is_some() => Stop,
            PlaceOrPlay => Play,
            command => command,
        };
        let now = self.document.pattern().generation();
        let target = match &command {
            Step(generations) if !self.is_playing => {
                Some(self.target.as_ref().unwrap_or(now) + generations)
            }
            Step(generations) => Some(now + generations),
            GoTo(generation) if generation > now => Some(generation.clone()),
            _ => None,
        };
        if let Some(target) = target {
            self.is_playing = false;
            self.document.apply(Stop, stop)?;
            self.target = Some(target);
            self.advance(&Interrupt {
                deadline: Some(Instant::now() + HEAD_START),
                ..Interrupt::default()
            });
            return Ok(None);
        }
        match command {
            Pace(pace) => {
                (self.pace, self.due) = (pace, Instant::now());
                self.target.take_if(|_| self.is_playing);
                return Ok(None);
            }
            Play => (self.is_playing, self.target, self.due) = (true, None, Instant::now()),
            // These would be undone by the next step, or have nothing to do with the one in hand.
            Stop | Back(_) | GoTo(_) | Reset | StartHere | Undo | Redo | Open(_) | Restore(_) => {
                (self.is_playing, self.target) = (false, None)
            }
            Move(..) | Phase(_) if self.document.floating().is_none() => {
                (self.is_playing, self.target) = (false, None)
            }
            _ => {}
        }
        self.document.apply(command, stop)
    }

    /// Starts the next step of playing, or goes on with the step in hand.
    fn play(&mut self, wake: &CancelToken) {
        let now = Instant::now();
        if self.target.is_none() {
            self.target = Some(self.document.pattern().generation() + self.pace.step());
            // A late step is made up for, but only one.
            self.due = now.max(self.due + self.pace.interval());
        }
        self.advance(&Interrupt {
            cancel: Some(wake),
            deadline: None,
            pause: Some(now + PROGRESS_INTERVAL),
        });
        self.awaited = Some(self.number + 1);
    }

    fn advance(&mut self, interrupt: &Interrupt) {
        let Some(target) = self.target.take() else {
            return;
        };
        match self.document.run_towards(&target, interrupt) {
            Ok(()) => {
                self.target = Some(target).filter(|it| it > self.document.pattern().generation())
            }
            Err(error) => (self.is_playing, self.failure) = (false, Some(format!("{error:#}"))),
        }
    }

    fn snapshot(&self) -> Snapshot {
        let document = &self.document;
        Snapshot {
            number: self.number,
            drawing: Arc::clone(document.drawing()),
            engine: document.engine(),
            selection: document.selection().cloned(),
            floating: document.floating().cloned(),
            can_undo: document.can_undo(),
            can_redo: document.can_redo(),
            edition: document.edition(),
            is_modified: document.is_modified(),
            edited_at: document.edited_at().clone(),
            is_playing: self.is_playing,
            pace: self.pace,
            target: self.target.clone(),
            failure: self.failure.clone(),
        }
    }

    fn publish(&mut self, shared: &Mutex<Shared>) {
        self.number += 1;
        let snapshot = Arc::new(self.snapshot());
        let mut shared = lock(shared);
        shared.listeners.retain_mut(|listener| listener(&snapshot));
        shared.snapshot = snapshot;
    }
}
