//! Changing the selection, and the ways from one token or line to another.

use super::command::{SelectionCommand, ThreadCommand};
use super::document::ThreadDocument;
use super::selection::Selection;
use super::views::{COMPUTE_UNIT, GLOBAL, PIPE_ROWS, WAVE_AXIS};
use crate::analysis::thread::registers::def_use;
use crate::analysis::thread::waits::wait_group;
use crate::analysis::thread::{executions, token_facts};
use crate::state::stack::StackCommand;
use crate::state::timeline_command::TimelineCommand;
use crate::table::Spot;
use crate::trace::thread::TokenId;
use crate::trace::{NodeId, Span, Ticks};

const LONGEST_HISTORY: usize = 200;

/// Going to a token zooms in until this many of its lengths fill the view, but no further than
/// `CLOSE_VIEW`.
const LENGTHS_IN_VIEW: i64 = 12;

const CLOSE_VIEW: Ticks = Ticks(1200);

impl ThreadDocument {
    /// The lane of the selected token, and its span on the shared clock.
    pub fn selected_token_span(&self) -> Option<(NodeId, Span)> {
        let id = self.selection.token?;
        let node = self.thread.wave(id.wave).0.node;
        let token = self.thread.token(id)?;
        Some((
            node,
            Span::new(token.start, token.end()) + self.thread.trace.node(node).offset,
        ))
    }

    pub fn selected_row(&self) -> Option<usize> {
        self.thread.details.isa.position_of(self.selection.line?)
    }

    pub(super) fn select(&mut self, command: SelectionCommand) {
        match command {
            SelectionCommand::Token(id) => {
                self.select_token(id);
                self.remember_token();
            }
            SelectionCommand::GoToToken(id) => {
                self.go_to_token(id);
                self.remember_token();
            }
            SelectionCommand::Line(line) => {
                let selection = &mut self.selection;
                selection.line = Some(line);
                selection.token = None;
                selection.wait = None;
                selection.marked_lines = None;
                let row = self.selected_row();
                self.selection
                    .def_use
                    .take_if(|value| !row.is_some_and(|row| value.touches(row)));
                if let Some(row) = row {
                    self.source.follow(&self.thread, &self.sources, row);
                }
            }
            SelectionCommand::RevealLine(line) => {
                self.select(SelectionCommand::Line(line));
                self.reveal_row(self.selected_row());
            }
            SelectionCommand::Operand { row, operand } => {
                let isa = &self.thread.details.isa;
                self.selection.def_use = def_use(isa, &self.flow.graph, row, operand);
                if let Some(instruction) = isa.rows().get(row) {
                    self.select(SelectionCommand::Line(instruction.line));
                }
            }
            SelectionCommand::ExtendTo(line) => {
                let other = self.selection.line.unwrap_or(line);
                self.selection.marked_lines = Some(line.min(other)..=line.max(other));
            }
            SelectionCommand::MarkLines { first, last } => {
                self.selection.line = None;
                self.selection.token = None;
                self.selection.wait = None;
                self.selection.marked_lines = Some(first..=last);
                let row = self
                    .thread
                    .details
                    .isa
                    .rows()
                    .partition_point(|row| row.line < first);
                self.listing
                    .scroll
                    .go_to(self.listing.position_of(row) as f64 - 1.0);
            }
            SelectionCommand::StepExecution { line, is_forward } => {
                self.step_execution(line, is_forward)
            }
            SelectionCommand::Iteration(iteration) => self.go_to_iteration(iteration),
            SelectionCommand::History(position) => {
                if let Some(&id) = self.selection.history.get(position) {
                    self.selection.history_position = position;
                    self.go_to_token(id);
                }
            }
            SelectionCommand::Search(text) => self.search(text),
            SelectionCommand::NextMatch { is_forward } => self.go_to_match(is_forward, false),
            SelectionCommand::Hover(hovered) => self.selection.hovered = hovered,
            SelectionCommand::Pin(place) => {
                self.selection.pinned =
                    Some(place).filter(|&place| self.selection.pinned != Some(place));
                let rows = self
                    .selection
                    .pinned
                    .into_iter()
                    .flat_map(|place| self.sources.rows_of(place));
                self.reveal_row(
                    rows.min_by_key(|&row| std::cmp::Reverse(self.listing.costs[row].cost.latency)),
                );
            }
            SelectionCommand::ShowSource(place) if place.file < self.sources.paths.len() => {
                self.source.show(&self.thread, &self.sources, place);
            }
            SelectionCommand::ShowSource(_) => {}
            SelectionCommand::ZoomTo => self.zoom_to_selection(),
            SelectionCommand::Clear => {
                let selection = &mut self.selection;
                selection.line = None;
                selection.token = None;
                selection.wait = None;
                selection.marked_lines = None;
                selection.pinned = None;
                selection.def_use = None;
                self.focused_axis().apply(TimelineCommand::ClearMeasure);
            }
        }
    }

