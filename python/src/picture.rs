//! Pictures.

use std::path::PathBuf;

use pyo3::{prelude::*, types::PyBytes};
use sparselife::picture::Render;

use crate::{
    convert::{SetIf, named},
    error::{Failure, Result, shown},
    numbers::{Count, Region, bounds_of},
    pattern::Pattern,
    task::{self, Bar},
    text::replace_file,
};

/// The size in pixels, a cell's, the region, whether to show everything, the theme, grid lines, and
/// the cells to a pixel.
type Framing = (
    Option<(Count, Count)>,
    Option<Count>,
    Option<Region>,
    bool,
    String,
    bool,
    Option<Count>,
);
/// The frames, the generations between two, the frames a second, and whether to follow a ship.
type Timing = (Option<Count>, Option<Count>, Option<f64>, Option<bool>);

/// A PNG, an SVG or, given its timing, a GIF, with its width, height and frames.
#[pyfunction]
pub fn render<'py>(
    py: Python<'py>,
    pattern: &Pattern,
    is_svg: bool,
    framing: Framing,
    timing: Option<Timing>,
    progress: Option<bool>,
) -> Result<(Bound<'py, PyBytes>, u32, u32, u32)> {
    let (size, cell_size, region, whole, theme, grid, cells_per_pixel) = framing;
    let render = Render::new()
        .whole(whole)
        .theme(named("theme", &theme)?)
        .grid(grid)
        .set_if(size, |render, (width, height)| {
            render.size(width.into_u32(), height.into_u32())
        })
        .set_if(cell_size.map(Count::into_u32), Render::cell_size)
        .set_if(cells_per_pixel.map(|it| it.0), Render::cells_per_pixel)
        .set_if(region.map(bounds_of), Render::region);
    let mut file = Vec::new();
    let drawn = task::interruptible(py, Bar(progress, ""), |task| {
        let render = render.cancel_on(&task.cancel);
        Ok(match timing {
            Some(timing) => timed(render, timing).write_gif(&pattern.0, &mut file),
            None if is_svg => render.write_svg(&pattern.0, &mut file),
            None => render.write_png(&pattern.0, &mut file),
        }?)
    })?;
    Ok((
        PyBytes::new(py, &file),
        drawn.width,
        drawn.height,
        drawn.frames,
    ))
}

fn timed(render: Render, (frames, step, fps, follow): Timing) -> Render {
    render
        .set_if(frames.map(Count::into_u32), Render::frames)
        .set_if(step.map(|step| step.0), Render::step)
        .set_if(fps, Render::fps)
        .set_if(follow, Render::follow)
}

#[pyfunction]
pub fn save_picture(py: Python<'_>, path: PathBuf, format: &str, content: &[u8]) -> Result<()> {
    if path
        .extension()
        .is_some_and(|extension| !extension.eq_ignore_ascii_case(format))
    {
        let path = shown(&path);
        return Err(Failure::new(format!(
            "{path}: the picture is {format}, so end the name in .{format}"
        )));
    }
    task::detached(py, || replace_file(&path, content))
}
