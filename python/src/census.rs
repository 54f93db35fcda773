//! Soup searches, and their results on disk.

use std::{
    ffi::CString,
    io,
    path::{Path, PathBuf},
};

use pyo3::{exceptions::PyRuntimeWarning, prelude::*};
use sparselife::census::{self, Checkpoint, Search, Shard, SoupKind};

use crate::{
    convert::{SetIf, to_json},
    error::{CheckpointError, Failure, OutOfMemoryError, Result, shown},
    numbers::{Count, Seconds},
    rule::{self, Rule},
    task::{self, Bar, POLL, detached},
};

#[pyclass(frozen, module = "sparselife._native")]
pub struct Census(census::Census);

fn unreadable(error: io::Error, path: &Path) -> Failure {
    match error.kind() {
        io::ErrorKind::InvalidData => {
            CheckpointError::new_err(format!("{}: {error}", shown(path))).into()
        }
        _ => Failure::of_file(error, path),
    }
}

#[pymethods]
impl Census {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        detached(py, || {
            census::Census::load(&path)
                .map(Self)
                .map_err(|error| unreadable(error, &path))
        })
    }

    #[staticmethod]
    fn from_json(text: &str) -> Result<Self> {
        serde_json::from_str(text).map(Self).map_err(Failure::new)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        detached(py, || {
            self.0
                .save(&path)
                .map_err(|error| Failure::of_file(error, &path))
        })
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
    let (rule, kind) = (rule::or_life(rule), soup_kind(kind).map_err(Failure::new)?);
    if !kind.symmetry().is_kept_by(&rule) {
        let symmetry = kind.symmetry();
        warn(
            py,
            format!("{rule} lacks the symmetry {symmetry}, so the soups lose it as they run"),
        )?;
    }
    let search = Search::new(seed, soups)
        .shard(shard)
        .rule(rule)
        .kind(kind)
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
            Some((path, interval)) => search_with_checkpoint(search, path, interval, report),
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

fn warn(py: Python<'_>, text: String) -> PyResult<()> {
    let text = CString::new(text).unwrap_or_default();
    PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &text, 1)
}

fn soup_kind(
    (symmetry, width, height, density): Kind,
) -> std::result::Result<SoupKind, census::SoupError> {
    let kind = SoupKind::new().with_symmetry(symmetry.parse()?);
    kind.with_size(width.into_u32(), height.into_u32())?
        .with_density(density)
}

fn search_with_checkpoint(
    search: Search,
    path: &Path,
    interval: &Seconds,
    report: impl Fn(&census::Census),
) -> Result<census::Census> {
    let unwritable = |error| Failure::of_file(error, path);
    let checkpoint = Checkpoint::lock(path, interval.0).map_err(unwritable)?;
    let search = (checkpoint.resume(search)).map_err(|error| unreadable(error, path))?;
    let (census, saved) = checkpoint.observe(&search, 2 * POLL, |census, failure| {
        report(census);
        if let Some(error) = failure {
            let text = format!("cannot write {}: {error}; the search goes on", shown(path));
            // A warning that is set to raise must not end the search either.
            Python::attach(|py| warn(py, text).ok());
        }
    })?;
    saved.map_err(unwritable)?;
    Ok(census)
}
