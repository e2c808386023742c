//! A thread trace as a [`Document`] and as a [`Timeline`].

use std::sync::Arc;

use super::command::ThreadCommand;
use super::document::ThreadDocument;
use super::views::{COMPARISON, GLOBAL_AXIS, PLOT_AXIS, TOKEN_ROWS, WAVE_ROWS};
use crate::analysis::sql::SqlTables;
use crate::analysis::thread::report::report;
use crate::state::axis::Axis;
use crate::state::document::Document;
use crate::state::memo::Work;
use crate::state::panel::{AxisId, PanelId, RowsId, TimeView};
use crate::state::purpose::{Purpose, Writer};
use crate::state::stack::Stack;
use crate::state::timeline::{DensitySubject, KeyedRow};
use crate::state::timeline_command::TimelineCommand;
use crate::state::{KernelLinks, PlacedRow, Scroll, Timeline};
use crate::table::Spot;
use crate::trace::thread::Scope;
use crate::trace::{AnyTrace, NodeId, Span, TimedTrace, Trace, Warning};
use crate::write::export::Target;
use crate::write::thread::export;
use crate::write::write_report;

impl Document for ThreadDocument {
    fn stack(&self) -> &Stack {
        &self.stack
    }

    fn stack_mut(&mut self) -> &mut Stack {
        &mut self.stack
    }

    fn go_to(&mut self, spot: Spot) {
        self.go_to_spot(spot);
    }

    fn has_quick_figures(&self) -> bool {
        self.thread.token_count() <= 1 << 24
    }

    /// The PC samples of a folder have no times.
    fn timeline(&self) -> Option<&dyn Timeline> {
        if self.thread.details.pc_sampling {
            None
        } else {
            Some(self)
        }
    }

    fn timeline_mut(&mut self) -> Option<&mut dyn Timeline> {
        if self.thread.details.pc_sampling {
            None
        } else {
            Some(self)
        }
    }

    fn kernel_links(&self) -> Option<&dyn KernelLinks> {
        Some(self)
    }

    fn sql_tables(&self) -> Option<Arc<dyn SqlTables>> {
        Some(self.thread.clone())
    }

    fn opening_panel(&self) -> Option<PanelId> {
        self.baseline.is_some().then_some(COMPARISON)
    }

    fn remembers_panels(&self) -> bool {
        !self.thread.details.pc_sampling
    }

    fn warnings(&self) -> &[Warning] {
        self.thread.trace.warnings()
    }

    fn is_damaged(&self) -> bool {
        self.baseline
            .iter()
            .chain([&self.thread])
            .any(|thread| thread.trace.is_damaged())
    }

    fn is_synthetic(&self) -> bool {
        self.thread.details.synthetic
    }

    fn can_write(&self, purpose: Purpose) -> bool {
        matches!(
            purpose,
            Purpose::Report | Purpose::Export(Target::ChromeJson | Target::Perfetto)
        )
    }

    fn writer(&self, purpose: Purpose, title: &str) -> Result<Writer, &'static str> {
        let thread = Arc::clone(&self.thread);
        let subset = self.subset();
        let title = title.to_owned();
        match purpose {
            Purpose::Export(target) => Ok(Arc::new(move |output, progress| {
                export(&thread, target, subset.span, output, progress)
                    .map_err(|cause| cause.to_string())
            })),
            Purpose::Report => Ok(Arc::new(move |output, progress| {
                let report = report(&thread, subset, progress);
                let trace = AnyTrace::Thread(Arc::clone(&thread));
                write_report(&title, &trace, &report, output).map_err(|cause| cause.to_string())
            })),
            _ => Err("A thread trace cannot be trimmed. Export its clock range instead."),
        }
    }

    fn next_work(&mut self) -> Option<Work> {
        self.works.pop()
    }

    fn collect_answers(&mut self) {
        self.totals.collect();
        self.limiter.collect();
        self.hidden.collect();
        self.memory.collect();
        self.refresh();
    }

    fn finish_summarizing(&mut self, trace: AnyTrace) {
        if let AnyTrace::Thread(thread) = trace {
            self.thread = thread;
        }
    }
}

/// The labels from the engine down to the row, each followed by a slash.
fn row_key(trace: &Trace, row: NodeId) -> String {
    trace.ancestry(row).fold(String::new(), |below, node| {
        format!("{}/{below}", trace.node(node).label)
    })
}

impl Timeline for ThreadDocument {
    fn trace(&self) -> TimedTrace {
        TimedTrace::Thread(Arc::clone(&self.thread))
    }

    fn axes(&self) -> &[Axis] {
        &self.axes
    }

    fn axes_mut(&mut self) -> &mut [Axis] {
        &mut self.axes
    }

    fn navigate(&mut self, view: TimeView, command: TimelineCommand) {
        if let TimelineCommand::SetRange(span) = command {
            return self.apply(ThreadCommand::SetRange(span));
        }
        self.axes[view.axis.0].apply(command);
        if let Some(rows) = view.rows {
            self.rows[rows.0].apply(&self.thread.trace, command);
        }
    }

    fn density_subject(&self, axis: AxisId) -> DensitySubject<'_> {
        if axis == GLOBAL_AXIS || (axis == PLOT_AXIS && self.target.is_none()) {
            return DensitySubject {
                roots: self.rows(WAVE_ROWS).roots(),
                caption: "Wave starts",
            };
        }
        let roots = match self.scope() {
            Scope::Wave(wave) => std::slice::from_ref(&self.thread.wave(wave).0.node),
            _ => self.rows(TOKEN_ROWS).roots(),
        };
        DensitySubject {
            roots,
            caption: "Tokens",
        }
    }

    fn scroll_of_rows(&self, rows: RowsId) -> Scroll {
        let rows = self.rows(rows);
        Scroll {
            top: rows.scroll(),
            in_view: rows.view_height(),
            total: rows.total_height(),
        }
    }

    fn rows_in_view(&self, rows: RowsId) -> Vec<KeyedRow> {
        let keyed = |row: PlacedRow| KeyedRow {
            key: row_key(&self.thread.trace, row.node),
            top: row.top,
            bottom: row.bottom,
        };
        self.rows(rows).in_view().map(keyed).collect()
    }

    fn reveal_row(&mut self, rows: RowsId, key: &str) {
        let trace = &self.thread.trace;
        let rows = &mut self.rows[rows.0];
        if let Some(lane) = rows.lane_where(|lane| row_key(trace, lane).starts_with(key), trace) {
            rows.reveal(trace, lane);
        }
    }

    /// A folded group stands for its rows, and a group's first row for the group.
    fn row_stands_for(&self, shown: &str, pinned: &str) -> bool {
        pinned.starts_with(shown) || shown.starts_with(pinned)
    }

    fn make_room_for(&mut self, span: Span) {
        if !self.range.contains(span) {
            self.apply(ThreadCommand::SetRange(Span::ALL));
        }
    }

    fn cycles_hz(&self) -> Option<f64> {
        self.thread.details.shader_hz
    }

    fn selected_span(&self) -> Option<Span> {
        self.selected_token_span().map(|(_, span)| span)
    }
}

impl KernelLinks for ThreadDocument {
    fn destination(&self) -> &'static str {
        "waves"
    }

    fn kernel_in_focus(&self) -> Option<String> {
        self.traced_kernel.clone()
    }

    fn has_kernel(&self, name: &str) -> bool {
        self.traced_kernel.as_deref() == Some(name)
    }

    fn spot_of_kernel(&self, _: &str) -> Option<Spot> {
        None
    }
}
