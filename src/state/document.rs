//! One open trace, with its views and its selection.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::command::{DocumentCommand, TimelineCommand};
use super::rows::RowZoom;
use super::timeline::Timeline;
use crate::analysis::{IsaColumn, isa_rows, names};
use crate::trace::thread::{ThreadTrace, TokenId};
use crate::trace::{NodeId, Span, Ticks};

const COSTLIEST_LINES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ViewKind {
    ComputeUnit,
    Global,
}

impl ViewKind {
    pub const ALL: [Self; 2] = [Self::ComputeUnit, Self::Global];

    pub fn title(self) -> &'static str {
        match self {
            Self::ComputeUnit => "Compute Unit",
            Self::Global => "Global View",
        }
    }
}

pub struct Document {
    pub thread: Arc<ThreadTrace>,
    pub view: ViewKind,
    /// By [`ViewKind`].
    timelines: [Timeline; 2],
    pub selected_token: Option<TokenId>,
    pub selected_line: Option<u32>,
    /// The row at the top of the ISA list. An `f32` would lose rows of a long one.
    pub isa_top: f64,
    pub isa_rows_in_view: f64,
    /// The lines with the most latency, the costliest first.
    pub costliest_lines: Vec<u32>,
    pub total_latency: u64,
    pub short_kernel_names: BTreeMap<u32, String>,
}

impl Document {
    pub fn new(thread: Arc<ThreadTrace>) -> Self {
        let details = &thread.details;
        let mut timelines = [
            Timeline::new(&thread.trace, details.token_roots.clone(), RowZoom::Readable),
            Timeline::new(&thread.trace, details.occupancy_roots.clone(), RowZoom::Fit),
        ];
        // From gfx10 on, tokens overlap as a rule.
        if details.gfxip >= 10 {
            timelines[ViewKind::ComputeUnit as usize].rows.leave_room_for_stacks();
        }
        let only_occupancy = details.token_roots.is_empty() && !details.occupancy_roots.is_empty();
        let by_latency = isa_rows(&details.isa, &details.totals, IsaColumn::Latency);
        let costly = by_latency.iter().take(COSTLIEST_LINES).filter(|row| row.latency > 0);
        let costliest_lines: Vec<u32> = costly.map(|row| row.line).collect();
        let costliest_row = costliest_lines.first().and_then(|&line| details.isa.position_of(line));
        Self {
            view: if only_occupancy { ViewKind::Global } else { ViewKind::ComputeUnit },
            timelines,
            selected_token: None,
            selected_line: None,
            isa_top: costliest_row.map_or(0.0, |row| row.saturating_sub(2) as f64),
            isa_rows_in_view: 0.0,
            costliest_lines,
            total_latency: by_latency.iter().fold(0, |total, row| total.saturating_add(row.latency)),
            short_kernel_names: details
                .kernels
                .iter()
                .map(|(&id, kernel)| (id, names::short(&kernel.name)))
                .collect(),
            thread,
        }
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timelines[self.view as usize]
    }

    pub(super) fn timeline_mut(&mut self, view: ViewKind) -> &mut Timeline {
        &mut self.timelines[view as usize]
    }

    /// The lane of the selected token, and its span on the shared clock.
    pub fn selection(&self) -> Option<(NodeId, Span)> {
        let id = self.selected_token?;
        let (node, token) = (self.thread.wave(id.wave).0.node, self.thread.token(id)?);
        Some((node, Span::new(token.start, token.end()) + self.thread.trace.node(node).offset))
    }

    pub fn apply(&mut self, command: DocumentCommand) {
        match command {
            DocumentCommand::Show(view) => self.view = view,
            DocumentCommand::SelectToken(id) => {
                if let Some(token) = self.thread.token(id) {
                    self.apply(DocumentCommand::RevealLine(token.name));
                    self.selected_token = Some(id);
                }
            }
            DocumentCommand::SelectLine(line) => {
                (self.selected_line, self.selected_token) = (Some(line), None)
            }
            DocumentCommand::RevealLine(line) => {
                self.apply(DocumentCommand::SelectLine(line));
                let row = self.thread.details.isa.position_of(line).unwrap_or(0) as f64;
                if row < self.isa_top || row + 1.0 > self.isa_top + self.isa_rows_in_view {
                    self.scroll_isa((row - self.isa_rows_in_view / 2.0).ceil());
                }
            }
            DocumentCommand::ZoomToSelection => self.zoom_to_selection(),
            DocumentCommand::ClearSelection => {
                (self.selected_line, self.selected_token) = (None, None);
                self.timeline_mut(self.view).measure = None;
            }
            DocumentCommand::ScrollIsa(row) => self.scroll_isa(row),
            DocumentCommand::ResizeIsa(rows) => {
                self.isa_rows_in_view = rows;
                self.scroll_isa(self.isa_top);
            }
            DocumentCommand::Timeline(command) => {
                self.timelines[self.view as usize].apply(&self.thread.trace, command)
            }
        }
    }

    fn scroll_isa(&mut self, row: f64) {
        self.isa_top = row.min(self.thread.details.isa.rows().len() as f64 - self.isa_rows_in_view).max(0.0);
    }

    /// To the measured span if there is one, else to the selected token and its neighbours.
    fn zoom_to_selection(&mut self) {
        let (span, margin) = if let Some((from, to)) = self.timeline().measure {
            let span = Span::between(from, to);
            (span, span.length().0 / 10)
        } else if let Some((lane, span)) = self.selection() {
            self.view = ViewKind::ComputeUnit;
            self.timelines[self.view as usize].rows.reveal(&self.thread.trace, lane);
            (span, span.length().0 + 40)
        } else {
            return;
        };
        self.apply(DocumentCommand::Timeline(TimelineCommand::ZoomTo(span.with_margin(Ticks(margin)))));
    }
}
