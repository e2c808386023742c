//! Colours, in sRGB with straight alpha.

use bytemuck::{Pod, Zeroable};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Deserialize)]
#[serde(try_from = "String")]
#[repr(transparent)]
pub struct Color(pub [u8; 4]);

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
        let rgb = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        rgb.map(|rgb| Self((rgb << 8 | 0xff).to_be_bytes()))
            .ok_or(format!("{text:?} is not #rrggbb"))
    }
}

impl Color {
    const INK: Self = Self([0x0b, 0x0d, 0x12, 0xff]);
    const PAPER: Self = Self([0xff; 4]);

    #[inline]
    pub fn with_alpha(self, alpha: f32) -> Self {
        let [red, green, blue, _] = self.0;
        Self([red, green, blue, (alpha * 255.0 + 0.5) as u8])
    }

    /// `share` of this colour over `background`.
    #[inline]
    pub fn over(self, background: Self, share: f32) -> Self {
        let own = (share.clamp(0.0, 1.0) * 256.0) as u32;
        let mix = |front: u8, back: u8| {
            ((u32::from(front) * own + u32::from(back) * (256 - own)) >> 8) as u8
        };
        Self(std::array::from_fn(|channel| {
            mix(self.0[channel], background.0[channel])
        }))
    }

    /// The colour of text that stands out most on this one.
    pub fn legible_text(self) -> Self {
        // Black and white contrast equally with this luminance.
        if self.luminance() > 0.19 {
            Self::INK
        } else {
            Self::PAPER
        }
    }

    pub fn linear(self) -> [f32; 3] {
        std::array::from_fn(|channel| match f32::from(self.0[channel]) / 255.0 {
            low @ ..0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        })
    }

    pub fn luminance(self) -> f32 {
        let [red, green, blue] = self.linear();
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}
