//! The rows of a timeline: which groups are folded, how tall rows are, and which are in view.
//!
//! Where the rows of a group would be too thin to see, the group is one row. Lengths are points.

use std::collections::BTreeSet;

use super::timeline_command::{RowZoom, TimelineCommand};
use crate::trace::{NodeId, Trace};

const THINNEST: f64 = 2.0;
/// Tall enough for a label and a strip of wave states.
const READABLE: f64 = 19.0;
const READABLE_STACKED: f64 = 56.0;
/// A row can shrink by this much and still hold a label, if all rows then fit.
const SQUEEZE: f64 = 5.0;
const ROOMY: f64 = 34.0;
const TALLEST: f64 = 96.0;
const FOLDED: f64 = 16.0;

#[derive(Clone, Copy, Debug)]
struct OutlineRow {
    node: NodeId,
    /// Folded rows keep a height at which they can be clicked, so they are counted apart.
    folded_before: usize,
}

/// The rows that result if groups open down to some depth.
#[derive(Default)]
struct Outline {
    rows: Vec<OutlineRow>,
    folded: usize,
}

impl Outline {
    fn unfolded(&self) -> f64 {
        (self.rows.len() - self.folded) as f64
    }

    fn top_of(&self, index: usize, row_height: f64) -> f64 {
        let folded = self
            .rows
            .get(index)
            .map_or(self.folded, |row| row.folded_before);
        (index - folded) as f64 * row_height + folded as f64 * row_height.max(FOLDED)
    }
}

/// A row in view, measured from the top of the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedRow {
    /// Among all rows.
    pub index: usize,
    pub node: NodeId,
    pub top: f64,
    pub bottom: f64,
}

pub struct Rows {
    roots: Vec<NodeId>,
    folded: BTreeSet<NodeId>,
    /// Lanes without a row, and groups of only such.
    hidden: BTreeSet<NodeId>,
    /// By depth; never empty.
    outlines: Vec<Outline>,
    /// The characters of the longest label at each depth.
    label_lengths: Vec<usize>,
    zoom: RowZoom,
    readable_height: f64,
    view_height: f64,
    scroll: f64,
}

impl Rows {
    pub fn new(trace: &Trace, roots: Vec<NodeId>, zoom: RowZoom) -> Self {
        let mut rows = Self {
            roots: Vec::new(),
            folded: BTreeSet::new(),
            hidden: BTreeSet::new(),
            outlines: Vec::new(),
            label_lengths: Vec::new(),
            zoom,
            readable_height: READABLE,
            view_height: 0.0,
            scroll: 0.0,
        };
        rows.set_roots(trace, roots, |_| true);
        rows
    }

    /// Gives a row to each lane below `roots` that `is_shown` accepts.
    pub fn set_roots(
        &mut self,
        trace: &Trace,
        roots: Vec<NodeId>,
        is_shown: impl Fn(NodeId) -> bool,
    ) {
        let children = |nodes: &Vec<NodeId>| {
            Some(
                nodes
                    .iter()
                    .flat_map(|&id| trace.node(id).children.clone())
                    .collect(),
            )
        };
        let levels = std::iter::successors(Some(roots.clone()), children);
        let levels: Vec<Vec<NodeId>> = levels.take_while(|nodes| !nodes.is_empty()).collect();
        let longest = |nodes: &Vec<NodeId>| {
            nodes
                .iter()
                .map(|&id| trace.node(id).label.chars().count())
                .max()
        };
        self.label_lengths = levels.iter().filter_map(longest).collect();
        self.hidden.clear();
        for &id in levels.iter().rev().flatten() {
            let node = trace.node(id);
            let all_are_hidden = node
                .children
                .iter()
                .all(|child| self.hidden.contains(child));
            self.hidden
                .extend((all_are_hidden && !(node.is_lane() && is_shown(id))).then_some(id));
        }
        self.roots = roots;
        self.rebuild(trace);
    }

