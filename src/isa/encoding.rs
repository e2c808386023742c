//! The formats of machine code, from the chapter "Microcode Formats" of AMD's ISA guides.

use std::ops::RangeInclusive;

/// No instruction has more words of four bytes.
pub const MOST_WORDS: usize = 5;

/// As a source operand: a constant follows the instruction.
const LITERAL: u32 = 255;
/// As the first source: a word of modifiers follows. They are DPP8 twice, SDWA and DPP16.
const MODIFIER_WORDS: [u32; 4] = [233, 234, 249, 250];
/// The opcodes of `v_dual_fmaak_f32` and `v_dual_fmamk_f32`.
const DUAL_WITH_CONSTANT: RangeInclusive<u32> = 1..=2;

/// What may follow the fixed words of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tail {
    None,
    /// A constant, for any of so many scalar sources in the first word.
    Scalar(u32),
    /// A constant or modifiers, for the source in the first word.
    Vector,
    /// The same, for the three sources in the second word.
    ThreeSources,
    /// A constant, for either half.
    Dual,
    /// Words with more address registers. The bits from the first number to the second count them.
    Addresses(u32, u32),
}

#[derive(Debug)]
pub struct Encoding {
    pub name: &'static str,
    generations: RangeInclusive<u32>,
    /// The bits of the first word that tell the encoding, and their values.
    pub mask: u32,
    pub pattern: u32,
    /// Within the first word.
    pub opcode_bits: RangeInclusive<u32>,
    fixed_words: usize,
    tail: Tail,
    /// How its mnemonics begin. An opcode without a name gets one that begins so.
    pub family: &'static str,
}

pub fn bits(word: u32, range: RangeInclusive<u32>) -> u32 {
    word >> range.start() & u32::MAX >> (31 - (range.end() - range.start()))
}

const fn encoding(
    name: &'static str,
    generations: RangeInclusive<u32>,
    [mask, pattern]: [u32; 2],
    opcode_bits: RangeInclusive<u32>,
    fixed_words: usize,
    tail: Tail,
    family: &'static str,
) -> Encoding {
    Encoding {
        name,
        generations,
        mask,
        pattern,
        opcode_bits,
        fixed_words,
        tail,
        family,
    }
}

