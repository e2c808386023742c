//! The tracks of a system timeline: their order, how each is drawn, and which are in view. Lengths
//! are points.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use crate::trace::system::{BranchId, SystemTrace, Track, TrackKind, TrackRole};
use crate::trace::{NodeId, Ticks, TrackId};

const LANE: f32 = 18.0;
const TALLEST_LANE: f64 = 26.0;
const COMPACT_LANE: f32 = 5.0;
/// A deeper stack gets thinner lanes, until its track is made taller.
const MOST_FULL_LANES: usize = 14;
const PADDING: f32 = 4.0;
/// Room for two lines of description.
const LOWEST_USUAL: f32 = 40.0;
const COUNTER: f32 = 52.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coloring {
    #[default]
    Name,
    Domain,
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrackStyle {
    pub is_hidden: bool,
    /// Left out, as its lanes need.
    pub height: Option<f32>,
    pub coloring: Coloring,
    pub is_compact: bool,
    /// A counter is otherwise drawn as bars.
    pub is_line: bool,
    pub highlights: bool,
    /// The least and the greatest value to highlight.
    pub highlighted: [f64; 2],
    /// Lines at a counter's minimum, maximum and mean.
    pub marks: [bool; 3],
}

impl TrackStyle {
    pub const HEIGHTS: [f32; 2] = [20.0, 2000.0];

    pub fn height_of(&self, track: &Track) -> f32 {
        let lanes =
            |height: f32| track.lanes.len().min(MOST_FULL_LANES) as f32 * height + 2.0 * PADDING;
        let usual = if self.is_compact {
            lanes(COMPACT_LANE)
        } else if track.counter.is_some() {
            COUNTER
        } else {
            lanes(LANE).max(LOWEST_USUAL)
        };
        self.height
            .unwrap_or(usual)
            .clamp(Self::HEIGHTS[0], Self::HEIGHTS[1])
            .round()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    /// Each track once.
    pub order: Vec<TrackId>,
    /// By id.
    pub styles: Vec<TrackStyle>,
    /// Of the hosts that were aligned by hand.
    pub offsets: BTreeMap<BranchId, Ticks>,
}

impl Arrangement {
    pub fn first(system: &SystemTrace) -> Self {
        let has_folded = system
            .tracks()
            .any(|(_, track)| track.kind() == TrackKind::FoldedThread);
        let style = |track: &Track| TrackStyle {
            is_hidden: match track.role {
                TrackRole::Usual => false,
                TrackRole::WithPython => has_folded,
                TrackRole::Bookkeeping => true,
            },
            highlighted: track
                .counter
                .as_ref()
                .map_or([0.0; 2], |counter| [counter.mean, counter.max]),
            ..TrackStyle::default()
        };
        Self {
            order: system.details.order.clone(),
            offsets: BTreeMap::new(),
            styles: system.details.tracks.iter().map(style).collect(),
        }
    }
}

/// Measured from the top of the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedTrack {
    pub id: TrackId,
    pub top: f64,
    pub bottom: f64,
}

impl PlacedTrack {
    /// The top and bottom of some of its `count` lanes.
    pub fn lanes(&self, lanes: Range<usize>, count: usize) -> [f64; 2] {
        let room = self.bottom - self.top - 2.0 * f64::from(PADDING);
        let height = (room / count.max(1) as f64).min(TALLEST_LANE);
        let top =
            self.top + f64::from(PADDING) + ((room - height * count as f64) / 2.0).min(4.0).floor();
        [lanes.start, lanes.end].map(|lane| top + height * lane as f64)
    }
}

#[derive(Default)]
pub struct TrackList {
    /// Shared with the steps to undo, so that each frame can tell at once that nothing has changed.
    arrangement: Arc<Arrangement>,
    /// Those that are not hidden, measured from the top of the list.
    shown: Vec<PlacedTrack>,
    /// In `shown`, by id.
    positions: Vec<Option<usize>>,
    /// The tracks of the runs that are not shown. That is no part of a project.
    left_out: BTreeSet<TrackId>,
    density_roots: Vec<NodeId>,
    scroll: f64,
    view_height: f64,
}

impl TrackList {
    pub fn arrangement(&self) -> &Arc<Arrangement> {
        &self.arrangement
    }

    pub fn style(&self, id: TrackId) -> &TrackStyle {
        &self.arrangement.styles[id.0]
    }

    pub fn shown(&self) -> impl Iterator<Item = TrackId> {
        self.shown.iter().map(|track| track.id)
    }

    /// The shown tracks, less the streams whose work a shown queue has already.
    pub fn density_roots(&self) -> &[NodeId] {
        &self.density_roots
    }

    pub fn scroll(&self) -> f64 {
        self.scroll
    }

    pub fn view_height(&self) -> f64 {
        self.view_height
    }

    pub fn total_height(&self) -> f64 {
        self.shown.last().map_or(0.0, |last| last.bottom)
    }

    /// It may lie outside the view. `None` for a hidden track.
    pub fn place_of(&self, id: TrackId) -> Option<PlacedTrack> {
        Some(self.scrolled(self.shown[self.positions[id.0]?]))
    }

    pub fn in_view(&self) -> impl Iterator<Item = PlacedTrack> {
        let first = self
            .shown
            .partition_point(|track| track.bottom <= self.scroll);
        self.shown[first..]
            .iter()
            .map(|&track| self.scrolled(track))
            .take_while(|track| track.top < self.view_height)
    }

    fn scrolled(&self, track: PlacedTrack) -> PlacedTrack {
        let scroll = self.scroll.round();
        PlacedTrack {
            top: track.top - scroll,
            bottom: track.bottom - scroll,
            ..track
        }
    }

    pub(in crate::state) fn rearrange(
        &mut self,
        system: &SystemTrace,
        change: impl FnOnce(&mut Arrangement),
    ) {
        change(Arc::make_mut(&mut self.arrangement));
        self.lay_out(system);
    }

    pub(super) fn leave_out(
        &mut self,
        system: &SystemTrace,
        is_left_out: impl Fn(TrackId) -> bool,
    ) {
        self.left_out = system
            .details
            .order
            .iter()
            .copied()
            .filter(|&id| is_left_out(id))
            .collect();
        self.lay_out(system);
    }

    fn lay_out(&mut self, system: &SystemTrace) {
        let Arrangement { order, styles, .. } = &*self.arrangement;
        self.shown = Vec::new();
        self.positions = vec![None; styles.len()];
        for &id in order
            .iter()
            .filter(|id| !styles[id.0].is_hidden && !self.left_out.contains(id))
        {
            let top = self.total_height();
            self.positions[id.0] = Some(self.shown.len());
            self.shown.push(PlacedTrack {
                id,
                top,
                bottom: top + f64::from(styles[id.0].height_of(system.track(id))),
            });
        }
        let repeats = |queues: &[TrackId]| {
            !queues.is_empty() && queues.iter().all(|queue| !styles[queue.0].is_hidden)
        };
        self.density_roots = self
            .shown()
            .map(|id| system.track(id))
            .filter(|track| !repeats(&track.queues) && track.kind() != TrackKind::Ranges)
            .filter_map(|track| track.node)
            .collect();
        self.scroll_by(0.0);
    }

    pub(super) fn resize(&mut self, view_height: f64) {
        self.view_height = view_height;
        self.scroll_by(0.0);
    }

    pub(super) fn scroll_by(&mut self, points: f64) {
        self.scroll = (self.scroll + points)
            .min(self.total_height() - self.view_height)
            .max(0.0);
    }

    /// Scrolls as little as brings a stretch of the view's own coordinates into it.
    pub(super) fn bring_into_view(&mut self, top: f64, bottom: f64) {
        self.scroll_by((bottom - self.view_height).max(0.0).min(top));
    }
}
