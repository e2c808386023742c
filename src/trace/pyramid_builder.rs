//! Building a node's pyramid in one pass over its events, in memory that does not grow with them.

use super::time::Span;
use std::io;

use super::buckets::Buckets;
use super::catalog::{Node, NodeId, Trace};
use super::derived::{ClassSet, Derived};
use super::progress::{BuildError, Progress};
use super::pyramid::{HIGHEST_LEVEL, Pyramid, StoredTile, span_of_tiles, tiles_of_span};
use super::store::BlockRef;
use super::store_writer::{BlockBuffer, BlockEntry, StoreWriter};

/// A tile is stored if this many events start in it, so the finest stored buckets hold 16 to 32.
pub const DENSE_TILE_EVENTS: u64 = 1024;

/// A tile with fewer events is not looked into, since its halves would seldom be dense.
const REFINED_TILE_EVENTS: u64 = 2 * DENSE_TILE_EVENTS;

/// Spans with more events are split before they are scanned, which keeps the buckets in the CPU's
/// cache.
const BATCH_EVENTS: u64 = 32 * DENSE_TILE_EVENTS;
const MAX_BATCH_LEVELS: u32 = 6;

impl BlockEntry for StoredTile {
    fn block(&mut self) -> &mut BlockRef {
        &mut self.block
    }
}

struct PyramidBuilder<'a> {
    trace: &'a Trace,
    node: NodeId,
    store: &'a StoreWriter,
    progress: &'a Progress,
    /// One buffer a level, so that the tiles which a frame reads lie side by side.
    levels: Vec<BlockBuffer<StoredTile>>,
    spare: Vec<Buckets>,
}

impl Node {
    /// One with too few events for any dense tile needs none, and a filtered one or a small group
    /// uses those of its bases.
    pub(super) fn lacks_pyramid(&self) -> bool {
        let is_filtered = matches!(self.derived, Some(Derived::Filtered { .. }));
        self.pyramid.is_none()
            && self.events >= DENSE_TILE_EVENTS
            && !is_filtered
            && self.summands.is_empty()
    }
}

pub fn build_pyramid(
    trace: &Trace,
    id: NodeId,
    store: &StoreWriter,
    progress: &Progress,
) -> Result<Pyramid, BuildError> {
    let extent = trace.node(id).extent.unwrap_or_default();
    // The groups that it is a summand of read it at their own levels.
    let groups = trace.ancestry(id).skip(1).map(|group| trace.node(group));
    let served = groups
        .filter(|group| group.summands.contains(&id))
        .filter_map(|group| group.extent)
        .fold(extent, Span::hull);
    let top_level = (0..HIGHEST_LEVEL)
        .find(|&level| tiles_of_span(level, served).size_hint().0 <= 2)
        .unwrap_or(HIGHEST_LEVEL);
    let levels = (0..=top_level).map(|_| BlockBuffer::default()).collect();
    let mut builder = PyramidBuilder {
        trace,
        node: id,
        store,
        progress,
        levels,
        spare: Vec::new(),
    };
    for tile in tiles_of_span(top_level, extent) {
        let root = builder.build(top_level, tile)?;
        builder.spare.push(root);
    }
    let mut tiles = Vec::new();
    for level in builder.levels {
        tiles.extend(level.finish(store)?);
    }
    Ok(Pyramid {
        tiles: store.append_array(&tiles)?,
        top_level,
    })
}

impl PyramidBuilder<'_> {
    /// Stores the dense tiles at and below this one, and returns its buckets.
    fn build(&mut self, level: u32, tile: i64) -> Result<Buckets, BuildError> {
        let span = span_of_tiles(level, tile..tile + 1);
        let mut events = 0;
        self.trace
            .for_each_lane(self.node, span, &mut |lane| events += lane.estimate(span));
        if events <= BATCH_EVENTS || level == 0 {
            let buckets = self.scan(level, tile, events)?;
            self.progress.advance(buckets.events_in_tile(tile))?;
            return Ok(buckets);
        }
        let mut pair = self.spare.pop().unwrap_or_default();
        pair.reset(level - 1, 2 * tile..2 * tile + 2);
        for half in pair.tiles() {
            let buckets = self.build(level - 1, half)?;
            pair.copy_tile(half, &buckets);
            self.spare.push(buckets);
        }
        pair.halve();
        self.store_if_dense(&pair, tile)?;
        Ok(pair)
    }

    /// Like [`Self::build`], by adding the events up at a level where few tiles should need
    /// refining.
    fn scan(&mut self, level: u32, tile: i64, expected_events: u64) -> Result<Buckets, BuildError> {
        let fine_tiles = (expected_events / (REFINED_TILE_EVENTS * 5 / 8) + 1).next_power_of_two();
        let depth = fine_tiles.ilog2().min(MAX_BATCH_LEVELS).min(level);
        let mut buckets = self.spare.pop().unwrap_or_default();
        buckets.reset(level - depth, tile << depth..(tile + 1) << depth);
        let span = span_of_tiles(level, tile..tile + 1);
        self.trace.add_events(
            self.node,
            ClassSet::ALL,
            span,
            &mut buckets,
            &mut |_, _, rows| rows,
        );
        buckets.settle();

        for fine_tile in buckets.tiles() {
            let events = buckets.events_in_tile(fine_tile);
            if events >= REFINED_TILE_EVENTS && buckets.level() > 0 {
                // A burst, which needs finer levels than its neighbours.
                self.progress.check()?;
                let refined = self.scan(buckets.level(), fine_tile, events)?;
                self.spare.push(refined);
            } else {
                self.store_if_dense(&buckets, fine_tile)?;
            }
        }
        while buckets.level() < level {
            buckets.halve();
            buckets
                .tiles()
                .try_for_each(|tile| self.store_if_dense(&buckets, tile))?;
        }
        Ok(buckets)
    }

    fn store_if_dense(&mut self, buckets: &Buckets, tile: i64) -> io::Result<()> {
        if buckets.events_in_tile(tile) < DENSE_TILE_EVENTS {
            return Ok(());
        }
        let level = buckets.level();
        let out = &mut self.levels[level as usize];
        let only_classes = self.trace.node(self.node).derived.is_some();
        let columns = buckets.pack_tile(tile, only_classes, |values| out.push_column(values));
        out.end_block(
            self.store,
            StoredTile {
                level,
                columns,
                tile,
                block: BlockRef::default(),
            },
        )
    }
}
