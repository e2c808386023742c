//! One step of one rank. The ranks meet in each all-reduce, whose end all of them work out alike.

use fastrand::Rng;

use super::{Item, KERNELS, Kind};
use crate::trace::system::Domain;
use crate::trace::{Span, Time};

const LAYERS: i64 = 12;
const LAYERS_IN_A_BUCKET: i64 = 3;
/// Operators, each with its kernel.
const FORWARD: [(&str, usize); 6] = [
    ("rms_norm", 0),
    ("linear", 1),
    ("attention", 2),
    ("linear", 1),
    ("swiglu", 3),
    ("linear", 1),
];
const BACKWARD: [(&str, usize); 5] = [
    ("linear_backward", 4),
    ("swiglu_backward", 3),
    ("attention_backward", 5),
    ("linear_backward", 4),
    ("add_", 6),
];
const ADAM: usize = 7;
const ALL_REDUCE: usize = 8;
const GRAPH_KERNELS: i64 = 144;
pub const EVENTS: u64 = (LAYERS * (2 + 3 * (FORWARD.len() + BACKWARD.len()) as i64)
    + 2 * LAYERS / LAYERS_IN_A_BUCKET
    + GRAPH_KERNELS
    + 9) as u64;

const MAIN: usize = 0;
const AUTOGRAD: usize = 1;
const LOADER: usize = 2;
const SLOW_RANK: usize = 2;
const SLOW_PACE: f64 = 1.12;
const FIRST_STEP_NS: i64 = 86_400_000_000_000;
const SAMPLE_NS: i64 = 1_000_000;

pub struct Rank {
    rng: Rng,
    pace: f64,
    steps: i64,
    step_start: i64,
    /// When the host's thread and the compute queue are free.
    host: i64,
    gpu: i64,
    correlation: i64,
    items: Vec<Item>,
}

impl Rank {
    pub fn new(rank: usize, seed: u64) -> Self {
        let rng = Rng::with_seed(seed ^ (rank as u64) << 32);
        let pace = if rank == SLOW_RANK { SLOW_PACE } else { 1.0 };
        Self {
            rng,
            pace,
            steps: 0,
            step_start: FIRST_STEP_NS,
            host: 0,
            gpu: 0,
            correlation: 0,
            items: Vec::new(),
        }
    }

    pub fn step(&mut self) -> &[Item] {
        self.items.clear();
        self.steps += 1;
        // Every fifth batch is late, and the GPUs wait for it.
        let start = self.step_start;
        let loading = if self.steps % 5 == 0 {
            9_000_000
        } else {
            900_000
        };
        let mut reduced = 0;
        self.host = start;
        self.marker(MAIN, "train_step", |rank| {
            rank.load_batch(loading);
            rank.marker(MAIN, "forward", |rank| {
                for _ in 0..LAYERS {
                    rank.layer(MAIN, "TransformerBlock", &FORWARD);
                }
            });
            rank.marker(MAIN, "backward", |rank| {
                for done in 1..=LAYERS {
                    rank.layer(AUTOGRAD, "TransformerBlock backward", &BACKWARD);
                    if done % LAYERS_IN_A_BUCKET == 0 {
                        let slowest = (LAYERS * usual_ns(&FORWARD) + done * usual_ns(&BACKWARD))
                            as f64
                            * SLOW_PACE
                            * 1.03;
                        reduced =
                            rank.all_reduce(reduced, start + loading + slowest as i64 + 2_200_000);
                    }
                }
            });
            rank.gpu = reduced;
            rank.marker(MAIN, "optimizer", |rank| {
                let launch = rank.call(MAIN, "hipGraphLaunch", Domain::Hip, 90_000);
                for _ in 0..GRAPH_KERNELS {
                    rank.run(ADAM, launch);
                }
                rank.call(
                    MAIN,
                    "hipStreamSynchronize",
                    Domain::Hip,
                    rank.gpu - rank.host + 12_000,
                );
            });
        });
        self.step_start = reduced + 3_000_000;
        self.sample(start, start + loading);
        &self.items
    }

