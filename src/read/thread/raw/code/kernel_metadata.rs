//! What the compiler says that each kernel needs. It is a note in MessagePack.

use object::LittleEndian;
use object::read::elf::SectionHeader;
use serde::Deserialize;

use super::object::CodeObject;

const NOTE_OWNER: &[u8] = b"AMDGPU";
const NOTE_TYPE: u32 = 32;

#[derive(Deserialize)]
struct Note {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<KernelMetadata>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct KernelMetadata {
    /// Of its descriptor: the function's, and `.kd`.
    #[serde(rename = ".symbol")]
    symbol: String,
    /// With the AGPRs, where those share the file.
    #[serde(rename = ".vgpr_count")]
    pub registers: u32,
    /// Without what the launch adds.
    #[serde(rename = ".group_segment_fixed_size")]
    pub lds_bytes: u32,
    #[serde(rename = ".wavefront_size")]
    pub wave_size: u32,
}

impl KernelMetadata {
    pub fn function(&self) -> &str {
        self.symbol.strip_suffix(".kd").unwrap_or(&self.symbol)
    }
}

/// Empty for an object without a readable note. Its code then tells nearly as much.
pub fn kernels_of(object: &CodeObject<'_>) -> Vec<KernelMetadata> {
    let mut kernels = Vec::new();
    for section in object.elf.elf_section_table().iter() {
        let Ok(Some(notes)) = section.notes(LittleEndian, object.elf.data()) else {
            continue;
        };
        for note in notes.map_while(Result::ok) {
            if note.name() == NOTE_OWNER && note.n_type(LittleEndian).0 == NOTE_TYPE {
                let parsed = rmp_serde::from_slice::<Note>(note.desc());
                kernels.extend(parsed.into_iter().flat_map(|note| note.kernels));
            }
        }
    }
    kernels
}
