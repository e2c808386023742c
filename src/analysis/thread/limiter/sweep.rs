//! Going through one CU's changes, and giving each cycle of each SIMD to one cause.
//!
//! A cycle in which a covering pipe works belongs to that pipe, whatever the other waves wait for.
//! Any other cycle is exposed, and is shared among the SIMD's waves that are not at a barrier. If
//! all of them are, it goes to the waves of the other SIMDs that they wait for.

use super::cause::{ByCause, Cause, RowModels};
use super::changes::{Activity, Change};
use super::time_use::TimeUse;
use crate::analysis::thread::flow::Loops;
use crate::isa::{PerPipe, Pipe};
use crate::trace::thread::Slot;
use crate::trace::{Span, Ticks, Time};

/// The wave that arrives last leaves a barrier within this time.
const LONGEST_PASSAGE: Ticks = Ticks(32);

/// What all windows are swept with.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub models: &'a RowModels,
    pub loops: &'a Loops,
    /// The first that works gets the cycle.
    pub covering: &'a [Pipe],
    pub simds: usize,
}

/// The sums that a wave's share is read from. Each grows by what one wave gets.
#[derive(Clone, Copy, Default)]
struct Meters {
    exposed: f64,
    /// The exposed cycles of SIMDs whose waves are all at a barrier.
    late: f64,
    /// The cycles that any waves spend at barriers.
    waited_at_barriers: f64,
}

#[derive(Clone, Copy, Default)]
struct Simd {
    busy_until: PerPipe<Time>,
    working_waves: u32,
    waves_at_barrier: u32,
    exposed_meter: f64,
    /// Grows while all waves of the CU are at barriers.
    barrier_meter: f64,
}

#[derive(Clone, Copy, Default)]
struct Wave {
    simd: usize,
    activity: Option<Activity>,
    /// When `activity` began.
    meters: Meters,
    at_barrier_since: Time,
    /// What it did since its last barrier, weighted by the waves that were waiting at one.
    since_barrier: ByCause,
}

/// How many waves are in a loop, and since when any is.
#[derive(Clone, Copy, Default)]
struct Presence {
    waves: u32,
    since: Time,
}

impl Presence {
    fn enter(&mut self, now: Time) {
        if self.waves == 0 {
            self.since = now;
        }
        self.waves += 1;
    }

    /// Returns the length of the stay that ends, if the last wave leaves.
    fn leave(&mut self, now: Time) -> f64 {
        self.waves -= 1;
        if self.waves == 0 {
            (now - self.since).as_f64()
        } else {
            0.0
        }
    }
}

pub struct Sweep<'a> {
    rules: Rules<'a>,
    window: Span,
    now: Time,
    simds: Vec<Simd>,
    /// One for each slot.
    waves: Vec<Wave>,
    late_meter: f64,
    waited_meter: f64,
    refused_by_lds: u32,
    /// For each loop: on each SIMD, and last on the whole CU.
    presence: Vec<Presence>,
    sums: &'a mut TimeUse,
}

impl<'a> Sweep<'a> {
    /// Adds the time of `window` to `sums`.
    pub fn run(
        rules: Rules<'a>,
        slots: &[Slot],
        window: Span,
        changes: &[Change],
        sums: &'a mut TimeUse,
    ) {
        let idle = Simd {
            busy_until: PerPipe::from_fn(|_| Span::ALL.start),
            ..Simd::default()
        };
        let wave_of = |slot: &Slot| Wave {
            simd: slot.place.simd as usize % rules.simds,
            ..Wave::default()
        };
        let mut sweep = Self {
            rules,
            window,
            now: window.start,
            simds: vec![idle; rules.simds],
            waves: slots.iter().map(wave_of).collect(),
            late_meter: 0.0,
            waited_meter: 0.0,
            refused_by_lds: 0,
            presence: vec![Presence::default(); rules.loops.all.len() * (rules.simds + 1)],
            sums,
        };
        for change in changes.iter().take_while(|change| change.time < window.end) {
            sweep.advance_to(change.time);
            sweep.take_pipe(change);
            sweep.switch(change.slot.into(), change.activity, change.time);
        }
        sweep.advance_to(window.end);
        for slot in 0..slots.len() {
            sweep.switch(slot, None, Span::ALL.end);
        }
        sweep.sums.simd_cycles += window.length().as_f64() * rules.simds as f64;
    }

    fn advance_to(&mut self, time: Time) {
        if time <= self.now {
            return;
        }
        let length = (time - self.now).as_f64();
        let working: u32 = self.simds.iter().map(|simd| simd.working_waves).sum();
        let at_barriers: u32 = self.simds.iter().map(|simd| simd.waves_at_barrier).sum();
        for simd in &mut self.simds {
            let mut covered_until = self.now;
            for &pipe in self.rules.covering {
                let until = simd.busy_until[pipe].clamp(covered_until, time);
                self.sums.covered[pipe] += (until - covered_until).as_f64();
                covered_until = until;
            }
            let exposed = (time - covered_until).as_f64();
            if simd.working_waves > 0 {
                simd.exposed_meter += exposed / f64::from(simd.working_waves);
            } else if simd.waves_at_barrier == 0 {
                self.sums.without_waves += exposed;
            } else if working > 0 {
                self.late_meter += exposed / f64::from(working);
            } else {
                simd.barrier_meter += exposed / f64::from(simd.waves_at_barrier);
            }
        }
        self.waited_meter += length * f64::from(at_barriers);
        self.sums.barrier_wave_cycles += length * f64::from(at_barriers);
        self.sums.wave_cycles += length * f64::from(working + at_barriers);
        if self.refused_by_lds > 0 {
            self.sums.lds_full_cycles += length;
        }
        self.now = time;
    }