    fn about(&mut self, usual_ns: i64, spread: f64) -> i64 {
        (usual_ns as f64 * (1.0 + spread * (self.rng.f64() + self.rng.f64() - 1.0))) as i64
    }

    fn add(&mut self, start: i64, end: i64, correlation: i64, kind: Kind) {
        self.items.push(Item {
            span: Span::new(Time(start), Time(end)),
            correlation,
            kind,
        });
    }

    fn marker(&mut self, thread: usize, name: &'static str, inside: impl FnOnce(&mut Self)) {
        let start = self.host;
        self.host += self.about(9_000, 0.5);
        inside(self);
        self.host += self.about(6_000, 0.5);
        self.add(
            start,
            self.host,
            0,
            Kind::Call {
                thread,
                name,
                domain: Domain::Marker,
            },
        );
        self.host += self.about(30_000, 0.5);
    }

    /// Returns its correlation id.
    fn call(&mut self, thread: usize, name: &'static str, domain: Domain, length: i64) -> i64 {
        self.correlation += 1;
        self.host += length;
        self.add(
            self.host - length,
            self.host,
            self.correlation,
            Kind::Call {
                thread,
                name,
                domain,
            },
        );
        self.correlation
    }

    fn run(&mut self, kernel: usize, correlation: i64) {
        let start = (self.gpu + 1_200).max(self.host + 4_000);
        self.gpu = start + self.about((KERNELS[kernel].usual_ns as f64 * self.pace) as i64, 0.06);
        self.add(
            start,
            self.gpu,
            correlation,
            Kind::Kernel { queue: 1, kernel },
        );
    }

    fn load_batch(&mut self, loading: i64) {
        let marker = Kind::Call {
            thread: LOADER,
            name: "load_batch",
            domain: Domain::Marker,
        };
        self.add(self.host, self.host + loading, 0, marker);
        self.host += loading;
        let copy = self.call(MAIN, "hipMemcpyAsync", Domain::Hip, 18_000);
        self.gpu = self.host + self.about(340_000, 0.05);
        self.add(self.host, self.gpu, copy, Kind::Copy { bytes: 16 << 20 });
    }

    fn layer(&mut self, thread: usize, name: &'static str, operators: &[(&'static str, usize)]) {
        self.marker(thread, name, |rank| {
            for &(operator, kernel) in operators {
                rank.marker(thread, operator, |rank| {
                    let length = rank.about(14_000, 0.4);
                    let launch = rank.call(thread, "hipLaunchKernel", Domain::Hip, length);
                    rank.run(kernel, launch);
                });
            }
        });
    }

    /// Returns `end`.
    fn all_reduce(&mut self, queue_is_free: i64, end: i64) -> i64 {
        let call = self.call(AUTOGRAD, "ncclAllReduce", Domain::Rccl, 26_000);
        self.add(
            self.gpu.max(queue_is_free + 1_200).min(end),
            end,
            call,
            Kind::Kernel {
                queue: 2,
                kernel: ALL_REDUCE,
            },
        );
        end
    }

    fn sample(&mut self, step_start: i64, work_start: i64) {
        for time in (step_start..self.host).step_by(SAMPLE_NS as usize) {
            let along = ((time - work_start) as f64 / (self.host - work_start) as f64).max(0.0);
            let power = self.about(
                if (0.001..0.86).contains(&along) {
                    690
                } else {
                    210
                },
                0.05,
            );
            // Activations pile up going forward, and are freed going back.
            let memory = 38_000.0 + 64_000.0 * (along / 0.3).min((0.9 - along) / 0.6).max(0.0);
            for (counter, value) in [power as f64, memory.round()].into_iter().enumerate() {
                self.add(time, time, 0, Kind::Sample { counter, value });
            }
        }
    }
}

fn usual_ns(operators: &[(&str, usize)]) -> i64 {
    operators
        .iter()
        .map(|&(_, kernel)| KERNELS[kernel].usual_ns)
        .sum()
}
