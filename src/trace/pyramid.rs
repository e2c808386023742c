//! Reading a node's summaries at any level.
//!
//! A pyramid stores only the tiles in which many events start. Any other tile holds few, and is
//! added up from the events when asked for. Either way a tile has a bounded cost, however bursty
//! the trace is.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::buckets::{Buckets, Summary, TILE_BITS};
use super::catalog::{Busy, Node, NodeId, Trace};
use super::derived::{ClassSet, Derived};
use super::event::{Event, EventColumns, rows_at_least};
use super::packing::{RowSet, bits};
use super::recent_tiles::{CROWDED_TILE_EVENTS, RecentRow};
use super::store::{Array, BlockRef};
use super::store_writer::lock;
use super::time::{Span, Ticks, Time};

/// Two tiles of this level cover [`Span::ALL`].
pub const HIGHEST_LEVEL: u32 = Time::LIMIT.ilog2() - TILE_BITS;

/// About as many as a row adds up between its stored tiles.
const MOST_UNSUMMARIZED_EVENTS: u64 = 1 << 15;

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

/// The buckets of one level of a node that touch `span`, in the node's recorded time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub node: NodeId,
    pub level: u32,
    pub span: Span,
}

/// The tiles of a node that need not be added up from events.
struct ReadyTiles<'a> {
    stored: Vec<PackedTile<'a>>,
    recent: Option<Arc<Mutex<RecentRow>>>,
}

pub(super) struct PackedTile<'a> {
    pub tile: i64,
    pub columns: u32,
    pub bytes: &'a [u8],
}

/// Sees each block of events, with the ordinal of its first, and says which of its rows to add up.
pub(super) type Sieve<'a> = dyn FnMut(u64, &EventColumns, RowSet) -> RowSet + 'a;

/// Takes the events that are drawn one by one.
struct Wide<'a> {
    min_length: Ticks,
    events: &'a mut Vec<(u64, Event)>,
}

impl Wide<'_> {
    fn take(&mut self, first: u64, columns: &EventColumns, rows: RowSet) -> RowSet {
        let taken = rows & rows_at_least(columns, self.min_length);
        self.events
            .extend(bits(taken).map(|row| (first + row as u64, columns.event(row))));
        taken
    }
}

pub fn span_of_tiles(level: u32, tiles: Range<i64>) -> Span {
    Span::new(
        Time(tiles.start << (level + TILE_BITS)),
        Time(tiles.end << (level + TILE_BITS)),
    )
}

pub fn tiles_of_span(level: u32, span: Span) -> Range<i64> {
    let shift = level + TILE_BITS;
    span.start.0 >> shift..((span.end.0 - 1) >> shift) + 1
}

impl Node {
    /// The nodes whose pyramids it uses, and the classes that it takes from them. `id` is its own.
    pub(super) fn bases<'a>(&'a self, id: &'a NodeId) -> (&'a [NodeId], ClassSet) {
        match &self.derived {
            Some(Derived::Filtered { bases, classes }) => (bases, *classes),
            _ if !self.summands.is_empty() => (&self.summands, ClassSet::ALL),
            _ => (std::slice::from_ref(id), ClassSet::ALL),
        }
    }
}

impl Trace {
    /// Fills `out` with the node's buckets that touch `span`, in the node's recorded time.
    ///
    /// `out` gets a finer level than `level` if the whole node fits two tiles of it.
    pub fn summarize(&self, id: NodeId, level: u32, span: Span, out: &mut Buckets) {
        self.walk(id, level, span, false, out, None);
    }

    /// Like [`Self::summarize`], for a frame: what it has to add up is kept for the next.
    pub fn summarize_again(&self, id: NodeId, level: u32, span: Span, out: &mut Buckets) {
        self.walk(id, level, span, true, out, None);
    }

