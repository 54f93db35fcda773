//! The viewer's link to the editor, which runs on a thread of its own: commands go out, and their
//! replies and the latest snapshot come back.

use std::{
    collections::VecDeque,
    mem,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use sparselife::editor::{Command, Editor, Reply, Snapshot};

/// How often to look for news while some is expected, and while none is.
const BUSY_TIMEOUT: Duration = Duration::from_millis(5);
const IDLE_TIMEOUT: Duration = Duration::from_millis(100);

/// A command has this long to end, before a key that came after it is answered anyway.
const PATIENCE: Duration = Duration::from_millis(200);

pub struct Link {
    pub snapshot: Arc<Snapshot>,
    /// What to tell the user, in place of the status line, until the next key.
    pub message: Option<String>,
    editor: Editor,
    /// For each command that has yet to be answered: its reply, and whether it may edit the cells.
    pending: VecDeque<(Receiver<Reply>, bool)>,
    /// When the editor last started afresh: with a command while it had none, or with a stop.
    busy_since: Instant,
    has_news: bool,
}

impl Link {
    pub fn new(editor: Editor) -> Self {
        let mut link = Self {
            snapshot: editor.snapshot(),
            message: None,
            editor,
            pending: VecDeque::new(),
            busy_since: Instant::now(),
            has_news: false,
        };
        // This does nothing, but its reply comes after those to any earlier commands.
        link.send(Command::Deselect);
        link
    }

    pub fn send(&mut self, command: Command) {
        use Command::{Draw, Paste, Place, Redo, Stop, Undo};
        if !self.is_busy() || matches!(command, Stop) {
            self.busy_since = Instant::now();
        }
        let (sender, reply) = mpsc::channel();
        let edits = matches!(command, Draw { .. } | Paste(..) | Place | Undo | Redo);
        self.pending.push_back((reply, edits));
        self.editor
            .send(command, move |reply| drop(sender.send(reply)));
    }

    /// Whether a command is in hand, other than playing.
    pub fn is_busy(&self) -> bool {
        !self.pending.is_empty() || (self.snapshot.target.is_some() && !self.snapshot.is_playing)
    }

    pub fn has_unsaved_edits(&self) -> bool {
        let may_edit = self.pending.iter().any(|&(_, edits)| edits);
        may_edit || self.snapshot.is_modified || self.snapshot.floating.is_some()
    }

    /// Lets quick commands end, so that keys which are typed ahead act on their results.
    pub fn catch_up(&mut self) {
        self.receive(PATIENCE.saturating_sub(self.busy_since.elapsed()));
        while self.is_busy() && self.busy_since.elapsed() < PATIENCE {
            thread::sleep(BUSY_TIMEOUT);
            self.receive(Duration::ZERO);
        }
    }

    /// Gives up whatever is slow, and waits until the snapshot is final.
    pub fn stop_and_wait(&mut self) {
        self.send(Command::Stop);
        self.receive(Duration::MAX);
    }

    /// Says whether anything has changed since the last call. The caller must then draw it.
    pub fn update(&mut self) -> bool {
        self.receive(Duration::ZERO);
        if self.has_news {
            self.editor.shown(&self.snapshot);
        }
        mem::take(&mut self.has_news)
    }

    /// How long [`update`](Self::update) can wait.
    pub fn timeout(&self) -> Duration {
        match self.is_busy() || self.snapshot.is_playing {
            true => BUSY_TIMEOUT,
            false => IDLE_TIMEOUT,
        }
    }

    /// Takes the replies that come within `timeout`, and then the snapshot that shows them.
    fn receive(&mut self, timeout: Duration) {
        let started = Instant::now();
        while let Some((reply, _)) = self.pending.front() {
            let message = match reply.recv_timeout(timeout.saturating_sub(started.elapsed())) {
                Ok(reply) => reply.unwrap_or_else(|error| Some(format!("error: {error:#}"))),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => Some("error: the editor has stopped".into()),
            };
            self.message = message.or(self.message.take());
            self.pending.pop_front();
            self.has_news = true;
        }
        let latest = self.editor.snapshot();
        if latest.number != self.snapshot.number {
            if let Some(failure) = &latest.failure {
                self.message = Some(format!("error: {failure}"));
            }
            (self.snapshot, self.has_news) = (latest, true);
        }
    }
}
