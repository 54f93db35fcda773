//! `--series`: one row for each sample, streamed to a file or to standard output.

use std::{
    fmt::Display,
    fs::{File, TryLockError},
    io::{self, BufRead, BufReader, Read, Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use flate2::Crc;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sparselife::{BigUint, Summary};

use crate::cli::{
    exit::{self, Usage},
    plot::Curve,
};

/// Rows are written once this many bytes of them are waiting.
const BATCH: usize = 64 << 10;

/// While the disk is full, up to this many bytes of rows wait in memory, or fewer under `--memory`.
const MAX_BACKLOG: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RowFormat {
    Csv,
    Jsonl,
}

impl RowFormat {
    /// The format that the extension names. Standard output has none, so `--json` decides.
    pub fn of(path: &Path, json: bool) -> Result<Self, Usage> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("csv") => Ok(Self::Csv),
            Some("jsonl" | "ndjson" | "json") => Ok(Self::Jsonl),
            _ if path == Path::new("-") => Ok(if json { Self::Jsonl } else { Self::Csv }),
            _ => Err(Usage(format!(
                "cannot tell the series' format from the name {}; end it in .csv or .jsonl",
                path.display()
            ))),
        }
    }
}

/// How much of a series file was on the disk at a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyncedPrefix {
    #[serde(rename = "layout")]
    format: RowFormat,
    bytes: u64,
    crc32: u32,
}

#[derive(Debug)]
pub struct Series {
    path: PathBuf,
    /// `None` for standard output.
    file: Option<File>,
    format: RowFormat,
    /// The length and checksum of what has been written.
    bytes: u64,
    crc: Crc,
    waiting: Vec<u8>,
    max_backlog: usize,
    is_failing: bool,
}

impl Series {
    /// Starts a series, or continues a file from `prefix` and drops any rows after it.
    pub fn open(
        path: &Path,
        format: RowFormat,
        prefix: Option<SyncedPrefix>,
        memory: Option<usize>,
    ) -> anyhow::Result<Self> {
        let mut series = Self {
            path: path.into(),
            file: None,
            format,
            bytes: 0,
            crc: Crc::new(),
            waiting: Vec::new(),
            max_backlog: memory.map_or(MAX_BACKLOG, |limit| (limit / 32).clamp(BATCH, MAX_BACKLOG)),
            is_failing: false,
        };
        if path != Path::new("-") {
            let verb = if prefix.is_some() { "resume" } else { "write" };
            (series.open_file(prefix))
                .with_context(|| format!("cannot {verb} the series {}", path.display()))?;
        }
        if series.bytes == 0 && format == RowFormat::Csv {
            series.add_csv(["generation", "population", "x", "y", "width", "height"])?;
        }
        Ok(series)
    }

