//! The interface of whatever a tab holds.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use super::axis::Axis;
use super::memo::Work;
use super::panel::{AxisId, PanelId};
use super::project_tracks::ProjectTracks;
use super::purpose::{Purpose, Writer};
use super::scroll::Scroll;
use super::settings::Settings;
use super::stack::{Stack, StackCommand};
use super::timeline::{DensitySubject, Timeline};
use super::timeline_command::TimelineCommand;
use crate::analysis::sql::SqlTables;
use crate::table::Spot;
use crate::trace::{AnyTrace, Span, Warning};

/// Only the stack and `go_to` are needed. All else says what a document has beyond its panels.
pub trait Document: Any {
    fn stack(&self) -> &Stack;

    fn stack_mut(&mut self) -> &mut Stack;

    /// Shows the place that a row or a finding leads to.
    fn go_to(&mut self, spot: Spot);

    /// `None` for a document without an axis of time.
    fn timeline(&self) -> Option<&dyn Timeline> {
        None
    }

    fn timeline_mut(&mut self) -> Option<&mut dyn Timeline> {
        None
    }

    fn project_tracks(&self) -> Option<&dyn ProjectTracks> {
        None
    }

    fn project_tracks_mut(&mut self) -> Option<&mut dyn ProjectTracks> {
        None
    }

    fn sql_tables(&self) -> Option<Arc<dyn SqlTables>> {
        None
    }

    fn kernel_links(&self) -> Option<&dyn KernelLinks> {
        None
    }

    /// Is called as it opens, and after the user's own definitions have changed.
    fn follow_settings(&mut self, _settings: &Settings) {}

    /// The panel that it opens on, whatever was open before.
    fn opening_panel(&self) -> Option<PanelId> {
        None
    }

    /// Whether it is so small that its first figures come within about a tenth of a second.
    fn has_quick_figures(&self) -> bool {
        true
    }

    /// Whether its open panels are kept in the settings, for the next document.
    fn remembers_panels(&self) -> bool {
        false
    }

    /// Changes whenever all earlier answers about the document become wrong.
    fn edition(&self) -> u64 {
        0
    }

    /// Where it holds several runs, the name of those that its panels add up.
    fn counted_run(&self) -> Option<String> {
        None
    }

    fn warnings(&self) -> &[Warning] {
        &[]
    }

    /// A sentence on each file that was found and not read.
    fn left_out(&self) -> &[String] {
        &[]
    }

    /// Whether a page of its store has failed its checksum.
    fn is_damaged(&self) -> bool {
        false
    }

    fn is_synthetic(&self) -> bool {
        false
    }

    /// Whether the menu offers to write such a file.
    fn can_write(&self, _purpose: Purpose) -> bool {
        false
    }

    /// `title` is that of its tab. An error says what the user must do first.
    fn writer(&self, _purpose: Purpose, _title: &str) -> Result<Writer, &'static str> {
        Err("This document cannot be saved that way.")
    }

    /// What the name of a file for [`Purpose::Selection`] ends in.
    fn selection_ending(&self) -> &'static str {
        ""
    }

    /// One of the other traces that it leads to.
    fn link(&self, _position: usize) -> Option<Link> {
        None
    }

    /// Work that it has asked for, and that is not started yet.
    fn next_work(&mut self) -> Option<Work> {
        None
    }

    /// What it must work out before another document can lead to its kernels, unless that is begun.
    fn prepare_kernel_links(&mut self) -> Option<Work> {
        None
    }

    /// Takes over the answers that jobs have finished.
    fn collect_answers(&mut self) {}

    /// Where it holds only the first part of a trace that is still loading, the share of that.
    fn read_share(&self) -> Option<f64> {
        None
    }

    /// Swaps its preview for the whole trace, which differs in its summaries alone.
    fn finish_summarizing(&mut self, _trace: AnyTrace) {}
}

/// What leads from a kernel in one open document to the same kernel in another. Names are
/// [`canonical`](crate::text::names::canonical).
pub trait KernelLinks {
    /// What it has of a kernel, in one word.
    fn destination(&self) -> &'static str;

    fn kernel_in_focus(&self) -> Option<String>;

    /// It is asked in every frame.
    fn has_kernel(&self, name: &str) -> bool;

    /// `None` also where the whole document is about that kernel.
    fn spot_of_kernel(&self, name: &str) -> Option<Spot>;
}

pub struct Link {
    pub path: PathBuf,
    /// Where the way back ends.
    pub origin: Option<Spot>,
}

/// What a panel over time shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewPosition {
    pub panel: PanelId,
    pub span: Span,
    pub scroll: f64,
}

impl dyn Document {
    pub fn downcast<D: Document>(&self) -> Option<&D> {
        (self as &dyn Any).downcast_ref()
    }

    pub(super) fn downcast_mut<D: Document>(&mut self) -> Option<&mut D> {
        (self as &mut dyn Any).downcast_mut()
    }

    pub fn axis_of(&self, panel: PanelId) -> Option<&Axis> {
        let view = self.stack().time_view(panel)?;
        self.timeline()?.axes().get(view.axis.0)
    }

    /// The one that keys act on.
    pub fn axis(&self) -> Option<&Axis> {
        self.axis_of(self.stack().time_panel()?)
    }

    pub fn is_easing(&self) -> bool {
        self.timeline()
            .is_some_and(|timeline| timeline.axes().iter().any(Axis::is_easing))
    }

    /// The axis that the density strip lies along.
    pub fn strip_axis(&self) -> Option<AxisId> {
        let stack = self.stack();
        Some(stack.time_view(stack.strip_panel()?)?.axis)
    }

    pub fn density_subject(&self) -> Option<DensitySubject<'_>> {
        Some(self.timeline()?.density_subject(self.strip_axis()?))
    }

    /// `None` for a panel without rows.
    pub fn scroll_of_rows(&self, panel: PanelId) -> Option<Scroll> {
        let rows = self.stack().time_view(panel)?.rows?;
        Some(self.timeline()?.scroll_of_rows(rows))
    }

    /// That of the panel that keys act on.
    pub fn view_position(&self) -> Option<ViewPosition> {
        let panel = self.stack().time_panel()?;
        Some(ViewPosition {
            panel,
            span: self.axis_of(panel)?.target.span(),
            scroll: self.scroll_of_rows(panel).map_or(0.0, |scroll| scroll.top),
        })
    }

    pub(super) fn navigate(&mut self, panel: PanelId, command: TimelineCommand) {
        if let Some(view) = self.stack().time_view(panel)
            && let Some(timeline) = self.timeline_mut()
        {
            timeline.navigate(view, command);
        }
    }

    /// Also scrolls to a row, if one has this key.
    pub(super) fn look_at(&mut self, position: ViewPosition, row: Option<&str>) {
        let panel = position.panel;
        let stack = self.stack_mut();
        stack.apply(if stack.is_shown(panel) {
            StackCommand::Focus(panel)
        } else {
            StackCommand::Show(panel)
        });
        let Some(view) = stack.time_view(panel) else {
            return;
        };
        let Some(timeline) = self.timeline_mut() else {
            return;
        };
        timeline.make_room_for(position.span);
        timeline.navigate(view, TimelineCommand::ZoomTo(position.span));
        let Some(rows) = view.rows else { return };
        let distance = position.scroll - timeline.scroll_of_rows(rows).top;
        timeline.navigate(view, TimelineCommand::Scroll(distance));
        if let Some(key) = row {
            timeline.reveal_row(rows, key);
        }
    }
}
