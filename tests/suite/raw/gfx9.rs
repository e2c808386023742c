//! The tokens of gfx9, against figures that were worked out from the packets.

use serde_json::json;
use wavelens::isa::ExtraSection;
use wavelens::trace::WaveId;

use super::streams::{Capture, ENTRY, Gfx9, S_MOV, S_NOP, V_MOV, code_object};
use crate::support::runs::picked;

const SALU: u64 = 1;
const VALU: u64 = 5;
const SET_PC: u64 = 7;
const JUMP: u64 = 12;
const NEXT: u64 = 13;
const GLOBAL_LOAD: u64 = 14;
const MESSAGE: u64 = 15;
const GLOBAL_LOAD_WORDS: [u32; 2] = [0xdc50_8000, 0x007f_0000];

fn capture(words: &[u32], stream: &Gfx9) -> Capture {
    Capture::new("gfx950", words, &stream.bytes)
}

#[test]
fn a_token_runs_from_its_stall_to_its_class() {
    let mut stream = Gfx9::with_wave();
    stream.at(120).issue(1).at(140).issue(2).at(152).class(VALU);
    // The class of a scalar instruction comes a tick late.
    stream.at(160).issue(2).at(164).class(SALU);
    stream.at(200).issue(3);
    stream.at(204).issue(2).class(MESSAGE).at(240).issue(3);
    stream.at(244).issue(2).class(MESSAGE).end();
    let capture = capture(&[V_MOV, S_MOV, S_NOP, Gfx9::BARRIER, Gfx9::END], &stream);
    assert_eq!(
        capture.tokens(),
        json!([
            ["VALU", 120, 20, 36, 1],
            ["SALU", 160, 0, 4, 2],
            ["IMMED", 164, 40, 40, 3],
            ["MSG", 204, 0, 4, 4],
            ["IMMED", 208, 36, 36, 4],
            ["MSG", 244, 0, 4, 5]
        ])
    );
    let waves = capture.0.json("waves raw");
    assert_eq!(
        picked(&waves, "simd slot begin end"),
        json!([[1, 0, 100, 248]])
    );
    let thread = capture.open();
    let slot = thread.wave(WaveId(0)).0;
    let states = thread.trace.node(slot.node).companion.unwrap();
    let mut cycles = [0; 5];
    let all = wavelens::trace::Span::ALL;
    thread
        .trace
        .lane(states)
        .unwrap()
        .for_each_in(all, |_, state| {
            cycles[state.class as usize] += state.duration.0
        });
    // Empty, idle, executing, waiting and stalled.
    assert_eq!(cycles, [0, 20, 32, 76, 20]);
    assert_eq!(capture.warnings(), json!([]));
}

#[test]
fn branches_calls_and_traps_are_followed() {
    let back_by_one = 0xbf85_fffe;
    let words = [
        V_MOV,
        back_by_one,
        Gfx9::SET_PC,
        S_NOP,
        V_MOV,
        V_MOV,
        Gfx9::END,
    ];
    let mut stream = Gfx9::with_wave();
    stream
        .run(&[VALU, JUMP, VALU, NEXT, SET_PC])
        .address(ENTRY + 16)
        .run(&[VALU, 29]);
    // The handler's own instructions make no tokens.
    stream
        .address(0x9_0000)
        .run(&[SALU, SALU, SET_PC])
        .address(ENTRY + 20);
    stream.run(&[VALU, MESSAGE]).end();
    let capture = capture(&words, &stream);
    assert_eq!(capture.lines(), [1, 2, 1, 2, 3, 5, 0, 6, 7]);
    assert_eq!(capture.tokens()[6], json!(["TRAP", 128, 0, 16, 0]));
    assert_eq!(capture.warnings(), json!([]));
}

#[test]
fn a_wave_that_is_switched_out_comes_back_as_the_same() {
    let mut stream = Gfx9::with_wave();
    stream.run(&[VALU]).at(200).misc(6).start(70).end();
    stream
        .at(600)
        .start(70)
        .run(&[SALU, SET_PC])
        .address(ENTRY + 4)
        .run(&[VALU, MESSAGE])
        .end();
    let capture = capture(&[V_MOV, V_MOV, Gfx9::END], &stream);
    assert_eq!(capture.lines(), [1, 0, 2, 3]);
    assert_eq!(capture.tokens()[1], json!(["TRAP", 200, 0, 412, 0]));
    assert_eq!(capture.open().wave_count(), 1);
}

