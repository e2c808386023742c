//! The activity counters of a traced CU, counted from its simulated tokens.

use crate::trace::Time;
use crate::trace::thread::{TokenType, Wave};

/// Those that `--att-activity` records.
pub const COUNTER_NAMES: [&str; 8] = [
    "SQ_BUSY_CU_CYCLES",
    "SQ_VALU_MFMA_BUSY_CYCLES",
    "SQ_ACTIVE_INST_VALU",
    "SQ_ACTIVE_INST_LDS",
    "SQ_ACTIVE_INST_VMEM",
    "SQ_ACTIVE_INST_FLAT",
    "SQ_ACTIVE_INST_SCA",
    "SQ_ACTIVE_INST_MISC",
];

/// The most that each can count in two cycles. The simulation lets waves share a pipe without
/// limit.
const MOST_IN_TWO_CYCLES: [i64; 8] = [2, 8, 2, 1, 1, 1, 2, 2];

/// No other token of the kernel takes this long to issue to the vector pipe.
const MATRIX_ISSUE: u32 = 12;

/// The samples of four counters.
pub type Bank = Vec<(Time, [f64; 4])>;

#[derive(Clone)]
pub struct Activity {
    period: i64,
    /// For each period from time 0.
    counts: Vec<[i64; 8]>,
}

impl Activity {
    pub(super) fn new(period: i64) -> Self {
        Self {
            period,
            counts: Vec::new(),
        }
    }

    pub fn add_wave(&mut self, wave: &Wave) {
        let [first, last] = [wave.begin, wave.end].map(|time| (time.0 / self.period) as usize);
        self.counts.resize(self.counts.len().max(last + 1), [0; 8]);
        for counts in self.counts[first..=last].iter_mut() {
            counts[0] = self.period;
        }
        for token in &wave.tokens {
            let counts = &mut self.counts[(token.time.0 / self.period) as usize];
            let issue = token.duration - token.stall;
            let counter = match TokenType::from_class(token.kind) {
                TokenType::Valu => 2,
                TokenType::Lds => 3,
                TokenType::Vmem => 4,
                TokenType::Flat => 5,
                TokenType::Salu | TokenType::Smem => 6,
                TokenType::Jump | TokenType::Next => 7,
                _ => continue,
            };
            counts[counter] += i64::from(issue / 4);
            counts[1] += if counter == 2 && issue == MATRIX_ISSUE {
                16
            } else {
                0
            };
        }
    }

    /// The samples of each bank, for the CU that has these slots. The second bank's come half a
    /// period later.
    pub fn banks(slots: &[Self]) -> [Bank; 2] {
        let periods = slots
            .iter()
            .map(|slot| slot.counts.len())
            .max()
            .unwrap_or(0);
        [0, 1].map(|bank| {
            let sample = |index: usize| {
                let period = slots[0].period;
                let values = std::array::from_fn(|column| {
                    let counter = 4 * bank + column;
                    let sum: i64 = slots
                        .iter()
                        .filter_map(|slot| slot.counts.get(index))
                        .map(|it| it[counter])
                        .sum();
                    sum.min(MOST_IN_TWO_CYCLES[counter] * period / 2) as f64
                });
                (
                    Time(index as i64 * period + bank as i64 * period / 2),
                    values,
                )
            };
            (0..periods)
                .map(sample)
                .filter(|(_, values)| *values != [0.0; 4])
                .collect()
        })
    }
}
