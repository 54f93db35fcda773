//! The memory limits of Linux's control groups, which containers and schedulers set.

use std::{fs, path::Path};

/// What the two versions of the interface call things.
struct Names {
    limits: &'static [&'static str],
    usage: &'static str,
    /// The lines of `memory.stat` that count cached files, which the kernel drops to make room.
    cache: [&'static str; 2],
}

const VERSION_1: Names = Names {
    limits: &["memory.limit_in_bytes"],
    usage: "memory.usage_in_bytes",
    cache: ["total_active_file", "total_inactive_file"],
};

const VERSION_2: Names = Names {
    limits: &["memory.max", "memory.high"],
    usage: "memory.current",
    cache: ["active_file", "inactive_file"],
};

fn read(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}

/// The least memory that is left in this process's group or any above it. `root` is the file system's.
pub(super) fn memory_left(root: &Path) -> Option<u64> {
    let groups = read(&root.join("proc/self/cgroup"))?;
    let mounts = read(&root.join("proc/self/mountinfo"))?;
    let has_memory = |controllers: &str| controllers.split(',').any(|name| name == "memory");

    let left_under = |mount: &str| {
        let (place, kind) = mount.split_once(" - ")?;
        let (is_unified, names) = match kind.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => (true, VERSION_2),
            ["cgroup", _, options] if has_memory(options) => (false, VERSION_1),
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
            .filter_map(|group| left_in(&directory.join(group), &names))
            .min()
    };
    mounts.lines().filter_map(left_under).min()
}

/// A group's limit, if it has one, less what its processes use.
fn left_in(group: &Path, names: &Names) -> Option<u64> {
    let number = |file: &str| read(&group.join(file))?.trim().parse::<u64>().ok();
    let limit = names.limits.iter().filter_map(|file| number(file)).min();
    // Version 1 gives a number near 2^63 for no limit.
    let limit = limit.filter(|&bytes| bytes < 1 << 62)?;
    let statistics = read(&group.join("memory.stat")).unwrap_or_default();
    let cache = (statistics.lines())
        .filter_map(|line| line.split_once(' '))
        .filter(|(name, _)| names.cache.contains(name))
        .filter_map(|(_, bytes)| bytes.parse::<u64>().ok());
    let used = number(names.usage).unwrap_or(0).saturating_sub(cache.sum());
    Some(limit.saturating_sub(used))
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
        memory_left(root.path())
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
    fn what_a_group_uses_is_taken_off_but_its_cached_files_are_not() {
        let version_2 = [
            ("job/memory.max", "9000"),
            ("job/memory.current", "8000"),
            (
                "job/memory.stat",
                "anon 7300\nactive_file 500\ninactive_file 200",
            ),
            ("job/step/memory.max", "4000"),
            ("job/step/memory.current", "1000"),
        ];
        assert_eq!(limit("0::/job/step", V2, &version_2), Some(1700));
        let version_1 = [
            ("memory/job/memory.limit_in_bytes", "9000"),
            ("memory/job/memory.usage_in_bytes", "8000"),
            (
                "memory/job/memory.stat",
                "inactive_file 1\ntotal_inactive_file 200",
            ),
        ];
        assert_eq!(limit("4:memory:/job", V1, &version_1), Some(1200));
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
