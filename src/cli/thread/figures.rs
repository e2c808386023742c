//! The commands that add up a part of a trace, and the notes that their figures need.

use serde::Serialize;

use super::args::Part;
use crate::analysis::thread::counters::why_no_activity;
use crate::analysis::thread::flow::Flow;
use crate::analysis::thread::hidden::{Hidden, hidden_latency};
use crate::analysis::thread::hotspot::{self, Bin, Binning};
use crate::analysis::thread::pipes::pipe_caveat;
use crate::analysis::thread::registers::{NO_WHOLE_LISTING, RegisterUse};
use crate::analysis::thread::summary::{self, Summary};
use crate::cli::Failure;
use crate::cli::remarks::say;
use crate::table::Table;
use crate::trace::cache::Cache;
use crate::trace::thread::{Cut, Scope, Subset, ThreadTrace, Totals};
use crate::trace::{Progress, Span};

impl Part {
    pub fn ask<T>(
        &self,
        cache: &Cache,
        answer: impl Fn(&ThreadTrace, Subset) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.input.ask_thread(cache, |thread| {
            let span = self
                .range
                .map_or(Ok(Span::ALL), |range| range.resolve_in_thread(thread))?;
            let scope = self.se.map_or(Scope::All, Scope::Engine);
            if let Some(engine) = self.se.filter(|engine| !thread.engines().contains(engine)) {
                let known: Vec<_> = thread.engines().iter().map(u32::to_string).collect();
                return Err(
                    format!("The trace has no SE {engine}. It has {}.", known.join(", ")).into(),
                );
            }
            if self.range.is_some() {
                note_unaligned_clocks(thread, scope);
            }
            answer(thread, Subset { scope, span })
        })
    }
}

fn note_unaligned_clocks(thread: &ThreadTrace, scope: Scope) {
    if let (Scope::All, Some(caveat)) = (scope, thread.details.alignment.caveat()) {
        say("note", caveat);
    }
}

pub fn totals(thread: &ThreadTrace, subset: Subset, cut: Cut) -> Totals {
    let totals = thread.totals(subset, cut, &Progress::default());
    if subset != Subset::ALL && totals.sum().hits == 0 {
        say("note", "No token lies in this range.");
    }
    totals
}

pub fn hotspot(
    thread: &ThreadTrace,
    subset: Subset,
    bins: u32,
    [first, last]: [Option<u32>; 2],
) -> Result<Vec<Bin>, Failure> {
    let whole = Binning::whole(&thread.details.isa);
    let first_line = first.unwrap_or(whole.first_line);
    let last_line = last.map_or(whole.last_line, |last| last.min(whole.last_line));
    if thread.details.isa.rows().is_empty() {
        return Ok(Vec::new());
    } else if first_line > last_line {
        return Err(format!(
            "No line lies there. The ISA has lines {} to {}.",
            whole.first_line, whole.last_line
        )
        .into());
    }
    Ok(hotspot::hotspot(
        &totals(thread, subset, Cut::WholeWaves),
        Binning {
            bins,
            first_line,
            last_line,
        },
    ))
}

#[derive(Serialize)]
pub struct SummaryReport {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    hidden: Option<Hidden>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hidden_before_capping: Option<Hidden>,
}

pub fn summary(thread: &ThreadTrace, subset: Subset, with_hidden: bool) -> SummaryReport {
    let summary = summary::summary(thread, subset, &Progress::default());
    match summary.activity {
        None => say("note", why_no_activity(thread)),
        Some(_) if subset.span == Span::ALL => note_unaligned_clocks(thread, subset.scope),
        Some(_) => {}
    }
    if let Some(caveat) = pipe_caveat(&thread.details.isa).filter(|_| thread.token_count() > 0) {
        say("note", caveat);
    }
    let hidden = with_hidden.then(|| hidden_latency(thread, subset, &Progress::default()));
    let (hidden, hidden_before_capping) =
        hidden.map(|hidden| (hidden.sum(), hidden.uncapped)).unzip();
    SummaryReport {
        summary,
        hidden,
        hidden_before_capping,
    }
}

pub fn registers(thread: &ThreadTrace) -> Table {
    let isa = &thread.details.isa;
    let registers = RegisterUse::of(thread, &Flow::of(thread));
    say(
        "note",
        registers
            .in_words(isa)
            .as_deref()
            .unwrap_or(NO_WHOLE_LISTING),
    );
    registers.table(isa, 0..registers.live.len())
}
