//! Tiles that frames had to add up from events, kept for the frames that follow.
//!
//! A pan, a scroll or a step of a zoom then adds up only the tiles that it brings into view.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::buckets::Buckets;
use super::catalog::{NodeId, Trace};
use super::derived::ClassSet;
use super::event::rows_at_least;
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

#[derive(Clone, Copy, Default)]
struct Content {
    events: u64,
    /// Of the events that overlap the tile. One shorter than a bucket may be left out.
    longest: Ticks,
}

struct RecentTile {
    content: Content,
    columns: u32,
    offset: usize,
}

impl RecentTiles {
    pub fn row(&self, id: NodeId, level: u32) -> Arc<Mutex<RecentRow>> {
        let [young, old] = &mut *lock(&self.generations);
        if self.young_bytes.load(Relaxed) > GENERATION_BYTES {
            self.young_bytes.store(0, Relaxed);
            let unused = std::mem::replace(old, std::mem::take(young));
            // Freeing them takes 2 ms, for which every row of the frame would wait at the lock.
            rayon::spawn(move || drop(unused));
        }
        Arc::clone(
            young
                .entry((id, level))
                .or_insert_with(|| old.remove(&(id, level)).unwrap_or_default()),
        )
    }

    fn existing_row(&self, id: NodeId, level: u32) -> Option<Arc<Mutex<RecentRow>>> {
        lock(&self.generations)
            .iter()
            .find_map(|rows| rows.get(&(id, level)).cloned())
    }
}

impl RecentRow {
    /// Works out those of `wanted` that it lacks, in `room`. They are in order.
    pub fn fill(
        &mut self,
        trace: &Trace,
        id: NodeId,
        level: u32,
        wanted: &[i64],
        room: &mut Buckets,
    ) {
        if self.tiles.len() > MOST_TILES_OF_A_ROW.max(2 * wanted.len()) {
            *self = Self::default();
        }
        let lacking = Vec::from_iter(
            wanted
                .iter()
                .copied()
                .filter(|tile| !self.tiles.contains_key(tile)),
        );
        if lacking.is_empty() {
            return;
        }
        let bytes_before = self.bytes.len();
        let only_classes = trace.node(id).derived.is_some();
        let finer = level
            .checked_sub(1)
            .and_then(|finer| trace.recent.existing_row(id, finer));
        let finer = finer.as_deref().map(lock);
        let with_halves = |tile: i64| {
            finer
                .as_deref()
                .filter(|it| it.tiles.range(2 * tile..2 * tile + 2).count() == 2)
        };
        for run in lacking.chunk_by(|&left, &right| {
            left + 1 == right && with_halves(left).is_some() == with_halves(right).is_some()
        }) {
            let tiles = run[0]..run[0] + run.len() as i64;
            let contents = match with_halves(run[0]) {
                Some(finer) => finer.join_halves(level, tiles, room),
                None => add_up(trace, id, level, tiles, room),
            };
            for (&tile, content) in run.iter().zip(contents) {
                let offset = self.bytes.len();
                let columns =
                    room.pack_tile(tile, only_classes, |values| pack(values, &mut self.bytes));
                self.tiles.insert(
                    tile,
                    RecentTile {
                        content,
                        columns,
                        offset,
                    },
                );
            }
        }
        let added = self.bytes.len() - bytes_before + lacking.len() * BYTES_BESIDE_A_TILE;
        trace.recent.young_bytes.fetch_add(added, Relaxed);
    }

    /// Leaves in `room` some tiles of the level above its own, which is what a zoom out needs.
    fn join_halves(&self, level: u32, tiles: Range<i64>, room: &mut Buckets) -> Vec<Content> {
        let mut contents = vec![Content::default(); tiles.clone().count()];
        room.reset(level - 1, 2 * tiles.start..2 * tiles.end);
        for (&tile, half) in self.tiles.range(room.tiles()) {
            room.unpack_tile(tile, half.columns, &self.bytes[half.offset..]);
            let whole = &mut contents[((tile >> 1) - tiles.start) as usize];
            whole.events += half.content.events;
            whole.longest = whole.longest.max(half.content.longest);
        }
        room.halve();
        contents
    }

    /// Leaves out the sparse ones with an event of `wide` or longer, which a row draws apart from
    /// its strip.
    pub fn tiles(
        &self,
        tiles: Range<i64>,
        wide: Option<Ticks>,
    ) -> impl Iterator<Item = PackedTile<'_>> {
        let is_usable = move |it: Content| {
            it.events >= CROWDED_TILE_EVENTS || it.longest < wide.unwrap_or(UNUSABLE)
        };
        let usable = self
            .tiles
            .range(tiles)
            .filter(move |(_, it)| is_usable(it.content));
        usable.map(|(&tile, it)| PackedTile {
            tile,
            columns: it.columns,
            bytes: &self.bytes[it.offset..],
        })
    }
}

/// Leaves in `room` the tiles as their events make them.
fn add_up(
    trace: &Trace,
    id: NodeId,
    level: u32,
    tiles: Range<i64>,
    room: &mut Buckets,
) -> Vec<Content> {
    let span = span_of_tiles(level, tiles.clone());
    let mut longest = vec![Ticks(0); tiles.clone().count()];
    let has_counts = trace.node(id).derived.is_none();
    room.reset(level, tiles.clone());
    trace.add_events(id, ClassSet::ALL, span, room, &mut |_, events, rows| {
        // Without counts, an event of no length would leave no mark.
        let lost = if has_counts {
            0
        } else {
            !rows_at_least(events, Ticks(1))
        };
        for event in bits(rows & (lost | rows_at_least(events, Ticks(1 << level))))
            .map(|row| events.event(row))
        {
            let length = if event.length() == Ticks(0) {
                UNUSABLE
            } else {
                event.length()
            };
            for tile in tiles_of_span(level, event.footprint().intersection(span)) {
                let longest = &mut longest[(tile - tiles.start) as usize];
                *longest = length.max(*longest);
            }
        }
        rows
    });
    room.settle();
    tiles
        .zip(longest)
        .map(|(tile, longest)| Content {
            events: room.events_in_tile(tile),
            longest,
        })
        .collect()
}
