//! The tokens of one CU in a window of time, as changes in what its waves do.

use super::cause::{Cause, PipeUse, RowModels};
use crate::trace::thread::{Slot, ThreadTrace, TokenType, WaveRecord};
use crate::trace::{Event, Span, Ticks, Time};

/// No instruction holds its pipe for longer, so an earlier one has no effect on a window.
const LONGEST_HOLD: Ticks = Ticks(128);

/// What a wave does, until its next change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activity {
    pub row: u32,
    pub cause: Cause,
    /// It has an LDS instruction that the LDS does not take yet.
    pub is_refused_by_lds: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// In the engine's recorded time.
    pub time: Time,
    /// Among the slots of the engine.
    pub slot: u16,
    /// `None` as the wave ends.
    pub activity: Option<Activity>,
    /// For how long the row's pipe is taken from now on.
    pub held_cycles: u32,
    /// An instruction starts now.
    pub is_start: bool,
}

/// In order of time. Some lie before `window`, which is in the engine's recorded time.
pub fn changes_in(
    thread: &ThreadTrace,
    models: &RowModels,
    slots: &[Slot],
    window: Span,
) -> Vec<Change> {
    let mut writer = ChangeWriter {
        thread,
        models,
        changes: Vec::new(),
        slot: 0,
    };
    let window = Span::new(window.start - LONGEST_HOLD, window.end);
    for (slot, index) in slots.iter().zip(0..=u16::MAX) {
        writer.slot = index;
        for wave in thread.waves_overlapping(slot, window) {
            writer.add_wave(slot, &wave, window);
        }
    }
    // Each slot's are in order already, which a merge sort makes use of.
    writer.changes.sort_by_key(|change| change.time);
    writer.changes
}

struct ChangeWriter<'a> {
    thread: &'a ThreadTrace,
    models: &'a RowModels,
    changes: Vec<Change>,
    slot: u16,
}

impl ChangeWriter<'_> {
    fn add_wave(&mut self, slot: &Slot, wave: &WaveRecord, window: Span) {
        let Some(lane) = self.thread.trace.lane(slot.node) else {
            return;
        };
        let own = wave.ordinals();
        let near = lane.ordinals_between(window.start, window.end);
        // One more token on each side tells what the gaps at the window's edges are.
        let first = near
            .start
            .saturating_sub(1)
            .clamp(own.start, own.end.saturating_sub(1).max(own.start));
        let end = (near.end + 1).clamp((first + 1).min(own.end), own.end);

        let first_change = self.changes.len();
        let mut finished = wave.begin;
        let mut previous = None::<Event>;
        lane.for_each_of(first..end, |ordinal, token| {
            let row = self.thread.details.isa.position_of(token.name).unwrap_or(0);
            if token.start > finished && (ordinal == own.start || previous.is_some()) {
                self.push(finished, row, self.cause_of_gap(previous, row, &token));
            }
            self.add_token(row, &token);
            finished = finished.max(token.end());
            previous = Some(token);
        });
        if let Some(last) = previous.filter(|_| end == own.end && finished < wave.end) {
            self.add_aftermath(finished, &last);
        }
        // The last token can end after its wave does.
        let kept = self.changes[first_change..].partition_point(|change| change.time <= wave.end);
        self.changes.truncate(first_change + kept);
        self.changes.push(Change {
            time: wave.end,
            slot: self.slot,
            activity: None,
            held_cycles: 0,
            is_start: false,
        });
    }

    fn add_token(&mut self, row: usize, token: &Event) {
        let cause = self.models.cause_of(row, token);
        let is_gfx9 = self.thread.details.gfxip <= 9;
        let start = self.push(token.start, row, cause);
        // On gfx9, newer decoders give a barrier a message before its wait.
        start.is_start =
            !(is_gfx9 && cause == Cause::Barrier && token.class == TokenType::Msg as u32);
        let Some(PipeUse { from, cycles, .. }) = self.models.pipe_use(row, token) else {
            return;
        };
        let last = self.changes.len() - 1;
        if from == token.start {
            self.changes[last].held_cycles = cycles;
            return;
        }
        self.changes[last].activity = Some(Activity {
            row: row as u32,
            cause,
            is_refused_by_lds: cause == Cause::Lds,
        });
        self.push(from, row, cause).held_cycles = cycles;
    }

    /// The time between a wave's last token and its end.
    fn add_aftermath(&mut self, from: Time, last: &Event) {
        let row = self.thread.details.isa.position_of(last.name).unwrap_or(0);
        // rocprofv2 has no token for `s_endpgm`. From other profilers, the wave was cut short.
        let is_draining = self.models.at(row).is_end || !self.thread.details.records_stall;
        self.push(
            from,
            row,
            if is_draining {
                Cause::MemoryLatency
            } else {
                Cause::Unknown
            },
        );
    }

    fn cause_of_gap(&self, previous: Option<Event>, row: usize, token: &Event) -> Cause {
        let Some(previous) = previous else {
            return Cause::Launch;
        };
        let has_jumped = previous.class == TokenType::Jump as u32;
        // From gfx10 on, a wave also pauses for the results that its next instruction needs.
        let is_own_delay = self.thread.details.gfxip >= 10 && !has_jumped;
        if self.models.at(row).is_end || is_own_delay {
            self.models.cause_of(row, token)
        } else {
            Cause::InstructionFetch
        }
    }

    fn push(&mut self, time: Time, row: usize, cause: Cause) -> &mut Change {
        let activity = Some(Activity {
            row: row as u32,
            cause,
            is_refused_by_lds: false,
        });
        self.changes.push_mut(Change {
            time,
            slot: self.slot,
            activity,
            held_cycles: 0,
            is_start: false,
        })
    }
}
