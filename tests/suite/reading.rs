//! What reaches the store from each version of the format.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use wavelens::trace::thread::{Alignment, ClockPair, ClockPairs, ThreadTrace, WaveState};
use wavelens::trace::{Span, Ticks};

use crate::support::fixture::{FIRST_WAVE, Fixture, WAVES, column, wave_file};

/// The place, start, length and kernel of each wave of the occupancy.
fn occupancy(thread: &ThreadTrace) -> Vec<String> {
    let trace = &thread.trace;
    let mut pending = thread.details.occupancy_roots.clone();
    let mut waves = Vec::new();
    while let Some(id) = pending.pop() {
        pending.extend(&trace.node(id).children);
        let place: Vec<_> = trace
            .ancestry(id)
            .map(|id| trace.node(id).label.as_str())
            .collect();
        let Some(lane) = trace.lane(id).filter(|_| !trace.node(id).holds_marks) else {
            continue;
        };
        lane.for_each_in(Span::ALL, |_, wave| {
            let kernel = &thread.details.kernels[&wave.name].name;
            waves.push(format!(
                "{} {} {}: {}+{} {kernel}",
                place[3], place[2], place[0], wave.start.0, wave.duration.0
            ));
        });
    }
    waves.sort();
    waves
}

const OCCUPANCY: [&str; 5] = [
    "SE 0 CU 1 0-0: 1000+408 _Z4tinyPf",
    "SE 0 CU 1 0-0: 1600+408 _Z4tinyPf",
    "SE 0 CU 1 2-6: 1040+408 _Z4tinyPf",
    "SE 0 CU 5 3-2: 1200+704 other",
    "SE 10 CU 1 1-0: 504+408 _Z4tinyPf",
];

fn edit_records(fixture: &Fixture, change: impl Fn([i64; 6]) -> Value) {
    fixture.edit("occupancy.json", |occupancy| {
        for engine in ["0", "10"] {
            for record in occupancy[engine].as_array_mut().unwrap() {
                *record = change(serde_json::from_value(record.take()).unwrap());
            }
        }
    });
}

fn as_version_b(fixture: &Fixture) {
    edit_records(fixture, |[time, cu, simd, slot, start, kernel]| {
        json!((time / 8) << 23 | cu << 19 | start << 18 | slot << 14 | simd << 12 | kernel)
    });
    fixture.edit("code.json", |code| {
        code["code"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|row| row.as_array_mut().unwrap().truncate(8))
    });
    fixture.remove("realtime.json");
}

#[test]
fn version_c_gives_the_figures_added_up_by_hand() {
    let fixture = Fixture::new();
    let mut info = fixture.json("info TRACE");
    info.as_object_mut().unwrap().remove("store_bytes");
    let expected = json!({
        "kind": "thread-trace", "synthetic": false, "gfxip": 9, "gpu": null, "product": null, "unknown_instructions": 0, "shader_engines": 2, "aligned": true, "waves": 4, "tokens": 36,
        "tokens_by_type": {"IMMED": 4, "JUMP": 4, "MATRIX": 8, "MSG": 4, "NEXT": 4, "SMEM": 4, "VALU": 8},
        "occupancy_waves": 5, "instructions": 7, "counter_samples": 3, "source_files": 1, "cycles": 1008,
        "wait_lists": 4, "wait_lists_not_reproduced": 0,
        "shader_hz": 2_000_000_000, "kernels": ["_Z4tinyPf", "other"], "warnings": [],
    });
    assert_eq!(info, expected);
    let isa = fixture.json("isa TRACE");
    assert_eq!(column(&isa, "hits"), json!([0, 4, 4, 8, 8, 8, 4]));
    assert_eq!(
        column(&isa, "latency"),
        json!([0, 16, 800, 224, 32, 32, 400])
    );
    assert_eq!(column(&isa, "stall"), json!([0, 0, 800, 160, 0, 0, 0]));
    assert_eq!(column(&isa, "idle"), json!([0, 32, 0, 80, 16, 0, 0]));
    assert_eq!(occupancy(&fixture.open()), OCCUPANCY);
}

