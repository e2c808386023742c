//! The fields of a protobuf message, read in place.

#[derive(Clone, Copy)]
pub enum Wire<'a> {
    Varint(u64),
    Fixed64(u64),
    Fixed32,
    Bytes(&'a [u8]),
}

/// Visits each field with its number. `None` if the message is broken, or `visit` says so.
#[inline(always)]
pub fn for_each_field<'a>(
    mut bytes: &'a [u8],
    mut visit: impl FnMut(u64, Wire<'a>) -> Option<()>,
) -> Option<()> {
    while !bytes.is_empty() {
        let key = take_varint(&mut bytes).filter(|key| key >> 3 != 0)?;
        let value = match key & 7 {
            0 => Wire::Varint(take_varint(&mut bytes)?),
            1 => Wire::Fixed64(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)),
            2 => {
                let length = usize::try_from(take_varint(&mut bytes)?).ok()?;
                Wire::Bytes(bytes.split_off(..length)?)
            }
            5 => bytes.split_off(..4).map(|_| Wire::Fixed32)?,
            _ => return None,
        };
        visit(key >> 3, value)?;
    }
    Some(())
}

#[inline(always)]
pub fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    match **bytes {
        [only @ ..0x80, ref rest @ ..] => {
            *bytes = rest;
            Some(only.into())
        }
        _ => prost::encoding::decode_varint(bytes).ok(),
    }
}
