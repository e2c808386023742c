//! How far a long job has come, and the means to cancel it.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};

use super::tracks::MOST_LANES;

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
}

impl Stage {
    const ALL: [Self; 6] = [
        Self::Opening,
        Self::Unpacking,
        Self::Reading,
        Self::AddingCosts,
        Self::Summarizing,
        Self::Writing,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Opening => "Opening",
            Self::Unpacking => "Unpacking",
            Self::Reading => "Reading",
            Self::Summarizing => "Building summaries",
            Self::AddingCosts => "Adding up costs",
            Self::Writing => "Writing",
        }
    }

    /// The part of a whole job that the stage typically takes, from and to.
    fn share(self) -> (f32, f32) {
        match self {
            Self::Opening => (0.0, 0.0),
            Self::Reading => (0.0, 0.6),
            Self::AddingCosts => (0.6, 0.7),
            Self::Summarizing => (0.7, 1.0),
            Self::Unpacking | Self::Writing => (0.0, 1.0),
        }
    }
}

#[derive(Debug, Default)]
pub struct Progress {
    stage: AtomicU8,
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn begin(&self, stage: Stage, total: u64) {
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
