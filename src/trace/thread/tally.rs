//! Adding waves up by row of the ISA. A wave runs along those, whereas a map of 100,000 lines would
//! miss the CPU's cache for every token.

use std::ops::Range;

use super::isa::Isa;
use super::model::{Slot, WaveExtras, WaveRecord};
use super::resume::ResumePoint;
use super::totals::{Cost, Totals, combine};
use super::waits::WaitTracker;
use super::walk::{Gaps, Walker};
use crate::trace::catalog::Trace;
use crate::trace::event::{EventColumns, rows_overlapping, rows_starting_in};
use crate::trace::packing::{BLOCK_ROWS, RowSet, bits};
use crate::trace::{Event, Span};

/// The class of a row that has no hits.
const UNUSED: u32 = u32::MAX;

pub(super) struct Tally<'a> {
    walker: Walker<'a>,
    /// With the class that each first ran as.
    rows: Vec<(u32, Cost)>,
    /// The rows that have hits.
    used: Vec<u32>,
    totals: Totals,
}

impl<'a> Tally<'a> {
    pub fn new(walker: Walker<'a>) -> Self {
        let rows = vec![(UNUSED, Cost::default()); walker.isa.rows().len()];
        Self {
            walker,
            rows,
            used: Vec::new(),
            totals: Totals::default(),
        }
    }

    /// Adds the tokens of a slot that overlap `span` and start in `starts`, both on the shared
    /// clock.
    pub fn add_slot(&mut self, slot: &Slot, span: Span, starts: Span) {
        let store = &self.walker.trace.store;
        let filter = TokenFilter::new(self.walker.trace, slot, span, starts);
        let ordinals = filter.ordinals(self.walker.trace, slot);
        let first = store.partition_point(slot.waves, |wave| wave.ordinals().end <= ordinals.start);
        let waves = (first..slot.waves.len()).map(|index| store.get(slot.waves, index));
        for wave in waves.take_while(|wave| wave.first_token < ordinals.end) {
            self.add_tokens(slot, &wave, &ordinals, filter);
        }
    }

    /// Like [`Self::add_slot`], for one of its waves.
    pub fn add_wave(&mut self, slot: &Slot, wave: &WaveRecord, span: Span, starts: Span) {
        let filter = TokenFilter::new(self.walker.trace, slot, span, starts);
        if wave.extent.overlaps(filter.span) && wave.extent.overlaps(filter.starts) {
            self.add_tokens(
                slot,
                wave,
                &filter.ordinals(self.walker.trace, slot),
                filter,
            );
        }
    }

    /// The few waits are followed in a loop apart from the many costs.
    fn add_tokens(
        &mut self,
        slot: &Slot,
        wave: &WaveRecord,
        ordinals: &Range<u64>,
        filter: TokenFilter,
    ) {
        let walker = self.walker;
        let ordinals = ordinals.start.max(wave.first_token)..ordinals.end.min(wave.ordinals().end);
        let Some(lane) = walker
            .trace
            .lane(slot.node)
            .filter(|_| !ordinals.is_empty())
        else {
            return;
        };
        let extras = WaveExtras::of(walker.trace, wave);
        let mut waits = WaitTracker::new(&extras.waits);
        let resume = ResumePoint::before(walker.trace, slot, wave, &ordinals);
        let mut gaps = Gaps::new(walker.isa, resume.finished);
        let takes_all = filter.span.contains(wave.extent) && filter.starts.contains(wave.extent);
        lane.for_each_block_of(resume.replay_from..ordinals.end, |first, columns, rows| {
            let counted = if takes_all {
                RowSet::MAX
            } else {
                filter.rows_of(columns)
            };
            for row in bits(self.add_costs(columns, rows, counted, &mut gaps, &waits)) {
                let token = columns.event(row);
                let ordinal = (first + row as u64 - wave.first_token) as u32;
                let wait = walker.follow(
                    &mut waits,
                    ordinal,
                    &token,
                    walker.isa.position_of(token.name),
                );
                if let Some(wait) = wait.filter(|_| counted >> row & 1 == 1) {
                    self.totals.add_wait(token.name, token.start, wait);
                }
            }
        });
    }

    /// Returns the rows that concern `waits`.
    #[inline(never)]
    fn add_costs(
        &mut self,
        columns: &EventColumns,
        rows: Range<usize>,
        counted: RowSet,
        gaps: &mut Gaps,
        waits: &WaitTracker<'_>,
    ) -> RowSet {
        let Walker { isa, roles, .. } = self.walker;
        let mut followed = 0;
        for row in rows.start..rows.end.min(BLOCK_ROWS) {
            let token = columns.event(row);
            let idle = gaps.before(&token);
            let position = isa.position_of(token.name);
            followed |= RowSet::from(waits.is_concerned(roles.at(position))) << row;
            match position.and_then(|position| self.rows.get_mut(position)) {
                _ if counted >> row & 1 == 0 => {}
                Some((class, cost)) if *class == token.class => {
                    combine(cost, &Cost::of(&token, idle), u64::wrapping_add)
                }
                _ => self.add_unusual(isa, columns.event(row), idle),
            }
        }
        followed
    }

    /// The first token of a row, or one of another class than that.
    #[cold]
    fn add_unusual(&mut self, isa: &Isa, token: Event, idle: u64) {
        match isa
            .position_of(token.name)
            .filter(|&position| self.rows[position].0 == UNUSED)
        {
            Some(position) => {
                self.rows[position] = (token.class, Cost::of(&token, idle));
                self.used.push(position as u32);
            }
            None => self
                .totals
                .add_cost(token.name, token.class, &Cost::of(&token, idle)),
        }
    }

    pub fn finish(mut self) -> Totals {
        for position in self.used {
            let (class, cost) = &self.rows[position as usize];
            self.totals
                .add_cost(self.walker.isa.rows()[position as usize].line, *class, cost);
        }
        self.totals
    }
}

/// Which tokens of a slot count, in its recorded time.
#[derive(Clone, Copy)]
struct TokenFilter {
    /// They overlap it.
    span: Span,
    /// They start in it.
    starts: Span,
}

impl TokenFilter {
    fn new(trace: &Trace, slot: &Slot, span: Span, starts: Span) -> Self {
        let offset = trace.node(slot.node).offset;
        Self {
            span: span - offset,
            starts: starts - offset,
        }
    }

    /// Those among which all that pass lie.
    fn ordinals(self, trace: &Trace, slot: &Slot) -> Range<u64> {
        let both = self.span.intersection(self.starts);
        trace
            .lane(slot.node)
            .map_or(0..0, |lane| lane.ordinals_between(both.start, both.end))
    }

    fn rows_of(self, columns: &EventColumns) -> RowSet {
        rows_overlapping(columns, self.span) & rows_starting_in(columns, self.starts)
    }
}
