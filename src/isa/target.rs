//! The GPU that a listing ran on, as far as the capture tells.

use serde::{Deserialize, Serialize};

use super::architecture::CDNA3;
use super::{Architecture, mnemonic_of};

/// Parts of mnemonics that, within gfx9, only gfx950 has.
const ONLY_ON_GFX950: [&str; 16] = [
    "_f8f6f4",
    "v_bitop3_",
    "v_permlane16_swap",
    "v_permlane32_swap",
    "v_maximum3_",
    "v_minimum3_",
    "v_cvt_pk_bf16_f32",
    "v_cvt_pk_f16_f32",
    "v_cvt_scalef32_",
    "_tr_b",
    "v_prng_",
    "global_load_lds_dwordx",
    "v_mfma_f32_16x16x32_f16",
    "v_mfma_f32_16x16x32_bf16",
    "v_mfma_f32_32x32x16_f16",
    "v_mfma_f32_32x32x16_bf16",
];
const ONLY_ON_GFX942: [&str; 1] = ["_xf32"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// 9 for gfx942, and 12 for gfx1200.
    pub generation: u32,
    /// Such as `gfx942`.
    pub name: Option<String>,
    /// Such as `AMD Instinct MI300X`.
    pub product: Option<String>,
}

impl Target {
    pub fn of_generation(generation: u32) -> Self {
        Self {
            generation,
            name: None,
            product: None,
        }
    }

    /// `None` unless the name is like `gfx942`, whose last two characters follow its generation.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.split(':').next()?;
        let digits = name.strip_prefix("gfx")?;
        if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        let generation = digits[..digits.len().checked_sub(2)?].parse().ok()?;
        Some(Self {
            generation,
            name: Some(name.to_owned()),
            product: None,
        })
    }

    /// Names a GPU that has no name yet, if one of its instructions exists on no other.
    pub fn narrow_by<'a>(&mut self, texts: impl Iterator<Item = &'a str>) {
        if self.name.is_some() || self.generation != 9 {
            return;
        }
        let mnemonics = rustc_hash::FxHashSet::from_iter(texts.map(mnemonic_of));
        let has_any = |parts: &[&str]| {
            mnemonics
                .iter()
                .any(|mnemonic| parts.iter().any(|part| mnemonic.contains(part)))
        };
        if has_any(&ONLY_ON_GFX950) {
            self.name = Some("gfx950".to_owned());
        } else if has_any(&ONLY_ON_GFX942) {
            self.name = Some("gfx942".to_owned());
        }
    }

    /// A gfx9 without a name gets the figures of MI200 and MI300. Only those and MI350, which has
    /// the same registers, record thread traces.
    pub fn architecture(&self) -> Option<&'static Architecture> {
        let named = self.name.as_deref().and_then(Architecture::named);
        named.or((self.generation <= 9).then_some(&CDNA3))
    }

    /// How many SIMDs of the target CU a thread trace follows.
    pub fn traced_simds(&self) -> u32 {
        if self.generation >= 10 { 1 } else { 4 }
    }

    /// `gfx942, MI300X`, or as much of that as is known.
    pub fn describe(&self) -> String {
        let name = self
            .name
            .clone()
            .unwrap_or_else(|| format!("gfx{}", self.generation));
        match &self.product {
            Some(product) => {
                let model = product
                    .trim_start_matches("AMD ")
                    .trim_start_matches("Instinct ");
                format!("{name}, {model}")
            }
            None => name,
        }
    }
}
