//! What the system says of its memory. Only Linux is asked, and elsewhere all is `None`.

/// Room for the deepest chain of macros and the longest formula that are allowed.
pub const STACK_BYTES: usize = 16 << 20;
const USUAL_LIMIT: u64 = 8 << 30;

fn number_after(file: &str, label: &str) -> Option<u64> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// The lesser of a container's limit and `ulimit -v`, less a share for stacks, code and slack.
fn allowed() -> Option<u64> {
    let limits = [("/sys/fs/cgroup/memory.max", ""), ("/proc/self/limits", "Max address space")];
    limits
        .into_iter()
        .filter_map(|(file, label)| number_after(file, label))
        .min()
        .map(|bytes| bytes / 4 * 3)
}

/// The most that one variant may take, unless the user says otherwise.
pub fn usual_limit() -> u64 {
    allowed().map_or(USUAL_LIMIT, |bytes| bytes.min(USUAL_LIMIT))
}

/// What can be had now without swapping.
pub fn available() -> Option<u64> {
    let free = number_after("/proc/meminfo", "MemAvailable:")? * 1024;
    Some(allowed().map_or(free, |bytes| bytes.min(free)))
}
