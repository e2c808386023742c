//! The part of a value axis that is in view.

/// A value axis zooms in at most this far.
const NARROWEST_VALUES: f64 = 1e-4;

/// The part of a band's value axis that is in view, as fractions of the whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueRange {
    pub low: f64,
    pub high: f64,
}

impl ValueRange {
    pub const WHOLE: Self = Self {
        low: 0.0,
        high: 1.0,
    };

    /// The part between two heights, which are fractions of this one and may lie outside it.
    pub fn part(self, from: f64, to: f64) -> Self {
        let shown = self.high - self.low;
        let length = (shown * (to - from).abs()).clamp(NARROWEST_VALUES, 1.0);
        let low = (self.low + shown * from.min(to)).clamp(0.0, 1.0 - length);
        Self {
            low,
            high: low + length,
        }
    }

    /// The value at the height `anchor` stays there.
    pub fn zoomed(self, anchor: f64, factor: f64) -> Self {
        let factor = factor.min((self.high - self.low) / NARROWEST_VALUES);
        self.part(anchor - anchor / factor, anchor + (1.0 - anchor) / factor)
    }
}

impl Default for ValueRange {
    fn default() -> Self {
        Self::WHOLE
    }
}
