//! The choices that each view offers.

use std::collections::BTreeSet;

use crate::analysis::thread::flame::{FlameOptions, Stacking};
use crate::analysis::thread::hotspot::Binning;
use crate::analysis::thread::plot::CounterFilter;
use crate::trace::thread::{Isa, PipeOptions};

/// A value axis zooms in at most this far.
const NARROWEST_VALUES: f64 = 1e-4;

#[derive(Clone, Debug, PartialEq)]
pub struct ViewOptions {
    pub pipes: PipeOptions,
    pub binning: Binning,
    pub flame: FlameOptions,
    /// The frame that fills the flame graph's width.
    pub flame_root: usize,
    pub counters: CounterFilter,
    /// The names of curves, in any plot.
    pub hidden_curves: BTreeSet<String>,
    /// For each plot.
    pub values: [ValueRange; 4],
    /// The file whose lines the Explorer lists.
    pub explored_file: Option<usize>,
}

impl ViewOptions {
    pub(super) fn new(isa: &Isa) -> Self {
        Self {
            pipes: PipeOptions::default(),
            binning: Binning::whole(isa),
            flame: FlameOptions {
                stacking: Stacking::Source,
                counts_idle: true,
                without_hidden: false,
            },
            flame_root: 0,
            counters: CounterFilter::default(),
            hidden_curves: BTreeSet::new(),
            values: [ValueRange::WHOLE; 4],
            explored_file: None,
        }
    }
}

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    AllEngines,
    /// That of the target wave.
    Engine,
    Wave,
}
