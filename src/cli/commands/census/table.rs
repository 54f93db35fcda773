//! A census on standard output.

use std::io::{self, BufWriter, Write};

use sparselife::{
    census::{Census, Shard, SoupKind},
    format::printable,
};

/// Longer apgcodes stick out of their column rather than widen it.
const CODE_WIDTH: usize = 24;
/// How many seeds of each list the table shows; JSON has more.
const SEEDS_SHOWN: usize = 10;

/// `rate` is in soups a second.
pub fn print(
    census: &Census,
    json: bool,
    shard: Option<Shard>,
    rate: Option<f64>,
) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    if json {
        writeln!(out, "{}", crate::cli::output::json(census)?)?;
    } else {
        write_heading(&mut out, census, shard, rate)?;
        write_objects(&mut out, census)?;
        write_soups(&mut out, census)?;
    }
    Ok(out.flush()?)
}

fn write_heading(
    out: &mut impl Write,
    census: &Census,
    shard: Option<Shard>,
    rate: Option<f64>,
) -> io::Result<()> {
    write!(out, "{}", census.soups())?;
    if census.soups() < census.planned_soups() {
        write!(out, " of {}", census.planned_soups())?;
    }
    write!(
        out,
        " soups from seed {:?} under {}",
        census.seed(),
        census.rule()
    )?;
    if census.kind() != SoupKind::new() {
        write!(out, ", as soup:SEED/{}", census.kind())?;
    }
    if let Some(shard) = shard {
        write!(out, ", slice {shard}")?;
    }
    if let Some(rate) = rate.filter(|&rate| rate >= 1.0) {
        write!(out, ", {rate:.0} a second")?;
    }
    writeln!(out)
}

fn write_objects(out: &mut impl Write, census: &Census) -> io::Result<()> {
    let objects = census.objects();
    let Some(commonest) = objects.first() else {
        return writeln!(out, "no objects");
    };
    let all: u128 = objects.iter().map(|object| u128::from(object.count)).sum();
    writeln!(out, "{all} objects of {} kinds\n", objects.len())?;
    let counts = commonest.count.to_string().len().max("count".len());
    let names = objects
        .iter()
        .flat_map(|object| &object.name)
        .map(String::len)
        .fold("name".len(), usize::max);
    let speeds = objects
        .iter()
        .flat_map(|object| &object.speed)
        .map(String::len)
        .max();
    let mut row =
        |count: &str, share: &str, name: &str, code: &str, speed: &str, examples: &str| {
            write!(
                out,
                "{count:>counts$}  {share:>9}  {name:<names$}  {code:<CODE_WIDTH$}  "
            )?;
            if let Some(width) = speeds {
                write!(out, "{speed:<width$}  ")?;
            }
            writeln!(out, "{examples}")
        };
    row("count", "share", "name", "apgcode", "speed", "examples")?;
    for object in &objects {
        let share = match 100.0 * object.share {
            percent if percent < 0.001 => format!("{percent:.1e}%"),
            percent => format!("{percent:.4}%"),
        };
        let name = object.name.as_deref().unwrap_or_default();
        row(
            &object.count.to_string(),
            &share,
            name,
            &printable(&object.apgcode),
            object.speed.as_deref().unwrap_or_default(),
            &printable(&object.examples.join(" ")),
        )?;
    }
    Ok(())
}

fn write_soups(out: &mut impl Write, census: &Census) -> io::Result<()> {
    let longest = census.longest_lived();
    if !longest.is_empty() {
        writeln!(out, "\nlifespan  longest-lived soups")?;
    }
    for soup in longest {
        writeln!(out, "{:>8}  {}", soup.lifespan, printable(&soup.seed))?;
    }
    let lists = [
        ("growing for ever", census.growing()),
        ("exploded", census.exploded()),
        ("undecided", census.undecided()),
        ("whose objects depend on the grid", census.unnamed()),
    ];
    for (label, list) in lists.iter().filter(|(_, list)| list.count > 0) {
        let shown = &list.seeds[..list.seeds.len().min(SEEDS_SHOWN)];
        let more = if list.count > shown.len() as u64 {
            " …"
        } else {
            ""
        };
        writeln!(
            out,
            "\nsoups {label}, not counted above: {}\n  {}{more}",
            list.count,
            printable(&shown.join(" "))
        )?;
    }
    Ok(())
}
