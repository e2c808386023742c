//! Building the store of a thread trace, for the reader and for synthetic traces alike.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::sync::Mutex;

use rayon::prelude::*;

use super::clocks::ClockPairs;
use super::costs::{Cost, add_costs, write_checkpoints};
use super::isa::{Instruction, Isa};
use super::model::{Details, Kernel, Origin, SlotPlace, Source};
use super::nodes::{WrittenSlot, add_occupancy_nodes, add_token_nodes};
use super::occupancy::OccupancyWriter;
use super::wave_writer::{Census, WaveRun, WaveWriter};
use crate::trace::lane_writer::join_parts;
use crate::trace::store_writer::lock;
use crate::trace::{
    BuildError, Clock, Counter, Lane, Problem, Progress, Sample, Span, Stage, Time, TraceBuilder, Warnings,
};

const UNLISTED_LINE: Problem = Problem {
    kind: "unlisted_line",
    effect: "Tokens on lines that the disassembly lacks have no instruction text",
    remedy: "Check that code.json is whole and belongs to this dispatch.",
};
const UNMATCHED_TOKEN: Problem = Problem {
    kind: "unmatched_token",
    effect: "Tokens that the decoder could not match to an instruction are counted on a label",
    remedy: "Packets may have been lost: trace fewer engines or counters.",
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
    pub gfxip: u32,
    pub records_stall: bool,
    pub pc_sampling: bool,
    pub listed_waves: usize,
    pub clocks: ClockPairs,
}

#[derive(Default)]
struct Collected {
    slots: BTreeMap<SlotPlace, WrittenSlot>,
    census: Census,
    /// By engine, CU, SIMD and slot.
    occupancy: BTreeMap<[u32; 4], Vec<Lane>>,
    kernels: BTreeMap<u32, Kernel>,
    /// By engine, CU and counter number.
    counters: BTreeMap<[u32; 3], Counter>,
    counter_records: u64,
    sources: Vec<Source>,
}

/// Takes its parts in any order, from any thread.
pub struct ThreadBuilder<'a> {
    builder: TraceBuilder,
    isa: Isa,
    matrix_rows: Vec<bool>,
    collected: Mutex<Collected>,
    progress: &'a Progress,
}

impl<'a> ThreadBuilder<'a> {
    pub fn new(file: File, isa: Isa, progress: &'a Progress) -> io::Result<Self> {
        let matrix_rows = isa.rows().iter().map(Instruction::is_matrix).collect();
        let builder = TraceBuilder::new(file, Clock::Cycles)?;
        Ok(Self { builder, isa, matrix_rows, collected: Mutex::default(), progress })
    }

    pub fn isa(&self) -> &Isa {
        &self.isa
    }