    /// A timeline opens beside the view that led here.
    pub(in crate::state) fn go_to_spot(&mut self, spot: Spot) {
        let shown = match spot {
            Spot::Lines { first, last } => {
                self.select(if first == last {
                    SelectionCommand::RevealLine(first)
                } else {
                    SelectionCommand::MarkLines { first, last }
                });
                None
            }
            Spot::Wave(wave) => {
                self.apply(ThreadCommand::SetTarget(wave));
                Some((COMPUTE_UNIT, self.thread.wave_span(wave)))
            }
            Spot::Span(span, _) => Some((COMPUTE_UNIT, span)),
            Spot::Occupancy(span) => Some((GLOBAL, span)),
            Spot::Event(_) | Spot::Kernel { .. } | Spot::Sample(..) | Spot::PcSamples => None,
        };
        if let Some((panel, span)) = shown {
            self.stack.open_beside(panel);
            let axis = &mut self.axes[self.axis_id_of(panel).0];
            axis.apply(TimelineCommand::ZoomTo(
                span.with_margin(Ticks(span.length().0 / 4 + 40)),
            ));
            axis.apply(TimelineCommand::Measure(span.start, span.end));
        }
        self.refresh();
    }

    pub(super) fn reveal_row(&mut self, row: Option<usize>) {
        if let Some(row) = row {
            self.listing.unfold_around(row, &self.flow);
            self.listing.scroll.reveal(self.listing.position_of(row));
        }
    }

    fn select_token(&mut self, id: TokenId) {
        let Some(facts) = token_facts(&self.thread, id) else {
            return;
        };
        let line = facts.event.name;
        let iteration = facts.iteration;
        self.set_target(id.wave);
        self.selection.iteration = iteration;
        self.selection.line = Some(line);
        // The list's order may follow the target wave.
        self.refresh();
        self.select(SelectionCommand::RevealLine(line));
        self.selection.token = Some(id);
        self.selection.wait = wait_group(&self.thread, id);
    }

    fn remember_token(&mut self) {
        let Selection {
            token,
            history,
            history_position,
            ..
        } = &mut self.selection;
        if let Some(id) = token.filter(|id| history.get(*history_position) != Some(id)) {
            history.drain(..(history.len() + 1).saturating_sub(LONGEST_HISTORY));
            *history_position = history.len();
            history.push(id);
        }
    }

    fn go_to_token(&mut self, id: TokenId) {
        self.select_token(id);
        if let Some((_, span)) = self.selected_token_span() {
            let in_view = self.axis(WAVE_AXIS).target.length() as i64;
            let length = in_view.min(
                CLOSE_VIEW
                    .0
                    .max(span.length().0.saturating_mul(LENGTHS_IN_VIEW)),
            );
            // A wait is understood only with its loads in view.
            let first = self
                .selection
                .wait
                .as_ref()
                .and_then(|wait| wait.retired.first());
            let first = first.and_then(|load| {
                self.thread.token(TokenId {
                    ordinal: load.ordinal,
                    ..id
                })
            });
            let lead = first
                .zip(self.thread.token(id))
                .map_or(0, |(load, wait)| (wait.start - load.start).0);
            let needed = lead.saturating_add(lead / 8 + span.length().0 / 8);
            self.show_selected_token(Ticks(((length - span.length().0) / 2).max(needed)));
        }
    }

    /// Brings it to the middle of the wave views, with `margin` on both sides.
    fn show_selected_token(&mut self, margin: Ticks) {
        if let Some(span) = self.reveal_selected_token() {
            self.axes[WAVE_AXIS.0].apply(TimelineCommand::ZoomTo(span.with_margin(margin)));
        }
    }

