//! The synthetic GEMM, and what a trace of some size is needed to test.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};
use wavelens::analysis::thread::waits::charged_by_row;
use wavelens::analysis::thread::{IsaColumn, isa_rows, wave_rows};
use wavelens::synth;
use wavelens::synth::thread::Gemm;
use wavelens::table::{Records, TableSource};
use wavelens::trace::thread::{Cost, Cut, Subset, ThreadTrace};
use wavelens::trace::{Progress, Span, Ticks, WaveId};

use crate::support::fixture::{Fixture, column};

fn build(tokens: u64, seed: u64) -> ThreadTrace {
    synth::thread::build(
        &Gemm::new(tokens, seed),
        &Fixture::new().cache(),
        &Progress::default(),
    )
    .unwrap()
}

#[test]
fn it_has_exactly_the_tokens_asked_for() {
    for tokens in [1, 2, 777, 50_000, 1_000_001] {
        let thread = build(tokens, 1);
        assert_eq!(
            (thread.token_count(), thread.trace.warnings()),
            (tokens, &[][..])
        );
    }
}

#[test]
fn it_is_a_gemm_of_unequal_waves_on_aligned_engines() {
    let thread = build(400_000, 1);
    let info = wavelens::analysis::thread::info(&thread);
    assert_eq!(
        (
            info.synthetic,
            info.aligned,
            info.shader_engines,
            info.source_files
        ),
        (true, true, 4, 1)
    );
    assert!(
        ["VMEM", "IMMED", "LDS", "MATRIX", "JUMP"]
            .iter()
            .all(|kind| info.tokens_by_type[*kind] > 1000)
    );
    assert!(
        wave_rows(&thread)
            .iter()
            .map(|wave| wave.tokens)
            .collect::<BTreeSet<_>>()
            .len()
            > 10
    );
    assert!(
        isa_rows(
            &thread.details.isa,
            &thread.details.totals,
            IsaColumn::Latency
        )[0]
        .text
        .unwrap()
        .starts_with("s_waitcnt vmcnt")
    );
}

#[test]
fn a_generated_folder_reads_back_as_the_same_trace_and_agrees_with_its_own_totals() {
    let fixture = Fixture::new();
    assert_eq!(
        fixture.run("generate made --tokens 0.06M --seed 7").status,
        Some(0)
    );
    let isa = fixture.json("isa made");
    let direct = build(60_000, 7);
    let lines = isa_rows(&direct.details.isa, &direct.details.totals, IsaColumn::Line);
    assert_eq!(isa, Records::new(&lines).to_json());
    assert_eq!(
        fixture.json("waves made"),
        Records::new(&wave_rows(&direct)).to_json()
    );
    assert_ne!(wave_rows(&direct), wave_rows(&build(60_000, 8)));
    let info = fixture.json("info made");
    assert_eq!(
        [&info["synthetic"], &info["aligned"], &info["warnings"]],
        [&json!(true), &json!(true), &json!([])]
    );

    let code: Value =
        serde_json::from_slice(&fs::read(fixture.root.path().join("made/code.json")).unwrap())
            .unwrap();
    for (key, position) in [("hits", 6), ("latency", 7), ("stall", 8), ("idle", 9)] {
        let stated: Value = code["code"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row[position].clone())
            .collect();
        assert_eq!(column(&isa, key), stated);
    }
    fixture
        .run("generate made --tokens 5")
        .assert_refused(1, "exists already");
}

#[test]
fn costs_from_checkpoints_equal_a_scan_of_every_token() {
    // A few checkpoints for each engine, and waves that are long enough to be resumed in the middle.
    let thread = build(5_000_000, 3);
    let whole = thread.details.span;
    let mut rng = fastrand::Rng::with_seed(2);
    let mut some_time =
        |from: i64, to: i64| whole.start + Ticks(whole.length().0 * rng.i64(from..to) / 1000);
    let spans = [
        whole,
        Span::new(some_time(0, 1), some_time(550, 900)),
        Span::new(some_time(100, 400), whole.end),
        Span::instant(some_time(300, 700)),
    ];
    for span in spans {
        let mut expected = vec![Cost::default(); thread.details.isa.rows().len()];
        let mut charged = BTreeMap::new();
        for wave in (0..thread.wave_count()).map(WaveId) {
            let span = span - thread.trace.node(thread.wave(wave).0.node).offset;
            thread.walk_wave(wave, |step| {
                if let Some(wait) = step.wait.filter(|_| step.token.footprint().overlaps(span))
                    && let Some(last) = wait.retired.last()
                {
                    *charged.entry(last.line as usize).or_default() += wait.cycles;
                }
            });
        }
        for (slot, wave) in (0..thread.wave_count()).map(|id| thread.wave(WaveId(id))) {
            let span = span - thread.trace.node(slot.node).offset;
            let mut finished = wave.begin;
            thread
                .trace
                .lane(slot.node)
                .unwrap()
                .for_each_of(wave.ordinals(), |_, token| {
                    if token.start < span.end && token.end() > span.start {
                        let cost = &mut expected[token.name as usize];
                        cost.hits += 1;
                        cost.latency += token.duration.0 as u64;
                        cost.cycles += token.duration.0 as u64;
                        cost.stall += token.stall.0 as u64;
                        cost.idle += (token.start - finished).0 as u64;
                    }
                    finished = token.end();
                });
        }
        let totals = thread.totals(
            Subset {
                span,
                ..Subset::ALL
            },
            Cut::Tokens,
            &Progress::default(),
        );
        assert_eq!(totals.by_row(&thread.details.isa), expected);
        let from_checkpoints = charged_by_row(&totals, &thread.details.isa)
            .into_iter()
            .filter(|(_, cost)| cost.times_last > 0);
        assert_eq!(
            BTreeMap::from_iter(from_checkpoints.map(|(row, cost)| (row, cost.stall))),
            charged
        );
    }
}

#[test]
fn the_store_takes_at_most_13_bytes_a_token_and_a_mebibyte() {
    let store_bytes = build(1_000_000, 1).trace.store_bytes();
    assert!(store_bytes <= 13_000_000 + (1 << 20), "{store_bytes}");
}
