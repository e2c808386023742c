//! What formulas can read beside counters: the machine, the launch and the time.

use crate::analysis::system::report::limits::WaveLimits;
use crate::isa::{Architecture, DataType, Product};
use crate::trace::profile::{Machine, Totals};
use crate::trace::system::Figures;

pub struct Facts<'a> {
    machine: &'a Machine,
    totals: &'a Totals,
    architecture: Option<&'static Architecture>,
    limits: Option<WaveLimits>,
    /// What counts are divided by.
    pub divisor: Option<f64>,
}

pub type Input = fn(&Facts<'_>) -> Option<f64>;

fn recorded(size: u64) -> Option<f64> {
    (size > 0).then_some(size as f64)
}

pub fn input_named(name: &str) -> Option<Input> {
    Some(match name {
        "TIME_NS" => |facts| facts.totals.time_ns,
        "DISPATCHES" => |facts| Some(facts.totals.dispatches as f64),
        "PER" => |facts| facts.divisor,
        "CUS" => |facts| facts.machine.compute_units.map(f64::from),
        "XCDS" => |facts| facts.machine.dies.map(f64::from),
        "MHZ" => |facts| facts.machine.mhz.map(f64::from),
        "HBM_GB_PER_S" => |facts| facts.machine.memory_gb_per_s,
        "SCALAR_CACHES" => |facts| facts.machine.scalar_caches.map(f64::from),
        "WAVE_SLOTS" => |facts| Some(facts.architecture?.wave_slots.into()),
        "GRID" => |facts| recorded(facts.totals.size.grid),
        "WORKGROUP" => |facts| recorded(facts.totals.size.workgroup),
        "LDS_BYTES" => |facts| facts.of_launch(facts.totals.size.lds_bytes),
        "SCRATCH_BYTES" => |facts| facts.of_launch(facts.totals.size.scratch_bytes),
        "VGPRS" => |facts| recorded(facts.totals.size.vgprs),
        "AGPRS" => |facts| facts.of_launch(facts.totals.size.agprs),
        "SGPRS" => |facts| recorded(facts.totals.size.sgprs),
        "WAVES_BY_REGISTERS" => {
            |facts| recorded(facts.totals.size.vgprs).and(Some(facts.limits.as_ref()?.by_registers))
        }
        "WAVES_BY_LDS" => |facts| Some(facts.limits.as_ref()?.by_lds),
        "WAVES_BY_GRID" => |facts| Some(facts.limits.as_ref()?.by_grid),
        "VECTOR_FP32" => |facts| Some(facts.product()?.throughput.vector_fp32.into()),
        "VECTOR_FP64" => |facts| Some(facts.product()?.throughput.vector_fp64.into()),
        "MATRIX_FP64" => |facts| facts.matrix_rate(DataType::Fp64),
        "MATRIX_FP32" => |facts| facts.matrix_rate(DataType::Fp32),
        "MATRIX_FP16" => |facts| facts.matrix_rate(DataType::Fp16),
        "MATRIX_BF16" => |facts| facts.matrix_rate(DataType::Bf16),
        "MATRIX_FP8" => |facts| facts.matrix_rate(DataType::Fp8),
        "MATRIX_INT8" => |facts| facts.matrix_rate(DataType::Int8),
        "MATRIX_FP4" => |facts| facts.matrix_rate(DataType::Fp4),
        _ => return None,
    })
}

impl<'a> Facts<'a> {
    pub fn new(machine: &'a Machine, totals: &'a Totals) -> Self {
        let architecture = Architecture::named(&machine.architecture);
        let size = totals.size;
        let launch = Figures {
            workgroup: (size.workgroup > 0).then_some(size.workgroup),
            lds_bytes: size.lds_bytes,
            vgprs: [size.vgprs, size.agprs],
            ..Figures::default()
        };
        let workgroups = size.grid.div_ceil(size.workgroup.max(1));
        let limits = architecture
            .zip(machine.compute_units)
            .and_then(|(architecture, units)| {
                WaveLimits::of(architecture, &launch, workgroups, units.into())
            });
        Self {
            machine,
            totals,
            architecture,
            limits,
            divisor: None,
        }
    }

    /// A size that may truly be 0, if the launch was recorded at all.
    fn of_launch(&self, size: u64) -> Option<f64> {
        (self.totals.size.workgroup > 0).then_some(size as f64)
    }

    /// Those of one architecture do the same in a cycle.
    fn product(&self) -> Option<&'static Product> {
        Product::of_architecture(&self.machine.architecture).next()
    }

    fn matrix_rate(&self, data_type: DataType) -> Option<f64> {
        recorded(self.product()?.throughput.matrix[data_type as usize].into())
    }
}
