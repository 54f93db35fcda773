//! PNG, with a palette.

use std::io::{self, Write};

use png::{ColorType, Encoder, EncodingError};

use super::{Theme, canvas::Canvas};

pub(crate) fn write(canvas: Canvas, theme: Theme, out: impl Write) -> io::Result<()> {
    let mut encoder = Encoder::new(out, canvas.width.into(), canvas.height.into());
    encoder.set_color(ColorType::Indexed);
    encoder.set_palette(theme.palette().concat());
    let encode = || {
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&canvas.into_pixels())?;
        writer.finish()
    };
    encode().map_err(|error| match error {
        EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    })
}
