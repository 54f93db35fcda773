//! The memory limits of Linux's control groups, which containers and schedulers set.

use std::{fs, path::Path};

/// The tightest limit on this process's group or any above it, in either version of the interface.
/// `root` is the file system's.
pub(super) fn memory_limit(root: &Path) -> Option<u64> {
    let read = |path: &Path| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned());
    let groups = read(&root.join("proc/self/cgroup"))?;
    let mounts = read(&root.join("proc/self/mountinfo"))?;
    let has_memory = |controllers: &str| controllers.split(',').any(|name| name == "memory");

    let limit_under = |mount: &str| {
        let (place, kind) = mount.split_once(" - ")?;
        let (is_unified, files): (_, &[_]) = match kind.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => (true, &["memory.max", "memory.high"]),
            ["cgroup", _, options] if has_memory(options) => (false, &["memory.limit_in_bytes"]),
            _ => return None,
        };
        let group = groups.lines().find_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            let is_wanted = if is_unified {
                controllers.is_empty()
            } else {
                has_memory(controllers)
            };
            is_wanted.then_some(Path::new(group))
        })?;
        // A container is shown only its own part of the hierarchy.
        let mut fields = place
            .split(' ')
            .skip(3)
            .map(|path| path.replace(r"\040", " "));
        let (top, mount_point) = (fields.next()?, fields.next()?);
        let directory = root.join(mount_point.trim_start_matches('/'));
        let groups = group.strip_prefix(top).unwrap_or(Path::new("")).ancestors();
        groups
            .flat_map(|group| files.iter().map(move |file| group.join(file)))
            .filter_map(|file| read(&directory.join(file))?.trim().parse().ok())
            .min()
    };
    mounts.lines().filter_map(limit_under).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    const V1: &str = "33 25 0:29 / /sys/fs/cgroup/memory rw shared:15 - cgroup cgroup rw,memory";
    const V2: &str = "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";

    fn limit(groups: &str, mounts: &str, limits: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        };
        write("proc/self/cgroup", groups);
        write("proc/self/mountinfo", mounts);
        for (file, limit) in limits {
            write(&format!("sys/fs/cgroup/{file}"), limit);
        }
        memory_limit(root.path())
    }

    #[test]
    fn a_jobs_limit_binds_its_steps_in_version_1() {
        let groups = "5:cpu:/other\n4:memory:/slurm/job_7/step_0\n0::/";
        let limits = [
            ("memory/memory.limit_in_bytes", "9223372036854771712"),
            ("memory/other/memory.limit_in_bytes", "1"),
            ("memory/slurm/job_7/memory.limit_in_bytes", "4096"),
            ("memory/slurm/job_7/step_0/memory.limit_in_bytes", "8192"),
        ];
        assert_eq!(limit(groups, V1, &limits), Some(4096));
    }

    #[test]
    fn a_jobs_limit_binds_its_steps_in_version_2() {
        let mut limits = vec![("job_7/step_0/memory.max", "max")];
        assert_eq!(limit("0::/job_7/step_0", V2, &limits), None);
        limits.push(("job_7/memory.max", "4096"));
        assert_eq!(limit("0::/job_7/step_0", V2, &limits), Some(4096));
        limits.push(("job_7/step_0/memory.high", "2048"));
        assert_eq!(limit("0::/job_7/step_0", V2, &limits), Some(2048));
    }

    #[test]
    fn a_container_finds_its_groups_under_its_own_mount() {
        let mounts = V1.replace(" / ", " /docker/abc ");
        let limits = [
            ("memory/memory.limit_in_bytes", "8192"),
            ("memory/inner/memory.limit_in_bytes", "4096"),
        ];
        assert_eq!(limit("4:memory:/docker/abc", &mounts, &limits), Some(8192));
        assert_eq!(
            limit("4:memory:/docker/abc/inner", &mounts, &limits),
            Some(4096)
        );
    }
}
