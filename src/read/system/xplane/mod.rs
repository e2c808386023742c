//! The `.xplane.pb` of JAX's profiler: one protobuf message, with a plane for each GPU and the host.

mod hlo;
mod messages;
mod plane;

use std::io::Read;
use std::path::Path;

use prost::Message;
use prost::bytes::Bytes;
use prost::encoding::{WireType, decode_key, decode_varint};

use super::format::SystemFormat;
use super::import::Import;
use super::json_stream::{BROKEN_RECORD, CUT_FILE};
use super::slices::Slices;
use crate::read::bytes;
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::trace::system::{Recorder, lossy};
use hlo::Operations;
use messages::{HOST_NAME, PLANE, Plane};
use plane::PlaneReader;

/// Protobuf allows no larger message.
const LARGEST_FILE_BYTES: u64 = 2 << 30;

pub struct XPlane;

impl SystemFormat for XPlane {
    fn name(&self) -> &'static str {
        "xplane"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["pb"]
    }

    fn confidence(&self, head: &Head) -> Confidence {
        if is_xplane(head) {
            Confidence::Certain
        } else {
            Confidence::None
        }
    }

    fn read(&self, files: &[&Path], import: &mut Import<'_>) -> Result<(), ReadError> {
        let path = files[0];
        let space = Space::read(path, import)?;
        let source = import.add_source(path, "", self.name());
        let start_ns = space
            .planes
            .iter()
            .find_map(|plane| plane.number("profile_start_time"));
        import.recorded_by(Some(Recorder::Jax));
        import.header.has_wall_clock |= start_ns.is_some();
        let mut operations = Operations::default();
        for proto in space.planes.iter().flat_map(Plane::hlo_protos) {
            if !operations.add(proto) {
                import.builder.warnings.add(
                    BROKEN_RECORD,
                    1,
                    format!("{}, a compiled module", file_name(path)),
                );
            }
        }
        let mut reader = PlaneReader {
            slices: Slices::new(import.builder),
            import,
            specs: Vec::new(),
            operations,
            host: space.host,
            start_ns: start_ns.unwrap_or(0),
            file_name: file_name(path),
        };
        for plane in &space.planes {
            reader.read(plane)?;
        }
        reader.slices.place(reader.import, source, true, |lane, _| {
            reader.specs[lane].clone()
        })
    }
}

/// Like Perfetto's, it begins with a message in field 1. That message has an id or none, and then a
/// name.
pub fn is_xplane(head: &Head) -> bool {
    let name_of_first_plane = || {
        let mut rest = head.0.strip_prefix(b"\x0a")?;
        prost::encoding::decode_varint(&mut rest).ok()?;
        if let Some(id) = rest.strip_prefix(b"\x08") {
            rest = id;
            prost::encoding::decode_varint(&mut rest).ok()?;
        }
        rest.strip_prefix(b"\x12")?.get(1..)
    };
    let planes: [&[u8]; 3] = [b"/host:", b"/device:", b"Task Environment"];
    name_of_first_plane().is_some_and(|name| planes.iter().any(|plane| name.starts_with(plane)))
}

#[derive(Default)]
struct Space {
    planes: Vec<Plane>,
    host: Option<String>,
}

impl Space {
    /// Takes the fields one by one, so that a file that is cut keeps the planes before the cut.
    fn read(path: &Path, import: &Import<'_>) -> Result<Self, ReadError> {
        let mut whole = Vec::new();
        let read = bytes::open(path, import.progress)?
            .take(LARGEST_FILE_BYTES + 1)
            .read_to_end(&mut whole);
        if read.map_err(|cause| bytes::failure(path, cause))? as u64 > LARGEST_FILE_BYTES {
            return Err(ReadError::Refused {
                path: path.into(),
                cause: "it is over 2 GiB, which no XPlane can be".to_owned(),
            });
        }
        let warnings = &import.builder.warnings;
        let mut rest = Bytes::from(whole);
        let mut space = Self::default();
        while !rest.is_empty() {
            match next_field(&mut rest) {
                Some((PLANE, content)) => match Plane::decode(content) {
                    Ok(plane) => space.planes.push(plane),
                    Err(_) => warnings.add(
                        BROKEN_RECORD,
                        1,
                        format!("{}, a whole plane", file_name(path)),
                    ),
                },
                Some((HOST_NAME, name)) => space.host = Some(lossy(&name).into_owned()),
                Some(_) => {}
                None => {
                    warnings.add(CUT_FILE, 1, file_name(path));
                    break;
                }
            }
        }
        Ok(space)
    }
}

/// Its tag and its content. All fields of the file have a length.
fn next_field(rest: &mut Bytes) -> Option<(u32, Bytes)> {
    let (tag, wire_type) = decode_key(rest).ok()?;
    let length = usize::try_from(decode_varint(rest).ok()?).ok()?;
    (wire_type == WireType::LengthDelimited && length <= rest.len())
        .then(|| (tag, rest.split_to(length)))
}
