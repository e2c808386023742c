//! Feeding a synthetic trace to the same builder that files go through.

use std::fs::File;
use std::io;
use std::sync::Arc;

use fastrand::Rng;
use rayon::prelude::*;

use super::activity::{Activity, COUNTER_NAMES};
use super::irregular::scramble;
use super::kernel::{SOURCE_PATH, SOURCE_TEXT};
use super::plan::{Gemm, KERNEL_NAMES, TRACED_CU};
use crate::trace::cache::Cache;
use crate::trace::thread::{
    CounterPlace, Header, OccupancyWriter, Origin, SlotPlace, ThreadBuilder, ThreadTrace,
};
use crate::trace::{AnyTrace, BuildError, Progress, Stage, Warnings};

pub fn gemm_demo(cache: &Cache, progress: &Progress) -> Result<AnyTrace, BuildError> {
    let thread = build(&Gemm::demo(), cache, progress)?;
    Ok(AnyTrace::Thread(Arc::new(thread)))
}

/// The store is a scratch file, which goes when the trace is dropped.
pub fn build(gemm: &Gemm, cache: &Cache, progress: &Progress) -> Result<ThreadTrace, BuildError> {
    Ok(ThreadTrace::open(&write_store(gemm, cache, progress)?).map_err(io::Error::other)?)
}

pub fn write_store(gemm: &Gemm, cache: &Cache, progress: &Progress) -> Result<File, BuildError> {
    write(gemm, false, cache, progress)
}

/// With the GEMM's waves and code, but tokens that follow no pattern.
pub fn write_irregular_store(
    gemm: &Gemm,
    cache: &Cache,
    progress: &Progress,
) -> Result<File, BuildError> {
    write(gemm, true, cache, progress)
}

fn write(
    gemm: &Gemm,
    is_irregular: bool,
    cache: &Cache,
    progress: &Progress,
) -> Result<File, BuildError> {
    let builder = ThreadBuilder::new(cache.scratch_file()?, gemm.isa(), progress)?;
    progress.begin(Stage::Reading, gemm.tokens());
    let run_slot = |place: SlotPlace| {
        let mut random = Rng::with_seed((place.engine << 16 | place.simd << 8 | place.slot).into());
        let mut latest_end = None;
        let mut writer = builder.wave_writer();
        let ran = gemm.run_slot(place, |wave| {
            if is_irregular {
                let mut scrambled = wave.clone();
                let lines = builder.isa().rows().len() as u32;
                scramble(
                    &mut scrambled,
                    latest_end.unwrap_or(wave.begin),
                    lines,
                    &mut random,
                );
                latest_end = Some(scrambled.end);
                writer.push(&scrambled)?;
            } else {
                writer.push(wave)?;
            }
            progress.advance(wave.tokens.len() as u64)
        })?;
        builder.add_slot(place, vec![writer.finish()?])?;
        Ok(ran)
    };
    let names = COUNTER_NAMES.map(str::to_owned);
    let mut traced = Vec::new();
    // One engine at a time, since what its slots have counted is held until all have run.
    for places in gemm
        .places()
        .chunk_by(|left, right| left.engine == right.engine)
    {
        let ran = places.par_iter().copied().with_max_len(1).map(run_slot);
        let (spans, activity): (Vec<_>, Vec<_>) = ran.collect::<Result<_, BuildError>>()?;
        traced.extend(spans);
        [0, 4]
            .into_par_iter()
            .zip(Activity::banks(&activity))
            .try_for_each(|(number, records)| {
                let place = CounterPlace {
                    engine: places[0].engine,
                    cu: TRACED_CU.into(),
                    number,
                };
                builder.add_counter_bank(place, &names, &records)
            })?;
    }
    let warnings = Warnings::default();
    let mut occupancy = OccupancyWriter::new(cache.clone());
    for (engine, mut records) in gemm.occupancy(&traced) {
        occupancy.add_engine(engine, &mut records, &warnings)?;
    }
    builder.set_occupancy(occupancy, |id| KERNEL_NAMES[id as usize].to_owned())?;
    builder.add_source(SOURCE_PATH.to_owned(), Some(SOURCE_TEXT))?;
    let header = Header {
        origin: Origin::Synthetic,
        synthetic: true,
        records_stall: true,
        pc_sampling: false,
        listed_waves: traced.iter().map(Vec::len).sum(),
        clocks: gemm.clocks(),
    };
    builder.finish(header, cache, warnings)
}
