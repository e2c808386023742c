//! Cutting a stream of bytes into pieces of whole packets, and decoding those.

use std::ops::Range;

use rayon::prelude::*;

use super::messages::PACKET_TAG;
use super::piece::Piece;
use super::wire::take_varint;

/// The packets of so many bytes are decoded on one thread, and stay in its cache.
pub const PIECE_BYTES: usize = 64 << 10;
const LARGEST_PACKET_BYTES: usize = 256 << 20;
const LONGEST_VARINT_BYTES: usize = 10;

/// Why no packet could be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NoPacket {
    NeedsMoreBytes,
    Broken,
}

/// Where the content of the first packet lies.
#[inline(always)]
fn first_packet(bytes: &[u8]) -> Result<Range<usize>, NoPacket> {
    // omnitrace leaves zeros between packets.
    let tag_at = bytes
        .iter()
        .position(|&byte| byte != 0)
        .ok_or(NoPacket::NeedsMoreBytes)?;
    if bytes[tag_at] != PACKET_TAG {
        return Err(NoPacket::Broken);
    }
    let mut rest = &bytes[tag_at + 1..];
    let may_be_cut = rest.len() <= LONGEST_VARINT_BYTES;
    match take_varint(&mut rest).map(|length| length as usize) {
        Some(length) if length <= rest.len() => {
            let start = bytes.len() - rest.len();
            Ok(start..start + length)
        }
        Some(length) if length <= LARGEST_PACKET_BYTES => Err(NoPacket::NeedsMoreBytes),
        None if may_be_cut => Err(NoPacket::NeedsMoreBytes),
        _ => Err(NoPacket::Broken),
    }
}

/// Takes the whole packets off the front of `bytes`, and decodes them on all cores. Says whether
/// what follows them is no packet.
pub fn take_pieces(bytes: &mut Vec<u8>) -> (Vec<Piece>, bool) {
    let mut cuts = vec![0];
    let mut end = 0;
    let is_broken = loop {
        match first_packet(&bytes[end..]) {
            Ok(packet) => end += packet.end,
            Err(cause) => break cause == NoPacket::Broken,
        }
        if end - cuts[cuts.len() - 1] >= PIECE_BYTES {
            cuts.push(end);
        }
    };
    cuts.push(end);
    let pieces = cuts
        .par_windows(2)
        .map(|cut| decode(&bytes[cut[0]..cut[1]]))
        .collect();
    bytes.drain(..end + bytes[end..].iter().take_while(|&&byte| byte == 0).count());
    (pieces, is_broken)
}

pub fn decode(mut bytes: &[u8]) -> Piece {
    let mut piece = Piece::with_room_for(bytes.len());
    while let Ok(content) = first_packet(bytes) {
        piece.add(&bytes[content.clone()]);
        bytes = &bytes[content.end..];
    }
    piece
}
