//! A census on standard output.

use std::io::{self, BufWriter, Write};

use sparselife::{
    analysis::in_words,
    census::{Census, MachineCount, Object, Shard, SoupKind},
    format::printable,
};

use crate::cli::terminal::columns::write_columns;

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
        write_machines(&mut out, census)?;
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
    let examples = |object: &Object| printable(&object.examples.join(" ")).into_owned();
    let seeds = objects
        .iter()
        .map(|object| examples(object).chars().count());
    let seeds = seeds.fold("examples".len(), usize::max);
    // An apgcode may be hundreds of characters long, so it comes last.
    let mut row =
        |count: &str, share: &str, name: &str, code: &str, speed: &str, examples: &str| {
            write!(out, "{count:>counts$}  {share:>9}  {name:<names$}  ")?;
            if let Some(width) = speeds {
                write!(out, "{speed:<width$}  ")?;
            }
            writeln!(out, "{examples:<seeds$}  {code}")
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
            &examples(object),
        )?;
    }
    Ok(())
}

fn write_machines(out: &mut impl Write, census: &Census) -> io::Result<()> {
    let row = |found: MachineCount| {
        let machine = &found.machine;
        let made = [&machine.emits, &machine.leaves].map(in_words).concat();
        let speed = machine.velocity().map(|it| it.to_string());
        vec![
            found.count.to_string(),
            machine.kind.to_string(),
            machine.period.to_string(),
            speed.unwrap_or_default(),
            printable(&found.examples.join(" ")).into(),
            printable(&made.join(", ")).into(),
        ]
    };
    let rows: Vec<_> = census.machines().into_iter().map(row).collect();
    if !rows.is_empty() {
        writeln!(out)?;
    }
    let headings = [
        "count",
        "machine",
        "period",
        "speed",
        "examples",
        "makes in a period",
    ];
    write_columns(&headings, rows, out)
}

fn write_soups(out: &mut impl Write, census: &Census) -> io::Result<()> {
    let longest = census.longest_lived();
    if !longest.is_empty() {
        writeln!(out, "\nlifespan  longest-lived soups")?;
    }
    for soup in longest {
        writeln!(out, "{:>8}  {}", soup.lifespan, printable(&soup.seed))?;
    }
    let machines = census
        .machines()
        .iter()
        .fold(0, |all, it| it.count.saturating_add(all));
    let lists = [
        ("growing for ever", census.growing(), machines),
        ("exploded", census.exploded(), 0),
        ("undecided", census.undecided(), 0),
        ("whose objects depend on the grid", census.unnamed(), 0),
    ];
    for (label, list, counted) in lists.iter().filter(|it| it.1.count > 0) {
        let count = match counted {
            0 => format!(", not counted above: {}", list.count),
            _ => format!(": {}, with {counted} counted above", list.count),
        };
        let shown = &list.seeds[..list.seeds.len().min(SEEDS_SHOWN)];
        let more = if list.count > shown.len() as u64 {
            " …"
        } else {
            ""
        };
        writeln!(
            out,
            "\nsoups {label}{count}\n  {}{more}",
            printable(&shown.join(" "))
        )?;
    }
    Ok(())
}
