//! Registers as operands name them, and sets of them.

use std::fmt;
use std::ops::Range;

/// No bank has more registers.
const BANK_SIZE: usize = 256;
const WORD_BITS: usize = u64::BITS as usize;
const BANK_WORDS: usize = BANK_SIZE / WORD_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Vector,
    /// The AGPRs of the matrix pipe.
    Accumulator,
    Scalar,
}

impl Bank {
    pub const ALL: [Self; 3] = [Self::Vector, Self::Accumulator, Self::Scalar];
}

/// Consecutive registers of one bank, such as `v[4:7]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registers {
    pub bank: Bank,
    pub first: u8,
    pub last: u8,
}

impl Registers {
    /// Those that `text` begins with, and the bytes that name them.
    pub fn at_start_of(text: &str) -> Option<(Self, usize)> {
        let letters = text.find(|letter: char| !letter.is_ascii_alphabetic())?;
        let bank = match &text[..letters] {
            "v" => Bank::Vector,
            "a" | "acc" => Bank::Accumulator,
            "s" => Bank::Scalar,
            _ => return None,
        };
        let rest = &text[letters..];
        let length = match rest.strip_prefix('[') {
            Some(inside) => inside.find(']')? + 2,
            None => rest
                .find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
                .unwrap_or(rest.len()),
        };
        let numbers = rest[..length].trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let registers = Self {
            bank,
            first: first.parse().ok()?,
            last: last.parse().ok()?,
        };
        (registers.first <= registers.last).then_some((registers, letters + length))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.bank == other.bank && self.first <= other.last && other.first <= self.last
    }

    fn bits(self) -> Range<usize> {
        let start = self.bank as usize * BANK_SIZE;
        start + usize::from(self.first)..start + usize::from(self.last) + 1
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self.bank {
            Bank::Vector => 'v',
            Bank::Accumulator => 'a',
            Bank::Scalar => 's',
        };
        if self.first == self.last {
            write!(formatter, "{letter}{}", self.first)
        } else {
            write!(formatter, "{letter}[{}:{}]", self.first, self.last)
        }
    }
}

/// A bit for each register of each bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; Bank::ALL.len() * BANK_WORDS]);

impl RegisterSet {
    pub fn of(registers: Registers) -> Self {
        let mut set = Self::default();
        set.insert(registers);
        set
    }

    pub fn insert(&mut self, registers: Registers) {
        for bit in registers.bits() {
            self.0[bit / WORD_BITS] |= 1 << (bit % WORD_BITS);
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn count(&self, bank: Bank) -> u32 {
        let words = &self.0[bank as usize * BANK_WORDS..][..BANK_WORDS];
        words.iter().map(|word| word.count_ones()).sum()
    }
}

/// A scalar register that has a name, or belongs to the trap handler.
pub fn is_special_register(word: &str) -> bool {
    let is_named = matches!(
        word,
        "vcc" | "vcc_lo" | "vcc_hi" | "exec" | "exec_lo" | "exec_hi" | "scc" | "m0"
    );
    is_named || word.starts_with("ttmp")
}