#[test]
fn a_replay_is_a_stall_of_its_access_and_a_scale_belongs_to_its_mfma() {
    let scaled_mfma = [0xd3ac_0000, 0x0002_0501, 0xd3ad_0c00, 0x8402_1104];
    let words = [&GLOBAL_LOAD_WORDS[..], &[V_MOV], &scaled_mfma, &[Gfx9::END]].concat();
    let mut stream = Gfx9::with_wave();
    stream
        .run(&[GLOBAL_LOAD, VALU, 24])
        .at(196)
        .run(&[VALU])
        .at(296)
        .run(&[MESSAGE])
        .end();
    let tokens = capture(&words, &stream).tokens();
    assert_eq!(tokens[0], json!(["FLAT", 104, 8, 12, 1]));
    assert_eq!(tokens[2], json!(["MATRIX", 196, 0, 12, 3]));
    assert_eq!(tokens[3][4], 4);
}

#[test]
fn a_reset_takes_its_time_from_the_timestamp_after_it() {
    let timestamp = |cycles: u64| 1 | (5000 + cycles) << 16;
    let mut stream = Gfx9::with_wave();
    stream.misc(1).put(timestamp(96), 8);
    stream
        .misc(1)
        .issue(2)
        .class(MESSAGE)
        .put(timestamp(90_000), 8)
        .end();
    assert_eq!(capture(&[Gfx9::END], &stream).tokens()[0][1], 90_000);
}

#[test]
fn code_that_does_not_fit_is_counted_and_not_guessed() {
    let mut stream = Gfx9::with_wave();
    stream.run(&[VALU, VALU, VALU, VALU, MESSAGE]).end();
    let wrong = capture(&[V_MOV, V_MOV, S_MOV, V_MOV, V_MOV, Gfx9::END], &stream);
    assert_eq!(wrong.lines(), [0; 5]);
    assert_eq!(
        wrong.warnings(),
        json!([["code_mismatch", 1], ["unmatched_token", 5]])
    );

    let words = [
        &[V_MOV][..],
        &GLOBAL_LOAD_WORDS,
        &[V_MOV, V_MOV, V_MOV, Gfx9::END],
    ]
    .concat();
    let dropped = capture(&words, &stream);
    assert_eq!(dropped.lines(), [1, 3, 4, 5, 6]);
    assert_eq!(
        dropped.warnings(),
        json!([["instruction_without_token", 1]])
    );
}

#[test]
fn tokens_after_lost_packets_keep_no_line_that_they_fitted_by_chance() {
    let mut stream = Gfx9::with_wave();
    stream
        .run(&[VALU; 70])
        .misc(2)
        .run(&[VALU; 10])
        .run(&[MESSAGE])
        .end();
    let capture = capture(&[&[V_MOV; 100][..], &[Gfx9::END]].concat(), &stream);
    assert_eq!(capture.lines(), Vec::from_iter((1..=70).chain([0; 11])));
    assert_eq!(
        capture.warnings(),
        json!([
            ["code_mismatch", 1],
            ["packet_loss", 1],
            ["unmatched_token", 11]
        ])
    );
}

#[test]
fn a_new_wave_ends_one_whose_end_was_lost() {
    let mut stream = Gfx9::with_wave();
    stream
        .run(&[VALU])
        .at(200)
        .start(64)
        .run(&[VALU, MESSAGE])
        .end();
    let capture = capture(&[V_MOV, Gfx9::END], &stream);
    assert_eq!(
        picked(&capture.0.json("waves raw"), "begin end tokens"),
        json!([[100, 112, 1], [200, 212, 2]])
    );
    assert_eq!(capture.warnings(), json!([["wave_without_end", 1]]));
}

#[test]
fn clocks_counters_and_markers_are_read() {
    let mut stream = Gfx9::with_wave();
    for value in [5, u32::MAX - 9, 7, u32::MAX - 9] {
        stream.register(0xc343, value);
    }
    stream.run(&[VALU]);
    let shader_data = |value: u64| 12 | 1 << 6 | 1 << 14 | value << 16;
    stream
        .put(shader_data(3 << 2 | 2), 6)
        .run(&[VALU])
        .put(shader_data(1), 6);
    stream.put(14 | 2 << 6 | 1 << 10 | 8191 << 25, 8);
    // The low half of the clock has wrapped around.
    stream
        .at(600)
        .register(0xc343, 7)
        .register(0xc343, 15)
        .run(&[MESSAGE])
        .end();
    let markers = ExtraSection {
        name: ".sqtt_funcmap",
        content: b"K:kernel\nU:3:softmax\nW:64\n",
    };
    let object = code_object("gfx942", &[V_MOV, V_MOV, Gfx9::END], &[markers]);
    let capture = Capture::with_object("gfx942", &object, &stream.bytes);
    let details = capture.open().details;
    assert_eq!(details.shader_hz, Some(2e9));
    assert!(details.marks.iter().any(|mark| mark.name == "softmax"));
    assert_eq!(
        picked(&capture.0.json("counters raw"), "name max"),
        json!([["UNK_5", 8191.0]])
    );
    assert_eq!(capture.warnings(), json!([["unnamed_counters", 1]]));
}
