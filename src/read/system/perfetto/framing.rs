//! Cutting a stream of bytes into pieces of whole packets, and decoding those.

use std::ops::Range;

use prost::Message;
use prost::bytes::{Buf, Bytes};

use super::messages::{PACKET_TAG, Packet};

/// The packets of so many bytes are decoded on one thread, and stay in its cache.
pub const PIECE_BYTES: usize = 16 << 10;
const LARGEST_PACKET_BYTES: usize = 256 << 20;

/// Where the content of the first packet lies, if it is whole. Otherwise, whether the bytes are no
/// packet.
fn first_packet(bytes: &[u8]) -> Result<Range<usize>, bool> {
    // omnitrace leaves zeros between packets.
    let start = bytes.iter().position(|&byte| byte != 0).ok_or(false)?;
    let mut rest = &bytes[start + 1..];
    match prost::encoding::decode_varint(&mut rest)
        .ok()
        .map(|length| length as usize)
    {
        _ if bytes[start] != PACKET_TAG => Err(true),
        Some(length) if length <= rest.len() => {
            Ok(bytes.len() - rest.len()..bytes.len() - rest.len() + length)
        }
        length => Err(length.map_or(bytes.len() - start > 11, |length| {
            length > LARGEST_PACKET_BYTES
        })),
    }
}

/// Takes the whole packets off the front of `bytes`, in pieces. Says whether what follows them is
/// no packet.
pub fn take_pieces(bytes: &mut Vec<u8>) -> (Vec<Bytes>, bool) {
    let mut cuts = vec![0];
    let mut end = 0;
    let is_lost = loop {
        match first_packet(&bytes[end..]) {
            Ok(packet) => end += packet.end,
            Err(is_lost) => break is_lost,
        }
        cuts.extend((end - cuts[cuts.len() - 1] >= PIECE_BYTES).then_some(end));
    };
    cuts.push(end);
    // Copies, or all threads would count references to one buffer.
    let pieces = cuts
        .array_windows()
        .map(|&[start, end]| Bytes::copy_from_slice(&bytes[start..end]))
        .collect();
    bytes.drain(..end + bytes[end..].iter().take_while(|&&byte| byte == 0).count());
    (pieces, is_lost)
}

/// `None` for one that is broken.
pub fn decode(mut piece: Bytes) -> Vec<Option<Packet>> {
    let mut packets = Vec::with_capacity(piece.len() / 64);
    while let Ok(content) = first_packet(&piece) {
        piece.advance(content.start);
        packets.push(Packet::decode(piece.split_to(content.len())).ok());
    }
    packets
}
