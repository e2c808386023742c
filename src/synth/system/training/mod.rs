//! A data-parallel training run: each rank is a process with one GPU.

mod build;
mod step;

use crate::trace::Span;
use crate::trace::system::Domain;

pub const COMMAND: &str = "python train.py";
pub const PRODUCT: &str = "Synthetic GPU";
pub const COPY_NAME: &str = "MEMORY_COPY_HOST_TO_DEVICE";
pub const THREADS: [&str; 3] = ["main", "autograd", "loader"];
/// Numbered from 1. Each has a stream of the same number.
pub const QUEUES: i64 = 2;
pub const COUNTERS: [(&str, &str); 2] = [("Power", "W"), ("Memory in use", "MB")];
pub const WORKGROUP: i64 = 256;

const GPUS_IN_A_HOST: usize = 8;
const EVENTS_IN_A_RANK: u64 = 500_000;

pub struct Kernel {
    pub name: &'static str,
    pub grid: i64,
    pub lds_bytes: i64,
    pub vgprs: i64,
    usual_ns: i64,
}

const fn kernel(
    name: &'static str,
    usual_ns: i64,
    workgroups: i64,
    lds_bytes: i64,
    vgprs: i64,
) -> Kernel {
    Kernel {
        name,
        grid: workgroups * WORKGROUP,
        lds_bytes,
        vgprs,
        usual_ns,
    }
}

pub const KERNELS: [Kernel; 9] = [
    kernel(
        "void rms_norm<bf16, 4096>(bf16*, bf16 const*, float)",
        21_000,
        2048,
        1024,
        40,
    ),
    kernel("gemm_bf16_256x256x64", 182_000, 1216, 65_536, 256),
    kernel(
        "void attention_forward<bf16, 128>(AttentionArgs)",
        236_000,
        1024,
        49_152,
        224,
    ),
    kernel(
        "void swiglu<bf16>(bf16*, bf16 const*, int)",
        34_000,
        8192,
        0,
        24,
    ),
    kernel(
        "gemm_bf16_128x256x64_transposed",
        318_000,
        2432,
        49_152,
        208,
    ),
    kernel(
        "void attention_backward<bf16, 128>(AttentionArgs)",
        540_000,
        1024,
        65_536,
        256,
    ),
    kernel(
        "void add_in_place<bf16>(bf16*, bf16 const*, int)",
        12_000,
        4096,
        0,
        16,
    ),
    kernel(
        "void adam_step<float>(float*, float*, float*, AdamArgs)",
        14_000,
        1024,
        0,
        48,
    ),
    kernel("ncclDevKernel_AllReduce_Sum_bf16_RING", 0, 32, 20_480, 128),
];

#[derive(Clone, Copy)]
pub struct Item {
    pub span: Span,
    /// Shared by a call and its work; 0 links nothing.
    pub correlation: i64,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Call {
        thread: usize,
        name: &'static str,
        domain: Domain,
    },
    Kernel {
        queue: i64,
        kernel: usize,
    },
    Copy {
        bytes: i64,
    },
    Sample {
        counter: usize,
        value: f64,
    },
}

pub struct Training {
    pub events: u64,
    pub seed: u64,
    /// Each has ten tracks.
    pub ranks: usize,
}

pub fn host_of(rank: usize) -> i64 {
    (rank / GPUS_IN_A_HOST) as i64
}

pub fn host_name(rank: usize) -> String {
    format!("node{}", host_of(rank))
}

pub fn gpu_of(rank: usize) -> i64 {
    (rank % GPUS_IN_A_HOST) as i64
}

pub fn pid_of(rank: usize) -> i64 {
    4100 + 10 * rank as i64
}

impl Training {
    pub fn new(events: u64, seed: u64) -> Self {
        Self {
            events,
            seed,
            ranks: (events / EVENTS_IN_A_RANK).clamp(4, 200).min(events) as usize,
        }
    }

    pub fn demo() -> Self {
        Self::new(4 * 12 * step::EVENTS, 1)
    }

    /// Visits the rank's share of the events, and the samples between them.
    pub fn run_rank<E>(
        &self,
        rank: usize,
        mut visit: impl FnMut(Item) -> Result<(), E>,
    ) -> Result<(), E> {
        let ranks = self.ranks as u64;
        let mut left = self.events / ranks + u64::from((rank as u64) < self.events % ranks);
        let mut simulation = step::Rank::new(rank, self.seed);
        while left > 0 {
            for &item in simulation.step() {
                if left > 0 {
                    left -= u64::from(!matches!(item.kind, Kind::Sample { .. }));
                    visit(item)?;
                }
            }
        }
        Ok(())
    }
}
