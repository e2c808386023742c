//! The roofs of a workload: measured where its benchmark ran, and else from the specification.

use super::metrics::{Metrics, Per, Readings};
use crate::trace::profile::Subject;

/// Some versions of the benchmark reach only half of what the matrix pipe can do.
const LEAST_CREDIBLE_MATRIX_SHARE: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoofKind {
    Memory,
    Vector,
    Matrix,
}

/// The metric that each one bounds, its name, and its column in `roofline.csv`.
const ROOFS: [(RoofKind, &str, &str, &str); 14] = [
    (RoofKind::Memory, "hbm_bandwidth", "HBM", "hbmbw"),
    (RoofKind::Memory, "l2_bandwidth", "L2", "l2bw"),
    (RoofKind::Memory, "l1_bandwidth", "L1", "l1bw"),
    (RoofKind::Memory, "lds_bandwidth", "LDS", "ldsbw"),
    (
        RoofKind::Vector,
        "flops_valu_f16",
        "Vector FP16",
        "fp16flops",
    ),
    (
        RoofKind::Vector,
        "flops_valu_f32",
        "Vector FP32",
        "fp32flops",
    ),
    (
        RoofKind::Vector,
        "flops_valu_f64",
        "Vector FP64",
        "fp64flops",
    ),
    (
        RoofKind::Matrix,
        "flops_mfma_f64",
        "Matrix FP64",
        "mfmaf64flops",
    ),
    (
        RoofKind::Matrix,
        "flops_mfma_f32",
        "Matrix FP32",
        "mfmaf32flops",
    ),
    (
        RoofKind::Matrix,
        "flops_mfma_f16",
        "Matrix FP16",
        "mfmaf16flops",
    ),
    (
        RoofKind::Matrix,
        "flops_mfma_bf16",
        "Matrix BF16",
        "mfmabf16flops",
    ),
    (
        RoofKind::Matrix,
        "flops_mfma_f8",
        "Matrix FP8",
        "mfmaf8flops",
    ),
    (
        RoofKind::Matrix,
        "flops_mfma_f6f4",
        "Matrix FP4",
        "mfmaf4flops",
    ),
    (RoofKind::Matrix, "iops_mfma_i8", "Matrix INT8", "mfmai8ops"),
];

/// Rates are in billions a second.
#[derive(Clone, Copy, Debug)]
pub struct Roof {
    pub kind: RoofKind,
    pub metric: &'static str,
    pub name: &'static str,
    /// The one that counts.
    pub rate: f64,
    pub measured: Option<f64>,
    pub specified: Option<f64>,
}

impl Roof {
    pub fn is_measured(&self) -> bool {
        self.measured == Some(self.rate)
    }

    pub fn source(&self) -> &'static str {
        if self.is_measured() {
            "measured"
        } else {
            "specification"
        }
    }
}

pub struct Ceilings(pub Vec<Roof>);

impl Ceilings {
    pub fn of(metrics: &Metrics) -> Self {
        // Peaks are the same for every kernel.
        let readings = metrics.read(Subject::default(), Per::Dispatch);
        let roof = |(kind, metric, name, column): (RoofKind, &'static str, &'static str, &str)| {
            let specified = readings.get(metric).peak;
            let measured = metrics.workload.benchmark.get(column).copied();
            let is_credible = |&rate: &f64| {
                kind != RoofKind::Matrix
                    || specified.is_none_or(|peak| rate >= LEAST_CREDIBLE_MATRIX_SHARE * peak)
            };
            let rate = measured.filter(is_credible).or(specified)?;
            Some(Roof {
                kind,
                metric,
                name,
                rate,
                measured,
                specified,
            })
        };
        Self(ROOFS.into_iter().filter_map(roof).collect())
    }

    /// How close a kernel is to the lower of its roofs: that of HBM at its intensity, and that of
    /// its mix of types. `None` unless both its operations and its bytes are known.
    pub fn share_of_roof(&self, readings: &Readings<'_>) -> Option<f64> {
        readings.value("flops_total")?;
        let share = |roof: &Roof| Some(readings.value(roof.metric)? / roof.rate);
        let of_pipe = |kind| {
            self.0
                .iter()
                .filter(|roof| roof.kind == kind)
                .filter_map(share)
                .sum::<f64>()
        };
        let of_memory = share(self.0.iter().find(|roof| roof.metric == "hbm_bandwidth")?)?;
        Some(
            of_memory
                .max(of_pipe(RoofKind::Vector))
                .max(of_pipe(RoofKind::Matrix)),
        )
    }

    pub fn origin_in_words(&self) -> &'static str {
        let has_measured = self.0.iter().any(Roof::is_measured);
        let has_doubted = self
            .0
            .iter()
            .any(|roof| roof.measured.is_some() && !roof.is_measured());
        match (has_measured, has_doubted) {
            _ if self.0.is_empty() => {
                "The peaks of this GPU are not known, so there are no ceilings."
            }
            (false, _) => {
                "Ceilings are from the specification, since the profile has measured none."
            }
            (true, false) => "Ceilings are measured, except any marked \"spec\".",
            (true, true) => {
                "Ceilings are measured, except those marked \"spec\": the benchmark reached under 60% of some matrix peaks."
            }
        }
    }
}
