//! Streams and code objects that are padded, cut, damaged or of an unknown GPU.

use fastrand::Rng;
use serde_json::json;

use super::streams::{Capture, Gfx9, Rdna, STREAM, V_MOV};
use crate::support::exercise::exercise;

fn gfx9_capture() -> (Capture, Vec<u8>) {
    let mut stream = Gfx9::with_wave();
    stream.run(&[5, 15]).end();
    (
        Capture::new("gfx942", &[V_MOV, Gfx9::END], &stream.bytes),
        stream.bytes,
    )
}

fn rdna_capture(generation: u32) -> (Capture, Vec<u8>) {
    let mut stream = Rdna::with_wave(generation, 1 << 59);
    stream.ready(1).valu(1).end(4).put(0, 4);
    let end = if generation == 10 {
        0xbf81_0000
    } else {
        0xbfb0_0000
    };
    let gpu = if generation == 10 {
        "gfx1030".to_owned()
    } else {
        format!("gfx{generation}00")
    };
    (
        Capture::new(&gpu, &[V_MOV, end], &stream.bytes()),
        stream.bytes(),
    )
}

#[test]
fn zeros_are_no_damage_and_a_fault_costs_only_what_follows_it() {
    // The last bytes of each are the start of a packet, and one that cannot be.
    let cases = [
        (gfx9_capture(), [3], [0x06, 0x3c]),
        (rdna_capture(11), [0x09], [0xff, 0xff]),
    ];
    for ((capture, sound), cut, impossible) in cases {
        let tokens = capture.tokens();
        for (tail, warnings) in [
            (vec![0; 600_001], json!([])),
            (cut.to_vec(), json!([["cut_stream", 1]])),
            (
                [&impossible[..], &sound[8..]].concat(),
                json!([["damaged_stream", 1]]),
            ),
        ] {
            capture.write(STREAM, &[&sound[..], &tail].concat());
            assert_eq!(capture.tokens(), tokens);
            assert_eq!(capture.warnings(), warnings);
        }
    }
}

#[test]
fn a_stream_that_cannot_be_read_is_named_and_costs_no_other() {
    let (capture, sound) = gfx9_capture();
    let header = |version: u64| (0x11 | version << 7).to_le_bytes();
    for (bytes, cause) in [
        (&header(5)[..], "was recorded on a gfx1250"),
        (&header(9), "has version 9 of the thread trace"),
        (b"no trace at all", "does not begin like a raw thread trace"),
        (&[0; 64], "is empty"),
    ] {
        capture.write(STREAM, bytes);
        capture.0.run("info raw").assert_refused(1, cause);
    }
    capture.write("raw/7_5_shader_engine_1_1.att", &sound);
    assert_eq!(capture.lines(), [1, 2]);
    assert_eq!(capture.warnings(), json!([["unreadable_file", 1]]));
}

#[test]
fn random_packets_never_panic() {
    let mut rng = Rng::with_seed(1);
    for (capture, sound) in [
        gfx9_capture(),
        rdna_capture(10),
        rdna_capture(11),
        rdna_capture(12),
    ] {
        for _ in 0..25 {
            let mut bytes = sound.clone();
            // Pieces of the sound stream reach further than noise does.
            for _ in 0..200 {
                let start = rng.usize(sound.len() - 24..sound.len()) & !1;
                bytes.extend(&sound[start..]);
                let flipped = rng.usize(sound.len() - 24..bytes.len());
                bytes[flipped] ^= u8::from(rng.u32(..20) == 0) << rng.u32(..8);
            }
            capture.write(STREAM, &bytes);
            assert!(
                exercise(&capture.path(STREAM), &capture.0.cache())
                    .1
                    .is_ok()
            );
        }
    }
}

#[test]
fn a_damaged_code_object_never_keeps_a_capture_from_opening() {
    let (capture, _) = gfx9_capture();
    let sound = include_bytes!("../../fixtures/inlined.out");
    let mut rng = Rng::with_seed(1);
    for _ in 0..60 {
        let mut bytes = sound.to_vec();
        for _ in 0..40 {
            bytes[rng.usize(..sound.len())] = rng.u8(..);
        }
        capture.write("raw/7_gfx942_code_object_id_1.out", &bytes);
        assert_eq!(capture.open().token_count(), 2);
    }
}
