//! How much memory this process may use.

/// The default limit where the system does not say what it has.
const FALLBACK_LIMIT: u64 = 2 << 30;

/// Half of the least that the machine, the control groups and `ulimit` allow.
pub(crate) fn default_memory_limit() -> usize {
    let limits = [
        available(),
        #[cfg(target_os = "linux")]
        super::cgroup::memory_limit("/".as_ref()),
        #[cfg(all(unix, not(target_os = "openbsd")))]
        rustix::process::getrlimit(rustix::process::Resource::As).current,
        #[cfg(unix)]
        rustix::process::getrlimit(rustix::process::Resource::Data).current,
    ];
    let limit = limits
        .into_iter()
        .flatten()
        .min()
        .map_or(FALLBACK_LIMIT, |bytes| bytes / 2);
    limit.try_into().unwrap_or(usize::MAX / 2)
}

/// Linux gives this in one line, which spares its users the build of `sysinfo`.
#[cfg(target_os = "linux")]
fn available() -> Option<u64> {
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
fn available() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}

/// Makes the allocator hand each large block back to the system when it is freed. Left alone, glibc
/// comes to keep blocks of up to 32 MiB, which count against a limit on the process.
#[cfg(feature = "cli")]
pub fn release_freed_memory_promptly() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes the allocator's lock and changes only a setting.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}