    /// The first lane with a row, be it folded away, that `is_wanted` accepts.
    pub fn lane_where(&self, is_wanted: impl Fn(NodeId) -> bool, trace: &Trace) -> Option<NodeId> {
        let mut pending = self.roots.clone();
        while let Some(id) = pending.pop() {
            if trace.node(id).is_lane() && !self.hidden.contains(&id) && is_wanted(id) {
                return Some(id);
            }
            pending.extend(&trace.node(id).children);
        }
        None
    }

    /// Makes readable rows tall enough for a label on each of four stacked events.
    pub fn leave_room_for_stacks(&mut self) {
        self.readable_height = READABLE_STACKED;
    }

    pub fn roots(&self) -> &[NodeId] {
        &self.roots
    }

    pub fn label_lengths(&self) -> &[usize] {
        &self.label_lengths
    }

    pub fn is_folded(&self, node: NodeId) -> bool {
        self.folded.contains(&node)
    }

    pub fn all_are_folded(&self) -> bool {
        self.roots.iter().all(|&root| self.is_folded(root))
    }

    pub fn zoom(&self) -> RowZoom {
        self.zoom
    }

    pub fn scroll(&self) -> f64 {
        self.scroll
    }

    pub fn view_height(&self) -> f64 {
        self.view_height
    }

    pub fn total_height(&self) -> f64 {
        let (outline, row_height) = self.layout();
        outline.top_of(outline.rows.len(), row_height)
    }

    pub fn in_view(&self) -> impl Iterator<Item = PlacedRow> {
        let (outline, row_height) = self.layout();
        let top_of = move |index| outline.top_of(index, row_height) - self.scroll;
        // No row is taller than a folded one, so this is never past the first row in view.
        let earliest = (self.scroll / row_height.max(FOLDED)) as usize;
        let latest = ((self.scroll / row_height) as usize).min(outline.rows.len());
        let mut first = earliest.min(latest);
        let mut after = latest;
        while first < after {
            let middle = first.midpoint(after);
            if top_of(middle + 1) <= 0.0 {
                first = middle + 1
            } else {
                after = middle
            }
        }
        (first..outline.rows.len())
            .map(move |index| PlacedRow {
                index,
                node: outline.rows[index].node,
                top: top_of(index),
                bottom: top_of(index + 1),
            })
            .take_while(|row| row.top < self.view_height)
    }

    pub fn resize(&mut self, view_height: f64) {
        self.view_height = view_height;
        self.scroll_by(0.0);
    }

    pub fn scroll_by(&mut self, points: f64) {
        self.scroll = (self.scroll + points)
            .min(self.total_height() - self.view_height)
            .max(0.0);
    }

    /// What lies `anchor` points below the top of the view stays there.
    pub fn set_zoom(&mut self, zoom: RowZoom, anchor: f64) {
        let position = (self.scroll + anchor) / self.total_height().max(1.0);
        self.zoom = zoom;
        self.scroll_by(position * self.total_height() - anchor - self.scroll);
    }

    pub fn zoom_by(&mut self, factor: f64, anchor: f64) {
        let height = (self.lane_height() * factor).min(TALLEST);
        let fitting = self.fitting_lane_height();
        let just_fits = height <= fitting && fitting <= READABLE;
        self.set_zoom(
            if just_fits {
                RowZoom::Fit
            } else {
                RowZoom::Height(height.max(fitting.min(READABLE)))
            },
            anchor,
        );
    }

    pub fn toggle(&mut self, trace: &Trace, node: NodeId) {
        if self.folded.remove(&node) {
            self.rebuild(trace);
        } else if self.layout().0.rows.iter().any(|row| row.node == node) {
            self.zoom = RowZoom::Readable;
            self.scroll_to(trace, node, 0.0);
        } else {
            self.folded.insert(node);
            self.rebuild(trace);
        }
    }

    pub fn set_all_folded(&mut self, trace: &Trace, folded: bool) {
        self.folded = self.roots.iter().copied().filter(|_| folded).collect();
        self.rebuild(trace);
    }

