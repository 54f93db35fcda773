//! Soup searches, and their results on disk.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    time::Instant,
};

use pyo3::prelude::*;
use sparselife::{
    census::{self, Search, Shard, SoupKind},
    format::{FileLock, decode},
};

use crate::{
    convert::{SetIf, to_json},
    error::{CheckpointError, Failure, OutOfMemoryError, Result},
    numbers::{Count, Seconds},
    rule::{self, Rule},
    task::{self, Bar, POLL, Task, detached},
    text::replace_file,
};

/// Far more than any census, and little enough to hold.
const MAX_BYTES: u64 = 1 << 30;

#[pyclass(frozen, module = "sparselife._native")]
pub struct Census(census::Census);

fn load(path: &Path) -> Result<census::Census> {
    let mut text = Vec::new();
    let read =
        File::open(path).and_then(|file| decode(file)?.take(MAX_BYTES).read_to_end(&mut text));
    read.map_err(|error| Failure::of_file(error, path))?;
    let refusal = |error| {
        CheckpointError::new_err(format!("{} is not a whole census: {error}", path.display()))
    };
    Ok(serde_json::from_slice(&text).map_err(refusal)?)
}

fn save(census: &census::Census, path: &Path) -> Result<()> {
    replace_file(path, (to_json(census)? + "\n").as_bytes())
}

#[pymethods]
impl Census {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        detached(py, || load(&path).map(Self))
    }

    #[staticmethod]
    fn from_json(text: &str) -> Result<Self> {
        serde_json::from_str(text).map(Self).map_err(Failure::new)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        detached(py, || save(&self.0, &path))
    }

    fn to_json(&self) -> Result<String> {
        to_json(&self.0)
    }

    /// Each kind of object, commonest first, as JSON.
    fn rows(&self) -> Result<String> {
        to_json(&self.0.objects())
    }

    fn merge(&self, other: &Self) -> Result<Self> {
        let mut merged = self.0.clone();
        merged.merge(&other.0)?;
        Ok(Self(merged))
    }
}

/// The root of the seeds, the number of soups, and the slice.
type Soups = (String, Count, (Count, Count));
/// The symmetry, width, height and density.
type Kind = (String, Count, Count, f64);
/// The most generations, cells, threads and bytes.
type Limits = (Option<Count>, Option<Count>, Option<Count>, Option<Count>);

#[pyfunction]
pub fn search(
    py: Python<'_>,
    soups: Soups,
    kind: Kind,
    rule: Option<&Rule>,
    limits: Limits,
    checkpoint: Option<(PathBuf, Seconds)>,
    progress: Option<bool>,
) -> Result<Census> {
    let (seed, soups, (index, slices)) = soups;
    let shard: Shard = format!("{}/{}", index.0, slices.0)
        .parse()
        .map_err(Failure::new)?;
    let (generations, population, threads, memory) = limits;
    let soups = soups.saturated();
    let search = Search::new(seed, soups)
        .shard(shard)
        .rule(rule::or_life(rule))
        .kind(soup_kind(kind).map_err(Failure::new)?)
        .set_if(generations.map(Count::saturated), Search::max_generations)
        .set_if(population.map(Count::saturated), Search::max_population)
        .set_if(threads.map(Count::into_usize), Search::threads)
        .set_if(memory.map(Count::into_usize), Search::memory);
    let total = shard.share_of(soups);
    let census = task::interruptible(py, Bar(progress, "soups"), |task| {
        let search = search.cancel_on(&task.cancel);
        let report =
            |census: &census::Census| task.report(census.soups().into(), Some(total.into()));
        match &checkpoint {
            Some((path, interval)) => search_with_checkpoint(search, path, interval, task, report),
            None => Ok(search.observe(2 * POLL, report)?),
        }
    })?;
    if census.soups() < total {
        let message = format!(
            "after {} soups, the search does not fit in the memory limit",
            census.soups()
        );
        return Err(OutOfMemoryError::new_err(message).into());
    }
    Ok(Census(census))
}

fn soup_kind(
    (symmetry, width, height, density): Kind,
) -> std::result::Result<SoupKind, census::SoupError> {
    let kind = SoupKind::new().with_symmetry(symmetry.parse()?);
    kind.with_size(width.into_u32(), height.into_u32())?
        .with_density(density)
}

fn search_with_checkpoint(
    mut search: Search,
    path: &Path,
    interval: &Seconds,
    task: &Task,
    report: impl Fn(&census::Census),
) -> Result<census::Census> {
    let _lock = FileLock::acquire(path).map_err(|error| Failure::of_file(error, path))?;
    if path.exists() {
        search = search.resuming(load(path)?);
    }
    let (mut saved_at, mut saved) = (Instant::now(), Ok(()));
    let census = search.observe(2 * POLL, |census| {
        report(census);
        if saved.is_ok() && saved_at.elapsed() >= interval.0 {
            saved = save(census, path).inspect_err(|_| task.cancel.cancel());
            saved_at = Instant::now();
        }
    })?;
    save(&census, path).and(saved)?;
    Ok(census)
}
