//! The selected events of a system trace, and the ways from one to another.

use super::document::{PC_SAMPLES, SystemDocument};
use crate::analysis::system::EventDetails;
use crate::analysis::system::joins::Passes;
use crate::state::stack::StackCommand;
use crate::state::timeline_command::TimelineCommand;
use crate::table::Spot;
use crate::trace::system::LocatedEvent;
use crate::trace::{EventId, Span, Ticks, TrackId};

/// Going to an event zooms in until it fills at least this share of the view.
const SMALLEST_SHARE: f64 = 1.0 / 200.0;
const LENGTHS_IN_VIEW: f64 = 20.0;

impl SystemDocument {
    /// The one that was selected last.
    pub fn details(&self) -> Option<&EventDetails> {
        self.selected.last()
    }

    /// The event on its own track or on its twin's, whichever is shown.
    pub fn shown_as(&self, event: &LocatedEvent) -> Option<LocatedEvent> {
        if self.tracks.style(event.id.track).is_hidden {
            self.system
                .twin_of(event)
                .filter(|twin| !self.tracks.style(twin.id.track).is_hidden)
        } else {
            Some(*event)
        }
    }

    pub(super) fn toggle_event(&mut self, id: EventId, keeps_others: bool) {
        let Some(event) = self.system.locate(id) else {
            return;
        };
        match self
            .selected
            .iter()
            .position(|other| other.event.record == event.record)
        {
            Some(position) => {
                self.selected.remove(position);
            }
            None => self.select(event, keeps_others),
        }
    }

    fn select(&mut self, event: LocatedEvent, keeps_others: bool) {
        if !keeps_others {
            self.selected.clear();
        }
        let passes = self.passes.get_or_init(|| Passes::of(&self.system));
        self.selected
            .push(EventDetails::of(&self.system, event).with_passes(&self.system, passes));
    }

    pub(super) fn go_to_event(&mut self, event: Option<LocatedEvent>) {
        let Some(event) = event.map(|event| self.shown_as(&event).unwrap_or(event)) else {
            return;
        };
        self.reveal_track(event.id.track);
        self.select(event, false);
        if let Some(track) = self.tracks.place_of(event.id.track) {
            let [top, bottom] = track.lanes(
                event.id.lane..event.id.lane + 1,
                self.system.track(track.id).lanes.len(),
            );
            self.tracks.bring_into_view(top, bottom);
        }
        self.reveal_span(event.span);
    }

    pub(in crate::state) fn go_to_spot(&mut self, spot: Spot) {
        match spot {
            Spot::Event(id) => self.go_to_event(self.system.locate(id)),
            Spot::Span(span, track) => {
                if let Some(track) = track {
                    self.reveal_track(track);
                }
                self.axis
                    .apply(TimelineCommand::Measure(span.start, span.end));
                self.axis.apply(TimelineCommand::ZoomTo(
                    span.with_margin(Ticks(span.length().0 / 4 + 1000)),
                ));
            }
            Spot::Sample(track, time) => {
                self.reveal_track(track);
                self.axis.apply(TimelineCommand::CentreOn(time));
                self.axis.apply(TimelineCommand::Measure(time, time));
            }
            Spot::PcSamples => self.stack.apply(StackCommand::Show(PC_SAMPLES)),
            Spot::Lines { .. } | Spot::Kernel { .. } | Spot::Wave(_) | Spot::Occupancy(_) => {}
        }
    }

    /// Leaves the view alone if the span can be seen well in it.
    pub(super) fn reveal_span(&mut self, span: Span) {
        let own = span.length().as_f64();
        let in_view = self.axis.target.length();
        let length = match own / in_view {
            share if share > 0.0 && share < SMALLEST_SHARE => own * LENGTHS_IN_VIEW,
            _ if self.axis.target.span().contains(span) => return,
            _ => in_view.max(own * 1.2),
        };
        self.axis.apply(TimelineCommand::ZoomTo(
            span.with_margin(Ticks(((length - own) / 2.0) as i64)),
        ));
    }

    pub(in crate::state) fn reveal_track(&mut self, id: TrackId) {
        self.choose_run_of(id);
        if self.tracks.style(id).is_hidden {
            self.tracks.rearrange(&self.system, |arrangement| {
                arrangement.styles[id.0].is_hidden = false
            });
        }
        if let Some(track) = self.tracks.place_of(id) {
            self.tracks.bring_into_view(track.top, track.bottom);
        }
    }

    /// From a call through its work, and round to the call again.
    pub(super) fn follow_flow(&mut self, is_forward: bool) {
        let Some(details) = self.details() else {
            return;
        };
        let chain: Vec<&LocatedEvent> = details.chain().collect();
        // A flow too long to list may not hold the event itself.
        let position = chain
            .iter()
            .position(|other| other.record == details.event.record);
        let next = position.map_or(0, |at| {
            (at + if is_forward { 1 } else { chain.len() - 1 }) % chain.len()
        });
        self.go_to_event(chain.get(next).map(|&&event| event));
    }

    pub(super) fn go_to_match(&mut self, is_forward: bool) {
        let Some(matches) = self.matches() else {
            return;
        };
        let view = self.axis.target.span();
        let edge = (
            if is_forward {
                view.start - Ticks(1)
            } else {
                view.end
            },
            EventId::default(),
        );
        let current = self
            .details()
            .filter(|details| matches.has_name(details.event.event.name));
        let on_queue = |details: &EventDetails| {
            details
                .twin
                .filter(|_| !self.system.track(details.event.id.track).queues.is_empty())
        };
        let from = current.map_or(edge, |details| {
            (
                details.event.span.start,
                on_queue(details).unwrap_or(details.event).id,
            )
        });
        self.go_to_event(matches.step(self.on_timeline(), from, is_forward));
    }

    /// To the measured span, else to the selected events, else to the range.
    pub(super) fn zoom_to_selection(&mut self) {
        let measured = self.axis.measure.map(|(from, to)| Span::between(from, to));
        let events = self
            .selected
            .iter()
            .map(|details| details.event.span)
            .reduce(Span::hull);
        if let Some(span) = measured.or(events).or(self.range.span()) {
            self.axis.apply(TimelineCommand::ZoomTo(
                span.with_margin(Ticks(span.length().0 / 10 + 100)),
            ));
        }
    }
}
