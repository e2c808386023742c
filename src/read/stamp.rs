//! What tells that a file has changed, without reading it.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

/// Some file systems of clusters keep whole seconds.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp {
    pub bytes: u64,
    modified: Option<SystemTime>,
    /// A program can set the time of modification back, but not this one.
    changed: Option<Duration>,
    inode: u64,
}

impl FileStamp {
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let changed = Duration::new(
            metadata.ctime().max(0).cast_unsigned(),
            metadata.ctime_nsec() as u32,
        );
        Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            changed: Some(changed),
            inode: metadata.ino(),
        }
    }

    #[cfg(not(unix))]
    pub fn of(metadata: &Metadata) -> Self {
        let created = metadata
            .created()
            .ok()
            .and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            changed: created,
            inode: 0,
        }
    }

    /// Whether a change right now would leave the stamp as it is. A store of such a file is not
    /// kept.
    pub fn may_miss_a_change(&self) -> bool {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.changed.is_some_and(|changed| {
            changed.subsec_nanos() == 0 && now.abs_diff(changed) < COARSEST_CLOCK
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fresh_time_in_whole_seconds_can_hide_a_change() {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let stamp = |changed| FileStamp {
            bytes: 1,
            modified: None,
            changed: Some(changed),
            inode: 1,
        };
        assert!(stamp(Duration::from_secs(now + 1)).may_miss_a_change());
        assert!(!stamp(Duration::new(now, 500)).may_miss_a_change());
        assert!(!stamp(Duration::from_secs(now - 60)).may_miss_a_change());
    }
}