#[test]
fn states_counters_and_sources_reach_the_store() {
    let thread = Fixture::new().open();
    let trace = &thread.trace;
    let mut states = Vec::new();
    let lane = trace
        .lane(trace.node(thread.details.slots[1].node).companion.unwrap())
        .unwrap();
    lane.for_each_in(Span::ALL, |_, it| {
        states.push((
            WaveState::from_class(it.class).name(),
            it.start.0,
            it.duration.0,
        ))
    });
    let expected = [
        ("IDLE", 1040, 8),
        ("EXEC", 1048, 4),
        ("WAIT", 1052, 200),
        ("STALL", 1252, 40),
        ("EXEC", 1292, 56),
        ("WAIT", 1348, 100),
    ];
    assert_eq!(states, expected);

    let samples = |counter| {
        trace
            .samples(counter, Span::ALL)
            .map(|it| format!(" {}={}", it.time.0, it.value))
            .collect::<String>()
    };
    let counters: Vec<_> = trace
        .counters()
        .iter()
        .map(|it| format!("{} {}{}", it.track, it.name, samples(it)))
        .collect();
    assert_eq!(counters.len(), 5);
    assert_eq!(
        [&counters[0], &counters[4]],
        ["SE 0 CU 1 SQ_A 1100=5 1200=7", "SE 0 CU 1 SQ_E:4 1150=9"]
    );

    let sources: Vec<_> = thread
        .details
        .sources
        .iter()
        .map(|it| (it.path.as_str(), thread.source_text(it)))
        .collect();
    assert_eq!(
        sources,
        [
            ("/src/./tiny.hip", Some("void tiny(float*);\n")),
            ("/src/gone.h", None)
        ]
    );
}

#[test]
fn version_b_has_packed_occupancy_and_no_clock_pairs() {
    let fixture = Fixture::new();
    as_version_b(&fixture);
    let thread = fixture.open();
    assert_eq!(occupancy(&thread), OCCUPANCY);
    assert_eq!(thread.details.alignment, Alignment::NoClockPairs);
    // From SE 10's first wave to SE 0's last would be 1,504 cycles of no one clock.
    assert_eq!(thread.length(), Ticks(1008));
}

#[test]
fn version_a_counts_lines_by_position_and_engines_by_file_name() {
    let fixture = Fixture::new();
    as_version_b(&fixture);
    fixture.edit("filenames.json", |index| {
        *index = json!({"gfxv": "vega", "wave_filenames": index["wave_filenames"]})
    });
    fixture.edit("code.json", |code| {
        code["code"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|row| (row[2], row[3]) = (json!(0), Value::Null))
    });
    fixture.edit("occupancy.json", |it| {
        *it = json!({"0": it["10"], "1": it["0"], "dispatches": {"1": "_Z4tinyPf", "2": "other"}, "names": ["./k_v0_se10.att", "./k_v0_se0.att"]});
    });
    fixture.edit(FIRST_WAVE, |file| {
        drop(file["wave"].as_object_mut().unwrap().remove("cu"))
    });
    let thread = fixture.open();
    assert_eq!(occupancy(&thread), OCCUPANCY);
    assert_eq!(
        (thread.details.gfxip, thread.details.records_stall),
        (9, false)
    );
    assert_eq!(
        column(&fixture.json("isa TRACE"), "hits"),
        json!([0, 4, 4, 8, 8, 8, 4])
    );
    assert_eq!(
        column(&fixture.json("waves TRACE"), "cu"),
        json!([null, 1, 1, 1])
    );
}

#[test]
fn version_d_on_rdna_is_indented_and_has_more_columns() {
    let fixture = Fixture::new();
    edit_records(&fixture, |[time, cu, simd, slot, start, kernel]| {
        json!([time, cu | 128, simd, slot, start, kernel, 1, 0, 1, 77, 0])
    });
    fixture.edit("occupancy.json", |it| {
        (it["events"], it["occupancy_fields"]) = (
            json!({"0": [{"kind": "event", "time": 1200}]}),
            json!(["time"]),
        )
    });
    fixture.edit("filenames.json", |it| {
        (it["gfxip"], it["version"], it["wave_filenames"]["3"]) =
            (json!(12), json!("3.1.0"), json!([]))
    });
    // Two tokens in one cycle, and a stall that needs 24 bits and exceeds its duration.
    fixture.edit(FIRST_WAVE, |it| {
        it["wave"]["instructions"] = json!([[1008, 6, 0, 40, 4, 0], [1008, 2, 9_000_000, 0, 5, 0]])
    });
    for name in WAVES.map(wave_file).iter().map(String::as_str).chain([
        "filenames.json",
        "occupancy.json",
        "code.json",
    ]) {
        let value: Value =
            serde_json::from_slice(&fs::read(fixture.folder.join(name)).unwrap()).unwrap();
        fs::write(fixture.folder.join(name), format!("{value:#}")).unwrap();
    }
    let thread = fixture.open();
    assert_eq!(
        Vec::from_iter(thread.trace.warnings().iter().map(|it| &*it.kind)),
        ["far_time"]
    );
    assert_eq!(occupancy(&thread)[3], "SE 0 SA 1 WGP 5 3-2: 1200+704 other");
    let costs = thread.details.totals.by_row(&thread.details.isa);
    assert_eq!(
        (thread.token_count(), costs[5].stall, costs[5].latency),
        (29, 9_000_000, 24)
    );
}

