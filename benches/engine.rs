//! The parts of an import and of a frame that run on the CPU. `wavelens bench` times whole frames.

use std::cell::LazyCell;
use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use wavelens::analysis::system::breakdown::Scope;
use wavelens::analysis::system::{
    Column, Extract, Filter, Grouping, Matches, Query, Sort, Subject,
};
use wavelens::app::load;
use wavelens::draw::{Rect, ThemeName};
use wavelens::read::{self, Preference, Trust};
use wavelens::state::thread::{TOKEN_ROWS, ThreadDocument, WAVE_AXIS};
use wavelens::state::{Request, TimeView, Timeline, TimelineCommand};
use wavelens::synth;
use wavelens::synth::system::irregular;
use wavelens::synth::system::training::Training;
use wavelens::synth::thread::Gemm;
use wavelens::trace::cache::Cache;
use wavelens::trace::system::SystemTrace;
use wavelens::trace::thread::{Cut, Subset, Wave};
use wavelens::trace::{
    AnyTrace, Buckets, Busy, Clock, Event, Progress, Span, Ticks, Time, TimedTrace, TraceBuilder,
};
use wavelens::view::TimeArea;
use wavelens::view::thread::{rows_scene, shared_gutter};
use wavelens::write::Output;
use wavelens::write::export::Target;
use wavelens::write::system::{export, write_rocpd};
use wavelens::write::thread::{write_raw_capture, write_ui_output};

const FOLDER_TOKENS: u64 = 2_000_000;
const SYSTEM_EVENTS: u64 = 1_000_000;
const CANVAS: Rect = Rect::new(0.0, 0.0, 1640.0, 650.0);

fn scratch() -> (tempfile::TempDir, Cache) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a scratch folder");
    let cache = Cache::new(folder.path().join("cache"));
    (folder, cache)
}

fn reading(criterion: &mut Criterion) {
    let (folder, cache) = scratch();
    let trace = folder
        .path()
        .canonicalize()
        .expect("a scratch folder")
        .join("trace");
    write_ui_output(&Gemm::new(FOLDER_TOKENS, 1), &trace, &Progress::default())
        .expect("a written trace");
    scanning(criterion, &trace.join("se0_sm0_sl0_wv0.json"));

    let mut group = criterion.benchmark_group("open");
    group
        .sample_size(10)
        .throughput(Throughput::Elements(FOLDER_TOKENS));
    let raw = trace.with_file_name("raw");
    write_raw_capture(&Gemm::new(FOLDER_TOKENS, 1), &raw, &Progress::default())
        .expect("a written capture");
    let stream = raw.join("synthetic_1_shader_engine_0_1.att");
    for (name, path, trust) in [
        ("first", &trace, Trust::Never),
        ("second", &trace, Trust::SameFiles),
        ("first, raw", &stream, Trust::Never),
    ] {
        let open = || {
            read::thread::open(path, &cache, trust, &Progress::default()).expect("an open trace")
        };
        group.bench_function(name, |bencher| bencher.iter(open));
    }
}

fn scanning(criterion: &mut Criterion, wave_file: &Path) {
    #[derive(serde::Deserialize)]
    struct File {
        wave: Lists,
    }
    #[derive(serde::Deserialize)]
    struct Lists {
        instructions: Vec<[i64; 5]>,
        timeline: Vec<[i64; 2]>,
    }
    let text = std::fs::read_to_string(wave_file).expect("a wave file");
    let mut group = criterion.benchmark_group("wave file");
    group.throughput(Throughput::Bytes(text.len() as u64));
    let mut wave = Wave::default();
    group.bench_function("scanner", |bencher| {
        bencher.iter(|| read::thread::parse_wave(black_box(&text), &mut wave).expect("a wave"))
    });
    group.bench_function("serde_json", |bencher| {
        bencher.iter(|| {
            let file: File = serde_json::from_str(black_box(&text)).expect("a wave");
            (file.wave.instructions, file.wave.timeline)
        });
    });
}

