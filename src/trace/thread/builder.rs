//! Building the store of a thread trace, for the reader and for synthetic traces alike.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::sync::Mutex;

use super::checkpoints::write_checkpoints;
use super::clocks::{Alignment, ClockPairs};
use super::isa::Isa;
use super::kinds::TokenType;
use super::mark_lanes::{Context, PendingMarks};
use super::marks::{Mark, MarkerMap, ShaderRecord};
use super::model::{
    CounterPlace, Details, Kernel, Origin, Slot, SlotPlace, SourceFile, WaveRecord,
};
use super::nodes::{Trees, WrittenSlot, unit_name};
use super::occupancy::OccupancyWriter;
use super::pipes::{SimdSources, add_pipe_nodes};
use super::totals::Totals;
use super::unsummarized::Unsummarized;
use super::walk::{Roles, Walker};
use super::wave_writer::{Census, RowTraits, WaveRun, WaveWriter};
use crate::trace::cache::Cache;
use crate::trace::lane_writer::join_parts;
use crate::trace::outliers::Fringes;
use crate::trace::store_writer::lock;
use crate::trace::{
    BuildError, Clock, Counter, Event, Lane, NodeId, Problem, Progress, Sample, Span, Stage, Time,
    TraceBuilder, Warnings,
};

/// With its number, the name of a counter that has none.
pub const UNNAMED_COUNTER: &str = "UNK_";

const UNLISTED_LINE: Problem = Problem {
    kind: "unlisted_line",
    effect: "Tokens on lines that the disassembly lacks have no instruction text",
    remedy: "Check that code.json is whole and belongs to this dispatch.",
};
const UNMATCHED_TOKEN: Problem = Problem {
    kind: "unmatched_token",
    effect: "Tokens that the decoder could not match to an instruction are counted on a label",
    remedy: "Packets may have been lost, or the code may be missing.",
};
const UNKNOWN_TOKEN_TYPE: Problem = Problem {
    kind: "unknown_token_type",
    effect: "Tokens of an unknown type are drawn as NONE",
    remedy: "The trace may come from a newer profiler.",
};

/// What is known of a trace apart from its records.
pub struct Header {
    pub origin: Origin,
    pub synthetic: bool,
    pub records_stall: bool,
    pub pc_sampling: bool,
    pub listed_waves: usize,
    pub clocks: ClockPairs,
}

#[derive(Default)]
pub(super) struct Collected {
    pub slots: BTreeMap<SlotPlace, WrittenSlot>,
    census: Census,
    /// By engine, CU, SIMD and slot.
    pub occupancy: BTreeMap<[u32; 4], Vec<Lane>>,
    pub kernels: BTreeMap<u32, Kernel>,
    /// By engine, with the events of each class.
    other_simd: BTreeMap<u32, (Lane, [u64; TokenType::ALL.len()])>,
    marks: PendingMarks,
    counters: BTreeMap<CounterPlace, Counter>,
    counter_records: u64,
    sources: Vec<SourceFile>,
}

/// Takes its parts in any order, from any thread.
pub struct ThreadBuilder<'a> {
    builder: TraceBuilder,
    isa: Isa,
    row_traits: Vec<RowTraits>,
    roles: Roles,
    collected: Mutex<Collected>,
    progress: &'a Progress,
}

impl<'a> ThreadBuilder<'a> {
    pub fn new(file: File, isa: Isa, progress: &'a Progress) -> io::Result<Self> {
        let builder = TraceBuilder::new(file, Clock::Cycles)?;
        let roles = Roles::new(&isa);
        let row_traits = RowTraits::of_each(&isa);
        Ok(Self {
            builder,
            isa,
            row_traits,
            roles,
            collected: Mutex::default(),
            progress,
        })
    }

    pub fn isa(&self) -> &Isa {
        &self.isa
    }

