//! The system's fonts for Chinese, Japanese and Korean, which the embedded fonts lack.

use std::sync::{Arc, LazyLock};

use glyphon::cosmic_text::skrifa::{FontRef, MetadataProvider};
use glyphon::fontdb::{Database, FaceInfo, Style, Weight};

/// Simplified and traditional Chinese, kana and hangul. Some systems have a font for each.
const SCRIPT_SAMPLES: [char; 4] = ['们', '國', 'あ', '한'];

pub struct SystemFont {
    pub name: String,
    pub file: Arc<Vec<u8>>,
    /// Among the faces of the file.
    pub index: u32,
}

impl SystemFont {
    pub fn has(&self, character: char) -> bool {
        has_glyph(&self.file, self.index, character)
    }
}

pub fn is_cjk(character: char) -> bool {
    const BLOCKS: [std::ops::RangeInclusive<char>; 6] = [
        // The parts of Hangul syllables.
        '\u{1100}'..='\u{11ff}',
        // Radicals, kana, the unified ideographs and Hangul.
        '\u{2e80}'..='\u{d7ff}',
        // Ideographs and forms kept for compatibility.
        '\u{f900}'..='\u{faff}',
        '\u{fe30}'..='\u{fe4f}',
        // Full and half widths.
        '\u{ff00}'..='\u{ffef}',
        // Rare ideographs.
        '\u{20000}'..='\u{3ffff}',
    ];
    BLOCKS.iter().any(|block| block.contains(&character))
}

/// The first call scans the system's fonts. That is slow, so call it only for text that needs them.
pub fn cjk_fonts() -> &'static [SystemFont] {
    static FONTS: LazyLock<Vec<SystemFont>> = LazyLock::new(find_cjk_fonts);
    &FONTS
}

fn find_cjk_fonts() -> Vec<SystemFont> {
    let mut database = Database::new();
    database.load_system_fonts();
    let mut faces = Vec::from_iter(database.faces());
    faces.sort_by_key(|face| distance_from_regular_sans(face));

    let mut fonts = Vec::<SystemFont>::new();
    for sample in SCRIPT_SAMPLES {
        if fonts.iter().any(|font| font.has(sample)) {
            continue;
        }
        let load_if_it_fits = |face: &&FaceInfo| {
            let font = database.with_face_data(face.id, |file, index| {
                has_glyph(file, index, sample).then(|| SystemFont {
                    name: face.post_script_name.clone(),
                    file: Arc::new(file.to_vec()),
                    index,
                })
            });
            font.flatten()
        };
        fonts.extend(faces.iter().find_map(load_if_it_fits));
    }
    fonts
}

fn distance_from_regular_sans(face: &FaceInfo) -> impl Ord + use<> {
    let is_slanted = face.style != Style::Normal;
    let has_serifs = face.post_script_name.contains("Serif");
    (
        is_slanted,
        has_serifs,
        face.weight.0.abs_diff(Weight::NORMAL.0),
        face.monospaced,
    )
}

fn has_glyph(file: &[u8], index: u32, character: char) -> bool {
    FontRef::from_index(file, index).is_ok_and(|font| font.charmap().map(character).is_some())
}
