//! Tiles that frames had to add up from events, kept for the frames that follow.
//!
//! A pan, a scroll or a step of a zoom then adds up only the tiles that it brings into view.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::buckets::Buckets;
use super::catalog::{NodeId, Trace};
use super::derived::ClassSet;
use super::lane::rows_at_least;
use super::packing::{bits, pack};
use super::pyramid::{PackedTile, span_of_tiles, tiles_of_span};
use super::pyramid_builder::DENSE_TILE_EVENTS;
use super::store_writer::lock;
use super::time::Ticks;

/// From so many events on, a tile is too dear to add up in each frame.
pub const CROWDED_TILE_EVENTS: u64 = DENSE_TILE_EVENTS / 4;

/// What has not been used while so many bytes were added is dropped.
const GENERATION_BYTES: usize = 8 << 20;
const BYTES_BESIDE_A_TILE: usize = 64;

/// A row starts afresh beyond this, which is five windows of 3,840 pixels.
const MOST_TILES_OF_A_ROW: usize = 600;

/// The longest event of a tile that no row may take for its events.
const UNUSABLE: Ticks = Ticks(i64::MAX);

type Rows = FxHashMap<(NodeId, u32), Arc<Mutex<RecentRow>>>;

#[derive(Default)]
pub struct RecentTiles {
    /// By node and level: the young generation, then the old.
    generations: Mutex<[Rows; 2]>,
    young_bytes: AtomicUsize,
}

/// The tiles of one node at one level.
#[derive(Default)]
pub struct RecentRow {
    tiles: BTreeMap<i64, RecentTile>,
    bytes: Vec<u8>,
}

struct RecentTile {
    events: u64,
    /// Of the events that overlap it, if that is a bucket or more.
    longest: Ticks,
    columns: u32,
    offset: usize,
}

impl RecentTiles {
    pub fn row(&self, id: NodeId, level: u32) -> Arc<Mutex<RecentRow>> {
        let [young, old] = &mut *lock(&self.generations);
        if self.young_bytes.load(Relaxed) > GENERATION_BYTES {
            self.young_bytes.store(0, Relaxed);
            *old = std::mem::take(young);
        }
        Arc::clone(young.entry((id, level)).or_insert_with(|| old.remove(&(id, level)).unwrap_or_default()))
    }
}

impl RecentRow {
    /// Adds up those of `wanted` that it lacks, in `room`. They are in order.
    pub fn fill(&mut self, trace: &Trace, id: NodeId, level: u32, wanted: &[i64], room: &mut Buckets) {
        if self.tiles.len() > MOST_TILES_OF_A_ROW.max(2 * wanted.len()) {
            *self = Self::default();
        }
        let lacking = Vec::from_iter(wanted.iter().copied().filter(|tile| !self.tiles.contains_key(tile)));
        let (bytes_before, only_classes) = (self.bytes.len(), trace.node(id).derived.is_some());
        for run in lacking.chunk_by(|left, right| left + 1 == *right) {
            room.reset(level, run[0]..run[0] + run.len() as i64);
            let (span, mut longest) = (span_of_tiles(level, room.tiles()), vec![Ticks(0); run.len()]);
            trace.add_events(id, ClassSet::ALL, span, room, &mut |_, events, rows| {
                // Without counts, an event of no length would leave no mark.
                let lost = if only_classes { !rows_at_least(events, Ticks(1)) } else { 0 };
                for row in bits(rows & (lost | rows_at_least(events, Ticks(1 << level)))) {
                    let event = events.event(row);
                    let length = if event.length() == Ticks(0) { UNUSABLE } else { event.length() };
                    for tile in tiles_of_span(level, event.footprint().intersection(span)) {
                        let longest = &mut longest[(tile - run[0]) as usize];
                        *longest = length.max(*longest);
                    }
                }
                rows
            });
            room.settle();
            for (&tile, longest) in run.iter().zip(longest) {
                let offset = self.bytes.len();
                let columns = room.pack_tile(tile, only_classes, |values| pack(values, &mut self.bytes));
                self.tiles
                    .insert(tile, RecentTile { events: room.events_in_tile(tile), longest, columns, offset });
            }
        }
        let added = self.bytes.len() - bytes_before + lacking.len() * BYTES_BESIDE_A_TILE;
        trace.recent.young_bytes.fetch_add(added, Relaxed);
    }

    /// Leaves out the sparse ones with an event of `wide` or longer, which a row draws apart from its strip.
    pub fn tiles(&self, tiles: Range<i64>, wide: Option<Ticks>) -> impl Iterator<Item = PackedTile<'_>> {
        let is_usable =
            move |it: &RecentTile| it.events >= CROWDED_TILE_EVENTS || it.longest < wide.unwrap_or(UNUSABLE);
        let usable = self.tiles.range(tiles).filter(move |(_, it)| is_usable(it));
        usable.map(|(&tile, it)| PackedTile { tile, columns: it.columns, bytes: &self.bytes[it.offset..] })
    }
}
