//! What a reader must know of a system trace before believing it, and the words for its runs.

use std::collections::BTreeSet;

use super::advice::how_to_record_gpu_work;
use crate::text::format::nanoseconds;
use crate::trace::system::{Basis, Domain, RunChoice, SystemTrace};

const NO_EVENTS: &str = "This trace has no events.";
const NO_GPU_WORK: &str = "This trace has no GPU work: no kernels, copies or allocations.";
const ONLY_STATISTICS: &str = "These files hold statistics and no trace. The figures are the profiler's own, and there is no timeline.";
const HOSTS_APART: &str = "No file says how the clocks of these hosts relate, so the first events of all are put side by side.";

impl SystemTrace {
    pub fn caveats(&self) -> Vec<String> {
        let header = &self.details.header;
        let has_work = Domain::ALL
            .into_iter()
            .any(|domain| domain.is_device_work() && self.has_domain(domain));
        let mut caveats = Vec::new();
        if self.event_count() == 0 && !header.statistics.is_empty() {
            caveats.push(ONLY_STATISTICS.to_owned());
        } else if self.details.tracks.is_empty() && header.recorder.is_none() {
            caveats.push(NO_EVENTS.to_owned());
        } else if self.details.tracks.is_empty() {
            caveats.push(format!(
                "{NO_EVENTS} {}",
                how_to_record_gpu_work(header.recorder)
            ));
        } else if !has_work {
            caveats.push(format!(
                "{NO_GPU_WORK} {}",
                how_to_record_gpu_work(header.recorder)
            ));
        }
        let untraced = Domain::ALL.into_iter().filter(|&domain| {
            !self.has_domain(domain)
                && header
                    .statistics
                    .iter()
                    .any(|statistic| statistic.class == domain as u32)
        });
        let untraced = Vec::from_iter(untraced.map(Domain::name));
        if self.event_count() > 0 && !untraced.is_empty() {
            caveats.push(format!(
                "These domains have statistics and no trace, and count in `diff` alone: {}. Their *_stats.csv opens by itself.",
                untraced.join(", ")
            ));
        }
        if self
            .details
            .clocks
            .values()
            .any(|clock| clock.basis == Basis::FirstEvents)
        {
            caveats.push(HOSTS_APART.to_owned());
        }
        caveats
    }

    pub fn processes_of_run(&self, run: usize) -> Vec<&str> {
        let sources = &self.details.runs[run].sources;
        let own = self
            .details
            .tracks
            .iter()
            .filter(|track| sources.contains(&track.place.source));
        let names = own
            .map(|track| track.process.as_str())
            .filter(|name| !name.is_empty());
        BTreeSet::from_iter(names).into_iter().collect()
    }

    /// Empty where the trace is one run.
    pub fn run_choices(&self) -> Vec<RunChoice> {
        let sides = self.details.header.sides.len();
        let mut choices = Vec::new();
        for side in 0..sides.max(1) {
            if sides > 0 {
                choices.push(RunChoice::Side(side));
            }
            if self.runs_of_side(side).count() > 1 {
                choices.extend(self.runs_of_side(side).map(RunChoice::Run));
            }
        }
        if !choices.is_empty() {
            choices.push(RunChoice::All);
        }
        choices
    }

    pub fn name_of_choice(&self, choice: RunChoice) -> String {
        let sides = &self.details.header.sides;
        let letter = |side: usize| char::from(b'A' + (side % 26) as u8);
        match choice {
            RunChoice::All if sides.len() == 2 => "A and B together".to_owned(),
            RunChoice::All => "All runs together".to_owned(),
            RunChoice::Side(side) => format!("{}: {}", letter(side), sides[side].0),
            RunChoice::Run(position) => {
                let run = &self.details.runs[position];
                let siblings = self.runs_of_side(run.side);
                let number = siblings.clone().filter(|&other| other <= position).count();
                let side = if sides.is_empty() {
                    String::new()
                } else {
                    format!("{}: ", letter(run.side))
                };
                format!(
                    "{side}Run {number} of {}, {} long",
                    siblings.count(),
                    nanoseconds(run.span.length().0)
                )
            }
        }
    }
}
