//! The time that is lost by each rule and name, and the findings made of that.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::analysis::report::{Finding, listed, ratio};
use crate::analysis::system::advice::how_to_record_calls;
use crate::table::Spot;
use crate::text::format::{counted, nanoseconds};
use crate::text::names;
use crate::trace::system::{Recorder, SystemTrace};

const NAMES_LISTED: usize = 3;
const LONGEST_NAME: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rule {
    LaunchBound,
    HostWork,
    Synchronisation,
    QueuedWork,
    UntracedCopies,
    RuntimeCalls,
    UnexplainedIdle,
    Allocations,
    Copies,
    Communication,
    Outliers,
    SmallGrid,
    Scratch,
    Occupancy,
}

struct RuleText {
    id: &'static str,
    title: &'static str,
    /// What the evidence counts.
    noun: &'static str,
    /// How the evidence begins.
    opening: &'static str,
    advice: &'static str,
}

impl Rule {
    fn wording(self, recorder: Option<Recorder>) -> RuleText {
        match self {
            Self::LaunchBound => RuleText {
                id: "launch_bound",
                title: "Short kernels leave the GPU waiting for launches",
                noun: "run",
                opening: "The GPU idles for {time} within {count} of short kernels, which begin with",
                advice: "Fuse the kernels or give each more work. If the host launches them one by one, capture them in a HIP graph.",
            },
            Self::HostWork => RuleText {
                id: "host_work",
                title: "The GPU idles while the host does its own work",
                noun: "gap",
                opening: "For {time} in {count}, the launching thread was in no call of the runtime, but in",
                advice: "Move that work off the launching thread, or do it while the GPU is busy with what was launched before.",
            },
            Self::Synchronisation => RuleText {
                id: "synchronisation",
                title: "The GPU idles while the host is blocked",
                noun: "gap",
                opening: "For {time} in {count}, nothing ran while the launching thread waited in",
                advice: "Queue the next work before waiting: use events and asynchronous copies from pinned memory.",
            },
            Self::QueuedWork => RuleText {
                id: "queued_work",
                title: "The GPU idles although its next work is launched",
                noun: "gap",
                opening: "For {time} in {count}, something that the trace does not show held back",
                advice: "The launching thread is not the cause. See what the stream waits for: an event of another stream or GPU, or an untraced copy.",
            },
            Self::UntracedCopies => RuleText {
                id: "blocking_copies",
                title: "No kernel runs during blocking copies",
                noun: "gap",
                opening: "The copies themselves were not traced. For {time} in {count}, the launching thread was in",
                advice: if recorder == Some(Recorder::Rocprofv3) {
                    "Copy once before the loop, or asynchronously from pinned memory. rocprofv3 --memory-copy-trace shows the copies."
                } else {
                    "Copy once before the loop, or asynchronously from pinned memory."
                },
            },
            Self::RuntimeCalls => RuleText {
                id: "runtime_calls",
                title: "The GPU idles during calls of the runtime",
                noun: "gap",
                opening: "For {time} in {count}, the launching thread was in",
                advice: "A few long calls are start-up: warm up first, or look at a later range. Many short ones call for fewer and larger launches.",
            },
            Self::UnexplainedIdle => RuleText {
                id: "unexplained_idle",
                title: "The GPU idles, and the trace does not say why",
                noun: "gap",
                opening: "For {time} in {count}, no traced call launched the work that followed",
                advice: how_to_record_calls(recorder),
            },
            Self::Allocations => RuleText {
                id: "allocations_in_loop",
                title: "Memory is allocated inside the steady loop",
                noun: "gap",
                opening: "Well after the loop began, the GPU idles for {time} in {count} during",
                advice: "Allocate once before the loop, or take the memory from a pool such as hipMallocAsync's.",
            },
            Self::Copies => RuleText {
                id: "exposed_copies",
                title: "Copies run with no kernel beside them",
                noun: "operation",
                opening: "No kernel overlaps {time} of {count}:",
                advice: "Keep the data on the GPU and let kernels clear their own output, or copy on a second stream while kernels run.",
            },
            Self::Communication => RuleText {
                id: "exposed_communication",
                title: "Collectives run with no kernel beside them",
                noun: "collective",
                opening: "No other kernel overlaps {time} of {count}:",
                advice: "Start collectives earlier, on a stream of their own. Open all ranks together to see whether they wait for one.",
            },
            Self::Outliers => RuleText {
                id: "outlier_calls",
                title: "Some calls of a kernel take far longer than their like",
                noun: "call",
                opening: "Against the median of calls with the same grid and kind of launch, {time} is lost in {count} of",
                advice: "See what ran beside the slowest call, and whether its data was cold or had to migrate.",
            },
            Self::SmallGrid => RuleText {
                id: "small_grid",
                title: "Grids are too small to fill the GPU",
                noun: "call",
                opening: "The compute units without a workgroup make up {time} in {count} of",
                advice: "Split the work into more workgroups, or run such kernels side by side on several streams.",
            },
            Self::Scratch => RuleText {
                id: "scratch",
                title: "Kernels keep data in scratch memory",
                noun: "call",
                opening: "{time} is spent in {count} of",
                advice: "Scratch holds spilled registers and indexed local arrays. Shorten live ranges, unroll less, or set __launch_bounds__.",
            },
            Self::Occupancy => RuleText {
                id: "low_occupancy",
                title: "Registers or LDS leave room for few waves",
                noun: "call",
                opening: "The wave slots that cannot be filled make up {time} in {count} of",
                advice: "Use a smaller tile or fewer live values, unless a thread trace shows that the few waves keep the pipes busy.",
            },
        }
    }
}

