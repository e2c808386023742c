//! Going through the tokens of a wave, with what only their order tells.

use super::isa::Isa;
use super::model::{Slot, ThreadTrace, WaveExtras, WaveRecord};
use super::waits::{Issued, WaitTracker};
use crate::isa::Role;
use crate::trace::ids::WaveId;
use crate::trace::{Event, Time, Trace};

/// One token of a wave.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub ordinal: u32,
    /// In recorded time.
    pub token: Event,
    /// Of its line in the ISA.
    pub position: Option<usize>,
    /// The gap before it.
    pub idle: u64,
    pub wait: Option<Waited<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Waited<'a> {
    /// In the order of issue. The last is charged with `cycles`.
    pub retired: &'a [Issued],
    /// The wait's stall, or its duration where no stall is recorded.
    pub cycles: u64,
}

/// What each row of the ISA does to the counters, side by side for the loops over tokens.
pub struct Roles(Vec<Role>);

impl Roles {
    pub fn new(isa: &Isa) -> Self {
        Self(
            isa.operations()
                .iter()
                .map(|operation| operation.role.clone())
                .collect(),
        )
    }

    #[inline]
    pub fn at(&self, position: Option<usize>) -> &Role {
        position
            .and_then(|position| self.0.get(position))
            .unwrap_or(&Role::Other)
    }
}

/// All that a walk reads, which exists before the whole trace does.
#[derive(Clone, Copy)]
pub struct Walker<'a> {
    pub trace: &'a Trace,
    pub isa: &'a Isa,
    pub roles: &'a Roles,
    pub records_stall: bool,
}

impl Walker<'_> {
    #[inline]
    pub fn walk(&self, slot: &Slot, wave: &WaveRecord, mut visit: impl FnMut(Step<'_>)) {
        let Some(lane) = self.trace.lane(slot.node) else {
            return;
        };
        let extras = WaveExtras::of(self.trace, wave);
        let mut waits = WaitTracker::new(&extras.waits);
        let mut gaps = Gaps::new(self.isa, wave.begin);
        lane.for_each_of(wave.ordinals(), |ordinal, token| {
            let ordinal = (ordinal - wave.first_token) as u32;
            let position = self.isa.position_of(token.name);
            let wait = self.follow(&mut waits, ordinal, &token, position);
            visit(Step {
                ordinal,
                token,
                position,
                idle: gaps.before(&token),
                wait,
            });
        });
    }

    #[inline]
    pub(super) fn follow<'a>(
        &self,
        waits: &'a mut WaitTracker<'_>,
        ordinal: u32,
        token: &Event,
        position: Option<usize>,
    ) -> Option<Waited<'a>> {
        let issued = Issued {
            ordinal,
            line: token.name,
            time: token.start,
        };
        let cycles = if self.records_stall {
            token.stall
        } else {
            token.duration
        }
        .0
        .cast_unsigned();
        waits
            .step(self.roles.at(position), issued)
            .map(|retired| Waited { retired, cycles })
    }
}

/// The idle time of one wave, token by token.
pub(super) struct Gaps {
    finished: i64,
    skips_line_zero: bool,
}

impl Gaps {
    /// `finished` is when the wave began, or when all its earlier tokens have ended.
    pub fn new(isa: &Isa, finished: Time) -> Self {
        Self {
            finished: finished.0,
            skips_line_zero: isa.line_zero_is_unmatched(),
        }
    }

    #[inline(always)]
    pub fn before(&mut self, token: &Event) -> u64 {
        // Like the profiler, take an unmatched token neither as idle's cause nor as its end.
        if token.name == 0 && self.skips_line_zero {
            return 0;
        }
        let idle = token.start.0.wrapping_sub(self.finished).max(0);
        self.finished = self
            .finished
            .max(token.start.0.wrapping_add(token.duration.0));
        idle.cast_unsigned()
    }
}

impl ThreadTrace {
    pub fn walk_wave(&self, id: WaveId, visit: impl FnMut(Step<'_>)) {
        let (slot, wave) = self.wave(id);
        self.walker().walk(slot, &wave, visit);
    }

    pub(super) fn walker(&self) -> Walker<'_> {
        let trace = &self.trace;
        let isa = &self.details.isa;
        let roles = self.roles.get_or_init(|| Roles::new(isa));
        Walker {
            trace,
            isa,
            roles,
            records_stall: self.details.records_stall,
        }
    }
}