    fn take_pipe(&mut self, change: &Change) {
        let Some(activity) = change.activity else {
            return;
        };
        let row = activity.row as usize;
        let is_counted = change.time >= self.window.start;
        let own_loop = self.rules.loops.innermost(row).filter(|_| is_counted);
        if let Some(index) =
            own_loop.filter(|&index| change.is_start && self.rules.loops.all[index].head == row)
        {
            self.sums.loops[index].iterations += 1;
        }
        let model = self.rules.models.at(row);
        let Some(pipe) = model.pipe.filter(|_| change.held_cycles > 0) else {
            return;
        };
        let held = Ticks(change.held_cycles.into());
        if pipe.is_shared() {
            // Work that arrives while it is busy queues up.
            for simd in &mut self.simds {
                simd.busy_until[pipe] = simd.busy_until[pipe].max(change.time) + held;
            }
        } else {
            let busy_until = &mut self.simds[self.waves[usize::from(change.slot)].simd].busy_until;
            busy_until[pipe] = busy_until[pipe].max(change.time + held);
            busy_until[Pipe::Valu] =
                busy_until[Pipe::Valu].max(change.time + Ticks(model.valu_cycles_beside.into()));
        }
        if is_counted && pipe == Pipe::Lds && self.refused_by_lds > 0 {
            self.sums.lds_work_while_full += held.as_f64();
        }
        if let Some(index) = own_loop {
            self.sums.loops[index].held[pipe] += held.as_f64();
            self.sums.loops[index].held[Pipe::Valu] += f64::from(model.valu_cycles_beside);
        }
    }

    fn switch(&mut self, slot: usize, next: Option<Activity>, time: Time) {
        let before = self.waves[slot].activity;
        if before == next {
            return;
        }
        if let Some(activity) = before {
            self.end_activity(slot, activity);
        }
        self.follow_barrier(slot, before, next, time);
        self.follow_loops(slot, before, next);
        self.waves[slot].activity = next;
        if let Some(activity) = next {
            *self.count_of(slot, activity) += 1;
            self.refused_by_lds += u32::from(activity.is_refused_by_lds);
            self.waves[slot].meters = self.meters_for(slot, activity);
        }
    }

    fn end_activity(&mut self, slot: usize, activity: Activity) {
        *self.count_of(slot, activity) -= 1;
        self.refused_by_lds -= u32::from(activity.is_refused_by_lds);
        let meters = self.meters_for(slot, activity);
        let wave = &mut self.waves[slot];
        wave.since_barrier[activity.cause as usize] +=
            meters.waited_at_barriers - wave.meters.waited_at_barriers;
        let exposed = meters.exposed - wave.meters.exposed;
        let late = meters.late - wave.meters.late;
        if exposed + late > 0.0 {
            let sum = self
                .sums
                .rows
                .entry((activity.row, activity.cause))
                .or_default();
            sum.exposed += exposed;
            sum.late += late;
        }
    }

    fn count_of(&mut self, slot: usize, activity: Activity) -> &mut u32 {
        let simd = &mut self.simds[self.waves[slot].simd];
        if activity.cause == Cause::Barrier {
            &mut simd.waves_at_barrier
        } else {
            &mut simd.working_waves
        }
    }

    fn meters_for(&self, slot: usize, activity: Activity) -> Meters {
        let simd = &self.simds[self.waves[slot].simd];
        if activity.cause == Cause::Barrier {
            Meters {
                exposed: simd.barrier_meter,
                ..Meters::default()
            }
        } else {
            Meters {
                exposed: simd.exposed_meter,
                late: self.late_meter,
                waited_at_barriers: self.waited_meter,
            }
        }
    }

    /// A wave that passes a barrier at once was the one that the others waited for.
    fn follow_barrier(
        &mut self,
        slot: usize,
        before: Option<Activity>,
        next: Option<Activity>,
        time: Time,
    ) {
        let is_at_barrier = |activity: Option<Activity>| {
            activity.is_some_and(|activity| activity.cause == Cause::Barrier)
        };
        let wave = &mut self.waves[slot];
        if !is_at_barrier(before) && is_at_barrier(next) {
            wave.at_barrier_since = time;
        }
        let leaves_barrier = is_at_barrier(before) && !is_at_barrier(next);
        if leaves_barrier && time - wave.at_barrier_since <= LONGEST_PASSAGE {
            for (sum, weight) in self
                .sums
                .work_of_late_waves
                .iter_mut()
                .zip(wave.since_barrier)
            {
                *sum += weight;
            }
        }
        if leaves_barrier || next.is_none() {
            wave.since_barrier = ByCause::default();
        }
    }

    fn follow_loops(&mut self, slot: usize, before: Option<Activity>, next: Option<Activity>) {
        let loops = self.rules.loops;
        let loop_of = |activity: Option<Activity>| loops.innermost(activity?.row as usize);
        if loop_of(before) == loop_of(next) {
            return;
        }
        let simd = self.waves[slot].simd;
        let cu = self.rules.simds;
        for index in loops.outwards_from(loop_of(next)) {
            self.presence[index * (cu + 1) + simd].enter(self.now);
            self.presence[index * (cu + 1) + cu].enter(self.now);
        }
        for index in loops.outwards_from(loop_of(before)) {
            self.sums.loops[index].simd_cycles +=
                self.presence[index * (cu + 1) + simd].leave(self.now);
            self.sums.loops[index].cu_cycles +=
                self.presence[index * (cu + 1) + cu].leave(self.now);
        }
    }
}
