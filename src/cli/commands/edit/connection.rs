//! One page's WebSocket.
//!
//! A message, either way, is a line of JSON and then any bytes that go with it. The page sends
//! `{"id", "request"}`, which is answered by `{"id", "result"}` or `{"id", "error"}`. Frames are sent
//! unasked, but each only when the page has drawn the last.

use std::{
    io,
    net::{Shutdown, TcpStream},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

use bytesize::ByteSize;
use serde::Deserialize;
use serde_json::{Value, json};
use tungstenite::{
    Error, Message, WebSocket,
    protocol::{Role, WebSocketConfig},
};

use super::{
    Workspace,
    frame::{Framer, View},
    requests::Handler,
};

/// Room for the line of JSON before an upload.
const LONGEST_LINE: usize = 1 << 20;

/// Some JSON, and the bytes that go with it.
pub type Answer = (Value, Vec<u8>);

/// Where the answer to one request goes, from any thread.
pub struct Responder {
    id: Value,
    outbox: Sender<Answer>,
}

impl Responder {
    pub fn send(self, answer: anyhow::Result<Answer>) {
        let _ = self.outbox.send(match answer {
            Ok((result, bytes)) => (json!({"id": self.id, "result": result}), bytes),
            Err(error) => (
                json!({"id": self.id, "error": format!("{error:#}")}),
                Vec::new(),
            ),
        });
    }
}

/// What makes a new frame due.
pub enum Event {
    Changed,
    View(View),
    Drawn,
    Closed,
}

pub fn run(stream: TcpStream, workspace: &Arc<Workspace>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let limit = Some(workspace.largest_transfer + LONGEST_LINE);
    let config = WebSocketConfig::default()
        .max_message_size(limit)
        .max_frame_size(limit);
    // One end reads and the other writes, so that neither waits for the other.
    let end = || {
        Ok::<_, io::Error>(WebSocket::from_raw_socket(
            stream.try_clone()?,
            Role::Server,
            Some(config),
        ))
    };
    let (mut reader, mut writer) = (end()?, end()?);
    let ((outbox, outgoing), (events, happened)) = (mpsc::channel::<Answer>(), mpsc::channel());
    thread::Builder::new().spawn(move || {
        for (json, bytes) in outgoing {
            let message = [json.to_string().as_bytes(), b"\n", &bytes].concat();
            if writer.send(Message::binary(message)).is_err() {
                break;
            }
        }
        let _ = writer.get_ref().shutdown(Shutdown::Both);
    })?;
    let (theirs, frames, changes) = (Arc::clone(workspace), outbox.clone(), events.clone());
    workspace
        .editor
        .listen(move |_| changes.send(Event::Changed).is_ok());
    thread::Builder::new().spawn(move || send_frames(&theirs, &happened, &frames))?;

    let mut handler = Handler::new(Arc::clone(workspace), events.clone());
    let responder = |id| Responder {
        id,
        outbox: outbox.clone(),
    };
    loop {
        let message = match reader.read() {
            Ok(message @ (Message::Text(_) | Message::Binary(_))) => message.into_data(),
            Ok(_) => continue,
            Err(Error::Capacity(_)) => {
                let most = ByteSize(workspace.largest_transfer as u64);
                let error = anyhow::anyhow!("too large: an upload may have at most {most}");
                responder(Value::Null).send(Err(error));
                break;
            }
            Err(_) => break,
        };
        let end = message.iter().position(|&byte| byte == b'\n');
        let (line, body) = message.split_at(end.unwrap_or(message.len()));
        let line = &line[..line.len().min(LONGEST_LINE)];
        let mut envelope: Value = serde_json::from_slice(line).unwrap_or_default();
        let mut field = |name| envelope.get_mut(name).map(Value::take).unwrap_or_default();
        let responder = responder(field("id"));
        match Deserialize::deserialize(field("request")) {
            Ok(request) => handler.handle(request, body.get(1..).unwrap_or_default(), responder),
            Err(error) => responder.send(Err(error.into())),
        }
    }
    let _ = events.send(Event::Closed);
    Ok(())
}

fn send_frames(workspace: &Workspace, events: &Receiver<Event>, outbox: &Sender<Answer>) {
    let mut framer = Framer::default();
    let (mut is_stale, mut is_drawn) = (true, true);
    loop {
        if is_stale && is_drawn {
            let snapshot = workspace.editor.snapshot();
            workspace.editor.shown(&snapshot);
            let _ = outbox.send(framer.frame(&snapshot, workspace));
            (is_stale, is_drawn) = (false, false);
        }
        let first = events.recv().unwrap_or(Event::Closed);
        for event in [first].into_iter().chain(events.try_iter()) {
            match event {
                Event::Changed => is_stale = true,
                Event::View(view) => (framer.view, is_stale) = (Some(view), true),
                Event::Drawn => is_drawn = true,
                Event::Closed => return,
            }
        }
    }
}
