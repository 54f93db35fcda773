//! HTTP on loopback: the files of the page, and the opening of its WebSocket.
//!
//! Other users may share the machine, and other sites the browser. So every path starts with a
//! secret, and a request must name this server as its host and, if it has one, as its origin.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::Context;
use subtle::ConstantTimeEq;
use tungstenite::handshake::derive_accept_key;

use super::{Workspace, connection};

/// The limits of a request's head, in bytes and in silence. Browsers send the cookies of every port.
const LONGEST_HEAD: usize = 64 << 10;
const PATIENCE: Duration = Duration::from_secs(10);

/// The page may load nothing from elsewhere, and nothing else may show it in a frame.
const HEADERS: &str = "Content-Security-Policy: default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r
X-Content-Type-Options: nosniff\r
Referrer-Policy: no-referrer\r
Cache-Control: no-store\r
Connection: close\r
";

macro_rules! files {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/web/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = &files!(
    "index.html" "style.css" "icon.svg" "main.js" "actions.js" "dom.js" "files.js" "keys.js" "link.js"
    "numbers.js" "state.js" "bars.js" "dialogs.js"
    "plane/camera.js" "plane/colours.js" "plane/layer.js" "plane/pointer.js" "plane/scene.js"
    "plane/stage.js" "plane/hover.js"
    "panel/panel.js" "panel/library.js" "panel/inspector.js" "panel/plot.js" "panel/properties.js"
);

pub struct Server {
    listener: TcpListener,
    port: u16,
    secret: String,
    /// A command line is there for all to see, so the browser is started with this, which works once.
    ticket: String,
    is_ticket_spent: AtomicBool,
}

impl Server {
    pub fn bind(port: u16) -> anyhow::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}"))?;
        Ok(Self {
            port: listener.local_addr()?.port(),
            listener,
            secret: random_word()?,
            ticket: random_word()?,
            is_ticket_spent: AtomicBool::new(false),
        })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    pub fn single_use_address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.ticket)
    }

    /// Answers each connection on a thread of its own, for as long as the process lasts.
    pub fn serve(self, workspace: Arc<Workspace>) -> io::Result<()> {
        let accept = move || {
            thread::scope(|scope| {
                for stream in self.listener.incoming() {
                    let (server, workspace) = (&self, &workspace);
                    let answer = |stream| move || drop(server.answer(stream, workspace));
                    // With no file or thread to be had, the connections in hand need time to end.
                    let started = stream
                        .and_then(|it| thread::Builder::new().spawn_scoped(scope, answer(it)));
                    if started.is_err() {
                        thread::sleep(Duration::from_millis(100));
                    }
                }
            })
        };
        thread::Builder::new().spawn(accept).map(drop)
    }

    fn answer(&self, mut stream: TcpStream, workspace: &Arc<Workspace>) -> io::Result<()> {
        stream.set_read_timeout(Some(PATIENCE))?;
        let head = read_head(&mut stream)?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        if !request.parse(&head).is_ok_and(|it| it.is_complete()) {
            return respond(&stream, "400 Bad Request", "", "This is no HTTP request.");
        }
        let header = |name: &str| {
            let found = (request.headers.iter()).find(|it| it.name.eq_ignore_ascii_case(name));
            found.map(|it| String::from_utf8_lossy(it.value))
        };
        let host = header("Host").unwrap_or_default();
        let is_ours = ["127.0.0.1", "localhost"]
            .map(|name| format!("{name}:{}", self.port))
            .contains(&host.to_string())
            && header("Origin").is_none_or(|origin| origin == format!("http://{host}"));
        let path = request.path.unwrap_or_default().trim_start_matches('/');
        let (key, name) = path.split_once('/').unwrap_or((path, "/"));
        let is = |word: &str| is_ours && bool::from(key.as_bytes().ct_eq(word.as_bytes()));
        let is_ticket = is(&self.ticket) && !self.is_ticket_spent.swap(true, Ordering::Relaxed);
        if !is_ticket && !is(&self.secret) {
            let advice = "Open the address that `sparselife edit` printed, with the same port.";
            return respond(&stream, "403 Forbidden", "", advice);
        }
        let name = if name.is_empty() { "index.html" } else { name };
        let file = FILES.iter().find(|(known, _)| *known == name);
        match (request.method, header("Sec-WebSocket-Key"), file) {
            _ if is_ticket || name == "/" => respond(
                &stream,
                "303 See Other",
                &format!("Location: /{}/\r\n", self.secret),
                "",
            ),
            (Some("GET"), Some(key), _) if name == "socket" => {
                let accept = derive_accept_key(key.as_bytes());
                let head = format!(
                    "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"
                );
                stream.write_all(head.as_bytes())?;
                stream.set_read_timeout(None)?;
                connection::run(stream, workspace)
            }
            (Some("GET"), _, Some((name, text))) => {
                let kind = match name.rsplit('.').next() {
                    Some("html") => "text/html",
                    Some("css") => "text/css",
                    Some("svg") => "image/svg+xml",
                    _ => "text/javascript",
                };
                respond(
                    &stream,
                    "200 OK",
                    &format!("Content-Type: {kind}; charset=utf-8\r\n"),
                    text,
                )
            }
            _ => respond(&stream, "404 Not Found", "", "There is no such file."),
        }
    }
}

/// 128 random bits, in hexadecimal.
pub fn random_word() -> anyhow::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("no random numbers: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Up to the first empty line, or as much as there is.
fn read_head(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let (mut head, mut chunk) = (Vec::new(), [0; 4096]);
    while head.len() < LONGEST_HEAD && !head.windows(4).any(|end| end == b"\r\n\r\n") {
        match stream.read(&mut chunk)? {
            0 => break,
            count => head.extend(&chunk[..count]),
        }
    }
    Ok(head)
}

fn respond(mut stream: &TcpStream, status: &str, header: &str, body: &str) -> io::Result<()> {
    let length = body.len();
    let text =
        format!("HTTP/1.1 {status}\r\n{HEADERS}{header}Content-Length: {length}\r\n\r\n{body}");
    stream.write_all(text.as_bytes())
}
