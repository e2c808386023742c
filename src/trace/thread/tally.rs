//! Adding waves up by row of the ISA. A wave runs along those, whereas a map of 100,000 lines would
//! miss the CPU's cache for every token.

use std::ops::Range;

use super::isa::Isa;
use super::model::{Slot, WaveExtras, WaveRecord};
use super::totals::{Cost, Totals, combine};
use super::waits::WaitTracker;
use super::walk::{Gaps, Walker};
use crate::trace::lane::{EventColumns, rows_overlapping};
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
    pub totals: Totals,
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

    /// Adds what [`Walker::walk`] visits within `span`, with the few waits in a loop apart from the
    /// many costs.
    pub fn add_wave(&mut self, slot: &Slot, wave: &WaveRecord, span: Span) {
        let walker = self.walker;
        let Some(lane) = walker.trace.lane(slot.node) else {
            return;
        };
        let extras = WaveExtras::of(walker.trace, wave);
        let mut waits = WaitTracker::new(&extras.waits);
        let mut gaps = Gaps::new(walker.isa, wave);
        lane.for_each_block_of(wave.ordinals(), |first, columns, rows| {
            let counted = if span.contains(wave.extent) {
                RowSet::MAX
            } else {
                rows_overlapping(columns, span)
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

    /// About how many the settled totals would have.
    pub fn entries(&self) -> usize {
        self.totals.lines.len().max(self.used.len()) + self.totals.waits.len()
    }

    /// The totals so far.
    pub fn settle(&mut self) -> &Totals {
        for position in self.used.drain(..).map(|position| position as usize) {
            let (class, cost) =
                std::mem::replace(&mut self.rows[position], (UNUSED, Cost::default()));
            self.totals
                .add_cost(self.walker.isa.rows()[position].line, class, &cost);
        }
        &self.totals
    }

    pub fn finish(mut self) -> Totals {
        self.settle();
        self.totals
    }
}
