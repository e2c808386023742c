//! The two embedded fonts, which the canvas and the overlay share.

pub const SANS: &[u8] = include_bytes!("../../assets/fonts/InterVariable.ttf");
pub const MONO: &[u8] = include_bytes!("../../assets/fonts/JetBrainsMono.ttf");

/// The text styles of the canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    Caption,
    Code,
}

impl Font {
    /// In points.
    pub const SIZE: f32 = 11.0;

    /// The width of any character of [`Font::Code`], and a bound on the mean one of
    /// [`Font::Caption`].
    pub const ADVANCE: f32 = Self::SIZE * 0.6;
}
