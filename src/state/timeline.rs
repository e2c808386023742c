//! The state of one timeline. Every timeline view is one of these over other roots.

use super::command::TimelineCommand;
use super::rows::{RowZoom, Rows};
use super::viewport::Viewport;
use crate::analysis::density::Density;
use crate::trace::{NodeId, Span, Time, Trace};

/// In this time an easing view covers about two thirds of the way that is left.
const EASING_SECONDS: f64 = 0.05;

pub struct Timeline {
    /// All that the roots cover, on the shared clock.
    pub bounds: Span,
    pub shown: Viewport,
    /// Where `shown` is easing to. Commands act on this, so their effect does not depend on their pace.
    pub target: Viewport,
    pub rows: Rows,
    pub measure: Option<(Time, Time)>,
    pub density: Option<Density>,
    pub(super) density_is_requested: bool,
}

impl Timeline {
    pub fn new(trace: &Trace, roots: Vec<NodeId>, zoom: RowZoom) -> Self {
        let extent = roots.iter().filter_map(|&root| extent_with_companions(trace, root)).reduce(Span::hull);
        let bounds = Viewport::of(extent.unwrap_or_default()).span();
        let whole = Viewport::of(bounds);
        let rows = Rows::new(trace, roots, zoom);
        Self {
            bounds,
            shown: whole,
            target: whole,
            rows,
            measure: None,
            density: None,
            density_is_requested: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.roots().is_empty()
    }

    pub fn is_easing(&self) -> bool {
        self.shown != self.target
    }

    pub fn apply(&mut self, trace: &Trace, command: TimelineCommand) {
        let bounds = self.bounds;
        let panned = |view: Viewport, widths: f64| view.shifted(widths * view.length()).within(bounds);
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
            TimelineCommand::Animate(seconds) => {
                self.shown = self.shown.eased_towards(self.target, 1.0 - (-seconds / EASING_SECONDS).exp());
            }
            TimelineCommand::Scroll(points) => self.rows.scroll_by(points),
            TimelineCommand::ZoomRows { anchor, factor } => self.rows.zoom_by(factor, anchor),
            TimelineCommand::SetRowZoom(zoom) => self.rows.set_zoom(zoom, 0.0),
            TimelineCommand::ToggleGroup(node) => self.rows.toggle(trace, node),
            TimelineCommand::FoldAll => self.rows.set_all_folded(trace, true),
            TimelineCommand::UnfoldAll => self.rows.set_all_folded(trace, false),
            TimelineCommand::Resize { height } => self.rows.resize(height),
            TimelineCommand::Measure(from, to) => self.measure = Some((from, to)),
            TimelineCommand::ClearMeasure => self.measure = None,
        }
    }

    fn jump(&mut self, view: Viewport) {
        (self.shown, self.target) = (view, view);
    }
}

/// A wave's states begin before its first token.
fn extent_with_companions(trace: &Trace, id: NodeId) -> Option<Span> {
    let node = trace.node(id);
    let below =
        node.children.iter().chain(&node.companion).filter_map(|&id| extent_with_companions(trace, id));
    below.chain(node.aligned_extent()).reduce(Span::hull)
}
