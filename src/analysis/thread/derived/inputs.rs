//! The names that derived counters can read: the recorded counters, the clocks, and their sizes.

use super::tensor::{Shape, Tensor};
use crate::analysis::expression::TIME;
use crate::analysis::thread::counters::Counters;
use crate::trace::thread::ClockPairs;
use crate::trace::{Ticks, Time};

/// As in ROCprof Compute Viewer, so that `mean[x, axis=CU]` gives the same in both.
const FEWEST_CUS: usize = 16;

pub struct Inputs<'a> {
    counters: &'a Counters,
    clocks: &'a ClockPairs,
    first_time: Time,
    pub shape: Shape,
}

impl<'a> Inputs<'a> {
    pub fn new(counters: &'a Counters, clocks: &'a ClockPairs) -> Self {
        let period = counters.period.0;
        let places = counters.series.iter().map(|series| series.place);
        let first_time = Time(counters.span.start.0.div_euclid(period) * period);
        let engines = places
            .clone()
            .map(|place| place.engine as usize + 1)
            .max()
            .unwrap_or(1);
        let cus = places
            .map(|place| place.cu as usize + 1)
            .fold(FEWEST_CUS, usize::max);
        let samples = ((counters.span.end - first_time).0 / period).max(1) as usize;
        Self {
            counters,
            clocks,
            first_time,
            shape: [1, engines, cus, samples],
        }
    }

    pub fn time_of(&self, index: usize) -> Time {
        self.first_time + Ticks(self.counters.period.0.saturating_mul(index as i64))
    }

    /// `None` if the trace has nothing of that name.
    pub fn get(&self, name: &str) -> Option<Result<Tensor, String>> {
        if let Some(axis) = ["NUM_XCC", "NUM_SE", "NUM_CU", "NUM_SAMPLES"]
            .iter()
            .position(|&size| size == name)
        {
            return Some(Ok(Tensor::scalar(self.shape[axis] as f64)));
        }
        match name {
            "SCLOCK" => Some(Tensor::from_fn([1, 1, 1, self.shape[TIME]], |index| {
                self.time_of(index[TIME]).0 as f64
            })),
            "RCLOCK" => self.clock_pairs(),
            _ => self
                .counters
                .number_of(name)
                .map(|number| self.counter(number)),
        }
    }

    fn counter(&self, number: u32) -> Result<Tensor, String> {
        let mut tensor = Tensor::from_fn(self.shape, |_| 0.0)?;
        let period = self.counters.period.0;
        for series in self.counters.series_of(number) {
            for sample in &series.samples {
                let time = (((sample.time - self.first_time).0 + period / 4) / period) as usize;
                let offset = tensor.offset([
                    0,
                    series.place.engine as usize,
                    series.place.cu as usize,
                    time,
                ]);
                tensor.values[offset] += sample.value;
            }
        }
        Ok(tensor)
    }

    /// An engine with fewer pairs than another repeats its last.
    fn clock_pairs(&self) -> Option<Result<Tensor, String>> {
        let engines = &self.clocks.by_engine;
        let earliest = engines
            .values()
            .flatten()
            .map(|pair| pair.reference)
            .min()?;
        let shape = [
            1,
            *engines.keys().max()? as usize + 1,
            2,
            engines.values().map(Vec::len).max()?,
        ];
        Some(Tensor::from_fn(shape, |[_, engine, clock, index]| {
            let pair = engines
                .get(&(engine as u32))
                .and_then(|pairs| pairs.get(index).or(pairs.last()));
            pair.map_or(0.0, |pair| {
                if clock == 0 {
                    pair.shader as f64
                } else {
                    (pair.reference - earliest) as f64
                }
            })
        }))
    }
}
