//! Which run of a system trace the window shows, or which side of a comparison its tabs add up.

use std::sync::Arc;

use super::document::SystemDocument;
use super::tree;
use crate::state::timeline::RangeFilter;
use crate::trace::system::{RunChoice, SystemTrace};
use crate::trace::{Span, TrackId};

impl SystemDocument {
    /// B of a comparison, or else the latest run.
    pub(super) fn first_choice(&self) -> RunChoice {
        if self.is_comparison() {
            return RunChoice::Side(1);
        }
        self.choices
            .iter()
            .copied()
            .rfind(|choice| matches!(choice, RunChoice::Run(_)))
            .unwrap_or_default()
    }

    /// A run has the timeline to itself. The sides of a comparison share it, since they lie over
    /// each other.
    pub fn on_timeline(&self) -> &Arc<SystemTrace> {
        if matches!(self.choice, RunChoice::Run(_)) {
            &self.counted
        } else {
            &self.system
        }
    }

    pub(super) fn choose(&mut self, choice: RunChoice) {
        if choice == self.choice || !self.choices.contains(&choice) {
            return;
        }
        self.choice = choice;
        self.recount();
        let timeline = Arc::clone(self.on_timeline());
        let is_shown = |id: TrackId| timeline.counts(timeline.track(id).place.source);
        self.selected
            .retain(|details| is_shown(details.event.id.track));
        self.selected_tracks.retain(|&id| is_shown(id));
        if self
            .range
            .span()
            .is_some_and(|range| !range.overlaps(self.axis.extent))
        {
            self.range = RangeFilter::None;
        }
        self.tracks.leave_out(&self.system, |id| !is_shown(id));
        self.tree = tree::tree_rows(&timeline, &self.options);
    }

    /// Follows `system` and `choice`, and drops the answers that were of others.
    pub(super) fn recount(&mut self) {
        self.counted = match self.choice {
            RunChoice::All => Arc::clone(&self.system),
            choice => Arc::new(self.system.only(choice)),
        };
        let details = &self.system.details;
        match self.choice {
            RunChoice::Run(run) => {
                let extents = self
                    .counted
                    .tracks()
                    .filter_map(|(_, track)| Some(track.extent? + track.offset));
                self.axis.set_extent(
                    extents.reduce(Span::hull).unwrap_or_default(),
                    details.runs[run].extent,
                );
            }
            RunChoice::All | RunChoice::Side(_) => {
                self.axis.set_extent(details.extent, details.bulk)
            }
        }
        self.axis.density = None;
        self.axis.density_question = None;
        self.edition += 1;
        self.study = Arc::default();
        self.options.critical_path = None;
        self.matches.forget();
        self.search();
    }

    /// Going to a track of another run shows that run.
    pub(super) fn choose_run_of(&mut self, track: TrackId) {
        let source = self.system.track(track).place.source;
        if !self.on_timeline().counts(source) {
            self.choose(
                self.system
                    .run_of(source)
                    .map_or(RunChoice::All, RunChoice::Run),
            );
        }
    }

    /// So does going to a time, as a bookmark does.
    pub(super) fn choose_run_at(&mut self, span: Span) {
        let RunChoice::Run(shown) = self.choice else {
            return;
        };
        let runs = &self.system.details.runs;
        let siblings = || self.system.runs_of_side(runs[shown].side);
        let is_of_several = siblings()
            .filter(|&run| span.contains(runs[run].span))
            .count()
            > 1;
        // All of time is asked for to see the far times of this run.
        if is_of_several && span != Span::ALL {
            self.choose(RunChoice::All);
        } else if !span.overlaps(runs[shown].extent) {
            let other = siblings().find(|&run| span.overlaps(runs[run].extent));
            self.choose(other.map_or(self.choice, RunChoice::Run));
        }
    }
}
