//! The two trees of a thread trace: traced slots, and the occupancy of every slot.

use std::collections::BTreeMap;

use super::clocks::Alignment;
use super::model::{Slot, SlotPlace, WaveRecord};
use crate::trace::store::Array;
use crate::trace::{Busy, Lane, NodeId, Span, TraceBuilder};

pub struct WrittenSlot {
    pub tokens: Lane,
    pub states: Lane,
    pub waves: Array<WaveRecord>,
    /// From the first wave's begin to the last one's end.
    pub extent: Span,
}

/// Nodes in order of their place, such as engine, SIMD and slot.
type Placed = Vec<(Vec<u32>, NodeId)>;

/// Groups the nodes whose places differ only in the last number, which is then dropped.
fn group(builder: &mut TraceBuilder, nodes: &Placed, label: impl Fn(u32) -> String) -> Placed {
    let parent = |place: &[u32]| place[..place.len() - 1].to_vec();
    let add_group = |members: &[(Vec<u32>, NodeId)]| {
        let place = parent(&members[0].0);
        let children = members.iter().map(|(_, id)| *id).collect();
        let id = builder.add_group(label(place[place.len() - 1]), children, Busy::Mean);
        (place, id)
    };
    nodes.chunk_by(|left, right| parent(&left.0) == parent(&right.0)).map(add_group).collect()
}

pub fn add_token_nodes(
    builder: &mut TraceBuilder,
    written: &BTreeMap<SlotPlace, WrittenSlot>,
    alignment: &Alignment,
) -> (Vec<NodeId>, Vec<Slot>) {
    let (mut slots, mut lanes, mut first_wave) = (Vec::new(), Placed::new(), 0);
    for (&place, slot) in written {
        let (label, offset) = (format!("{}-{}", place.simd, place.slot), alignment.offset(place.engine));
        let node = builder.add_lane(label.clone(), slot.tokens, offset);
        let states = builder.add_lane(label, slot.states, offset);
        builder.set_companion(node, states);
        slots.push(Slot { place, node, waves: slot.waves, first_wave, checkpoints: Array::default() });
        lanes.push((vec![place.engine, place.simd, place.slot], node));
        first_wave += slot.waves.len() as u32;
    }
    let simds = group(builder, &lanes, |simd| format!("SIMD {simd}"));
    let engines = group(builder, &simds, |engine| format!("SE {engine}"));
    (engines.into_iter().map(|(_, id)| id).collect(), slots)
}

pub fn add_occupancy_nodes(
    builder: &mut TraceBuilder,
    tracks: &BTreeMap<[u32; 4], Vec<Lane>>,
    alignment: &Alignment,
    gfxip: u32,
) -> Vec<NodeId> {
    let add_slot = |(place @ [engine, _, simd, slot], lanes): (&[u32; 4], &Vec<Lane>)| {
        (place.to_vec(), builder.add_track(format!("{simd}-{slot}"), lanes, alignment.offset(*engine)))
    };
    let slots = tracks.iter().map(add_slot).collect();
    let simds = group(builder, &slots, |simd| format!("SIMD {simd}"));
    let units = group(builder, &simds, |cu| unit_name(cu, gfxip));
    group(builder, &units, |engine| format!("SE {engine}")).into_iter().map(|(_, id)| id).collect()
}

pub fn unit_name(cu: u32, gfxip: u32) -> String {
    match gfxip {
        // From gfx10 on, bit 7 is the shader array.
        10.. => format!("SA {} WGP {}", cu >> 7, cu & 0x7f),
        _ => format!("CU {cu}"),
    }
}
