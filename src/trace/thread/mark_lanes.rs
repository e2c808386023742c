//! Packing shader data, markers and events into lanes.

use std::collections::BTreeMap;

use super::builder::Collected;
use super::isa::Isa;
use super::marks::{Mark, MarkNames, MarkerMap, ShaderRecord, SlotRecords};
use super::model::SlotPlace;
use crate::trace::cache::Cache;
use crate::trace::store::Store;
use crate::trace::{
    BuildError, Lane, LaneReader, Progress, Span, Stacking, Time, TraceBuilder, TrackSet, Warnings,
};

/// What the readers found, which can be decoded only once the waves are there.
#[derive(Default)]
pub struct PendingMarks {
    pub map: MarkerMap,
    /// By engine, CU, SIMD and slot.
    pub records: BTreeMap<[u32; 4], Vec<ShaderRecord>>,
    pub events: BTreeMap<u32, Vec<(Time, Mark)>>,
}

#[derive(Default)]
pub struct MarkLanes {
    /// By engine, CU, SIMD and slot.
    pub slots: BTreeMap<[u32; 4], Vec<Lane>>,
    pub engines: BTreeMap<u32, Vec<Lane>>,
    pub marks: Vec<Mark>,
}

/// The waves that are in the store already.
pub struct Context<'a> {
    pub builder: &'a TraceBuilder,
    pub collected: &'a Collected,
    pub isa: &'a Isa,
}

impl PendingMarks {
    pub fn pack(
        mut self,
        context: &Context<'_>,
        cache: &Cache,
        warnings: &Warnings,
        progress: &Progress,
    ) -> Result<MarkLanes, BuildError> {
        let store = context.builder.store.snapshot()?;
        let mut tracks = TrackSet::new(TrackSet::EVENTS_IN_MEMORY, cache.clone());
        let mut names = MarkNames::default();
        for (&place @ [engine, cu, simd, slot], records) in &mut self.records {
            records.sort_by_key(|record| record.time);
            let occupancy = context
                .collected
                .occupancy
                .get(&place)
                .into_iter()
                .flatten();
            let ends = occupancy
                .filter_map(|lane| lane.extent)
                .map(|extent| extent.end);
            let records = SlotRecords {
                place: format!("SE {engine} CU {cu} slot {simd}-{slot}"),
                records,
                code_object_at: &|time| {
                    let by_kernel = || {
                        self.map
                            .kernels
                            .get(context.kernel_at(&store, place, time)?)
                            .copied()
                    };
                    context
                        .object_of_latest_token(&store, place, time)
                        .or_else(by_kernel)
                },
                end: ends
                    .chain(records.last().map(|record| record.time))
                    .max()
                    .unwrap_or_default(),
            };
            let track = tracks.add_track(Stacking::Nested);
            self.map.decode(&records, &mut names, warnings, |event| {
                tracks.push(track, event)
            })?;
        }
        for events in self.events.values() {
            let track = tracks.add_track(Stacking::Flat);
            events
                .iter()
                .try_for_each(|(time, mark)| tracks.push(track, names.event(mark, *time)))?;
        }
        let mut lanes = tracks.pack(context.builder, progress)?.into_iter();
        Ok(MarkLanes {
            slots: self.records.into_keys().zip(&mut lanes).collect(),
            engines: self.events.into_keys().zip(lanes).collect(),
            marks: names.into_list(),
        })
    }
}

impl Context<'_> {
    fn object_of_latest_token(&self, store: &Store, place: [u32; 4], time: Time) -> Option<u64> {
        let [engine, cu, simd, slot] = place;
        let slot = self
            .collected
            .slots
            .get(&SlotPlace { engine, simd, slot })
            .filter(|it| it.cu == Some(cu))?;
        let index = store
            .partition_point(slot.waves, |wave| wave.begin <= time)
            .checked_sub(1)?;
        let wave = Some(store.get(slot.waves, index)).filter(|wave| time <= wave.extent.end)?;
        let lane = LaneReader {
            store,
            lane: &slot.tokens,
        };
        let latest = lane
            .partition_point(wave.ordinals(), |token| token.start <= time)
            .checked_sub(1);
        let token = lane.get(latest.filter(|&ordinal| ordinal >= wave.first_token)?)?;
        self.isa.get(token.name).map(|row| row.code_object)
    }

    fn kernel_at(&self, store: &Store, place: [u32; 4], time: Time) -> Option<&str> {
        let mut kernel = None;
        for lane in self.collected.occupancy.get(&place)? {
            LaneReader { store, lane }
                .for_each_in(Span::instant(time), |_, wave| kernel = Some(wave.name));
        }
        self.collected
            .kernels
            .get(&kernel?)
            .map(|kernel| kernel.name.as_str())
    }
}
