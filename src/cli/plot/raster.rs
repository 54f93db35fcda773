//! A chart as PNG.

use std::io::Write;

use ab_glyph::{Font, FontRef, ScaleFont, point};

use super::chart::{Anchor, Chart, Colour, DOT_RADIUS, INK, Label, Point, SIZE};

/// Rows of pixels.
struct Raster(Vec<Colour>);

pub fn write_png(chart: &Chart, out: &mut dyn Write) -> anyhow::Result<()> {
    let [width, height] = SIZE;
    let mut raster = Raster(vec![[u8::MAX; 3]; (width * height) as usize]);
    for line in &chart.lines {
        for pair in line.points.windows(2) {
            raster.segment(pair[0], pair[1], line.colour);
        }
        for &centre in line.points.iter().filter(|_| line.has_dots) {
            raster.dot(centre, line.colour);
        }
    }
    // The font is built in, so that a machine without any can still label the axes.
    let font = FontRef::try_from_slice(dejavu::sans::regular())?;
    for label in &chart.labels {
        raster.text(label, &font);
    }
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(raster.0.as_flattened())?;
    Ok(writer.finish()?)
}

impl Raster {
    fn blend(&mut self, [x, y]: Point, colour: Colour, opacity: f64) {
        let [width, height] = SIZE.map(f64::from);
        if (0.0..width).contains(&x) && (0.0..height).contains(&y) {
            let pixel = &mut self.0[y as usize * width as usize + x as usize];
            for (old, new) in pixel.iter_mut().zip(colour) {
                let change = f64::from(new) - f64::from(*old);
                *old = (f64::from(*old) + change * opacity.clamp(0.0, 1.0)).round() as u8;
            }
        }
    }

    /// Each step along the longer side is shared between the two pixels that it falls between.
    fn segment(&mut self, [x, y]: Point, [end_x, end_y]: Point, colour: Colour) {
        let steps = (end_x - x).abs().max((end_y - y).abs()).max(1.0);
        for step in (0..=steps as u32).map(f64::from) {
            let at = [
                x + (end_x - x) * step / steps,
                y + (end_y - y) * step / steps,
            ];
            let past = at[0].fract() + at[1].fract();
            self.blend(at.map(f64::floor), colour, 1.0 - past);
            self.blend(at.map(f64::ceil), colour, past);
        }
    }

    fn dot(&mut self, [x, y]: Point, colour: Colour) {
        let offsets = || (-DOT_RADIUS as i8..=DOT_RADIUS as i8).map(f64::from);
        for (dx, dy) in offsets().flat_map(|dx| offsets().map(move |dy| (dx, dy))) {
            self.blend([x + dx, y + dy], colour, DOT_RADIUS + 0.5 - dx.hypot(dy));
        }
    }

    fn text(&mut self, label: &Label, font: &FontRef) {
        let ems = font.height_unscaled() / font.units_per_em().unwrap_or(1.0);
        let font = font.as_scaled(label.size as f32 * ems);
        let glyphs = label.text.chars().map(|letter| font.scaled_glyph(letter));
        let width: f32 = glyphs.clone().map(|glyph| font.h_advance(glyph.id)).sum();
        let mut pen = if label.anchor == Anchor::End {
            -width
        } else {
            -width / 2.0
        };
        let [x, y] = label.at;
        for mut glyph in glyphs {
            glyph.position = point(pen, 0.0);
            pen += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else {
                continue;
            };
            let corner = outline.px_bounds().min;
            outline.draw(|column, row, coverage| {
                let along = f64::from(corner.x) + f64::from(column);
                let below = f64::from(corner.y) + f64::from(row);
                let at = match label.anchor {
                    Anchor::Upright => [x + below, y - along],
                    _ => [x + along, y + below],
                };
                self.blend(at, INK, coverage.into());
            });
        }
    }
}
