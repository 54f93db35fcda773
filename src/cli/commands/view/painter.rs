//! Turns cells into pixels on a thread of its own: for a huge pattern, that is too slow for keys
//! to wait for.

use std::{
    io,
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::Duration,
};

use sparselife::{Pattern, picture::Viewport};

/// A picture that takes no longer appears together with the status line that describes it.
const TIMEOUT: Duration = Duration::from_millis(15);

#[derive(Default)]
pub struct Picture {
    width: usize,
    shades: Vec<u8>,
    /// The colour of each state, if `shades` holds states.
    pub colours: Option<Vec<Option<[u8; 3]>>>,
}

pub struct Painter {
    /// The last one finished.
    pub picture: Picture,
    requests: Sender<(Viewport, Pattern)>,
    pictures: Receiver<Picture>,
    /// The view last requested, unless the cells have changed since.
    requested: Option<Viewport>,
    is_painting: bool,
}

impl Picture {
    /// 0 outside the picture, which may be from before the terminal was resized.
    pub fn shade(&self, x: usize, y: usize) -> u8 {
        let shade = self.shades.get(y * self.width + x);
        shade.filter(|_| x < self.width).copied().unwrap_or(0)
    }
}

impl Painter {
    pub fn start() -> io::Result<Self> {
        let (requests, inbox) = mpsc::channel::<(Viewport, Pattern)>();
        let (outbox, pictures) = mpsc::channel();
        thread::Builder::new()
            .name("painter".into())
            .spawn(move || {
                for (viewport, pattern) in inbox {
                    // No terminal has too many pixels; one that claims to stays blank.
                    let colours = (viewport.shows_colours_of(pattern.rule())).then(|| {
                        (0..=u8::MAX)
                            .map(|state| pattern.rule().colour(state))
                            .collect()
                    });
                    let shades = match colours {
                        Some(_) => viewport.states(&pattern),
                        None => viewport.shades(&pattern),
                    };
                    let shades = shades.unwrap_or_default();
                    let _ = outbox.send(Picture {
                        width: viewport.width().into(),
                        shades,
                        colours,
                    });
                }
            })?;
        Ok(Self {
            picture: Picture::default(),
            requests,
            pictures,
            requested: None,
            is_painting: false,
        })
    }

    pub fn cells_have_changed(&mut self) {
        self.requested = None;
    }

    /// Starts on this view, unless it is done already or another is in hand.
    pub fn request(&mut self, viewport: &Viewport, pattern: &Pattern) {
        if !self.is_painting && self.requested.as_ref() != Some(viewport) {
            self.is_painting = self
                .requests
                .send((viewport.clone(), pattern.clone()))
                .is_ok();
            self.requested = Some(viewport.clone());
            self.collect_within(TIMEOUT);
        }
    }

    pub fn is_painting(&self) -> bool {
        self.is_painting
    }

    /// Takes a picture that has been finished, and says whether there was one.
    pub fn collect(&mut self) -> bool {
        self.collect_within(Duration::ZERO)
    }

    fn collect_within(&mut self, timeout: Duration) -> bool {
        let Ok(picture) = self.pictures.recv_timeout(timeout) else {
            return false;
        };
        (self.picture, self.is_painting) = (picture, false);
        true
    }
}
