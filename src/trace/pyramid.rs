//! Reading a node's summaries at any level.
//!
//! A pyramid stores only the tiles in which many events start. Any other tile holds few, and is
//! added up from the events when asked for. Either way a tile has a bounded cost, however bursty
//! the trace is.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::buckets::{Buckets, Summary, TILE_BITS};
use super::catalog::{Busy, NodeId, Trace};
use super::derived::{ClassSet, Derived};
use super::lane::Event;
use super::store::{Array, BlockRef};
use super::time::{Span, Ticks, Time};

/// Two tiles of this level cover [`Span::ALL`].
pub const HIGHEST_LEVEL: u32 = Time::LIMIT.ilog2() - TILE_BITS;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct StoredTile {
    pub level: u32,
    pub columns: u32,
    pub tile: i64,
    pub block: BlockRef,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pyramid {
    /// In order of level, then time.
    pub tiles: Array<StoredTile>,
    /// The level at which the node fits two tiles. Higher ones are not stored.
    pub top_level: u32,
}

pub fn span_of_tiles(level: u32, tiles: Range<i64>) -> Span {
    Span::new(Time(tiles.start << (level + TILE_BITS)), Time(tiles.end << (level + TILE_BITS)))
}

pub fn tiles_of_span(level: u32, span: Span) -> Range<i64> {
    let shift = level + TILE_BITS;
    span.start.0 >> shift..((span.end.0 - 1) >> shift) + 1
}

/// The whole buckets that `span` touches.
fn widen_to_buckets(level: u32, span: Span) -> Span {
    let last = (span.end.0 - 1) >> level;
    Span::new(span.start.rounded_down(level), Time((last + 1) << level))
}

impl Trace {
    /// Fills `out` with the node's buckets that touch `span`, in the node's recorded time.
    ///
    /// `out` gets a finer level than `level` if the whole node fits two tiles of it.
    pub fn summarize(&self, id: NodeId, level: u32, span: Span, out: &mut Buckets) {
        self.walk(id, level, span, out, |_, _| false);
    }

    /// Like [`Self::summarize`] for a lane, and lists in `wide` its events of at least `min_length`.
    ///
    /// Those are left out of the buckets wherever no stored tile already counts them.
    /// `min_length` is at least one bucket.
    pub fn summarize_narrow(
        &self,
        id: NodeId,
        level: u32,
        span: Span,
        min_length: Ticks,
        out: &mut Buckets,
        wide: &mut Vec<(u64, Event)>,
    ) {
        wide.clear();
        let mut keep_if_wide = |ordinal, event: Event| {
            let is_wide = event.length() >= min_length;
            if is_wide {
                wide.push((ordinal, event));
            }
            is_wide
        };
        let used_stored_tiles = self.walk(id, level, span, out, &mut keep_if_wide);
        if let (true, Some(lane)) = (used_stored_tiles, self.lane(id)) {
            // A wide event covers the last tick of the bucket in which it starts.
            let lengths = out.longest_lengths().iter().enumerate();
            let starts_wide = lengths.filter(|(_, length)| **length >= min_length.0.cast_unsigned());
            let last_ticks = starts_wide.map(|(at, _)| out.start_of(at + 1) - Ticks(1));
            for time in last_ticks.chain([span.start]) {
                lane.for_each_in(Span::instant(time), |ordinal, event| {
                    keep_if_wide(ordinal, event);
                });
            }
            wide.sort_unstable_by_key(|(ordinal, _)| *ordinal);
            wide.dedup_by_key(|(ordinal, _)| *ordinal);
        }
        wide.retain(|(_, event)| event.footprint().overlaps(span));
    }

    /// The sum of the buckets of `level` that touch `span`.
    pub fn summary(&self, id: NodeId, level: u32, span: Span) -> Summary {
        let span = span.intersection(Span::ALL);
        if span.is_empty() {
            return Summary::default();
        }
        let span = widen_to_buckets(level.min(HIGHEST_LEVEL), span);
        let mut buckets = Buckets::default();
        if self.node(id).derived.is_some() {
            // Their stored tiles have no counts.
            let level = level.min(HIGHEST_LEVEL);
            buckets.reset(level, tiles_of_span(level, span));
            let mut adder = buckets.adder(span);
            self.for_each_event(id, span, &mut |_, event| adder.add(&event));
            adder.finish();
            buckets.settle();
        } else {
            self.summarize(id, level, span, &mut buckets);
        }
        buckets.summary(buckets.position_of(span.start)..buckets.position_of(span.end))
    }

    /// Says whether any stored tile was used.
    fn walk(
        &self,
        id: NodeId,
        level: u32,
        span: Span,
        out: &mut Buckets,
        mut take: impl FnMut(u64, Event) -> bool,
    ) -> bool {
        let node = self.node(id);
        let (bases, classes) = match &node.derived {
            Some(Derived::Filtered { bases, classes }) => (bases.as_slice(), *classes),
            _ => (std::slice::from_ref(&id), ClassSet::ALL),
        };
        let pyramids = bases.iter().filter_map(|&base| self.node(base).pyramid);
        let level = pyramids.map(|pyramid| pyramid.top_level).fold(level.min(HIGHEST_LEVEL), u32::min);
        let span = span.intersection(Span::ALL);
        let extent = node.extent.unwrap_or_default();
        if span.is_empty() || extent.is_empty() || !widen_to_buckets(level, span).overlaps(extent) {
            out.reset(level, 0..0);
            return false;
        }
        let span = widen_to_buckets(level, span).intersection(widen_to_buckets(level, extent));
        out.reset(level, tiles_of_span(level, span));
        let mut used_stored_tiles = false;
        for &base in bases {
            used_stored_tiles |= self.add_tiles(base, classes, span, out, &mut take);
        }
        out.settle();
        used_stored_tiles
    }

    /// Adds the node's stored tiles in `span`, and its events between them. Says whether there were any.
    fn add_tiles(
        &self,
        id: NodeId,
        classes: ClassSet,
        span: Span,
        out: &mut Buckets,
        take: &mut impl FnMut(u64, Event) -> bool,
    ) -> bool {
        let (node, level, tiles) = (self.node(id), out.level(), out.tiles());
        let stored = node.pyramid.map(|pyramid| pyramid.tiles).unwrap_or_default();
        let first = self.store.partition_point(stored, |it| (it.level, it.tile) < (level, tiles.start));
        let mut done_until = span.start;
        for index in first..stored.len() {
            let entry = self.store.get(stored, index);
            if entry.level != level || !tiles.contains(&entry.tile) {
                break;
            }
            let covered = span_of_tiles(level, entry.tile..entry.tile + 1);
            self.add_events(id, classes, Span::new(done_until, covered.start), out, take);
            let bytes = self.store.block(entry.block);
            match node.derived {
                Some(_) => out.add_classes_of_tile(entry.tile, entry.columns, classes, bytes),
                None => out.unpack_tile(entry.tile, entry.columns, bytes),
            }
            done_until = covered.end;
        }
        self.add_events(id, classes, Span::new(done_until, span.end), out, take);
        done_until > span.start
    }

    /// Adds the node's events within `clip`, except those that `take` claims. `classes` filters derived ones.
    pub(super) fn add_events(
        &self,
        id: NodeId,
        classes: ClassSet,
        clip: Span,
        out: &mut Buckets,
        take: &mut impl FnMut(u64, Event) -> bool,
    ) {
        if self.node(id).derived.is_some() && !clip.is_empty() {
            let mut adder = out.adder(clip);
            self.for_each_trimmed(id, classes, clip, &mut |ordinal, event| {
                if !take(ordinal, event) {
                    adder.add(&event);
                }
            });
            return adder.finish();
        }
        let wants_union = self.node(id).busy == Busy::Union;
        let mut stretches = Vec::new();
        self.for_each_lane(id, clip, &mut |lane| {
            let mut adder = out.adder(clip);
            lane.for_each_in(clip, |ordinal, event| {
                if !take(ordinal, event) {
                    adder.add(&event);
                    if wants_union {
                        stretches.push(Span::new(event.start, event.end()).intersection(clip));
                    }
                }
            });
            adder.finish();
        });
        stretches.sort_unstable_by_key(|stretch| stretch.start);
        let mut reach = clip.start;
        for stretch in stretches {
            if stretch.end > reach {
                out.adder(clip).add_to_union(Span::new(stretch.start.max(reach), stretch.end));
                reach = stretch.end;
            }
        }
    }
}
