//! Packing consecutive waves of one slot.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use super::isa::Isa;
use super::kinds::{TokenType, WaveState};
use super::model::{WaveExtras, WaveRecord};
use super::waits::{WaitList, rebuild_wait_list};
use super::walk::Roles;
use crate::trace::lane_writer::LanePart;
use crate::trace::store::Blob;
use crate::trace::store_writer::StoreWriter;
use crate::trace::{Event, LaneWriter, Span, Ticks, Time, TraceBuilder};

/// One executed instruction, as a wave file has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub time: Time,
    pub kind: u32,
    pub stall: u32,
    pub duration: u32,
    pub line: u32,
}

impl Token {
    /// Leaves room for the longest token below [`Time::LIMIT`].
    pub const TIME_LIMIT: i64 = Time::LIMIT / 2;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wave {
    pub wid: u32,
    pub cu: Option<u32>,
    pub begin: Time,
    pub end: Time,
    pub tokens: Vec<Token>,
    /// Cycles in each state, laid end to end from `begin`.
    pub states: Vec<(WaveState, u32)>,
    pub waits: WaitList,
    /// The optional keys that say who launched it, with their values.
    pub launch: Vec<(String, i64)>,
}

/// What was seen of the tokens while packing them.
#[derive(Default)]
pub struct Census {
    pub by_class: [u64; TokenType::ALL.len()],
    pub by_unknown_type: BTreeMap<u32, u64>,
    pub unlisted_lines: BTreeSet<u32>,
    pub wait_lists: u64,
    pub wait_lists_not_reproduced: u64,
}

impl Census {
    pub fn absorb(&mut self, other: Self) {
        for (count, more) in self.by_class.iter_mut().zip(other.by_class) {
            *count += more;
        }
        for (kind, more) in other.by_unknown_type {
            *self.by_unknown_type.entry(kind).or_default() += more;
        }
        self.unlisted_lines.extend(other.unlisted_lines);
        self.wait_lists += other.wait_lists;
        self.wait_lists_not_reproduced += other.wait_lists_not_reproduced;
    }
}

/// Consecutive waves of a slot, already in the store.
pub struct WaveRun {
    pub(super) tokens: LanePart,
    pub(super) states: LanePart,
    pub(super) waves: Vec<WaveRecord>,
    pub(super) census: Census,
}

pub struct WaveWriter<'a> {
    isa: &'a Isa,
    matrix_rows: &'a [bool],
    roles: &'a Roles,
    store: &'a StoreWriter,
    tokens: LaneWriter<'a>,
    states: LaneWriter<'a>,
    waves: Vec<WaveRecord>,
    census: Census,
}

impl<'a> WaveWriter<'a> {
    pub(super) fn new(
        builder: &'a TraceBuilder,
        isa: &'a Isa,
        matrix_rows: &'a [bool],
        roles: &'a Roles,
    ) -> Self {
        let (tokens, states) = (builder.lane_writer(), builder.lane_writer());
        Self {
            isa,
            matrix_rows,
            roles,
            store: &builder.store,
            tokens,
            states,
            waves: Vec::new(),
            census: Census::default(),
        }
    }

    /// All times of the wave are within [`Token::TIME_LIMIT`] of 0.
    pub fn push(&mut self, wave: &Wave) -> io::Result<()> {
        let mut extent = Span::between(wave.begin, wave.end).hull(Span::instant(wave.begin));
        for token in &wave.tokens {
            let class = self.classify(token);
            let (duration, stall) = (Ticks(token.duration.into()), Ticks(token.stall.into()));
            let event = Event { start: token.time, duration, stall, name: token.line, class };
            extent = extent.hull(event.footprint());
            self.tokens.push(event)?;
        }
        self.push_states(wave)?;
        let extras = self.write_extras(wave)?;
        self.waves.push(WaveRecord {
            extent,
            extras,
            begin: wave.begin,
            end: wave.end,
            first_token: 0,
            tokens: wave.tokens.len() as u32,
            wid: wave.wid,
            cu: wave.cu.map_or(WaveRecord::UNKNOWN_CU, u64::from),
        });
        Ok(())
    }

    pub fn finish(self) -> io::Result<WaveRun> {
        let (tokens, states) = (self.tokens.finish_part()?, self.states.finish_part()?);
        Ok(WaveRun { tokens, states, waves: self.waves, census: self.census })
    }

    fn write_extras(&mut self, wave: &Wave) -> io::Result<Blob> {
        let mut extras = WaveExtras { waits: WaitList::new(), launch: wave.launch.clone() };
        if !wave.waits.is_empty() {
            self.census.wait_lists += 1;
            let tokens =
                wave.tokens.iter().map(|token| (token.line, self.roles.at(self.isa.position_of(token.line))));
            if rebuild_wait_list(tokens) != wave.waits {
                self.census.wait_lists_not_reproduced += 1;
                extras.waits.clone_from(&wave.waits);
            }
        }
        if extras == WaveExtras::default() {
            return Ok(Blob::default());
        }
        self.store.append(&postcard::to_stdvec(&extras).map_err(io::Error::other)?)
    }

    #[inline]
    fn classify(&mut self, token: &Token) -> u32 {
        let position = self.isa.position_of(token.line);
        if position.is_none() {
            self.census.unlisted_lines.insert(token.line);
        }
        if token.kind >= TokenType::Matrix as u32 {
            *self.census.by_unknown_type.entry(token.kind).or_default() += 1;
            return TokenType::None as u32;
        }
        let is_matrix =
            (token.kind == TokenType::Valu as u32) & position.is_some_and(|row| self.matrix_rows[row]);
        let class = if is_matrix { TokenType::Matrix as u32 } else { token.kind };
        self.census.by_class[class as usize] += 1;
        class
    }

    /// Files have entries of no length and equal neighbours; one stretch in a state is one event.
    fn push_states(&mut self, wave: &Wave) -> io::Result<()> {
        let mut open = Event { start: wave.begin, ..Event::default() };
        for &(state, cycles) in wave.states.iter().filter(|(_, cycles)| *cycles > 0) {
            if open.class != state as u32 {
                self.push_state(open)?;
                open = Event { start: open.end(), class: state as u32, ..Event::default() };
            }
            open.duration.0 += i64::from(cycles);
        }
        self.push_state(open)
    }

    fn push_state(&mut self, state: Event) -> io::Result<()> {
        if state.duration.0 > 0 && Span::ALL.contains(state.footprint()) {
            self.states.push(state)
        } else {
            Ok(())
        }
    }
}
