//! The types of packet in each generation. The first 3 to 8 bits of a packet tell its type.

use std::ops::{Range, RangeInclusive};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PacketType {
    #[default]
    Unknown,
    Padding,
    /// Nothing in it but its time is of use.
    Other,
    /// Four cycles more pass than it says.
    Delay,
    Timestamp,
    Instruction,
    Valu,
    Immediate,
    /// With a bit for each wave, like `Ready`.
    Immediates,
    Ready,
    Address,
    WaveStart,
    ExtendedWaveStart,
    WaveEnd,
    ShaderData,
    ShortShaderData,
    Misc,
    Event,
    Register,
    RegisterInit,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub kind: PacketType,
    /// Packets are aligned to these groups of four bits.
    pub nibbles: u8,
    /// The bits that hold the cycles since the packet before.
    pub first_delta_bit: u8,
    pub delta_bits: u8,
}

struct Row {
    generations: RangeInclusive<u32>,
    /// As a number's digits, so that the packet's first bit is the last.
    prefix: &'static str,
    kind: PacketType,
    bits: u8,
    delta: Range<u8>,
}

const fn row(
    generations: RangeInclusive<u32>,
    prefix: &'static str,
    kind: PacketType,
    bits: u8,
    delta: Range<u8>,
) -> Row {
    Row {
        generations,
        prefix,
        kind,
        bits,
        delta,
    }
}

#[rustfmt::skip]
static ROWS: &[Row] = &[
    row(10..=12,     "0000", PacketType::Padding,            4, 0..0),
    row(10..=12,     "1000", PacketType::Delay,              8, 4..8),
    row(10..=10,  "0000001", PacketType::Timestamp,         64, 0..0),
    row(11..=11,  "0000001", PacketType::Timestamp,         48, 0..0),
    row(12..=12,  "0000001", PacketType::Timestamp,         64, 0..0),
    row(10..=11,      "010", PacketType::Instruction,       20, 4..7),
    row(12..=12,      "010", PacketType::Instruction,       20, 3..6),
    row(10..=12,      "011", PacketType::Valu,              12, 3..6),
    row(10..=12,     "1101", PacketType::Immediate,         12, 4..7),
    row(10..=12,    "00100", PacketType::Immediates,        24, 5..8),
    row(10..=12,    "10100", PacketType::Ready,             24, 5..8),
    row(10..=11,  "0100001", PacketType::Address,           64, 8..11),
    row(12..=12,  "0100001", PacketType::Address,           72, 8..11),
    row(10..=12,    "01100", PacketType::WaveStart,         32, 5..7),
    row(10..=11,    "11100", PacketType::WaveStart,         48, 5..7),
    row(12..=12,    "11100", PacketType::ExtendedWaveStart, 40, 5..7),
    row(10..=12,    "10101", PacketType::WaveEnd,           20, 5..8),
    row(10..=11,    "00110", PacketType::ShaderData,        52, 5..8),
    row(12..=12,  "0000110", PacketType::ShaderData,        56, 7..10),
    row(10..=11,    "10110", PacketType::ShortShaderData,   28, 5..8),
    row(12..=12,  "1000110", PacketType::ShortShaderData,   32, 7..10),
    row(10..=12,  "1010001", PacketType::Misc,              24, 7..16),
    row(10..=12, "01100001", PacketType::Event,             24, 8..11),
    row(10..=12,     "1001", PacketType::Register,          64, 4..7),
    row(10..=12,  "1110001", PacketType::RegisterInit,      64, 7..10),
    // The header again, after a change of buffer.
    row(10..=12,  "0010001", PacketType::Other,             64, 0..0),
    // An event with its number for synchronising.
    row(10..=12, "11100001", PacketType::Other,             32, 8..11),
    // A slot is set aside for a wave.
    row(10..=11,    "00101", PacketType::Other,             20, 5..8),
    row(12..=12,    "00101", PacketType::Other,             24, 5..8),
    // How busy some buses are.
    row(10..=10,  "0110001", PacketType::Other,             64, 7..9),
    row(11..=12,  "0110001", PacketType::Other,             48, 7..9),
    // The active lanes of one instruction, and of three.
    row(12..=12,  "1100110", PacketType::Other,             24, 7..10),
    row(12..=12,   "010110", PacketType::Other,             48, 6..9),
];

/// By the first eight bits of a packet.
pub fn layouts_of(generation: u32) -> [Layout; 256] {
    std::array::from_fn(|byte| {
        let digits = format!("{byte:08b}");
        let is_its_row =
            |row: &&Row| row.generations.contains(&generation) && digits.ends_with(row.prefix);
        ROWS.iter()
            .find(is_its_row)
            .map_or(Layout::default(), |row| Layout {
                kind: row.kind,
                nibbles: row.bits / 4,
                first_delta_bit: row.delta.start,
                delta_bits: row.delta.end - row.delta.start,
            })
    })
}
