//! Files are replaced whole or not at all.

use std::{fs, io::Write};

use sparselife::{
    Pattern,
    format::{self, AtomicFile, Format, WriteError},
};
use tempfile::tempdir;

use crate::{cells, read, solid_square};

#[test]
fn the_extension_chooses_the_format_and_the_compression() {
    let directory = tempdir().unwrap();
    let glider = Pattern::builtin("glider").unwrap();
    for (name, format) in [
        ("a.rle", Format::Rle),
        ("a.b.CELLS", Format::Plaintext),
        ("a.lif", Format::Life106),
        ("a.mc", Format::Macrocell),
        ("a.json", Format::Json),
    ] {
        for suffix in ["", ".gz"] {
            let path = directory.path().join(format!("{name}{suffix}"));
            format::save(&glider, &path).unwrap();
            assert_eq!(
                fs::read(&path).unwrap().starts_with(b"\x1f\x8b"),
                suffix == ".gz"
            );
            let loaded = format::load(path).unwrap();
            assert_eq!(
                (loaded.format, cells(&loaded.pattern)),
                (format, cells(&glider))
            );
        }
    }
    let unknown = format::save(&glider, directory.path().join("a.gz"));
    assert!(matches!(unknown, Err(WriteError::UnknownExtension)));
}

#[test]
fn a_very_repetitive_gzip_file_of_ours_is_not_taken_for_an_endless_one() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("sparse.cells.gz");
    let column = Pattern::from_iter((0..150).map(|y| (1 << 20, y)).chain([(0, 0)]));
    format::save(&column, &path).unwrap();
    assert_eq!(format::load(path).unwrap().pattern, column);
}

#[test]
fn a_failed_or_abandoned_save_leaves_the_old_file_and_nothing_else() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("kept.rle");
    fs::write(&path, "old").unwrap();
    assert!(format::save(&read(solid_square(35)).pattern, &path).is_err());
    AtomicFile::create(&path)
        .unwrap()
        .write_all(&[0; 1 << 16])
        .unwrap();
    AtomicFile::check(&path).unwrap();
    AtomicFile::check(directory.path().join("new.rle")).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "old");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[test]
fn paths_that_cannot_be_files_fail_the_check() {
    let directory = tempdir().unwrap();
    for name in ["", "missing/a.rle", "missing/", &"long".repeat(100)] {
        assert!(
            AtomicFile::check(directory.path().join(name)).is_err(),
            "{name}"
        );
    }
    assert!(AtomicFile::check("").is_err());
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive_a_save() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let directory = tempdir().unwrap();
    let [link, target] = ["link.rle", "target.rle"].map(|name| directory.path().join(name));
    symlink("target.rle", &link).unwrap();
    format::save(&Pattern::new(), &link).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    format::save(&Pattern::from_iter([(1, 2)]), &link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(cells(&format::load(&target).unwrap().pattern), [(1, 2)]);
    assert_eq!(
        target.metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_open_descriptor_is_appended_to_rather_than_replaced() {
    use std::os::fd::AsRawFd;

    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"earlier\n").unwrap();
    let descriptor = format!("/dev/fd/{}", log.as_raw_fd());
    format::save_as(&Pattern::new(), Format::Life106, descriptor).unwrap();
    assert_eq!(
        fs::read_to_string(log.path()).unwrap(),
        "earlier\n#Life 1.06\n"
    );
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_written_through() {
    use std::{os::unix::fs::FileTypeExt, process::Command, thread};

    let directory = tempdir().unwrap();
    let pipe = directory.path().join("pipe.lif");
    assert!(
        Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    AtomicFile::check(&pipe).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| format::save(&Pattern::new(), &pipe).unwrap());
        assert_eq!(fs::read_to_string(&pipe).unwrap(), "#Life 1.06\n");
    });
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
}
