//! The slots of the traced SIMD.

use super::operations::{Operation, Operations};
use super::packets::Packet;
use super::wave::WaveBuilder;
use crate::read::thread::raw::draft::{Launch, TracedSlots, WaveSink};
use crate::read::thread::raw::header::StreamHeader;
use crate::read::thread::raw::load_map::CodeAddress;
use crate::read::thread::raw::record::{StartCause, WavePlace};
use crate::trace::thread::TokenType;
use crate::trace::{BuildError, Event, Ticks, Time};

/// As many as a packet can name.
const SLOTS: usize = 32;

pub struct Slots {
    header: StreamHeader,
    operations: Operations,
    /// The latest wave of each. It stays after its end, because an address can follow that.
    waves: [Option<WaveBuilder>; SLOTS],
    /// What the neighbour of the traced SIMD issued to the pipes that they share.
    pub other_simd: Vec<Event>,
}

impl Slots {
    pub fn new(header: StreamHeader) -> Self {
        Self {
            header,
            operations: Operations::of(&header),
            waves: Default::default(),
            other_simd: Vec::new(),
        }
    }

    #[inline(always)]
    fn at(&mut self, slot: u8) -> &mut Option<WaveBuilder> {
        &mut self.waves[usize::from(slot) % SLOTS]
    }

    /// The wave that a packet at `time` belongs to, unless it belongs to the trap handler.
    #[inline(always)]
    fn running(&mut self, slot: u8, time: Time) -> Option<&mut WaveBuilder> {
        let wave = self.at(slot).as_mut()?;
        wave.leave_barrier(time);
        (!wave.is_in_trap).then_some(wave)
    }

    #[inline]
    fn operate(&mut self, time: Time, slot: u8, operation: Operation) {
        if let Operation::OtherSimd { kind, cycles } = operation {
            let duration = Ticks(cycles.into());
            return self.other_simd.push(Event {
                start: time,
                duration,
                class: kind as u32,
                ..Event::default()
            });
        }
        let barriers_last = self.header.generation < 12;
        let Some(wave) = self.at(slot) else {
            return;
        };
        wave.leave_barrier(time);
        match operation {
            Operation::EnterTrap => wave.enter_trap(time),
            Operation::LeaveTrap => wave.leave_trap(time),
            _ if wave.is_in_trap => {}
            Operation::Token { kind, cycles } => wave.issue(time, kind, cycles),
            Operation::SetAddress => {
                wave.issue(time, TokenType::Salu, 1);
                wave.draft.expect_address(wave.draft.wave.tokens.len());
            }
            Operation::Barrier => {
                wave.finish_immediate(time);
                wave.is_at_barrier = barriers_last;
            }
            Operation::None | Operation::OtherSimd { .. } => {}
        }
    }

    fn begin(
        &mut self,
        time: Time,
        place: WavePlace,
        launch: Option<Launch>,
        sink: &mut impl WaveSink,
    ) -> Result<(), BuildError> {
        let slot = self.at(place.slot);
        if let Some(earlier) = slot {
            sink.take(place, &mut earlier.draft)?;
        }
        slot.get_or_insert_default().begin(time, launch);
        Ok(())
    }
}

fn each_slot(mut slots: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let slot = (slots != 0).then(|| slots.trailing_zeros() as u8)?;
        slots &= slots - 1;
        Some(slot)
    })
}

impl TracedSlots for Slots {
    type Packet = Packet;

    #[inline(always)]
    fn instruction(&mut self, time: Time, packet: Packet) {
        match packet {
            Packet::Operation { slot, code } => self.operate(time, slot, self.operations.get(code)),
            Packet::Valu { slot } => {
                if let Some(wave) = self.running(slot, time) {
                    wave.issue(time, TokenType::Valu, 1);
                }
            }
            Packet::Immediate { slots } => {
                for slot in each_slot(slots) {
                    if let Some(wave) = self.running(slot, time) {
                        wave.finish_immediate(time);
                    }
                }
            }
            Packet::Ready { slots } => {
                for slot in each_slot(slots) {
                    if let Some(wave) = self.at(slot) {
                        wave.become_ready(time);
                    }
                }
            }
        }
    }

    fn start(
        &mut self,
        time: Time,
        launch: Launch,
        sink: &mut impl WaveSink,
    ) -> Result<(), BuildError> {
        let place = launch.start.place;
        match launch.start.cause {
            StartCause::Launch => self.begin(time, place, Some(launch), sink)?,
            StartCause::ContextSave => {
                if let Some(wave) = self.at(place.slot) {
                    wave.enter_trap(time);
                }
            }
            StartCause::ContextRestore => {
                // A wave may come back in another slot than it left.
                if self
                    .at(place.slot)
                    .as_ref()
                    .is_none_or(|wave| wave.draft.has_ended)
                {
                    self.begin(time, place, None, sink)?;
                }
                if let Some(wave) = self.at(place.slot) {
                    wave.draft.extend_trap(time + Ticks(1));
                    wave.is_in_trap = true;
                }
            }
        }
        Ok(())
    }

    fn end(
        &mut self,
        time: Time,
        place: WavePlace,
        _: &mut impl WaveSink,
    ) -> Result<(), BuildError> {
        if let Some(wave) = self.at(place.slot) {
            wave.end(time);
        }
        Ok(())
    }

    fn go_to(&mut self, time: Time, place: WavePlace, address: CodeAddress) {
        if let Some(wave) = self.running(place.slot, time) {
            wave.draft.take_address(address);
        }
    }

    fn save_context(&mut self) {
        self.waves
            .iter_mut()
            .flatten()
            .for_each(|wave| wave.is_in_trap = true);
    }

    fn note_loss(&mut self) {
        self.waves
            .iter_mut()
            .flatten()
            .for_each(|wave| wave.draft.note_loss());
    }

    fn finish(&mut self, sink: &mut impl WaveSink) -> Result<(), BuildError> {
        for (wave, slot) in self.waves.iter_mut().zip(0..) {
            if let Some(mut wave) = wave.take() {
                sink.take(
                    WavePlace {
                        cu: self.header.cu,
                        simd: self.header.simd,
                        slot,
                    },
                    &mut wave.draft,
                )?;
            }
        }
        Ok(())
    }
}