    /// Unfolds the groups above a lane, and scrolls to it unless it is in view.
    pub fn reveal(&mut self, trace: &Trace, lane: NodeId) {
        if trace
            .ancestry(lane)
            .filter(|above| self.folded.remove(above))
            .count()
            > 0
        {
            self.rebuild(trace);
        }
        if !self.in_view().any(|row| row.node == lane) {
            self.zoom = RowZoom::Readable;
            self.scroll_to(trace, lane, self.view_height / 2.0);
        }
    }

    fn scroll_to(&mut self, trace: &Trace, node: NodeId, margin: f64) {
        let (outline, row_height) = self.layout();
        let first = outline
            .rows
            .iter()
            .position(|row| trace.ancestry(row.node).any(|above| above == node));
        self.scroll_by(outline.top_of(first.unwrap_or(0), row_height) - margin - self.scroll);
    }

    fn deepest(&self) -> &Outline {
        &self.outlines[self.outlines.len() - 1]
    }

    fn fitting_lane_height(&self) -> f64 {
        let deepest = self.deepest();
        let even = self.view_height / deepest.rows.len().max(1) as f64;
        let beside_folded =
            (self.view_height - deepest.folded as f64 * FOLDED) / deepest.unfolded().max(1.0);
        if even >= FOLDED {
            even
        } else {
            beside_folded.max(0.0)
        }
    }

    fn lane_height(&self) -> f64 {
        let fitting = self
            .fitting_lane_height()
            .min(ROOMY.max(self.readable_height));
        match self.zoom {
            RowZoom::Readable if fitting >= self.readable_height - SQUEEZE => fitting.floor(),
            RowZoom::Readable => self.readable_height,
            RowZoom::Fit => fitting,
            RowZoom::Height(height) => height,
        }
    }

    /// The deepest outline whose rows are thick enough to see, and their height.
    fn layout(&self) -> (&Outline, f64) {
        let deepest = self.deepest();
        let lane_height = self.lane_height();
        let room = deepest.top_of(deepest.rows.len(), lane_height);
        let height_in = |outline: &Outline| match std::ptr::eq(outline, deepest) {
            true => lane_height,
            false => (room - outline.folded as f64 * FOLDED) / outline.unfolded().max(1.0),
        };
        let outline = self
            .outlines
            .iter()
            .rfind(|outline| height_in(outline) >= THINNEST)
            .unwrap_or(&self.outlines[0]);
        (outline, height_in(outline).clamp(THINNEST, TALLEST))
    }

    fn rebuild(&mut self, trace: &Trace) {
        let outline_to = |depth| {
            let mut outline = Outline::default();
            for &root in &self.roots {
                self.list(trace, root, depth, &mut outline);
            }
            outline
        };
        self.outlines = (0..self.label_lengths.len().max(1))
            .map(outline_to)
            .collect();
        self.scroll_by(0.0);
    }

    fn list(&self, trace: &Trace, node: NodeId, depth: usize, outline: &mut Outline) {
        let children = &trace.node(node).children;
        if self.hidden.contains(&node) {
            return;
        }
        if depth == 0 || children.is_empty() || self.is_folded(node) {
            outline.rows.push(OutlineRow {
                node,
                folded_before: outline.folded,
            });
            outline.folded += usize::from(self.is_folded(node));
        } else {
            for &child in children.iter() {
                self.list(trace, child, depth - 1, outline);
            }
        }
    }
}

impl Rows {
    /// Commands for the axis do nothing here.
    pub fn apply(&mut self, trace: &Trace, command: TimelineCommand) {
        match command {
            TimelineCommand::Scroll(points) => self.scroll_by(points),
            TimelineCommand::ZoomRows { anchor, factor } => self.zoom_by(factor, anchor),
            TimelineCommand::SetRowZoom(zoom) => self.set_zoom(zoom, 0.0),
            TimelineCommand::ToggleGroup(node) => self.toggle(trace, node),
            TimelineCommand::FoldAll => self.set_all_folded(trace, true),
            TimelineCommand::UnfoldAll => self.set_all_folded(trace, false),
            TimelineCommand::Resize { height } => self.resize(height),
            _ => {}
        }
    }
}