fn viewing(criterion: &mut Criterion) {
    let (_folder, cache) = scratch();
    for (size, tokens) in [("10M", 10_000_000), ("100M", 100_000_000)] {
        let thread = Arc::new(
            synth::thread::build(&Gemm::new(tokens, 1), &cache, &Progress::default())
                .expect("a store"),
        );
        let whole = thread.details.span;
        let middle = |length: i64| {
            Span::instant(whole.start + Ticks(whole.length().0 / 2)).with_margin(Ticks(length / 2))
        };
        let half = middle(whole.length().0 / 2);
        criterion.bench_function(&format!("costs of half the trace/{size}"), |bencher| {
            bencher.iter(|| {
                thread.totals(
                    Subset {
                        span: half,
                        ..Subset::ALL
                    },
                    Cut::Tokens,
                    &Progress::default(),
                )
            })
        });

        let mut document = ThreadDocument::new(thread, None);
        let view = TimeView {
            axis: WAVE_AXIS,
            rows: Some(TOKEN_ROWS),
        };
        document.navigate(
            view,
            TimelineCommand::Resize {
                height: CANVAS.height().into(),
            },
        );
        let mut group = criterion.benchmark_group("draw list");
        group.sample_size(30);
        for (zoom, span) in [
            ("whole trace", whole),
            ("100,000 cycles", middle(100_000)),
            ("1,000 cycles", middle(1000)),
        ] {
            document.navigate(view, TimelineCommand::JumpTo(span));
            let time_area = TimeArea::of(
                &document,
                view.axis,
                ThemeName::Dark.theme(),
                CANVAS,
                shared_gutter(&document),
                1.0,
            );
            let scene = rows_scene(&document, TOKEN_ROWS, time_area);
            group.bench_function(BenchmarkId::new(zoom, size), |bencher| {
                bencher.iter(|| scene.draw_rows())
            });
        }
    }
}

/// The same run in each format that is read as a stream.
fn streams(criterion: &mut Criterion) {
    let (folder, cache) = scratch();
    let progress = &Progress::default();
    let mut group = criterion.benchmark_group("first open");
    for events in [SYSTEM_EVENTS / 10, SYSTEM_EVENTS] {
        let system = Training::new(events, 1)
            .build(&cache, progress)
            .expect("a store");
        group
            .sample_size(10)
            .throughput(Throughput::Elements(events));
        for target in [Target::ChromeJson, Target::Perfetto, Target::Rocprofv3Csv] {
            let path = folder.path().join(format!("{events}{}", target.ending()));
            let written = LazyCell::new(|| {
                export(&system, target, Span::ALL, &Output::new(&path), progress)
                    .expect("an export")
            });
            group.bench_function(BenchmarkId::new(format!("{target:?}"), events), |bencher| {
                LazyCell::force(&written);
                bencher.iter(|| first_open(&path, &cache));
            });
        }
    }
}

/// Each beside the building of its store, which a first open cannot beat.
fn reporting(criterion: &mut Criterion) {
    let (_folder, cache) = scratch();
    let progress = &Progress::default();
    let system = |events| {
        TimedTrace::System(
            Training::new(events, 1)
                .build(&cache, progress)
                .expect("a store")
                .into(),
        )
    };
    let thread = |tokens| {
        TimedTrace::Thread(
            synth::thread::build(&Gemm::new(tokens, 1), &cache, progress)
                .expect("a store")
                .into(),
        )
    };
    let kinds: [(_, u64, &dyn Fn(u64) -> TimedTrace); 2] = [
        ("events", 10_000_000, &system),
        ("tokens", 100_000_000, &thread),
    ];
    for (noun, most, build) in kinds {
        let mut group = criterion.benchmark_group(noun);
        for count in [most / 10, most] {
            let trace = LazyCell::new(|| build(count));
            group
                .sample_size(10)
                .throughput(Throughput::Elements(count));
            group.bench_function(BenchmarkId::new("build", count), |bencher| {
                bencher.iter(|| build(count))
            });
            group.bench_function(BenchmarkId::new("report", count), |bencher| {
                let trace = &*trace;
                bencher.iter(|| match trace {
                    TimedTrace::Thread(thread) => {
                        wavelens::analysis::thread::report::report(thread, Subset::ALL, progress)
                    }
                    TimedTrace::System(system) => wavelens::analysis::system::report::report(
                        system,
                        &Scope::of(Span::ALL),
                        progress,
                    ),
                });
            });
        }
    }
}

