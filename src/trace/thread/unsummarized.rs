//! The end of a thread trace's import. Summaries take a third of its time, and no figure needs
//! them, so a window can show the trace while they are built.

use std::fs::File;

use super::model::{Details, ThreadTrace};
use super::pipes::PipeOptions;
use crate::trace::{BuildError, NodeId, Progress, TraceBuilder, Warnings};

/// With fewer tokens, the summaries are built within a frame or two.
pub const LEAST_PREVIEWED_TOKENS: u64 = 1 << 20;

/// About twice the rows that a window opens with.
const PREVIEWED_ROWS: usize = 64;

/// The rows that a window opens on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstRows {
    Slots,
    Pipes,
}

pub struct Unsummarized {
    pub(super) builder: TraceBuilder,
    pub(super) warnings: Warnings,
    pub(super) details: Details,
}

impl Unsummarized {
    /// The whole trace with the summaries of its first rows only, if it is worth showing so.
    pub fn preview(
        &mut self,
        rows: FirstRows,
        progress: &Progress,
    ) -> Result<Option<ThreadTrace>, BuildError> {
        let Self {
            builder,
            warnings,
            details,
        } = self;
        if details
            .slots
            .iter()
            .map(|slot| builder.node(slot.node).events)
            .sum::<u64>()
            < LEAST_PREVIEWED_TOKENS
        {
            return Ok(None);
        }
        let rows: Vec<NodeId> = match rows {
            FirstRows::Slots => details.slots.iter().map(|slot| slot.node).collect(),
            FirstRows::Pipes => {
                let engines = details
                    .pipe_roots
                    .get(&PipeOptions::default())
                    .into_iter()
                    .flatten();
                engines
                    .flat_map(|&engine| builder.node(engine).children.clone())
                    .collect()
            }
        };
        let mut summarized = Vec::new();
        for row in rows.iter().take(PREVIEWED_ROWS) {
            let node = builder.node(*row);
            summarized.extend(node.bases(row).0.iter().copied().chain(node.companion));
        }
        builder.summarize_where(|id| summarized.contains(&id), progress)?;
        let mut trace = builder.snapshot()?;
        trace.catalog.warnings = warnings.list();
        Ok(Some(ThreadTrace {
            trace,
            details: details.clone(),
            roles: Default::default(),
        }))
    }

    pub fn finish(mut self, progress: &Progress) -> Result<File, BuildError> {
        self.builder.summarize(progress)?;
        Ok(self.builder.finish(self.warnings, &self.details)?)
    }
}
