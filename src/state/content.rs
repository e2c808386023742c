//! A document of either kind, and what tabs and projects ask of both.

use std::sync::Arc;

use super::inquiry::{Inquiry, InquiryCommand};
use super::memo::Work;
use super::settings::Settings;
use super::system::{Arrangement, SystemDocument};
use super::thread::{AxisKind, Document, DocumentCommand, ViewKind};
use super::timeline::{Axis, TimelineCommand};
use crate::trace::thread::ThreadTrace;
use crate::trace::{AnyTrace, NodeId, Span, Time, Trace};

pub enum Content {
    Thread(Box<Document>),
    System(Box<SystemDocument>),
}

/// What a timeline shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewPosition {
    /// `None` in a system trace.
    pub view: Option<ViewKind>,
    pub span: Span,
    pub scroll: f64,
}

/// What a project knows a row of a thread trace by.
pub fn row_key(trace: &Trace, row: NodeId) -> String {
    trace.ancestry(row).fold(String::new(), |below, node| {
        format!("{}/{below}", trace.node(node).label)
    })
}

impl Content {
    pub fn new(trace: AnyTrace, baseline: Option<Arc<ThreadTrace>>, settings: &Settings) -> Self {
        match trace {
            AnyTrace::Thread(thread) => Self::Thread(Box::new(
                Document::new(thread, settings).compared_with(baseline),
            )),
            AnyTrace::System(system) => Self::System(Box::new(SystemDocument::new(system))),
        }
    }

    pub fn thread(&self) -> Option<&Document> {
        if let Self::Thread(document) = self {
            Some(document)
        } else {
            None
        }
    }

    pub fn system(&self) -> Option<&SystemDocument> {
        if let Self::System(document) = self {
            Some(document)
        } else {
            None
        }
    }

    pub fn trace(&self) -> AnyTrace {
        match self {
            Self::Thread(document) => AnyTrace::Thread(Arc::clone(&document.thread)),
            Self::System(document) => AnyTrace::System(Arc::clone(&document.system)),
        }
    }

    pub fn inquiry(&self) -> &Inquiry {
        match self {
            Self::Thread(document) => &document.inquiry,
            Self::System(document) => &document.inquiry,
        }
    }

    pub fn is_damaged(&self) -> bool {
        self.trace().trace().is_damaged()
            || self
                .inquiry()
                .baseline
                .as_ref()
                .is_some_and(|it| it.trace.is_damaged())
    }

    pub(super) fn inquire(&mut self, command: InquiryCommand) {
        match (self, command) {
            (Self::Thread(document), InquiryCommand::GoTo(spot)) => document.go_to_spot(spot),
            (Self::System(document), InquiryCommand::GoTo(spot)) => document.go_to_spot(spot),
            (Self::Thread(document), command) => {
                document.inquiry.apply(command);
                document.refresh();
            }
            (Self::System(document), command) => {
                document.inquiry.apply(command);
                document.ask();
            }
        }
    }

    /// The one that keys act on.
    pub fn axis(&self) -> &Axis {
        match self {
            Self::Thread(document) => document.axis_of(document.view),
            Self::System(document) => &document.axis,
        }
    }

    pub fn is_easing(&self) -> bool {
        self.thread()
            .map_or_else(|| self.axis().is_easing(), Document::is_easing)
    }

    /// What the density strip counts, and along which axis.
    pub fn density_roots(&self) -> (AxisKind, &[NodeId]) {
        match self {
            Self::Thread(document) => (
                document.stack.strip_axis(),
                document.density_roots(document.stack.strip_axis()),
            ),
            Self::System(document) => (AxisKind::Global, document.tracks.density_roots()),
        }
    }

    pub fn view_position(&self) -> ViewPosition {
        match self {
            Self::Thread(document) => {
                let view = Some(document.view)
                    .filter(|view| view.axis().is_some())
                    .unwrap_or(document.stack.strip_view());
                let timeline = document.timeline_of(view);
                ViewPosition {
                    view: Some(view),
                    span: timeline.target.span(),
                    scroll: timeline.rows.scroll(),
                }
            }
            Self::System(document) => ViewPosition {
                view: None,
                span: document.axis.target.span(),
                scroll: document.tracks.scroll(),
            },
        }
    }

    /// A project's times count from here. In a system trace that is the first event or sample, as
    /// in Optiq.
    pub(super) fn project_origin(&self) -> Time {
        self.system()
            .map_or_else(
                || self.trace().span(),
                |document| document.system.details.extent,
            )
            .start
    }

    pub(super) fn arrangement(&self) -> Option<&Arc<Arrangement>> {
        self.system().map(|document| document.tracks.arrangement())
    }

    /// One of another trace is ignored.
    pub(super) fn arrange(&mut self, arrangement: &Arrangement) {
        if let Self::System(document) = self
            && arrangement.order.len() == document.system.details.tracks.len()
        {
            document
                .tracks
                .rearrange(&document.system, |own| own.clone_from(arrangement));
            document.realign();
        }
    }

    pub(super) fn axis_of(&self, kind: AxisKind) -> &Axis {
        match self {
            Self::Thread(document) => &document.axes[kind as usize],
            Self::System(document) => &document.axis,
        }
    }

    pub(super) fn axis_mut(&mut self, kind: AxisKind) -> &mut Axis {
        match self {
            Self::Thread(document) => &mut document.axes[kind as usize],
            Self::System(document) => &mut document.axis,
        }
    }

    pub(super) fn navigate(&mut self, command: TimelineCommand) {
        match self {
            Self::Thread(document) => document.apply(DocumentCommand::In(document.view, command)),
            Self::System(document) => document.navigate(command),
        }
    }

    pub(super) fn animate(&mut self, seconds: f64) {
        match self {
            Self::Thread(document) => document
                .axes
                .iter_mut()
                .for_each(|axis| axis.animate(seconds)),
            Self::System(document) => document.axis.animate(seconds),
        }
    }

    pub(super) fn next_work(&mut self) -> Option<Work> {
        match self {
            Self::Thread(document) => document.works.pop(),
            Self::System(document) => document.works.pop(),
        }
    }

    pub(super) fn collect_answers(&mut self) {
        match self {
            Self::Thread(document) => document.collect_answers(),
            Self::System(document) => document.collect_answers(),
        }
    }

    /// Also scrolls to a row, if one has this key.
    pub(super) fn look_at(&mut self, view_position: ViewPosition, row: Option<&str>) {
        if let Self::Thread(document) = self {
            let view = view_position.view.unwrap_or(ViewKind::ComputeUnit);
            document.apply(if document.stack.contains(view) {
                DocumentCommand::Focus(view)
            } else {
                DocumentCommand::Show(view)
            });
            if !document.range.contains(view_position.span) {
                document.apply(DocumentCommand::SetRange(Span::ALL));
            }
        }
        self.navigate(TimelineCommand::ZoomTo(view_position.span));
        self.navigate(TimelineCommand::Scroll(
            view_position.scroll - self.view_position().scroll,
        ));
        match (self, row) {
            (Self::Thread(document), Some(key)) => {
                let trace = &document.thread.trace;
                if let Some(rows) = document.rows.get_mut(document.view as usize)
                    && let Some(lane) =
                        rows.lane_where(|lane| row_key(trace, lane).starts_with(key), trace)
                {
                    rows.reveal(trace, lane);
                }
            }
            (Self::System(document), Some(key)) => {
                let found = document
                    .system
                    .tracks()
                    .find(|(_, track)| track.key == key)
                    .map(|(id, _)| id);
                found.into_iter().for_each(|id| document.reveal_track(id));
            }
            (_, None) => {}
        }
    }
}
