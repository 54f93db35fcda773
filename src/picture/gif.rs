//! GIF: frames that loop for ever, each holding only the pixels that changed.

use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::{Theme, Viewport, canvas::Canvas, theme::UNCHANGED};

pub(crate) struct Gif<W: Write> {
    encoder: Encoder<W>,
    /// In hundredths of a second.
    delay: u16,
    shown: Option<Vec<u8>>,
}

impl<W: Write> Gif<W> {
    pub fn new(out: W, viewport: &Viewport, theme: Theme, fps: f64) -> io::Result<Self> {
        let palette = theme.palette().concat();
        let mut encoder =
            Encoder::new(out, viewport.width(), viewport.height(), &palette).map_err(as_io)?;
        encoder.set_repeat(Repeat::Infinite).map_err(as_io)?;
        Ok(Self {
            encoder,
            delay: (100.0 / fps).round() as u16,
            shown: None,
        })
    }

    pub fn add(&mut self, canvas: Canvas) -> io::Result<()> {
        let (width, height) = (canvas.width, canvas.height);
        let pixels = canvas.into_pixels();
        let mut changes = pixels.clone();
        for (change, &shown) in changes.iter_mut().zip(self.shown.iter().flatten()) {
            if *change == shown {
                *change = UNCHANGED;
            }
        }
        let frame = Frame {
            width,
            height,
            delay: self.delay,
            dispose: DisposalMethod::Keep,
            transparent: self.shown.replace(pixels).map(|_| UNCHANGED),
            buffer: changes.into(),
            ..Frame::default()
        };
        self.encoder.write_frame(&frame).map_err(as_io)
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map_err(as_io)?.flush()
    }
}

fn as_io(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
