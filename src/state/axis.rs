//! An axis of time: what is in view, how far it can go, and its density.

use super::timeline_command::TimelineCommand;
use super::viewport::Viewport;
use crate::analysis::density::Density;
use crate::trace::{NodeId, Span, Time, Trace};

/// In this time an easing view covers about two thirds of the way that is left.
const EASING_SECONDS: f64 = 0.05;
const MOST_COMING_VIEWS: usize = 30;

pub struct Axis {
    /// How far it can pan and zoom out, on the shared clock.
    pub bounds: Span,
    /// What it opens on, and the same with outliers. `bounds` is one of them.
    bulk: Span,
    pub extent: Span,
    pub shown: Viewport,
    /// Where `shown` is easing to. Commands act on this, so their effect does not depend on their
    /// pace.
    pub target: Viewport,
    pub measure: Option<(Time, Time)>,
    pub density: Option<Density>,
    /// The roots and the span that the latest density was asked of.
    pub(super) density_question: Option<(Vec<NodeId>, Span)>,
}

impl Axis {
    pub fn new(extent: Span, bulk: Span) -> Self {
        let whole = Viewport::of(
            Some(extent.intersection(bulk))
                .filter(|it| !it.is_empty())
                .unwrap_or(extent),
        );
        Self {
            bounds: whole.span(),
            bulk: whole.span(),
            extent: Viewport::of(extent).span(),
            shown: whole,
            target: whole,
            measure: None,
            density: None,
            density_question: None,
        }
    }

    /// All that some roots cover, with their companions and lanes of marks: states begin before a wave's
    /// first token.
    pub fn extent_of(trace: &Trace, roots: &[NodeId]) -> Option<Span> {
        let extent = |&id: &NodeId| {
            let node = trace.node(id);
            let below = [&node.children, node.companion.as_slice()]
                .map(|nodes| Self::extent_of(trace, nodes));
            below
                .into_iter()
                .chain([node.aligned_extent()])
                .flatten()
                .reduce(Span::hull)
        };
        roots.iter().filter_map(extent).reduce(Span::hull)
    }

    pub fn is_easing(&self) -> bool {
        self.shown != self.target
    }

    /// Those of the frames to come, at 60 a second. The last lies as far again beyond `target`,
    /// where a zoom that goes on will be.
    pub fn coming_views(&self) -> impl Iterator<Item = Viewport> {
        let next = |view: &Viewport| (*view != self.target).then(|| self.eased(*view, 1.0 / 60.0));
        let beyond = self
            .shown
            .eased_towards(self.target, 2.0)
            .within(self.bounds);
        std::iter::successors(next(&self.shown), next)
            .take(MOST_COMING_VIEWS)
            .chain([beyond])
    }

    pub(super) fn set_extent(&mut self, extent: Span, bulk: Span) {
        let Self { extent, bulk, .. } = Self::new(extent, bulk);
        if (self.extent, self.bulk) != (extent, bulk) {
            self.extent = extent;
            self.bulk = bulk;
            self.set_bounds(bulk);
        }
    }

    /// A view of the whole stays one.
    fn set_bounds(&mut self, bounds: Span) {
        let was_whole = self.target == Viewport::of(self.bounds);
        if bounds != self.bounds {
            self.bounds = bounds;
            self.density = None;
            self.density_question = None;
            self.jump(if was_whole {
                Viewport::of(bounds)
            } else {
                self.target.within(bounds)
            });
        }
    }

    /// Going to an outlier lets the view reach it, until the zoom is reset.
    fn make_room_for(&mut self, command: TimelineCommand) {
        let wanted = match command {
            TimelineCommand::ZoomTo(span) | TimelineCommand::JumpTo(span) => span,
            TimelineCommand::CentreOn(time) => Span::instant(time),
            TimelineCommand::ResetZoom => return self.set_bounds(self.bulk),
            _ => return,
        };
        if !self
            .bulk
            .with_margin(self.bulk.length())
            .contains(wanted.intersection(self.extent))
        {
            let view = self.target;
            self.set_bounds(self.extent);
            self.target = view.within(self.bounds);
        }
    }

    /// Commands for rows do nothing here.
    pub fn apply(&mut self, command: TimelineCommand) {
        self.make_room_for(command);
        let bounds = self.bounds;
        let panned =
            |view: Viewport, widths: f64| view.shifted(widths * view.length()).within(bounds);
        match command {
            TimelineCommand::Zoom { anchor, factor } => {
                self.target = self.target.zoomed(anchor, factor, bounds)
            }
            TimelineCommand::Pan(widths) => self.target = panned(self.target, widths),
            TimelineCommand::Drag(widths) => self.jump(panned(self.shown, widths)),
            TimelineCommand::ZoomTo(span) => self.target = Viewport::of(span).within(bounds),
            TimelineCommand::JumpTo(span) => self.jump(Viewport::of(span).within(bounds)),
            TimelineCommand::CentreOn(time) => {
                self.jump(
                    self.target
                        .shifted(self.target.ticks_to(time) - self.target.length() / 2.0)
                        .within(bounds),
                );
            }
            TimelineCommand::ResetZoom => self.target = Viewport::of(bounds),
            TimelineCommand::Measure(from, to) => self.measure = Some((from, to)),
            TimelineCommand::ClearMeasure => self.measure = None,
            _ => {}
        }
    }

    pub(super) fn animate(&mut self, seconds: f64) {
        self.shown = self.eased(self.shown, seconds);
    }

    fn eased(&self, view: Viewport, seconds: f64) -> Viewport {
        view.eased_towards(self.target, 1.0 - (-seconds / EASING_SECONDS).exp())
    }

    fn jump(&mut self, view: Viewport) {
        self.shown = view;
        self.target = view;
    }
}
