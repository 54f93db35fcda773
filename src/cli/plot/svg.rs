//! A chart as SVG.

use std::io::{self, Write};

use sparselife::picture::escape_xml;

use super::chart::{Anchor, Chart, DOT_RADIUS, Label, SIZE};

pub fn write(chart: &Chart, out: &mut impl Write) -> io::Result<()> {
    let [width, height] = SIZE;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif">"#
    )?;
    writeln!(
        out,
        r#"<rect width="{width}" height="{height}" fill="white"/>"#
    )?;
    for line in &chart.lines {
        let [red, green, blue] = line.colour;
        let colour = format!("#{red:02x}{green:02x}{blue:02x}");
        write!(out, r#"<polyline fill="none" stroke="{colour}" points=""#)?;
        for [x, y] in &line.points {
            write!(out, "{x},{y} ")?;
        }
        writeln!(out, r#""/>"#)?;
        for [x, y] in line.points.iter().filter(|_| line.has_dots) {
            writeln!(
                out,
                r#"<circle cx="{x}" cy="{y}" r="{DOT_RADIUS}" fill="{colour}"/>"#
            )?;
        }
    }
    for Label {
        text,
        at: [x, y],
        anchor,
        size,
    } in &chart.labels
    {
        let placing = match anchor {
            Anchor::Middle => r#"text-anchor="middle""#.into(),
            Anchor::End => r#"text-anchor="end""#.into(),
            Anchor::Upright => format!(r#"text-anchor="middle" transform="rotate(-90 {x} {y})""#),
        };
        let text = escape_xml(text);
        writeln!(
            out,
            r#"<text x="{x}" y="{y}" font-size="{size}" {placing}>{text}</text>"#
        )?;
    }
    writeln!(out, "</svg>")
}
