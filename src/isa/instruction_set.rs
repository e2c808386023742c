//! Decoding machine code as far as the figures need: lengths, mnemonics and a few operands.

use std::fmt::Write;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Target;
use super::encoding::{Encoding, MOST_WORDS, bits};

pub const WORD_BYTES: usize = 4;
/// Parts of the mnemonics that a constant always follows.
const WITH_CONSTANT: [&str; 5] = ["madmk", "madak", "fmamk", "fmaak", "setreg_imm32"];
/// On gfx950, the top half of the first of two words that load the scales of the MFMA after them.
const SCALE_PREFIX: u32 = 0xd3ac;
const SCALE_WORDS: usize = 2;

/// The opcodes of one GPU, which also serve those like it.
pub struct InstructionSet {
    pub gpu: &'static str,
    pub generation: u32,
    /// Lines of an encoding, an opcode and its mnemonic. `make opcodes` writes them.
    table: &'static str,
    mnemonics: OnceLock<FxHashMap<(&'static str, u32), &'static str>>,
}

macro_rules! instruction_set {
    ($gpu:literal, $generation:literal) => {
        InstructionSet {
            gpu: $gpu,
            generation: $generation,
            table: include_str!(concat!("../../assets/opcodes/", $gpu, ".txt")),
            mnemonics: OnceLock::new(),
        }
    };
}

/// The first of each generation stands for its other GPUs.
pub static INSTRUCTION_SETS: [InstructionSet; 6] = [
    instruction_set!("gfx90a", 9),
    instruction_set!("gfx942", 9),
    instruction_set!("gfx950", 9),
    instruction_set!("gfx1030", 10),
    instruction_set!("gfx1150", 11),
    instruction_set!("gfx1200", 12),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub bytes: usize,
    /// As LLVM prints it, but without registers and most other operands.
    pub text: String,
}

impl InstructionSet {
    /// `None` outside gfx9 to gfx12.
    pub fn of(target: &Target) -> Option<&'static Self> {
        let name = match target.name.as_deref() {
            Some("gfx940" | "gfx941") => Some("gfx942"),
            other => other,
        };
        let own = INSTRUCTION_SETS.iter().find(|set| Some(set.gpu) == name);
        own.or_else(|| {
            INSTRUCTION_SETS
                .iter()
                .find(|set| set.generation == target.generation)
        })
    }

    /// The instruction that `code` begins with. A word that begins none is decoded as data.
    pub fn decode(&self, code: &[u8]) -> Decoded {
        let mut words = [0; MOST_WORDS];
        for (word, bytes) in words.iter_mut().zip(code.as_chunks().0) {
            *word = u32::from_le_bytes(*bytes);
        }
        let decoded = self
            .decode_words(&words)
            .filter(|decoded| decoded.bytes <= code.len());
        decoded.unwrap_or_else(|| Decoded {
            bytes: WORD_BYTES,
            text: format!(".long {:#010x}", words[0]),
        })
    }

    fn decode_words(&self, words: &[u32; MOST_WORDS]) -> Option<Decoded> {
        if self.gpu == "gfx950" && bits(words[0], 16..=31) == SCALE_PREFIX {
            let mfma = self.decode_words(&[words[2], words[3], 0, 0, 0])?;
            return Some(Decoded {
                bytes: SCALE_WORDS * WORD_BYTES + mfma.bytes,
                text: format!("v_mfma_scale_{}", mfma.text.strip_prefix("v_mfma_")?),
            });
        }
        let encoding = Encoding::of(words[0], self.generation)?;
        let opcode = encoding.opcode(words[0]);
        let mnemonic = match self.mnemonics().get(&(encoding.name, opcode)) {
            Some(&mnemonic) => mnemonic.to_owned(),
            None => format!("{}opcode_{opcode}", encoding.family),
        };
        let has_constant = WITH_CONSTANT.iter().any(|part| mnemonic.contains(part));
        let operands = self.operands(encoding, &mnemonic, words);
        Some(Decoded {
            bytes: WORD_BYTES * encoding.length(words, has_constant),
            text: mnemonic + &operands,
        })
    }

    /// Those that decide where a wave goes, what it waits for, and how long a pipe works.
    fn operands(&self, encoding: &Encoding, mnemonic: &str, words: &[u32; MOST_WORDS]) -> String {
        let immediate = bits(words[0], 0..=15);
        let has_immediate = matches!(encoding.name, "SOPP" | "SOPK");
        if mnemonic == "s_waitcnt" {
            self.wait_counts(immediate)
        } else if has_immediate && mnemonic.starts_with("s_wait") && mnemonic != "s_wait_idle" {
            format!(" {immediate:#x}")
        } else if has_immediate && (mnemonic.contains("branch") || mnemonic.starts_with("s_call")) {
            format!(" {immediate}")
        } else if mnemonic.ends_with("_f8f6f4") {
            format!(
                " cbsz:{} blgp:{}",
                bits(words[0], 8..=10),
                bits(words[1], 29..=31)
            )
        } else if encoding.name == "MUBUF" && self.generation <= 10 && bits(words[0], 16..=16) == 1
        {
            " lds".to_owned()
        } else if mnemonic.contains("_atomic") && self.returns_old_value(encoding, words) {
            " glc".to_owned()
        } else {
            String::new()
        }
    }

    /// Of a vector atomic. From gfx10 on, that decides which counter it is on.
    fn returns_old_value(&self, encoding: &Encoding, words: &[u32; MOST_WORDS]) -> bool {
        let bit = match (self.generation, encoding.name) {
            (12, _) => return bits(words[1], 20..=20) == 1,
            (11, _) | (_, "MUBUF") => 14,
            (_, "MIMG") => 13,
            _ => 16,
        };
        bits(words[0], bit..=bit) == 1
    }

    /// A counter whose bits are all set is not waited for. Like LLVM, name those only if all are so.
    fn wait_counts(&self, immediate: u32) -> String {
        let counts = |field: u32| {
            let split_vmcnt = bits(field, 0..=3) | bits(field, 14..=15) << 4;
            match self.generation {
                9 => [split_vmcnt, bits(field, 4..=6), bits(field, 8..=11)],
                10 => [split_vmcnt, bits(field, 4..=6), bits(field, 8..=13)],
                _ => [bits(field, 10..=15), bits(field, 0..=2), bits(field, 4..=9)],
            }
        };
        let own = counts(immediate);
        let greatest = counts(u32::MAX);
        let mut text = String::new();
        for (counter, name) in ["vmcnt", "expcnt", "lgkmcnt"].into_iter().enumerate() {
            if own[counter] < greatest[counter] || own == greatest {
                let _ = write!(text, " {name}({})", own[counter]);
            }
        }
        text
    }

    fn mnemonics(&self) -> &FxHashMap<(&'static str, u32), &'static str> {
        let entry = |line: &'static str| {
            let mut fields = line.split_whitespace();
            let key = (fields.next()?, fields.next()?.parse().ok()?);
            Some((key, fields.next()?))
        };
        self.mnemonics
            .get_or_init(|| self.table.lines().filter_map(entry).collect())
    }
}
