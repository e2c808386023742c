//! Packing consecutive waves of one slot.

use std::collections::{BTreeMap, BTreeSet};
use std::hint::select_unpredictable;
use std::io;

use super::isa::Isa;
use super::jumps::Jumps;
use super::kinds::{TokenType, WaveState};
use super::model::{WaveExtras, WaveRecord};
use super::resume::{ResumePoint, resume_points};
use super::waits::{WaitList, rebuild_wait_list};
use super::walk::Roles;
use crate::isa::{Kind, Operation, Role};
use crate::trace::lane_writer::LanePart;
use crate::trace::store::Blob;
use crate::trace::store_writer::StoreWriter;
use crate::trace::{CLASSES, Event, LaneWriter, Span, Ticks, Time, TraceBuilder};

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

    #[inline(always)]
    fn has_known_kind(&self) -> bool {
        self.kind < TokenType::Matrix as u32
    }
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
    pub jumps: Jumps,
}

impl Census {
    /// The token has been counted by its class, which is NONE for an unknown type.
    fn note_if_odd(&mut self, token: &Token, isa: &Isa) {
        if isa.position_of(token.line).is_none() {
            self.unlisted_lines.insert(token.line);
        }
        if !token.has_known_kind() {
            self.by_class[TokenType::None as usize] -= 1;
            *self.by_unknown_type.entry(token.kind).or_default() += 1;
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (count, more) in self.by_class.iter_mut().zip(other.by_class) {
            *count += more;
        }
        for (kind, more) in other.by_unknown_type {
            *self.by_unknown_type.entry(kind).or_default() += more;
        }
        self.unlisted_lines.extend(other.unlisted_lines);
        self.jumps.absorb(other.jumps);
        self.wait_lists += other.wait_lists;
        self.wait_lists_not_reproduced += other.wait_lists_not_reproduced;
    }
}

/// Consecutive waves of a slot, already in the store.
pub struct WaveRun {
    pub(super) tokens: LanePart,
    pub(super) states: LanePart,
    pub(super) waves: Vec<WaveRecord>,
    /// With ordinals from the first token of the run.
    pub(super) resume_points: Vec<ResumePoint>,
    pub(super) census: Census,
}

/// What packing asks of a row of the ISA for each of its tokens.
#[derive(Clone, Copy, Default)]
pub(super) struct RowTraits {
    is_matrix: bool,
    concerns_counters: bool,
}

impl RowTraits {
    pub fn of_each(isa: &Isa) -> Vec<Self> {
        let traits_of = |operation: &Operation| Self {
            is_matrix: matches!(operation.kind, Kind::Matrix(_)),
            concerns_counters: operation.role != Role::Other,
        };
        isa.operations().iter().map(traits_of).collect()
    }
}

pub struct WaveWriter<'a> {
    isa: &'a Isa,
    row_traits: &'a [RowTraits],
    roles: &'a Roles,
    store: &'a StoreWriter,
    tokens: LaneWriter<'a>,
    states: LaneWriter<'a>,
    waves: Vec<WaveRecord>,
    census: Census,
    resume_points: Vec<ResumePoint>,
    tokens_written: u64,
    /// Of the latest wave, the ordinals of the tokens that count or wait.
    counted: Vec<u32>,
}

impl<'a> WaveWriter<'a> {
    pub(super) fn new(
        builder: &'a TraceBuilder,
        isa: &'a Isa,
        row_traits: &'a [RowTraits],
        roles: &'a Roles,
    ) -> Self {
        let tokens = builder.lane_writer();
        let states = builder.lane_writer();
        Self {
            isa,
            row_traits,
            roles,
            store: &builder.store,
            tokens,
            states,
            waves: Vec::new(),
            census: Census::default(),
            resume_points: Vec::new(),
            tokens_written: 0,
            counted: Vec::new(),
        }
    }

