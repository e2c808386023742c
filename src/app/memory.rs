//! The memory of this process, where the system tells it (Linux).

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);

fn status_bytes(key: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status
        .lines()
        .find_map(|line| line.strip_prefix(key))?
        .split_whitespace()
        .next()?;
    Some(kib.parse::<u64>().ok()? * 1024)
}

/// Mapped pages of the store included.
pub fn peak_resident_bytes() -> Option<u64> {
    status_bytes("VmHWM:")
}

/// Runs `work`, and samples meanwhile the peak of the memory that no file backs.
pub fn with_peak_anonymous_bytes<T>(work: impl FnOnce() -> T) -> (T, Option<u64>) {
    let (running, ended) = channel::<()>();
    let sampler = std::thread::spawn(move || {
        let mut peak = status_bytes("RssAnon:");
        while ended.recv_timeout(SAMPLE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            peak = peak.max(status_bytes("RssAnon:"));
        }
        peak
    });
    let result = work();
    drop(running);
    (result, sampler.join().ok().flatten())
}
