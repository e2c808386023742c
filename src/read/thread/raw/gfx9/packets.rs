//! Packets of 2 to 8 bytes, whose low four bits tell their type.

use crate::read::thread::events::EventType;
use crate::read::thread::raw::record::{
    Launcher, Record, RegisterWrite, StartCause, Visitor, WavePlace, WaveStart, field,
};
use crate::read::thread::raw::stream::{Chunk, PacketReader, Stop};
use crate::trace::Time;
use crate::trace::thread::MarkKind;

pub const MISC: u64 = 0;
pub const TIMESTAMP: u64 = 1;
pub const REGISTER: u64 = 2;
pub const WAVE_START: u64 = 3;
pub const COMPUTE_REGISTER: u64 = 5;
pub const WAVE_END: u64 = 6;
pub const CLASS: u64 = 10;
pub const ADDRESS: u64 = 11;
const SHADER_DATA: u64 = 12;
pub const ISSUE: u64 = 13;
pub const COUNTERS: u64 = 14;
const PRIVILEGED_COMPUTE_REGISTER: u64 = 15;
/// By type.
pub const PACKET_BYTES: [u8; 16] = [2, 8, 8, 4, 2, 6, 2, 2, 2, 2, 2, 8, 6, 4, 8, 6];

/// The subject of a packet of type `MISC` after which a timestamp gives the time.
pub const TIME_RESET: u64 = 1;
/// The stream counts time in these.
pub const TICK_CYCLES: i64 = 4;
/// Of one SIMD.
pub const SLOTS: usize = 10;
/// A wave that starts with a greater count is one that saves or restores a context.
const MOST_THREADS: u64 = 64;
pub const DISPATCH_INITIATOR: u16 = 0;
/// Writes to this compute register stand for events.
const EVENT_REGISTER: u16 = 0x7f;
const PARTIAL_FLUSH: u32 = 7;
/// A timestamp follows its reset within a few packets.
const MOST_HELD_PACKETS: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub enum Packet {
    /// Two bits for each slot say what its wave did in this tick.
    Issue { simd: u8, slots: u32 },
    /// What the oldest issued instruction of a wave has turned out to be.
    Class { simd: u8, slot: u8, class: u8 },
}

pub struct Reader<'a, V> {
    visitor: &'a mut V,
    traced_cu: u8,
    time: i64,
    /// What the timestamps read at time 0.
    epoch: Option<i64>,
    /// The packets since a reset of the time, which wait for its timestamp.
    held: Vec<u64>,
    awaits_timestamp: bool,
}

impl<'a, V: Visitor<Packet>> Reader<'a, V> {
    pub fn new(traced_cu: u8, visitor: &'a mut V) -> Self {
        Self {
            visitor,
            traced_cu,
            time: 0,
            epoch: None,
            held: Vec::new(),
            awaits_timestamp: false,
        }
    }

