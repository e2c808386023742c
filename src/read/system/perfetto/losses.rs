//! The marks that Perfetto leaves where its buffers lost data.

use super::messages::{CLEARS_STATE, Packet};
use crate::trace::{Problem, Warnings};

const DROPPED_PACKETS: Problem = Problem {
    kind: "packet_loss",
    effect: "The recorder dropped packets, so events are missing",
    remedy: "Record again with a larger buffer for Perfetto.",
};
const LOST_CHUNKS: Problem = Problem {
    kind: "lost_chunks",
    effect: "The recorder overwrote or discarded chunks of its buffer, so events are missing",
    remedy: "Record again with a larger buffer for Perfetto.",
};

#[derive(Default)]
pub struct Losses {
    /// Older writers do not mark the first packet of a sequence.
    marks_first_packets: bool,
    dropped: u64,
    /// Each record of statistics repeats the counts so far.
    chunks: u64,
    dropped_by_statistics: u64,
}

impl Losses {
    #[inline]
    pub fn add(&mut self, packet: &Packet, is_new_sequence: bool) {
        self.marks_first_packets |= packet.is_first_on_sequence == Some(true);
        if packet
            .previous_packet_dropped
            .is_some_and(|reason| reason != 0)
        {
            // Every sequence begins with the mark, and the files of a merged trace use the same
            // sequences again.
            let begins_anew = match self.marks_first_packets {
                true => packet.is_first_on_sequence == Some(true),
                false => packet.sequence_flags.unwrap_or(0) & CLEARS_STATE != 0,
            };
            self.dropped += u64::from(!is_new_sequence && !begins_anew);
        }
        if let Some(statistics) = &packet.statistics {
            let buffers = || statistics.buffers.iter();
            let chunks =
                buffers().flat_map(|buffer| [buffer.chunks_overwritten, buffer.chunks_discarded]);
            self.chunks = self
                .chunks
                .max(sum(chunks.chain([statistics.chunks_discarded])));
            let dropped = sum(buffers().map(|buffer| buffer.writer_packet_loss));
            self.dropped_by_statistics = self.dropped_by_statistics.max(dropped);
        }
    }

    pub fn warn(&self, warnings: &Warnings, file: &str) {
        warnings.add(
            DROPPED_PACKETS,
            self.dropped.max(self.dropped_by_statistics),
            file,
        );
        warnings.add(LOST_CHUNKS, self.chunks, file);
    }
}

/// Small enough that the counts of all files still add up.
fn sum(counts: impl Iterator<Item = Option<u64>>) -> u64 {
    counts
        .flatten()
        .fold(0, u64::saturating_add)
        .min(u32::MAX.into())
}