    pub fn wave_writer(&self) -> WaveWriter<'_> {
        WaveWriter::new(&self.builder, &self.isa, &self.row_traits, &self.roles)
    }

    /// `runs` are all the waves of the slot, in order.
    pub fn add_slot(&self, place: SlotPlace, runs: Vec<WaveRun>) -> io::Result<()> {
        let mut tokens = Vec::new();
        let mut states = Vec::new();
        let mut waves = Vec::new();
        let mut census = Census::default();
        let mut resume_points = Vec::new();
        let mut tokens_before = 0;
        for run in runs {
            resume_points.extend(
                run.resume_points
                    .iter()
                    .map(|point| point.moved_by(tokens_before)),
            );
            tokens_before += run
                .waves
                .iter()
                .map(|wave| u64::from(wave.tokens))
                .sum::<u64>();

            tokens.push(run.tokens);
            states.push(run.states);
            waves.extend(run.waves);
            census.absorb(run.census);
        }
        let mut by_class = census.by_class;
        by_class[TokenType::None as usize] += census.by_unknown_type.values().sum::<u64>();
        lock(&self.collected).census.absorb(census);
        let mut next_token = 0;
        for wave in &mut waves {
            wave.first_token = next_token;
            next_token = wave.ordinals().end;
        }
        let Some(extent) = waves
            .iter()
            .map(|wave| Span::new(wave.begin, wave.end))
            .reduce(Span::hull)
        else {
            return Ok(());
        };
        let store = &self.builder.store;
        let slot = WrittenSlot {
            tokens: join_parts(store, tokens)?,
            states: join_parts(store, states)?,
            waves: store.append_array(&waves)?,
            resume_points: store.append_array(&resume_points)?,
            extent,
            cu: waves.iter().find_map(WaveRecord::cu),
            by_class,
        };
        lock(&self.collected).slots.insert(place, slot);
        Ok(())
    }

    pub fn set_occupancy(
        &self,
        writer: OccupancyWriter,
        kernel_name: impl Fn(u32) -> String,
    ) -> Result<(), BuildError> {
        let mut lanes = writer.tracks.pack(&self.builder, self.progress)?;
        let slots = writer
            .slots
            .into_iter()
            .map(|(slot, track)| (slot, std::mem::take(&mut lanes[track.0])));
        let kernels = writer.waves_by_kernel.into_iter().map(|(id, waves)| {
            (
                id,
                Kernel {
                    name: kernel_name(id),
                    waves,
                },
            )
        });
        let mut collected = lock(&self.collected);
        collected.occupancy = slots.collect();
        collected.kernels = kernels.collect();
        Ok(())
    }

    /// Adds what one CU sampled of the four counters of a bank, which begin at `first`.
    pub fn add_counter_bank(
        &self,
        first: CounterPlace,
        names: &[String],
        records: &[(Time, [f64; 4])],
    ) -> io::Result<()> {
        for (column, number) in (first.number..first.number + 4).enumerate() {
            let mut samples: Vec<_> = records
                .iter()
                .map(|&(time, values)| Sample {
                    time,
                    value: values[column],
                })
                .collect();
            let name = match names.get(number as usize) {
                Some(name) => name.clone(),
                None if samples.iter().all(|sample| sample.value == 0.0) => continue,
                None => format!("{UNNAMED_COUNTER}{number}"),
            };
            let track = format!(
                "SE {} {}",
                first.engine,
                unit_name(first.cu, self.isa.target.generation)
            );
            let counter = self.builder.write_counter(&name, &track, &mut samples)?;
            lock(&self.collected)
                .counters
                .insert(CounterPlace { number, ..first }, counter);
        }
        lock(&self.collected).counter_records += records.len() as u64;
        Ok(())
    }

    /// Adds all that the neighbour of an engine's traced SIMD issued. Each class is a token type.
    pub fn add_other_simd(&self, engine: u32, events: &mut [Event]) -> io::Result<()> {
        events.sort_by_key(|event| event.start);
        let mut writer = self.builder.lane_writer();
        let mut by_class = [0; TokenType::ALL.len()];
        for &event in events.iter() {
            // They have no line.
            let class = match TokenType::from_class(event.class) {
                kind @ (TokenType::Flat | TokenType::Lds) => kind,
                _ => TokenType::Vmem,
            } as u32;
            by_class[class as usize] += 1;
            writer.push(Event {
                name: u32::MAX,
                class,
                ..event
            })?;
        }
        let lane = writer.finish()?;
        lock(&self.collected)
            .other_simd
            .extend((lane.events > 0).then_some((engine, (lane, by_class))));
        Ok(())
    }

    pub fn set_marker_map(&self, map: MarkerMap) {
        lock(&self.collected).marks.map = map;
    }

    /// `place` is an engine, CU, SIMD and slot.
    pub fn add_shader_record(&self, place: [u32; 4], record: ShaderRecord) {
        lock(&self.collected)
            .marks
            .records
            .entry(place)
            .or_default()
            .push(record);
    }

    pub fn add_event(&self, engine: u32, time: Time, mark: Mark) {
        lock(&self.collected)
            .marks
            .events
            .entry(engine)
            .or_default()
            .push((time, mark));
    }

    pub fn add_source(&self, path: String, text: Option<&str>) -> io::Result<()> {
        let text = text
            .map(|text| self.builder.store.append(text.as_bytes()))
            .transpose()?;
        lock(&self.collected)
            .sources
            .push(SourceFile { path, text });
        Ok(())
    }

    pub fn finish(
        self,
        header: Header,
        cache: &Cache,
        warnings: Warnings,
    ) -> Result<File, BuildError> {
        let progress = self.progress;
        self.assemble(header, cache, warnings)?.finish(progress)
    }

    pub fn assemble(
        self,
        header: Header,
        cache: &Cache,
        warnings: Warnings,
    ) -> Result<Unsummarized, BuildError> {
        let Self {
            mut builder,
            isa,
            collected,
            progress,
            ..
        } = self;
        let gfxip = isa.target.generation;
        let mut collected = std::mem::take(&mut *lock(&collected));
        let alignment = header.clocks.align(&collected.engines());
        let pending = std::mem::take(&mut collected.marks);
        let context = Context {
            builder: &builder,
            collected: &collected,
            isa: &isa,
        };
        let marks = pending.pack(&context, cache, &warnings, progress)?;
        let mut trees = Trees {
            builder: &mut builder,
            alignment: &alignment,
            marks: &marks,
        };
        let occupancy = trees.add_occupancy(&collected.occupancy, gfxip);
        let (token_roots, slots) = trees.add_tokens(&collected.slots, &occupancy);
        let (simds, other_simd) = collected.simd_sources(&mut builder, &slots, &alignment);
        let pipe_roots = add_pipe_nodes(&mut builder, &simds, &isa);
        let counter_places = collected.counters.keys().copied().collect();
        for (place, mut counter) in collected.counters {
            counter.offset = alignment.offset(place.engine);
            builder.add_counter(counter);
        }
        let trace = builder.snapshot()?;

        let census = collected.census;
        let isa = isa.with_unlisted_lines(&census.unlisted_lines);
        let roles = Roles::new(&isa);
        let walker = Walker {
            trace: &trace,
            isa: &isa,
            roles: &roles,
            records_stall: header.records_stall,
        };
        progress.begin(
            Stage::AddingCosts,
            collected
                .slots
                .values()
                .map(|slot| slot.tokens.events)
                .sum(),
        );
        let (checkpoints, totals) = write_checkpoints(walker, &slots, &builder.store, progress)?;
        warn_of_odd_tokens(&census, &isa, &totals, &warnings);

        let (occupancy_engines, occupancy_roots): (_, Vec<_>) =
            occupancy.engines.into_iter().unzip();
        let waves = collected
            .slots
            .iter()
            .map(|(place, slot)| slot.extent + alignment.offset(place.engine));
        let neighbours = Vec::from_iter(other_simd.values().copied());
        let lanes =
            [&token_roots, &occupancy_roots, &neighbours].map(|roots| trace.aligned_extent(roots));
        let span = waves
            .chain(lanes.into_iter().flatten())
            .reduce(Span::hull)
            .unwrap_or_default();
        let mut fringes = Fringes::new();
        slots
            .iter()
            .for_each(|slot| fringes.add_events(&trace, slot.node, (slot.place.engine, "a token")));
        for (&engine, &root) in std::iter::zip::<&Vec<u32>, _>(&occupancy_engines, &occupancy_roots)
        {
            fringes.add_events(&trace, root, (engine, "a wave of Global View"));
        }
        for (place, slot) in &collected.slots {
            fringes.add_span(
                slot.extent + alignment.offset(place.engine),
                (place.engine, "a traced wave"),
            );
        }
        let bulk = fringes.bulk(&warnings, crate::trace::Clock::Cycles, |(engine, what)| {
            format!("{what} of SE {engine}")
        });
        let details = Details {
            bulk,
            origin: header.origin,
            synthetic: header.synthetic,
            gfxip,
            records_stall: header.records_stall,
            pc_sampling: header.pc_sampling,
            listed_waves: header.listed_waves,
            alignment,
            shader_hz: header.clocks.shader_hz(),
            clocks: header.clocks,
            span,
            token_roots,
            occupancy_roots,
            occupancy_engines,
            pipe_roots,
            other_simd,
            mark_lanes: occupancy.marks,
            marks: marks.marks,
            slots,
            isa,
            totals,
            checkpoints,
            jumps: census.jumps,
            wait_lists: census.wait_lists,
            wait_lists_not_reproduced: census.wait_lists_not_reproduced,
            tokens_by_class: census.by_class,
            tokens_of_unknown_type: census.by_unknown_type,
            kernels: collected.kernels,
            counter_records: collected.counter_records,
            counter_places,
            sources: collected.sources,
        };
        Ok(Unsummarized {
            builder,
            warnings,
            details,
        })
    }
}