fn database(criterion: &mut Criterion) {
    let (folder, cache) = scratch();
    let progress = &Progress::default();
    let path = folder.path().join("run.db");
    let written = LazyCell::new(|| {
        write_rocpd(&Training::new(SYSTEM_EVENTS, 1), &path, progress).expect("a database")
    });
    let mut group = criterion.benchmark_group("first open");
    group
        .sample_size(10)
        .throughput(Throughput::Elements(SYSTEM_EVENTS));
    group.bench_function(BenchmarkId::new("Rocpd", SYSTEM_EVENTS), |bencher| {
        LazyCell::force(&written);
        bencher.iter(|| first_open(&path, &cache));
    });
}

fn first_open(path: &Path, cache: &Cache) -> AnyTrace {
    let request = Request::Path(path.into());
    load(
        request,
        Preference::System,
        cache,
        Trust::Never,
        &Progress::default(),
    )
    .result
    .expect("a trace")
    .trace
}

/// The pyramids of eight bursty lanes and of their group.
fn summaries(criterion: &mut Criterion) {
    let (_folder, cache) = scratch();
    let lanes_in_a_group = || {
        let mut builder = TraceBuilder::new(cache.scratch_file()?, Clock::Nanoseconds)?;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut lanes = Vec::new();
        for _ in 0..8 {
            let mut writer = builder.lane_writer();
            let mut start = Time(0);
            for _ in 0..SYSTEM_EVENTS / 8 {
                let duration = Ticks(rng.i64(1..1000));
                writer.push(Event {
                    start,
                    duration,
                    class: rng.u32(..6),
                    ..Event::default()
                })?;
                start = start
                    + duration
                    + Ticks(if rng.u32(..5000) == 0 {
                        1 << rng.u32(20..32)
                    } else {
                        50
                    });
            }
            let lane = writer.finish()?;
            lanes.push(builder.add_lane(String::new(), lane, Ticks(0)));
        }
        let root = builder.add_group(String::new(), lanes, Busy::Union);
        std::io::Result::Ok((builder, root))
    };
    let summarize = |(mut builder, root): (TraceBuilder, _)| {
        (
            builder.summarize(&Progress::default()).expect("a store"),
            root,
        )
    };
    let mut group = criterion.benchmark_group("summaries");
    group.sample_size(10).bench_function("build", |bencher| {
        bencher.iter_batched(
            || lanes_in_a_group().expect("a store"),
            summarize,
            BatchSize::PerIteration,
        );
    });
    let (trace, root) = summarize(lanes_in_a_group().expect("a store"));
    let whole = trace.node(root).extent.expect("events");
    let mut buckets = Buckets::default();
    let level = (whole.length().0 / CANVAS.width() as i64).ilog2();
    group.bench_function("read a row", |bencher| {
        bencher.iter(|| trace.summarize(root, level, whole, &mut buckets))
    });
}

fn tables(criterion: &mut Criterion) {
    let (_folder, cache) = scratch();
    let progress = &Progress::default();
    let system = LazyCell::new(|| {
        let store = irregular::write_store(10 * SYSTEM_EVENTS, &cache, progress).expect("a store");
        SystemTrace::open(&store).expect("a trace")
    });
    let all = Query {
        limit: 1000,
        ..Query::new(Extract::all(Subject::Events))
    };
    let filter =
        Filter::parse("duration > 200 and name like '%1%'", Subject::Events).expect("a filter");
    let mut group = criterion.benchmark_group("irregular table");
    group
        .sample_size(10)
        .throughput(Throughput::Elements(10 * SYSTEM_EVENTS));
    for (name, query) in [
        (
            "filter",
            Query {
                filter,
                ..all.clone()
            },
        ),
        (
            "sort",
            Query {
                sort: Some(Sort {
                    column: Column::Amount,
                    is_reversed: false,
                }),
                ..all.clone()
            },
        ),
        (
            "group",
            Query {
                grouping: Some(Grouping::By(Column::Track)),
                ..all
            },
        ),
    ] {
        group.bench_function(name, |bencher| {
            let system = &*system;
            bencher.iter(|| query.clone().run(system, progress).expect("a table"));
        });
    }
    group.bench_function("search", |bencher| {
        let system = &*system;
        bencher.iter(|| Matches::find(system, "12", progress));
    });
}

criterion_group!(
    benches, reading, viewing, streams, database, summaries, tables, reporting
);
criterion_main!(benches);
