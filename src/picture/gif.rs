//! GIF: frames that loop for ever, each holding only the pixels that changed.

use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::{Error, Palette, Viewport, canvas::Canvas, theme::UNCHANGED};

pub(crate) struct Gif<'a> {
    encoder: Encoder<&'a mut dyn Write>,
    /// In hundredths of a second.
    delay: u16,
    /// Empty before the first frame.
    shown: Vec<u8>,
}

impl<'a> Gif<'a> {
    /// The frame on show, its changes, and those compressed.
    pub const BYTES_A_PIXEL: usize = 3;

    pub fn new(
        out: &'a mut dyn Write,
        viewport: &Viewport,
        palette: &Palette,
        fps: f64,
    ) -> io::Result<Self> {
        let palette = palette.colours.concat();
        let mut encoder =
            Encoder::new(out, viewport.width(), viewport.height(), &palette).map_err(as_io)?;
        encoder.set_repeat(Repeat::Infinite).map_err(as_io)?;
        Ok(Self {
            encoder,
            delay: (100.0 / fps).round() as u16,
            shown: Vec::new(),
        })
    }

    pub fn add(&mut self, canvas: &Canvas) -> Result<(), Error> {
        let (width, height) = (canvas.width, canvas.height);
        let transparent = (!self.shown.is_empty()).then_some(UNCHANGED);
        self.shown
            .resize(usize::from(width) * usize::from(height), UNCHANGED);
        let mut changes = Vec::with_capacity(self.shown.len());
        for strip in canvas.strips() {
            let pixels = canvas.ruled(strip?);
            let shown = &mut self.shown[changes.len()..][..pixels.len()];
            let change = |(&new, &old)| if new == old { UNCHANGED } else { new };
            changes.extend(pixels.iter().zip(&*shown).map(change));
            shown.copy_from_slice(&pixels);
        }
        let frame = Frame {
            width,
            height,
            delay: self.delay,
            dispose: DisposalMethod::Keep,
            transparent,
            buffer: changes.into(),
            ..Frame::default()
        };
        Ok(self.encoder.write_frame(&frame).map_err(as_io)?)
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
