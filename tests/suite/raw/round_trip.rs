//! `generate --raw` writes the trace that `generate` does.

use wavelens::read::{self, Trust};
use wavelens::synth::thread::{Gemm, build};
use wavelens::trace::thread::{ThreadTrace, TokenType};
use wavelens::trace::{Event, Progress, Ticks, WaveId};
use wavelens::write::thread::write_raw_capture;

use crate::support::fixture::Fixture;
use crate::support::runs::picked;

/// A stream records only the end of an instruction without a pipe.
fn tokens_of(thread: &ThreadTrace, wave: WaveId) -> Vec<Event> {
    let mut tokens = Vec::new();
    thread.for_each_token(wave, |_, token| {
        let end = Event {
            start: token.end(),
            duration: Ticks(0),
            stall: Ticks(0),
            ..token
        };
        tokens.push(if token.class == TokenType::Immed as u32 {
            end
        } else {
            token
        });
    });
    tokens
}

#[test]
fn every_token_comes_back() {
    for (tokens, seed) in [(1, 1), (999, 2), (60_000, 3), (1_000_003, 4)] {
        let fixture = Fixture::new();
        let gemm = Gemm::new(tokens, seed);
        let progress = Progress::default();
        let folder = fixture.root.path().join("raw");
        write_raw_capture(&gemm, &folder, &progress).unwrap();
        let stream = folder.join("synthetic_1_shader_engine_0_1.att");
        let raw = read::thread::open(&stream, &fixture.cache(), Trust::Never, &progress).unwrap();
        let simulated = build(&gemm, &fixture.cache(), &progress).unwrap();
        assert_eq!(raw.token_count(), tokens);
        for wave in (0..simulated.wave_count()).map(WaveId) {
            assert_eq!(raw.wave(wave).1.begin, simulated.wave(wave).1.begin);
            assert_eq!(tokens_of(&raw, wave), tokens_of(&simulated, wave));
        }
        assert_eq!(raw.details.kernels, simulated.details.kernels);
        assert_eq!(
            raw.details.clocks.by_engine,
            simulated.details.clocks.by_engine
        );
        assert_eq!(
            raw.details.counter_records,
            simulated.details.counter_records
        );
    }
}

#[test]
fn the_machine_code_is_that_of_the_demo() {
    let fixture = Fixture::new();
    assert_eq!(
        fixture.run("generate raw --tokens 5000 --raw").status,
        Some(0)
    );
    assert_eq!(fixture.json("info raw")["synthetic"], true);
    let texts = |trace: &str| {
        let rows = picked(&fixture.json(&format!("isa {trace}")), "text");
        let texts = rows.as_array().unwrap().iter().map(|row| row.to_string());
        // The demo gives every instruction eight bytes.
        Vec::from_iter(
            texts
                .filter(|text| !text.contains("s_cbranch"))
                .map(|text| text.replace(" offset:0", "")),
        )
    };
    assert_eq!(texts("raw"), texts("demo"));
    fixture
        .run("generate raw --tokens 5000 --raw")
        .assert_refused(1, "exists already");
}
