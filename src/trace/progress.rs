//! How far a long job has come, and the means to cancel it.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::tracks::MOST_LANES;

use super::store_writer::lock;

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("Loading was cancelled.")]
    Cancelled,
    #[error(
        "The trace's store could not be written: {0}. Free some disk space, or set WAVELENS_CACHE_DIR to another folder."
    )]
    Store(#[from] io::Error),
    #[error(
        "More than {MOST_LANES} events of one track run at once, which is past wavelens's limit. Their times may be damaged"
    )]
    TooManyLanes,
    #[error(
        "No kernel of this trace has both a time and counters. Record with `rocprofv3 --kernel-trace --pmc`."
    )]
    NoCounters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Opening,
    Unpacking,
    Reading,
    AddingCosts,
    Summarizing,
    Writing,
    OnHost,
    Fetching,
}
impl Stage {
    const ALL: [Self; 8] = [
        Self::Opening,
        Self::Unpacking,
        Self::Reading,
        Self::AddingCosts,
        Self::Summarizing,
        Self::Writing,
        Self::OnHost,
        Self::Fetching,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Opening => "Opening",
            Self::Unpacking => "Unpacking",
            Self::Reading => "Reading",
            Self::Summarizing => "Building summaries",
            Self::AddingCosts => "Adding up costs",
            Self::Writing => "Writing",
            Self::OnHost => "Importing on the host",
            Self::Fetching => "Fetching",
        }
    }

    /// The part of a whole job that the stage typically takes, from and to.
    fn share(self) -> (f32, f32) {
        match self {
            Self::Opening => (0.0, 0.0),
            Self::Reading => (0.0, 0.6),
            Self::AddingCosts => (0.6, 0.7),
            Self::Summarizing => (0.7, 1.0),
            Self::Unpacking | Self::Writing | Self::OnHost | Self::Fetching => (0.0, 1.0),
        }
    }
}

#[derive(Debug, Default)]
pub struct Progress {
    stage: AtomicU8,
    done: AtomicU64,
    total: AtomicU64,
    /// When the job last began at 0.
    began: Mutex<Option<Instant>>,
    cancelled: Arc<AtomicBool>,
    /// Of a job that reads only the first part of each input.
    share: Option<f64>,
}

impl Progress {
    /// For a side job that reads only the first `share` of each input. It is cancelled with this
    /// one.
    pub fn for_first(&self, share: f64) -> Self {
        Self {
            cancelled: Arc::clone(&self.cancelled),
            share: Some(share),
            ..Self::default()
        }
    }

    /// How much to read of an input of this size, and no less than `least`. `None` stands for all.
    pub fn limit_of(&self, size: u64, least: u64) -> Option<u64> {
        Some(least.max((size as f64 * self.share?) as u64))
    }

    /// At the pace so far. `None` until that can be told.
    pub fn time_left(&self) -> Option<Duration> {
        time_left((*lock(&self.began))?.elapsed(), self.fraction())
    }

    pub fn begin(&self, stage: Stage, total: u64) {
        if stage.share().0 == 0.0 {
            *lock(&self.began) = Some(Instant::now());
        }
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
        self.stage.store(stage as u8, Relaxed);
    }

    pub fn advance(&self, amount: u64) -> Result<(), BuildError> {
        self.done.fetch_add(amount, Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<(), BuildError> {
        if self.is_cancelled() {
            Err(BuildError::Cancelled)
        } else {
            Ok(())
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn stage(&self) -> Stage {
        Stage::ALL[usize::from(self.stage.load(Relaxed))]
    }

    /// Of the whole job, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        let (from, to) = self.stage().share();
        let within = self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32;
        from + (to - from) * within.min(1.0)
    }
}

fn time_left(elapsed: Duration, fraction: f32) -> Option<Duration> {
    let is_telling = elapsed >= Duration::from_millis(500) && fraction >= 0.001;
    is_telling.then(|| elapsed.mul_f32((1.0 - fraction).max(0.0) / fraction))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_pace_once_there_is_one() {
        assert_eq!(
            time_left(Duration::from_secs(2), 0.25),
            Some(Duration::from_secs(6))
        );
        assert_eq!(time_left(Duration::from_secs(2), 0.0), None);
        assert_eq!(time_left(Duration::from_millis(10), 0.25), None);
    }
}
