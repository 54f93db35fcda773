//! How much memory this process may use.

use std::{fs, path::Path};

/// The default limit where the system does not say what it has.
const FALLBACK_LIMIT: usize = 2 << 30;

/// Half of the least that the machine, the control group and `ulimit` allow.
pub(crate) fn default_memory_limit() -> usize {
    let limits = [
        number_after("/proc/meminfo", "MemAvailable:")
            .map(|kibibytes| kibibytes.saturating_mul(1024)),
        number_after("/proc/self/limits", "Max address space"),
        number_after("/proc/self/limits", "Max data size"),
        number_after("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""),
        control_group_limit(),
    ];
    limits
        .into_iter()
        .flatten()
        .min()
        .map_or(FALLBACK_LIMIT, |bytes| bytes / 2)
}

/// The tightest limit on this process's control group or any above it.
fn control_group_limit() -> Option<usize> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let limit = |group: &Path| {
        number_after(
            Path::new("/sys/fs/cgroup").join(group).join("memory.max"),
            "",
        )
    };
    Path::new(group).ancestors().filter_map(limit).min()
}

fn number_after(file: impl AsRef<Path>, label: &str) -> Option<usize> {
    let text = fs::read_to_string(file).ok()?;
    text.lines()
        .find_map(|line| line.strip_prefix(label))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}