    /// Scrolls its row into view, and returns its span.
    fn reveal_selected_token(&mut self) -> Option<Span> {
        let (lane, span) = self.selected_token_span()?;
        let token = self.selection.token?;
        if !self.range.overlaps(span.hull(Span::instant(span.start))) {
            self.set_range(Span::ALL);
        }
        let trace = &self.thread.trace;
        let event = self.thread.token(token).unwrap_or_default();
        for rows in &mut self.rows[..=PIPE_ROWS.0] {
            if let Some(shown) =
                rows.lane_where(|id| trace.shown_in(id, lane, event).is_some(), trace)
            {
                rows.reveal(trace, shown);
            }
        }
        Some(span)
    }

    /// To the measured span if there is one, else to the selected token, or to the selected line's
    /// first.
    fn zoom_to_selection(&mut self) {
        let axis = self.focused_axis();
        if let Some((from, to)) = axis.measure {
            let span = Span::between(from, to);
            return axis.apply(TimelineCommand::ZoomTo(
                span.with_margin(Ticks(span.length().0 / 10)),
            ));
        }
        if let (None, Some(line)) = (self.selection.token, self.selection.line) {
            self.step_execution(line, true);
        }
        if let Some((_, span)) = self.selected_token_span() {
            let shows_waves = self
                .stack
                .shown()
                .filter_map(|panel| panel.info.time)
                .any(|view| view.axis == WAVE_AXIS);
            if !shows_waves {
                self.stack.apply(StackCommand::Show(COMPUTE_UNIT));
            }
            self.show_selected_token(Ticks(span.length().0 + 40));
        }
    }

    /// From the selected token if there is one, and else from either end of the target wave.
    fn step_execution(&mut self, line: u32, is_forward: bool) {
        let Some(wave) = self.target else { return };
        let ordinals = executions(&self.thread, wave, line);
        let from = self.selection.token.map(|token| token.ordinal);
        let found = match is_forward {
            true => ordinals
                .iter()
                .find(|&&it| from.is_none_or(|from| it > from))
                .or(ordinals.last()),
            false => ordinals
                .iter()
                .rfind(|&&it| from.is_none_or(|from| it < from))
                .or(ordinals.first()),
        };
        match found {
            Some(&ordinal) => self.select(SelectionCommand::GoToToken(TokenId { wave, ordinal })),
            None => self.select(SelectionCommand::Line(line)),
        }
    }

    /// An iteration past the line's last is its last. The zoom stays, so that two can be compared.
    fn go_to_iteration(&mut self, iteration: u64) {
        self.selection.iteration = iteration;
        let Some((wave, line)) = self.target.zip(self.selection.line) else {
            return;
        };
        let ordinals = executions(&self.thread, wave, line);
        let Some(&ordinal) = ordinals.get(iteration as usize).or(ordinals.last()) else {
            return;
        };
        self.select_token(TokenId { wave, ordinal });
        self.remember_token();
        if let Some(span) = self.reveal_selected_token() {
            self.axes[WAVE_AXIS.0].apply(TimelineCommand::CentreOn(span.start));
        }
    }

    fn search(&mut self, text: String) {
        let wanted = text.trim().as_bytes();
        let holds = |text: &str| {
            text.as_bytes()
                .windows(wanted.len())
                .any(|part| part.eq_ignore_ascii_case(wanted))
        };
        let rows = self.thread.details.isa.rows().iter().enumerate();
        let matching =
            rows.filter(|(_, row)| !wanted.is_empty() && row.text.as_deref().is_some_and(holds));
        self.selection.matches = matching.map(|(row, _)| row).collect();
        self.selection.search = text;
        self.go_to_match(true, true);
    }

    /// In the order of the list, and round its ends.
    fn go_to_match(&mut self, is_forward: bool, may_stay: bool) {
        let listing = &self.listing;
        let count = self.listing.order.count();
        let from = self.selected_row().map(|row| listing.position_of(row));
        let distance = |&&row: &&usize| {
            let position = listing.position_of(row);
            match is_forward {
                true => {
                    (position + count - from.map_or(0, |from| from + usize::from(!may_stay)))
                        % count
                }
                false => (from.unwrap_or(0) + count - 1 - position) % count,
            }
        };
        if let Some(&row) = self.selection.matches.iter().min_by_key(distance) {
            self.select(SelectionCommand::RevealLine(
                self.thread.details.isa.rows()[row].line,
            ));
        }
    }
}
