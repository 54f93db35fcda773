//! The flags of `render`, and the picture that they describe.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sparselife::{
    BigUint, Bounds, Pattern,
    picture::{Render, Theme},
};

use crate::cli::{engine_args::EngineArgs, exit::Usage, input::InputArgs, selection, values};

/// Draw a pattern: a PNG, an SVG or a looping GIF
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  sparselife render gosper-gun -o gun.gif
  sparselife render acorn -n 5206 -o acorn.png --theme light
  sparselife render breeder.mc -n 2^40 -o breeder.png --size 1200x600
  sparselife render r-pentomino -o r.gif --frames 200 --step 3 --region -60,-30,130,80")]
pub struct Args {
    #[command(flatten)]
    pub input: InputArgs,

    /// The picture: .png, .svg or .gif; - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,

    /// Write this format, whatever the extension [default for -: png]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// Advance this many generations first [default: 0; a gun's GIF waits for its stream]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count)]
    generations: Option<BigUint>,

    /// Advance to this generation first
    #[arg(long, value_name = "G", value_parser = values::count, conflicts_with = "generations")]
    to: Option<BigUint>,

    /// Say what the picture shows as JSON
    #[arg(long)]
    pub json: bool,

    /// Print nothing but errors, and --json
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    look: Look,

    #[command(flatten)]
    motion: Motion,

    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Picture")]
struct Look {
    /// The width and height in pixels [default: to suit the pattern]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,

    /// The side of a cell in pixels
    #[arg(long, value_name = "PIXELS", value_parser = whole_number)]
    cell_size: Option<u32>,

    /// Zoom out until a pixel is this many cells wide
    #[arg(long, value_name = "CELLS", value_parser = values::count, conflicts_with = "cell_size")]
    cells_per_pixel: Option<BigUint>,

    /// Show these cells [default: the live ones, without ships that have flown far]
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region, allow_hyphen_values = true)]
    region: Option<Bounds>,

    /// Show every live cell, however far ships have flown
    #[arg(long, conflicts_with = "region")]
    whole: bool,

    /// The colours
    #[arg(long, default_value = "dark", value_parser = PossibleValuesParser::new(["dark", "light"]).map(|name| if name == "light" { Theme::Light } else { Theme::Dark }))]
    theme: Theme,

    /// Leave out the grid lines that cells of 6 pixels or more get
    #[arg(long)]
    no_grid: bool,
}

#[derive(Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Animation")]
struct Motion {
    /// How many frames [default: one period, or the whole lifespan, or 120]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    frames: Option<u32>,

    /// Generations from one frame to the next [default: 1, or more for a long life]
    #[arg(long, value_name = "N", value_parser = values::count)]
    step: Option<BigUint>,

    /// Frames a second, up to 50 [default: 20, or fewer for a short loop]
    #[arg(long)]
    fps: Option<f64>,

    /// Move with the pattern [default: only for a ship's own loop]
    #[arg(long)]
    follow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Png,
    Svg,
    Gif,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }
}

impl Args {
    pub fn format(&self) -> Result<Format, Usage> {
        let is_stdout = self.output == Path::new("-");
        let complaint = match self
            .format
            .or(Format::of(&self.output))
            .or(is_stdout.then_some(Format::Png))
        {
            _ if is_stdout && self.json => "--json and -o - cannot share standard output",
            None => {
                "cannot tell the picture's format; end its name in .png, .svg or .gif, or give --format"
            }
            Some(Format::Png | Format::Svg) if self.motion != Motion::default() => {
                "--frames, --step, --fps and --follow shape an animation; write a .gif"
            }
            Some(format) => return Ok(format),
        };
        Err(Usage(complaint.into()))
    }

    pub fn render(&self) -> Render {
        let (look, motion) = (&self.look, &self.motion);
        let mut render = Render::new()
            .theme(look.theme)
            .grid(!look.no_grid)
            .whole(look.whole)
            .follow(motion.follow)
            .warm_up(self.generations.is_none() && self.to.is_none())
            .options(self.engine.options());
        render = look.size.iter().fold(render, |render, &(width, height)| {
            render.size(width, height)
        });
        render = (look.cells_per_pixel.iter().cloned()).fold(render, Render::cells_per_pixel);
        render = look.cell_size.into_iter().fold(render, Render::cell_size);
        render = look.region.iter().cloned().fold(render, Render::region);
        render = motion.frames.into_iter().fold(render, Render::frames);
        render = motion.step.iter().cloned().fold(render, Render::step);
        motion.fps.into_iter().fold(render, Render::fps)
    }

    /// The pattern at the generation to be drawn.
    pub fn advanced(&self, pattern: Pattern) -> anyhow::Result<Pattern> {
        selection::advanced(pattern, &self.generations, &self.to, self.engine.options())
    }

    /// Whether the part to show is left to the pattern.
    pub fn is_framing_automatic(&self) -> bool {
        let look = &self.look;
        look.region.is_none() && (look.size.is_none() || look.cell_size.is_none())
    }
}

fn whole_number(text: &str) -> Result<u32, String> {
    values::count(text)?
        .try_into()
        .or(Err("far too large".into()))
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let (width, height) = text
        .split_once(['x', 'X', '×'])
        .ok_or("expected a size such as 800x600")?;
    Ok((whole_number(width)?, whole_number(height)?))
}
