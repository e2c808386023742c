//! Importing all streams of a dispatch: a survey of each, the listing, and then their waves.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::sync::Mutex;

use rayon::prelude::*;

use super::code::{Library, Listing};
use super::engine::{self, DECODING_WEIGHT, DecodedEngine, Import, KnownKernel};
use super::engine_records::UNKNOWN_KERNEL;
use super::files::{StreamFile, streams_in};
use super::header::HeaderError;
use super::load_map::CodeAddress;
use super::sources::add_sources;
use super::stream::{OpenError, Stop, Stream};
use super::survey::Survey;
use crate::read::ReadError;
use crate::read::thread::folder::Folder;
use crate::read::thread::gpu_name::listed_gpu;
use crate::read::thread::problems::UNREADABLE_FILE;
use crate::trace::cache::Cache;
use crate::trace::thread::{
    ClockPairs, CounterPlace, Header, OccupancyWriter, Origin, Stamp, ThreadBuilder, Unsummarized,
};
use crate::trace::{BuildError, Problem, Progress, Stage, Warnings, lock};

const CUT_STREAM: Problem = Problem {
    kind: "cut_stream",
    effect: "Streams are cut short, and were read up to the cut",
    remedy: "Copy them again, or raise --att-buffer-size.",
};
const DAMAGED_STREAM: Problem = Problem {
    kind: "damaged_stream",
    effect: "Streams are damaged, and were read up to the damage",
    remedy: "Their buffer may have wrapped around: raise --att-buffer-size.",
};
const UNNAMED_COUNTERS: Problem = Problem {
    kind: "unnamed_counters",
    effect: "A raw capture does not name its counters, so they are numbered in the order of --att-perfcounters",
    remedy: "The ui_output folder that rocprofv3 decodes has their names.",
};

struct Surveyed<'a> {
    file: StreamFile<'a>,
    survey: Survey,
}

/// What the engines have found between them.
struct Gathered {
    occupancy: OccupancyWriter,
    clocks: ClockPairs,
    traced_waves: usize,
}

pub fn import(
    folder: &Folder,
    stamp: Stamp,
    file: File,
    cache: &Cache,
    progress: &Progress,
) -> Result<Unsummarized, ReadError> {
    let warnings = Warnings::default();
    let (generation, files) = usable_streams(folder, &warnings)?;
    let bytes: u64 = files.iter().map(|file| folder.size_of(file.name)).sum();
    progress.begin(Stage::Reading, bytes * (1 + DECODING_WEIGHT));
    let survey_of = |file| {
        let survey = Survey::of(open(folder, file)?, |_| false, progress)?;
        Ok(Surveyed { file, survey })
    };
    let streams = files
        .into_par_iter()
        .with_max_len(1)
        .map(survey_of)
        .collect::<Result<Vec<_>, ReadError>>()?;

    let entries = BTreeSet::from_iter(
        streams
            .iter()
            .flat_map(|stream| &stream.survey.entries)
            .copied(),
    );
    let shapes = BTreeMap::from_iter(
        streams
            .iter()
            .flat_map(|stream| stream.survey.kernels.clone()),
    );
    let library = Library::read(folder, shapes.keys().chain(&entries), &warnings);
    let mut objects = library.parse(generation, &warnings);
    let agent_files = folder.names().map(|name| folder.path().join(name));
    objects.target = listed_gpu(objects.target.clone(), agent_files);
    let (listing, isa) = Listing::new(&objects, &entries, &shapes, &warnings);
    let known = |(&entry, id): (&CodeAddress, u32)| {
        let name = objects
            .function_at(entry)
            .map_or_else(|| name_by_place(entry), str::to_owned);
        (entry, KnownKernel { id, name })
    };
    let kernels = BTreeMap::from_iter(shapes.keys().zip(UNKNOWN_KERNEL + 1..).map(known));

    let builder = ThreadBuilder::new(file, isa, progress)?;
    builder.set_marker_map(objects.markers());
    add_sources(folder, &builder, &warnings)?;
    let import = Import {
        builder: &builder,
        listing: &listing,
        kernels: &kernels,
        warnings: &warnings,
        progress,
    };
    let gathered = decode_all(&import, folder, streams, cache)?;
    let names = Vec::from_iter(
        ["unknown kernel"]
            .into_iter()
            .chain(kernels.values().map(|kernel| kernel.name.as_str())),
    );
    builder.set_occupancy(gathered.occupancy, |id| names[id as usize].to_owned())?;
    let header = Header {
        origin: Origin::Files(stamp),
        synthetic: objects.is_synthetic(),
        records_stall: true,
        pc_sampling: false,
        listed_waves: gathered.traced_waves,
        clocks: gathered.clocks,
    };
    Ok(builder.assemble(header, cache, warnings)?)
}

