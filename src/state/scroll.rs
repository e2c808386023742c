//! The position of a list of equal rows.

/// In rows, which may be fractional, or in any other unit. An `f32` would lose rows of a long list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scroll {
    pub top: f64,
    pub in_view: f64,
    pub total: f64,
}

impl Scroll {
    pub(super) fn go_to(&mut self, top: f64) {
        self.top = top.min(self.total - self.in_view).max(0.0);
    }

    pub(super) fn resize(&mut self, in_view: f64) {
        self.in_view = in_view;
        self.go_to(self.top);
    }

    /// Brings a row to the middle, unless it is in view. A list that has no size yet keeps a few
    /// rows above it.
    pub(super) fn reveal(&mut self, row: usize) {
        let row = row as f64;
        if row < self.top || row + 1.0 > self.top + self.in_view {
            self.go_to(
                (row - if self.in_view > 0.0 {
                    self.in_view / 2.0
                } else {
                    4.0
                })
                .ceil(),
            );
        }
    }
}
