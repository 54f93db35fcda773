//! `run --plot`: population against generation, as a PNG or an SVG.

mod axis;
mod curve;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail};
use plotters::{coord::Shift, prelude::*, style::register_font};
use sparselife::{BigUint, Summary, format::AtomicFile, run::Sampling};

use super::{exit::Usage, input::display_name, render::Format, values::brief};
use axis::Axis;
use curve::Curve;

const SIZE: (u32, u32) = (960, 540);
const FONT: &str = "sans-serif";
const LINE: RGBColor = RGBColor(28, 100, 190);
const RULING: RGBColor = RGBColor(226, 230, 236);

/// Without `--every`, a run gives at least this many samples if it can: two a column of pixels.
const USUAL_SAMPLES: u32 = 2000;

/// A longer title is cut to fit.
const MAX_TITLE_LENGTH: usize = 70;

#[derive(Debug)]
pub struct Plot {
    path: PathBuf,
    format: Format,
    is_logarithmic: bool,
    curve: Curve,
}

impl Plot {
    /// Checks the file's name and that it can be written. Call it before the run.
    pub fn new(path: &Path, every: Option<&Sampling>) -> anyhow::Result<Self> {
        let Some(format @ (Format::Png | Format::Svg)) = Format::of(path) else {
            bail!(Usage(format!(
                "cannot tell the plot's format from the name {}; end it in .png or .svg",
                path.display()
            )));
        };
        AtomicFile::check(path).with_context(|| cannot_write(path))?;
        Ok(Self {
            path: path.into(),
            format,
            is_logarithmic: every == Some(&Sampling::doubling()),
            curve: Curve::default(),
        })
    }

    /// Enough samples for a run of `length` generations. The step is a power of two, which HashLife
    /// takes fastest. A short one is made odd, so that it meets both phases of period 2.
    pub fn sampling(length: Option<BigUint>) -> Sampling {
        let exponent = (length.unwrap_or_default() / USUAL_SAMPLES)
            .bits()
            .saturating_sub(1);
        Sampling::every((BigUint::from(1u8) << exponent) | BigUint::from(exponent < 16))
    }

    pub fn add(&mut self, generation: &BigUint, population: BigUint) {
        self.curve.add(generation, population);
    }

    /// Draws the samples of the pattern from `source`, and its `last` generation.
    pub fn save(mut self, source: &Path, last: &Summary) -> anyhow::Result<()> {
        self.add(&last.generation, last.population.clone());
        let name = display_name(source.file_name().map_or(source, Path::new));
        let title = format!("{name}, {}", last.rule);
        let save = || {
            // The font is built in, so that a machine without any can still label the axes.
            register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
                .or(Err(anyhow!("the font is damaged")))?;
            let title: String = title.chars().take(MAX_TITLE_LENGTH).collect();
            let mut file = AtomicFile::create(&self.path)?;
            match self.format {
                Format::Svg => self.write_svg(&title, &mut file)?,
                _ => self.write_png(&title, &mut file)?,
            }
            anyhow::Ok(file.commit()?)
        };
        save().with_context(|| cannot_write(&self.path))
    }

    fn write_svg(&self, title: &str, mut out: impl Write) -> anyhow::Result<()> {
        let mut svg = String::new();
        self.draw(
            title,
            &SVGBackend::with_string(&mut svg, SIZE).into_drawing_area(),
        )?;
        Ok(out.write_all(svg.as_bytes())?)
    }

    fn write_png(&self, title: &str, out: impl Write) -> anyhow::Result<()> {
        let mut rgb = vec![0; (SIZE.0 * SIZE.1 * 3) as usize];
        self.draw(
            title,
            &BitMapBackend::with_buffer(&mut rgb, SIZE).into_drawing_area(),
        )?;
        let mut encoder = png::Encoder::new(out, SIZE.0, SIZE.1);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb)?;
        Ok(writer.finish()?)
    }

    fn draw<B: DrawingBackend<ErrorType: 'static>>(
        &self,
        title: &str,
        area: &DrawingArea<B, Shift>,
    ) -> anyhow::Result<()> {
        let points = self.curve.points();
        // Doubling samples count from the first generation, and a late one would swamp the rest.
        let origin = match points.first() {
            Some((first, _)) if self.is_logarithmic || first.bits() > 20 => first.clone(),
            _ => BigUint::ZERO,
        };
        let x_title = match origin.bits() {
            0 => "generation".into(),
            _ => format!("generations after {}", brief(&origin)),
        };
        let (ages, populations): (Vec<_>, Vec<_>) = points
            .iter()
            .filter(|(generation, _)| !self.is_logarithmic || *generation != origin)
            .map(|(generation, population)| (generation - &origin, population.clone()))
            .unzip();
        let (x, y) = match self.is_logarithmic {
            true => (Axis::logarithmic(&ages), Axis::logarithmic(&populations)),
            false => (Axis::spanning(&ages), Axis::from_zero(&populations)),
        };
        let line = ages
            .iter()
            .zip(&populations)
            .map(|(age, cells)| (x.place(age), y.place(cells)));

        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(area)
            .caption(title, (FONT, 22))
            .margin(16)
            .margin_right(48)
            .x_label_area_size(52)
            .y_label_area_size(92)
            .build_cartesian_2d(x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .x_desc(x_title)
            .y_desc("population")
            .label_style((FONT, 16))
            .axis_desc_style((FONT, 18))
            .bold_line_style(RULING)
            .light_line_style(TRANSPARENT)
            .draw()?;
        // A lone sample makes no line, and a few are worth marking.
        let dot_size = if ages.len() <= 70 { 3 } else { 0 };
        chart.draw_series(LineSeries::new(line, LINE.filled()).point_size(dot_size))?;
        Ok(area.present()?)
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write the plot {}", path.display())
}
