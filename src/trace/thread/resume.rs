//! Places in a long wave from which a walk can go on, without its earlier tokens.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::waits::{Issued, Queues};
use super::walk::Roles;
use super::{Isa, Slot, Token, Wave, WaveRecord};
use crate::trace::{Time, Trace};

/// A walk that starts in the middle of a wave reads about half as many tokens in vain.
pub(super) const TOKENS_BETWEEN_RESUMES: usize = 1024;

/// Ordinals are those of the slot's lane.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ResumePoint {
    pub ordinal: u64,
    /// Following the tokens from here on gives the counters the state that they have at `ordinal`.
    pub replay_from: u64,
    /// The latest end of a token before `ordinal`.
    pub finished: Time,
}

impl ResumePoint {
    pub fn moved_by(self, tokens: u64) -> Self {
        Self {
            ordinal: self.ordinal + tokens,
            replay_from: self.replay_from + tokens,
            ..self
        }
    }

    /// The last one at or before the first of `ordinals`, which lie within the wave.
    pub fn before(trace: &Trace, slot: &Slot, wave: &WaveRecord, ordinals: &Range<u64>) -> Self {
        let start = Self {
            ordinal: wave.first_token,
            replay_from: wave.first_token,
            finished: wave.begin,
        };
        if ordinals.start == wave.first_token {
            return start;
        }
        let after = trace
            .store
            .partition_point(slot.resume_points, |point| point.ordinal <= ordinals.start);
        let last = after
            .checked_sub(1)
            .map(|index| trace.store.get(slot.resume_points, index));
        last.filter(|point| point.ordinal > wave.first_token)
            .unwrap_or(start)
    }
}

/// Those of one wave, with ordinals from its first token. `counted` are the ordinals of its tokens
/// that count or wait.
pub(super) fn resume_points(
    wave: &Wave,
    counted: &[u32],
    isa: &Isa,
    roles: &Roles,
) -> Vec<ResumePoint> {
    let mut points = Vec::new();
    let mut queues = Queues::default();
    let mut retired = Vec::new();
    let mut counted = counted.iter().copied().peekable();
    let mut finished = wave.begin;
    let skips_line_zero = isa.line_zero_is_unmatched();
    let end_of = |token: &Token| {
        if token.line == 0 && skips_line_zero {
            wave.begin
        } else {
            Time(token.time.0.wrapping_add(token.duration.into()))
        }
    };
    for ordinal in (TOKENS_BETWEEN_RESUMES..wave.tokens.len()).step_by(TOKENS_BETWEEN_RESUMES) {
        let passed = &wave.tokens[ordinal - TOKENS_BETWEEN_RESUMES..ordinal];
        finished = passed.iter().map(end_of).fold(finished, Time::max);
        while let Some(next) = counted.next_if(|&next| (next as usize) < ordinal) {
            let Token { line, time, .. } = wave.tokens[next as usize];
            let issued = Issued {
                ordinal: next,
                line,
                time,
            };
            queues.step(
                roles.at(isa.position_of(line)),
                issued,
                &mut retired,
                |_| {},
            );
            retired.clear();
        }
        points.push(ResumePoint {
            ordinal: ordinal as u64,
            replay_from: queues
                .oldest_that_matters()
                .map_or(ordinal as u64, u64::from),
            finished,
        });
    }
    points
}
