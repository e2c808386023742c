//! The part of the trace that the views show: the target wave, how far beyond it they reach, and
//! the clock range.

use super::command::Reach;
use super::document::ThreadDocument;
use super::views::{PIPE_ROWS, TOKEN_ROWS, WAVE_AXIS, WAVE_ROWS};
use crate::analysis::thread::arrows::arrows;
use crate::state::axis::Axis;
use crate::state::timeline_command::TimelineCommand;
use crate::trace::Ticks;
use crate::trace::thread::{Scope, Subset};
use crate::trace::{Event, NodeId, Span, WaveId};

impl ThreadDocument {
    pub fn scope(&self) -> Scope {
        match (self.reach, self.target) {
            (Reach::Engine, Some(wave)) => Scope::Engine(self.thread.wave(wave).0.place.engine),
            (Reach::Wave, Some(wave)) => Scope::Wave(wave),
            _ => Scope::All,
        }
    }

    pub fn subset(&self) -> Subset {
        Subset {
            scope: self.scope(),
            span: self.range,
        }
    }

    /// What the list of instructions adds up.
    pub(super) fn listed_subset(&self) -> Subset {
        let target = self
            .target
            .filter(|_| self.listing.options.mode.is_of_target());
        Subset {
            scope: target.map_or(self.scope(), Scope::Wave),
            span: self.range,
        }
    }

    pub(super) fn set_target(&mut self, wave: WaveId) {
        if wave.0 < self.thread.wave_count() && self.target != Some(wave) {
            let before = self.scope();
            self.target = Some(wave);
            self.arrows = arrows(&self.thread, wave);
            self.selection.token = None;
            self.selection.wait = None;
            if self.scope() != before {
                self.bound_views();
            }
        }
    }

    /// Scrolls and pans Compute Unit to the target wave, unless it is in view.
    pub(super) fn reveal_target(&mut self) {
        let Some(wave) = self.target else { return };
        let span = self.thread.wave_span(wave);
        self.rows[TOKEN_ROWS.0].reveal(&self.thread.trace, self.thread.wave(wave).0.node);
        let axis = &mut self.axes[WAVE_AXIS.0];
        if !axis.target.span().overlaps(span) {
            axis.apply(TimelineCommand::CentreOn(span.start));
        }
    }

    /// A range that holds the whole trace is [`Span::ALL`].
    pub(super) fn set_range(&mut self, range: Span) {
        self.range = if range.contains(self.thread.details.span) {
            Span::ALL
        } else {
            range
        };
        self.bound_views();
    }

    /// Gives the timelines the rows, and the axes the bounds, of the scope and the range.
    pub(super) fn bound_views(&mut self) {
        let thread = &self.thread;
        let scope = self.scope();
        let trace = &thread.trace;
        let details = &thread.details;
        let label = thread.engine_of(scope).map(|engine| format!("SE {engine}"));
        let in_scope = |roots: &[NodeId]| -> Vec<NodeId> {
            let is_shown = |&root: &NodeId| {
                label
                    .as_ref()
                    .is_none_or(|label| trace.node(root).label == *label)
            };
            roots.iter().copied().filter(is_shown).collect()
        };
        let wave = if let Scope::Wave(wave) = scope {
            Some(wave)
        } else {
            None
        };
        let slot = wave.map(|wave| thread.wave(wave).0);
        let shows_slot = |id: NodeId| {
            let mut any_class = (0..crate::trace::CLASSES as u32).map(|class| Event {
                class,
                ..Event::default()
            });
            slot.is_none_or(|slot| {
                slot.marks.contains(&id)
                    || any_class.any(|event| trace.shown_in(id, slot.node, event).is_some())
            })
        };
        let [tokens, pipes, occupancy] = [
            &details.token_roots,
            &details.pipe_roots[&self.pipes],
            &details.occupancy_roots,
        ]
        .map(|it| in_scope(it));
        let [of_tokens, of_occupancy] =
            [&tokens, &occupancy].map(|roots| Axis::extent_of(trace, roots));
        self.rows[TOKEN_ROWS.0].set_roots(trace, tokens, shows_slot);
        self.rows[PIPE_ROWS.0].set_roots(trace, pipes, shows_slot);
        self.rows[WAVE_ROWS.0].set_roots(trace, occupancy, |_| true);

        let wave = wave.map(|wave| thread.wave_span(wave));
        let neighbours = Vec::from_iter(details.other_simd.values().copied());
        let neighbours = trace
            .aligned_extent(&neighbours)
            .filter(|_| scope == Scope::All);
        let of_waves = wave
            .or(of_tokens.into_iter().chain(neighbours).reduce(Span::hull))
            .unwrap_or_default();
        let in_range = Some(of_waves.intersection(self.range))
            .filter(|span| !span.is_empty() || self.range == Span::ALL);
        let of_counters = self.counter_span.filter(|_| scope == Scope::All);
        let of_plots = [of_tokens, of_occupancy, of_counters]
            .into_iter()
            .flatten()
            .reduce(Span::hull);
        let bounds = [
            in_range.unwrap_or(self.range),
            of_occupancy.unwrap_or_default(),
            wave.or(of_plots).unwrap_or_default(),
        ];
        // The profiler's own events come long before the first wave, and would squeeze all waves.
        let near_waves = details
            .span
            .with_margin(Ticks(details.span.length().0 / 20));
        let openings = [
            near_waves,
            near_waves,
            of_counters.map_or(near_waves, |span| span.hull(near_waves)),
        ];
        for ((axis, bounds), opening) in self.axes.iter_mut().zip(bounds).zip(openings) {
            axis.set_extent(bounds, details.bulk.intersection(opening));
        }
    }
}
