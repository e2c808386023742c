//! The shape of a matrix instruction, and what follows from it.

use super::Rates;

/// `v_mfma_f32_32x32x8_f16` multiplies 32 rows by 32 columns, to a depth of 8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MatrixShape {
    pub rows: u8,
    pub columns: u8,
    pub depth: u8,
    /// How many such products it works out side by side.
    pub blocks: u8,
    pub is_double: bool,
    /// It passes through the pipe twice as often as others with so many rows.
    pub is_half_rate: bool,
}

impl MatrixShape {
    /// `None` if the mnemonic names no shape.
    pub(super) fn of(mnemonic: &str, operands: &str) -> Option<Self> {
        let mut words = mnemonic
            .split('_')
            .skip_while(|word| word.matches('x').count() < 2);
        let mut sides = words.next()?.splitn(3, 'x');
        let rows: u8 = sides.next()?.parse().ok()?;
        let columns: u8 = sides.next()?.parse().ok()?;
        let last_side = sides.next()?;
        let digits = last_side
            .find(|letter: char| !letter.is_ascii_digit())
            .unwrap_or(last_side.len());
        let depth: u8 = last_side[..digits].parse().ok()?;
        let next_word = words.next().unwrap_or_default();

        // CDNA 1 and 2 write the type of the inputs without an underscore.
        let old_type = Some(&last_side[digits..]).filter(|text| !text.is_empty());
        let is_double = mnemonic.contains("_f64");
        let blocks = match old_type {
            Some(input) => blocks_on_cdna2(rows, depth, input, next_word == "1k"),
            None => next_word
                .strip_suffix('b')
                .and_then(|count| count.parse().ok())
                .unwrap_or(1),
        };
        let has_wide_inputs = match next_word {
            "f32" | "f64" | "2b" | "4b" => true,
            "f8f6f4" => !is_narrow(operands, "cbsz:") || !is_narrow(operands, "blgp:"),
            _ => false,
        };
        Some(Self {
            rows,
            columns,
            depth,
            blocks,
            is_double,
            is_half_rate: old_type.is_some() || has_wide_inputs,
        })
    }

    /// How long it holds the matrix pipe of gfx9, whose tokens do not record that.
    pub fn cycles(self, rates: &Rates) -> u32 {
        match self.rows {
            4 if self.is_double => 16,
            4 => 8,
            _ if self.is_double => rates.double_matrix_cycles,
            rows if self.is_half_rate => 2 * u32::from(rows),
            rows => rows.into(),
        }
    }

    /// A multiplication and an addition count as two.
    pub fn flops(self) -> u64 {
        2 * [self.rows, self.columns, self.depth, self.blocks]
            .map(u64::from)
            .iter()
            .product::<u64>()
    }
}

/// Formats 0 and 1 have 8 bits, and the others 6 or 4.
fn is_narrow(operands: &str, format_key: &str) -> bool {
    operands
        .split_once(format_key)
        .is_some_and(|(_, format)| format.starts_with(['2', '3', '4']))
}

/// These mnemonics do not name their blocks. A shallow product has several, to fill the pipe.
fn blocks_on_cdna2(rows: u8, depth: u8, input: &str, is_1k: bool) -> u8 {
    let shallowest = match input {
        "f64" => return if rows == 4 { 4 } else { 1 },
        "f32" => 1,
        "bf16" if !is_1k => 2,
        _ => 4,
    };
    if depth == shallowest {
        64 / rows.max(1)
    } else {
        1
    }
}