    #[inline(always)]
    fn take(&mut self, word: u64) -> Result<(), Stop> {
        let kind = field(word, 0, 4);
        let ticks = field(word, 4, if kind == MISC { 8 } else { 1 });
        self.time += TICK_CYCLES * ticks.cast_signed();
        if kind == ISSUE {
            let packet = Packet::Issue {
                simd: field(word, 5, 2) as u8,
                slots: field(word, 8, 20) as u32,
            };
            self.visitor.instruction(Time(self.time), packet);
        } else if kind == CLASS {
            let packet = Packet::Class {
                simd: field(word, 9, 2) as u8,
                slot: field(word, 5, 4) as u8,
                class: field(word, 11, 5) as u8,
            };
            self.visitor.instruction(Time(self.time), packet);
        } else if kind != MISC || field(word, 13, 3) != 0 {
            self.take_rare(word)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn take_rare(&mut self, word: u64) -> Result<(), Stop> {
        let place = WavePlace {
            cu: field(word, 6, 4) as u8,
            simd: field(word, 14, 2) as u8,
            slot: field(word, 10, 4) as u8,
        };
        let is_first_array = field(word, 5, 1) == 0;
        let is_traced = place.cu == self.traced_cu && is_first_array;
        let mut time = self.time;
        let record = match field(word, 0, 4) {
            MISC if is_reset(word) => {
                self.awaits_timestamp = true;
                None
            }
            MISC => event_of(field(word, 13, 3)).map(Record::Event),
            WAVE_START => Some(Record::WaveStart(wave_start(word, place, is_traced))),
            WAVE_END => Some(Record::WaveEnd { place, is_traced }),
            ADDRESS => Some(Record::Address {
                place: WavePlace {
                    cu: self.traced_cu,
                    simd: field(word, 9, 2) as u8,
                    slot: field(word, 5, 4) as u8,
                },
                address: field(word, 16, 48) << 2,
            }),
            REGISTER => register(word),
            COMPUTE_REGISTER | PRIVILEGED_COMPUTE_REGISTER => Some(compute_register(word)),
            SHADER_DATA => Some(Record::ShaderData {
                place,
                value: field(word, 16, 32) as u32,
                kind: MarkKind::Data,
            }),
            COUNTERS if is_first_array => {
                // All CUs are sampled at once, and report one after the other.
                time -= TICK_CYCLES * i64::from(place.cu);
                let values = [12, 25, 38, 51].map(|first| field(word, first, 13) as u16);
                Some(Record::Counters {
                    cu: place.cu,
                    bank: field(word, 10, 2) as u8,
                    values,
                })
            }
            _ => None,
        };
        if let Some(record) = record {
            self.visitor.record(Time(time), record)?;
        }
        Ok(())
    }

    #[cold]
    fn hold(&mut self, word: u64) -> Result<(), Stop> {
        if field(word, 0, 4) == TIMESTAMP {
            let stamp = field(word, 16, 48).cast_signed();
            let epoch = *self.epoch.get_or_insert(stamp - self.time + TICK_CYCLES);
            if stamp > epoch {
                self.time = (stamp - epoch) / TICK_CYCLES * TICK_CYCLES;
            }
            return self.finish();
        }
        self.held.push(word);
        if is_reset(word) || self.held.len() == MOST_HELD_PACKETS {
            self.finish()?;
        }
        Ok(())
    }
}

impl<V: Visitor<Packet>> PacketReader for Reader<'_, V> {
    fn read(&mut self, chunk: &Chunk<'_>) -> Result<usize, Stop> {
        let mut position = 0;
        while position < chunk.limit {
            let word = chunk.word_at(position);
            // Zeros are packets in which no time passes, and pad many files.
            if word == 0 {
                position += size_of::<u64>();
                continue;
            }
            let end = position + usize::from(PACKET_BYTES[field(word, 0, 4) as usize]);
            if end > chunk.length {
                return Err(Stop::Cut(chunk.in_file(position)));
            }
            if names_no_slot(word) {
                return Err(Stop::Damaged(chunk.in_file(position)));
            }
            if self.awaits_timestamp {
                self.hold(word)?;
            } else {
                self.take(word)?;
            }
            position = end;
        }
        Ok(position)
    }

    fn finish(&mut self) -> Result<(), Stop> {
        self.awaits_timestamp = false;
        std::mem::take(&mut self.held)
            .into_iter()
            .try_for_each(|word| self.take(word))
    }

    fn has_seen_enough(&self) -> bool {
        self.visitor.has_seen_enough()
    }
}

/// Any four bits are a type, so a slot that does not exist is the only sign of damage.
#[inline(always)]
fn names_no_slot(word: u64) -> bool {
    const SLOT_BIT: [u8; 16] = {
        // Shifting by this leaves one bit, which is a valid slot.
        let mut bits = [63; 16];
        bits[WAVE_START as usize] = 10;
        bits[WAVE_END as usize] = 10;
        bits[SHADER_DATA as usize] = 10;
        bits[CLASS as usize] = 5;
        bits[ADDRESS as usize] = 5;
        bits
    };
    field(word, SLOT_BIT[field(word, 0, 4) as usize].into(), 4) >= SLOTS as u64
}

fn is_reset(word: u64) -> bool {
    field(word, 0, 4) == MISC && field(word, 13, 3) == TIME_RESET
}

fn event_of(subject: u64) -> Option<EventType> {
    match subject {
        2 => Some(EventType::PACKET_LOSS),
        4 => Some(EventType::TRACE_STALL_BEGIN),
        5 => Some(EventType::TRACE_STALL_END),
        6 => Some(EventType::CONTEXT_SAVE),
        _ => None,
    }
}

fn wave_start(word: u64, place: WavePlace, is_traced: bool) -> WaveStart {
    let is_launch = field(word, 22, 7) <= MOST_THREADS;
    WaveStart {
        place,
        is_traced,
        launcher: Launcher {
            micro_engine: field(word, 18, 1) as u8,
            pipe: field(word, 16, 2) as u8,
        },
        cause: if is_launch {
            StartCause::Launch
        } else {
            StartCause::ContextRestore
        },
    }
}

/// Registers number the micro engines the other way round than waves do.
fn writer_of(word: u64) -> Launcher {
    Launcher {
        micro_engine: 1 - field(word, 7, 1) as u8,
        pipe: field(word, 5, 2) as u8,
    }
}

fn register(word: u64) -> Option<Record> {
    let is_write = field(word, 15, 1) == 1;
    is_write.then_some(Record::Register(RegisterWrite {
        launcher: writer_of(word),
        is_compute: false,
        address: field(word, 16, 16) as u16,
        value: field(word, 32, 32) as u32,
    }))
}

fn compute_register(word: u64) -> Record {
    let launcher = writer_of(word);
    let value = field(word, 16, 32) as u32;
    match field(word, 9, 7) as u16 {
        DISPATCH_INITIATOR if value & 1 == 1 => Record::Dispatch(launcher),
        EVENT_REGISTER if value == PARTIAL_FLUSH => Record::Event(EventType::PARTIAL_FLUSH),
        address => Record::Register(RegisterWrite {
            launcher,
            is_compute: true,
            address,
            value,
        }),
    }
}
