//! A synthetic trace as the raw capture that an MI300 would leave.

mod code_object;
mod packet_writer;
mod packets;

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use rayon::prelude::*;

use self::code_object::{GPU, OBJECT_ID, SyntheticCode};
use self::packet_writer::{PacketWriter, Timed};
use crate::synth::thread::{Activity, Gemm, SlotRun, TRACED_CU};
use crate::trace::thread::{SlotPlace, Wave};
use crate::trace::{Progress, Span, Stage, Ticks, Time};
use crate::write::Output;

const RUN: &str = "synthetic";
/// The packets of so many cycles are sorted together.
const WINDOW: Ticks = Ticks(8192);

pub fn write_raw_capture(gemm: &Gemm, path: &Path, progress: &Progress) -> io::Result<()> {
    super::refuse_to_replace(path)?;
    Output::new(path).write_folder(|folder| {
        let code = SyntheticCode::new();
        fs::write(
            folder.join(format!("{RUN}_{GPU}_code_object_id_{OBJECT_ID}.out")),
            code.to_elf()?,
        )?;
        progress.begin(Stage::Writing, gemm.tokens());
        let places = gemm.places();
        places
            .par_chunk_by(|left, right| left.engine == right.engine)
            .try_for_each(|slots| {
                let file = File::create(
                    folder.join(format!("{RUN}_1_shader_engine_{}_1.att", slots[0].engine)),
                )?;
                write_engine(gemm, slots, &code, file, progress)
            })
    })
}

/// Packets in order of time, made a wave at a time.
struct SlotPackets<'a> {
    place: SlotPlace,
    run: SlotRun<'a>,
    queue: VecDeque<Timed>,
}

fn write_engine(
    gemm: &Gemm,
    slots: &[SlotPlace],
    code: &SyntheticCode,
    file: File,
    progress: &Progress,
) -> io::Result<()> {
    let mut background = background_packets(gemm, slots, code)?;
    let mut slots = Vec::from_iter(slots.iter().map(|&place| SlotPackets {
        place,
        run: gemm.start_slot(place),
        queue: VecDeque::new(),
    }));
    let mut writer = PacketWriter::new(file, TRACED_CU)?;
    let mut wave = Wave::default();
    let mut window = Vec::new();
    let mut horizon = Time(0);
    while !background.is_empty() || slots.iter().any(|slot| !slot.queue.is_empty()) {
        horizon = horizon + WINDOW;
        take_until(horizon, &mut background, &mut window);
        for slot in &mut slots {
            while slot.queue.back().is_none_or(|last| last.time < horizon)
                && slot.run.next_wave(&mut wave)
            {
                slot.queue.extend(packets::of_wave(slot.place, &wave, code));
                progress
                    .advance(wave.tokens.len() as u64)
                    .map_err(io::Error::other)?;
            }
            take_until(horizon, &mut slot.queue, &mut window);
        }
        window.sort_by_key(|packet| packet.time);
        window
            .drain(..)
            .try_for_each(|packet| writer.write(packet))?;
    }
    writer.finish()
}

fn take_until(horizon: Time, queue: &mut VecDeque<Timed>, window: &mut Vec<Timed>) {
    let count = queue.partition_point(|packet| packet.time < horizon);
    window.extend(queue.drain(..count));
}

/// All but the traced waves, in order. They depend on when those run, so those are simulated twice.
fn background_packets(
    gemm: &Gemm,
    slots: &[SlotPlace],
    code: &SyntheticCode,
) -> io::Result<VecDeque<Timed>> {
    let engine = slots[0].engine;
    let runs = slots
        .iter()
        .map(|&place| gemm.run_slot(place, |_| io::Result::Ok(())));
    let (spans, activity): (Vec<Vec<Span>>, Vec<Activity>) = runs.collect::<io::Result<_>>()?;
    let mut all = packets::of_setup(code);
    all.extend(
        gemm.clocks().by_engine[&engine]
            .iter()
            .flat_map(packets::of_clock_pair),
    );
    let occupancy = gemm.engine_occupancy(engine, &spans);
    all.extend(
        occupancy
            .iter()
            .filter(|record| record.cu != TRACED_CU)
            .map(packets::of_occupancy),
    );
    for (bank, samples) in (0..).zip(Activity::banks(&activity)) {
        all.extend(
            samples
                .iter()
                .map(|&(time, values)| packets::of_counters(time, bank, values)),
        );
    }
    all.sort_by_key(|packet| packet.time);
    Ok(all.into())
}
