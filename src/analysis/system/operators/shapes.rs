//! GPU time by operator and shape, and how far each is from its roof.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cost::Model;
use super::family::Family;
use super::inputs::Inputs;
use super::usage::{Label, Owner, Sum, Usage};
use crate::isa::{DataType, Peaks};
use crate::text::names;
use crate::trace::system::SystemTrace;

const NO_MODEL: &str = "There is no formula for this operator.";
const UNKNOWN_GPU: &str = "The peaks of this GPU are not known.";

/// What the calls of one row share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub operator: String,
    pub family: Family,
    /// An empty text is not known, here and below.
    pub element: &'static str,
    pub sizes: String,
    /// Of one call, as are `bytes`.
    pub flops: Option<u64>,
    pub bytes: Option<u64>,
    pub peaks: Option<Peaks>,
    /// That of its peak.
    pub data_type: Option<DataType>,
    /// Why a figure is missing.
    pub gap: &'static str,
    pub has_launch: bool,
}

pub struct ShapeRow<'a> {
    pub shape: Shape,
    pub sum: Sum,
    /// The line of Python with most of its time.
    pub source: &'a str,
}

/// The least time of one call.
#[derive(Clone, Copy)]
pub struct Roof {
    pub seconds: f64,
    pub is_set_by_memory: bool,
}

impl Shape {
    fn of(label: &Label<'_>, system: &SystemTrace) -> Self {
        let mut shape = Self {
            operator: label.owner.name().into_owned(),
            family: label.family(system),
            has_launch: label.owner != Owner::NoLaunch,
            ..Self::default()
        };
        let kernel = || names::short(system.name(label.kernel));
        (shape.sizes, shape.gap) = match label.owner {
            Owner::Operator(_) => return shape.with_costs(label),
            Owner::Hlo(..) => (
                label.signature.sizes.0.to_owned(),
                "There are no formulas for XLA's operations.",
            ),
            Owner::Graph => (kernel(), "A replayed graph has no operators or shapes."),
            Owner::Nobody => (kernel(), "It was launched outside all operators."),
            Owner::NoLaunch => (kernel(), "Its launch is not in the trace."),
        };
        shape
    }

    fn with_costs(mut self, label: &Label<'_>) -> Self {
        let signature = label.signature;
        signature.operator.0.clone_into(&mut self.operator);
        let model = Model::of(signature.operator.0)
            .filter(|_| !label.is_collective)
            .ok_or(NO_MODEL);
        let cost = match model.and_then(|model| model.estimate(signature)) {
            Ok(cost) => cost,
            Err(gap) => {
                let inputs = Inputs::of(signature);
                let element = inputs.tensors().find_map(|tensor| tensor.element);
                return Self {
                    element: element.map_or("", |element| element.name),
                    sizes: inputs.in_words(),
                    gap,
                    ..self
                };
            }
        };
        self.element = cost.element.map_or("", |element| element.name);
        self.sizes = cost.shape;
        if label.traits.is_cut {
            return Self {
                gap: "The range cuts these calls.",
                ..self
            };
        }
        self.flops = cost.flops.try_into().ok();
        self.bytes = cost.bytes.and_then(|bytes| bytes.try_into().ok());
        self.data_type = match cost.element.and_then(|element| element.data_type) {
            Some(DataType::Fp32) if label.traits.uses_tf32 => Some(DataType::Tf32),
            data_type => data_type,
        };
        if label.traits.crosses_bus && self.family == Family::Copy {
            self.bytes = None;
            self.gap = "It copies over the bus, which the GPU's memory does not limit.";
        } else if self.bytes.is_none() {
            self.gap = "The types of its inputs are not known.";
        } else if label.peaks.is_none() {
            self.gap = UNKNOWN_GPU;
        } else {
            self.peaks = label.peaks;
            if self.peak_flops_per_s().is_none() {
                self.gap = "This GPU has no peak for its type.";
            }
        }
        self
    }