#[test]
fn lines_are_found_by_their_index_when_numbers_are_skipped() {
    let fixture = Fixture::new();
    fixture.edit("code.json", |code| {
        code["code"][6][2] = json!(4_000_000_000_u32)
    });
    WAVES.iter().for_each(|&wave| {
        fixture.edit(&wave_file(wave), |it| {
            it["wave"]["instructions"][8][4] = json!(4_000_000_000_u32)
        })
    });
    let last = &fixture.json("isa TRACE")[6];
    assert_eq!(
        [&last["line"], &last["text"], &last["hits"]],
        [&json!(4_000_000_000_u32), &json!("s_endpgm"), &json!(4)]
    );
}

#[test]
fn files_saved_by_an_editor_read_like_clean_ones() {
    let with_mark = |text: &str| {
        format!(
            "\u{feff}{}\r\n",
            text.replace(',', ",\r\n\t").replace(",\r\n\t ", ", ")
        )
    };
    let encodings: [fn(String) -> Vec<u8>; 2] = [String::into_bytes, |text| {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }];
    for encode in encodings {
        let fixture = Fixture::new();
        let answers = || ["isa TRACE", "waves TRACE"].map(|line| fixture.json(line));
        let clean = answers();
        for path in fs::read_dir(&fixture.folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            fs::write(
                &path,
                encode(with_mark(&fs::read_to_string(&path).unwrap())),
            )
            .unwrap();
        }
        assert_eq!(answers(), clean);
        assert_eq!(fixture.open().trace.warnings(), []);
    }
}

#[test]
fn engines_are_aligned_by_an_offset_and_keep_their_recorded_times() {
    let fixture = Fixture::new();
    let thread = fixture.open();
    let offsets: Vec<_> = thread
        .details
        .token_roots
        .iter()
        .map(|&root| thread.trace.node(root).offset.0)
        .collect();
    assert_eq!(offsets, [0, 500]);
    assert_eq!(
        column(&fixture.json("waves TRACE"), "begin"),
        json!([1000, 1600, 1040, 504])
    );

    fixture.edit("realtime.json", |it| it["SE10"] = Value::Null);
    assert_eq!(
        fixture.open().details.alignment,
        Alignment::EngineLacksPairs(10)
    );
}

#[test]
fn alignment_converts_reference_ticks_at_the_shader_rate() {
    let pairs = |shader, reference| {
        vec![
            ClockPair { shader, reference },
            ClockPair {
                shader: shader + 25_000,
                reference: reference + 1000,
            },
        ]
    };
    let by_engine = [
        (0, pairs(5000, u64::MAX - 9000)),
        (1, pairs(5000, u64::MAX - 8960)),
    ]
    .into();
    let clocks = ClockPairs {
        by_engine,
        reference_hz: 1e8,
    };
    assert_eq!(clocks.shader_hz(), Some(2.5e9));
    assert_eq!(
        clocks.align(&BTreeSet::from([0, 1])),
        Alignment::Offsets([(0, Ticks(0)), (1, Ticks(1000))].into())
    );
}

#[test]
fn a_start_listed_before_the_end_of_the_same_cycle_still_follows_it() {
    let fixture = Fixture::new();
    let records =
        [[100, 1], [200, 1], [200, 0], [900, 0]].map(|[time, start]| [time, 0, 0, 0, start, 2]);
    fixture.edit("occupancy.json", |occupancy| {
        occupancy["10"] = json!(records)
    });
    let thread = fixture.open();
    assert_eq!(
        occupancy(&thread)[4..],
        [
            "SE 10 CU 0 0-0: 100+100 other",
            "SE 10 CU 0 0-0: 200+700 other"
        ]
    );
    assert_eq!(thread.trace.warnings(), []);
}

#[test]
fn an_address_names_a_kernel_only_inside_its_function() {
    let fixture = Fixture::new();
    fixture.edit("occupancy.json", |it| {
        it["dispatches"] = json!({"1": "3 / 0x160a", "2": "3 / 0x2000"})
    });
    assert_eq!(
        fixture.json("info TRACE")["kernels"],
        json!(["_Z4tinyPf", "3 / 0x2000"])
    );
}
