//! A wave while its packets come in, before its tokens have their instructions.

use super::load_map::CodeAddress;
use super::record::{WavePlace, WaveStart};
use crate::trace::thread::{Token, TokenType, Wave, WaveState};
use crate::trace::{BuildError, Ticks, Time};

/// A wave whose end was not recorded is taken to last so much longer than its tokens.
const END_MARGIN: Ticks = Ticks(4);

/// A token whose address the stream tells. Those after it follow from the code.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub token: usize,
    /// `None` until the packet with the address comes, if it ever does.
    pub address: Option<CodeAddress>,
}

/// The time from one to the other, within what a token can hold.
#[inline]
pub fn cycles_between(start: Time, end: Time) -> u32 {
    (end - start).0.clamp(0, u32::MAX.into()) as u32
}

#[inline]
pub fn end_of(token: &Token) -> Time {
    token.time + Ticks(token.duration.into())
}

pub struct Draft {
    pub wave: Wave,
    pub anchors: Vec<Anchor>,
    /// The tokens before which the hardware lost packets.
    pub losses: Vec<usize>,
    /// How many of the last anchors still wait for their address.
    waiting_anchors: usize,
    pub has_ended: bool,
    pub state: WaveState,
    pub state_since: Time,
}

impl Default for Draft {
    fn default() -> Self {
        Self {
            wave: Wave::default(),
            anchors: Vec::new(),
            losses: Vec::new(),
            waiting_anchors: 0,
            has_ended: false,
            state: WaveState::Idle,
            state_since: Time(0),
        }
    }
}

impl Draft {
    /// Begins the slot's next wave, in the memory of the last. `launch` is `None` if it was lost.
    pub fn begin(&mut self, time: Time, launch: Option<Launch>) {
        self.wave.tokens.clear();
        self.wave.states.clear();
        self.wave.launch.clear();
        self.wave.begin = time;
        self.wave.end = time;
        self.anchors.clear();
        self.losses.clear();
        self.waiting_anchors = 0;
        self.has_ended = false;
        self.state = WaveState::Idle;
        self.state_since = time;
        if let Some(Launch { start, entry }) = launch {
            self.anchors.push(Anchor {
                token: 0,
                address: Some(entry),
            });
            self.wave
                .launch
                .push(("me_id".to_owned(), start.launcher.micro_engine.into()));
            self.wave
                .launch
                .push(("pipe_id".to_owned(), start.launcher.pipe.into()));
        }
    }

    #[inline(always)]
    pub fn push(&mut self, kind: TokenType, time: Time, stall: u32, duration: u32) {
        self.wave.tokens.push(Token {
            time,
            kind: kind as u32,
            stall,
            duration,
            line: 0,
        });
    }

    /// A time that has passed already counts as the moment of the last change.
    #[inline(always)]
    pub fn enter(&mut self, state: WaveState, time: Time) {
        if state == self.state && state != WaveState::Stall {
            return;
        }
        if time > self.state_since {
            self.wave
                .states
                .push((self.state, cycles_between(self.state_since, time)));
            self.state_since = time;
        }
        self.state = state;
    }

    /// Makes the last token last until `time`, if it is a trap.
    pub fn extend_trap(&mut self, time: Time) {
        let last = self.wave.tokens.last_mut();
        if let Some(trap) = last.filter(|token| token.kind == TokenType::Trap as u32) {
            trap.duration = trap.duration.max(cycles_between(trap.time, time));
        }
    }

    /// The wave has left the order of the code, and a later packet says where `token` is.
    pub fn expect_address(&mut self, token: usize) {
        self.anchors.push(Anchor {
            token,
            address: None,
        });
        self.waiting_anchors += 1;
    }

    pub fn take_address(&mut self, address: CodeAddress) {
        if self.waiting_anchors == 0 {
            self.expect_address(self.wave.tokens.len());
        }
        let oldest = self.anchors.len() - self.waiting_anchors;
        self.anchors[oldest].address = Some(address);
        self.waiting_anchors -= 1;
    }

    pub fn note_loss(&mut self) {
        let next = self.wave.tokens.len();
        if self.losses.last() != Some(&next) {
            self.losses.push(next);
        }
    }

    pub fn end(&mut self, time: Time) {
        self.enter(WaveState::Empty, time);
        self.wave.end = time;
        self.has_ended = true;
    }

    pub fn end_if_cut_off(&mut self) {
        if !self.has_ended {
            let last = self.wave.tokens.iter().map(end_of).max();
            self.end(last.map_or(self.wave.begin, |time| time + END_MARGIN));
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub start: WaveStart,
    pub entry: CodeAddress,
}

/// Takes each wave that no later packet can change.
pub trait WaveSink {
    fn take(&mut self, place: WavePlace, draft: &mut Draft) -> Result<(), BuildError>;
}

/// Makes the waves of the traced slots from the packets of one family of GPUs.
pub trait TracedSlots {
    type Packet;

    fn instruction(&mut self, time: Time, packet: Self::Packet);

    fn start(
        &mut self,
        time: Time,
        launch: Launch,
        sink: &mut impl WaveSink,
    ) -> Result<(), BuildError>;

    fn end(
        &mut self,
        time: Time,
        place: WavePlace,
        sink: &mut impl WaveSink,
    ) -> Result<(), BuildError>;

    fn go_to(&mut self, time: Time, place: WavePlace, address: CodeAddress);

    /// All waves are about to be switched out.
    fn save_context(&mut self);

    fn note_loss(&mut self);

    fn finish(&mut self, sink: &mut impl WaveSink) -> Result<(), BuildError>;
}