/// As the profiler names a kernel whose code it lacks.
fn name_by_place(entry: CodeAddress) -> String {
    format!("{} / {:#x}", entry.object.unwrap_or(0), entry.address)
}

fn open(folder: &Folder, file: StreamFile<'_>) -> Result<Stream, ReadError> {
    let path = folder.path().join(file.name);
    Stream::open(&path).map_err(|error| refusal(folder, file, error))
}

fn refusal(folder: &Folder, file: StreamFile<'_>, error: OpenError) -> ReadError {
    let path = folder.path().join(file.name);
    match error {
        OpenError::Io(cause) => ReadError::of_path(path, cause),
        OpenError::Header(HeaderError::Empty) => ReadError::Empty(path),
        OpenError::Header(error) => ReadError::Refused {
            path,
            cause: format!("it {error}"),
        },
    }
}

/// The generation of the first stream that can be read, and all streams of it.
fn usable_streams<'a>(
    folder: &'a Folder,
    warnings: &Warnings,
) -> Result<(u32, Vec<StreamFile<'a>>), ReadError> {
    let mut generation = None;
    let mut usable = Vec::new();
    let mut first_error = None;
    for file in streams_in(folder) {
        match Stream::open(&folder.path().join(file.name)) {
            Ok(stream)
                if *generation.get_or_insert(stream.header.generation)
                    == stream.header.generation =>
            {
                usable.push(file)
            }
            Ok(_) => warnings.add(
                UNREADABLE_FILE,
                1,
                format_args!("{} is of another GPU than the rest", file.name),
            ),
            Err(error) => {
                if matches!(error, OpenError::Io(_)) {
                    folder.note_read_error();
                }
                warnings.add(UNREADABLE_FILE, 1, format_args!("{} {error}", file.name));
                first_error.get_or_insert_with(|| refusal(folder, file, error));
            }
        }
    }
    match generation {
        Some(generation) => Ok((generation, usable)),
        None => Err(first_error.unwrap_or_else(|| ReadError::NoTrace(folder.path().to_owned()))),
    }
}

fn decode_all(
    import: &Import<'_>,
    folder: &Folder,
    streams: Vec<Surveyed<'_>>,
    cache: &Cache,
) -> Result<Gathered, ReadError> {
    let gathered = Mutex::new(Gathered {
        occupancy: OccupancyWriter::new(cache.clone()),
        clocks: ClockPairs::at_usual_rate(),
        traced_waves: 0,
    });
    streams
        .into_par_iter()
        .with_max_len(1)
        .try_for_each(|Surveyed { file, survey }| {
            let decoded = engine::decode(import, file.engine, open(folder, file)?, survey.map)?;
            if let Some(fault) = &decoded.fault {
                let problem = match fault {
                    Stop::Cut(_) => CUT_STREAM,
                    Stop::Damaged(_) => DAMAGED_STREAM,
                    Stop::Unreadable(_) | Stop::Build(_) => {
                        folder.note_read_error();
                        UNREADABLE_FILE
                    }
                };
                import
                    .warnings
                    .add(problem, 1, format_args!("{} {fault}", file.name));
            }
            Ok::<_, ReadError>(gather(import, file.engine, decoded, &gathered)?)
        })?;
    Ok(gathered
        .into_inner()
        .unwrap_or_else(std::sync::PoisonError::into_inner))
}

fn gather(
    import: &Import<'_>,
    engine: u32,
    decoded: DecodedEngine,
    gathered: &Mutex<Gathered>,
) -> Result<(), BuildError> {
    let mut records = decoded.records;
    import.warnings.add(
        UNNAMED_COUNTERS,
        (!records.counters.is_empty()).into(),
        format_args!("SE {engine}"),
    );
    for (&(cu, bank), samples) in &records.counters {
        let first = CounterPlace {
            engine,
            cu: cu.into(),
            number: 4 * u32::from(bank),
        };
        import.builder.add_counter_bank(first, &[], samples)?;
    }
    // Sorted before the lock is taken, so that the writer finds them in order.
    records.occupancy.sort_by_key(|record| record.time);
    let mut gathered = lock(gathered);
    gathered
        .occupancy
        .add_engine(engine, &mut records.occupancy, import.warnings)?;
    gathered.traced_waves += decoded.traced_waves;
    if !records.clock_pairs.is_empty() {
        gathered
            .clocks
            .by_engine
            .insert(engine, records.clock_pairs);
    }
    if let Some(hz) = decoded.reference_hz {
        gathered.clocks.reference_hz = hz;
    }
    Ok(())
}
