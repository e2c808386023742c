//! The first eight bytes of a stream: the GPU's generation, and what was traced.

use super::record::field;

pub const HEADER_BYTES: usize = 8;
const MAGIC: u64 = 0x11;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamHeader {
    pub generation: u32,
    /// From gfx10 on a WGP, with its shader array in bit 7.
    pub cu: u8,
    /// From gfx10 on, where only one is traced.
    pub simd: u8,
    /// Of 64-bit arithmetic, from gfx10 on.
    pub double_cycles: u32,
    /// How many times as long some of that takes on gfx12.
    pub double_derating: u32,
    pub omits_barrier_waits: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum HeaderError {
    #[error("holds no packets")]
    Empty,
    #[error("was recorded on a gfx1250 (MI400), and wavelens decodes gfx9 to gfx12")]
    Gfx1250,
    #[error("has version {0} of the thread trace, which is of no GPU from gfx9 to gfx12")]
    UnknownVersion(u64),
    #[error("does not begin like a raw thread trace. Its buffer may have wrapped around")]
    NoHeader,
}

impl StreamHeader {
    pub fn parse(bytes: &[u8]) -> Result<Self, HeaderError> {
        if bytes.iter().all(|&byte| byte == 0) {
            return Err(HeaderError::Empty);
        }
        let word = u64::from_le_bytes(*bytes.first_chunk().ok_or(HeaderError::NoHeader)?);
        // That of gfx9 may begin with the same byte as the others, so it is tried first.
        if matches!(field(word, 0, 13), 0 | MAGIC) && matches!(field(word, 13, 3), 4..=6) {
            return Ok(Self {
                generation: 9,
                cu: field(word, 20, 5) as u8,
                simd: 0,
                double_cycles: 1,
                double_derating: 1,
                omits_barrier_waits: false,
            });
        }
        if field(word, 0, 7) != MAGIC {
            return Err(HeaderError::NoHeader);
        }
        let generation = match field(word, 7, 6) {
            1 | 2 => 10,
            3 => 11,
            4 => 12,
            5 => return Err(HeaderError::Gfx1250),
            version => return Err(HeaderError::UnknownVersion(version)),
        };
        let double_rate = field(word, 28, if generation == 10 { 4 } else { 3 });
        Ok(Self {
            generation,
            cu: (field(word, 19, 1) << 7 | field(word, 15, 3)) as u8,
            simd: field(word, 13, 2) as u8,
            double_cycles: 1 << double_rate.saturating_sub(1),
            double_derating: 1 << field(word, 33, 3),
            omits_barrier_waits: generation == 12 && field(word, 59, 1) == 1,
        })
    }
}
