//! SVG: one path of rectangles or triangles for each colour.

use std::io::{BufWriter, Write};

use super::{
    Error,
    canvas::{Canvas, Strip},
    theme::{BACKGROUND, GRID},
};

pub(crate) fn write(
    canvas: &Canvas,
    title: Option<&str>,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let mut out = BufWriter::new(out);
    let (width, height) = (canvas.width, canvas.height);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" shape-rendering="crispEdges">"#
    )?;
    if let Some(title) = title {
        writeln!(out, "<title>{}</title>", escape_xml(title))?;
    }
    let palette = &canvas.palette.colours;
    let paint = |colour: u8| {
        let [red, green, blue] = palette[usize::from(colour)];
        format!("#{red:02x}{green:02x}{blue:02x}")
    };
    let write_path = |out: &mut BufWriter<_>, colour: u8, rectangles: &[Rectangle]| {
        if rectangles.is_empty() {
            return Ok(());
        }
        write!(out, r#"<path fill="{}" d=""#, paint(colour))?;
        for [x, y, width, height] in rectangles {
            write!(out, "M{x} {y}h{width}v{height}h-{width}z")?;
        }
        writeln!(out, r#""/>"#)
    };

    write_path(&mut out, BACKGROUND, &[[0, 0, width, height]])?;
    if let Some(strips) = canvas.triangles() {
        for strip in strips {
            strip?.write_paths(&mut out, &paint)?;
        }
    } else {
        for strip in canvas.strips() {
            for (rectangles, colour) in live_rectangles(&strip?, width).iter().zip(0..=u8::MAX) {
                write_path(&mut out, colour, rectangles)?;
            }
        }
    }
    let columns = canvas.grid[0].iter().map(|&x| [x, 0, 1, height]);
    let rows = canvas.grid[1].iter().map(|&y| [0, y, width, 1]);
    write_path(&mut out, GRID, &columns.chain(rows).collect::<Vec<_>>())?;
    writeln!(out, "</svg>")?;
    Ok(out.flush()?)
}

/// x, y, width and height.
type Rectangle = [u16; 4];

/// For each colour, its runs along rows of pixels. Equal rows share theirs.
fn live_rectangles(strip: &Strip, width: u16) -> Vec<Vec<Rectangle>> {
    let mut rectangles = vec![Vec::new(); 256];
    let rows: Vec<_> = strip.colours.chunks(width.into()).collect();
    for (y, height, row) in runs(&rows) {
        for (x, width, &colour) in runs(row).filter(|run| *run.2 != BACKGROUND) {
            rectangles[usize::from(colour)].push([x, strip.top + y, width, height]);
        }
    }
    rectangles
}

/// The start, length and value of each run of equal items.
fn runs<T: PartialEq>(items: &[T]) -> impl Iterator<Item = (u16, u16, &T)> {
    items.chunk_by(T::eq).scan(0, |end, run| {
        let start = *end;
        *end += run.len() as u16;
        Some((start, run.len() as u16, &run[0]))
    })
}

/// Text that stays text: no markup, and none of the characters that XML forbids.
#[doc(hidden)]
pub fn escape_xml(text: &str) -> String {
    let forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(forbidden, " ")
}