    /// All times of the wave are within [`Token::TIME_LIMIT`] of 0.
    pub fn push(&mut self, wave: &Wave) -> io::Result<()> {
        let extent = self.push_tokens(wave)?;
        self.push_states(wave)?;
        let extras = self.extras_of(wave);
        self.census.jumps.add_wave(&wave.tokens);
        // A list of waits that the rules do not reproduce can be followed only from its start.
        if extras.waits.is_empty() {
            let points = resume_points(wave, &self.counted, self.isa, self.roles);
            self.resume_points.extend(
                points
                    .into_iter()
                    .map(|point| point.moved_by(self.tokens_written)),
            );
        }
        self.tokens_written += wave.tokens.len() as u64;
        let extras = self.write_extras(&extras)?;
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
        let tokens = self.tokens.finish_part()?;
        let states = self.states.finish_part()?;
        Ok(WaveRun {
            tokens,
            states,
            waves: self.waves,
            resume_points: self.resume_points,
            census: self.census,
        })
    }

    fn extras_of(&mut self, wave: &Wave) -> WaveExtras {
        let mut extras = WaveExtras {
            waits: WaitList::new(),
            launch: wave.launch.clone(),
        };
        if !wave.waits.is_empty() {
            self.census.wait_lists += 1;
            let lines = self
                .counted
                .iter()
                .map(|&ordinal| wave.tokens[ordinal as usize].line);
            let tokens = lines.map(|line| (line, self.roles.at(self.isa.position_of(line))));
            if rebuild_wait_list(tokens) != wave.waits {
                self.census.wait_lists_not_reproduced += 1;
                extras.waits.clone_from(&wave.waits);
            }
        }
        extras
    }

    fn write_extras(&self, extras: &WaveExtras) -> io::Result<Blob> {
        if *extras == WaveExtras::default() {
            return Ok(Blob::default());
        }
        self.store
            .append(&postcard::to_stdvec(extras).map_err(io::Error::other)?)
    }

    /// Returns the hull of the wave and its tokens. What differs from token to token is no branch
    /// here.
    #[inline(never)]
    fn push_tokens(&mut self, wave: &Wave) -> io::Result<Span> {
        let mut extent = Span::between(wave.begin, wave.end).hull(Span::instant(wave.begin));
        let mut by_class = [0; CLASSES];
        let mut has_odd_token = false;
        let mut kept = 0;
        self.counted.resize(wave.tokens.len(), 0);
        let isa = self.isa;
        let row_traits = self.row_traits;
        let counted = self.counted.as_mut_slice();
        self.tokens
            .extend(wave.tokens.iter().zip(0..).map(|(token, ordinal)| {
                let row = isa
                    .position_of(token.line)
                    .and_then(|position| row_traits.get(position));
                let RowTraits {
                    is_matrix,
                    concerns_counters,
                } = row.copied().unwrap_or_default();
                let known = if token.has_known_kind() {
                    token.kind
                } else {
                    TokenType::None as u32
                };
                let class = select_unpredictable(
                    is_matrix & (known == TokenType::Valu as u32),
                    TokenType::Matrix as u32,
                    known,
                );
                by_class[class as usize % CLASSES] += 1;
                has_odd_token |= row.is_none() | !token.has_known_kind();
                counted[kept] = ordinal;
                kept += usize::from(concerns_counters);
                let duration = Ticks(token.duration.into());
                let stall = Ticks(token.stall.into());
                let event = Event {
                    start: token.time,
                    duration,
                    stall,
                    name: token.line,
                    class,
                };
                extent = extent.hull(event.footprint());
                event
            }))?;
        self.counted.truncate(kept);
        self.census
            .by_class
            .iter_mut()
            .zip(by_class)
            .for_each(|(count, more)| *count += more);
        if has_odd_token {
            wave.tokens
                .iter()
                .for_each(|token| self.census.note_if_odd(token, isa));
        }
        Ok(extent)
    }

    /// Files have entries of no length and equal neighbours; one stretch in a state is one event.
    fn push_states(&mut self, wave: &Wave) -> io::Result<()> {
        let mut open = Event {
            start: wave.begin,
            ..Event::default()
        };
        for &(state, cycles) in wave.states.iter().filter(|(_, cycles)| *cycles > 0) {
            if open.class != state as u32 {
                self.push_state(open)?;
                open = Event {
                    start: open.end(),
                    class: state as u32,
                    ..Event::default()
                };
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
