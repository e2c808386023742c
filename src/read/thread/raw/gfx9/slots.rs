//! The forty slots of the traced CU.

use super::packets::{Packet, SLOTS, TICK_CYCLES};
use super::wave::{Mode, Phase, WaveBuilder};
use crate::read::thread::raw::draft::{Launch, TracedSlots, WaveSink};
use crate::read::thread::raw::load_map::CodeAddress;
use crate::read::thread::raw::record::{StartCause, WavePlace};
use crate::trace::{BuildError, Ticks, Time};

const SIMDS: usize = 4;

// What an issue packet says of a slot.
pub const STALLED: u32 = 1;
pub const ISSUED: u32 = 2;
pub const FINISHED_IMMEDIATE: u32 = 3;

#[derive(Default)]
struct Slot {
    has_wave: bool,
    builder: WaveBuilder,
}

impl Slot {
    #[inline]
    fn running(&mut self) -> Option<&mut WaveBuilder> {
        (self.has_wave && self.builder.mode == Mode::Running).then_some(&mut self.builder)
    }

    fn hand_over(&mut self, place: WavePlace, sink: &mut impl WaveSink) -> Result<(), BuildError> {
        if self.has_wave {
            self.has_wave = false;
            sink.take(place, &mut self.builder.draft)?;
        }
        Ok(())
    }
}

pub struct Slots {
    cu: u8,
    /// SIMD by SIMD.
    slots: Vec<Slot>,
    phase: Phase,
}

impl Slots {
    pub fn new(cu: u8) -> Self {
        Self {
            cu,
            slots: (0..SIMDS * SLOTS).map(|_| Slot::default()).collect(),
            phase: Phase::FIRST_GUESS,
        }
    }

    #[inline]
    fn at(&mut self, simd: u8, slot: u8) -> &mut Slot {
        &mut self.slots[position_of(simd, slot)]
    }

    #[inline]
    fn issue(&mut self, time: Time, simd: u8, mut slots: u32) {
        while slots != 0 {
            let slot = slots.trailing_zeros() / 2;
            let action = slots >> (2 * slot) & 3;
            slots &= !(3 << (2 * slot));
            match self.at(simd, slot as u8).running() {
                Some(wave) if action == ISSUED => wave.issue(time),
                Some(wave) if action == STALLED => wave.stall(time),
                Some(wave) => wave.finish_immediate(time),
                None => {}
            }
        }
    }
}

#[inline]
fn position_of(simd: u8, slot: u8) -> usize {
    usize::from(simd) * SLOTS + usize::from(slot)
}

impl TracedSlots for Slots {
    type Packet = Packet;

    #[inline(always)]
    fn instruction(&mut self, time: Time, packet: Packet) {
        match packet {
            Packet::Issue { simd, slots } => self.issue(time, simd, slots),
            Packet::Class { simd, slot, class } => {
                let slot = &mut self.slots[position_of(simd, slot)];
                // Its start was lost, or came before the trace's.
                if !slot.has_wave {
                    slot.has_wave = true;
                    slot.builder.begin(time, None);
                }
                slot.builder.classify(time, class, simd, &mut self.phase);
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
        let slot = self.at(place.simd, place.slot);
        if launch.start.cause == StartCause::Launch {
            slot.hand_over(place, sink)?;
            slot.has_wave = true;
            slot.builder.begin(time, Some(launch));
        } else if slot.has_wave {
            slot.builder.switch_context(time);
        }
        Ok(())
    }

    fn end(
        &mut self,
        time: Time,
        place: WavePlace,
        sink: &mut impl WaveSink,
    ) -> Result<(), BuildError> {
        let slot = self.at(place.simd, place.slot);
        // A wave that is switched out comes back.
        let Some(wave) = slot.running() else {
            return Ok(());
        };
        wave.draft.end(time + Ticks(TICK_CYCLES));
        slot.hand_over(place, sink)
    }

    fn go_to(&mut self, _: Time, place: WavePlace, address: CodeAddress) {
        if let Some(wave) = self.at(place.simd, place.slot).running() {
            wave.draft.take_address(address);
        }
    }

    fn save_context(&mut self) {
        self.slots
            .iter_mut()
            .for_each(|slot| slot.builder.mode = Mode::AskedToSave);
    }

    fn note_loss(&mut self) {
        self.slots
            .iter_mut()
            .for_each(|slot| slot.builder.draft.note_loss());
    }

    fn finish(&mut self, sink: &mut impl WaveSink) -> Result<(), BuildError> {
        for (position, slot) in self.slots.iter_mut().enumerate() {
            let place = WavePlace {
                cu: self.cu,
                simd: (position / SLOTS) as u8,
                slot: (position % SLOTS) as u8,
            };
            slot.hand_over(place, sink)?;
        }
        Ok(())
    }
}
