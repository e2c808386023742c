//! A synthetic trace as the `ui_output` folder that ROCm 7 would write.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::synth::thread::{
    Bank, COUNTER_NAMES, GFXIP, Gemm, KERNEL_NAMES, SOURCE_PATH, SOURCE_TEXT, TRACED_CU,
};
use crate::trace::thread::{Isa, OccupancyRecord, SlotPlace, Wave};
use crate::trace::{Progress, Span, Stage};
use crate::write::Output;

const VERSION: &str = "3.0.0";
const SOURCE_COPY: &str = "source_0_gemm.hip";

/// Hits, latency, stall and idle of each line.
type Totals = [[AtomicU64; 4]];

pub fn write_ui_output(gemm: &Gemm, path: &Path, progress: &Progress) -> io::Result<()> {
    super::refuse_to_replace(path)?;
    Output::new(path).write_folder(|folder| {
        let isa = gemm.isa();
        let totals: Vec<[AtomicU64; 4]> = isa.rows().iter().map(|_| Default::default()).collect();
        let places = gemm.places();
        progress.begin(Stage::Writing, gemm.tokens());
        let write_slot = |&place: &SlotPlace| {
            gemm.run_slot(place, |wave| {
                add_totals(wave, &totals);
                progress.advance(wave.tokens.len() as u64).map_err(io::Error::other)?;
                write_json(
                    &folder.join(wave_file_name(place, wave.wid as usize)),
                    &WaveFile::new(place, wave),
                )
            })
        };
        let (traced, activity): (Vec<_>, Vec<_>) =
            places.par_iter().map(write_slot).collect::<io::Result<_>>()?;
        for (engine, banks) in gemm.counters(&activity) {
            write_json(&folder.join(format!("se{engine}_perfcounter.json")), &counter_file(&banks))?;
        }
        write_json(&folder.join("filenames.json"), &index(&places, &traced))?;
        write_json(&folder.join("code.json"), &code(&isa, &totals))?;
        write_json(&folder.join("occupancy.json"), &Occupancy { gemm, traced: &traced })?;
        write_json(&folder.join("realtime.json"), &realtime(gemm))?;
        let nest =
            |inner, component: &str| json!({if component.is_empty() { "/" } else { component }: inner});
        write_json(&folder.join("snapshots.json"), &SOURCE_PATH.rsplit('/').fold(json!(SOURCE_COPY), nest))?;
        fs::write(folder.join(SOURCE_COPY), SOURCE_TEXT)
    })
}

fn write_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 16, File::create(path)?);
    serde_json::to_writer(&mut file, value)?;
    file.flush()
}

fn wave_file_name(SlotPlace { engine, simd, slot }: SlotPlace, wid: usize) -> String {
    format!("se{engine}_sm{simd}_sl{slot}_wv{wid}.json")
}

fn add_totals(wave: &Wave, totals: &Totals) {
    let mut own = vec![[0; 4]; totals.len()];
    let mut finished = wave.begin.0;
    for token in &wave.tokens {
        let idle = (token.time.0 - finished).max(0).cast_unsigned();
        finished = finished.max(token.time.0 + i64::from(token.duration));
        let figures = [1, token.duration.into(), token.stall.into(), idle];
        for (total, figure) in own[token.line as usize].iter_mut().zip(figures) {
            *total += figure;
        }
    }
    for (total, figure) in totals.as_flattened().iter().zip(own.into_flattened()) {
        total.fetch_add(figure, Relaxed);
    }
}

#[derive(Serialize)]
struct WaveFile {
    name: String,
    duration: i64,
    num_insts: usize,
    num_stitched: usize,
    wave: WaveBody,
}

#[derive(Serialize)]
struct WaveBody {
    cu: Option<u32>,
    simd: u32,
    slot: u32,
    id: u32,
    begin: i64,
    end: i64,
    instructions: Vec<(i64, u32, u32, u32, u32)>,
    timeline: Vec<(u8, u32)>,
    /// Left empty, as the decoder's Python writer does; viewers rebuild it from the tokens.
    waitcnt: [u8; 0],
}

