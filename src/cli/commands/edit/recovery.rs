//! A copy of the unsaved edits, which the next start offers if this one ends without saving them.
//!
//! It is a macrocell file, named for the file being edited and locked for as long as its editor
//! lives. So a copy whose lock is free was left behind.

use std::{
    cmp::Reverse,
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Instant, UNIX_EPOCH},
};

use anyhow::{Context, Result};
use sparselife::{
    Pattern,
    editor::{Editor, Snapshot, exchange},
    format::{self, FileLock, ReadOptions},
    sys,
};

use super::{lock, server::random_word};
use crate::cli::exit;

pub struct Recovery {
    copies: Arc<Mutex<Copies>>,
    /// The snapshot of the last edit, save or undo, until it has been dealt with.
    latest: Arc<Mutex<Option<Arc<Snapshot>>>>,
}

struct Copies {
    own: PathBuf,
    /// Held from the first write.
    lock: Option<FileLock>,
    /// The newest copy that was left behind, and whether it has been restored.
    offered: Option<(PathBuf, FileLock, bool)>,
    has_warned: bool,
    is_finished: bool,
}

impl Recovery {
    /// Keeps a copy from now on. Documents with no `file` share one name.
    pub fn start(editor: &Editor, file: Option<&Path>) -> Result<Self> {
        let folder = dirs::state_dir().or_else(dirs::data_local_dir);
        let folder = folder.unwrap_or_else(std::env::temp_dir).join("sparselife");
        let stem = file.map_or("untitled".into(), |path| {
            let mut checksum = flate2::Crc::new();
            checksum.update(sys::resolved(path).as_os_str().as_encoded_bytes());
            format!("{:08x}", checksum.sum())
        });
        let recovery = Self {
            copies: Arc::new(Mutex::new(Copies {
                own: folder.join(format!("{stem}-{}.mc", &random_word()?[..12])),
                lock: None,
                offered: left_behind(&folder, &stem).map(|(path, lock)| (path, lock, false)),
                has_warned: false,
                is_finished: false,
            })),
            latest: Arc::default(),
        };
        let (wake, woken) = mpsc::sync_channel(1);
        let (latest, mut seen) = (Arc::clone(&recovery.latest), Default::default());
        editor.listen(move |snapshot| {
            let now = (snapshot.edition, snapshot.is_modified);
            if std::mem::replace(&mut seen, now) != now {
                *lock(&latest) = Some(Arc::clone(snapshot));
                let _ = wake.try_send(());
            }
            true
        });
        let (copies, latest) = (Arc::clone(&recovery.copies), Arc::clone(&recovery.latest));
        thread::Builder::new().spawn(move || {
            for () in woken {
                let started = Instant::now();
                lock(&copies).catch_up(&latest);
                // Drawing on a huge pattern must not be slowed by copying it all the time.
                thread::sleep(3 * started.elapsed());
            }
        })?;
        Ok(recovery)
    }

    /// When the copy on offer was made, in seconds since 1970.
    pub fn offer(&self) -> Option<u64> {
        let copies = lock(&self.copies);
        let (path, ..) = copies
            .offered
            .as_ref()
            .filter(|(.., is_restored)| !is_restored)?;
        let made = path.metadata().ok()?.modified().ok()?;
        Some(made.duration_since(UNIX_EPOCH).ok()?.as_secs())
    }

    /// Reads the copy on offer. It is deleted once this editor has one of its own.
    pub fn restore(&self, reading: &ReadOptions) -> Result<Pattern> {
        let mut copies = lock(&self.copies);
        let (path, _, is_restored) = copies
            .offered
            .as_mut()
            .context("there are no edits to restore")?;
        let pattern = reading.load(path)?.pattern;
        *is_restored = true;
        Ok(pattern)
    }

    pub fn discard(&self) -> Result<()> {
        let offered = lock(&self.copies).offered.take();
        Ok(offered.map_or(Ok(()), |(path, ..)| fs::remove_file(path))?)
    }

    /// Brings the copy up to date or deletes it, for the last time. Returns its path if it stays.
    pub fn finish(&self, keeps_edits: bool) -> Option<PathBuf> {
        let mut copies = lock(&self.copies);
        match keeps_edits {
            true => copies.catch_up(&self.latest),
            false => drop(fs::remove_file(&copies.own)),
        }
        (copies.lock, copies.offered, copies.is_finished) = (None, None, true);
        copies.own.exists().then(|| copies.own.clone())
    }
}

impl Copies {
    fn catch_up(&mut self, latest: &Mutex<Option<Arc<Snapshot>>>) {
        let Some(snapshot) = lock(latest).take().filter(|_| !self.is_finished) else {
            return;
        };
        if !snapshot.is_modified {
            let _ = fs::remove_file(&self.own);
        } else if let Err(error) = self.write(snapshot.pattern())
            && !std::mem::replace(&mut self.has_warned, true)
        {
            let path = self.own.display();
            exit::warn(format_args!(
                "cannot keep unsaved edits in {path}: {error:#}"
            ));
        }
    }

    fn write(&mut self, pattern: &Pattern) -> Result<()> {
        if self.lock.is_none() {
            self.own.parent().map(create_private_folder).transpose()?;
            self.lock = Some(FileLock::acquire(&self.own)?);
        }
        let rule = exchange::travelling(pattern.rule());
        format::save(&pattern.clone().with_rule(rule), &self.own)?;
        let restored = self.offered.take_if(|(.., is_restored)| *is_restored);
        Ok(restored.map_or(Ok(()), |(path, ..)| fs::remove_file(path))?)
    }
}

fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// The newest copy of that name whose editor has ended.
fn left_behind(folder: &Path, stem: &str) -> Option<(PathBuf, FileLock)> {
    let mut files: Vec<_> = fs::read_dir(folder).ok()?.flatten().collect();
    files.retain(|file| file.file_name().to_string_lossy().starts_with(stem));
    files.sort_by_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
    let mut paths = files.iter().map(fs::DirEntry::path);
    paths.find_map(|path| FileLock::acquire(&path).ok().map(|lock| (path, lock)))
}
