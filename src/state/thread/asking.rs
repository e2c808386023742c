//! Asking for the figures that the open views need.

use std::sync::Arc;

use super::document::Document;
use super::views::ViewKind;
use crate::analysis::thread::flame::flame;
use crate::analysis::thread::hidden::hidden_latency;
use crate::analysis::thread::memory_latency::memory_latencies;
use crate::analysis::thread::plot::{Subject, plot};
use crate::analysis::thread::summary::summary;
use crate::state::memo::{Memo, Work};
use crate::trace::AnyTrace;
use crate::trace::thread::{Cut, Scope, Subset};

impl ViewKind {
    pub fn plot_index(self) -> Option<usize> {
        (Self::WaveStates..=Self::Counters)
            .contains(&self)
            .then(|| self as usize - Self::WaveStates as usize)
    }
}

impl Document {
    /// Asks for all that is on screen and not yet asked for. What is quick is answered at once,
    /// so that it shows in the next frame.
    pub(super) fn ask(&mut self) -> Vec<Work> {
        let subset = self.subset();
        let listed = self.listed_subset();
        let answers = &mut self.answers;
        let thread = || Arc::clone(&self.thread);
        let ask_totals = |memo: &mut Memo<_, _>, cut| {
            let thread = thread();
            memo.ask(subset, move |&subset, progress| {
                thread.totals(subset, cut, progress)
            })
        };
        let mut works = vec![ask_totals(&mut answers.totals, Cut::Tokens)];
        if self.stack.contains(ViewKind::Hotspot) {
            works.push(ask_totals(&mut answers.hotspot, Cut::WholeWaves));
        }
        if subset == Subset::ALL || matches!(subset.scope, Scope::Wave(_)) {
            works.drain(..).flatten().for_each(|work| work());
            answers.totals.collect();
            answers.hotspot.collect();
        }
        if self.listing.options.shows_hidden {
            let thread = thread();
            works.push(answers.hidden.ask(listed, move |&it, progress| {
                hidden_latency(&thread, it, progress)
            }));
        }
        if self.has_memory_levels {
            let thread = thread();
            works.push(
                answers
                    .memory
                    .ask(listed, move |&subset, _| memory_latencies(&thread, subset)),
            );
        }
        for view in self
            .stack
            .views()
            .filter(|view| view.has_content(&self.thread))
        {
            let thread = thread();
            let subject = match view {
                ViewKind::Summary => {
                    works.push(
                        answers
                            .summary
                            .ask(subset, move |&it, progress| summary(&thread, it, progress)),
                    );
                    continue;
                }
                ViewKind::Flame => {
                    let sources = Arc::clone(&self.sources);
                    works.push(answers.flame.ask(
                        (subset, self.options.flame),
                        move |&(subset, options), progress| {
                            flame(&thread, &sources, subset, options, progress)
                        },
                    ));
                    continue;
                }
                ViewKind::WaveStates => Subject::WaveStates,
                ViewKind::Occupancy => Subject::Occupancy,
                ViewKind::Dispatches => Subject::Dispatches,
                ViewKind::Counters => Subject::Counters {
                    filter: self.options.counters.clone(),
                    derived: self.derived_counters.clone(),
                },
                _ => continue,
            };
            let memo = &mut answers.plots[view.plot_index().unwrap_or(0)];
            works.push(
                memo.ask((subset.scope, subject), move |(scope, it), progress| {
                    plot(&thread, *scope, it, progress)
                }),
            );
        }
        for topic in self.stack.views().filter_map(ViewKind::topic) {
            works.push(self.inquiry.ask(topic, AnyTrace::Thread(thread()), subset));
        }
        works.into_iter().flatten().collect()
    }
}