impl WaveFile {
    fn new(place: SlotPlace, wave: &Wave) -> Self {
        let tokens = wave
            .tokens
            .iter()
            .map(|it| (it.time.0, it.kind, it.stall, it.duration, it.line));
        Self {
            name: format!("SE{}", place.engine),
            duration: (wave.end - wave.begin).0,
            num_insts: wave.tokens.len(),
            num_stitched: wave.tokens.len(),
            wave: WaveBody {
                cu: wave.cu,
                simd: place.simd,
                slot: place.slot,
                id: wave.wid,
                begin: wave.begin.0,
                end: wave.end.0,
                instructions: tokens.collect(),
                timeline: wave
                    .states
                    .iter()
                    .map(|&(state, cycles)| (state as u8, cycles))
                    .collect(),
                waitcnt: [],
            },
        }
    }
}

fn index(places: &[SlotPlace], traced: &[Vec<Span>]) -> Value {
    let mut files = Value::Null;
    for (&place, waves) in places.iter().zip(traced) {
        for (wid, wave) in waves.iter().enumerate() {
            let keys = [place.engine, place.simd, place.slot, wid as u32];
            let entry = keys
                .iter()
                .fold(&mut files, |map, key| &mut map[key.to_string()]);
            *entry = json!([wave_file_name(place, wid), wave.start, wave.end]);
        }
    }
    json!({
        "counter_names": COUNTER_NAMES, "gfxip": GFXIP, "gfxv": "vega", "global_begin_time": 0,
        "synthetic": true, "version": VERSION, "wave_filenames": files,
    })
}

fn counter_file(banks: &[Bank]) -> Value {
    let rows = banks.iter().enumerate().flat_map(|(bank, records)| {
        records.iter().map(move |(time, values)| {
            let [first, second, third, fourth] = values.map(|value| value as u16);
            json!([time, first, second, third, fourth, TRACED_CU, bank])
        })
    });
    json!({"data": rows.collect::<Value>()})
}

fn code(isa: &Isa, totals: &Totals) -> Value {
    let rows = isa
        .rows()
        .iter()
        .zip(totals)
        .map(|(row, [hits, latency, stall, idle])| {
            json!([
                row.text,
                0,
                row.line,
                row.source,
                row.code_object,
                row.address,
                hits,
                latency,
                stall,
                idle
            ])
        });
    let header = "ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle";
    json!({"code": rows.collect::<Value>(), "header": header, "version": VERSION})
}

/// Serialises one engine at a time.
struct Occupancy<'a> {
    gemm: &'a Gemm,
    traced: &'a [Vec<Span>],
}

#[derive(Serialize)]
#[serde(untagged)]
enum OccupancyMember {
    Records(Vec<(i64, u8, u8, u8, u8, u32)>),
    Other(Value),
}

impl Serialize for Occupancy<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let row = |it: OccupancyRecord| {
            (
                it.time.0,
                it.cu,
                it.simd,
                it.slot,
                it.is_start.into(),
                it.kernel,
            )
        };
        let engines = self.gemm.occupancy(self.traced).map(|(engine, records)| {
            (
                engine.to_string(),
                OccupancyMember::Records(records.into_iter().map(row).collect()),
            )
        });
        let names: Value = KERNEL_NAMES
            .iter()
            .enumerate()
            .map(|(id, name)| (id.to_string(), *name))
            .collect();
        let others = [("dispatches", names), ("version", json!(VERSION))];
        serializer.collect_map(
            engines
                .chain(others.map(|(key, value)| (key.to_owned(), OccupancyMember::Other(value)))),
        )
    }
}

fn realtime(gemm: &Gemm) -> Map<String, Value> {
    let clocks = gemm.clocks();
    let engines = clocks.by_engine.iter().map(|(engine, pairs)| {
        (
            format!("SE{engine}"),
            pairs
                .iter()
                .map(|pair| json!([pair.shader, pair.reference]))
                .collect(),
        )
    });
    let metadata = json!({"descriptor": "[gfx_clock, realtime_clock]", "frequency": clocks.reference_hz as u64});
    engines.chain([("metadata".to_owned(), metadata)]).collect()
}
