//! The fields of the packets that are not about single instructions.

use super::layouts::PacketType;
use crate::read::thread::events::EventType;
use crate::read::thread::raw::header::StreamHeader;
use crate::read::thread::raw::record::{
    Launcher, Record, RegisterWrite, StartCause, WavePlace, WaveStart, field,
};
use crate::trace::BuildError;
use crate::trace::thread::MarkKind;

/// Of the registers that are set at once, the kind that starts a dispatch.
const DISPATCH_INITIATOR: u64 = 2;

/// Most packets are one record. One of type `Misc` has a flag for each of several events.
#[inline(never)]
pub fn for_each_record(
    header: &StreamHeader,
    kind: PacketType,
    word: u64,
    mut visit: impl FnMut(Record) -> Result<(), BuildError>,
) -> Result<(), BuildError> {
    if kind != PacketType::Misc {
        return record(header, kind, word).map_or(Ok(()), visit);
    }
    let first = if header.generation == 10 {
        EventType::PACKET_LOSS
    } else {
        EventType::SPM_SAMPLE
    };
    let flags = [
        (16, first),
        (17, EventType::GC_RINSE),
        (19, EventType::CONTEXT_SAVE),
        (20, EventType::TRACE_STALL_BEGIN),
        (21, EventType::TRACE_STALL_END),
        (22, EventType::DIDT_STALL_BEGIN),
        (23, EventType::DIDT_STALL_END),
    ];
    for (bit, event) in flags {
        if field(word, bit, 1) == 1 {
            visit(Record::Event(event))?;
        }
    }
    Ok(())
}

fn record(header: &StreamHeader, kind: PacketType, word: u64) -> Option<Record> {
    match kind {
        PacketType::WaveStart | PacketType::ExtendedWaveStart => {
            wave_start(header, word).map(Record::WaveStart)
        }
        PacketType::WaveEnd => {
            let place = place_at(header, word, 8, 15);
            Some(Record::WaveEnd {
                place,
                is_traced: is_traced(header, place),
            })
        }
        PacketType::Address => Some(Record::Address {
            place: WavePlace {
                cu: header.cu,
                simd: header.simd,
                slot: field(word, 11, 5) as u8,
            },
            address: field(word, 16, 46) << 2,
        }),
        PacketType::Register => Some(Record::Register(RegisterWrite {
            launcher: launcher_at(word, 7),
            is_compute: field(word, 15, 1) == 1,
            address: field(word, 16, 16) as u16,
            value: field(word, 32, 32) as u32,
        })),
        PacketType::RegisterInit => {
            let is_dispatch = field(word, 18, 2) == DISPATCH_INITIATOR && field(word, 20, 1) == 1;
            is_dispatch.then_some(Record::Dispatch(launcher_at(word, 14)))
        }
        PacketType::Event => event_of(field(word, 18, 6)).map(Record::Event),
        PacketType::ShaderData => shader_data(header, word, 32, MarkKind::Data),
        PacketType::ShortShaderData => shader_data(header, word, 8, MarkKind::ImmediateData),
        _ => None,
    }
}

/// The shader array, the SIMD and the WGP follow one another in every packet that has them.
fn place_at(header: &StreamHeader, word: u64, array_bit: u32, slot_bit: u32) -> WavePlace {
    let wgp = field(
        word,
        array_bit + 3,
        if header.generation >= 12 { 4 } else { 3 },
    );
    WavePlace {
        cu: (field(word, array_bit, 1) << 7 | wgp) as u8,
        simd: field(word, array_bit + 1, 2) as u8,
        slot: field(word, slot_bit, 5) as u8,
    }
}

fn launcher_at(word: u64, pipe_bit: u32) -> Launcher {
    Launcher {
        pipe: field(word, pipe_bit, 2) as u8,
        micro_engine: field(word, pipe_bit + 2, 1) as u8,
    }
}

fn is_traced(header: &StreamHeader, place: WavePlace) -> bool {
    place.cu == header.cu && place.simd == header.simd
}

fn wave_start(header: &StreamHeader, word: u64) -> Option<WaveStart> {
    let is_gfx12 = header.generation >= 12;
    let place = place_at(header, word, 7, if is_gfx12 { 15 } else { 13 });
    // No wave has over 64 threads, so greater counts are codes.
    let cause = match field(word, 25, 7) {
        66 | 67 | 70 | 71 => StartCause::ContextSave,
        68 | 69 | 72..=75 => StartCause::ContextRestore,
        76..90 => return None,
        _ => StartCause::Launch,
    };
    Some(WaveStart {
        place,
        is_traced: is_traced(header, place),
        launcher: launcher_at(word, if is_gfx12 { 20 } else { 21 }),
        cause,
    })
}

fn event_of(id: u64) -> Option<EventType> {
    match id {
        0x04 | 0x06 | 0x14 | 0x16 => Some(EventType::CACHE_FLUSH),
        0x07 => Some(EventType::PARTIAL_FLUSH),
        0x28 => Some(EventType::BOTTOM_OF_PIPE),
        0x36 => Some(EventType::TRACE_FLUSH),
        _ => None,
    }
}

fn shader_data(
    header: &StreamHeader,
    word: u64,
    value_bits: u32,
    kind: MarkKind,
) -> Option<Record> {
    if header.generation >= 12 {
        let is_from_trap = field(word, 22 + value_bits, 2) != 0;
        return Some(Record::ShaderData {
            place: place_at(header, word, 10, 17),
            value: field(word, 22, value_bits) as u32,
            kind: if is_from_trap {
                MarkKind::TrapData
            } else {
                kind
            },
        });
    }
    // gfx11 also reports the active lanes in such packets.
    let is_lane_mask = header.generation == 11 && field(word, 14, 1) == 1;
    (!is_lane_mask).then_some(Record::ShaderData {
        place: place_at(header, word, 8, 15),
        value: field(word, 20, value_bits) as u32,
        kind,
    })
}
