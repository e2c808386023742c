//! Writing the packets of gfx9, with the time between them.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use crate::read::thread::raw::gfx9::packets::{
    ISSUE, MISC, PACKET_BYTES, TICK_CYCLES, TIME_RESET, TIMESTAMP,
};
use crate::trace::Time;

/// The header's number for an MI300, and its mask for all four SIMDs.
const HEADER: u64 = 0x11 | 5 << 13 | 0xf << 16;
const LONGEST_DELAY_TICKS: u64 = 255;
/// What the timestamps read at time 0.
const EPOCH: u64 = 1 << 32;
/// The bits of an issue packet that hold its type and its SIMD.
const ISSUE_KEY: u64 = 0x6f;

/// A packet without the bit that says how much time has passed.
#[derive(Clone, Copy, Debug)]
pub struct Timed {
    pub time: Time,
    pub word: u64,
}

impl Timed {
    fn is_issue(&self) -> bool {
        self.word & 0xf == ISSUE
    }
}

pub struct PacketWriter {
    file: BufWriter<File>,
    /// Of the last packet that was written.
    time: Time,
    /// The latest, into which the issues of other slots may yet be merged.
    held: Option<Timed>,
}

impl PacketWriter {
    pub fn new(file: File, traced_cu: u8) -> io::Result<Self> {
        let mut writer = Self {
            file: BufWriter::with_capacity(1 << 18, file),
            time: Time(0),
            held: None,
        };
        writer
            .file
            .write_all(&(HEADER | u64::from(traced_cu) << 20).to_le_bytes())?;
        // The first timestamp is taken to be a tick early.
        writer.set_time(Time(-TICK_CYCLES))?;
        Ok(writer)
    }

    /// Packets come in order of time.
    pub fn write(&mut self, packet: Timed) -> io::Result<()> {
        if let Some(held) = &mut self.held
            && packet.is_issue()
            && held.time == packet.time
            && held.word & ISSUE_KEY == packet.word & ISSUE_KEY
        {
            held.word |= packet.word;
            return Ok(());
        }
        self.held
            .replace(packet)
            .map_or(Ok(()), |held| self.put_timed(held))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.held
            .take()
            .map_or(Ok(()), |held| self.put_timed(held))?;
        self.file.flush()
    }

    fn put_timed(&mut self, packet: Timed) -> io::Result<()> {
        let mut ticks = ((packet.time - self.time).0 / TICK_CYCLES).cast_unsigned();
        if ticks > LONGEST_DELAY_TICKS {
            self.set_time(packet.time)?;
            ticks = 0;
        } else if ticks > 1 {
            self.put(MISC | ticks << 4)?;
            ticks = 0;
        }
        self.time = packet.time;
        self.put(packet.word | ticks << 4)
    }

    fn set_time(&mut self, time: Time) -> io::Result<()> {
        self.put(MISC | TIME_RESET << 13)?;
        self.put(TIMESTAMP | EPOCH.wrapping_add_signed(time.0) << 16)
    }

    fn put(&mut self, word: u64) -> io::Result<()> {
        let bytes = usize::from(PACKET_BYTES[(word & 0xf) as usize]);
        self.file.write_all(&word.to_le_bytes()[..bytes])
    }
}
