//! The timing of one wave: pipes that stall, and memory whose latency swells and ebbs.

use std::collections::VecDeque;

use fastrand::Rng;

use super::kernel::{Kernel, Op};
use crate::trace::Time;
use crate::trace::thread::{Token, TokenType, Wave, WaveState};

pub struct Simulator<'a> {
    kernel: &'a Kernel,
    rng: Rng,
    /// Makes the engine's clock the shared one, on which memory is congested.
    clock_offset: i64,
    pub now: i64,
    /// When the outstanding operations of each counter finish, oldest first.
    vm: VecDeque<i64>,
    lgkm: VecDeque<i64>,
}

impl<'a> Simulator<'a> {
    pub fn new(kernel: &'a Kernel, seed: u64, start: i64, clock_offset: i64) -> Self {
        Self {
            kernel,
            rng: Rng::with_seed(seed),
            clock_offset,
            now: start,
            vm: VecDeque::new(),
            lgkm: VecDeque::new(),
        }
    }

    /// Runs the slot's next wave. It ends early if `tokens` is less than its whole path.
    pub fn run(&mut self, iterations: u32, tokens: u64, wave: &mut Wave) {
        wave.tokens.clear();
        wave.states.clear();
        self.vm.clear();
        self.lgkm.clear();
        self.now += self.cycles(40, 900);
        wave.begin = Time(self.now);
        let launch = self.cycles(32, 400);
        self.spend(WaveState::Idle, launch, wave);

        let kernel = self.kernel;
        let mut iterations_left = iterations;
        for line in kernel
            .path(iterations)
            .take(tokens as usize - 1)
            .chain([kernel.ops.len() - 1])
        {
            let op = kernel.ops[line];
            iterations_left -= u32::from(op == Op::LoopBranch);
            let (kind, stall, issue) = self.execute(op, iterations_left > 0);
            wave.tokens.push(Token {
                time: Time(self.now),
                kind: kind as u32,
                stall: stall as u32,
                duration: (stall + issue) as u32,
                line: line as u32,
            });
            if matches!(kind, TokenType::Immed | TokenType::Msg) {
                self.spend(WaveState::Wait, stall + issue, wave);
            } else {
                let fetch = if kind == TokenType::Jump {
                    self.cycles(16, 40)
                } else {
                    self.sometimes(12, 4, 16)
                };
                self.spend(WaveState::Stall, stall, wave);
                self.spend(WaveState::Exec, issue + fetch, wave);
            }
        }
        wave.end = Time(self.now);
    }

    /// The token's type, its stall and its issue time.
    fn execute(&mut self, op: Op, loops_again: bool) -> (TokenType, i64, i64) {
        match op {
            Op::Label | Op::Scalar => (TokenType::Salu, 0, 4),
            Op::Vector => (TokenType::Valu, self.sometimes(8, 4, 16), 4),
            Op::Matrix => (TokenType::Valu, self.sometimes(2, 4, 32), 12),
            Op::ScalarLoad => {
                let latency = self.cycles(120, 700);
                self.lgkm.push_back(self.now + latency);
                (TokenType::Smem, 0, 4)
            }
            Op::Lds => {
                let stall = self.sometimes(3, 4, 44);
                let latency = self.cycles(48, 110);
                self.lgkm.push_back(self.now + stall + latency);
                (TokenType::Lds, stall, 16)
            }
            Op::BufferLoad | Op::GlobalStore => {
                let congestion = self.congestion();
                let stall = self.sometimes(2, 4, 60 + congestion / 10);
                let latency = self.cycles(620, 1400 + congestion) + self.sometimes(400, 1000, 6000);
                self.vm.push_back(self.now + stall + latency);
                (
                    if op == Op::BufferLoad {
                        TokenType::Vmem
                    } else {
                        TokenType::Flat
                    },
                    stall,
                    8,
                )
            }
            Op::WaitVm(outstanding) => (
                TokenType::Immed,
                drain(&mut self.vm, outstanding, self.now),
                0,
            ),
            Op::WaitLgkm(outstanding) => (
                TokenType::Immed,
                drain(&mut self.lgkm, outstanding, self.now),
                0,
            ),
            Op::Barrier => (TokenType::Immed, 4 + self.sometimes(2, 8, 140), 0),
            Op::LoopBranch => (
                if loops_again {
                    TokenType::Jump
                } else {
                    TokenType::Next
                },
                0,
                4,
            ),
            Op::End => (TokenType::Msg, 0, drain(&mut self.vm, 0, self.now)),
        }
    }

    /// Extra memory latency. Swells of several periods give the trace a shape at every zoom.
    fn congestion(&self) -> i64 {
        let time = self.now + self.clock_offset;
        let swell =
            |period: i64| ((time % period - period / 2).abs() * 4 - period).max(0) * 1000 / period;
        2 * swell(47_000) + swell(1_730_000) + swell(11_300_000)
    }

    fn spend(&mut self, state: WaveState, cycles: i64, wave: &mut Wave) {
        self.now += cycles;
        match wave.states.last_mut() {
            Some((last, total)) if *last == state => *total += cycles as u32,
            _ if cycles > 0 => wave.states.push((state, cycles as u32)),
            _ => {}
        }
    }

    /// gfx9 records time in multiples of four cycles.
    fn cycles(&mut self, least: i64, most: i64) -> i64 {
        self.rng.i64(least / 4..=most / 4) * 4
    }

    fn sometimes(&mut self, one_in: u32, least: i64, most: i64) -> i64 {
        if self.rng.u32(..one_in) == 0 {
            self.cycles(least, most)
        } else {
            0
        }
    }
}

/// How long it takes until at most `outstanding` operations are left.
fn drain(queue: &mut VecDeque<i64>, outstanding: usize, now: i64) -> i64 {
    let finished = queue.drain(..queue.len().saturating_sub(outstanding)).max();
    (finished.unwrap_or(now) - now).max(4)
}
