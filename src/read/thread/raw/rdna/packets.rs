//! Cutting a stream into packets, and giving each its time.

use super::layouts::{Layout, PacketType, layouts_of};
use super::records::for_each_record;
use crate::read::thread::events::EventType;
use crate::read::thread::raw::header::StreamHeader;
use crate::read::thread::raw::record::{Record, Visitor, field};
use crate::read::thread::raw::stream::{Chunk, PacketReader, Stop};
use crate::trace::Time;
use crate::trace::thread::Token;

/// What a `Delay` adds to its own count.
const LEAST_DELAY: i64 = 4;
const BLOCK_BYTES: u64 = 32;
const WORD_NIBBLES: usize = 16;
/// Far more than can happen in one cycle.
const MOST_HELD_PACKETS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub enum Packet {
    Operation {
        slot: u8,
        code: u8,
    },
    /// A vector instruction of one cycle.
    Valu {
        slot: u8,
    },
    /// Each of these has finished an instruction that needs no pipe.
    Immediate {
        slots: u32,
    },
    /// Each of these has an instruction that waits for its pipe from now on.
    Ready {
        slots: u32,
    },
}

pub struct Reader<'a, V> {
    visitor: &'a mut V,
    header: StreamHeader,
    layouts: [Layout; 256],
    time: i64,
    /// Whether the next packet begins in the middle of a byte.
    is_on_odd_nibble: bool,
    /// On gfx12, bytes with their low bit set may follow an extended start of a wave.
    allows_extension: bool,
    /// The packets of the present cycle. Before gfx12, one that says that waves were ready belongs
    /// to the cycle before, and must overtake them.
    held: Vec<(PacketType, u64)>,
}

impl<'a, V: Visitor<Packet>> Reader<'a, V> {
    pub fn new(header: StreamHeader, visitor: &'a mut V) -> Self {
        Self {
            visitor,
            header,
            layouts: layouts_of(header.generation),
            time: 0,
            is_on_odd_nibble: false,
            allows_extension: false,
            held: Vec::new(),
        }
    }

    #[inline(always)]
    fn take(&mut self, layout: Layout, word: u64) -> Result<(), Stop> {
        let delta = field(
            word,
            layout.first_delta_bit.into(),
            layout.delta_bits.into(),
        )
        .cast_signed();
        let least = if layout.kind == PacketType::Delay {
            LEAST_DELAY
        } else {
            0
        };
        self.pass(least + delta)?;
        match layout.kind {
            PacketType::Delay | PacketType::Other => Ok(()),
            PacketType::Timestamp => self.take_timestamp(word),
            kind if self.header.generation >= 12 => self.deliver(Time(self.time), kind, word),
            PacketType::Ready => self.deliver(Time(self.time - 1), PacketType::Ready, word),
            kind => {
                self.held.push((kind, word));
                Ok(())
            }
        }
    }

    #[inline(always)]
    fn pass(&mut self, cycles: i64) -> Result<(), Stop> {
        if cycles > 0 || self.held.len() == MOST_HELD_PACKETS {
            self.finish()?;
            self.time += cycles;
        }
        Ok(())
    }

    /// It holds a long delay, which may have lost packets, or a reading of the shared clock.
    #[inline(never)]
    fn take_timestamp(&mut self, word: u64) -> Result<(), Stop> {
        let flag = |bit| field(word, bit, 1) == 1;
        let stamp = match self.header.generation {
            10 => Timestamp {
                value: field(word, 16, 48),
                is_delay: flag(14) && !flag(15),
                is_clock: flag(15) && !flag(14),
                has_lost_packets: false,
            },
            11 => Timestamp::new(field(word, 12, 36), flag(9), flag(8)),
            _ => Timestamp::new(field(word, 12, 52), flag(7), flag(8)),
        };
        if stamp.is_delay {
            self.pass(stamp.value.cast_signed())?;
        }
        if stamp.is_clock && stamp.value != 0 {
            self.visitor
                .record(Time(self.time), Record::Clock(stamp.value))?;
        }
        if stamp.has_lost_packets {
            self.visitor
                .record(Time(self.time), Record::Event(EventType::PACKET_LOSS))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn deliver(&mut self, time: Time, kind: PacketType, word: u64) -> Result<(), Stop> {
        let packet = match kind {
            PacketType::Valu => Packet::Valu {
                slot: field(word, 7, 5) as u8,
            },
            PacketType::Instruction if self.header.generation >= 12 => Packet::Operation {
                slot: field(word, 7, 5) as u8,
                code: field(word, 12, 8) as u8,
            },
            PacketType::Instruction => Packet::Operation {
                slot: field(word, 8, 5) as u8,
                code: field(word, 13, 7) as u8,
            },
            PacketType::Immediate => Packet::Immediate {
                slots: 1 << field(word, 7, 5),
            },
            PacketType::Immediates => Packet::Immediate {
                slots: field(word, 8, 16) as u32,
            },
            PacketType::Ready => Packet::Ready {
                slots: field(word, 8, 16) as u32,
            },
            _ => {
                return Ok(for_each_record(&self.header, kind, word, |record| {
                    self.visitor.record(time, record)
                })?);
            }
        };
        self.visitor.instruction(time, packet);
        Ok(())
    }
}

struct Timestamp {
    value: u64,
    is_delay: bool,
    is_clock: bool,
    has_lost_packets: bool,
}

impl Timestamp {
    /// From the two flags of gfx11 and later.
    fn new(value: u64, is_real_time: bool, is_loss: bool) -> Self {
        Self {
            value,
            is_delay: !is_real_time,
            is_clock: is_real_time && !is_loss,
            has_lost_packets: is_loss && !is_real_time,
        }
    }
}

impl<V: Visitor<Packet>> PacketReader for Reader<'_, V> {
    fn read(&mut self, chunk: &Chunk<'_>) -> Result<usize, Stop> {
        let mut nibble = usize::from(self.is_on_odd_nibble);
        while nibble / 2 < chunk.limit {
            let byte = nibble / 2;
            let two_words =
                u128::from(chunk.word_at(byte)) | u128::from(chunk.word_at(byte + 8)) << 64;
            let word = (two_words >> (4 * (nibble % 2))) as u64;
            let layout = self.layouts[usize::from(word as u8)];
            if layout.kind == PacketType::Padding {
                nibble += (word.trailing_zeros() as usize / 4).min(WORD_NIBBLES);
                continue;
            }
            if self.allows_extension && word & 1 == 1 {
                nibble += 2;
                continue;
            }
            if layout.kind == PacketType::Unknown || self.time >= Token::TIME_LIMIT / 2 {
                return Err(Stop::Damaged(chunk.in_file(byte)));
            }
            nibble += usize::from(layout.nibbles);
            if nibble > 2 * chunk.length {
                // The hardware writes whole blocks, and drops what does not fill the last.
                if chunk.in_file(chunk.length).is_multiple_of(BLOCK_BYTES) {
                    break;
                }

                return Err(Stop::Cut(chunk.in_file(byte)));
            }
            self.allows_extension = layout.kind == PacketType::ExtendedWaveStart;
            self.take(layout, word)?;
        }
        self.is_on_odd_nibble = nibble % 2 == 1;
        Ok(nibble / 2)
    }

    #[inline(always)]
    fn finish(&mut self) -> Result<(), Stop> {
        for index in 0..self.held.len() {
            let (kind, word) = self.held[index];
            self.deliver(Time(self.time), kind, word)?;
        }
        self.held.clear();
        Ok(())
    }

    fn has_seen_enough(&self) -> bool {
        self.visitor.has_seen_enough()
    }
}
