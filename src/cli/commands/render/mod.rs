//! `sparselife render`.

mod args;

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::Path,
};

use anyhow::{Context, bail};
use sparselife::{
    Pattern,
    format::{AtomicFile, printable},
    picture::{self, Render, Rendered},
};

pub use args::{Args, Format};

use crate::cli::{
    exit::{Status, Usage},
    signals::Signals,
    terminal::progress::Progress,
    values::brief,
};

pub fn main(args: &Args) -> anyhow::Result<Status> {
    let (format, render) = (args.format()?, args.render());
    render.check().map_err(|error| Usage(error.to_string()))?;
    let is_stdout = args.output == Path::new("-");
    let name = printable(&args.output.to_string_lossy()).into_owned();
    let cannot_write = || format!("cannot write {name}");
    if !is_stdout {
        AtomicFile::check(&args.output).with_context(cannot_write)?;
    } else if format != Format::Svg && io::stdout().is_terminal() {
        bail!(Usage(
            "a picture would garble the terminal; redirect it, or give -o a file".into()
        ));
    }

    let pattern = args.input.load((&args.engine).into(), args.quiet)?;
    let progress = Progress::start(args.quiet);
    progress.update(None, format!("drawing {name}"));
    let pattern = args.advanced(pattern)?;

    let rendered = if is_stdout {
        let mut out = BufWriter::new(io::stdout());
        let rendered = write(&render, format, &pattern, &mut out)?;
        out.flush()?;
        rendered
    } else {
        // From here on, a signal must not leave a temporary file behind.
        let signals = Signals::catch()?;
        let mut file = AtomicFile::create(&args.output).with_context(cannot_write)?;
        let rendered = write(
            &render.cancel_on(signals.token()),
            format,
            &pattern,
            &mut file,
        );
        if let Some(status) = signals.status() {
            return Ok(status);
        }
        let rendered = rendered.with_context(cannot_write)?;
        file.commit().with_context(cannot_write)?;
        rendered
    };
    drop(progress);

    if args.json {
        writeln!(io::stdout(), "{}", crate::cli::output::json(&rendered)?)?;
    } else if !args.quiet && !is_stdout && !args.output.starts_with("/dev") {
        writeln!(io::stdout(), "{name}: {}", describe(&rendered))?;
        if format != Format::Gif && args.is_framing_automatic() && !shows_all(&rendered, &pattern) {
            writeln!(
                io::stdout(),
                "Ships that have flown far are left out; --whole shows them."
            )?;
        }
    }
    Ok(Status::Done)
}

fn write(
    render: &Render,
    format: Format,
    pattern: &Pattern,
    out: impl Write,
) -> anyhow::Result<Rendered> {
    let written = match format {
        Format::Png => render.write_png(pattern, out),
        Format::Svg => render.write_svg(pattern, out),
        Format::Gif => render.write_gif(pattern, out),
    };
    // The exit status depends on the cause, which these two hide.
    written.map_err(|error| match error {
        picture::Error::Io(error) => error.into(),
        picture::Error::Universe(error) => error.into(),
        other => other.into(),
    })
}

fn describe(rendered: &Rendered) -> String {
    let Rendered {
        width,
        height,
        frames,
        region,
        ..
    } = rendered;
    let generation = brief(&rendered.generation);
    let time = match frames {
        1 => format!("generation {generation}"),
        _ => format!(
            "{frames} frames from generation {generation}, step {}",
            brief(&rendered.step)
        ),
    };
    let cells = &rendered.cells_per_pixel;
    let scale = match cells.bits() - 1 {
        0 => format!("{}:1", rendered.cell_size),
        log2 @ 20.. if cells.count_ones() == 1 => format!("1:2^{log2}"),
        _ => format!("1:{}", brief(cells)),
    };
    let (x, y) = (brief(&region.x), brief(&region.y));
    let (columns, rows) = (brief(&region.width), brief(&region.height));
    format!("{width}×{height} pixels, {time}; {columns}×{rows} cells from ({x}, {y}) at {scale}")
}

fn shows_all(Rendered { region, .. }: &Rendered, pattern: &Pattern) -> bool {
    pattern
        .bounds()
        .is_none_or(|live| live.width <= region.width && live.height <= region.height)
}