/// The first that matches a word is its encoding.
#[rustfmt::skip]
static ENCODINGS: &[Encoding] = &[
    encoding("SOPP",    9..=12,  [0xff80_0000, 0xbf80_0000], 16..=22, 1, Tail::None, "s_"),
    encoding("SOPC",    9..=12,  [0xff80_0000, 0xbf00_0000], 16..=22, 1, Tail::Scalar(2), "s_"),
    encoding("SOP1",    9..=12,  [0xff80_0000, 0xbe80_0000], 8..=15,  1, Tail::Scalar(1), "s_"),
    encoding("SOPK",    9..=12,  [0xf000_0000, 0xb000_0000], 23..=27, 1, Tail::None, "s_"),
    encoding("SOP2",    9..=12,  [0xc000_0000, 0x8000_0000], 23..=29, 1, Tail::Scalar(2), "s_"),
    encoding("SMEM",    9..=9,   [0xfc00_0000, 0xc000_0000], 18..=25, 2, Tail::None, "s_buffer_"),
    encoding("SMEM",    10..=11, [0xfc00_0000, 0xf400_0000], 18..=25, 2, Tail::None, "s_buffer_"),
    encoding("SMEM",    12..=12, [0xfc00_0000, 0xf400_0000], 13..=20, 2, Tail::None, "s_buffer_"),
    encoding("VOPC",    9..=12,  [0xfe00_0000, 0x7c00_0000], 17..=24, 1, Tail::Vector, "v_"),
    encoding("VOP1",    9..=12,  [0xfe00_0000, 0x7e00_0000], 9..=16,  1, Tail::Vector, "v_"),
    encoding("VOP2",    9..=12,  [0x8000_0000, 0x0000_0000], 25..=30, 1, Tail::Vector, "v_"),
    encoding("VOP3P",   9..=9,   [0xff80_0000, 0xd380_0000], 16..=22, 2, Tail::None, "v_"),
    encoding("VOP3P",   10..=12, [0xff80_0000, 0xcc00_0000], 16..=22, 2, Tail::ThreeSources, "v_"),
    encoding("VOP3",    9..=9,   [0xfc00_0000, 0xd000_0000], 16..=25, 2, Tail::None, "v_"),
    encoding("VOP3",    10..=12, [0xfc00_0000, 0xd400_0000], 16..=25, 2, Tail::ThreeSources, "v_"),
    encoding("VOPD",    11..=12, [0xfc00_0000, 0xc800_0000], 22..=25, 2, Tail::Dual, "v_dual_"),
    encoding("VINTRP",  10..=10, [0xfc00_0000, 0xc800_0000], 16..=17, 1, Tail::None, "v_"),
    encoding("VINTERP", 11..=12, [0xff80_0000, 0xcd00_0000], 16..=22, 2, Tail::None, "v_"),
    encoding("LDSDIR",  11..=12, [0xff00_0000, 0xce00_0000], 20..=21, 1, Tail::None, "ds_"),
    encoding("DS",      9..=9,   [0xfc00_0000, 0xd800_0000], 17..=24, 2, Tail::None, "ds_"),
    encoding("DS",      10..=12, [0xfc00_0000, 0xd800_0000], 18..=25, 2, Tail::None, "ds_"),
    encoding("FLAT",    9..=10,  [0xfc00_c000, 0xdc00_0000], 18..=24, 2, Tail::None, "flat_"),
    encoding("SCRATCH", 9..=10,  [0xfc00_c000, 0xdc00_4000], 18..=24, 2, Tail::None, "scratch_"),
    encoding("GLOBAL",  9..=10,  [0xfc00_c000, 0xdc00_8000], 18..=24, 2, Tail::None, "global_"),
    encoding("FLAT",    11..=11, [0xfc03_0000, 0xdc00_0000], 18..=24, 2, Tail::None, "flat_"),
    encoding("SCRATCH", 11..=11, [0xfc03_0000, 0xdc01_0000], 18..=24, 2, Tail::None, "scratch_"),
    encoding("GLOBAL",  11..=11, [0xfc03_0000, 0xdc02_0000], 18..=24, 2, Tail::None, "global_"),
    encoding("FLAT",    12..=12, [0xff00_0000, 0xec00_0000], 14..=21, 3, Tail::None, "flat_"),
    encoding("SCRATCH", 12..=12, [0xff00_0000, 0xed00_0000], 14..=21, 3, Tail::None, "scratch_"),
    encoding("GLOBAL",  12..=12, [0xff00_0000, 0xee00_0000], 14..=21, 3, Tail::None, "global_"),
    encoding("MUBUF",   9..=9,   [0xfc00_0000, 0xe000_0000], 18..=24, 2, Tail::None, "buffer_"),
    encoding("MUBUF",   10..=11, [0xfc00_0000, 0xe000_0000], 18..=25, 2, Tail::None, "buffer_"),
    encoding("MTBUF",   9..=9,   [0xfc00_0000, 0xe800_0000], 15..=18, 2, Tail::None, "tbuffer_"),
    encoding("MTBUF",   10..=10, [0xfc00_0000, 0xe800_0000], 16..=18, 2, Tail::None, "tbuffer_"),
    encoding("MTBUF",   11..=11, [0xfc00_0000, 0xe800_0000], 15..=18, 2, Tail::None, "tbuffer_"),
    encoding("VBUFFER", 12..=12, [0xfc00_0000, 0xc400_0000], 14..=21, 3, Tail::None, "buffer_"),
    encoding("MIMG",    9..=9,   [0xfc00_0000, 0xf000_0000], 18..=24, 2, Tail::None, "image_"),
    // The eighth bit of the opcode is the word's lowest.
    encoding("MIMG",    10..=10, [0xfc00_0001, 0xf000_0000], 18..=24, 2, Tail::Addresses(1, 2), "image_"),
    encoding("MIMG128", 10..=10, [0xfc00_0001, 0xf000_0001], 18..=24, 2, Tail::Addresses(1, 2), "image_"),
    encoding("MIMG",    11..=11, [0xfc00_0000, 0xf000_0000], 18..=25, 2, Tail::Addresses(0, 0), "image_"),
    encoding("VIMAGE",  12..=12, [0xfc00_0000, 0xd000_0000], 14..=21, 3, Tail::None, "image_"),
    encoding("VSAMPLE", 12..=12, [0xfc00_0000, 0xe400_0000], 14..=21, 3, Tail::None, "image_"),
];

impl Encoding {
    pub fn all_of(generation: u32) -> impl Iterator<Item = &'static Self> {
        ENCODINGS
            .iter()
            .filter(move |encoding| encoding.generations.contains(&generation))
    }

    pub fn of(first_word: u32, generation: u32) -> Option<&'static Self> {
        Self::all_of(generation).find(|encoding| first_word & encoding.mask == encoding.pattern)
    }

    pub fn opcode(&self, first_word: u32) -> u32 {
        bits(first_word, self.opcode_bits.clone())
    }

    /// How many of `words` the instruction takes. Some opcodes always have a constant.
    pub fn length(&self, words: &[u32; MOST_WORDS], always_has_constant: bool) -> usize {
        let adds_a_word = |source: u32| source == LITERAL || MODIFIER_WORDS.contains(&source);
        let [first, second, ..] = *words;
        let has_tail = match self.tail {
            Tail::None => false,
            Tail::Scalar(sources) => {
                (0..sources).any(|source| bits(first >> (8 * source), 0..=7) == LITERAL)
            }
            Tail::Vector => adds_a_word(bits(first, 0..=8)),
            Tail::ThreeSources => {
                adds_a_word(bits(second, 0..=8))
                    || bits(second, 9..=17) == LITERAL
                    || bits(second, 18..=26) == LITERAL
            }
            Tail::Dual => {
                bits(first, 0..=8) == LITERAL
                    || bits(second, 0..=8) == LITERAL
                    || DUAL_WITH_CONSTANT.contains(&bits(first, 17..=21))
            }
            Tail::Addresses(low, high) => {
                return self.fixed_words + bits(first, low..=high) as usize;
            }
        };
        self.fixed_words + usize::from(has_tail || always_has_constant)
    }
}
