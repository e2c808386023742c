//! The two trees of a thread trace: traced slots, and the occupancy of every slot.

use std::collections::{BTreeMap, BTreeSet};

use super::clocks::Alignment;
use super::kinds::TokenType;
use super::mark_lanes::MarkLanes;
use super::model::{Slot, SlotPlace, WaveRecord};
use super::resume::ResumePoint;
use crate::trace::store::Array;
use crate::trace::{Busy, Lane, NodeId, Span, TraceBuilder};

pub struct WrittenSlot {
    pub tokens: Lane,
    pub states: Lane,
    pub waves: Array<WaveRecord>,
    pub resume_points: Array<ResumePoint>,
    /// From the first wave's begin to the last one's end.
    pub extent: Span,
    pub cu: Option<u32>,
    pub by_class: [u64; TokenType::ALL.len()],
}

/// Nodes in order of their place, such as engine, SIMD and slot.
type Placed = Vec<(Vec<u32>, NodeId)>;

pub struct Trees<'a> {
    pub builder: &'a mut TraceBuilder,
    pub alignment: &'a Alignment,
    pub marks: &'a MarkLanes,
}

/// The roots of the tree of occupancy, and its nodes for each engine, CU, SIMD and slot.
pub struct Occupancy {
    pub engines: BTreeMap<u32, NodeId>,
    pub slots: BTreeMap<[u32; 4], NodeId>,
    pub marks: BTreeMap<[u32; 4], Vec<NodeId>>,
}

impl Trees<'_> {
    pub fn add_occupancy(
        &mut self,
        tracks: &BTreeMap<[u32; 4], Vec<Lane>>,
        gfxip: u32,
    ) -> Occupancy {
        let mut placed = Placed::new();
        let mut slots = BTreeMap::new();
        let mut marks = BTreeMap::new();
        let places: BTreeSet<_> = tracks
            .keys()
            .chain(self.marks.slots.keys())
            .copied()
            .collect();
        for place @ [engine, _, simd, slot] in places {
            let lanes = tracks.get(&place).map_or(&[][..], Vec::as_slice);
            let node = self.builder.add_track(
                format!("{simd}-{slot}"),
                lanes,
                self.alignment.offset(engine),
            );
            let mark_lanes = self.add_mark_lanes("marks", self.marks.slots.get(&place), engine);
            placed.extend(
                [node]
                    .iter()
                    .chain(&mark_lanes)
                    .map(|&id| (place.to_vec(), id)),
            );
            slots.insert(place, node);
            marks.extend((!mark_lanes.is_empty()).then_some((place, mark_lanes)));
        }
        let simds = self.group(&placed, |simd| format!("SIMD {simd}"));
        let units = self.group(&simds, |cu| unit_name(cu, gfxip));
        Occupancy {
            engines: self.group_engines(units, self.marks.engines.keys().copied()),
            slots,
            marks,
        }
    }

    pub fn add_tokens(
        &mut self,
        written: &BTreeMap<SlotPlace, WrittenSlot>,
        occupancy: &Occupancy,
    ) -> (Vec<NodeId>, Vec<Slot>) {
        let mut slots = Vec::new();
        let mut lanes = Placed::new();
        let mut first_wave = 0;
        for (&place @ SlotPlace { engine, simd, slot }, written) in written {
            let label = format!("{simd}-{slot}");
            let offset = self.alignment.offset(engine);
            let node = self.builder.add_lane(label.clone(), written.tokens, offset);
            let states = self.builder.add_lane(label, written.states, offset);
            self.builder.set_companion(node, states);
            let on_chip = written.cu.map(|cu| [engine, cu, simd, slot]);
            let marks = self.add_mark_lanes(
                "marks",
                on_chip.and_then(|it| self.marks.slots.get(&it)),
                engine,
            );
            lanes.extend(
                [node]
                    .iter()
                    .chain(&marks)
                    .map(|&id| (vec![engine, simd, slot], id)),
            );
            slots.push(Slot {
                place,
                node,
                occupancy: on_chip.and_then(|it| occupancy.slots.get(&it).copied()),
                marks,
                waves: written.waves,
                first_wave,
                resume_points: written.resume_points,
            });
            first_wave += written.waves.len() as u32;
        }
        let simds = self.group(&lanes, |simd| format!("SIMD {simd}"));
        let engines: BTreeSet<u32> = written.keys().map(|place| place.engine).collect();
        (
            self.group_engines(simds, engines.into_iter())
                .into_values()
                .collect(),
            slots,
        )
    }

    /// Puts the events of `with_events` above their other rows.
    fn group_engines(
        &mut self,
        rows: Placed,
        with_events: impl Iterator<Item = u32>,
    ) -> BTreeMap<u32, NodeId> {
        let mut placed = Placed::new();
        for engine in with_events {
            let mark_lanes = self.add_mark_lanes("Events", self.marks.engines.get(&engine), engine);
            placed.extend(mark_lanes.into_iter().map(|id| (vec![engine, 0], id)));
        }
        placed.extend(rows);
        placed.sort_by_key(|(place, _)| place[0]);
        let engines = self.group(&placed, |engine| format!("SE {engine}"));
        engines
            .into_iter()
            .map(|(place, id)| (place[0], id))
            .collect()
    }

    /// Only the first is named, since the others are its deeper levels.
    fn add_mark_lanes(
        &mut self,
        label: &str,
        lanes: Option<&Vec<Lane>>,
        engine: u32,
    ) -> Vec<NodeId> {
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        let offset = self.alignment.offset(engine);
        let lanes = lanes.into_iter().flatten().zip(labels);
        lanes
            .map(|(&lane, label)| self.builder.add_mark_lane(label.to_owned(), lane, offset))
            .collect()
    }

    /// Groups the nodes whose places differ only in the last number, which is then dropped.
    fn group(&mut self, nodes: &Placed, label: impl Fn(u32) -> String) -> Placed {
        let parent = |place: &[u32]| place[..place.len() - 1].to_vec();
        let add_group = |members: &[(Vec<u32>, NodeId)]| {
            let place = parent(&members[0].0);
            let children = members.iter().map(|(_, id)| *id).collect();
            let id = self
                .builder
                .add_group(label(place[place.len() - 1]), children, Busy::Mean);
            (place, id)
        };
        nodes
            .chunk_by(|left, right| parent(&left.0) == parent(&right.0))
            .map(add_group)
            .collect()
    }
}

pub fn unit_name(cu: u32, gfxip: u32) -> String {
    match gfxip {
        // From gfx10 on, bit 7 is the shader array.
        10.. => format!("SA {} WGP {}", cu >> 7, cu & 0x7f),
        _ => format!("CU {cu}"),
    }
}