impl Collected {
    /// What ran on each SIMD of each engine. Also adds and returns the lanes of the untraced
    /// neighbours.
    fn simd_sources(
        &self,
        builder: &mut TraceBuilder,
        slots: &[Slot],
        alignment: &Alignment,
    ) -> (
        BTreeMap<u32, BTreeMap<u32, SimdSources>>,
        BTreeMap<u32, NodeId>,
    ) {
        let mut simds = BTreeMap::<u32, BTreeMap<u32, SimdSources>>::new();
        for (slot, written) in slots.iter().zip(self.slots.values()) {
            simds
                .entry(slot.place.engine)
                .or_default()
                .entry(slot.place.simd)
                .or_default()
                .add(slot.node, written.by_class);
        }
        let mut neighbours = BTreeMap::new();
        for (&engine, &(lane, by_class)) in &self.other_simd {
            let node = builder.add_lane(String::new(), lane, alignment.offset(engine));
            let simds = simds.entry(engine).or_default();
            let traced = simds.keys().next().copied().unwrap_or(0);
            simds.entry(traced ^ 1).or_default().add(node, by_class);
            neighbours.insert(engine, node);
        }
        (simds, neighbours)
    }

    fn engines(&self) -> BTreeSet<u32> {
        let traced = self.slots.keys().map(|place| place.engine);
        traced
            .chain(self.occupancy.keys().map(|key| key[0]))
            .chain(self.counters.keys().map(|place| place.engine))
            .collect()
    }
}

fn warn_of_odd_tokens(census: &Census, isa: &Isa, totals: &Totals, warnings: &Warnings) {
    let costs = totals.by_row(isa);
    let hits = |line| {
        isa.position_of(line)
            .map_or(0, |position| costs[position].hits)
    };
    if let Some(first) = census.unlisted_lines.first() {
        let tokens = census.unlisted_lines.iter().map(|&line| hits(line)).sum();
        warnings.add(
            UNLISTED_LINE,
            tokens,
            format_args!("the first is line {first}"),
        );
    }
    if isa.line_zero_is_unmatched() {
        // A trap is no instruction of the program.
        let unmatched = totals
            .lines()
            .filter(|&(line, kind, _)| line == 0 && kind != TokenType::Trap);
        warnings.add(
            UNMATCHED_TOKEN,
            unmatched.map(|(_, _, cost)| cost.hits).sum(),
            "line 0",
        );
    }
    for (kind, &count) in &census.by_unknown_type {
        warnings.add(UNKNOWN_TOKEN_TYPE, count, format_args!("type {kind}"));
    }
}
