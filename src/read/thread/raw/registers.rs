//! Following the registers: those that set a dispatch up, and those through which the profiler
//! writes its own messages into the stream.

use super::load_map::{CodeAddress, LoadMap, Mapping};
use super::record::{Launcher, RegisterWrite, field};
use crate::isa::{Architecture, Target};

const THREADS_X: u16 = 0x7;
const THREADS_Z: u16 = 0x9;
pub const PROGRAM_LOW: u16 = 0xc;
pub const PROGRAM_HIGH: u16 = 0xd;
const RESOURCES_2: u16 = 0x13;
/// USERDATA2 carries the load map, and USERDATA3 the clock of gfx9.
pub const MAP_REGISTER: u16 = 0xc342;
pub const CLOCK_REGISTER: u16 = 0xc343;

// The low byte of the word that opens a message.
pub const CODE_OBJECT_MESSAGE: u64 = 4;
pub const CLOCK_MESSAGE: u64 = 5;
const AGENT_MESSAGE: u64 = 6;
const SHORT_CLOCK_MESSAGE: u64 = 7;

/// What the word after the opening of a code object's message holds, by its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapField {
    /// Completes the entry.
    Flags,
    SizeLow,
    StartLow,
    StartHigh,
    SizeHigh,
    IdLow,
    IdHigh,
}

impl MapField {
    const ALL: [Self; 7] = [
        Self::Flags,
        Self::SizeLow,
        Self::StartLow,
        Self::StartHigh,
        Self::SizeHigh,
        Self::IdLow,
        Self::IdHigh,
    ];
}

/// What a write has completed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    Loaded(u64),
    Unloaded(u64),
    Clock(u64),
}

/// What a dispatch asks for beyond its kernel's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DispatchShape {
    pub workgroup: [u32; 3],
    pub lds_granules: u32,
}

impl DispatchShape {
    /// 0 for a GPU whose granule is not known.
    pub fn lds_bytes(&self, target: &Target) -> u32 {
        let named = target.name.as_deref().and_then(Architecture::named);
        named.map_or(0, |architecture| {
            self.lds_granules * architecture.lds_granule_bytes
        })
    }
}

#[derive(Clone, Copy, Default)]
struct LauncherState {
    /// In units of 256 bytes.
    program: u64,
    entry: Mapping,
    next_field: Option<MapField>,
}

#[derive(Default)]
pub struct Registers {
    pub map: LoadMap,
    /// The rate of the clock that all engines share.
    pub reference_hz: Option<f64>,
    pub shape: DispatchShape,
    launchers: [[LauncherState; 4]; 2],
    clock: ClockMessages,
}

impl Registers {
    pub fn with_map(map: LoadMap) -> Self {
        Self {
            map,
            ..Self::default()
        }
    }

    /// Where the next waves of a launcher begin.
    pub fn entry(&self, launcher: Launcher) -> CodeAddress {
        let state = self.launchers[usize::from(launcher.micro_engine)][usize::from(launcher.pipe)];
        self.map.resolve(field(state.program << 8, 0, 48))
    }

    pub fn write(&mut self, write: RegisterWrite) -> Option<Message> {
        let RegisterWrite {
            launcher, value, ..
        } = write;
        match write.address {
            MAP_REGISTER => return self.continue_map(launcher, value),
            CLOCK_REGISTER if !write.is_compute => {
                return self.clock.take(value).map(Message::Clock);
            }
            _ if !write.is_compute => {}
            PROGRAM_LOW => set_low(&mut self.state_of(launcher).program, value),
            PROGRAM_HIGH => set_high(&mut self.state_of(launcher).program, value),
            axis @ THREADS_X..=THREADS_Z => {
                self.shape.workgroup[usize::from(axis - THREADS_X)] = value & 0xffff
            }
            RESOURCES_2 => self.shape.lds_granules = field(value.into(), 15, 9) as u32,
            _ => {}
        }
        None
    }

    fn state_of(&mut self, launcher: Launcher) -> &mut LauncherState {
        &mut self.launchers[usize::from(launcher.micro_engine)][usize::from(launcher.pipe)]
    }

    /// The word that should announce these messages is often lost, so it is not waited for.
    fn continue_map(&mut self, launcher: Launcher, value: u32) -> Option<Message> {
        let state = self.state_of(launcher);
        let entry = &mut state.entry;
        match state.next_field.take() {
            None => self.open_message(launcher, value.into()),
            Some(MapField::SizeLow) => set_low(&mut entry.bytes, value),
            Some(MapField::SizeHigh) => set_high(&mut entry.bytes, value),
            Some(MapField::StartLow) => set_low(&mut entry.start, value),
            Some(MapField::StartHigh) => set_high(&mut entry.start, value),
            Some(MapField::IdLow) => set_low(&mut entry.object, value),
            Some(MapField::IdHigh) => set_high(&mut entry.object, value),
            Some(MapField::Flags) => {
                let entry = *entry;
                return self.apply_entry(entry, value);
            }
        }
        None
    }

    fn open_message(&mut self, launcher: Launcher, word: u64) {
        let subject = field(word, 8, 4) as usize;
        let data = field(word, 12, 20);
        match field(word, 0, 8) {
            CODE_OBJECT_MESSAGE if data == 0 => {
                self.state_of(launcher).next_field = MapField::ALL.get(subject).copied()
            }
            AGENT_MESSAGE if subject == 0 && data > 0 => {
                self.reference_hz = Some(1e3 * data as f64)
            }
            _ => {}
        }
    }

    fn apply_entry(&mut self, mut entry: Mapping, flags: u32) -> Option<Message> {
        let is_unload = flags & 1 != 0;
        let is_initial = flags & 2 != 0;
        // An id that fits here has no fields of its own.
        if flags >> 2 != 0 {
            entry.object = (flags >> 2).into();
        }
        if is_unload {
            self.map
                .unload(entry.object)
                .then_some(Message::Unloaded(entry.object))
        } else {
            self.map
                .load(entry, is_initial)
                .then_some(Message::Loaded(entry.object))
        }
    }
}

fn set_low(register: &mut u64, value: u32) {
    *register = *register >> 32 << 32 | u64::from(value);
}

fn set_high(register: &mut u64, value: u32) {
    *register = u64::from(value) << 32 | field(*register, 0, 32);
}

/// A whole message has both halves of the clock, and then its low half as read at the last moment.
/// A short one has only that.
#[derive(Default)]
struct ClockMessages {
    opcode: u64,
    length: u64,
    received: u64,
    latest: u64,
}

impl ClockMessages {
    fn take(&mut self, value: u32) -> Option<u64> {
        if self.received == self.length {
            self.open(value.into());
            return None;
        }
        self.received += 1;
        match (self.opcode, self.received) {
            (CLOCK_MESSAGE, 1) => set_low(&mut self.latest, value),
            (CLOCK_MESSAGE, 2) => set_high(&mut self.latest, value),
            (CLOCK_MESSAGE, 3) | (SHORT_CLOCK_MESSAGE, 1) => {
                let elapsed = value.wrapping_sub(self.latest as u32);
                self.latest = self.latest.wrapping_add(elapsed.into());
                return Some(self.latest);
            }
            _ => {}
        }
        None
    }

    fn open(&mut self, word: u64) {
        self.opcode = field(word, 0, 8);
        self.received = 0;
        // Older profilers leave the length out.
        self.length = match (self.opcode, field(word, 12, 20)) {
            (CLOCK_MESSAGE, 0) => 3,
            (SHORT_CLOCK_MESSAGE, 0) => 1,
            (_, length) => length,
        };
    }
}
