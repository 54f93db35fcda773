//! `run --plot`: population against generation, as a PNG or an SVG.

mod axis;
mod chart;
mod curve;
mod raster;
mod svg;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use sparselife::{BigUint, Summary, format::AtomicFile, run::Sampling};

use super::{commands::render::Format, exit::Usage, input::display_name, values::brief};
use axis::Axis;
use chart::Chart;
pub use curve::Curve;

/// Without `--every`, a run gives at least this many samples if it can: two a column of pixels.
const USUAL_SAMPLES: u32 = 2000;

/// A longer title is cut to fit.
const MAX_TITLE_LENGTH: usize = 70;

#[derive(Debug)]
pub struct Plot {
    path: PathBuf,
    format: Format,
    is_logarithmic: bool,
    pub curve: Curve,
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
        // Only a file's name has folders to drop: the slashes of a soup or of RLE are its own.
        let file_name = source.file_name().filter(|_| source.exists());
        let name = display_name(file_name.map_or(source, Path::new));
        let title = format!("{name}, {}", last.rule);
        let save = || {
            let chart = self.chart(title.chars().take(MAX_TITLE_LENGTH).collect());
            let mut file = AtomicFile::create(&self.path)?;
            match self.format {
                Format::Svg => svg::write(&chart, &mut file)?,
                _ => raster::write_png(&chart, &mut file)?,
            }
            anyhow::Ok(file.commit()?)
        };
        save().with_context(|| cannot_write(&self.path))
    }

    fn chart(&self, title: String) -> Chart {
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
        let line = ages.iter().zip(&populations);
        let line: Vec<_> = line
            .map(|(age, cells)| [x.share(age), y.share(cells)])
            .collect();
        Chart::new(title, x_title, &x, &y, &line)
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write the plot {}", path.display())
}