    /// Whether the matrix units set its peak.
    pub fn runs_on_matrix_units(&self) -> bool {
        let peak = self
            .peaks
            .zip(self.data_type)
            .and_then(|(peaks, data_type)| peaks.matrix(data_type));
        self.family.uses_matrix_units() && peak.is_some()
    }

    pub fn peak_flops_per_s(&self) -> Option<f64> {
        let peaks = self.peaks?;
        if self.runs_on_matrix_units() {
            return peaks.matrix(self.data_type?);
        }
        match self.data_type {
            Some(wide @ (DataType::Fp64 | DataType::Fp32)) => Some(peaks.vector(wide)),
            _ if self.family.uses_matrix_units() => None,
            _ => Some(peaks.vector(DataType::Fp32)),
        }
    }

    pub fn roof(&self) -> Option<Roof> {
        let computing = self.flops? as f64 / self.peak_flops_per_s()?;
        let moving = self.bytes? as f64 / self.peaks?.memory_bytes_per_s();
        Some(Roof {
            seconds: computing.max(moving),
            is_set_by_memory: moving >= computing,
        })
    }

    pub fn flops_per_byte(&self) -> Option<f64> {
        Some(self.flops? as f64 / self.bytes.filter(|&bytes| bytes > 0)? as f64)
    }

    /// `aten::mm M=8 N=16 K=32 bf16`
    pub fn in_words(&self) -> String {
        let parts = [&self.operator, &self.sizes, self.element];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" ")
    }
}

impl ShapeRow<'_> {
    /// Of one call.
    fn seconds(&self) -> Option<f64> {
        let has_calls = self.sum.gpu_ns > 0 && self.sum.shape_calls > 0;
        has_calls.then(|| self.sum.gpu_ns as f64 * 1e-9 / self.sum.shape_calls as f64)
    }

    pub fn flops_per_s(&self) -> Option<f64> {
        Some(self.shape.flops? as f64 / self.seconds()?)
    }

    pub fn bytes_per_s(&self) -> Option<f64> {
        Some(self.shape.bytes? as f64 / self.seconds()?)
    }

    /// A cache can lift a call above the roof of memory, but nothing can above that of the units.
    fn is_above_peak(&self) -> bool {
        self.flops_per_s()
            .zip(self.shape.peak_flops_per_s())
            .is_some_and(|(rate, peak)| rate > peak)
    }

    pub fn share_of_roof(&self) -> Option<f64> {
        let share = self.shape.roof()?.seconds / self.seconds()?;
        (!self.is_above_peak()).then_some(share)
    }

    /// What all its calls would save at a share of their roof.
    pub fn saving_ns(&self, reached_share: f64) -> Option<i64> {
        let remaining = (self.share_of_roof()? / reached_share).min(1.0);
        Some((self.sum.gpu_ns as f64 * (1.0 - remaining)) as i64)
    }

    pub fn gap(&self) -> &'static str {
        if self.is_above_peak() {
            "It is faster than the peak of its type, so it computes in a narrower type or skips work."
        } else {
            self.shape.gap
        }
    }
}

/// Those that would save most at their roof come first, and then the costliest without a roof.
pub fn shape_rows<'a>(usage: &Usage<'a>, system: &SystemTrace) -> Vec<ShapeRow<'a>> {
    let mut sums = FxHashMap::<Shape, (Sum, BTreeMap<&str, i64>)>::default();
    for (label, own) in &usage.0 {
        let (sum, by_source) = sums.entry(Shape::of(label, system)).or_default();
        sum.join(own);
        let of_source = by_source.entry(label.source.0).or_default();
        *of_source = of_source.saturating_add(own.gpu_ns);
    }
    let mut rows = Vec::from_iter(sums.into_iter().map(|(shape, (sum, by_source))| {
        let costliest = by_source.into_iter().max_by_key(|&(_, gpu_ns)| gpu_ns);
        ShapeRow {
            shape,
            sum,
            source: costliest.map_or("", |(source, _)| source),
        }
    }));
    rows.sort_by_cached_key(|row| {
        (
            Reverse((row.saving_ns(1.0), row.sum.gpu_ns)),
            row.sum.longest,
        )
    });
    rows
}
