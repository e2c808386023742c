//! Aligning shader engines, each of which counts cycles from its own origin.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::trace::{Ticks, Time};

/// One moment, read on an engine's clock and on the clock that all engines share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClockPair {
    pub shader: i64,
    pub reference: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ClockPairs {
    pub by_engine: BTreeMap<u32, Vec<ClockPair>>,
    pub reference_hz: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Alignment {
    /// At most one engine has data.
    NotNeeded,
    /// What to add to each engine's times.
    Offsets(BTreeMap<u32, Ticks>),
    NoClockPairs,
    /// This engine has data, but no usable clock pairs.
    EngineLacksPairs(u32),
}

impl Alignment {
    pub fn offset(&self, engine: u32) -> Ticks {
        match self {
            Self::Offsets(offsets) => offsets.get(&engine).copied().unwrap_or_default(),
            _ => Ticks(0),
        }
    }

    /// Why times cannot be compared across engines, if so.
    pub fn caveat(&self) -> Option<String> {
        let cause = match self {
            Self::NotNeeded | Self::Offsets(_) => return None,
            Self::NoClockPairs => {
                "the trace has no clock pairs (written since ROCm 7.1)".to_owned()
            }
            Self::EngineLacksPairs(engine) => {
                format!("the trace has no usable clock pairs for SE {engine}")
            }
        };
        Some(format!(
            "Shader engines are not aligned: {cause}. Compare times within one engine only."
        ))
    }
}

impl ClockPairs {
    /// No pairs yet, of a reference clock at the rate of every known GPU. Some traces record none.
    pub fn at_usual_rate() -> Self {
        Self {
            by_engine: BTreeMap::new(),
            reference_hz: 100e6,
        }
    }

    /// The mean shader frequency, which is the only way from cycles to seconds.
    pub fn shader_hz(&self) -> Option<f64> {
        let (shader, reference) = self.elapsed();
        (shader > 0 && reference > 0).then(|| self.reference_hz * shader as f64 / reference as f64)
    }

    pub fn align(&self, engines_with_data: &BTreeSet<u32>) -> Alignment {
        if engines_with_data.len() <= 1 {
            return Alignment::NotNeeded;
        }
        let origins = self.origins();
        let Some(earliest) = origins.values().min() else {
            return Alignment::NoClockPairs;
        };
        let reference_elapsed = self.rate().1;
        let offset = |origin: &i128| {
            let ticks = i64::try_from(origin.checked_sub(*earliest)? / reference_elapsed).ok()?;
            (ticks < Time::LIMIT / 2).then_some(Ticks(ticks))
        };
        let offsets: BTreeMap<_, _> = origins
            .iter()
            .filter_map(|(&engine, origin)| Some((engine, offset(origin)?)))
            .collect();
        match engines_with_data
            .iter()
            .find(|engine| !offsets.contains_key(engine))
        {
            Some(&engine) => Alignment::EngineLacksPairs(engine),
            None => Alignment::Offsets(offsets),
        }
    }

    /// Shader and reference ticks from each engine's first pair to its last, added up.
    fn elapsed(&self) -> (i128, i128) {
        let ends = self
            .by_engine
            .values()
            .filter_map(|pairs| pairs.first().zip(pairs.last()));
        ends.fold((0, 0), |(shader, reference), (first, last)| {
            (
                shader + i128::from(last.shader) - i128::from(first.shader),
                reference + i128::from(last.reference) - i128::from(first.reference),
            )
        })
    }

    /// Shader ticks to reference ticks. As in ROCprof Compute Viewer, 25 to 1 is added to the
    /// measurement, and is all there is if each engine has a single pair.
    fn rate(&self) -> (i128, i128) {
        let (shader, reference) = self.elapsed();
        (25 + shader.max(0), 1 + reference.max(0))
    }

    /// When each engine's clock read 0, in cycles times the rate's reference ticks, which keeps it
    /// whole.
    fn origins(&self) -> BTreeMap<u32, i128> {
        let (shader_rate, reference_rate) = self.rate();
        let origin = |first: &ClockPair| {
            let reference = i128::from(first.reference).checked_mul(shader_rate)?;
            reference.checked_sub(i128::from(first.shader).checked_mul(reference_rate)?)
        };
        self.by_engine
            .iter()
            .filter_map(|(&engine, pairs)| Some((engine, origin(pairs.first()?)?)))
            .collect()
    }
}
