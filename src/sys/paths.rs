//! Where a path leads.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// The ordinary file, existing or not, that `path` leads to; `None` for a device, a pipe or an open
/// descriptor.
pub(super) fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    let names_directory = path.to_string_lossy().ends_with(std::path::is_separator);
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => return Ok(None),
        Err(error)
            if error.kind() != io::ErrorKind::NotFound
                || names_directory
                || path.file_name().is_none() =>
        {
            return Err(error);
        }
        _ => {}
    }
    // The links end, or `metadata` would have failed.
    let mut target = path.to_owned();
    loop {
        let directory = fs::canonicalize(directory(&target))?;
        let holds_descriptors = directory.ends_with("fd")
            && (directory.starts_with("/proc") || directory.starts_with("/dev"));
        match fs::read_link(&target) {
            _ if holds_descriptors => return fs::metadata(path).map(|_| None),
            Ok(next) => target = directory.join(next),
            Err(_) => return Ok(Some(target)),
        }
    }
}

pub(super) fn directory(file: &Path) -> &Path {
    let parent = file.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

/// One spelling for all the paths to a place, even if the file or its directories are yet to be made.
pub fn resolved(path: &Path) -> PathBuf {
    /// As many as Linux follows.
    const MAX_LINKS: u32 = 40;

    fn follow(mut place: PathBuf, path: &Path, links: &mut u32) -> PathBuf {
        for part in path.components() {
            if part == std::path::Component::ParentDir {
                place.pop();
                continue;
            }
            place.push(part);
            if let Ok(real) = place.canonicalize() {
                place = real;
            } else if let Ok(target) = fs::read_link(&place)
                && *links < MAX_LINKS
            {
                *links += 1;
                place.pop();
                place = follow(place, &target, links);
            }
        }
        place
    }
    follow(fs::canonicalize(".").unwrap_or_default(), path, &mut 0)
}

/// Whether two paths lead to one file, by any spelling, symbolic link or hard link.
#[cfg(feature = "cli")]
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let [first, second] = [first, second].map(resolved);
    // Comparing opens both, and opening a pipe would wait.
    let are_files = first.is_file() && second.is_file();
    first == second || are_files && same_file::is_same_file(first, second).unwrap_or(false)
}
