//! How much memory the system has left for this process.

use super::memory::{PROGRAM, SURELY_AVAILABLE};

/// What is assumed where the system does not say.
const FALLBACK: u64 = 4 << 30;

/// Whether the system has that many bytes left.
pub fn is_available(bytes: usize) -> bool {
    bytes <= SURELY_AVAILABLE || bytes <= available_memory()
}

/// The least that the machine, the control groups and `ulimit` leave.
pub(crate) fn available_memory() -> usize {
    let limits = [
        free_in_machine(),
        #[cfg(target_os = "linux")]
        super::cgroup::memory_left("/".as_ref()),
        address_space().map(|bytes| bytes.saturating_sub(PROGRAM as u64)),
    ];
    let least = limits.into_iter().flatten().min().unwrap_or(FALLBACK);
    least.try_into().unwrap_or(usize::MAX)
}

/// The lower of `ulimit -v` and `ulimit -d`.
pub(super) fn address_space() -> Option<u64> {
    let limits: &[Option<u64>] = &[
        #[cfg(all(unix, not(target_os = "openbsd")))]
        rustix::process::getrlimit(rustix::process::Resource::As).current,
        #[cfg(unix)]
        rustix::process::getrlimit(rustix::process::Resource::Data).current,
    ];
    limits.iter().flatten().min().copied()
}

/// Linux gives this in one line, which spares its users the build of `sysinfo`.
#[cfg(target_os = "linux")]
fn free_in_machine() -> Option<u64> {
    let text = std::fs::read_to_string("/proc/meminfo").ok()?;
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix("MemAvailable:"))?;
    line.trim_end_matches("kB")
        .trim()
        .parse::<u64>()
        .ok()?
        .checked_mul(1024)
}

#[cfg(not(target_os = "linux"))]
fn free_in_machine() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}
