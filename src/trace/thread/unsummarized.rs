//! The end of a thread trace's import. Summaries take a third of its time, and no figure needs them,
//! so a window can show the trace while they are built.

use std::fs::File;

use super::model::{Details, ThreadTrace};
use crate::trace::{BuildError, Progress, TraceBuilder, Warnings};

/// With fewer tokens, the summaries are built within a frame or two.
pub const LEAST_PREVIEWED_TOKENS: u64 = 1 << 20;

/// About twice the rows that a window opens with.
const PREVIEWED_SLOTS: usize = 64;

pub struct Unsummarized {
    pub(super) builder: TraceBuilder,
    pub(super) warnings: Warnings,
    pub(super) details: Details,
}

impl Unsummarized {
    /// The whole trace with the summaries of its first rows only, if it is worth showing so.
    pub fn preview(&mut self, progress: &Progress) -> Result<Option<ThreadTrace>, BuildError> {
        let Self { builder, warnings, details } = self;
        if details.slots.iter().map(|slot| builder.node(slot.node).events).sum::<u64>()
            < LEAST_PREVIEWED_TOKENS
        {
            return Ok(None);
        }
        let slots = details.slots.iter().take(PREVIEWED_SLOTS);
        let lanes =
            Vec::from_iter(slots.flat_map(|it| [Some(it.node), builder.node(it.node).companion]).flatten());
        builder.summarize_where(|id| lanes.contains(&id), progress)?;
        let mut trace = builder.snapshot()?;
        trace.catalog.warnings = warnings.list();
        Ok(Some(ThreadTrace { trace, details: details.clone(), roles: Default::default() }))
    }

    pub fn finish(mut self, progress: &Progress) -> Result<File, BuildError> {
        self.builder.summarize(progress)?;
        Ok(self.builder.finish(self.warnings, &self.details)?)
    }
}