    fn open_file(&mut self, prefix: Option<SyncedPrefix>) -> anyhow::Result<()> {
        let file = File::options()
            .read(prefix.is_some())
            .append(true)
            .create(prefix.is_none())
            .open(&self.path)?;
        if file.metadata()?.is_file() {
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                bail!("another run is writing it");
            }
            if let Some(prefix) = prefix {
                self.count_existing(BufReader::new((&file).take(prefix.bytes)))?;
                ensure!(
                    self.prefix() == prefix,
                    "it does not start with the {} bytes that the checkpoint recorded\n  \
                     Restore the file, or name a new checkpoint to start again.",
                    prefix.bytes
                );
            }
            file.set_len(self.bytes)?;
        }
        self.file = Some(file);
        Ok(())
    }

    /// The rows that an earlier run wrote to the file, for a plot.
    pub fn read_curve(&self) -> anyhow::Result<Curve> {
        /// The numbers are kept as text, since they may be of any size.
        #[derive(Deserialize)]
        struct Row<'a> {
            #[serde(borrow)]
            generation: &'a RawValue,
            population: &'a RawValue,
        }

        let mut curve = Curve::default();
        let Some(mut file) = self.file.as_ref() else {
            return Ok(curve);
        };
        let mut add = |generation: &str, population: &str| {
            curve.add(&generation.parse::<BigUint>()?, population.parse()?);
            anyhow::Ok(())
        };
        file.rewind()?;
        let rows = BufReader::new(file.take(self.bytes));
        match self.format {
            RowFormat::Csv => {
                for row in csv::Reader::from_reader(rows).records() {
                    let row = row?;
                    add(&row[0], row.get(1).unwrap_or_default())?;
                }
            }
            RowFormat::Jsonl => {
                for line in rows.lines() {
                    let line = line?;
                    let row: Row = serde_json::from_str(&line)?;
                    add(row.generation.get(), row.population.get())?;
                }
            }
        }
        Ok(curve)
    }

    /// Counts rows that an earlier run wrote.
    fn count_existing(&mut self, mut rows: impl BufRead) -> io::Result<()> {
        while let chunk @ [_, ..] = rows.fill_buf()? {
            let length = chunk.len();
            self.crc.update(chunk);
            self.bytes += length as u64;
            rows.consume(length);
        }
        Ok(())
    }

    fn prefix(&self) -> SyncedPrefix {
        SyncedPrefix {
            format: self.format,
            bytes: self.bytes,
            crc32: self.crc.sum(),
        }
    }

    pub fn is_stdout(&self) -> bool {
        self.file.is_none() || self.path == Path::new("/dev/stdout")
    }

    /// Adds a row, and says whether it is time to [`flush`](Self::flush).
    pub fn add(&mut self, sample: &Summary) -> io::Result<bool> {
        let (generation, population) = (&sample.generation, &sample.population);
        match self.format {
            RowFormat::Csv => {
                let [x, y, width, height]: [&dyn Display; 4] = match &sample.bounds {
                    Some(bounds) => [&bounds.x, &bounds.y, &bounds.width, &bounds.height],
                    None => [&"", &"", &0, &0],
                };
                self.add_csv(
                    [generation, population, x, y, width, height].map(|field| field.to_string()),
                )?;
            }
            RowFormat::Jsonl => writeln!(
                self.waiting,
                r#"{{"generation":{generation},"population":{population},"bounds":{}}}"#,
                serde_json::to_string(&sample.bounds)?
            )?,
        }
        Ok(self.waiting.len()
            >= if self.is_failing {
                self.max_backlog
            } else {
                BATCH
            })
    }

    fn add_csv(&mut self, fields: [impl AsRef<[u8]>; 6]) -> io::Result<()> {
        let mut row = csv::WriterBuilder::new()
            .buffer_capacity(128)
            .from_writer(&mut self.waiting);
        row.write_record(fields)?;
        row.flush()
    }

    /// Writes the waiting rows. If a file refuses them they wait on, since a full disk may be cleared.
    pub fn flush(&mut self) -> anyhow::Result<()> {
        match self.write_waiting() {
            Err(error) if self.is_regular_file() && self.waiting.len() < self.max_backlog => {
                if !std::mem::replace(&mut self.is_failing, true) {
                    exit::warn(format_args!(
                        "{error:#}; its rows are kept in memory for now"
                    ));
                }
                Ok(())
            }
            result => result.map(|()| self.is_failing = false),
        }
    }

    /// Puts every row of a file on the disk, and returns the place to resume it from.
    pub fn sync(&mut self) -> anyhow::Result<Option<SyncedPrefix>> {
        if !self.is_regular_file() {
            return Ok(None);
        }
        self.write_waiting()?;
        let synced = self.file.iter().try_for_each(sparselife::sys::sync);
        synced.with_context(|| self.failure())?;
        Ok(Some(self.prefix()))
    }

    /// Writes the waiting rows, or as many bytes of them as will go.
    pub fn write_waiting(&mut self) -> anyhow::Result<()> {
        while !self.waiting.is_empty() {
            let written = match &mut self.file {
                Some(file) => file.write(&self.waiting),
                None => io::stdout()
                    .write_all(&self.waiting)
                    .map(|()| self.waiting.len()),
            };
            let written = match written {
                Ok(0) => Err(io::ErrorKind::WriteZero.into()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(0),
                written => written,
            };
            let written = written.with_context(|| self.failure())?;
            self.crc.update(&self.waiting[..written]);
            self.bytes += written as u64;
            self.waiting.drain(..written);
        }
        Ok(())
    }

    fn is_regular_file(&self) -> bool {
        let metadata = self.file.as_ref().and_then(|file| file.metadata().ok());
        metadata.is_some_and(|metadata| metadata.is_file())
    }

    fn failure(&self) -> String {
        format!("cannot write the series {}", self.path.display())
    }
}