    /// Like [`Self::summarize_again`] for a lane, and lists in `wide` its events of at least
    /// `min_length`.
    ///
    /// Those are left out of the buckets. A derived lane has them in its crowded tiles instead of
    /// the list. `min_length` is at least one bucket.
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
        let packed = self.walk(
            id,
            level,
            span,
            true,
            out,
            Some(Wide {
                min_length,
                events: wide,
            }),
        );
        if let Some(lane) = self.lane(id).filter(|_| !packed.is_empty()) {
            // A wide event covers the last tick of the bucket in which it starts.
            let lengths = out.longest_lengths().iter().enumerate();
            let starts_wide =
                lengths.filter(|(_, length)| **length >= min_length.0.cast_unsigned());
            let last_ticks = starts_wide.map(|(at, _)| out.start_of(at + 1) - Ticks(1));
            for time in last_ticks.chain([span.start]) {
                lane.for_each_in(Span::instant(time), |ordinal, event| {
                    wide.extend((event.length() >= min_length).then_some((ordinal, event)));
                });
            }
            wide.sort_unstable_by_key(|(ordinal, _)| *ordinal);
            wide.dedup_by_key(|(ordinal, _)| *ordinal);
            for run in packed.chunk_by(|left, right| left + 1 == *right) {
                let counted = span_of_tiles(out.level(), run[0]..run[0] + run.len() as i64);
                let within = wide
                    .iter()
                    .filter(|(_, event)| event.footprint().overlaps(counted));
                within.for_each(|(_, event)| out.remove(event, counted));
            }
            out.settle();
        }
        wide.retain(|(_, event)| event.footprint().overlaps(span));
    }

    /// Does the slow part of [`Self::summarize_again`] ahead of a frame: maps its pages, and adds
    /// up its tiles.
    pub fn prepare(&self, stretch: Stretch, room: &mut Buckets) {
        let Stretch { node, level, span } = self.held_part(stretch);
        if !span.is_empty() && !self.awaits_summaries(node, span) {
            for &base in self.bases_of(&node).0 {
                self.ready_tiles(
                    Stretch {
                        node: base,
                        level,
                        span,
                    },
                    true,
                    room,
                );
            }
        }
    }

    /// The sum of the buckets of `level` that touch `span`.
    pub fn summary(&self, id: NodeId, level: u32, span: Span) -> Summary {
        let span = span.intersection(Span::ALL);
        if span.is_empty() {
            return Summary::default();
        }
        let span = span.widened(level.min(HIGHEST_LEVEL));
        let mut buckets = Buckets::default();
        if self.node(id).derived.is_some() {
            // Their stored tiles have no counts.
            let level = level.min(HIGHEST_LEVEL);
            buckets.reset(level, tiles_of_span(level, span));
            self.add_events(id, ClassSet::ALL, span, &mut buckets, &mut |_, _, rows| {
                rows
            });
            buckets.settle();
        } else {
            self.summarize(id, level, span, &mut buckets);
        }
        buckets.summary(buckets.position_of(span.start)..buckets.position_of(span.end))
    }

    /// Whether the trace is shown ahead of the node's summaries, and `span` holds too many events
    /// to add up in a frame. Any answer about it is still right, only slow.
    pub fn awaits_summaries(&self, id: NodeId, span: Span) -> bool {
        let mut events = 0;
        for &base in self
            .bases_of(&id)
            .0
            .iter()
            .filter(|&&base| self.node(base).lacks_pyramid())
        {
            self.for_each_lane(base, span, &mut |lane| events += lane.estimate(span));
        }
        events > MOST_UNSUMMARIZED_EVENTS
    }

    fn bases_of<'a>(&'a self, id: &'a NodeId) -> (&'a [NodeId], ClassSet) {
        self.node(*id).bases(id)
    }

    /// Narrows a stretch to the whole buckets that hold anything, on a level that the node has.
    fn held_part(&self, Stretch { node, level, span }: Stretch) -> Stretch {
        let pyramids = self
            .bases_of(&node)
            .0
            .iter()
            .filter_map(|&base| self.node(base).pyramid);
        let level = pyramids
            .map(|pyramid| pyramid.top_level)
            .fold(level.min(HIGHEST_LEVEL), u32::min);
        let span = span.intersection(Span::ALL);
        let extent = self.node(node).extent.unwrap_or_default();
        let [span, extent] = [span, extent].map(|it| {
            if it.is_empty() {
                Span::default()
            } else {
                it.widened(level)
            }
        });
        Stretch {
            node,
            level,
            span: span.intersection(extent),
        }
    }

    /// With `uses_recent`, first adds up in `room` those that are neither stored nor recent.
    fn ready_tiles(
        &self,
        Stretch { node, level, span }: Stretch,
        uses_recent: bool,
        room: &mut Buckets,
    ) -> ReadyTiles<'_> {
        let tiles = tiles_of_span(level, span);
        let stored = self.stored_tiles(node, level, tiles.clone());
        let is_unstored = |tile: &i64| stored.binary_search_by_key(tile, |it| it.tile).is_err();
        let unstored = Vec::from_iter(tiles.filter(is_unstored));
        let is_worth_keeping = uses_recent && self.node(node).events >= CROWDED_TILE_EVENTS;
        let recent =
            (is_worth_keeping && !unstored.is_empty()).then(|| self.recent.row(node, level));
        if let Some(row) = &recent {
            lock(row).fill(self, node, level, &unstored, room);
        }
        ReadyTiles { stored, recent }
    }

    /// Returns the packed tiles that it used, which count wide events too.
    fn walk(
        &self,
        id: NodeId,
        level: u32,
        span: Span,
        uses_recent: bool,
        out: &mut Buckets,
        mut wide: Option<Wide<'_>>,
    ) -> Vec<i64> {
        let (bases, classes) = self.bases_of(&id);
        let Stretch { level, span, .. } = self.held_part(Stretch {
            node: id,
            level,
            span,
        });
        if span.is_empty() {
            out.reset(level, 0..0);
            return Vec::new();
        }
        let tiles = tiles_of_span(level, span);
        let ready = Vec::from_iter(
            bases
                .iter()
                .map(|&node| self.ready_tiles(Stretch { node, level, span }, uses_recent, out)),
        );
        out.reset(level, tiles.clone());
        let min_length = wide.as_ref().map(|it| it.min_length);
        let mut used = Vec::new();
        let mut sieve = |first, columns: &_, rows| {
            wide.as_mut()
                .map_or(rows, |it| rows & !it.take(first, columns, rows))
        };
        for (&base, ReadyTiles { stored, recent }) in bases.iter().zip(ready) {
            let recent = recent.as_deref().map(lock);
            let mut packed: Vec<PackedTile<'_>> = stored;
            packed.extend(
                recent
                    .iter()
                    .flat_map(|row| row.tiles(tiles.clone(), min_length)),
            );
            packed.sort_by_key(|it| it.tile);
            self.add_tiles(base, classes, span, &packed, out, &mut sieve);
            used.extend(packed.iter().map(|it| it.tile));
        }
        out.settle();
        used
    }

    /// How many of the tiles that `span` touches are read from the store, and not added up from
    /// events.
    pub fn stored_tile_count(&self, id: NodeId, level: u32, span: Span) -> usize {
        self.stored_tiles(id, level, tiles_of_span(level, span))
            .len()
    }

    fn stored_tiles(&self, id: NodeId, level: u32, tiles: Range<i64>) -> Vec<PackedTile<'_>> {
        let stored = self
            .node(id)
            .pyramid
            .map(|pyramid| pyramid.tiles)
            .unwrap_or_default();
        let first = self
            .store
            .partition_point(stored, |it| (it.level, it.tile) < (level, tiles.start));
        (first..stored.len())
            .map(|index| self.store.get(stored, index))
            .take_while(|it| it.level == level && tiles.contains(&it.tile))
            .map(|it| PackedTile {
                tile: it.tile,
                columns: it.columns,
                bytes: self.store.block(it.block),
            })
            .collect()
    }

    /// Adds some of the node's tiles, and its events in the rest of `span`.
    fn add_tiles(
        &self,
        id: NodeId,
        classes: ClassSet,
        span: Span,
        tiles: &[PackedTile<'_>],
        out: &mut Buckets,
        sieve: &mut Sieve<'_>,
    ) {
        let is_first = out.is_blank();
        let mut done_until = span.start;
        for &PackedTile {
            tile,
            columns,
            bytes,
        } in tiles
        {
            let covered = span_of_tiles(out.level(), tile..tile + 1);
            self.add_events(
                id,
                classes,
                Span::new(done_until, covered.start),
                out,
                sieve,
            );
            match self.node(id).derived {
                Some(_) => out.add_classes_of_tile(tile, columns, classes, bytes),
                None if is_first => out.unpack_tile(tile, columns, bytes),
                None => out.add_tile(tile, columns, bytes),
            }
            done_until = covered.end;
        }
        self.add_events(id, classes, Span::new(done_until, span.end), out, sieve);
    }

    /// Adds the node's events within `clip` if they pass `sieve`. `classes` filters a trimmed node.
    pub(super) fn add_events(
        &self,
        id: NodeId,
        classes: ClassSet,
        clip: Span,
        out: &mut Buckets,
        sieve: &mut Sieve<'_>,
    ) {
        if clip.is_empty() {
            return;
        }
        let wants_union = self.node(id).busy == Busy::Union;
        let mut stretches = Vec::new();
        self.for_each_block(id, classes, clip, &mut |first, columns, rows| {
            let rows = sieve(first, columns, rows);
            out.add(columns, rows, clip);
            if wants_union {
                let events = bits(rows).map(|row| columns.event(row));
                stretches.extend(
                    events.map(|event| Span::new(event.start, event.end()).intersection(clip)),
                );
            }
        });
        // Each lane's are in order already, which a merge sort makes use of.
        stretches.sort_by_key(|stretch| stretch.start);
        let mut reach = clip.start;
        for stretch in stretches {
            if stretch.end > reach {
                out.add_to_union(Span::new(stretch.start.max(reach), stretch.end));
                reach = stretch.end;
            }
        }
    }
}
