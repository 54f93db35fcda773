//! PNG, with a palette.

use std::io::{self, Write};

use png::{ColorType, Encoder, EncodingError};

use super::{Error, canvas::Canvas};

const CHUNK_BYTES: usize = 1 << 16;

pub(crate) fn write(canvas: &Canvas, out: &mut dyn Write) -> Result<(), Error> {
    let mut encoder = Encoder::new(out, canvas.width.into(), canvas.height.into());
    encoder.set_color(ColorType::Indexed);
    encoder.set_palette(canvas.palette.colours.concat());
    let mut writer = encoder.write_header().map_err(as_io)?;
    let mut pixels = writer.stream_writer_with_size(CHUNK_BYTES).map_err(as_io)?;
    for strip in canvas.strips() {
        pixels.write_all(&canvas.ruled(strip?))?;
    }
    pixels.finish().map_err(as_io)?;
    Ok(writer.finish().map_err(as_io)?)
}

fn as_io(error: EncodingError) -> io::Error {
    match error {
        EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