#[derive(Default)]
struct Loss {
    ticks: i64,
    count: u64,
    /// The largest case, and what there is to say of it.
    largest: i64,
    spot: Option<Spot>,
    detail: String,
}

/// By rule and name. `None` stands for code that was not traced.
#[derive(Default)]
pub struct Losses(FxHashMap<(Rule, Option<u32>), Loss>);

impl Losses {
    #[inline]
    pub fn add(
        &mut self,
        rule: Rule,
        name: Option<u32>,
        ticks: i64,
        spot: Spot,
        detail: impl FnOnce() -> String,
    ) {
        if ticks > 0 {
            let loss = self.0.entry((rule, name)).or_default();
            loss.ticks = loss.ticks.saturating_add(ticks);
            loss.count += 1;
            if ticks > loss.largest {
                loss.largest = ticks;
                loss.spot = Some(spot);
                loss.detail = detail();
            }
        }
    }

    pub fn join(&mut self, other: Self) {
        for (key, other) in other.0 {
            let loss = self.0.entry(key).or_default();
            loss.ticks = loss.ticks.saturating_add(other.ticks);
            loss.count += other.count;
            if other.largest > loss.largest {
                loss.largest = other.largest;
                loss.spot = other.spot;
                loss.detail = other.detail;
            }
        }
    }

    /// `gaps` counts those of each rule that has them, since one gap can fall to several names.
    pub fn findings(
        &self,
        system: &SystemTrace,
        gaps: &FxHashMap<Rule, u64>,
        whole: i128,
    ) -> Vec<Finding> {
        let mut losses = Vec::from_iter(&self.0);
        losses.sort_by_key(|&(&(rule, name), loss)| (rule, Reverse(loss.ticks), name));

        let finding = |losses: &[(&(Rule, Option<u32>), &Loss)]| {
            let rule = losses[0].0.0;
            let ticks = losses
                .iter()
                .map(|(_, it)| i128::from(it.ticks))
                .sum::<i128>();
            let RuleText {
                id,
                title,
                noun,
                opening,
                advice,
            } = rule.wording(system.details.header.recorder);
            let count = gaps
                .get(&rule)
                .copied()
                .unwrap_or_else(|| losses.iter().map(|(_, it)| it.count).sum());
            let case = |&(&(_, name), loss): &(&(Rule, Option<u32>), &Loss)| {
                let name = name.map_or("untraced code".to_owned(), |name| {
                    names::clipped(&names::short(system.name(name)), LONGEST_NAME)
                });
                format!(
                    "{name} ({}{}{})",
                    nanoseconds(loss.ticks),
                    if loss.detail.is_empty() { "" } else { "; " },
                    loss.detail
                )
            };
            let is_leading = |(_, loss): &&(_, &Loss)| loss.ticks >= losses[0].1.ticks / 20;
            let leading = Vec::from_iter(
                losses
                    .iter()
                    .take(NAMES_LISTED)
                    .filter(is_leading)
                    .map(case),
            );
            let others = Some((losses.len() - leading.len()) as u64)
                .filter(|&others| others > 0)
                .map(|it| counted(it, "other"));
            let opening = opening
                .replace("{time}", &nanoseconds(ticks))
                .replace("{count}", &counted(count, noun));
            let evidence = match rule {
                Rule::UnexplainedIdle => {
                    format!(
                        "{opening}. The longest is {}.",
                        nanoseconds(losses[0].1.largest)
                    )
                }
                _ => format!("{opening} {}.", listed(leading.into_iter().chain(others))),
            };
            Finding {
                id,
                title: title.to_owned(),
                share: ratio(ticks, whole),
                evidence,
                advice: advice.to_owned(),
                spot: losses[0].1.spot,
            }
        };
        losses
            .chunk_by(|left, right| left.0.0 == right.0.0)
            .map(finding)
            .collect()
    }
}