    pub fn wave_writer(&self) -> WaveWriter<'_> {
        WaveWriter::new(&self.builder, &self.isa, &self.matrix_rows)
    }

    /// `runs` are all the waves of the slot, in order.
    pub fn add_slot(&self, place: SlotPlace, runs: Vec<WaveRun>) -> io::Result<()> {
        let (mut tokens, mut states, mut waves) = (Vec::new(), Vec::new(), Vec::new());
        for run in runs {
            tokens.push(run.tokens);
            states.push(run.states);
            waves.extend(run.waves);
            lock(&self.collected).census.absorb(run.census);
        }
        let mut next_token = 0;
        for wave in &mut waves {
            wave.first_token = next_token;
            next_token = wave.ordinals().end;
        }
        let Some(extent) = waves.iter().map(|wave| Span::new(wave.begin, wave.end)).reduce(Span::hull) else {
            return Ok(());
        };
        let store = &self.builder.store;
        let slot = WrittenSlot {
            tokens: join_parts(store, tokens)?,
            states: join_parts(store, states)?,
            waves: store.append_array(&waves)?,
            extent,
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
        let slots = writer.slots.into_iter().map(|(slot, track)| (slot, std::mem::take(&mut lanes[track.0])));
        let kernels = writer
            .waves_by_kernel
            .into_iter()
            .map(|(id, waves)| (id, Kernel { name: kernel_name(id), waves }));
        let mut collected = lock(&self.collected);
        collected.occupancy = slots.collect();
        collected.kernels = kernels.collect();
        Ok(())
    }

    /// Adds what one CU sampled of the four counters of a bank, which begin at number `first`.
    pub fn add_counter_bank(
        &self,
        [engine, cu, first]: [u32; 3],
        names: &[String],
        records: &[(Time, [f64; 4])],
    ) -> io::Result<()> {
        for (column, number) in (first..first + 4).enumerate() {
            let mut samples: Vec<_> =
                records.iter().map(|&(time, values)| Sample { time, value: values[column] }).collect();
            let name = match names.get(number as usize) {
                Some(name) => name.clone(),
                None if samples.iter().all(|sample| sample.value == 0.0) => continue,
                None => format!("UNK_{number}"),
            };
            let counter = self.builder.write_counter(&name, &format!("SE {engine} CU {cu}"), &mut samples)?;
            lock(&self.collected).counters.insert([engine, cu, number], counter);
        }
        lock(&self.collected).counter_records += records.len() as u64;
        Ok(())
    }

    pub fn add_source(&self, path: String, text: Option<&str>) -> io::Result<()> {
        let text = text.map(|text| self.builder.store.append(text.as_bytes())).transpose()?;
        lock(&self.collected).sources.push(Source { path, text });
        Ok(())
    }

    pub fn finish(self, header: Header, warnings: Warnings) -> Result<File, BuildError> {
        let Self { mut builder, isa, collected, progress, .. } = self;
        let collected = std::mem::take(&mut *lock(&collected));
        let alignment = header.clocks.align(&collected.engines());
        let (token_roots, mut slots) = add_token_nodes(&mut builder, &collected.slots, &alignment);
        let occupancy_roots =
            add_occupancy_nodes(&mut builder, &collected.occupancy, &alignment, header.gfxip);
        for ([engine, ..], mut counter) in collected.counters {
            counter.offset = alignment.offset(engine);
            builder.add_counter(counter);
        }
        let trace = builder.summarize(progress)?;

        let census = collected.census;
        let isa = isa.with_unlisted_lines(census.unlisted_lines.iter().copied());
        progress.begin(Stage::AddingCosts, collected.slots.values().map(|slot| slot.tokens.events).sum());
        let slot_costs = slots.par_iter_mut().map(|slot| {
            let (checkpoints, costs) = write_checkpoints(&trace, &isa, slot, &builder.store, progress)?;
            slot.checkpoints = checkpoints;
            Ok::<_, BuildError>(costs)
        });
        let zeros = || vec![Cost::default(); isa.rows().len()];
        let costs = slot_costs.try_reduce(zeros, |left, right| Ok(add_costs(left, right)))?;
        warn_of_odd_tokens(&census, &isa, &costs, &warnings);

        let waves = collected.slots.iter().map(|(place, slot)| slot.extent + alignment.offset(place.engine));
        let lanes = [&token_roots, &occupancy_roots].map(|roots| trace.aligned_extent(roots));
        let span = waves.chain(lanes.into_iter().flatten()).reduce(Span::hull).unwrap_or_default();
        let details = Details {
            origin: header.origin,
            synthetic: header.synthetic,
            gfxip: header.gfxip,
            records_stall: header.records_stall,
            pc_sampling: header.pc_sampling,
            listed_waves: header.listed_waves,
            alignment,
            shader_hz: header.clocks.shader_hz(),
            span,
            token_roots,
            occupancy_roots,
            slots,
            isa,
            costs,
            tokens_by_class: census.by_class,
            tokens_of_unknown_type: census.by_unknown_type,
            kernels: collected.kernels,
            counter_records: collected.counter_records,
            sources: collected.sources,
        };
        Ok(builder.finish(warnings, &details)?)
    }
}

impl Collected {
    fn engines(&self) -> BTreeSet<u32> {
        let traced = self.slots.keys().map(|place| place.engine);
        traced
            .chain(self.occupancy.keys().map(|key| key[0]))
            .chain(self.counters.keys().map(|key| key[0]))
            .collect()
    }
}

fn warn_of_odd_tokens(census: &Census, isa: &Isa, costs: &[Cost], warnings: &Warnings) {
    let hits = |line| isa.position_of(line).map_or(0, |position| costs[position].hits);
    if let Some(first) = census.unlisted_lines.first() {
        let tokens = census.unlisted_lines.iter().map(|&line| hits(line)).sum();
        warnings.add(UNLISTED_LINE, tokens, format_args!("the first is line {first}"));
    }
    if isa.line_zero_is_unmatched() {
        warnings.add(UNMATCHED_TOKEN, hits(0), "line 0");
    }
    for (kind, &count) in &census.by_unknown_type {
        warnings.add(UNKNOWN_TOKEN_TYPE, count, format_args!("type {kind}"));
    }
}
